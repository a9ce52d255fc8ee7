package link

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file puts a visitor's path and query into a location. It never parses a location and writes it anew, so the
// destination's own bytes stay as they are.

var (
	placeholder        = regexp.MustCompile(`\{(?:\*|[1-9][0-9]?)\}`)
	escapedPlaceholder = regexp.MustCompile(`%7B(?:%2A|[1-9][0-9]?)%7D`)
	// dotSegment matches "." and ".." in an unescaped path, wherever a browser or a server may take them for a segment.
	// Some servers split at a backslash, drop what follows a semicolon or a NUL, or trim spaces.
	dotSegment = regexp.MustCompile(`(?:^|[/\\])\.\.?[\x00- ]*(?:$|[/\\;?#\x00])`)
	// specialSchemes are those in which a browser finds a host after any number of slashes or backslashes.
	specialSchemes = []string{"http", "https", "ws", "wss", "ftp"}
)

// locationParts keep their delimiters, so that together they are the location.
type locationParts struct {
	origin                string // the scheme, and any user, host and port
	path, query, fragment string
	hasHost               bool
}

func splitLocation(location string) (p locationParts) {
	location, p.fragment = cutBefore(location, "#")
	location, p.query = cutBefore(location, "?")
	scheme, rest, _ := strings.Cut(location, ":")
	switch {
	case slices.Contains(specialSchemes, strings.ToLower(scheme)):
		_, rest = cutBefore(strings.TrimLeft(rest, `/\`), `/\`)
		p.hasHost = true
	case strings.HasPrefix(rest, "//"):
		_, rest = cutBefore(rest[2:], "/")
		p.hasHost = true
	}
	p.origin, p.path = location[:len(location)-len(rest)], rest
	return p
}

func (p *locationParts) String() string { return p.origin + p.path + p.query + p.fragment }

// cutBefore splits text before the first of some characters, or at its end.
func cutBefore(text, characters string) (before, from string) {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// WithPath returns where a link that takes a path leads, given one of its locations and a Reading's Rest. It returns
// ErrNotFound if the rest would climb out of the location's path, give it a host, or make it far too long.
func (f Forwarding) WithPath(location, rest string) (string, error) {
	p := splitLocation(location)
	rest = strings.TrimLeft(escapePath(rest), "/")
	if f.Template && len(placeholder.FindAllStringIndex(location, -1))*len(rest) > MaxURLBytes {
		return "", ErrNotFound
	}
	inPath := func(text string) string { return text }
	if !p.hasHost && !strings.HasPrefix(p.path, "/") { // as in mailto:, where a comma or an @ has a meaning
		inPath = escapeSegments
	}
	if f.Template {
		filler := filler{rest: rest, segments: strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })}
		segments := strings.Split(p.path, "/")
		for i, segment := range segments {
			// The whole segment is checked, since the text beside a placeholder may complete a dot segment.
			if segments[i] = filler.fill(segment, inPath); segments[i] != segment && hasDotSegment(segments[i]) {
				return "", ErrNotFound
			}
		}
		p.path, p.query = strings.Join(segments, "/"), filler.fill(p.query, escapeValue)
		p.fragment = filler.fill(p.fragment, escapeSegments)
		rest = filler.surplus()
	}
	if f.ForwardPath && rest != "" {
		if hasDotSegment(rest) {
			return "", ErrNotFound
		}
		p.path = strings.TrimSuffix(p.path, "/") + "/" + inPath(rest)
	}
	if !p.hasHost && strings.HasPrefix(p.path, "//") { // as "app:/{2}/{1}" would with one segment
		return "", ErrNotFound
	}
	return p.String(), nil
}

// filler replaces placeholders with the parts of a visit's path.
type filler struct {
	rest     string
	segments []string // of rest, without the empty ones
	used     int      // the number of the last segment that a placeholder has taken
}

// fill leaves nothing of a placeholder for which the visit has no segment.
func (f *filler) fill(text string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		if name == "{*}" {
			f.used = len(f.segments)
			return escape(f.rest)
		}
		number, _ := strconv.Atoi(strings.Trim(name, "{}"))
		if f.used = max(f.used, min(number, len(f.segments))); number > len(f.segments) {
			return ""
		}
		return escape(f.segments[number-1])
	})
}

// surplus returns what follows the last segment that a placeholder has taken.
func (f *filler) surplus() string {
	rest := f.rest
	for _, segment := range f.segments[:f.used] {
		rest = strings.TrimLeft(rest[len(segment):], "/")
	}
	return rest
}

// hasDotSegment unescapes twice, as a proxy and the server behind it may.
func hasDotSegment(path string) bool {
	return strings.ContainsAny(path, ".%") && dotSegment.MatchString(unescapePath(unescapePath(path)))
}

// escapePath escapes what a path may not have, and a % that starts no escape. It keeps the escapes that are there.
func escapePath(path string) string {
	const digits = "0123456789ABCDEFabcdef"
	isDigit := func(i int) bool { return i < len(path) && strings.IndexByte(digits, path[i]) >= 0 }
	escaped := make([]byte, 0, len(path))
	for i, b := range []byte(path) {
		if isAlphanumeric(b) || strings.IndexByte("/-._~!$&'()*+,;=:@", b) >= 0 || b == '%' && isDigit(i+1) && isDigit(i+2) {
			escaped = append(escaped, b)
		} else {
			escaped = append(escaped, '%', digits[b>>4], digits[b&15])
		}
	}
	return string(escaped)
}

func unescapePath(path string) string { return UnescapeCode(escapePath(path)) }

// escapeValue returns the text of an escaped path with nothing left that has a meaning in any part of a URL.
func escapeValue(path string) string {
	return strings.ReplaceAll(url.QueryEscape(UnescapeCode(path)), "+", "%20") // only forms read a + as a space
}

// escapeSegments is escapeValue for each segment.
func escapeSegments(path string) string {
	segments := strings.Split(path, "/")
	for i := range segments {
		segments[i] = escapeValue(segments[i])
	}
	return strings.Join(segments, "/")
}

// QueryEscapeTemplate is url.QueryEscape for text whose placeholders are to stay.
func QueryEscapeTemplate(text string) string {
	return escapedPlaceholder.ReplaceAllStringFunc(url.QueryEscape(text), UnescapeCode)
}

// WithQuery adds a visit's raw query to a location's.
func (f Forwarding) WithQuery(location, query string) string {
	if query == "" {
		return location
	}
	p := splitLocation(location)
	own, query := strings.TrimPrefix(p.query, "?"), strings.ReplaceAll(Escape(query), "#", "%23")
	switch f.QueryPrecedence {
	case "link":
		if query = withoutNamesOf(query, own); query == "" {
			return location
		}
	case "visitor":
		own = withoutNamesOf(own, query)
	}
	separator := "&"
	if own == "" || strings.HasSuffix(own, "&") {
		separator = ""
	}
	return p.origin + p.path + "?" + own + separator + query + p.fragment
}

// AppendWithParameter appends a location whose query ends with a name and a value, and has that name only there.
// Neither may need escaping.
func AppendWithParameter(to []byte, location, name string, value []byte) []byte {
	location, fragment := cutBefore(location, "#")
	location, query, _ := strings.Cut(location, "?")
	if strings.Contains(query, name) || strings.Contains(query, "%") { // most redirects need not pay for this
		query = withoutNamesOf(query, name)
	}
	to = append(append(append(to, location...), '?'), query...)
	if query != "" && !strings.HasSuffix(query, "&") {
		to = append(to, '&')
	}
	return append(append(append(append(to, name...), '='), value...), fragment...)
}

// withoutNamesOf returns a query without the pairs whose names another has, however each escapes them.
func withoutNamesOf(query, other string) string {
	nameOf := func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		unescaped, _ := url.QueryUnescape(name)
		return cmp.Or(unescaped, name)
	}
	taken := map[string]bool{}
	for pair := range strings.SplitSeq(other, "&") {
		taken[nameOf(pair)] = true
	}
	isTaken := func(pair string) bool { return pair != "" && taken[nameOf(pair)] }
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isTaken), "&")
}
