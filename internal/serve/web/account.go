package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/fault"
	"shortlist/internal/link"
	"shortlist/internal/serve/page"
)

const accountPath = "/-/account"

// next returns the path that a form is to lead on to. It cannot leave the site.
func (v *visit) next() string {
	next := link.Escape(v.FormValue("next"))
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.HasPrefix(next, `/\`) {
		return accountPath
	}
	return next
}

func (v *visit) session() string {
	if cookie, err := v.Cookie(v.site.Cookie()); err == nil {
		return cookie.Value
	}
	return ""
}

// setSession gives the browser a sign-in, or with no token takes that away.
func (v *visit) setSession(token string) {
	age := int(account.SessionLife / time.Second)
	if token == "" {
		age = -1
	}
	// Lax lets a private link open from another site, and keeps the cookie from its forms.
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // It is Secure wherever the site is.
		Name: v.site.Cookie(), Value: token, Path: "/", MaxAge: age, HttpOnly: true, Secure: v.site.Secure, SameSite: http.SameSiteLaxMode,
	})
}

// signingIn shows a page, and once its form is posted signs in with what start returns.
func (v *visit) signingIn(p *page.Page, start func() (token string, err error)) (*page.Page, error) {
	if !v.posted() {
		return p, nil
	}
	token, err := start()
	if err != nil {
		return p, err
	}
	v.setSession(token)
	v.leadOn(v.next())
	return nil, nil
}

func (c *Config) signIn(v *visit) (*page.Page, error) {
	email := v.PostFormValue("email")
	p := &page.Page{
		Title: "Sign in", Text: "If you have forgotten your password, ask an administrator for a link to set a new one.",
		Forms: []page.Form{v.site.SignInForm(email, v.next())},
	}
	if c.Accounts.SignUp {
		p.Links = []page.Link{{Label: "Make an account", Href: v.site.URL("/-/sign-up?next=" + url.QueryEscape(v.next()))}}
	}
	return v.signingIn(p, func() (string, error) {
		return c.Accounts.SignIn(v.Context(), v.from, email, v.PostFormValue("password"))
	})
}

var newPassword = page.Field{
	Name: "password", Label: fmt.Sprintf("A password of at least %d characters", account.MinPasswordLength), Type: "password", Complete: "new-password",
}

func (c *Config) signUp(v *visit) (*page.Page, error) {
	if err := c.Accounts.MaySignUp(); err != nil {
		return nil, err
	}
	email, name := v.PostFormValue("email"), v.PostFormValue("name")
	p := &page.Page{Title: "Make an account", Forms: []page.Form{{Action: v.site.URL("/-/sign-up"), Button: "Make the account", Fields: []page.Field{
		{Name: "name", Label: "Name", Type: "text", Complete: "name", Value: name},
		{Name: "email", Label: "Email", Type: "email", Complete: "username", Value: email},
		newPassword,
		{Name: "next", Type: "hidden", Value: v.next()},
	}}}}
	return v.signingIn(p, func() (string, error) {
		return c.Accounts.Register(v.Context(), v.from, email, name, v.PostFormValue("password"))
	})
}

// reset uses its token only when the form is posted, so that a preview cannot.
func (c *Config) reset(v *visit) (*page.Page, error) {
	token := v.FormValue("token")
	u, err := c.Accounts.ResetUser(v.Context(), token)
	if err != nil {
		return nil, err
	}
	p := &page.Page{Title: "Choose a password", Text: "It is for " + u.Email + ".", Forms: []page.Form{{
		Action: v.site.URL(account.ResetPath), Button: "Set the password", Fields: []page.Field{newPassword, {Name: "token", Type: "hidden", Value: token}},
	}}}
	return v.signingIn(p, func() (string, error) { return c.Accounts.UseReset(v.Context(), token, v.PostFormValue("password")) })
}

func (c *Config) account(v *visit) (*page.Page, error) {
	caller, err := c.Accounts.Identify(v.Context(), v.session())
	if fault.Is(err, fault.Unauthenticated) {
		v.leadOn("/-/sign-in")
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	action := func(name, button string, fields ...page.Field) page.Form {
		return page.Form{Action: v.site.URL(accountPath), Button: button, Fields: append(fields, page.Field{Name: "do", Type: "hidden", Value: name})}
	}
	p := &page.Page{Title: "Your account", Text: "You are signed in as " + caller.Email + ".", Forms: []page.Form{
		action("key", "Make an API key", page.Field{Name: "name", Label: "What the key is for", Type: "text"}),
		action("sign-out", "Sign out"),
		action("sign-out-everywhere", "Sign out everywhere"),
	}}
	switch v.PostFormValue("do") {
	case "key":
		_, secret, err := c.Accounts.CreateKey(v.Context(), caller, "", account.KeyFields{Name: new(v.PostFormValue("name"))})
		if err != nil {
			return p, err
		}
		return &page.Page{Title: "Your new API key", Text: "Copy it now: it is shown only once.", Literal: secret, Button: "Back", Href: v.site.URL(accountPath)}, nil
	case "sign-out":
		err = c.Accounts.SignOut(v.Context(), v.session())
	case "sign-out-everywhere":
		err = c.Accounts.SignOutEverywhere(v.Context(), caller, fmt.Sprint(caller.User))
	default:
		return p, nil
	}
	if err != nil {
		return p, err
	}
	v.setSession("")
	v.leadOn("/-/sign-in")
	return nil, nil
}
