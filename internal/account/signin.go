package account

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
	"shortlist/internal/lib/useragent"
)

const (
	// PendingSignInLife is how long a PendingSignIn can be finished.
	PendingSignInLife = 10 * time.Minute
	// MaxPendingSignIns bounds those of one user from one address. The oldest is dropped first, so someone else who has
	// the password cannot push out the user's own.
	MaxPendingSignIns = 20
)

var (
	errBadCredentials = fault.InvalidCredentials.New("the email or the password is wrong")
	// ErrNoPendingSignIn refuses the token of a PendingSignIn that is finished, cancelled or expired.
	ErrNoPendingSignIn = fault.CredentialsExpired.New("this sign-in has expired; please start again")
)

// SignInMethod is how a user has shown who they are. Its values are stored, and are in the API.
type SignInMethod string

// The methods.
const (
	ByPassword SignInMethod = "password"
	ByLink     SignInMethod = "link" // an invitation, or a link that sets a password
	BySSO      SignInMethod = "sso"
	ByOperator SignInMethod = "operator" // see NewOperatorLink
)

// Browser is where a sign-in comes from.
type Browser struct {
	Address   netip.Addr
	UserAgent string
}

// SignIn is what a browser gets once its user has been identified.
type SignIn struct {
	// Token is that of a new Session, or with NeedsCode that of a PendingSignIn.
	Token string
	// NeedsCode says that the user has a second factor, and has yet to give a code from it.
	NeedsCode bool
	// NeedsSetUp says that the session opens nothing until its user has set up a second factor.
	NeedsSetUp bool
	// RecoveryCodesLeft is nil unless the user has signed in with one.
	RecoveryCodesLeft *int
}

// PendingSignIn is a sign-in that waits for a code from the user's second factor. Its token opens nothing else.
// Whatever ends all of a user's sessions also cancels it.
type PendingSignIn struct {
	Hash      []byte // of its token
	User      int64
	Method    SignInMethod
	ExpiresAt time.Time
}

// SignIn checks a password, and signs its user in.
func (s *Service) SignIn(ctx context.Context, from Browser, email, password string) (_ SignIn, err error) {
	if err := s.checkPasswordsAllowed(); err != nil {
		return SignIn{}, err
	}
	var u User
	if email, _ = ParseEmail("", email); email != "" {
		if u, err = s.store.User(ctx, UserRef{Email: email}); err != nil && !errors.Is(err, ErrNotFound) {
			return SignIn{}, err
		}
	}
	// An unknown email takes as long as a known one, and is throttled in the same way.
	if err := s.Passwords.Check(ctx, from.Address, email, u.PasswordHash, password); errors.Is(err, ErrWrongPassword) {
		return SignIn{}, errBadCredentials
	} else if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByPassword, from)
}

// BeginSignIn is the one way in for a user who has been identified, by whatever method. It starts a session, unless the
// user has a second factor to give first. It fails if the user has changed since they were read or saved, because what
// identified them may have just been replaced.
func (s *Service) BeginSignIn(ctx context.Context, u *User, method SignInMethod, from Browser) (in SignIn, err error) {
	if err := u.checkActive(); err != nil {
		return SignIn{}, err
	}
	// The store is asked, since the caller may have just removed the factor with EvictHolder.
	stored, err := s.store.User(ctx, UserRef{ID: u.ID})
	if err != nil && !errors.Is(err, ErrNotFound) {
		return SignIn{}, err
	}
	if u.TwoFactor = stored.TwoFactor; u.TwoFactor {
		in = SignIn{Token: rand.Text(), NeedsCode: true}
		pending := PendingSignIn{hash(in.Token), u.ID, method, s.now().Add(PendingSignInLife)}
		err = s.store.Commit(ctx, AddPendingSignIn{pending, from.Address.String(), u.Version})
	} else {
		in, err = s.startSession(ctx, u, method, from)
	}
	if unit.IsConflict(err) {
		err = unit.Contended("account")
	}
	return in, err
}

// PendingSignIn returns the unfinished sign-in that has a token, and its user.
func (s *Service) PendingSignIn(ctx context.Context, token string) (p PendingSignIn, u User, err error) {
	if p, err = s.store.PendingSignIn(ctx, hash(token)); err == nil {
		u, err = s.store.User(ctx, UserRef{ID: p.User})
	}
	switch {
	case errors.Is(err, ErrNotFound) || err == nil && hasExpired(p.ExpiresAt, s.Now()):
		return p, u, ErrNoPendingSignIn
	case err != nil:
		return p, u, err
	default:
		return p, u, u.checkActive()
	}
}

// FinishSignIn turns a pending sign-in into a session, in one unit with the writes that record its last step. The
// caller must have checked that step. It returns unit.ErrConflict if anything has changed since PendingSignIn.
func (s *Service) FinishSignIn(
	ctx context.Context, p *PendingSignIn, u *User, from Browser, lastStep ...unit.Write,
) (SignIn, error) {
	return s.startSession(ctx, u, p.Method, from, append(lastStep, TakePendingSignIn{p.Hash})...)
}

// startSession asks for no second factor. It returns unit.ErrConflict if the user has changed.
func (s *Service) startSession(
	ctx context.Context, u *User, method SignInMethod, from Browser, with ...unit.Write,
) (SignIn, error) {
	token, now, caller := rand.Text(), s.now(), Caller{User: u.ID, Email: u.Email}
	session := Session{
		Hash: hash(token), User: u.ID, Method: method, Agent: useragent.Parse(from.UserAgent),
		StartedAt: now, UsedAt: now, ExpiresAt: now.Add(SessionLife),
	}
	if from.Address.IsValid() {
		session.Address = from.Address.String()
	}
	writes := []unit.Write{
		StartSession{session, u.Version}, caller.Audit(now, "user.sign_in", u.Email, "method: "+string(method)),
	}
	if err := s.store.Commit(ctx, append(writes, with...)...); err != nil {
		return SignIn{}, err
	}
	return SignIn{Token: token, NeedsSetUp: !u.TwoFactor && s.RequiresTwoFactor(method)}, nil
}

// RequiresTwoFactor reports whether those who sign in by a method must have a second factor.
func (s *Service) RequiresTwoFactor(method SignInMethod) bool {
	return s.RequireTwoFactor && method != BySSO && method != ByOperator
}
