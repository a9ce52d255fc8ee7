package public

import (
	"shortlist/internal/account"
	"shortlist/internal/server/page"
)

func (c *Config) signUp(r *page.Request) (*page.Page, error) {
	if err := c.Accounts.MaySignUp(); err != nil {
		return nil, err
	}
	switch {
	case r.Form.Has("token"):
		return c.finishSignUp(r)
	case c.Accounts.SendsMail():
		return c.requestSignUp(r)
	}
	p := &page.Page{Title: "Make an account", Forms: accountForm(r, account.SignUpPath, "next", nextPath(r))}
	return showOrSignIn(r, p, func() (account.SignIn, error) {
		return c.Accounts.Register(r.Context(), r.Browser(), r.PostFormValue("email"), r.PostFormValue("name"),
			r.PostFormValue("password"))
	})
}

func (c *Config) requestSignUp(r *page.Request) (*page.Page, error) {
	form := mailForm{
		path: account.SignUpPath, title: "Make an account",
		text: "First confirm your address. The link that you get leads to choosing a password.",
		sent: "A mail is on its way to that address. It says how to go on.",
	}
	return form.serve(r, func(email string) error {
		return c.Accounts.RequestSignUp(r.Context(), r.Browser(), email)
	})
}

// finishSignUp uses its token up only when the form is posted, so that a mail scanner cannot.
func (c *Config) finishSignUp(r *page.Request) (*page.Page, error) {
	token := r.FormValue("token")
	email, err := c.Accounts.EmailOfSignUpLink(r.Context(), token)
	if err != nil {
		return deadLinkPage(r, err, page.Link{Label: "Sign up again", Href: r.Site.URL(account.SignUpPath)})
	}
	p := &page.Page{Title: "Make an account", Text: "It is for " + email + ".", Forms: []page.Form{{
		Action: r.Site.URL(account.SignUpPath), Button: "Make the account", Fields: []page.Field{
			nameField(r),
			newPassword,
			{Name: "token", Type: "hidden", Value: token},
			nextAfterMail(r),
		},
	}}}
	return showOrSignIn(r, p, func() (account.SignIn, error) {
		return c.Accounts.FinishSignUp(r.Context(), r.Browser(), token, r.PostFormValue("name"), r.PostFormValue("password"))
	})
}
