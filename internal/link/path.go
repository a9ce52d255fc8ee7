package link

import (
	"net/url"
	"strings"
	"unicode/utf8"
)

const (
	// trailingPunctuation is what may stick to the end of a link that is copied from a sentence.
	trailingPunctuation = `/.,;:!?)]}>'"*` + "` \u00a0" + `…’”»›。，、；：！？）］｝」』】》〉؟،।`
	// maxPunctuatedReadings bounds the Readings that still end in such punctuation, and so the cost of an unknown path.
	maxPunctuatedReadings = 3
)

// EscapeCode returns a code as it is spelled in its short URL.
func EscapeCode(code string) string { return (&url.URL{Path: code}).EscapedPath() }

// UnescapeCode undoes EscapeCode. A path whose % starts no escape, such as "100%", is taken as it stands.
func UnescapeCode(path string) string {
	if strings.Contains(path, "%") { // which is quicker than PathUnescape's own check
		if code, err := url.PathUnescape(path); err == nil {
			return code
		}
	}
	return path
}

// Reading is one thing that the path of a visit may mean.
type Reading struct {
	Code    string
	Preview bool // a + after the code asks where the link leads
}

// Readings returns what an unescaped path may mean, in the order in which to try it: the whole path as a code, then the
// path with less and less of the punctuation at its end, and last a preview. There are at most five.
func Readings(path string) (readings []Reading) {
	add := func(code string, preview bool) {
		if CouldBeCode(code) {
			readings = append(readings, Reading{code, preview})
		}
	}
	bare := strings.TrimRight(path, trailingPunctuation)
	for range maxPunctuatedReadings {
		if path = strings.TrimRight(path, "/"); len(path) <= len(bare) {
			break
		}
		add(path, false)
		_, size := utf8.DecodeLastRuneInString(path)
		path = path[:len(path)-size]
	}
	add(bare, false)
	if code, ok := strings.CutSuffix(bare, "+"); ok {
		add(strings.TrimSuffix(code, "/"), true)
	}
	return readings
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
