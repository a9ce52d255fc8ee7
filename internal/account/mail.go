package account

import (
	"context"
	"errors"
	"strings"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
)

// How many mails of one kind others can have sent in a day: to an address, and to all the addresses of one inbox.
const (
	mailsToAddressADay = 5
	mailsToInboxADay   = 20
)

// ErrNoMail refuses what only a server with mail can do.
var ErrNoMail = fault.NotSupported.New("this server sends no mail; its operator can turn that on with --smtp")

// MailKind says what a mail is for. Its values are stored, are shown in jobs, and name the mails' templates.
type MailKind string

// The kinds of mail.
const (
	InvitationMail   MailKind = "invitation"
	AddedMail        MailKind = "added"  // to a workspace
	ResetMail        MailKind = "reset"  // from an administrator
	ForgotMail       MailKind = "forgot" // a reset that anyone can ask for
	SignUpMail       MailKind = "sign-up"
	ConfirmationMail MailKind = "confirmation"
	NewAddressMail   MailKind = "new-address" // to the old one

	// PrepareMail gives these in place of a link that would be of no use.
	AccountExistsMail MailKind = "account-exists"
	UseSSOMail        MailKind = "use-sso"
)

// Mail is a mail that has yet to be written. It holds no token, since its link is made only when it is sent.
type Mail struct {
	Kind MailKind `json:"kind"`
	To   string   `json:"to"`
	By   string   `json:"by,omitempty"` // the email of the user who has caused it
	// These say which shared workspace the user has been given a role in, if any.
	Slug      string `json:"slug,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	Role      Role   `json:"role,omitempty"`

	// These are set by PrepareMail.
	Link       *ResetLink `json:"-"`
	Unverified bool       `json:"-"`
	OnlySSO    bool       `json:"-"` // the user cannot sign in with a password
}

// Outbox returns the write that has a mail sent. It is refused with fault.Overloaded while too many are waiting.
type Outbox func(Mail) unit.Write

// SendsMail reports whether the server has been given a mail server.
func (s *Service) SendsMail() bool { return s.Outbox != nil }

// mailIfPossible calls commit with the writes that send some mails. Without a mail server, or while the outbox is full,
// it calls commit without them. It is for changes that must not depend on mail.
func (s *Service) mailIfPossible(commit func(writes ...unit.Write) error, mails ...Mail) (mailed bool, _ error) {
	if s.SendsMail() && len(mails) > 0 {
		writes := make([]unit.Write, len(mails))
		for i, m := range mails {
			writes[i] = s.Outbox(m)
		}
		if err := commit(writes...); err == nil || fault.From(err).Code() != fault.Overloaded {
			return err == nil, err
		}
	}
	return false, commit()
}

// mailLimits keep anyone from flooding an inbox, or sending spam. None depends on whether an address has an account.
type mailLimits struct {
	toAddress, toInbox, resetRequests, signUps *throttle.Limiter
}

func newMailLimits(shared throttle.Shared) mailLimits {
	return mailLimits{
		toAddress:     throttle.New(mailsToAddressADay, duration.Day).Sharing(shared, "mails to address"),
		toInbox:       throttle.New(mailsToInboxADay, duration.Day).Sharing(shared, "mails to inbox"),
		resetRequests: throttle.New(resetRequestsAnHour, time.Hour).Sharing(shared, "reset requests"),
		signUps:       throttle.New(signUpMailsAnHour, time.Hour).Sharing(shared, "sign-up mails"),
	}
}

// countMail counts a mail against its recipient's limits. Each kind and each sender has an allowance of its own, so
// that nobody can use up what the recipient needs for something else.
func (s *Service) countMail(m Mail) error {
	kind, now := string(m.Kind), s.Now()
	wait := s.mailLimits.toAddress.Take(throttle.Key{}.At(kind+" "+m.By+" "+m.To), now)
	// An address without an account gets no ForgotMail, so asking for those must cost its inbox nothing.
	if wait == 0 && m.Kind != ForgotMail {
		wait = s.mailLimits.toInbox.Take(throttle.Key{}.At(kind+" "+inboxOf(m.To)), now)
	}
	return fault.Throttle(wait, "too many mails have been asked for this address; look for one in its spam folder")
}

// inboxOf returns what the addresses have in common that many providers deliver to one inbox.
func inboxOf(email string) string {
	at := strings.LastIndex(email, "@")
	name, _, _ := strings.Cut(email[:at], "+")
	return strings.ReplaceAll(name, ".", "") + email[at:]
}

// PrepareMail decides, just before a mail is sent, what it says to its recipient as they are by now. It makes the link
// if the mail has one. It reports false if there is nothing to send. Leaving all this until now is what keeps the time
// of a stranger's request from showing whether an address has an account.
func (s *Service) PrepareMail(ctx context.Context, m *Mail) (send bool, _ error) {
	m.By, _ = parseEmail("", m.By) // the server's command line has a label in place of an email
	if m.Kind == NewAddressMail {
		return true, nil
	}
	u, err := s.store.User(ctx, UserRef{Email: m.To})
	switch {
	case errors.Is(err, ErrNotFound) && m.Kind == SignUpMail:
		return true, s.addLink(ctx, m, 0, ToSignUp, resetLife)
	case errors.Is(err, ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	}
	if open, err := s.isOpenToMail(ctx, &u); !open {
		return false, err
	}
	m.Unverified, m.OnlySSO = u.Unverified && !u.neverUsed(), s.onlySSO(&u)
	if m.Kind == SignUpMail {
		if m.Kind = AccountExistsMail; u.neverUsed() {
			m.Kind = InvitationMail
		}
	}
	switch m.Kind {
	case InvitationMail:
		if !u.neverUsed() { // they have got in by now
			m.Kind = AddedMail
			return m.Slug != "", nil
		}
		if !m.OnlySSO {
			return true, s.addLink(ctx, m, u.ID, ToSetPassword, invitationLife)
		}
	case ForgotMail, ResetMail:
		if !m.OnlySSO || m.Kind == ResetMail && !s.NoPasswords {
			return true, s.addLink(ctx, m, u.ID, ToSetPassword, resetLife)
		}
		m.Kind = UseSSOMail
	case ConfirmationMail:
		if !u.Unverified {
			return false, nil
		}
		return true, s.addLink(ctx, m, u.ID, ToConfirm, invitationLife)
	default:
	}
	return true, nil
}

// neverUsed reports whether the user has been invited, and has yet to get in.
func (u *User) neverUsed() bool { return u.PasswordHash == "" && u.SignedInAt.IsZero() }

// onlySSO reports whether the provider alone decides if the user gets in. A mail must not lead round it.
func (s *Service) onlySSO(u *User) bool {
	return s.NoPasswords || s.SSO && u.SSO.Bound() && u.PasswordHash == ""
}

// isOpenToMail reports whether a mail may lead into an account. One that only a workspace's invitation has made is
// closed again once no workspace has it as a member, unless anyone may sign up.
func (s *Service) isOpenToMail(ctx context.Context, u *User) (bool, error) {
	if u.checkActive() != nil {
		return false, nil
	}
	if !u.Unverified || !u.neverUsed() || s.SignUp || u.ResetExpires.After(s.Now()) {
		return true, nil
	}
	roles, err := s.store.Roles(ctx, &User{ID: u.ID}) // those that they would have by name, once verified
	return err == nil && len(roles) > 0, err
}

// mailsAboutEdit returns the mails that follow a change to a user's email, or to whether that is verified.
func mailsAboutEdit(by *Caller, before, u *User) (mails []Mail) {
	moved := u.Email != before.Email
	if moved && before.Email != "" && !before.Unverified && !before.neverUsed() {
		mails = append(mails, Mail{Kind: NewAddressMail, To: before.Email, By: by.Email})
	}
	switch {
	case moved && u.neverUsed():
		mails = append(mails, Mail{Kind: InvitationMail, To: u.Email, By: by.Email})
	case u.Unverified && !u.neverUsed() && (moved || !before.Unverified):
		mails = append(mails, Mail{Kind: ConfirmationMail, To: u.Email})
	}
	return mails
}
