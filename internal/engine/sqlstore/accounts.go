package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/fault"
)

// CallerByKey implements account.Store.
func (s *Store) CallerByKey(ctx context.Context, hash []byte) (account.Caller, error) {
	var c account.Caller
	found, err := s.lookup(ctx, `SELECT u.id, k.id, u.admin FROM api_keys k JOIN users u ON u.id = k.user_id WHERE k.hash = ?`,
		[]any{hash}, &c.User, &c.Key, &c.Admin)
	if err == nil && !found {
		err = fault.New(fault.NotFound, "there is no such key")
	}
	return c, err
}

// SetFounderKey implements account.Store.
func (s *Store) SetFounderKey(ctx context.Context, hash []byte, replace bool) error {
	founder, now := account.Founder, micros(time.Now())
	return s.transact(ctx, func(tx session) error {
		if _, err := tx.exec(`INSERT INTO users (id, admin, created_at) VALUES (?, TRUE, ?) ON CONFLICT DO NOTHING`, founder.User, now); err != nil {
			return err
		}
		_, err := tx.exec(`INSERT INTO api_keys (id, user_id, hash, created_at) VALUES (?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET hash = excluded.hash, created_at = excluded.created_at
			WHERE ? AND api_keys.hash <> excluded.hash`, founder.Key, founder.User, hash, now, replace)
		return err
	})
}
