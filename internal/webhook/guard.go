package webhook

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"code.dny.dev/ssrf"

	"shortlist/internal/lib/fault"
)

// MaxURLBytes bounds a webhook's URL.
const MaxURLBytes = 2048

// errNotPublic does not name the address, which would tell users what the server's private names resolve to.
var errNotPublic = errors.New("the host's address is not public, and the server's --webhook-networks does not allow it")

// public refuses all that IANA lists as special, and the address at which Azure's machines reach their own host.
var public = ssrf.New(ssrf.WithDeniedV4Prefixes(netip.MustParsePrefix("168.63.129.16/32")))

// guard decides which addresses may be called: the public ones, and those in its networks.
type guard struct{ networks []netip.Prefix }

func (g guard) allows(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if slices.ContainsFunc(g.networks, func(network netip.Prefix) bool { return network.Contains(addr) }) {
		return true
	}
	if ssrf.IPv6NAT64Prefix.Contains(addr) { // It stands for the IPv4 address at its end.
		addr, _ = netip.AddrFromSlice(addr.AsSlice()[12:])
	}
	return addr.IsValid() && public.SafeAddr(addr) == nil
}

// control is a net.Dialer's Control. It sees the very address that is about to be connected to, so it holds whatever a
// name resolves to, and however often that changes.
func (g guard) control(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !g.allows(to.Addr()) {
		return errNotPublic
	}
	return nil
}

// parseURL checks a webhook's URL. It resolves no name, and refuses early only what control is certain to.
func (g guard) parseURL(text string) (string, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "", fault.Required.Field("url", "is required")
	case len(text) > MaxURLBytes:
		return "", fault.TooLong.Field("url", "is longer than the limit of %d bytes", MaxURLBytes)
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		!utf8.ValidString(text+u.Host) || strings.ContainsAny(text, " \x00") {
		return "", fault.InvalidURL.Field("url", "must be an http or https URL, such as https://example.com/hook")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", fault.InvalidURL.Field("url", "must have a port from 1 to 65535")
	}
	var addrs []netip.Addr
	if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
		addrs = []netip.Addr{addr}
	} else if strings.EqualFold(u.Hostname(), "localhost") {
		addrs = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if addrs != nil && !slices.ContainsFunc(addrs, g.allows) {
		return "", fault.InvalidURL.Field("url",
			"is not at a public address; the server's operator can allow its network with --webhook-networks")
	}
	return text, nil
}
