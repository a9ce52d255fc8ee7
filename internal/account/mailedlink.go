package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"shortlist/internal/lib/unit"
)

// LinkPurpose says what a MailedLink can be used for. Its values are stored.
type LinkPurpose string

// The purposes.
const (
	ToSetPassword LinkPurpose = "password"
	ToSignUp      LinkPurpose = "sign-up"
	ToConfirm     LinkPurpose = "confirm"
)

// MailedLink is a link whose token has gone to one address and nowhere else, so whoever has it reads that address's
// mail. A user may have several: asking for a new one, which a stranger can do, cancels none.
//
// A MailedLink is the write that adds it. That is a conflict if the user is gone, or has another email by now.
type MailedLink struct {
	Hash      []byte // of its token
	Purpose   LinkPurpose
	Email     string
	User      int64 // 0 for ToSignUp
	ExpiresAt time.Time
}

// UseMailedLink is the write that drops a link. It is a conflict if the link is gone.
type UseMailedLink struct{ Hash []byte }

// DropMailedLinks is the write that drops all of a user's links.
type DropMailedLinks struct{ User int64 }

// addLink stores a new link, and puts it in a mail.
func (s *Service) addLink(ctx context.Context, m *Mail, user int64, purpose LinkPurpose, life time.Duration) error {
	m.Link = &ResetLink{Token: rand.Text(), ExpiresAt: s.now().Add(life)}
	err := s.store.Commit(ctx, MailedLink{hash(m.Link.Token), purpose, m.To, user, m.Link.ExpiresAt})
	if unit.IsConflict(err) {
		return unit.Contended("account") // the next attempt decides again
	}
	return err
}

// userOfMailedLink returns the user whom a token was mailed to, or refusal if it can no longer be used for a purpose.
// For ToSignUp, that user has nothing but an email.
func (s *Service) userOfMailedLink(
	ctx context.Context, token string, purpose LinkPurpose, refusal error,
) (User, error) {
	l, err := s.store.MailedLink(ctx, hash(token))
	if errors.Is(err, ErrNotFound) || err == nil && (l.Purpose != purpose || hasExpired(l.ExpiresAt, s.Now())) {
		return User{}, refusal
	} else if err != nil {
		return User{}, err
	}
	u, err := s.store.User(ctx, UserRef{Email: l.Email})
	switch {
	case err != nil && !errors.Is(err, ErrNotFound):
		return User{}, err
	case u.ID != l.User: // the address has changed hands
		return User{}, refusal
	case u.ID == 0:
		return User{Email: l.Email}, nil
	}
	if open, err := s.isOpenToMail(ctx, &u); !open {
		return User{}, cmp.Or(err, refusal)
	}
	return u, nil
}
