// Package yourls implements the API of YOURLS, another link shortener, so that its clients work with this server.
package yourls

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/link"
	"shortlist/internal/server/limits"
	"shortlist/internal/server/requester"
	"shortlist/internal/server/respond"
)

// Path is where the API is served.
const Path = "/yourls-api.php"

// ExampleCommand returns a shell command that shortens a URL with a key.
func ExampleCommand(server, key string) string {
	return "curl " + server + Path + " -d signature=" + key +
		" -d action=shorturl -d format=simple --data-urlencode url=https://example.com/"
}

// Handler serves Path.
type Handler struct {
	Accounts *account.Service
	Links    *link.Service
	Pools    *limits.Pools
	Proxies  requester.Proxies
	Log      *slog.Logger
}

// call is one authenticated request.
type call struct {
	*Handler

	ctx    context.Context
	caller account.Caller
	host   string
	params params
}

var actions = map[string]func(*call) (response, error){
	"shorturl": (*call).shorten, "expand": (*call).expand, "url-stats": (*call).linkStats,
	"stats": (*call).stats, "db-stats": (*call).totals, "version": (*call).version,
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, limits.MaxFormBytes)
	p, paramsErr := readParams(r)
	out, outputErr := outputFor(p)
	var caller account.Caller
	var result response
	err := cmp.Or(paramsErr, outputErr)
	if err == nil {
		caller, err = h.authenticate(r.Context(), h.Proxies.Client(r), p)
	}
	if err == nil {
		var release func()
		if release, err = h.poolOf(p["action"]).Take(caller.Context(r.Context())); err == nil {
			defer release() // only once the response has been written
			result, err = (&call{h, r.Context(), caller, strings.ToLower(r.Host), p}).run()
		}
	}
	if err != nil {
		if fault.Is(err, fault.Internal) {
			h.Log.Error("a request failed", "error", err)
		}
		maps.Copy(w.Header(), respond.RetryHeaders(err, h.Links.Now()))
		result = failureOf(err, p).response(result.fields)
	}
	result.write(w, out)
}

func (h *Handler) poolOf(action string) *throttle.Pool {
	if action == "shorturl" {
		return h.Pools.Changes
	}
	return h.Pools.Queries
}

func (c *call) run() (response, error) {
	action := actions[c.params["action"]]
	if action == nil {
		return response{}, errUnknownAction
	}
	return action(c)
}
