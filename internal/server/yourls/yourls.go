// Package yourls implements the API of YOURLS, another link shortener, so that its clients work with this server.
package yourls

import (
	"cmp"
	"context"
	"errors"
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
	param  func(name string) string
}

var actions = map[string]func(*call) (response, error){
	"shorturl": (*call).shorten, "expand": (*call).expand, "url-stats": (*call).linkStats,
	"stats": (*call).stats, "db-stats": (*call).totals, "version": (*call).version,
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, limits.MaxFormBytes)
	var result response
	caller, err := h.parseRequest(r)
	if err == nil {
		var release func()
		if release, err = h.poolOf(r.FormValue("action")).Take(caller.Context(r.Context())); err == nil {
			defer release() // only once the response has been written
			result, err = h.runAction(r, caller)
		}
	}
	if err != nil {
		if fault.Is(err, fault.Internal) {
			h.Log.Error("a request failed", "error", err)
		}
		maps.Copy(w.Header(), respond.RetryHeaders(err, h.Links.Now()))
		result = errorResponse(fault.From(err), result.fields)
	}
	result.write(w, cmp.Or(r.FormValue("format"), "xml"))
}

// parseRequest parses a request's parameters, and returns the caller.
func (h *Handler) parseRequest(r *http.Request) (account.Caller, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		return account.Anonymous, fault.MalformedRequest.New("this takes GET or POST")
	}
	// Clients in PHP send multipart forms.
	err := cmp.Or(r.ParseForm(), r.ParseMultipartForm(limits.MaxFormBytes)) //nolint:gosec // The body is bounded.
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return account.Anonymous,
			fault.MalformedRequest.New("the parameters cannot be read, or have more than %d KiB", limits.MaxFormBytes>>10)
	}
	if contentTypes[cmp.Or(r.FormValue("format"), "xml")] == "" {
		return account.Anonymous, fault.MalformedRequest.New("format must be json, xml or simple")
	}
	return h.authenticate(r)
}

func (h *Handler) poolOf(action string) *throttle.Pool {
	if action == "shorturl" {
		return h.Pools.Changes
	}
	return h.Pools.Queries
}

func (h *Handler) runAction(r *http.Request, caller account.Caller) (response, error) {
	action := actions[r.FormValue("action")]
	if action == nil {
		return response{}, fault.MalformedRequest.New(`Unknown or missing "action" parameter`)
	}
	return action(&call{h, r.Context(), caller, strings.ToLower(r.Host), r.FormValue})
}

// authenticate takes the parameter signature as an API key. YOURLS also allows a signature that is hashed with a
// timestamp, which cannot be checked here, since the server stores only hashes of keys.
func (h *Handler) authenticate(r *http.Request) (account.Caller, error) {
	const advice = "send an API key as signature, without username, password or timestamp"
	signature := r.FormValue("signature")
	if signature == "" {
		return account.Anonymous, fault.CredentialsRequired.New("Please log in: " + advice)
	}
	caller, err := h.Accounts.Authenticate(r.Context(), h.Proxies.Client(r), signature)
	if caller.Address = h.Proxies.Client(r); fault.Is(err, fault.Unauthenticated) {
		err = fault.InvalidCredentials.New("Invalid username or password: " + advice)
	}
	return caller, err
}

// errorResponse reports an error with YOURLS's own statuses and codes, after any fields that the action has returned.
func errorResponse(f *fault.Error, fields object) response {
	status, code := respond.Status(f), "error:"+string(f.Kind())
	message := strings.TrimSpace(strings.Replace(f.Field, "alias", "keyword", 1) + " " + f.Message)
	simple := ""
	switch {
	case f.Kind() == fault.Unauthenticated:
		status = http.StatusForbidden
	case f.Kind() == fault.NotFound:
		message, simple = "Error: short URL not found", "not found"
	case f.Field == "alias":
		status, code = http.StatusBadRequest, "error:keyword"
	case errors.Is(f, link.ErrOwnURL):
		status, code = http.StatusBadRequest, "error:noloop"
	case f.Field == "url":
		status, code = http.StatusBadRequest, "error:nourl"
	case f.Kind() == fault.Invalid:
		status = http.StatusBadRequest
	}
	return response{status, cmp.Or(simple, message), append(fields, object{
		{"status", "fail"}, {"code", code}, {"message", message}, {"errorCode", status}, {"statusCode", status},
	}...)}
}
