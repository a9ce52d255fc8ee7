package account

import (
	"context"
	"errors"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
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
	WebhookOffMail   MailKind = "webhook-off"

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
	// These say which webhook has been turned off, and why.
	Webhook int64  `json:"webhook,omitempty"`
	Host    string `json:"host,omitempty"`
	Reason  string `json:"reason,omitempty"`

	// These are set by PrepareMail.
	Link       *IssuedLink `json:"-"`
	Unverified bool        `json:"-"`
	OnlySSO    bool        `json:"-"` // the user cannot sign in with a password
	HasSSO     bool        `json:"-"` // the server has a provider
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

// PrepareMail decides, just before a mail is sent, what it says to its recipient as they are by now. It makes the link
// if the mail has one. It reports false if there is nothing to send. Leaving all this until now is what keeps the time
// of a stranger's request from showing whether an address has an account.
func (s *Service) PrepareMail(ctx context.Context, m *Mail) (send bool, _ error) {
	m.By, _ = ParseEmail("", m.By) // the server's command line has a label in place of an email
	if m.Kind == NewAddressMail {
		return true, nil
	}
	u, err := s.store.User(ctx, UserRef{Email: m.To})
	switch {
	case errors.Is(err, ErrNotFound) && m.Kind == SignUpMail:
		return true, s.addLink(ctx, m, &User{Email: m.To}, ToSignUp, resetLife)
	case errors.Is(err, ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	}
	if open, err := s.isOpen(ctx, &u); !open {
		return false, err
	}
	m.Unverified, m.OnlySSO, m.HasSSO = u.Unverified && !u.NeverUsed(), s.onlySSO(&u), s.SSO
	if m.Kind == SignUpMail {
		if m.Kind = AccountExistsMail; u.NeverUsed() {
			m.Kind = InvitationMail
		}
	}
	switch m.Kind {
	case InvitationMail:
		if !u.NeverUsed() { // they have got in by now
			m.Kind = AddedMail
			return m.Slug != "", nil
		}
		if !m.OnlySSO {
			return true, s.addLink(ctx, m, &u, ToSetPassword, invitationLife)
		}
	case ForgotMail, ResetMail:
		if !m.OnlySSO || m.Kind == ResetMail && !s.NoPasswords {
			return true, s.addLink(ctx, m, &u, ToSetPassword, resetLife)
		}
		m.Kind = UseSSOMail
	case ConfirmationMail:
		if !u.Unverified {
			return false, nil
		}
		return true, s.addLink(ctx, m, &u, ToConfirm, invitationLife)
	default:
	}
	return true, nil
}

// addLink stores a new link, and puts it in a mail.
func (s *Service) addLink(ctx context.Context, m *Mail, u *User, purpose LinkPurpose, life time.Duration) error {
	var add OneTimeLink
	m.Link, add = s.newLink(u, purpose, Mailed, life)
	err := s.store.Commit(ctx, add)
	if unit.IsConflict(err) {
		return unit.Contended("account") // the next attempt decides again
	}
	return err
}

// DiscardMail drops the link of a prepared mail that could not be sent, so that attempts do not pile links up. If that
// fails, the link is left to expire.
func (s *Service) DiscardMail(ctx context.Context, m *Mail) {
	if m.Link != nil {
		_ = s.store.Commit(ctx, UseLink{hash(m.Link.Token)})
	}
}

// onlySSO reports whether the provider alone decides if the user gets in. A mail must not lead round it.
func (s *Service) onlySSO(u *User) bool {
	return s.NoPasswords || s.SSO && u.SSO.Bound() && u.PasswordHash == ""
}

// mailsAboutEdit returns the mails that follow a change to a user's email, or to whether that is verified.
func mailsAboutEdit(by *Caller, before, u *User) (mails []Mail) {
	moved := u.Email != before.Email
	if moved && before.Email != "" && !before.Unverified && !before.NeverUsed() {
		mails = append(mails, Mail{Kind: NewAddressMail, To: before.Email, By: by.Email})
	}
	switch {
	case moved && u.NeverUsed():
		mails = append(mails, Mail{Kind: InvitationMail, To: u.Email, By: by.Email})
	case u.Unverified && !u.NeverUsed() && (moved || !before.Unverified):
		mails = append(mails, Mail{Kind: ConfirmationMail, To: u.Email})
	}
	return mails
}
