// Package redirect decides how a visit to a short link is answered. It works on
// plain values, and knows nothing of connections.
package redirect

import (
	"context"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shortlist/internal/click"
	"shortlist/internal/link"
	"shortlist/internal/serve/page"
)

// Visit is a request for a short link. Its strings borrow the listener's
// buffers, so whatever outlives the answer must copy them.
type Visit struct {
	Method  string
	Host    string // in lower case
	Path    string // as it was sent
	Query   string // as it was sent, without the ?
	Peer    netip.Addr
	Headers Headers

	// Scratch holds the answer's Location until it has been sent.
	Scratch *link.Scratch
}

// Answer is a redirect or a page. Neither may be cached.
type Answer struct {
	Status   int
	Location string
	Page     []byte
}

// Statuses are all that an Answer can have.
var Statuses = []int{
	http.StatusOK, http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone, http.StatusServiceUnavailable,
}

var (
	notFound = refusal(http.StatusNotFound, "This link does not exist",
		"Check the address for a typing mistake: capital letters can matter. The link may also have been deleted, or not have started yet.")
	expired = refusal(http.StatusGone, "This link has expired",
		"Whoever shared it can renew it, or give you a new one.")
	disabled = refusal(http.StatusGone, "This link is turned off",
		"Whoever shared it may be able to tell you more.")
	unavailable = refusal(http.StatusServiceUnavailable, "This link cannot be opened right now",
		"The fault is on our side. Please try again in a moment.")
	wrongMethod = refusal(http.StatusMethodNotAllowed, "This link can only be opened",
		"It does not take forms or other data.")
)

func refusal(status int, title, text string) Answer {
	return Answer{Status: status, Page: page.Page{Status: status, Title: title, Text: text}.Render()}
}

// Config is what a Handler works with.
type Config struct {
	Domains       *link.Domains
	Links         *link.Resolver
	Clicks        *click.Recorder
	Proxies       Proxies
	CountryHeader string // believed from Proxies; may be empty
	Now           func() time.Time
	Log           *slog.Logger
}

// Handler answers visits.
type Handler struct {
	Config

	outages rate.Sometimes // keeps an outage from flooding the log
	warned  atomic.Bool    // of a proxy that is not trusted
}

// New returns a handler.
func New(c Config) *Handler {
	c.CountryHeader = http.CanonicalHeaderKey(c.CountryHeader)
	return &Handler{Config: c, outages: rate.Sometimes{Interval: 10 * time.Second}}
}

// Answer decides a visit, and counts it. A plain visit to a cached link allocates nothing.
func (h *Handler) Answer(ctx context.Context, v *Visit) Answer {
	code, preview := parsePath(v.Path)
	target, err := h.Links.Resolve(ctx, h.Domains.ForHost(v.Host), code, v.Scratch)
	if err != nil {
		return h.failure(err)
	}
	now := h.Now()
	switch target.State(now) {
	case link.Scheduled:
		return notFound
	case link.Expired:
		return expired
	case link.Disabled:
		return disabled
	case link.Active:
	}

	// 307 and 308 exist to carry other methods on.
	keepsMethod := target.Status >= http.StatusTemporaryRedirect && !preview
	if v.Method != http.MethodGet && v.Method != http.MethodHead && !keepsMethod {
		return wrongMethod
	}
	location := target.Location
	if target.ForwardQuery {
		location = appendQuery(location, v.Query)
	}
	if preview {
		return Answer{Status: http.StatusOK, Page: page.Page{
			Title: "This link leads to", Literal: location, Button: "Continue",
			Href: template.URL(location), //nolint:gosec // The rules refuse every scheme that runs code.
		}.Render()}
	}
	h.count(v, &target, now)
	return Answer{Status: target.Status, Location: location}
}

func (h *Handler) failure(err error) Answer {
	if errors.Is(err, link.ErrNotFound) {
		return notFound
	}
	h.outages.Do(func() { h.Log.Error("visits to uncached links are being refused", "error", err) })
	return unavailable
}

// appendQuery adds a visit's raw query to location, before its fragment.
func appendQuery(location, query string) string {
	if query == "" {
		return location
	}
	head, fragment := location, ""
	if i := strings.IndexByte(location, '#'); i >= 0 {
		head, fragment = location[:i], location[i:]
	}
	joint := "&"
	if _, own, has := strings.Cut(head, "?"); !has {
		joint = "?"
	} else if own == "" || strings.HasSuffix(own, "&") {
		joint = ""
	}
	return head + joint + link.Escape(query) + fragment
}
