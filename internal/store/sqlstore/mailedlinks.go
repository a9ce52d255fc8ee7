package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

// MailedLink implements account.Store.
func (s *Store) MailedLink(ctx context.Context, hash []byte) (account.MailedLink, error) {
	l := account.MailedLink{Hash: hash}
	found, err := s.lookup(ctx, `SELECT purpose, email, coalesce(user_id, 0), expires_at FROM mailed_links WHERE hash = ?`,
		[]any{hash}, &l.Purpose, &l.Email, &l.User, (*storedTime)(&l.ExpiresAt))
	return l, unlessFound(found, err, account.ErrNotFound)
}

func (s executor) addMailedLink(l account.MailedLink) error {
	var user any
	if l.User != 0 {
		if err := s.lockAccounts(); err != nil {
			return err
		}
		found, err := s.row(`SELECT 1 FROM users WHERE id = ? AND email = ?`, []any{l.User, l.Email}, new(int))
		if err := unlessFound(found, err, unit.ErrConflict); err != nil {
			return err
		}
		user = l.User
	}
	_, err := s.insert(`mailed_links`, `hash, purpose, email, user_id, expires_at`, ``,
		[]any{l.Hash, string(l.Purpose), l.Email, user, micros(l.ExpiresAt)})
	return err
}

func (s executor) useMailedLink(w account.UseMailedLink) error {
	n, err := s.exec(`DELETE FROM mailed_links WHERE hash = ?`, w.Hash)
	return unlessChanged(n, err, unit.ErrConflict)
}

func (s executor) dropMailedLinks(w account.DropMailedLinks) error {
	_, err := s.exec(`DELETE FROM mailed_links WHERE user_id = ?`, w.User)
	return err
}

// DropExpiredMailedLinks deletes at most limit mailed links that expired before a time.
func (s *Store) DropExpiredMailedLinks(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `mailed_links`, `hash`, `expires_at`, before, limit)
}
