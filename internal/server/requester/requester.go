// Package requester reads who has sent a request: their address, past any trusted proxies, and their API key.
package requester

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"shortlist/internal/account"
)

// Proxies are the networks of trusted proxies, whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// ParseProxies reads CIDRs and single addresses. "none" stands for no network.
func ParseProxies(list []string) (proxies Proxies, err error) {
	for _, text := range list {
		if text = strings.TrimSpace(text); text == "none" {
			continue
		}
		network, ok := account.ParseNetwork(text)
		if !ok {
			return nil, fmt.Errorf("%q is not a network such as 10.0.0.0/8, or an address", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// Trust reports whether an address is that of a trusted proxy.
func (p Proxies) Trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// Visitor returns the client's address. It reads X-Forwarded-For from the right, and stops at the first address that is
// not a trusted proxy's. Each entry was written by the next hop, so the entries further left could be forged.
func (p Proxies) Visitor(peer netip.Addr, forwardedFor string) netip.Addr {
	for forwardedFor != "" && p.Trust(peer) {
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
	text, _, _ = strings.Cut(text, "%") // an Addr would keep the zone's text, which points into a reused buffer
	addr, err := netip.ParseAddr(text)
	return addr.Unmap(), err == nil
}

// Client is Visitor for a net/http request.
func (p Proxies) Client(r *http.Request) netip.Addr {
	peer, _ := parseHop(r.RemoteAddr)
	return p.Visitor(peer, strings.Join(r.Header.Values("X-Forwarded-For"), ","))
}

// BearerKey returns the API key in an Authorization header, or "".
func BearerKey(header string) string {
	if scheme, key, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}
