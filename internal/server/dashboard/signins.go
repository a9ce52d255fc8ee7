package dashboard

import (
	"cmp"

	"shortlist/internal/account"
)

// shownUser returns the user that the path names, or else the caller.
func (v *viewContext) shownUser() string { return cmp.Or(v.PathValue("user"), v.Caller.Email) }

// signInsPage lists the caller's sessions, or for an administrator another user's.
func signInsPage(v *viewContext) (*view, error) {
	u, err := v.Accounts.User(v.Context(), v.Caller, v.shownUser())
	if err != nil {
		return nil, err
	}
	sessions, err := v.Accounts.Sessions(v.Context(), v.Caller, v.shownUser())
	return settingsView("sign-ins", "Sign-ins", struct {
		Email    string
		Own      bool
		Current  string // the ID of this browser's session
		Sessions []account.Session
	}{u.Email, v.PathValue("user") == "", account.SessionID(v.Session()), sessions}), err
}

func endSignIn(v *viewContext) error {
	err := v.Accounts.EndSession(v.Context(), v.Caller, v.shownUser(), v.PostFormValue("session"))
	return v.reloadAfter(err, "That sign-in has ended.")
}

func endOtherSignIns(v *viewContext) error {
	return v.reloadAfter(v.Accounts.SignOutElsewhere(v.Context(), v.Caller, v.Session()),
		"You are signed out everywhere else.")
}
