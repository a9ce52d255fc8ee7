package cassandrastore

import (
	"context"
	"sync"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// Outlines implements link.Store.
func (s *Store) Outlines(ctx context.Context, f link.Filter) (outlines []link.Outline, _ error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	entries, err := s.entriesFor(ctx, f)
	if err != nil {
		return nil, err
	}
	for some, err := range entries {
		for len(some) > 0 && err == nil {
			var links []link.Link
			n := min(len(some), link.ReadChunkSize, f.Limit-len(outlines))
			links, err = s.loadEntries(ctx, some[:n], func(l *link.Link) bool { return matchesFilter(l, &f) })
			for i := range links {
				outlines = append(outlines, links[i].Outline())
			}
			if some = some[n:]; len(outlines) == f.Limit {
				return outlines, nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return outlines, nil
}

// Rollups implements click.ReadStore.
func (s *Store) Rollups(
	ctx context.Context, subjects []click.Subject, first, last click.QuarterHour, add func(click.Subject, []byte) error,
) error {
	var oneAtATime sync.Mutex
	return inParallel(len(subjects), func(i int) error {
		return s.Rollup(ctx, subjects[i], first, last, func(data []byte) error {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return add(subjects[i], data)
		})
	})
}
