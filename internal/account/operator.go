package account

import (
	"context"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// OperatorPath is the page that takes the token of NewOperatorLink.
const OperatorPath = "/-/operator"

const operatorLinkLife = 10 * time.Minute

var errBadOperatorLink = fault.TokenNotFound.New(
	"this link has been used or has expired; run 'shortlist user sign-in-link' for a new one")

// NewOperatorLink is the way in when every other is shut. Its link signs an administrator in without a password, single
// sign-on or a second factor. Only the server's command line may ask for it, since whoever can run that can read the
// store anyway.
func (s *Service) NewOperatorLink(ctx context.Context, caller Caller, who string) (link *IssuedLink, _ error) {
	if !caller.Known() {
		return link, ErrNoKey
	}
	if !caller.Local {
		return link, fault.LocalKeyRequired.New(
			"no API key may ask for this; run 'shortlist user sign-in-link' on the server's own machine, without one")
	}
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		switch {
		case u.Email == "":
			return fault.StateConflict.New(
				"the first account has yet to be made; run 'shortlist user add EMAIL --role admin' first")
		case !u.Admin:
			return fault.StateConflict.New("the user is no administrator, and this link is only for those")
		case u.isShutOut():
			return fault.StateConflict.New("the user is locked or disabled; undo that first")
		}
		var add OneTimeLink
		link, add = s.newLink(u, ToSignIn, ShownToAdmin, operatorLinkLife)
		return s.store.Commit(ctx, add, caller.Audit(s.now(), "user.sign_in_link", u.Email, ""))
	})
	return link, err
}

// UserOfOperatorLink returns the user whom a token would sign in.
func (s *Service) UserOfOperatorLink(ctx context.Context, token string) (User, error) {
	_, u, err := s.findLink(ctx, token, ToSignIn, errBadOperatorLink)
	if err == nil && !u.Admin {
		return User{}, errBadOperatorLink
	}
	return u, err
}

// UseOperatorLink starts a session, and uses the link up.
func (s *Service) UseOperatorLink(ctx context.Context, from Browser, token string) (in SignIn, _ error) {
	err := unit.Retry("account", func() error {
		u, err := s.UserOfOperatorLink(ctx, token)
		if err == nil {
			in, err = s.startSession(ctx, &u, ByOperator, from, UseLink{hash(token)})
		}
		return err
	})
	return in, err
}
