package sqlstore

import (
	"context"

	"shortlist/internal/job"
	"shortlist/internal/lib/unit"
)

// Cursor implements job.CursorStore.
func (s *Store) Cursor(ctx context.Context, name string) (job.SaveCursor, error) {
	c := job.SaveCursor{Name: name}
	_, err := s.lookup(ctx, `SELECT version, value FROM work_cursors WHERE name = ?`, []any{name},
		&c.Version, (*rawJSON)(&c.Value))
	return c, err
}

func (s executor) saveCursor(c job.SaveCursor) error {
	n, err := s.exec(`INSERT INTO work_cursors (name, version, value) VALUES (?, ?, ?) ON CONFLICT (name)
		DO UPDATE SET version = excluded.version, value = excluded.value WHERE work_cursors.version = ?`,
		c.Name, c.Version+1, string(c.Value), c.Version)
	return unlessChanged(n, err, unit.ErrConflict)
}
