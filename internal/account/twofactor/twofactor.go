// Package twofactor keeps users' second factors: codes from an authenticator app (TOTP), and recovery codes.
//
// A user's own factor is reached only by the token of a session or of a pending sign-in, and never by an API key.
// Package account decides when a code is asked for; see account.Service.BeginSignIn.
package twofactor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// Store keeps the factors.
type Store interface {
	unit.Committer

	// Factor returns a user's second factor, or account.ErrNotFound.
	Factor(ctx context.Context, user int64) (Factor, error)
}

// The writes. One that changes whether a user has a factor must be committed by account.Service.SaveWith.
type (
	// AddFactor gives a user a factor, in place of any that they have.
	AddFactor struct{ Factor }
	// UpdateFactor replaces a factor that still has its Secret and Version.
	UpdateFactor struct{ Factor }
	// RemoveFactor drops a user's factor.
	RemoveFactor struct{ User int64 }
)

var errNoFactor = fault.StateConflict.New("the account has no second factor")

// Service sets up, checks and removes second factors.
type Service struct {
	accounts *account.Service
	store    Store
}

// NewService returns a service on store.
func NewService(accounts *account.Service, store Store) *Service { return &Service{accounts, store} }

func (s *Service) now() time.Time { return clock.Storable(s.accounts.Now()) }

// audit returns the entry for something that a user does to their own factor.
func (s *Service) audit(u *account.User, action, details string) unit.Write {
	caller := account.Caller{User: u.ID, Email: u.Email}
	return caller.Audit(s.now(), action, u.Email, details)
}

// SignIn finishes a pending sign-in with a code from the app, or a recovery code.
func (s *Service) SignIn(ctx context.Context, from account.Browser, token, code string) (in account.SignIn, _ error) {
	err := unit.Retry("account", func() error {
		pending, u, err := s.accounts.PendingSignIn(ctx, token)
		if err != nil {
			return err
		}
		f, entry, err := s.checkCode(ctx, &u, code)
		if err == nil {
			in, err = s.accounts.FinishSignIn(ctx, &pending, &u, from, UpdateFactor{f}, entry)
		}
		if err == nil && entry != nil {
			in.RecoveryCodesLeft = new(len(f.RecoveryHashes))
		}
		return err
	})
	return in, err
}

// checkCode returns the user's factor with a right code used up, and an audit entry if that was a recovery code. The
// caller must commit both, with UpdateFactor, in the unit that the code allows. It must run inside unit.Retry.
//
// A wrong code is counted in the store before it is refused. Right and wrong codes alike thus change the factor's
// version, and of those that race only one is judged: the others meet a conflict, and start over with its outcome. So
// no code works twice, and sending many at once gains no tries.
func (s *Service) checkCode(ctx context.Context, u *account.User, code string) (f Factor, entry unit.Write, err error) {
	if f, err = s.store.Factor(ctx, u.ID); errors.Is(err, account.ErrNotFound) {
		return f, nil, errNoFactor
	} else if err != nil {
		return f, nil, err
	}
	// A recovery code is too long to guess. It need not wait, so that whoever has the password cannot keep the user out.
	if f.useRecoveryCode(code) {
		f.Failures = 0
		return f, s.audit(u, "user.recovery_code_use", fmt.Sprint("left: ", len(f.RecoveryHashes))), nil
	}
	now := s.now()
	if wait := f.wait(now); wait > 0 {
		return f, nil, fault.Throttle(wait, "there have been too many wrong codes, so only a recovery code works now")
	}
	refusal := f.useAppCode(code, now)
	if refusal == nil {
		f.Failures = 0
		return f, nil, nil
	}
	if f.Failures, f.FailedAt = f.Failures+1, now; f.Failures >= freeTries {
		entry = s.audit(u, "user.wrong_codes", fmt.Sprint("in a row: ", f.Failures))
	}
	if err := s.store.Commit(ctx, UpdateFactor{f}, entry); err != nil {
		return f, nil, err
	}
	return f, nil, refusal
}

// Reset removes the factor of a user who has lost it, and ends their sessions. An administrator cannot reset their own,
// or their key or a browser that they left open would be a way around it. The server's command line can reset any.
func (s *Service) Reset(ctx context.Context, caller account.Caller, who string) error {
	if err := caller.Require(account.Admin); err != nil {
		return err
	}
	return unit.Retry("account", func() error {
		switch u, err := s.accounts.User(ctx, caller, who); {
		case err != nil:
			return err
		case !u.TwoFactor:
			return errNoFactor
		case u.ID == caller.User && !caller.Local:
			return fault.LocalKeyRequired.New("you cannot reset your own second factor; ask another administrator, or " +
				"run 'shortlist user reset-two-factor' on the server's own machine, without an API key")
		default:
			return s.accounts.SaveWith(ctx, &u, RemoveFactor{u.ID}, account.EndSessions{User: u.ID},
				caller.Audit(s.now(), "user.two_factor_reset", u.Email, ""))
		}
	})
}
