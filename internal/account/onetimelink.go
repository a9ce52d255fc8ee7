package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// LinkPurpose says what a OneTimeLink can be used for. Its values are stored.
type LinkPurpose string

// The purposes.
const (
	ToSetPassword LinkPurpose = "password" // an invitation, or a reset
	ToSignUp      LinkPurpose = "sign-up"
	ToConfirm     LinkPurpose = "confirm"
	ToSetUp       LinkPurpose = "set-up"
	ToSignIn      LinkPurpose = "sign-in" // see NewOperatorLink
)

// Delivery says who was given the token of a OneTimeLink, and so what its use proves. Its values are stored.
type Delivery string

// The deliveries.
const (
	// Mailed links have gone to their address and nowhere else, so whoever has one reads that address's mail.
	Mailed Delivery = "mailed"
	// ShownToAdmin links are trusted to reach the owner of their address.
	ShownToAdmin Delivery = "admin"
	// Shown links prove nothing: a workspace's owner, who is shown an invitation, may keep it.
	Shown Delivery = "shown"
)

// OneTimeLink is a link whose token lets its holder into an account, or lets them make one. It holds only while its
// user has its Email. A user may have several: asking for a new one, which a stranger can do, cancels none.
//
// A OneTimeLink is the write that adds it. That is a conflict if the user is gone, or has another email by now.
type OneTimeLink struct {
	Hash     []byte // of its token
	Purpose  LinkPurpose
	Delivery Delivery
	Email    string
	// User is 0 for ToSignUp. Otherwise 0 in the write means the user with the Email, whom the same unit has added.
	User      int64
	ExpiresAt time.Time
}

// UseLink is the write that drops a one-time link. It is a conflict if the link is gone.
type UseLink struct{ Hash []byte }

// DropLinks is the write that drops a user's one-time links: all of them, or those with one Delivery.
type DropLinks struct {
	User int64
	Only Delivery
}

// IssuedLink is a OneTimeLink that has just been made, which is the only time that its token is known.
type IssuedLink struct {
	Token     string
	ExpiresAt time.Time
	// Mailed says that the user is also being sent a link of their own. Using either one ends both.
	Mailed bool
	// LeadsToSSO marks an invitation on a server without passwords. It is no secret, and has no Token.
	LeadsToSSO bool
}

// URL returns the link, given the server's base URL and the page that takes it.
func (l *IssuedLink) URL(base, path string) string {
	if l.LeadsToSSO {
		return base + SSOPath
	}
	return base + path + "?token=" + l.Token
}

// newLink returns a link for a user, and the write that stores it.
func (s *Service) newLink(u *User, purpose LinkPurpose, d Delivery, life time.Duration) (*IssuedLink, OneTimeLink) {
	l := &IssuedLink{Token: rand.Text(), ExpiresAt: s.now().Add(life)}
	return l, OneTimeLink{hash(l.Token), purpose, d, u.Email, u.ID, l.ExpiresAt}
}

// findLink returns the link that has a token, and its user, or refusal if it cannot be used for a purpose. For
// ToSignUp, that user has nothing but an email.
func (s *Service) findLink(
	ctx context.Context, token string, purpose LinkPurpose, refusal error,
) (OneTimeLink, User, error) {
	l, err := s.store.OneTimeLink(ctx, hash(token))
	if errors.Is(err, ErrNotFound) || err == nil && (l.Purpose != purpose || hasExpired(l.ExpiresAt, s.Now())) {
		return l, User{}, refusal
	} else if err != nil {
		return l, User{}, err
	}
	u, err := s.store.User(ctx, UserRef{ID: l.User, Email: l.Email}) // by ID only for the root user, before the set-up
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return l, User{}, err
	case u.ID == 0 && l.User == 0:
		return l, User{Email: l.Email}, nil
	case u.ID != l.User || u.Email != l.Email: // the address has changed hands
		return l, User{}, refusal
	}
	if open, err := s.isOpen(ctx, &u); !open {
		return l, User{}, cmp.Or(err, refusal)
	}
	return l, u, nil
}
