package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
)

const (
	// SessionLife is how long a session lasts.
	SessionLife = 30 * duration.Day
	// MaxSessions bounds one user's sessions. The oldest ends first.
	MaxSessions = 100

	invitationLife = 7 * duration.Day
	resetLife      = duration.Day
	signUpsAnHour  = 10 // from one address
)

var (
	errBadCredentials = fault.InvalidCredentials.New("the email or the password is wrong")
	errNoSignUp       = fault.SignUpClosed.New("this server takes no sign-ups; ask an administrator for an invitation")
	errBadResetLink   = fault.TokenNotFound.New(
		"this link has been used, has been replaced, or has expired; ask an administrator for a new one")
)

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

// MaySignUp returns an error unless the operator lets anyone make an account.
func (s *Service) MaySignUp() error {
	if !s.SignUp {
		return errNoSignUp
	}
	return nil
}

// Register creates an ordinary user, if the operator allows sign-ups, and signs it in.
func (s *Service) Register(
	ctx context.Context, from netip.Addr, email, name, password string,
) (token string, err error) {
	_, emailErr := parseEmail("email", email)
	if err := cmp.Or(s.MaySignUp(), emailErr, CheckPassword(password, MinPasswordLength)); err != nil {
		return "", err
	}
	if wait := s.signUps.Take(throttle.AddressKey(from), s.Now()); wait > 0 {
		return "", fault.Throttle(wait, "too many sign-ups have come from this address")
	}
	u, _, err := s.createUser(ctx, Anonymous,
		UserFields{Email: &email, Name: &name, Password: &password, Verified: new(false)})
	if err != nil {
		return "", err
	}
	return s.startSession(ctx, &u)
}

// ResetPath is the page that takes the token of a ResetLink.
const ResetPath = "/-/reset"

// ResetLink is an invitation, or a link to reset a password. It lets whoever has its token set a user's password, once.
type ResetLink struct {
	Token     string
	ExpiresAt time.Time
}

// URL returns the link, given the server's base URL and the page that takes it.
func (r *ResetLink) URL(base, path string) string { return base + path + "?token=" + r.Token }

func (u *User) newResetLink(expires time.Time) *ResetLink {
	r := &ResetLink{rand.Text(), expires}
	u.ResetHash, u.ResetExpires = hash(r.Token), expires
	return r
}

// NewResetLink replaces a user's invitation or reset link. Their password works until the link is used.
func (s *Service) NewResetLink(ctx context.Context, caller Caller, who string) (reset *ResetLink, err error) {
	if err := caller.Require(Admin); err != nil {
		return nil, err
	}
	_, err = s.changeUser(ctx, caller, who, func(u *User) error {
		switch {
		case u.Email == "":
			return fault.StateConflict.New("the first account has yet to be made; create an administrator")
		case u.Disabled:
			return fault.StateConflict.New("the user is disabled; enable them first")
		case u.checkActive() != nil:
			return fault.StateConflict.New("the user is locked; unlock them first")
		case u.PasswordHash == "":
			reset = u.newResetLink(s.now().Add(invitationLife))
		default:
			reset = u.newResetLink(s.now().Add(resetLife))
		}
		return s.saveUser(ctx, u, false, UserUpdated, caller.Audit(s.now(), "user.reset", u.Email, ""))
	})
	return reset, err
}

// UserOfResetLink returns the user whose password a token may set.
func (s *Service) UserOfResetLink(ctx context.Context, token string) (User, error) {
	u, err := s.store.User(ctx, UserRef{ResetHash: hash(token)})
	if errors.Is(err, ErrNotFound) ||
		err == nil && (hasExpired(u.ResetExpires, s.Now()) || u.checkActive() != nil || u.Email == "") {
		return User{}, errBadResetLink
	}
	return u, err
}

// UseResetLink sets a password, ends the user's sessions, and starts a new one.
func (s *Service) UseResetLink(ctx context.Context, token, password string) (session string, err error) {
	var u User
	err = unit.Retry("account", func() (err error) {
		if u, err = s.UserOfResetLink(ctx, token); err != nil {
			return err
		}
		if err := s.applyUserFields(ctx, &u, UserFields{Password: &password}); err != nil {
			return err
		}
		caller := Caller{User: u.ID, Email: u.Email}
		return s.saveUser(ctx, &u, true, UserUpdated, caller.Audit(s.now(), "user.edit", u.Email, "password: set by link"))
	})
	if err != nil {
		return "", err
	}
	return s.startSession(ctx, &u)
}
