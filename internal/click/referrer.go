package click

import "strings"

// maxHostBytes is the longest name that DNS allows.
const maxHostBytes = 253

// Values that a report shows in place of a host or a country. Direct and Unknown can be used as filters, but Other
// cannot.
const (
	Direct  = "(direct)"
	Unknown = "(unknown)"
	Other   = "(other)"
)

// referrerHost returns the host in a Referer header, in lower case, and "" for an empty header. It reports false unless
// the host is a name, because an IP address might be the visitor's own.
func referrerHost(header string) (host string, ok bool) {
	if header == "" {
		return "", true
	}
	_, host, _ = strings.Cut(header, "://")
	if end := plainHostBytes(host); end > 0 { // as browsers send it; a redirect with a token waits for this
		return host[:end], true
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	host = strings.TrimSuffix(host, ".")
	if !isHostName(host) {
		return "", false
	}
	return strings.ToLower(host), true
}

// plainHostBytes returns the length of the host name at the start of a text, if that is in lower case, has a letter at
// each end and is followed by a slash. Otherwise it returns 0.
func plainHostBytes(text string) int {
	afterLetter := false
	for i := range min(len(text), maxHostBytes+1) {
		b := text[i]
		if b == '/' && afterLetter {
			return i
		}
		if afterLetter = 'a' <= b && b <= 'z'; !afterLetter && (i == 0 || b != '.' && b != '-' && (b < '0' || b > '9')) {
			break
		}
	}
	return 0
}

func isHostName(host string) bool {
	letters := false
	for i := range len(host) {
		switch b := host[i]; {
		case 'a' <= b|0x20 && b|0x20 <= 'z':
			letters = true
		case '0' <= b && b <= '9':
		case i == 0 || b != '.' && b != '-' && b != '_':
			return false
		}
	}
	return letters && len(host) <= maxHostBytes
}
