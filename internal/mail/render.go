package mail

import (
	"embed"
	"fmt"
	"net/url"
	"strings"
	"text/template"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/smtp"
	"shortlist/internal/link"
)

// maxQuoted bounds a user's text in a mail, in characters.
const maxQuoted = 80

// A template's first line is the subject, and the rest is the body. All mails are plain text.
//
//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"quote": quote, "oneLine": smtp.OneLine, "time": formatTime}).
	ParseFS(templateFiles, "templates/*.txt"))

// view is what a template sees. Its URLs all start with the base URL that the operator has set.
type view struct {
	Data      any
	domains   *link.Domains
	canFilter bool
}

func (s *Service) view(data any) view { return view{data, s.Links.Domains, s.Links.Searcher != nil} }

func (s *Service) render(name string, data any) (subject, body string, _ error) {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name+".txt", s.view(data)); err != nil {
		return "", "", fmt.Errorf("write the mail: %w", err)
	}
	subject, body, _ = strings.Cut(text.String(), "\n")
	return subject, strings.TrimSpace(body) + "\n", nil
}

// Host returns the server's main domain, by which its users know it.
func (v view) Host() string { return v.domains.Name("") }

// URL returns that of a page, given what follows /-/.
func (v view) URL(page string) string { return v.domains.BaseURL() + "/-/" + page }

// TokenURL returns that of a page which takes a link's token.
func (v view) TokenURL(page string, l *account.IssuedLink) string { return l.URL(v.URL(""), page) }

// EditURL returns that of the page on which a link's expiry is changed. A mail never has a short URL itself, since a
// mail scanner's visit could use up one of the link's clicks.
func (v view) EditURL(l link.Link) string {
	page := "links/" + url.PathEscape(l.Code) + "/edit"
	if l.Domain != "" {
		page += "?domain=" + url.QueryEscape(l.Domain)
	}
	return v.URL(page)
}

// ExpiringURL returns that of the list of a workspace's links that expire soon, or of all its links on a store that
// cannot filter them.
func (v view) ExpiringURL(w account.Workspace) string {
	if v.canFilter {
		return v.URL("?state=expiring&workspace=" + w.Slug)
	}
	return v.URL("?workspace=" + w.Slug)
}

// quote marks a user's text as such, and keeps it from passing for a line of the mail's own.
func quote(text string) string {
	if text = smtp.OneLine(text); len([]rune(text)) > maxQuoted {
		text = fmt.Sprintf("%.*s…", maxQuoted-1, text)
	}
	return "“" + text + "”"
}

func formatTime(t time.Time) string { return t.UTC().Format("2 January 2006, 15:04 UTC") }
