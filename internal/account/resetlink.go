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

var (
	errBadResetLink = fault.TokenNotFound.New(
		"this link has been used, has been replaced, or has expired; ask an administrator for a new one")
	errBadResetLinkWithMail = fault.TokenNotFound.New(
		"this link has been used, has been replaced, or has expired; you can ask for a new one")
)

// ResetPath is the page that takes the token of a ResetLink.
const ResetPath = "/-/reset"

// ResetLink is an invitation, or a link to reset a password. It lets whoever has its token set a user's password, once.
type ResetLink struct {
	Token     string
	ExpiresAt time.Time
	// Mailed says that the user is also being sent a link of their own. Using either one ends both.
	Mailed bool
}

// URL returns the link, given the server's base URL and the page that takes it.
func (r *ResetLink) URL(base, path string) string {
	if r.Token == "" { // see newInvitation
		return base + SSOPath
	}
	return base + path + "?token=" + r.Token
}

func (u *User) newResetLink(expires time.Time) *ResetLink {
	r := &ResetLink{Token: rand.Text(), ExpiresAt: expires}
	u.ResetHash, u.ResetExpires = hash(r.Token), expires
	return r
}

// NewResetLink replaces a user's invitations and reset links, and mails them one too if it can. Their password works
// until a link is used.
func (s *Service) NewResetLink(ctx context.Context, caller Caller, who string) (reset *ResetLink, err error) {
	if err := cmp.Or(caller.Require(Admin), s.checkPasswordsAllowed()); err != nil {
		return nil, err
	}
	_, err = s.changeUser(ctx, caller, who, func(u *User) (err error) {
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
		m := Mail{Kind: ResetMail, To: u.Email, By: caller.Email}
		if u.neverUsed() {
			m.Kind = InvitationMail
		}
		reset.Mailed, err = s.mailIfPossible(func(mails ...unit.Write) error {
			return s.saveUser(ctx, u, false, UserUpdated,
				append(mails, DropMailedLinks{u.ID}, caller.Audit(s.now(), "user.reset", u.Email, ""))...)
		}, m)
		return err
	})
	return reset, err
}

// UserOfResetLink returns the user whose password a token may set.
func (s *Service) UserOfResetLink(ctx context.Context, token string) (User, error) {
	u, _, err := s.userOfResetLink(ctx, token)
	return u, err
}

// userOfResetLink also reports whether the token is that of a MailedLink.
func (s *Service) userOfResetLink(ctx context.Context, token string) (u User, mailed bool, err error) {
	refusal := errBadResetLink
	if s.MayRequestReset() == nil {
		refusal = errBadResetLinkWithMail
	}
	switch u, err = s.store.User(ctx, UserRef{ResetHash: hash(token)}); {
	case errors.Is(err, ErrNotFound):
		u, err = s.userOfMailedLink(ctx, token, ToSetPassword, refusal)
		return u, true, err
	case err == nil && (hasExpired(u.ResetExpires, s.Now()) || u.checkActive() != nil || u.Email == ""):
		return User{}, false, refusal
	default:
		return u, false, err
	}
}

// UseResetLink sets a password, ends the user's sessions and other links, and signs them in. A link that was mailed
// also proves that the address is theirs.
func (s *Service) UseResetLink(ctx context.Context, from Browser, token, password string) (_ SignIn, err error) {
	var u User
	err = unit.Retry("account", func() (err error) {
		var (
			mailed bool
			writes []unit.Write
		)
		if u, mailed, err = s.userOfResetLink(ctx, token); err != nil {
			return err
		}
		details := "password: set by link"
		if mailed {
			writes, details = append([]unit.Write{UseMailedLink{hash(token)}}, s.claimAddress(&u)...), "password: set by mail"
		}
		if err := s.applyUserFields(ctx, &u, UserFields{Password: &password}); err != nil {
			return err
		}
		caller := Caller{User: u.ID, Email: u.Email}
		return s.saveUser(ctx, &u, true, UserUpdated,
			append(writes, DropMailedLinks{u.ID}, caller.Audit(s.now(), "user.edit", u.Email, details))...)
	})
	if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByLink, from)
}
