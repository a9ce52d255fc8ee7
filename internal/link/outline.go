package link

import (
	"context"
	"iter"
	"net/url"
	"strings"
	"time"
)

const (
	// outlinesPerRead is how many outlines are read from the store at a time.
	outlinesPerRead = 1000
	// maxUTMLength is how many characters of a UTM value count.
	maxUTMLength = 200
)

// Outline is the little of a link by which reports choose and group it.
type Outline struct {
	ID           int64
	CreatedAt    time.Time
	Domain, Code string
	Tags         []string
	UTM          UTM
	Protected    bool
	SecretCode   bool
}

// UTM is the fields of a destination's query that name a campaign and its channel.
type UTM struct{ Source, Medium, Campaign string }

// Outline returns the link's outline.
func (l *Link) Outline() Outline {
	return Outline{l.ID, l.CreatedAt, l.Domain, l.Code, l.Tags, utmOf(l.URL), l.Protected(), l.HasSecretCode()}
}

// utmOf returns the first value that a URL has for each field.
func utmOf(destination string) (utm UTM) {
	destination, _, _ = strings.Cut(destination, "#")
	_, query, _ := strings.Cut(destination, "?")
	for pair := range strings.SplitSeq(query, "&") {
		var field *string
		name, value, _ := strings.Cut(pair, "=")
		switch name {
		case "utm_source":
			field = &utm.Source
		case "utm_medium":
			field = &utm.Medium
		case "utm_campaign":
			field = &utm.Campaign
		}
		if field != nil && *field == "" {
			if unescaped, err := url.QueryUnescape(value); err == nil {
				value = unescaped
			}
			*field = TrimUTM(value)
		}
	}
	return utm
}

// TrimUTM returns a UTM value as an Outline has it: without the spaces around it, and at most maxUTMLength characters
// long. The result shares no memory with the value.
func TrimUTM(value string) string {
	characters := []rune(strings.TrimSpace(value))
	return strings.TrimSpace(string(characters[:min(len(characters), maxUTMLength)]))
}

// Outlines yields the outlines of a workspace's links, a few at a time and newest first: of those that have a tag, or
// of all if that is empty. It does not check permissions.
func (s *Service) Outlines(ctx context.Context, workspace int64, tag string) iter.Seq2[[]Outline, error] {
	return func(yield func([]Outline, error) bool) {
		f := Filter{Limit: outlinesPerRead}.In(workspace)
		if tag != "" {
			f.Tags = []string{FoldCase(tag)}
		}
		for more := true; more; {
			some, err := s.store.Outlines(ctx, f)
			if more = err == nil && len(some) == f.Limit; more {
				f.After = &Position{CreatedAt: some[f.Limit-1].CreatedAt, ID: some[f.Limit-1].ID}
			}
			more = yield(some, err) && more
		}
	}
}
