package redirect

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/geo"
	"shortlist/internal/link"
)

// Headers are the headers of a visit, by their canonical names.
type Headers interface {
	// Get returns the value of a header, with several lines joined by commas.
	Get(name string) string
}

// Proxies are the networks whose word about a visitor is believed.
type Proxies []netip.Prefix

// ParseProxies reads CIDRs and single addresses. "none" stands for no network.
func ParseProxies(list []string) (proxies Proxies, err error) {
	for _, text := range list {
		if text = strings.TrimSpace(text); text == "none" {
			continue
		}
		network, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a network such as 10.0.0.0/8, or an address", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

func (p Proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// visitor walks X-Forwarded-For from the right, past trusted proxies. Each entry
// was written by the hop after it, so anything further left could be made up.
func (p Proxies) visitor(peer netip.Addr, forwardedFor string) netip.Addr {
	for forwardedFor != "" && p.trust(peer) {
		comma := strings.LastIndexByte(forwardedFor, ',')
		hop, ok := parseHop(strings.TrimSpace(forwardedFor[comma+1:]))
		if !ok {
			break
		}
		peer, forwardedFor = hop, forwardedFor[:max(comma, 0)]
	}
	return peer
}

// parseHop reads an address, which some proxies write with its port.
func parseHop(text string) (netip.Addr, bool) {
	if bracketed, ok := strings.CutPrefix(text, "["); ok {
		text, _, _ = strings.Cut(bracketed, "]")
	} else if host, port, _ := strings.Cut(text, ":"); !strings.Contains(port, ":") {
		text = host
	}
	text, _, _ = strings.Cut(text, "%") // a zone would be kept, and text is borrowed
	addr, err := netip.ParseAddr(text)
	return addr.Unmap(), err == nil
}

// count records a visit as a click, unless nobody is going to see its result.
func (h *Handler) count(v *Visit, target *link.Target, now time.Time) {
	if v.Method == http.MethodHead || v.Method == http.MethodOptions || isPrefetch(v.Headers) {
		return
	}
	c := click.Click{
		Link: target.ID, Owner: target.Owner, At: now, Addr: v.Peer,
		UserAgent: v.Headers.Get("User-Agent"), Referrer: v.Headers.Get("Referer"),
	}
	if h.Proxies.trust(v.Peer) {
		c.Addr = h.Proxies.visitor(v.Peer, v.Headers.Get("X-Forwarded-For"))
		if h.CountryHeader != "" {
			if country, ok := geo.ParseCountry(v.Headers.Get(h.CountryHeader)); ok {
				c.Country = country
			}
		}
	} else if !h.warned.Load() && (v.Peer.IsPrivate() || v.Peer.IsLoopback()) && isForwarded(v.Headers) && !h.warned.Swap(true) {
		h.Log.Warn("forwarding headers came from a private address that is not in --trusted-proxies, and were ignored; " +
			"if that is your proxy, add it, or all visitors will look like one")
	}
	h.Clicks.Record(&c)
}

func isForwarded(headers Headers) bool {
	return headers.Get("X-Forwarded-For") != "" || headers.Get("Forwarded") != "" || headers.Get("X-Real-Ip") != ""
}

// isPrefetch knows today's header, and the three that browsers sent before it.
func isPrefetch(headers Headers) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if purpose := headers.Get(name); strings.HasPrefix(purpose, "pre") { // prefetch, prerender, preview
			return true
		}
	}
	return false
}
