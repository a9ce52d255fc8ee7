package account

import (
	"context"
	"errors"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// SetUpPath is the page that takes the token of NewSetUp.
const SetUpPath = "/-/setup"

var errBadSetUpLink = fault.TokenNotFound.New(
	"this set-up link has been used, has been replaced, or has expired; " +
		"a server without an account shows a new one at each start")

// AwaitsSetUp reports whether the first account has yet to be made.
func (s *Service) AwaitsSetUp(ctx context.Context) (bool, error) {
	root, err := s.store.User(ctx, UserRef{ID: Root.User})
	return err == nil && root.Email == "", err
}

// NewSetUp returns a link by which the first account can be made, in place of any earlier one, or nil if there is such
// an account.
func (s *Service) NewSetUp(ctx context.Context) (reset *ResetLink, _ error) {
	err := unit.Retry("account", func() error {
		root, err := s.store.User(ctx, UserRef{ID: Root.User})
		if reset = nil; err != nil || root.Email != "" {
			return err
		}
		reset = root.newResetLink(s.now().Add(resetLife))
		return s.saveUser(ctx, &root, false, UserUpdated, nil)
	})
	return reset, err
}

// CheckSetUp returns an error unless a token can make the first account.
func (s *Service) CheckSetUp(ctx context.Context, token string) error {
	_, err := s.rootBySetUpToken(ctx, token)
	return err
}

func (s *Service) rootBySetUpToken(ctx context.Context, token string) (User, error) {
	u, err := s.store.User(ctx, UserRef{ResetHash: hash(token)})
	if errors.Is(err, ErrNotFound) || err == nil && (u.Email != "" || hasExpired(u.ResetExpires, s.Now())) {
		return User{}, errBadSetUpLink
	}
	return u, err
}

// SetUp makes the first account, and signs it in.
func (s *Service) SetUp(ctx context.Context, from Browser, token, email, name, password string) (SignIn, error) {
	u, err := s.MakeFirstAccount(ctx, token, email, name, &password)
	if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByLink, from)
}

// MakeFirstAccount uses up a set-up link. The password is nil on a server that has none.
func (s *Service) MakeFirstAccount(ctx context.Context, token, email, name string, password *string) (User, error) {
	u, err := s.rootBySetUpToken(ctx, token)
	if err != nil {
		return User{}, err
	}
	f := UserFields{Email: &email, Name: &name, Admin: new(true), Password: password}
	if err := s.applyUserFields(ctx, &u, f); err != nil {
		return User{}, err
	}
	u.CreatedAt = s.now()
	caller := Caller{User: u.ID, Email: u.Email}
	entry := caller.Audit(u.CreatedAt, "user.create", u.Email, f.describe(&u))
	switch err := s.saveUser(ctx, &u, false, UserCreated, entry); {
	case errors.Is(err, unit.ErrConflict): // every change to the root user invalidates the set-up link
		return User{}, errBadSetUpLink
	case err != nil:
		return User{}, err
	}
	return u, nil
}
