package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

const oneTimeLinkColumns = `hash, purpose, delivery, email, user_id, expires_at`

// OneTimeLink implements account.Store.
func (s *Store) OneTimeLink(ctx context.Context, hash []byte) (account.OneTimeLink, error) {
	l := account.OneTimeLink{Hash: hash}
	found, err := s.lookup(ctx,
		`SELECT purpose, delivery, email, coalesce(user_id, 0), expires_at FROM one_time_links WHERE hash = ?`,
		[]any{hash}, &l.Purpose, &l.Delivery, &l.Email, &l.User, (*storedTime)(&l.ExpiresAt))
	return l, unlessFound(found, err, account.ErrNotFound)
}

func (s executor) addOneTimeLink(l account.OneTimeLink) error {
	var user any
	if l.Purpose != account.ToSignUp {
		if err := s.lockAccounts(); err != nil {
			return err
		}
		var id int64
		found, err := s.row(`SELECT id FROM users WHERE email = ?`, []any{l.Email}, &id)
		if err := unlessFound(found && (l.User == 0 || l.User == id), err, unit.ErrConflict); err != nil {
			return err
		}
		user = id
	}
	_, err := s.insert(`one_time_links`, oneTimeLinkColumns, ``,
		[]any{l.Hash, string(l.Purpose), string(l.Delivery), l.Email, user, micros(l.ExpiresAt)})
	return err
}

func (s executor) useOneTimeLink(w account.UseLink) error {
	n, err := s.exec(`DELETE FROM one_time_links WHERE hash = ?`, w.Hash)
	return unlessChanged(n, err, unit.ErrConflict)
}

func (s executor) dropOneTimeLinks(w account.DropLinks) error {
	where := condition(`user_id = ?`, w.User)
	if w.Only != "" {
		where.add(`delivery = ?`, string(w.Only))
	}
	_, err := s.exec(`DELETE FROM one_time_links WHERE `+where.String(), where.args...)
	return err
}

// DropExpiredOneTimeLinks deletes at most limit one-time links that expired before a time.
func (s *Store) DropExpiredOneTimeLinks(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `one_time_links`, `hash`, `expires_at`, before, limit)
}
