package public

import (
	"net/url"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/page"
)

// afterMailCookie keeps the path that a mailForm leads to while its mail is under way. In the mail's link, that path
// would be a stranger's text.
const afterMailCookie = "-after-mail"

// nextAfterMail returns the hidden field with that path, for the form that the mail's link opens.
func nextAfterMail(r *page.Request) page.Field {
	next, _ := url.QueryUnescape(r.SiteCookie(afterMailCookie)) // a damaged one leads to the dashboard
	return page.Field{Name: "next", Type: "hidden", Value: next}
}

// mailForm is a page on which anyone can have a link mailed to an address. What it says afterwards is the same for
// every address.
type mailForm struct{ path, title, text, sent string }

func (f mailForm) serve(r *page.Request, request func(email string) error) (*page.Page, error) {
	if !r.Posted() && r.Form.Has("sent") {
		again := page.Link{Label: "Send it again", Href: r.Site.URL(f.path + "?next=" + url.QueryEscape(nextPath(r)))}
		return &page.Page{Title: "Check your mail", Text: f.sent, Links: []page.Link{again, signInLink(r)}}, nil
	}
	email := r.PostFormValue("email")
	p := &page.Page{Title: f.title, Text: f.text, Links: []page.Link{signInLink(r)}, Forms: []page.Form{{
		Action: r.Site.URL(f.path), Button: "Mail me a link", Fields: []page.Field{
			{Name: "email", Label: "Email", Type: "email", Autocomplete: "username", Value: email},
			{Name: "next", Type: "hidden", Value: nextPath(r)},
		},
	}}}
	if !r.Posted() {
		return p, nil
	}
	if err := request(email); err != nil {
		return p, err
	}
	r.SetSiteCookie(afterMailCookie, url.QueryEscape(nextPath(r)), duration.Day)
	r.Redirect(f.path + "?sent=1&next=" + url.QueryEscape(nextPath(r)))
	return nil, nil
}

func signInLink(r *page.Request) page.Link {
	return page.Link{Label: "Sign in", Href: r.Site.URL(page.SignInPath)}
}

// deadLinkPage shows the error of a token. If the token is no longer good, the page leads to where to get another.
func deadLinkPage(r *page.Request, err error, another page.Link) (*page.Page, error) {
	if fault.From(err).Code() != fault.TokenNotFound {
		return nil, err
	}
	return &page.Page{Title: "This link no longer works", Links: []page.Link{another, signInLink(r)}}, err
}
