package job

import (
	"context"
	"encoding/json"

	"shortlist/internal/lib/unit"
)

// CursorStore keeps cursors.
type CursorStore interface {
	// Cursor returns the cursor of a name. One that was never saved has the version 0, and no value.
	Cursor(ctx context.Context, name string) (SaveCursor, error)
}

// SaveCursor is the write that stores a cursor, and gives it the next version. It is a conflict if the cursor is no
// longer at Version.
type SaveCursor struct {
	Name    string
	Version int64
	Value   json.RawMessage
}

// Cursor is how far some periodic work has got, for work that must not be done twice. Commit its Save with each step:
// of two nodes that take the same step, one then meets a conflict.
type Cursor[T any] struct {
	At T

	stored SaveCursor
}

// LoadCursor reads a cursor. At first it is at the zero T.
func LoadCursor[T any](ctx context.Context, store CursorStore, name string) (c Cursor[T], err error) {
	if c.stored, err = store.Cursor(ctx, name); err == nil && c.stored.Version > 0 {
		err = json.Unmarshal(c.stored.Value, &c.At)
	}
	return c, err
}

// Save returns the write that stores At.
func (c *Cursor[T]) Save() unit.Write {
	return SaveCursor{Name: c.stored.Name, Version: c.stored.Version, Value: encode(c.At)}
}
