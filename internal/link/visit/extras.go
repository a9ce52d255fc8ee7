package visit

import (
	"strings"

	"shortlist/internal/link"
)

// extra names a field of a Target that few links have. It takes no room in the cache entry of a link without it, and no
// time unless a visit asks for it. Redis holds these numbers, so changing one needs a new sharedFormat.
type extra byte

const (
	extraQueryPrecedence extra = iota
	extraForwardPath
	extraTemplate
	extraExpiredURL
	extraPreviewTitle
	extraPreviewDescription
	extraPreviewImage
	extraTrackConversions
)

// extraOf gives each extra's value for a link: text without a NUL, or "" for none. A protected link's extras are cached
// too, so publicTarget must leave out any that tells where it leads.
var extraOf = [...]func(*link.Link) string{
	extraQueryPrecedence: func(l *link.Link) string { return l.QueryPrecedence },
	extraForwardPath:     func(l *link.Link) string { return extraIf(l.ForwardPath) },
	extraTemplate:        func(l *link.Link) string { return extraIf(l.Template) },
	extraExpiredURL:      func(l *link.Link) string { return l.ExpiredURL },

	extraPreviewTitle:       func(l *link.Link) string { return l.Preview.Title },
	extraPreviewDescription: func(l *link.Link) string { return l.Preview.Description },
	extraPreviewImage:       func(l *link.Link) string { return l.Preview.Image },

	extraTrackConversions: func(l *link.Link) string { return extraIf(l.TrackConversions) },
}

// extraIf returns the value of an extra that is only on or off.
func extraIf(on bool) string {
	if on {
		return "1"
	}
	return ""
}

// encodeExtras returns the extras that a link has, in order, each as a byte for its number, its value and a NUL.
func encodeExtras(l *link.Link) string {
	var text []byte
	for number, of := range extraOf {
		if value := of(l); value != "" {
			text = append(append(append(text, byte(number)), value...), 0)
		}
	}
	return string(text)
}

// extra returns the value of an extra, or "". It allocates nothing.
func (t *Target) extra(wanted extra) string {
	for rest := t.extras; rest != "" && extra(rest[0]) <= wanted; {
		value, next, _ := strings.Cut(rest[1:], "\x00")
		if extra(rest[0]) == wanted {
			return value
		}
		rest = next
	}
	return ""
}

// ExpiredURL returns where the link leads once it has ended, or "".
func (t *Target) ExpiredURL() string { return t.extra(extraExpiredURL) }
