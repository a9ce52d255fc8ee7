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
func (s *Service) NewSetUp(ctx context.Context) (reset *IssuedLink, _ error) {
	err := unit.Retry("account", func() error {
		root, err := s.store.User(ctx, UserRef{ID: Root.User})
		if reset = nil; err != nil || root.Email != "" {
			return err
		}
		var add OneTimeLink
		reset, add = s.newLink(&root, ToSetUp, ShownToAdmin, resetLife)
		return s.saveUser(ctx, &root, false, UserUpdated, DropLinks{User: root.ID}, add)
	})
	return reset, err
}

// CheckSetUp returns an error unless a token can make the first account.
func (s *Service) CheckSetUp(ctx context.Context, token string) error {
	_, _, err := s.findLink(ctx, token, ToSetUp, errBadSetUpLink)
	return err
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
	link, u, err := s.findLink(ctx, token, ToSetUp, errBadSetUpLink)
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
	switch err := s.saveUser(ctx, &u, false, UserCreated, UseLink{link.Hash}, entry); {
	case errors.Is(err, unit.ErrConflict): // the link has just been used or replaced
		return User{}, errBadSetUpLink
	case err != nil:
		return User{}, err
	}
	return u, nil
}

// Bootstrap makes sure that the root user exists and has a key. A key that the operator has chosen replaces the stored
// one. If none is chosen, the first start generates one, and only that call returns it.
func (s *Service) Bootstrap(ctx context.Context, chosen string) (made string, err error) {
	defer s.callers.InvalidateAll()
	secret, shown := chosen, "" // a chosen key gets no hint, which might reveal too much of it
	if secret == "" {
		secret = newKeySecret()
		shown = hint(secret)
	}
	if err := s.store.SetRootKey(ctx, hash(secret), shown, chosen != "", s.now()); err != nil || chosen != "" {
		return "", err
	}
	if _, err := s.store.Key(ctx, KeyRef{Hash: hash(secret)}); errors.Is(err, ErrNotFound) {
		return "", nil // an earlier start's key stands
	} else if err != nil {
		return "", err
	}
	return secret, nil
}
