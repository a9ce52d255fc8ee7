package transfer

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

// shortURL is a cell that holds a short URL, or only its path.
type shortURL struct {
	host  string // empty if the cell names none
	path  string // as it is written, without the slashes around it
	query string // with any fragment
}

// splitShortURL reads a cell. Without a scheme, what comes before the first slash is a host only if isHost says so,
// since a code may have slashes too.
func splitShortURL(text string, isHost func(string) bool) (u shortURL) {
	if _, rest, found := strings.Cut(text, "://"); found {
		end := strings.IndexAny(rest+"/", "/?#")
		u.host, text = rest[:end], rest[end:]
	} else if first, rest, found := strings.Cut(strings.TrimPrefix(text, "//"), "/"); found && isHost(first) {
		u.host, text = first, rest
	}
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text, u.query = text[:end], text[end:]
	}
	u.path = strings.Trim(text, "/")
	return u
}

// unescape undoes percent-encoding. A text that is not validly encoded, such as 100%, is meant as it is written.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// couldBeHost reports whether a text is written as a host is, as both bit.ly and node.js are, and v1.2 is not.
func couldBeHost(text string) bool {
	dot := strings.LastIndexByte(text, '.')
	ending := text[dot+1:]
	isWord := len(ending) > 1 && !strings.ContainsFunc(ending, func(r rune) bool { return !unicode.IsLetter(r) })
	return dot > 0 && isWord || isHostName(text)
}

// privateSuffixes end the names of hosts that are not on the internet.
var privateSuffixes = strings.Fields("example test local localhost internal lan corp home intranet")

// isHostName reports whether a text is an address, or ends in a top-level domain, as bit.ly does and node.js does not.
func isHostName(text string) bool {
	host, port, hasPort := strings.Cut(text, ":")
	if hasPort {
		return host != "" && port != "" && strings.Trim(port, "0123456789") == ""
	}
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 {
		return false
	}
	last := strings.ToLower(host[dot+1:])
	if _, isPublic := publicsuffix.PublicSuffix(last); isPublic || slices.Contains(privateSuffixes, last) {
		return true
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// shortenerHosts are the hosts of well-known public shorteners.
var shortenerHosts = strings.Fields(`bit.ly bitly.com bitly.is j.mp tinyurl.com tiny.one tiny.cc rebrand.ly rb.gy dub.sh
	dub.link kutt.it kutt.to short.io short.gy t.ly t.co ow.ly buff.ly is.gd v.gd goo.gl cutt.ly shorturl.at s.id`)

func (u shortURL) isOnPublicShortener() bool {
	host := strings.TrimPrefix(strings.ToLower(u.host), "www.")
	return u.path != "" && (slices.Contains(shortenerHosts, host) || strings.HasSuffix(host, ".short.gy"))
}
