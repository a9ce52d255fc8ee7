package sqlstore

import (
	"context"
	"slices"
	"time"

	"shortlist/internal/link"
)

func expiryFields(e *link.Expiry) []any { return []any{(*storedTime)(&e.At), &e.Link} }

// Expiries implements link.ExpiryLister. It reads only an index.
func (s *Store) Expiries(ctx context.Context, after link.Expiry, until time.Time, limit int) ([]link.Expiry, error) {
	return list(ctx, s, expiryFields, `SELECT expires_at, id FROM links
		WHERE (expires_at, id) > `+seekPair+` AND expires_at <= ? AND removed_at IS NULL
		ORDER BY expires_at, id LIMIT ?`,
		after.At.UnixMicro(), after.Link, until.UnixMicro(), limit)
}

// WithoutWarning implements link.ExpiryWarningStore.
func (s *Store) WithoutWarning(ctx context.Context, expiries []link.Expiry) ([]link.Expiry, error) {
	if len(expiries) == 0 {
		return nil, nil
	}
	ids := make([]int64, len(expiries))
	for i := range expiries {
		ids[i] = expiries[i].Link
	}
	in, args := inList(ids)
	warned, err := list(ctx, s, expiryFields, `SELECT expires_at, link FROM expiry_warnings WHERE link IN `+in, args...)
	return slices.DeleteFunc(slices.Clone(expiries), func(e link.Expiry) bool {
		return slices.ContainsFunc(warned, func(w link.Expiry) bool { return w.Link == e.Link && w.At.Equal(e.At) })
	}), err
}

func (s executor) addExpiryWarnings(warnings link.ExpiryWarnings) error {
	var values []any
	for _, w := range warnings {
		values = append(values, w.Link, w.At.UnixMicro(), w.Owner, w.Round)
	}
	_, err := s.insert(`expiry_warnings`, `link, expires_at, owner, round`, `ON CONFLICT DO NOTHING`, values)
	return err
}

// WarnedExpiries implements link.ExpiryWarningStore.
func (s *Store) WarnedExpiries(ctx context.Context, owner, after, through int64, limit int) ([]link.Expiry, error) {
	return list(ctx, s, expiryFields, `SELECT expires_at, link FROM expiry_warnings
		WHERE owner = ? AND round > ? AND round <= ? ORDER BY round, expires_at LIMIT ?`, owner, after, through, limit)
}

// DropExpiryWarnings deletes at most limit warnings whose expiry was before a time.
func (s *Store) DropExpiryWarnings(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `expiry_warnings`, `link, expires_at`, `expires_at`, before, limit)
}
