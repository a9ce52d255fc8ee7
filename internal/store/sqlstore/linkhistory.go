package sqlstore

import (
	"context"
	"encoding/json"

	"shortlist/internal/link"
)

const revisionColumns = `link, version, at, user_id, api_key, email, undo_id, diff`

func revisionFields(r *link.Revision) []any {
	return []any{
		&r.Link, &r.Version, (*storedTime)(&r.At), &r.By.User, &r.By.Key, &r.Email, &r.UndoID, storedJSON{&r.Diff},
	}
}

// addRevisions returns the step that stores revisions, and trims their links' histories.
func addRevisions(revisions link.Revisions) step {
	var values []any
	for _, r := range revisions {
		diff, _ := json.Marshal(r.Diff) // it is made of valid JSON
		values = append(values,
			r.Link, r.Version, micros(r.At), r.By.User, r.By.Key, r.Email, int64(r.UndoID), string(diff), len(diff))
	}
	return func(tx executor) error {
		// A version can be there already if Cassandra has been restored from an older backup than the SQL store.
		_, err := tx.insert(`link_history`, revisionColumns+`, size`, `ON CONFLICT (link, version) DO UPDATE SET
			at = excluded.at, user_id = excluded.user_id, api_key = excluded.api_key, email = excluded.email,
			undo_id = excluded.undo_id, diff = excluded.diff, size = excluded.size`, values)
		for i := 0; i < len(revisions) && err == nil; i++ {
			if r := &revisions[i]; r.Version > 2 { // the first revision makes version 2
				err = tx.trimHistory(r.Link, r.Version)
			}
		}
		return err
	}
}

// trimHistory drops a link's oldest revisions until the rest are within the bounds. It always keeps the newest.
func (s executor) trimHistory(id, newest int64) error {
	_, err := s.exec(`DELETE FROM link_history WHERE link = ? AND version < ? AND version <= (
		SELECT max(version) FROM (
			SELECT version, sum(size) OVER (ORDER BY version DESC) AS total FROM link_history WHERE link = ?
		) AS sizes WHERE version <= ? OR total > ?)`,
		id, newest, id, newest-link.MaxRevisions, link.MaxHistoryBytes)
	return err
}

func (s executor) dropHistory(ids link.DropHistory) (err error) {
	if len(ids) > 0 {
		list, args := inList(ids)
		_, err = s.exec(`DELETE FROM link_history WHERE link IN `+list, args...)
	}
	return err
}

// Revisions implements link.HistoryStore.
func (s *Store) Revisions(ctx context.Context, id int64) ([]link.Revision, error) {
	return list(ctx, s, revisionFields,
		`SELECT `+revisionColumns+` FROM link_history WHERE link = ? ORDER BY version DESC`, id)
}

// RevisionsToUndo implements link.HistoryStore.
func (s *Store) RevisionsToUndo(
	ctx context.Context, id link.UndoID, afterLink int64, limit int,
) ([]link.Revision, error) {
	return list(ctx, s, revisionFields, `SELECT `+revisionColumns+` FROM link_history
		WHERE undo_id = ? AND undo_id <> 0 AND link > ? ORDER BY link LIMIT ?`, int64(id), afterLink, limit)
}

// CountRevisionsToUndo implements link.HistoryStore.
func (s *Store) CountRevisionsToUndo(ctx context.Context, id link.UndoID) (int64, error) {
	counts, err := list(ctx, s, oneField[int64],
		`SELECT count(*) FROM link_history WHERE undo_id = ? AND undo_id <> 0`, int64(id))
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
