package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	invitationLife = 7 * duration.Day
	resetLife      = duration.Day
)

var errBadResetLink = fault.TokenNotFound.New(
	"this link has been used, has been replaced, or has expired; ask an administrator for a new one")

// ResetPath is the page that takes the token of a ResetLink.
const ResetPath = "/-/reset"

// ResetLink is an invitation, or a link to reset a password. It lets whoever has its token set a user's password, once.
type ResetLink struct {
	Token     string
	ExpiresAt time.Time
}

// URL returns the link, given the server's base URL and the page that takes it.
func (r *ResetLink) URL(base, path string) string {
	if r.Token == "" { // see newInvitation
		return base + SSOPath
	}
	return base + path + "?token=" + r.Token
}

func (u *User) newResetLink(expires time.Time) *ResetLink {
	r := &ResetLink{rand.Text(), expires}
	u.ResetHash, u.ResetExpires = hash(r.Token), expires
	return r
}

// NewResetLink replaces a user's invitation or reset link. Their password works until the link is used.
func (s *Service) NewResetLink(ctx context.Context, caller Caller, who string) (reset *ResetLink, err error) {
	if err := cmp.Or(caller.Require(Admin), s.checkPasswordsAllowed()); err != nil {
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
func (s *Service) UseResetLink(ctx context.Context, from Browser, token, password string) (_ SignIn, err error) {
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
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByLink, from)
}
