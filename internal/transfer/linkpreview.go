package transfer

import (
	"fmt"
	"strings"
	"time"

	"shortlist/internal/link"
)

// maxPreviewText is how many characters of a value a preview shows.
const maxPreviewText = 500

// previewOfLinks shows the main fields of a row's first link, and the codes of any others.
func previewOfLinks(links []link.ImportRow) map[string]string {
	l, values := &links[0], map[string]string{}
	put := func(f field, text string) {
		if text != "" {
			values[fieldName(f)] = fmt.Sprintf("%.*s", maxPreviewText, text)
		}
	}
	title, _ := l.Get(link.Title).(string)
	put(codeField, l.Code)
	var others []string
	for i := range links[1:] {
		others = append(others, links[i+1].Code)
	}
	put(customField, strings.Join(others, " "))
	put(urlField, *l.URL)
	put(domainField, l.Domain)
	put(titleField, title)
	put(tagsField, strings.Join(*l.Tags, ", "))
	for f, t := range map[field]*time.Time{
		createdField: &l.CreatedAt, startsField: l.StartsAt, expiresField: l.ExpiresAt,
	} {
		if t != nil && !t.IsZero() {
			put(f, t.Format(time.RFC3339))
		}
	}
	if l.Clicks > 0 {
		put(clicksField, fmt.Sprint(l.Clicks))
	}
	if *l.Disabled {
		put(disabledField, "true")
	}
	return values
}
