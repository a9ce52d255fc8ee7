package public

import (
	"shortlist/internal/account"
	"shortlist/internal/server/page"
)

func (c *Config) forgotPassword(r *page.Request) (*page.Page, error) {
	if err := c.Accounts.MayRequestReset(); err != nil {
		return nil, err
	}
	form := mailForm{
		path: account.ForgotPath, title: "Forgot your password?",
		text: "Give your account's address, and you get a link by which to choose a new one.",
		sent: "If that address has an account here, a link is on its way to it. It works for a day.",
	}
	return form.serve(r, func(email string) error { return c.Accounts.RequestReset(r.Context(), r.From, email) })
}

// resetPassword uses its token up only when the form is posted, so that a mail scanner or a chat's preview cannot.
func (c *Config) resetPassword(r *page.Request) (*page.Page, error) {
	if c.Accounts.NoPasswords { // the link is from before passwords were turned off
		r.Redirect(account.SSOPath)
		return nil, nil
	}
	token := r.FormValue("token")
	u, err := c.Accounts.UserOfResetLink(r.Context(), token)
	switch {
	case err != nil && c.Accounts.MayRequestReset() == nil:
		return deadLinkPage(r, err, page.Link{Label: "Ask for a new link", Href: r.Site.URL(account.ForgotPath)})
	case err != nil:
		return nil, err
	}
	p := &page.Page{Title: "Choose a password", Text: "It is for " + u.Email + ".", Forms: []page.Form{{
		Action: r.Site.URL(account.ResetPath), Button: "Set the password",
		Fields: []page.Field{newPassword, {Name: "token", Type: "hidden", Value: token}, nextAfterMail(r)},
	}}}
	return showOrSignIn(r, p, func() (account.SignIn, error) {
		return c.Accounts.UseResetLink(r.Context(), r.Browser(), token, r.PostFormValue("password"))
	})
}
