package source

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// golinkPathAtEnd matches the templates that do what golink does for a link without one: add the rest of the visit's
	// path.
	golinkPathAtEnd = regexp.MustCompile(
		`^(.*/)\{\{ *\.Path *\}\}$|^(.*[^/])\{\{ *with \.Path *\}\}/\{\{ *\. *\}\}\{\{ *end *\}\}$`)
	goLink = regexp.MustCompile(`(?i)^https?://go(/|$)`)
)

// GolinkDestination returns the URL for what golink's export calls Long, or else a problem that continues "the row".
func GolinkDestination(long string) (url, problem string) {
	url = strings.TrimSpace(long)
	if match := golinkPathAtEnd.FindStringSubmatch(url); match != nil {
		url = match[1] + match[2]
	}
	switch {
	case strings.Contains(url, "{{"):
		return "", fmt.Sprintf("leads to the template %.80q, which changes from visit to visit", long)
	case !absoluteURL.MatchString(url), goLink.MatchString(url):
		return "", fmt.Sprintf("leads to %.80q, which golink takes for another of its links; "+
			"write the final destination in full", long)
	default:
		return url, ""
	}
}
