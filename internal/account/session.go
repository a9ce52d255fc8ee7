package account

import (
	"context"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/useragent"
)

const (
	// SessionLife is how long a session lasts.
	SessionLife = 30 * duration.Day
	// MaxSessions bounds one user's sessions. The oldest ends first.
	MaxSessions = 100
)

// Session is a signed-in browser. Its token is the cookie, and only the hash of that is stored.
type Session struct {
	Hash   []byte
	User   int64
	Method SignInMethod
	// Address and Agent are the browser's when it signed in. A session from release 1 has neither.
	Address string
	Agent   useragent.Agent

	StartedAt, UsedAt, ExpiresAt time.Time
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
	ctx context.Context, caller Caller, from Browser, current, password string,
) (SignIn, error) {
	u, err := s.changeUser(ctx, caller, caller.Email, func(u *User) error {
		if err := s.checkCurrentPassword(ctx, caller, u, current); err != nil {
			return err
		}
		return s.editUser(ctx, caller, u, UserFields{Password: &password})
	})
	if err != nil {
		return SignIn{}, err
	}
	return s.startSession(ctx, &u, ByPassword, from)
}
