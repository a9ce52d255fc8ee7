package sqlstore

import (
	"context"
	"errors"
	"math"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

var errIntentGone = errors.New("the intent is gone")

// OpenIntent implements cassandrastore.Intents.
func (s *Store) OpenIntent(_ context.Context, id int64) error {
	return s.write(func(tx executor) error {
		_, err := tx.exec(`INSERT INTO link_intents (id) VALUES (?)`, id)
		return err
	})
}

// CommitIntent implements cassandrastore.Intents.
func (s *Store) CommitIntent(
	ctx context.Context, id int64, data []byte, changes link.Changes, others ...unit.Write,
) (bool, error) {
	commit := step(func(tx executor) error {
		err := tx.commitIntent(id, data)
		for i := 0; i < len(changes) && err == nil; i++ {
			err = tx.saveVisitLimit(&changes[i])
		}
		return err
	})
	// As without Cassandra, the other writes find the counts of tags as they were before the changes.
	return committed(s.Commit(ctx, append(append([]unit.Write{commit}, others...), followChanges(changes))...))
}

// CommitRecycling implements cassandrastore.Intents.
func (s *Store) CommitRecycling(_ context.Context, id int64, data []byte, codes []string) (bool, error) {
	return committed(s.write(func(tx executor) error {
		if err := tx.commitIntent(id, data); err != nil {
			return err
		}
		return tx.recycle(codes)
	}))
}

func (s executor) commitIntent(id int64, data []byte) error {
	n, err := s.exec(`UPDATE link_intents SET data = ? WHERE id = ?`, data, id)
	return unlessChanged(n, err, errIntentGone)
}

func committed(err error) (bool, error) {
	if errors.Is(err, errIntentGone) {
		return false, nil
	}
	return err == nil, err
}

// Intent implements cassandrastore.Intents.
func (s *Store) Intent(ctx context.Context, id int64) (data []byte, open bool, err error) {
	var found, standby bool
	_, err = s.lookup(ctx, `SELECT data, id IS NOT NULL, pg_is_in_recovery()
		FROM (SELECT 1) AS one LEFT JOIN link_intents ON id = ?`, []any{id}, &data, &found, &standby)
	if standby && !found { // the standby may just be behind, and the caller would undo a committed change
		return nil, false, fault.StoreUnavailable.New(
			"this link is being changed, and the database's primary is away; try again shortly")
	}
	return data, found && data == nil, err
}

// AbortIntent implements cassandrastore.Intents.
func (s *Store) AbortIntent(_ context.Context, id int64) (gone bool, err error) {
	err = s.write(func(tx executor) error {
		if _, err := tx.exec(`DELETE FROM link_intents WHERE id = ? AND data IS NULL`, id); err != nil {
			return err
		}
		left, err := tx.row(`SELECT 1 FROM link_intents WHERE id = ?`, []any{id}, new(int))
		gone = !left
		return err
	})
	return gone && err == nil, err
}

// DropIntent implements cassandrastore.Intents.
func (s *Store) DropIntent(_ context.Context, id int64) error {
	return s.write(func(tx executor) error {
		_, err := tx.exec(`DELETE FROM link_intents WHERE id = ?`, id)
		return err
	})
}

// UnfinishedIntents implements cassandrastore.Intents.
func (s *Store) UnfinishedIntents(
	ctx context.Context, after, committedBefore, openBefore int64, limit int,
) ([]int64, error) {
	return list(ctx, s, oneField[int64], `SELECT id FROM link_intents
		WHERE id > ? AND (id < ? AND data IS NOT NULL OR id < ?) ORDER BY id LIMIT ?`,
		after, committedBefore, openBefore, limit)
}

// AwaitLinkLists implements account.WorkspaceStore. Only on Cassandra are lists written after the commit, and until
// then the change has an intent.
func (s *Store) AwaitLinkLists(ctx context.Context) error {
	const poll, timeout = 20 * time.Millisecond, 5 * time.Second
	for last, start := int64(math.MaxInt64), time.Now(); ; {
		found, err := s.lookup(ctx, `SELECT id FROM link_intents WHERE data IS NOT NULL AND id <= ? ORDER BY id DESC LIMIT 1`,
			[]any{last}, &last)
		if !found {
			return err
		}
		if time.Since(start) > timeout || !pace.Wait(ctx, poll) {
			return unit.Contended("links")
		}
	}
}

// saveVisitLimit stores the version of a link whose visits are counted against MaxClicks, or have been.
func (s executor) saveVisitLimit(c *link.Change) (err error) {
	switch l := &c.New; {
	case l.Erased():
		_, err = s.exec(`DELETE FROM link_limits WHERE id = ?`, l.ID)
	case l.MaxClicks > 0 || c.Old != nil && c.Old.MaxClicks > 0:
		_, err = s.exec(`INSERT INTO link_limits (id, version, used) VALUES (?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET version = excluded.version`, l.ID, l.Version, l.Used)
	}
	return err
}

// CountVisit implements cassandrastore.SQLStore.
func (s *Store) CountVisit(w link.UseVisit) unit.Write {
	return step(func(tx executor) error {
		found, err := tx.row(`UPDATE link_limits SET used = used + 1 WHERE id = ? AND version = ? AND used < ?
			RETURNING used`, []any{w.Link.ID, w.Link.Version, w.Link.MaxClicks}, &w.Link.Used)
		return unlessFound(found, err, unit.ErrConflict)
	})
}

// CountedVisits implements cassandrastore.SQLStore.
func (s *Store) CountedVisits(ctx context.Context, id int64) (used int64, err error) {
	_, err = s.lookup(ctx, `SELECT used FROM link_limits WHERE id = ?`, []any{id}, &used)
	return used, err
}
