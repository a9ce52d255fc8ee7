package dashboard

import "shortlist/internal/account"

func mailPage(v *viewContext) (*view, error) {
	return settingsView("mail", "Mail", v.form("test", formValues("to", v.Caller.Email))), nil
}

func sendTestMail(v *viewContext) error {
	return v.reloadAfter(v.Mail.SendTest(v.Context(), v.Caller, v.PostFormValue("to")),
		"The mail server has accepted the mail. If it does not arrive, look in the spam folder.")
}

func setExpiryDigest(v *viewContext) error {
	on, notice := v.PostFormValue("expiry_digest") == "on", "You will get no more mail about expiring links."
	if on {
		notice = "You will be mailed about expiring links."
	}
	_, err := v.Accounts.EditUser(v.Context(), v.Caller, v.Caller.Email, account.UserFields{ExpiryDigest: &on})
	return v.reloadAfter(err, notice)
}

func sendConfirmation(v *viewContext) error {
	return v.reloadAfter(v.Accounts.SendConfirmation(v.Context(), v.Caller, v.Caller.Email),
		"A link is on its way to "+v.Caller.Email+".")
}
