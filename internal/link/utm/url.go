// Package utm deals with the query parameters by which web analytics tell campaigns apart. It reads and sets them in a
// URL, keeps each workspace's presets of them, and makes one link for each channel of a campaign.
package utm

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shortlist/internal/link"
)

// Names are those of the UTM parameters.
var Names = [...]string{"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"}

// urlParts is a URL split around the pairs of its query. Unlike url.URL, it keeps every byte as it was.
type urlParts struct {
	base, fragment string
	pairs          []string
}

func splitURL(text string) (a urlParts) {
	if i := strings.IndexByte(text, '#'); i >= 0 {
		text, a.fragment = text[:i], text[i:]
	}
	base, query, _ := strings.Cut(text, "?")
	if a.base = base; query != "" {
		a.pairs = strings.Split(query, "&")
	}
	return a
}

func (a urlParts) String() string {
	if len(a.pairs) == 0 {
		return a.base + a.fragment
	}
	return a.base + "?" + strings.Join(a.pairs, "&") + a.fragment
}

func (a urlParts) find(name string) int {
	return slices.IndexFunc(a.pairs, func(pair string) bool { return pair == name || strings.HasPrefix(pair, name+"=") })
}

// Param is a UTM parameter of a URL.
type Param struct {
	Name, Value string

	pair  string // as the URL spells it
	index int    // among the pairs of the query
}

// Params returns a URL's UTM parameters, in order. It leaves out any that a form could not show: one that is
// repeated, empty, or not plain text.
func Params(text string) (params []Param) {
	a := splitURL(text)
	for i, pair := range a.pairs {
		name, escaped, _ := strings.Cut(pair, "=")
		if !slices.Contains(Names[:], name) || a.find(name) != i || (urlParts{pairs: a.pairs[i+1:]}).find(name) >= 0 {
			continue
		}
		value, err := url.QueryUnescape(escaped)
		if err == nil && value != "" && utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl) {
			params = append(params, Param{name, value, pair, i})
		}
	}
	return params
}

// Without returns a URL without what Params finds in it.
func Without(text string) string {
	a, params := splitURL(text), Params(text)
	if params == nil {
		return text
	}
	for _, param := range slices.Backward(params) {
		a.pairs = slices.Delete(a.pairs, param.index, param.index+1)
	}
	return a.String()
}

// Carry adds the Params of one URL to another that lacks them, with their spelling and their place.
func Carry(from, to string) string {
	a := splitURL(to)
	for _, param := range Params(from) {
		if a.find(param.Name) < 0 {
			a.pairs = slices.Insert(a.pairs, min(param.index, len(a.pairs)), param.pair)
			to = a.String()
		}
	}
	return to
}

// With sets a parameter in a URL's query, or drops it if the value is empty, and leaves the rest alone. In a template,
// the value's placeholders are not escaped.
func With(text, name, value string, template bool) string {
	escape := url.QueryEscape
	if template {
		escape = link.QueryEscapeTemplate
	}
	a := splitURL(text)
	i := a.find(name)
	if i < 0 {
		i, a.pairs = len(a.pairs), append(a.pairs, "")
	}
	if a.pairs[i] = name + "=" + escape(value); value == "" {
		a.pairs = slices.Delete(a.pairs, i, i+1)
	}
	return a.String()
}
