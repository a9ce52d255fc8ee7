package link

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"

	"shortlist/internal/lib/fault"
)

// MaxURLBytes bounds a destination.
const MaxURLBytes = 32 << 10

// maxHostBytes is far above DNS's 253, and keeps punycode's quadratic cost small.
const maxHostBytes = 2048

var (
	// forbiddenSchemes run code or read files on the visitor's machine.
	forbiddenSchemes = []string{"javascript", "vbscript", "data", "blob", "file"}

	schemePrefix = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):`)
	hostAndPort  = regexp.MustCompile(`^[^:]+:\d+($|[/?#])`)

	// lineBreaks are dropped wherever they stand, as browsers do.
	lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

	// browserIDNA has the settings of the URL Standard's "domain to ASCII".
	browserIDNA = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.CheckHyphens(false),
		idna.StrictDomainName(false), idna.Transitional(false))
)

// destination is a URL that passed the checks.
type destination struct {
	url      string // as given, but trimmed and with a scheme
	location string // url in the ASCII that a Location header takes

	// For http and https, these are the host and the port as a browser sees them. A default port is empty.
	host, port string
	tail       string // what follows them
}

// path returns the path that a browser asks for, with its dot segments resolved.
func (d destination) path() string {
	parsed, err := whatwg.Parse("http://host" + d.tail)
	if err != nil {
		return d.tail // cannot happen, since every path is valid
	}
	return parsed.Pathname()
}

// ParseSchemes checks the schemes that an operator allows beside http and https, and returns them in lower case.
func ParseSchemes(names []string) ([]string, error) {
	schemes := make([]string, len(names))
	for i, name := range names {
		scheme := strings.ToLower(strings.TrimRight(strings.TrimSpace(name), ":/"))
		if schemePrefix.FindString(scheme+":") != scheme+":" {
			return nil, fmt.Errorf("%q is not a scheme such as mailto", name)
		}
		if slices.Contains(forbiddenSchemes, scheme) {
			return nil, fmt.Errorf("%s: links are never allowed", scheme)
		}
		schemes[i] = scheme
	}
	return schemes, nil
}

// parseDestination accepts what a browser accepts, if its scheme is http, https or one of schemes, and changes as
// little of it as it can.
func parseDestination(raw string, schemes []string) (destination, error) {
	raw = strings.TrimFunc(raw, func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) })
	switch {
	case raw == "":
		return destination{}, fault.Required.Field("url", "is required")
	case len(raw) > MaxURLBytes:
		return destination{}, fault.TooLong.Field("url", "has %d bytes; the limit is %d", len(raw), MaxURLBytes)
	case !utf8.ValidString(raw):
		return destination{}, fault.InvalidURL.Field("url", "is not valid UTF-8")
	}
	d, err := parseByScheme(escapeBytes(lineBreaks.Replace(raw), isControl), schemes)
	if err != nil {
		return destination{}, fault.InvalidURL.Field("url", "%v", err)
	}
	return d, nil
}

func parseByScheme(raw string, schemes []string) (destination, error) {
	prefix := schemePrefix.FindString(raw)
	switch scheme := strings.ToLower(strings.TrimSuffix(prefix, ":")); {
	case scheme == "http" || scheme == "https":
		return parseHTTP(prefix, raw[len(prefix):])
	case slices.Contains(forbiddenSchemes, scheme):
		return destination{}, fmt.Errorf("has the scheme %q, which is never allowed", scheme)
	case slices.Contains(schemes, scheme):
		if _, err := whatwg.Parse(raw); err != nil {
			return destination{}, fmt.Errorf("is not a valid %s: address", scheme)
		}
		return destination{url: raw, location: Escape(raw)}, nil
	case scheme == "" || hostAndPort.MatchString(raw) && looksLikeHost(scheme):
		return parseWithoutScheme(raw)
	default:
		return destination{}, fmt.Errorf(
			"has the scheme %.40q, which is not allowed; use http or https, or list it in the server's --schemes", scheme)
	}
}

// parseWithoutScheme reads an address that was typed without its scheme.
func parseWithoutScheme(raw string) (destination, error) {
	raw = strings.TrimPrefix(raw, "//")
	user, host, _, _ := splitAuthority(raw)
	if user != "" || !looksLikeHost(host) {
		return destination{}, errors.New("is not a web address such as https://example.com/page")
	}
	return parseHTTP("https:", "//"+raw)
}

func looksLikeHost(host string) bool {
	return strings.ContainsAny(strings.Trim(host, "."), ".。[") || strings.EqualFold(host, "localhost")
}

