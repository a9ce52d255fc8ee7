package dashboard

import (
	"net/url"
	"slices"

	"shortlist/internal/link"
)

// In this file a path is what the server sees, and starts with /-/. A URL is what the browser sees, and has the site's
// prefix before that. An argument named pairs is a list of name, value, name, value. The URLs that a viewContext
// returns lead to the same workspace, unless pairs names another.

// withQuery sets pairs in a query, and returns the path with that query. An empty value removes its name.
func withQuery(path string, query url.Values, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
		if pair[1] == "" {
			query.Del(pair[0])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// PageURL returns the URL of a page, given the part of its path after /-/ and the pairs of its query.
func (v *viewContext) PageURL(page string, pairs ...string) string {
	return v.Site.Path + v.PagePath(page, pairs...)
}

// PagePath is PageURL for a path, such as the one that a form leads to next.
func (v *viewContext) PagePath(page string, pairs ...string) string {
	return v.withWorkspace(withQuery("/-/"+page, url.Values{}, pairs...))
}

// URLWith returns this page's URL with some pairs changed. It drops the position in the list, unless pairs sets one.
func (v *viewContext) URLWith(pairs ...string) string {
	return v.CurrentURL(append([]string{"cursor", "", "made", "", "on", "", "count", ""}, pairs...)...)
}

// CurrentURL is URLWith, but keeps the position in the list.
func (v *viewContext) CurrentURL(pairs ...string) string {
	return v.Site.Path + v.withWorkspace(withQuery(v.URL.EscapedPath(), v.URL.Query(),
		append([]string{"part", "", secretParam, ""}, pairs...)...))
}

// Query returns a value of the page's own query.
func (v *viewContext) Query(name string) string { return v.URL.Query().Get(name) }

// QueryWithout returns the page's query without some names, for a form that must carry the others along.
func (v *viewContext) QueryWithout(names ...string) url.Values {
	query := v.URL.Query()
	for _, name := range append(names, "cursor", "part", "made", "on", "count") {
		query.Del(name)
	}
	if !needsNoWorkspace.MatchString(v.URL.Path) && v.workspaceSlug() != "" {
		query.Set(workspaceParam, v.workspaceSlug())
	}
	return query
}

// HasQuery reports whether the page's URL says more than which workspace it is in.
func (v *viewContext) HasQuery() bool {
	query := v.URL.Query()
	query.Del(workspaceParam)
	return len(query) > 0
}

// part returns the name of the template that a script has asked for in place of the whole page, or "".
func (v *viewContext) part() string { return v.Query("part") }

// linkPath returns the path of one of a link's pages, such as /edit.
func linkPath(l *link.Link, page string, pairs ...string) string {
	return withQuery("/-/links/"+url.PathEscape(l.Code)+page, url.Values{}, append(pairs, "domain", l.Domain)...)
}

// LinkURL returns the URL of one of a link's pages.
func (v *viewContext) LinkURL(l *link.Link, page string, pairs ...string) string {
	return v.Site.Path + linkPath(l, page, pairs...)
}

// pager has the URLs of the first and the next page of a list. Each is empty if there is none to go to.
type pager struct{ First, Next string }

// Pager returns the pager of this page, given the cursor of the next one.
func (v *viewContext) Pager(next string) (p pager) {
	if v.Query("cursor") != "" {
		p.First = v.URLWith()
	}
	if next != "" {
		p.Next = v.URLWith("cursor", next)
	}
	return p
}
