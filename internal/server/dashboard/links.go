package dashboard

import (
	"net/url"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/link"
	"shortlist/internal/server/page"
)

// expiringSoon is how long before its expiry a link is highlighted.
const expiringSoon = link.ExpiringSoon

// shownLink is a link with what its pages say about it.
type shownLink struct {
	*link.Link

	ShortURL string
	Prefix   string // the short URL up to the code, without its scheme
	Key      string // identifies the link in a form
	State    link.State
	Expiring bool

	DomainDeleted bool
}

// PlaceholderHint says that braces in the destination are not filled in, or is empty if there are none such.
func (l *shownLink) PlaceholderHint() string {
	if found := link.FirstPlaceholder(l.URL); found != "" && !l.Template {
		return "The " + found + " in the destination is plain text. To fill it in from a visit’s path, tick “" +
			link.Template.Label + "” under Edit, More."
	}
	return ""
}

// Shown returns a link as its pages show it.
func (v *viewContext) Shown(l *link.Link) *shownLink {
	shown := &shownLink{
		Link: l, ShortURL: v.Links.Domains.ShortURL(l), Key: l.Domain + "/" + l.Code, State: l.State(v.Now),
		DomainDeleted: v.Links.Domains.IsDeleted(l.Domain),
	}
	shown.Prefix = withoutScheme(strings.TrimSuffix(shown.ShortURL, link.EscapeCode(l.Code)))
	shown.Expiring = shown.State == link.Active && !l.ExpiresAt.IsZero() && l.ExpiresAt.Sub(v.Now) <= expiringSoon
	return shown
}

// MadeBy returns who made a link, or "" where that goes without saying or is no longer known.
func (v *viewContext) MadeBy(l *link.Link) string {
	if v.Workspace.Slug == account.PersonalSlug && l.MadeBy() == (account.Maker{User: l.Owner}) {
		return ""
	}
	return l.MakerName
}

// Lifetime says when a link expires.
func (v *viewContext) Lifetime(l *link.Link) string {
	switch {
	case l.ExpiresAt.IsZero():
		return "It never expires."
	case l.Renews:
		return "It expires " + v.TimeUntil(l.ExpiresAt) + ", unless it is clicked."
	default:
		return "It expires " + v.TimeUntil(l.ExpiresAt) + "."
	}
}

// linkAt returns the link that a shownLink's Key names.
func (v *viewContext) linkAt(key string) (link.Link, error) {
	domain, code, _ := strings.Cut(key, "/")
	return v.Links.Get(v.Context(), v.Caller, domain, code)
}

// linkContext is the data of a shared template that shows one link.
type linkContext struct {
	*viewContext

	Link *shownLink
}

// WithLink returns the data for a link's shared templates.
func (v *viewContext) WithLink(l *link.Link) linkContext { return linkContext{v, v.Shown(l)} }

type linkList struct {
	Form      *linkForm
	Created   *link.Link // the link that the form has just created
	Search    *form
	Page      link.Page
	Matches   link.Matches
	Filtered  bool
	LoadError string
}

// Count says how many links match.
func (l linkList) Count() string { return describeMatches(l.Matches) }

// linkProposal returns what the page's URL proposes for a new link, as pairs of a name and a value.
func (v *viewContext) linkProposal() (pairs []string) {
	for _, name := range []string{"alias", "domain", "visibility"} {
		if value := v.Query(name); value != "" && v.URL.Path == page.HomePath {
			pairs = append(pairs, name, value)
		}
	}
	return pairs
}

// linkQuery returns the search that is in the page's URL.
func (v *viewContext) linkQuery() link.Query {
	query := v.URL.Query()
	q := link.Query{
		Search: query.Get("q"), User: query.Get("user"), State: link.State(query.Get("state")),
		ByClicks: query.Get("sort") == "clicks", Cursor: query.Get("cursor"), Limit: pageSize,
	}
	if tag := strings.TrimSpace(query.Get("tag")); tag != "" {
		q.Tags = []string{tag}
	}
	if v.URL.Path == binPath {
		q.State, q.ByClicks = link.InBin, false
	}
	if q.State == "expiring" {
		q.State, q.ExpiresBy = link.Active, v.Now.Add(expiringSoon)
	}
	return q
}

// countMatches counts in full only if the URL asks for that, as the page's script does once the list is shown.
func (v *viewContext) countMatches(q link.Query, page link.Page) (link.Matches, error) {
	shown := int64(len(page.Links))
	if q.Cursor == "" && page.Next == "" {
		return link.Matches{Count: shown, Exact: true}, nil
	}
	count := v.Links.CountMatchesQuickly
	if v.Query("count") != "" {
		count = v.Links.CountMatches
	}
	m, err := count(v.Context(), v.Caller, q)
	m.Count = max(m.Count, shown)
	return m, err
}

func linksPage(v *viewContext) (*view, error) {
	query, q := v.URL.Query(), v.linkQuery()
	if q.State == link.InBin {
		v.Redirect(withQuery(binPath, query, "state", ""))
		return nil, nil
	}
	if v.part() == "count" {
		m, err := v.Links.CountMatches(v.Context(), v.Caller, q)
		return &view{Template: "links", Data: linkList{Matches: m}, Parts: []string{"count"}}, err
	}
	list := linkList{
		Form: v.linkForm("shorten", nil), Search: v.form("search", query),
		Filtered: q.Search+q.Cursor != "" || q.Tags != nil || q.State != "",
	}
	list.Form.fillIn(v.linkProposal())
	if made, err := v.Links.Get(v.Context(), v.Caller, query.Get("on"), query.Get("made")); err == nil && !v.Posted() {
		list.Created = &made
	}
	page, err := v.Links.List(v.Context(), v.Caller, q)
	if err == nil {
		list.Matches, err = v.countMatches(q, page)
	}
	list.Page, list.LoadError = page, v.partError(err)
	return &view{Template: "links", Title: "Links", Section: "links", Data: list, Parts: []string{"list"}}, nil
}

func createLink(v *viewContext) error {
	if v.editRules() {
		return nil
	}
	if err := v.applyPreset(nil); err != nil {
		return err
	}
	fields, err := v.input(v.linkValues(nil)).linkFields("")
	if err != nil {
		return err
	}
	made, err := v.shorten(v.linkDraft(fields))
	if err != nil {
		return err
	}
	return v.redirectAfter(nil, withQuery("/-/", url.Values{}, "made", made.Code, "on", made.Domain), "")
}

// linkDraft adds to a form's fields those that only a new link has.
func (v *viewContext) linkDraft(fields link.Fields) link.Draft {
	return link.Draft{
		Fields: fields, Alias: strings.TrimSpace(v.PostFormValue("alias")),
		Domain: v.PostFormValue("domain"), LongCode: v.PostForm.Has("long_code"),
	}
}

func (v *viewContext) shorten(d link.Draft) (*link.Link, error) {
	outcome, err := v.Links.Shorten(v.Context(), v.Caller, d, "")
	if err != nil {
		return nil, err
	}
	if refusal := outcome.Results[0].Fault; refusal != nil {
		return nil, refusal
	}
	return outcome.Results[0].Link, nil
}
