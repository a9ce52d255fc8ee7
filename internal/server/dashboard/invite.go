package dashboard

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

// This file has the form that invites people to a workspace.

// maxInvitedAtOnce bounds the emails in the form.
const maxInvitedAtOnce = 50

// memberOutcome is what has come of giving someone a role.
type memberOutcome struct {
	Email, Text string
	Warns       bool                // something keeps them from using the role
	Link        *account.IssuedLink // to pass on to them, or nil
}

// URL returns that of the outcome's link.
func (o memberOutcome) URL(base string) string { return o.Link.URL(base, account.ResetPath) }

// inviteMembers gives a role to each of the form's emails. One that is mistyped stops them all.
func inviteMembers(v *viewContext) error {
	if _, err := v.team(account.Owner); err != nil {
		return err
	}
	role, err := account.ParseRole(v.PostFormValue("role"))
	if err != nil {
		return err
	}
	emails, err := parseEmails("email", v.PostFormValue("email"))
	if err != nil {
		return err
	}
	outcomes := make([]memberOutcome, len(emails))
	for i, email := range emails {
		outcomes[i], err = v.invite(email, role)
		if err != nil && len(emails) == 1 {
			return err
		} else if err != nil {
			outcomes[i] = memberOutcome{Email: email, Text: "Not invited. " + v.partError(err), Warns: true}
		}
	}
	if len(outcomes) == 1 {
		return v.showOutcome(outcomes[0])
	}
	// There is no redirect, since so many links do not fit in a cookie. Posting the form again invites nobody twice.
	v.status = http.StatusOK // the page says which have failed
	v.render(teamView("invited", "Invitations", outcomes))
	return nil
}

// parseEmails reads emails with commas, semicolons or spaces between them, and drops those that are repeated.
func parseEmails(field, text string) (emails []string, _ error) {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	switch {
	case len(items) == 0:
		return nil, fault.InvalidValue.Field(field, "needs an address such as name@example.com")
	case len(items) > maxInvitedAtOnce:
		return nil, fault.TooManyItems.Field(field, "has %d addresses; the limit is %d", len(items), maxInvitedAtOnce)
	}
	for _, item := range items {
		email, err := account.ParseEmail(field, item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(emails, email) {
			emails = append(emails, email)
		}
	}
	return emails, nil
}

// invite adds a member. It does not change the role of one who is there already, which would be a slip.
func (v *viewContext) invite(email string, role account.Role) (memberOutcome, error) {
	switch m, err := v.Accounts.Member(v.Context(), v.Caller, v.PathValue("slug"), email); {
	case err == nil:
		return memberOutcome{},
			fault.StateConflict.Field("email", "belongs to someone who is %s here already", withArticle(m.Role))
	case !fault.Is(err, fault.NotFound):
		return memberOutcome{}, err
	}
	m, invitation, err := v.Accounts.SetMember(v.Context(), v.Caller, v.PathValue("slug"), email, role)
	return v.outcomeOf(&m, invitation), err
}

func (v *viewContext) outcomeOf(m *account.Member, invitation account.Invitation) memberOutcome {
	o := memberOutcome{Email: m.Email, Text: m.Email + " is now " + withArticle(m.Role) + ".", Link: invitation.Link}
	switch {
	case o.Link != nil:
		o.Text = v.aboutResetLink(o.Link)
	case invitation.Mailed:
		o.Text = "An invitation is on its way to " + m.Email + "."
	case v.Accounts.SendsMail() && m.Status() == account.MemberInvited:
		o.Text += " No new invitation was sent."
	case m.Status() == account.MemberUnverified:
		o.Warns, o.Text = true, m.Email+" will be "+withArticle(m.Role)+
			" once their email is confirmed. An administrator can confirm it."
	case m.Status() == account.MemberLocked:
		o.Warns, o.Text = true, o.Text+" Their account is locked, so they cannot sign in."
	}
	return o
}

// showOutcome ends a form that has given one person a role.
func (v *viewContext) showOutcome(o memberOutcome) error {
	switch {
	case o.Link != nil:
		v.showResetLink("Invite "+o.Email, o.Link)
		return nil
	case o.Warns:
		return v.reloadWithWarning(o.Text)
	default:
		return v.reloadAfter(nil, o.Text)
	}
}
