// Package redirect decides the response to a visit, which is a request for a short link. It works on plain values, and
// knows nothing of connections.
package redirect

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/link"
	"shortlist/internal/link/visit"
	"shortlist/internal/server/language"
	"shortlist/internal/server/page"
	"shortlist/internal/server/requester"
	"shortlist/internal/server/respond"
)

// Visit is a request for a short link. Its strings point into the HTTP server's buffers, so anything that keeps them
// after the response must copy them.
type Visit struct {
	Method  string
	Host    string // in lower case
	Path    string // as it was sent
	Query   string // as it was sent, without the ?
	Peer    netip.Addr
	Request Request

	// Scratch holds the response's Location until it has been sent.
	Scratch *visit.Scratch

	lacksTLS bool // it came to the plain port of a server that has HTTPS
	opened   bool // set once the visit has opened its link, or has been led on from an ended one
}

// Response is a redirect or a page. Neither may be cached.
type Response struct {
	Status   int
	Location string
	Page     []byte
	Headers  http.Header // for a page, in addition to page.Headers
}

// Statuses lists every status that a Response can have.
var Statuses = []int{
	http.StatusOK, http.StatusMovedPermanently, http.StatusFound,
	http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound,
	http.StatusMethodNotAllowed, http.StatusGone, http.StatusMisdirectedRequest,
	http.StatusTooManyRequests, http.StatusServiceUnavailable,
}

var readMethods, formMethods = http.Header{"Allow": {"GET, HEAD"}}, http.Header{"Allow": {"GET, HEAD, POST"}}

// Config is what a Handler works with.
type Config struct {
	Domains       *link.Domains
	Languages     language.Set
	Visits        *visit.Service
	Links         *link.Service
	Queries       *throttle.Pool // bounds the searches for near matches
	Clicks        *click.Recorder
	Tokens        conversion.Tokens
	Proxies       requester.Proxies
	CountryHeader string // read only from requests that come through Proxies; may be empty
	Now           func() time.Time
	Log           *slog.Logger
	Off           bool // true on a node that does not have the role redirect
}

// Handler answers visits.
type Handler struct {
	Config

	notices *cache.Cache[noticeKey, Response]
	outages rate.Sometimes // keeps an outage from flooding the log
	warned  atomic.Bool    // whether the log has warned of a proxy that is not trusted
}

// New returns a handler.
func New(c Config) *Handler {
	c.CountryHeader = http.CanonicalHeaderKey(c.CountryHeader)
	return &Handler{
		Config: c, notices: cache.New[noticeKey, Response](cache.Options{MaxSize: maxCachedPages}),
		outages: rate.Sometimes{Interval: 10 * time.Second},
	}
}

// Respond decides the response to a visit, and records the click. A plain visit to a cached link allocates nothing.
func (h *Handler) Respond(ctx context.Context, v *Visit) Response {
	if h.Off {
		return h.notice(v, misdirected)
	}
	from := func() netip.Addr { addr, _ := h.origin(v); return addr }
	target, reading, err := h.Visits.Lookup(ctx, from, h.Domains.ForHost(v.Host), v.Path, v.Scratch)
	if err != nil {
		return h.errorResponse(ctx, v, err)
	}
	now := h.Now()
	// A POST to a used-up link goes on, since it may repeat the form that used the link's last visit.
	state := h.Visits.State(&target, now)
	if state != link.Active && (state != link.Exhausted || v.Method != http.MethodPost) {
		return h.inactive(ctx, v, &target, reading, state)
	}
	if !target.Protected && isOwnForm(v) {
		target.Status = http.StatusSeeOther // 307 and 308 would post the password to the destination
	}
	if allow, refused := refusesMethod(&target, reading.Preview, v.Method); refused {
		return h.notice(v, wrongMethod).withHeaders(allow)
	}
	if target.Protected && !reading.Preview && wantsCard(v, &target) {
		return h.protectedCard(ctx, v, &target, reading.Code)
	}
	if target.Protected {
		return h.protected(ctx, v, reading)
	}
	if target.HasRules() {
		h.Visits.ApplyRules(&target, new(h.visitor(v)))
	}
	if err := target.ApplyPath(reading.Rest); err != nil {
		return h.errorResponse(ctx, v, err)
	}
	if reading.Preview {
		return h.preview(v, &target, reading.Code)
	}
	if err := h.Visits.ChargeQuota(&target, now); err != nil {
		return h.errorResponse(ctx, v, err)
	}
	h.recordClick(v, &target, now, false)
	if wantsCard(v, &target) {
		return h.card(v, &target, reading.Code, target.WithQuery(cmp.Or(target.Fallback, target.Location), v.Query))
	}
	return h.leadTo(v, &target, target.Status, reading.Code)
}

// preview returns the page that shows where a link leads.
func (h *Handler) preview(v *Visit, target *visit.Target, code string) Response {
	site := h.site(v)
	p := h.destinationPage(site, v, target, code)
	p.Title, p.Button = site.T("This link leads to"), site.T("Continue")
	p.Literal = strings.TrimSpace(string(p.Href + "\n\n" + p.Fallback))
	return pageResponse(site, p)
}

func (h *Handler) reportLink(site page.Site, code string) page.Link {
	return site.ReportLink(h.Domains.ShortURL(&link.Link{Domain: site.Domain, Code: code}))
}

// refusesMethod returns the Allow header if a link does not take a method. A protected link takes POST, for its forms.
// Status 303 answers a form, and 307 and 308 exist to pass any method on.
func refusesMethod(target *visit.Target, preview bool, method string) (allow http.Header, refused bool) {
	switch {
	case method == http.MethodGet || method == http.MethodHead:
		return nil, false
	case target.Protected && !preview:
		return formMethods, method != http.MethodPost
	default:
		return readMethods, preview || target.Status < http.StatusSeeOther
	}
}

func destination(target *visit.Target, v *Visit) string {
	return target.WithQuery(target.Location, v.Query)
}

func (h *Handler) errorResponse(ctx context.Context, v *Visit, err error) (response Response) {
	if errors.Is(err, link.ErrNotFound) {
		return h.unknown(ctx, v)
	}
	if inactive, ok := errors.AsType[*visit.StateError](err); ok {
		return h.inState(ctx, v, &inactive.Target, inactive.State)
	}
	if _, ok := errors.AsType[*account.QuotaError](err); ok {
		response = h.notice(v, overQuota)
	} else if fault.Is(err, fault.Throttled) {
		response = h.notice(v, tooManyMisses)
	} else {
		h.outages.Do(func() { h.Log.Error("visits to uncached and protected links are being refused", "error", err) })
		return h.notice(v, unavailable)
	}
	return response.withHeaders(respond.RetryHeaders(err, h.Now()))
}
