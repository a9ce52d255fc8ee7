package webhook

import (
	"net/netip"
	"strings"
	"testing"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

// These tests only call functions, and connect to nothing.

func TestOnlyPublicAddressesAreAllowed(t *testing.T) {
	for addresses, want := range map[string]bool{
		"1.2.3.4 9.255.255.255 11.0.0.0 100.63.255.255 172.32.0.0 223.255.255.255 2a00::1": true,
		"::ffff:1.2.3.4 64:ff9b::1.2.3.4":                                                  true,

		"0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1":          false,
		"100.64.0.1 169.254.1.1 168.63.129.16 192.0.0.1 192.0.2.1 198.18.0.1 224.0.0.1 255.255.255.255": false,
		":: ::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 2001:db8::1 2001:db8::1%eth0":      false,
		// Each of these has a private IPv4 address inside.
		"::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::1 2001:0:a00:1::1":       false,
		"::ffff:0:10.0.0.1 64:ff9b:1::a00:1 64:ff9b::127.0.0.1 64:ff9b::a00:1%eth0 ::ffff:10.0.0.1%eth0": false,
	} {
		for text := range strings.FieldsSeq(addresses) {
			address := netip.AddrPortFrom(netip.MustParseAddr(text), 443).String()
			testkit.Same(t, "whether "+address+" is allowed", guard{}.control("tcp", address, nil) == nil, want)
		}
	}
	testkit.Same(t, "the error for what is no address", guard{}.control("tcp", "example.com:443", nil), errNotPublic)
}

func TestTheOperatorsNetworksAreAllowedToo(t *testing.T) {
	g := guard{[]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd12::/16")}}
	for text, want := range map[string]bool{
		"10.1.2.3": true, "::ffff:10.1.2.3": true, "fd12::1": true, "fd12::1%eth0": true, "1.2.3.4": true,
		"10.2.0.1": false, "fd13::1": false, "127.0.0.1": false, "64:ff9b::10.1.2.3": false,
	} {
		testkit.Same(t, "whether "+text+" is allowed", g.allows(netip.MustParseAddr(text)), want)
	}
}

func TestURLsAreChecked(t *testing.T) {
	for _, text := range []string{"https://example.com/a?b=c", "HTTP://u:p@a.example:81", " https://bücher.example/ "} {
		got, err := guard{}.parseURL(text)
		testkit.OK(t, err)
		testkit.Same(t, "the URL", got, strings.TrimSpace(text))
	}
	for want, texts := range map[string][]string{
		"is required": {"", " "},
		"2048 bytes":  {"https://example.com/" + strings.Repeat("a", MaxURLBytes)},
		"http or https": {
			"example.com", "ftp://example.com/", "https:///a", "https://:80/", "https://example.com/a b",
			"https://example.com/\r\nA: b", "https://example.com/#\x00", "https://example.com/\xff", "https://%ff.example/",
		},
		"from 1 to 65535": {"https://example.com:0/", "https://example.com:65536/"},
		"--webhook-networks": {
			"http://127.0.0.1/", "http://LocalHost:1/", "http://[::ffff:10.0.0.1]/", "http://[::1]/",
			"http://[fe80::1%25eth0]/",
		},
	} {
		for _, text := range texts {
			_, err := guard{}.parseURL(text)
			testkit.Same(t, "whether "+text+" is invalid", fault.Is(err, fault.Invalid), true)
			testkit.Contains(t, err.Error(), want)
		}
	}
}
