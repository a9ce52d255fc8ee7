package account

import (
	"context"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// ConfirmPath is the page that takes the token of a ConfirmationMail.
const ConfirmPath = "/-/confirm"

var errBadConfirmation = fault.TokenNotFound.New(
	"this link has been used or has expired; if your address still needs confirming, " +
		"ask for a new link on your account's page")

// SendConfirmation mails an unverified user a link by which they confirm their address.
func (s *Service) SendConfirmation(ctx context.Context, caller Caller, who string) error {
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		m := Mail{Kind: ConfirmationMail, To: u.Email}
		switch {
		case !s.SendsMail():
			return ErrNoMail
		case !u.Unverified:
			return fault.StateConflict.New("the address is confirmed already")
		case u.isShutOut():
			return fault.StateConflict.New("the user is locked or disabled, and so gets no mail")
		case u.NeverUsed():
			return fault.StateConflict.New("the user has yet to accept their invitation, which will confirm their address")
		}
		if err := s.countMail(m); err != nil {
			return err
		}
		return s.store.Commit(ctx, s.Outbox(m))
	})
	return err
}

// UserOfConfirmation returns the user whose address a token may confirm.
func (s *Service) UserOfConfirmation(ctx context.Context, token string) (User, error) {
	_, u, err := s.findLink(ctx, token, ToConfirm, errBadConfirmation)
	return u, err
}

// ConfirmAddress verifies the caller's email. The token shows who reads the address's mail, and the session who holds
// the account. Both are needed, or the address's owner could be led to verify an account that someone else has made.
func (s *Service) ConfirmAddress(ctx context.Context, caller Caller, token string) error {
	return unit.Retry("account", func() error {
		u, err := s.UserOfConfirmation(ctx, token)
		if err != nil {
			return err
		}
		if caller.User != u.ID {
			return fault.CredentialsRequired.New("sign in as %s to confirm that address", u.Email)
		}
		u.Unverified = false
		return s.saveUser(ctx, &u, false, UserUpdated, UseLink{hash(token)},
			caller.Audit(s.now(), "user.verify", u.Email, "by a mailed link"))
	})
}
