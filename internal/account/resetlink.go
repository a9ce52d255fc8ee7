package account

import (
	"cmp"
	"context"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	invitationLife = 7 * duration.Day
	resetLife      = duration.Day
)

var (
	errBadResetLink = fault.TokenNotFound.New(
		"this link has been used, has been replaced, or has expired; ask an administrator for a new one")
	errBadResetLinkWithMail = fault.TokenNotFound.New(
		"this link has been used, has been replaced, or has expired; you can ask for a new one")
)

// ResetPath is the page that takes the token of an invitation, or of a link to reset a password.
const ResetPath = "/-/reset"

// NewResetLink replaces a user's invitations and reset links, and mails them one too if it can. Their password works
// until a link is used. Using one verifies an unverified account, and evicts whoever held it.
func (s *Service) NewResetLink(ctx context.Context, caller Caller, who string) (reset *IssuedLink, err error) {
	if err := cmp.Or(caller.Require(Admin), s.checkPasswordsAllowed()); err != nil {
		return nil, err
	}
	_, err = s.changeUser(ctx, caller, who, func(u *User) (err error) {
		switch {
		case u.Email == "":
			return fault.StateConflict.New("the first account has yet to be made; create an administrator")
		case u.Disabled:
			return fault.StateConflict.New("the user is disabled; enable them first")
		case u.isShutOut():
			return fault.StateConflict.New("the user is locked; unlock them first")
		}
		life := resetLife
		if u.PasswordHash == "" {
			life = invitationLife
		}
		var add OneTimeLink
		reset, add = s.newLink(u, ToSetPassword, ShownToAdmin, life)
		m := Mail{Kind: ResetMail, To: u.Email, By: caller.Email}
		if u.NeverUsed() {
			m.Kind = InvitationMail
		}
		reset.Mailed, err = s.mailIfPossible(func(mails ...unit.Write) error {
			return s.saveUser(ctx, u, false, UserUpdated,
				append(mails, DropLinks{User: u.ID}, add, caller.Audit(s.now(), "user.reset", u.Email, ""))...)
		}, m)
		return err
	})
	return reset, err
}

// UserOfResetLink returns the user whose password a token may set.
func (s *Service) UserOfResetLink(ctx context.Context, token string) (User, error) {
	_, u, err := s.findResetLink(ctx, token)
	return u, err
}

func (s *Service) findResetLink(ctx context.Context, token string) (OneTimeLink, User, error) {
	if s.MayRequestReset() == nil {
		return s.findLink(ctx, token, ToSetPassword, errBadResetLinkWithMail)
	}
	return s.findLink(ctx, token, ToSetPassword, errBadResetLink)
}

// UseResetLink sets a password, ends the user's sessions and other links, and signs them in. Unless the link was only
// Shown, it also proves that the address is theirs. An empty name leaves the user's as it is.
func (s *Service) UseResetLink(ctx context.Context, from Browser, token, name, password string) (_ SignIn, err error) {
	fields := UserFields{Password: &password}
	if name != "" {
		fields.Name = &name
	}
	var u User
	err = unit.Retry("account", func() (err error) {
		var link OneTimeLink
		if link, u, err = s.findResetLink(ctx, token); err != nil {
			return err
		}
		writes, details := []unit.Write{UseLink{link.Hash}}, "password: set by link"
		if link.Delivery != Shown {
			writes = append(writes, s.claimAddress(&u)...)
		}
		if link.Delivery == Mailed {
			details = "password: set by mail"
		}
		if err := s.applyUserFields(ctx, &u, fields); err != nil {
			return err
		}
		caller := Caller{User: u.ID, Email: u.Email}
		return s.saveUser(ctx, &u, true, UserUpdated,
			append(writes, DropLinks{User: u.ID}, caller.Audit(s.now(), "user.edit", u.Email, details))...)
	})
	if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByLink, from)
}
