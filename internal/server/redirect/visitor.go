package redirect

import (
	"net/http"
	"net/netip"
	"strings"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/geo"
	"shortlist/internal/link/visit"
)

// Request gives access to a visit's headers and body, which are read only if they are needed.
type Request interface {
	// Get returns the value of a header by its canonical name, with several lines of a list joined by commas.
	Get(name string) string
	// Body returns the body, or an error if it is longer than limit.
	Body(limit int) ([]byte, error)
}

// origin returns the visitor's address, and their country if a trusted proxy has given it.
func (h *Handler) origin(v *Visit) (addr netip.Addr, country geo.Country) {
	if !h.Proxies.Trust(v.Peer) {
		if !h.warned.Load() && (v.Peer.IsPrivate() || v.Peer.IsLoopback()) && isForwarded(v.Request) && !h.warned.Swap(true) {
			h.Log.Warn("forwarding headers came from a private address that is not in --trusted-proxies, and were ignored; " +
				"if that is your proxy, add it, or all visitors will look like one")
		}
		return v.Peer, 0
	}
	if h.CountryHeader != "" {
		if given, ok := geo.ParseCountry(v.Request.Get(h.CountryHeader)); ok {
			country = given
		}
	}
	return h.Proxies.Visitor(v.Peer, v.Request.Get("X-Forwarded-For")), country
}

func (h *Handler) visitor(v *Visit) visit.Visitor {
	addr, country := h.origin(v)
	return visit.Visitor{
		Addr: addr, Country: country, UserAgent: v.Request.Get("User-Agent"),
		AcceptLanguage: v.Request.Get("Accept-Language"),
	}
}

// recordClick records a visit as a click, unless it repeats a form or no person will see its result. Either way, it
// gives a target that tracks conversions its token: after a double click a browser follows the second response, and it
// may go on to show a page that it has prefetched.
func (h *Handler) recordClick(v *Visit, target *visit.Target, now time.Time, repeated bool) {
	v.opened = true
	addr, country := h.origin(v)
	c := click.Click{
		Link: target.ID, Owner: target.Owner, Destination: target.Destination, At: now, Addr: addr, Country: country,
		UserAgent: v.Request.Get("User-Agent"), Referrer: v.Request.Get("Referer"),
		Renew: target.NeedsRenewal(h.Visits.DefaultTTL, now), Excluded: h.Visits.Accounts.Excludes(target.Owner, addr),
	}
	if target.TracksConversions() {
		target.SetClickID(v.Scratch, func(buffer []byte) []byte {
			return h.Tokens.IssueInto(buffer, conversion.Click{
				Source: h.Clicks.SourceOf(&c), Link: c.Link, Destination: c.Destination, At: now, Excluded: c.Excluded,
			})
		})
	}
	if !repeated && v.Method != http.MethodHead && v.Method != http.MethodOptions && !isPrefetch(v.Request) {
		h.Clicks.Record(&c)
	}
}

// cookie returns a copy of the value of one of a visit's cookies, or "".
func cookie(v *Visit, name string) string {
	if header := v.Request.Get("Cookie"); strings.Contains(header, name) {
		if c, err := (&http.Request{Header: http.Header{"Cookie": {header}}}).Cookie(name); err == nil {
			return strings.Clone(c.Value)
		}
	}
	return ""
}

func isForwarded(headers Request) bool {
	return headers.Get("X-Forwarded-For") != "" || headers.Get("Forwarded") != "" || headers.Get("X-Real-Ip") != ""
}

// isPrefetch checks the standard header, and the three that older browsers send.
func isPrefetch(headers Request) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if purpose := headers.Get(name); strings.HasPrefix(purpose, "pre") { // prefetch, prerender, preview
			return true
		}
	}
	return false
}
