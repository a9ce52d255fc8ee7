package account

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// SessionLife is how long a session lasts.
	SessionLife = 30 * duration.Day
	// MaxSessions bounds one user's sessions. The oldest ends first.
	MaxSessions = 100
)

var errBadCredentials = fault.InvalidCredentials.New("the email or the password is wrong")

// Session is a signed-in browser. Its token is the cookie, and only the hash of that is stored.
type Session struct {
	Hash      []byte
	User      int64
	ExpiresAt time.Time
}

// SignIn returns the token of a new session.
func (s *Service) SignIn(ctx context.Context, from netip.Addr, email, password string) (token string, err error) {
	var u User
	if email, _ = parseEmail("", email); email != "" {
		if u, err = s.store.User(ctx, UserRef{Email: email}); err != nil && !errors.Is(err, ErrNotFound) {
			return "", err
		}
	}
	// An unknown email takes as long as a known one, and is throttled in the same way.
	if err := s.Passwords.Check(ctx, from, email, u.PasswordHash, password); errors.Is(err, ErrWrongPassword) {
		return "", errBadCredentials
	} else if err != nil {
		return "", err
	}
	return s.startSession(ctx, &u)
}

func (s *Service) startSession(ctx context.Context, u *User) (token string, err error) {
	if err := u.checkActive(); err != nil {
		return "", err
	}
	token, caller := rand.Text(), Caller{User: u.ID, Email: u.Email}
	u.SignedInAt = s.now()
	err = s.store.Commit(ctx, StartSession{User: u, Hash: hash(token), ExpiresAt: u.SignedInAt.Add(SessionLife)},
		caller.Audit(u.SignedInAt, "user.sign_in", u.Email, ""))
	if unit.IsConflict(err) { // the password that was checked may have just been replaced
		err = unit.Contended("account")
	}
	return token, err
}

// AuthenticateSession returns the caller who is signed in with a token.
func (s *Service) AuthenticateSession(ctx context.Context, token string) (Caller, error) {
	if token == "" {
		return Anonymous, fault.CredentialsRequired.New("you are not signed in")
	}
	return s.cachedCaller(ctx, "sign-in", token, func(ctx context.Context, hash []byte) (Caller, error) {
		session, err := s.store.Session(ctx, hash)
		if err != nil {
			return Anonymous, err
		}
		c, err := s.sessionCaller(ctx, session.User)
		c.expires = session.ExpiresAt
		return c, err
	})
}

// SignOut ends one session.
func (s *Service) SignOut(ctx context.Context, token string) error {
	if _, err := s.AuthenticateSession(ctx, token); fault.Is(err, fault.Unauthenticated) {
		return nil
	}
	defer s.callers.InvalidateAll()
	return s.store.EndSession(ctx, hash(token))
}

// SignOutEverywhere ends all of a user's sessions, and returns how many there were.
func (s *Service) SignOutEverywhere(ctx context.Context, caller Caller, who string) (ended int, _ error) {
	_, err := s.changeUser(ctx, caller, who, func(u *User) (err error) {
		if ended, err = s.store.CountSessions(ctx, u.ID, s.now()); err != nil {
			return err
		}
		return s.saveUser(ctx, u, true, UserUpdated, caller.Audit(s.now(), "user.sign_out", u.Email, ""))
	})
	return ended, err
}

// ChangePassword sets the caller's own password. Even an administrator needs the current one. It ends their sessions,
// and starts a new one.
func (s *Service) ChangePassword(
	ctx context.Context, caller Caller, current, password string,
) (token string, err error) {
	u, err := s.changeUser(ctx, caller, caller.Email, func(u *User) error {
		if err := s.checkCurrentPassword(ctx, caller, u, current); err != nil {
			return err
		}
		return s.editUser(ctx, caller, u, UserFields{Password: &password})
	})
	if err != nil {
		return "", err
	}
	return s.startSession(ctx, &u)
}
