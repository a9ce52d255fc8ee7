package dashboard

import (
	"encoding/json"

	"shortlist/internal/account"
	"shortlist/internal/mail"
)

func mailPage(v *viewContext) (*view, error) {
	return settingsView("mail", "Mail", v.form("test", formValues("to", v.Caller.Email))), nil
}

func sendTestMail(v *viewContext) error {
	return v.reloadAfter(v.Mail.SendTest(v.Context(), v.Caller, v.PostFormValue("to")),
		"The mail server has accepted the mail. If it does not arrive, look in the spam folder.")
}

func describeMailResult(stored json.RawMessage) []string {
	var result mail.Result
	if json.Unmarshal(stored, &result) == nil && result.Sent {
		return []string{"The mail server has accepted the mail."}
	}
	return []string{"No mail was sent, because the address has no active account, or there was nothing left to say."}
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
