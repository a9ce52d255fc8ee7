package dashboard

import (
	"shortlist/internal/account"
	"shortlist/internal/server/page"
)

func settingsView(template, title string, data any) *view {
	return &view{Template: template, Title: title, Section: "settings", Data: data}
}

// listPage is one page of a list in the settings, with the form that adds to the list.
type listPage[T any] struct {
	Form  *form
	Items []T
	Next  string
}

func accountPage(v *viewContext) (*view, error) {
	u, err := v.Accounts.User(v.Context(), v.Caller, v.Caller.Email)
	return settingsView("account", "Account", struct {
		User              account.User
		Profile, Password *form
	}{u, v.form("profile", formValues("name", u.Name)), v.form("password", nil)}), err
}

func editProfile(v *viewContext) error {
	u, err := v.Accounts.User(v.Context(), v.Caller, v.Caller.Email)
	if err == nil {
		err = v.mergeEdits(formValues("name", u.Name))
	}
	in := v.input(formValues("name", u.Name))
	if name := in.text("name"); err == nil && name != nil {
		_, err = v.Accounts.EditUser(v.Context(), v.Caller, u.Email, account.UserFields{Name: name})
	}
	return v.saved(err, in)
}

func changePassword(v *viewContext) error {
	in, err := v.Accounts.ChangePassword(v.Context(), v.Caller, v.Browser(), v.PostFormValue("current_password"),
		v.PostFormValue("password"))
	if err == nil {
		v.SetSession(in.Token)
	}
	return v.reloadAfter(err, "Your password is changed, and you are signed out everywhere else.")
}

func signOut(v *viewContext) error { return v.signedOut(v.Accounts.SignOut(v.Context(), v.Session())) }

func signOutEverywhere(v *viewContext) error {
	_, err := v.Accounts.SignOutEverywhere(v.Context(), v.Caller, v.Caller.Email)
	return v.signedOut(err)
}

func (v *viewContext) signedOut(err error) error {
	if err == nil {
		v.SetSession("")
	}
	return v.redirectAfter(err, page.SignInPath, "")
}
