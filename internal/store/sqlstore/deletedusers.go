package sqlstore

import (
	"context"
	"slices"

	"shortlist/internal/click"
	"shortlist/internal/lib/fault"
)

var errHeirGone = fault.InvalidRecipient.Field("transfer_to", "has just been deleted; name another user")

// noteDeletedOwner is part of deleting a user or a workspace. It locks the row of the aggregator's current round, so
// that any later round sees the deletion. The heir must still exist, so heirs never form a cycle.
func (s executor) noteDeletedOwner(id, heir int64) error {
	if heir != 0 {
		if found, err := s.row(`SELECT 1 FROM users WHERE id = ?`, []any{heir}, new(int)); !found {
			return unlessFound(found, err, errHeirGone)
		}
		// The other links have moved already, so this hands over the conversions of erased ones.
		if _, err := s.exec(`UPDATE tracked_links SET owner = ? WHERE owner = ?`, heir, id); err != nil {
			return err
		}
	}
	if err := s.dropExcludedNetworks(id); err != nil {
		return err
	}
	if _, err := s.dropWebhooks(`workspace = ?`, id); err != nil {
		return err
	}
	for _, table := range []string{`shares`, `utm_presets`} { // an heir's own links would widen a share
		if _, err := s.exec(`DELETE FROM `+table+` WHERE owner = ?`, id); err != nil {
			return err
		}
	}
	var lastRound int64
	if _, err := s.row(`INSERT INTO ledger_followers (stream, follower, finished, target) VALUES (?, ?, 0, 0)
		ON CONFLICT (stream, follower) DO UPDATE SET target = ledger_followers.target RETURNING target`,
		[]any{click.Stream, click.Follower}, &lastRound); err != nil {
		return err
	}
	_, err := s.insert(`deleted_users`, `id, heir, last_round`, `ON CONFLICT DO NOTHING`, []any{id, heir, lastRound})
	return err
}

func deletedUserFields(u *click.DeletedUser) []any { return []any{&u.ID, &u.Heir, &u.LastRound} }

// DeletedUsers implements click.OwnerStore.
func (s *Store) DeletedUsers(ctx context.Context, ids []int64) (users []click.DeletedUser, _ error) {
	for some := range slices.Chunk(ids, maxInsertRows) {
		in, args := inList(some)
		more, err := list(ctx, s, deletedUserFields,
			`SELECT id, heir, last_round FROM deleted_users WHERE id IN `+in+` ORDER BY id`, args...)
		if err != nil {
			return nil, err
		}
		users = append(users, more...)
	}
	return users, nil
}

// NextHandOver implements click.OwnerStore.
func (s *Store) NextHandOver(ctx context.Context) (*click.DeletedUser, error) {
	var u click.DeletedUser
	found, err := s.lookup(ctx, `SELECT id, heir, last_round FROM deleted_users WHERE NOT handed_over
		AND id NOT IN (SELECT heir FROM deleted_users WHERE NOT handed_over)
		AND last_round <= `+copiedRound+` ORDER BY id LIMIT 1`, nil, deletedUserFields(&u)...)
	if !found {
		return nil, err
	}
	return &u, nil
}

// FinishHandOver implements click.OwnerStore.
func (s *Store) FinishHandOver(_ context.Context, id int64) error {
	return s.write(func(tx executor) error {
		if _, err := tx.exec(`DELETE FROM click_leaders WHERE owner = ?`, id); err != nil {
			return err
		}
		_, err := tx.exec(`UPDATE deleted_users SET handed_over = TRUE WHERE id = ?`, id)
		return err
	})
}
