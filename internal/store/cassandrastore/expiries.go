package cassandrastore

import (
	"context"
	"time"

	"shortlist/internal/link"
)

// Expiries implements link.ExpiryLister. It reads only the list, in the order of the clean-up, and no link.
func (s *Store) Expiries(ctx context.Context, after link.Expiry, until time.Time, limit int) ([]link.Expiry, error) {
	at := after.At.UnixMicro()
	start := cleanupCursor{hourOf(at), after.Link >> idBlockBits, listCursor{at, after.Link}}
	entries, err := s.nextDueEntries(ctx, &cleanupQueue{list: expiries, next: &start}, until, limit)
	found := make([]link.Expiry, len(entries))
	for i, e := range entries {
		found[i] = link.Expiry{At: time.UnixMicro(e.at).UTC(), Link: e.id}
	}
	return found, err
}