// parseHTTP reads an http or https URL, given as "http:" and the rest.
func parseHTTP(prefix, rest string) (destination, error) {
	address := strings.TrimLeft(rest, `/\`)
	slashes := rest[:len(rest)-len(address)]
	if len(slashes) < 2 {
		// As a Location, "http:example.com" would be relative to the short link.
		slashes = "//"
	}
	user, host, port, tail := splitAuthority(address)
	ascii, err := asciiHost(host)
	if err != nil {
		return destination{}, err
	}
	d := destination{url: prefix + slashes + address, host: ascii, tail: tail}
	if port != "" || !isPlainName(ascii) {
		// Browsers pass an ASCII host through without decoding its punycode, while the parser would refuse labels that do not
		// decode.
		disguised := strings.ReplaceAll(ascii, "xn--", "xn00")
		parsed, err := whatwg.Parse(prefix + "//" + disguised + port + "/")
		if err != nil {
			return destination{}, fmt.Errorf("%.80q is not a valid host and port", host+port)
		}
		if d.port = parsed.Port(); disguised == ascii {
			d.host = parsed.Hostname()
		}
	}
	if !isASCII(host) || strings.Contains(host, "%") {
		host = d.host
	}
	d.location = Escape(prefix + slashes + user + host + port + tail)
	return d, nil
}

// isPlainName reports whether host is an ordinary name, and so needs no parser:
// one that cannot be an IP address, since its last label starts with a letter.
func isPlainName(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && 'a' <= last[0] && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}

// splitAuthority cuts "user@host:port/tail" where a browser would. The parts keep their delimiters, so that together
// they are the address.
func splitAuthority(address string) (user, host, port, tail string) {
	end := strings.IndexAny(address, `/\?#`)
	if end < 0 {
		end = len(address)
	}
	start := strings.LastIndexByte(address[:end], '@') + 1
	user, host, tail = address[:start], address[start:end], address[end:]
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon:]
	}
	return user, host, port, tail
}

// asciiHost returns host decoded, in lower case and in punycode.
func asciiHost(host string) (string, error) {
	if host == "" {
		return "", errors.New("has no host")
	}
	if inner, ok := strings.CutPrefix(host, "["); ok && strings.IndexAny(inner, "[]") == len(inner)-1 {
		return host, nil // an IPv6 address, for the parser to judge
	}
	ascii, err := url.PathUnescape(host)
	readable := err == nil && len(ascii) <= maxHostBytes && utf8.ValidString(ascii)
	if readable && !isASCII(ascii) {
		ascii, err = browserIDNA.ToASCII(ascii)
	}
	// The parser would take these for the host's end, or drop them.
	delimiter := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`#%/:?@[\]`, r) }
	if !readable || err != nil || ascii == "" || strings.ContainsFunc(ascii, delimiter) {
		return "", fmt.Errorf("%.80q is not a valid host", host)
	}
	return strings.ToLower(ascii), nil
}

// Escape percent-encodes controls, spaces and non-ASCII bytes, and nothing else. What it returns is safe in a header.
func Escape(text string) string {
	return escapeBytes(text, func(b byte) bool { return b <= ' ' || b >= 0x7f })
}

func isControl(b byte) bool { return b < ' ' || b == 0x7f }

func escapeBytes(text string, needs func(byte) bool) string {
	var out []byte
	copied := 0
	for i := range len(text) {
		if needs(text[i]) {
			out = fmt.Appendf(append(out, text[copied:i]...), "%%%02X", text[i])
			copied = i + 1
		}
	}
	if out == nil {
		return text
	}
	return string(out) + text[copied:]
}

// HostOf returns the host that a browser sees in a location, or "".
func HostOf(location string) string {
	scheme, rest, _ := strings.Cut(location, ":")
	address := strings.TrimLeft(rest, `/\`)
	if len(address) == len(rest) && scheme != "ftp" { // such as mailto
		return ""
	}
	if _, host, _, _ := splitAuthority(address); isPlainName(host) {
		return host
	}
	host, _, _ := SplitHost(address)
	return host
}

// Host returns the host that the link leads to, or "".
func (l *Link) Host() string { return HostOf(l.Location) }

// SplitHost returns the host that a browser sees in an address without a scheme, and what follows the host and port.
// An IPv4 address that is written as IPv6 is returned in its own form.
func SplitHost(address string) (host, rest string, err error) {
	parsed, err := parseHTTP("https:", "//"+address)
	if addr, notIP := netip.ParseAddr(strings.Trim(parsed.host, "[]")); notIP == nil && addr.Is4In6() {
		return addr.Unmap().String(), parsed.tail, err
	}
	return parsed.host, parsed.tail, err
}
