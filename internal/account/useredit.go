package account

import (
	"context"
	"errors"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// EditUser changes a user. Anyone may change their own name, password and ExpiryDigest. A new password, or being
// locked or disabled, ends the user's sessions.
func (s *Service) EditUser(ctx context.Context, caller Caller, who string, f UserFields) (User, error) {
	return s.changeUser(ctx, caller, who, func(u *User) error {
		if err := s.checkMayEdit(ctx, caller, u, f); err != nil {
			return err
		}
		return s.editUser(ctx, caller, u, f)
	})
}

func (s *Service) editUser(ctx context.Context, caller Caller, u *User, f UserFields) error {
	before := *u
	if err := s.applyUserFields(ctx, u, f); err != nil {
		return err
	}
	if f.Locked != nil && !*f.Locked {
		u.Deleting = false // which calls off a deletion that has not finished
	}
	shutOut := u.isShutOut()
	writes, err := vouch(&before, u)
	if err != nil {
		return err
	}
	if u.Email != before.Email || shutOut || f.Password != nil { // the links may be in the wrong hands
		writes = append(writes, DropLinks{User: u.ID})
	}
	eventType := UserUpdated
	if u.Disabled && !before.Disabled {
		eventType = UserDisabled
	}
	writes = append(writes, caller.Audit(s.now(), "user.edit", before.Email, f.describe(u)))
	_, err = s.mailIfPossible(func(mails ...unit.Write) error {
		return s.saveUser(ctx, u, f.Password != nil || shutOut, eventType, append(mails, writes...)...)
	}, mailsAboutEdit(&caller, &before, u)...)
	return err
}

func (s *Service) checkMayEdit(ctx context.Context, caller Caller, u *User, f UserFields) error {
	own := UserFields{Name: f.Name, ExpiryDigest: f.ExpiryDigest, Password: f.Password, CurrentPassword: f.CurrentPassword}
	if f != own {
		return caller.Require(Admin)
	}
	if f.Password == nil || caller.Admin {
		return nil
	}
	// Otherwise whoever has a key could set a password and sign in, and so escape the key's quota and expiry.
	return s.checkCurrentPassword(ctx, caller, u, f.CurrentPassword)
}

func (s *Service) checkCurrentPassword(ctx context.Context, caller Caller, u *User, password string) error {
	if err := s.checkPasswordsAllowed(); err != nil {
		return err
	}
	err := s.Passwords.Check(ctx, caller.Address, u.Email, u.PasswordHash, password)
	if errors.Is(err, ErrWrongPassword) {
		return fault.WrongPassword.Field("current_password", "is needed to change your password, and is not right")
	}
	return err
}

// changeUser calls write with a user whom the caller may change, and starts over if another change has come first.
func (s *Service) changeUser(
	ctx context.Context, caller Caller, who string, write func(*User) error,
) (u User, _ error) {
	err := unit.Retry("account", func() (err error) {
		if u, err = s.User(ctx, caller, who); err != nil {
			return err
		}
		if caller.MissingScopes != 0 {
			return fault.ScopeRequired.New("a key with scopes cannot change its user")
		}
		return write(&u)
	})
	return u, err
}
