package account

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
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

// ErrTwoFactorRequired refuses a session whose user has yet to set up the second factor that the server requires.
var ErrTwoFactorRequired = fault.TwoFactorRequired.New("you must set up a second factor first")

var errNotSignedIn = fault.CredentialsRequired.New("you are not signed in")

// AuthenticateSession returns the caller who is signed in with a token.
func (s *Service) AuthenticateSession(ctx context.Context, token string) (Caller, error) {
	if token == "" {
		return Anonymous, errNotSignedIn
	}
	return s.cachedCaller(ctx, "sign-in", token, func(ctx context.Context, hash []byte) (Caller, error) {
		session, err := s.allowedSession(ctx, hash)
		if err == nil {
			err = s.checkRequiredFactor(ctx, &session)
		}
		if err != nil {
			return Anonymous, err
		}
		s.sessionUses.note(&session, s.now())
		c, err := s.sessionCaller(ctx, session.User)
		c.session, c.expires = hash, session.ExpiresAt
		return c, err
	})
}

// allowedSession reads a session. It returns ErrNotFound for one whose way of signing in has been turned off.
func (s *Service) allowedSession(ctx context.Context, hash []byte) (Session, error) {
	session, err := s.store.Session(ctx, hash)
	if err == nil && !s.allowsSession(session.Method) {
		err = ErrNotFound
	}
	return session, err
}

// checkRequiredFactor only has to see that the user has a factor. Setting one up ends their other sessions, and every
// later one has given a code. The session is read again, since it may be one of those that a set-up has just ended.
func (s *Service) checkRequiredFactor(ctx context.Context, session *Session) error {
	if !s.RequiresTwoFactor(session.Method) {
		return nil
	}
	u, err := s.store.User(ctx, UserRef{ID: session.User})
	if err != nil || !u.TwoFactor {
		return cmp.Or(err, error(ErrTwoFactorRequired))
	}
	_, err = s.store.Session(ctx, session.Hash)
	return err
}

// SessionUser reads a session and its user from the store. It is for what concerns signing in itself: unlike
// AuthenticateSession it takes a session whose user lacks a required second factor, and so gives no Caller.
func (s *Service) SessionUser(ctx context.Context, token string) (session Session, u User, err error) {
	if session, err = s.allowedSession(ctx, hash(token)); err == nil {
		u, err = s.store.User(ctx, UserRef{ID: session.User})
	}
	if errors.Is(err, ErrNotFound) || err == nil && hasExpired(session.ExpiresAt, s.Now()) {
		return session, u, errNotSignedIn
	}
	return session, u, cmp.Or(err, u.checkActive())
}

// SaveWith commits writes that change how a user signs in. It is a conflict if the user has changed since they were
// read, and it gives them a new version, so that a sign-in that is under way is a conflict in turn.
func (s *Service) SaveWith(ctx context.Context, u *User, writes ...unit.Write) error {
	return s.saveUser(ctx, u, false, UserUpdated, writes...)
}

// SignOut ends the session that has a token.
func (s *Service) SignOut(ctx context.Context, token string) error {
	session, _, err := s.SessionUser(ctx, token)
	if fault.Is(err, fault.Unauthenticated) {
		return nil
	}
	// The event stops what the session has under way, such as an export, on every node.
	return s.commit(ctx, EndSession{hash(token)}, s.newFeedEvent(UserUpdated, session.User, session.User))
}

// ChangePassword sets the caller's own password. Even an administrator needs the current one. It ends their sessions,
// and starts a new one. That asks for no code, so the caller must have come by a session.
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
	in, err := s.startSession(ctx, &u, ByPassword, from)
	if unit.IsConflict(err) {
		err = unit.Contended("account")
	}
	return in, err
}
