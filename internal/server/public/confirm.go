package public

import (
	"net/url"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/page"
)

// confirmAddress uses its token up only when the account's own user posts the form.
func (c *Config) confirmAddress(r *page.Request) (*page.Page, error) {
	if !r.Posted() && r.Form.Has("done") {
		return &page.Page{
			Title: "Your address is confirmed", Button: "Go to the dashboard", Href: r.Site.URL(page.HomePath),
		}, nil
	}
	token := r.FormValue("token")
	u, err := c.Accounts.UserOfConfirmation(r.Context(), token)
	if err != nil {
		return deadLinkPage(r, err, page.Link{Label: "Your account", Href: r.Site.URL("/-/account")})
	}
	caller, err := c.Accounts.AuthenticateSession(r.Context(), r.Session())
	if fault.Is(err, fault.Unavailable) || fault.Is(err, fault.Internal) {
		return nil, err
	}
	if err != nil || caller.User != u.ID {
		return c.signInToConfirm(r, u.Email, token), nil //nolint:nilerr // It means that nobody is signed in.
	}
	p := &page.Page{Title: "Confirm your address", Text: "Is " + u.Email + " your address?", Forms: []page.Form{{
		Action: r.Site.URL(account.ConfirmPath), Button: "Yes, confirm it",
		Fields: []page.Field{{Name: "token", Type: "hidden", Value: token}},
	}}}
	if !r.Posted() {
		return p, nil
	}
	if err := c.Accounts.ConfirmAddress(r.Context(), caller, token); err != nil {
		return p, err
	}
	r.Redirect(account.ConfirmPath + "?done=1")
	return nil, nil
}

func (c *Config) signInToConfirm(r *page.Request, email, token string) *page.Page {
	back := url.QueryEscape(account.ConfirmPath + "?token=" + token)
	p := &page.Page{
		Title: "Confirm your address", Text: "First sign in as " + email + ", to show that the account is yours too.",
		Button: "Sign in", Href: r.Site.URL(page.SignInPath + "?next=" + back),
	}
	if c.Accounts.MayRequestReset() == nil {
		p.Text += " If someone else has made it, choosing a new password makes it yours alone."
		p.Links = []page.Link{{Label: "Choose a new password", Href: r.Site.URL(account.ForgotPath)}}
	}
	return p
}
