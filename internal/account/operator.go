package account

import (
	"context"
	"errors"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// OperatorPath is the page that takes the token of an OperatorLink.
const OperatorPath = "/-/operator"

var errBadOperatorLink = fault.TokenNotFound.New(
	"this link has been used or has expired; run 'shortlist user sign-in-link' for a new one")

// OperatorLink signs an administrator in, once, without a password, single sign-on or a second factor.
type OperatorLink struct {
	Token     string
	ExpiresAt time.Time
}

// NewOperatorLink is the way in when every other is shut. Only the server's command line may ask for it, since whoever
// can run that can read the store anyway.
func (s *Service) NewOperatorLink(ctx context.Context, caller Caller, who string) (link OperatorLink, _ error) {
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
		case u.checkActive() != nil:
			return fault.StateConflict.New("the user is locked or disabled; undo that first")
		}
		token, add := s.newPendingSignIn(u, ByOperator)
		link = OperatorLink{token, add.ExpiresAt}
		return s.store.Commit(ctx, add, caller.Audit(s.now(), "user.sign_in_link", u.Email, ""))
	})
	return link, err
}

// OperatorSignIn returns what the token of an OperatorLink would finish, and its user.
func (s *Service) OperatorSignIn(ctx context.Context, token string) (PendingSignIn, User, error) {
	p, u, err := s.PendingSignIn(ctx, token)
	// A sign-in that waits for a code has a token of the same kind, which must not get past the code here.
	if errors.Is(err, ErrNoPendingSignIn) || err == nil && p.Method != ByOperator {
		err = errBadOperatorLink
	}
	return p, u, err
}

// UseOperatorLink starts a session, and uses the link up.
func (s *Service) UseOperatorLink(ctx context.Context, from Browser, token string) (in SignIn, _ error) {
	err := unit.Retry("account", func() error {
		p, u, err := s.OperatorSignIn(ctx, token)
		if err == nil {
			in, err = s.FinishSignIn(ctx, &p, &u, from)
		}
		return err
	})
	return in, err
}
