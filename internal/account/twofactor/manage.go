package twofactor

import (
	"context"
	"errors"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// recentSignIn is how long after signing in a user can set up their first factor without giving their password again.
const recentSignIn = 15 * time.Minute

// Proof is what a user must give to set up a factor, so that whoever finds their browser open cannot lock them out.
type Proof string

// The proofs.
const (
	NoProof         Proof = ""         // they have just signed in
	CurrentCode     Proof = "code"     // from the factor that is being replaced
	CurrentPassword Proof = "password" // for their first factor
	NewSignIn       Proof = "sign-in"  // they have no password to give, and so must sign in again
)

// Status describes the factor of a user who is signed in.
type Status struct {
	Email string
	On    bool
	// Required says that the session opens nothing without a factor.
	Required          bool
	RecoveryCodesLeft int
	ProofToSetUp      Proof
}

// Status returns that of a session's user.
func (s *Service) Status(ctx context.Context, token string) (Status, error) {
	session, u, err := s.accounts.SessionUser(ctx, token)
	if err != nil {
		return Status{}, err
	}
	f, err := s.store.Factor(ctx, u.ID)
	if err != nil && !errors.Is(err, account.ErrNotFound) {
		return Status{}, err
	}
	return Status{
		Email: u.Email, On: u.TwoFactor, Required: s.accounts.RequiresTwoFactor(session.Method),
		RecoveryCodesLeft: len(f.RecoveryHashes), ProofToSetUp: s.proofToSetUp(&session, &u),
	}, nil
}

func (s *Service) proofToSetUp(session *account.Session, u *account.User) Proof {
	switch {
	case u.TwoFactor:
		return CurrentCode
	case s.now().Sub(session.StartedAt) < recentSignIn:
		return NoProof
	case u.PasswordHash != "" && !s.accounts.NoPasswords:
		return CurrentPassword
	default:
		return NewSignIn
	}
}

// SetUpForm is what a user sends to set up a factor.
type SetUpForm struct {
	Secret  string // from NewSecret
	NewCode string // which shows that their app has the secret
	// One of these may be needed; see Status.ProofToSetUp.
	CurrentCode, CurrentPassword string
}

// SetUp gives a session's user a factor, in place of any that they have, and returns its recovery codes. It ends their
// other sessions, which have never given a code from it.
func (s *Service) SetUp(ctx context.Context, from account.Browser, token string, form SetUpForm) ([]string, error) {
	if _, err := decodeSecret(form.Secret); err != nil {
		return nil, err
	}
	f := Factor{Secret: form.Secret, LastStep: stepOf(form.Secret, form.NewCode, s.now())}
	codes := f.newRecoveryCodes()
	err := s.change(ctx, token, func(session *account.Session, u *account.User) ([]unit.Write, error) {
		if f.User = u.ID; f.LastStep == 0 {
			return nil, fault.WrongCode.Field(newCodeField,
				"is not right; check that the app has the secret on this page, and that its clock is right")
		}
		writes, err := s.checkProofToSetUp(ctx, from, session, u, &form)
		return append(writes, AddFactor{f}, account.EndSessions{User: u.ID, Except: session.Hash},
			s.audit(u, "user.two_factor_set_up", "")), err
	})
	if err != nil {
		return nil, err
	}
	return codes, nil
}

// checkProofToSetUp returns the writes that use the proof up.
func (s *Service) checkProofToSetUp(
	ctx context.Context, from account.Browser, session *account.Session, u *account.User, form *SetUpForm,
) ([]unit.Write, error) {
	switch s.proofToSetUp(session, u) {
	case NoProof:
		return nil, nil
	case CurrentCode:
		old, entry, err := s.checkCode(ctx, u, form.CurrentCode)
		return []unit.Write{UpdateFactor{old}, entry}, err
	case CurrentPassword:
		err := s.accounts.Passwords.Check(ctx, from.Address, u.Email, u.PasswordHash, form.CurrentPassword)
		if errors.Is(err, account.ErrWrongPassword) {
			err = fault.WrongPassword.Field("current_password", "is needed to set up a second factor, and is not right")
		}
		return nil, err
	default:
		return nil, fault.CredentialsExpired.New("to set up a second factor, sign out and sign in again first")
	}
}

// ReplaceRecoveryCodes takes a code from the factor of a session's user, and returns new recovery codes for it.
func (s *Service) ReplaceRecoveryCodes(ctx context.Context, token, code string) (codes []string, _ error) {
	err := s.change(ctx, token, func(_ *account.Session, u *account.User) ([]unit.Write, error) {
		f, entry, err := s.checkCode(ctx, u, code)
		codes = f.newRecoveryCodes()
		return []unit.Write{UpdateFactor{f}, entry, s.audit(u, "user.recovery_codes", "")}, err
	})
	if err != nil {
		return nil, err
	}
	return codes, nil
}

// TurnOff takes a code from the factor of a session's user, and removes the factor.
func (s *Service) TurnOff(ctx context.Context, token, code string) error {
	return s.change(ctx, token, func(session *account.Session, u *account.User) ([]unit.Write, error) {
		if s.accounts.RequiresTwoFactor(session.Method) {
			return nil, fault.StateConflict.New("this server requires a second factor, so you can only replace yours")
		}
		f, entry, err := s.checkCode(ctx, u, code)
		return []unit.Write{UpdateFactor{f}, entry, RemoveFactor{u.ID}, s.audit(u, "user.two_factor_off", "")}, err
	})
}

// change commits what decide returns for a session and its user, and starts over if another change has come first.
func (s *Service) change(
	ctx context.Context, token string, decide func(*account.Session, *account.User) ([]unit.Write, error),
) error {
	return unit.Retry("account", func() error {
		session, u, err := s.accounts.SessionUser(ctx, token)
		if err != nil {
			return err
		}
		writes, err := decide(&session, &u)
		if err != nil {
			return err
		}
		return s.accounts.SaveWith(ctx, &u, writes...)
	})
}
