package cassandrastore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

const (
	// partitionsPerQuery is how many partitions a report names in one query. A query costs the driver and the server
	// more than a small partition does. Some clusters are set to refuse more than 20.
	partitionsPerQuery = 16
	// slotQueries is how many such queries for links run at the same time. They are few, since each link is read whole.
	slotQueries = 8
)

// inLanes calls f with each item, in at most so many goroutines. With one, the calls are in order.
func inLanes[T any](lanes int, items []T, f func(T) error) error {
	return inParallel(min(lanes, len(items)), func(lane int) (err error) {
		for i := lane; i < len(items) && err == nil; i += lanes {
			err = f(items[i])
		}
		return err
	})
}

// queriesOf sorts items by the part of their partition key that one query must fix, and cuts them into queries.
func queriesOf[T any](items []T, compare func(a, b T) int) (queries [][]T) {
	slices.SortFunc(items, compare)
	for len(items) > 0 {
		n := 1
		for n < min(len(items), partitionsPerQuery) && compare(items[0], items[n]) == 0 {
			n++
		}
		queries, items = append(queries, items[:n]), items[n:]
	}
	return queries
}

// Outlines implements link.Store.
func (s *Store) Outlines(ctx context.Context, f link.Filter) (outlines []link.Outline, _ error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	list, err := s.entriesFor(ctx, f)
	if err != nil {
		return nil, err
	}
	var entries []listEntry // a list yields an hour at a time, which may be too few to fill a query
	for some, err := range list {
		if entries = append(entries, some...); err == nil && len(outlines)+len(entries) >= f.Limit {
			outlines, err = s.appendOutlines(ctx, outlines, entries, &f)
			entries = nil
		}
		if err != nil {
			return nil, err
		}
		if len(outlines) >= f.Limit {
			return outlines[:f.Limit], nil
		}
	}
	return s.appendOutlines(ctx, outlines, entries, &f)
}

// appendOutlines is loadEntries for outlines.
func (s *Store) appendOutlines(
	ctx context.Context, outlines []link.Outline, entries []listEntry, f *link.Filter,
) ([]link.Outline, error) {
	found, places := make([]link.Outline, len(entries)), make([]int, len(entries))
	for i := range places {
		places[i] = i
	}
	byDomain := func(i, j int) int { return cmp.Compare(entries[i].Domain, entries[j].Domain) }
	err := inLanes(slotQueries, queriesOf(places, byDomain), func(some []int) error {
		var folded []string
		for _, i := range some {
			folded = append(folded, slotOf(entries[i].Ref).folded)
		}
		slots, err := s.readSlots(ctx, entries[some[0]].Domain, folded)
		if err != nil {
			return err
		}
		for n, i := range some {
			l, err := slots[folded[n]].link(entries[i].Key, s.sql.FormerTTL())
			if err != nil && !errors.Is(err, link.ErrNotFound) {
				return err
			}
			if l.ID == entries[i].id && matchesFilter(&l, f) {
				found[i] = l.Outline()
			}
		}
		return nil
	})
	return append(outlines, slices.DeleteFunc(found, func(l link.Outline) bool { return l.ID == 0 })...), err
}

// readSlots is readSlot for several slots of a domain.
func (s *Store) readSlots(ctx context.Context, domain string, folded []string) (map[string]slotLinks, error) {
	type stored struct {
		slot

		folded string
	}
	slots := make(map[string]slotLinks, len(folded))
	query := s.session.Query(`SELECT folded, links, claim FROM slots WHERE domain = ? AND folded IN ?`, domain, folded)
	for row, err := range queryRows(ctx, query, func(s *stored) []any {
		return []any{&s.folded, (*map[string]string)(&s.links), &s.claim}
	}) {
		if err == nil && row.claim != 0 {
			row.links, err = s.readSlot(ctx, slotID{domain, row.folded})
		}
		if err != nil {
			return nil, err
		}
		slots[row.folded] = row.links
	}
	return slots, nil
}

// Rollup implements click.ReadStore.
func (s *Store) Rollup(
	ctx context.Context, subject click.Subject, first, last click.QuarterHour, each func([]byte) error,
) error {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	return s.Rollups(ctx, []click.Subject{subject}, first, last,
		func(_ click.Subject, data []byte) error { return each(data) })
}

// WholeRollup implements click.AggregateStore.
func (s *Store) WholeRollup(ctx context.Context, subject click.Subject, each func(int64, []byte) error) error {
	return s.readRollups(ctx, []click.Subject{subject}, 0, math.MaxUint32,
		func(_ click.Subject, position int64, data []byte) error { return each(position, data) })
}

// Rollups implements click.ReadStore.
func (s *Store) Rollups(
	ctx context.Context, subjects []click.Subject, first, last click.QuarterHour, each func(click.Subject, []byte) error,
) error {
	var oneAtATime sync.Mutex
	current := click.ResetFilter{}
	return s.readRollups(ctx, subjects, first, last, func(subject click.Subject, _ int64, data []byte) error {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if !current.Keeps(subject, data) {
			return nil
		}
		return each(subject, data)
	})
}

// partFunc takes a subject's page and its position, or its open roll-up and 0.
type partFunc = func(subject click.Subject, position int64, data []byte) error

// readRollups reads the subjects' open roll-ups, and then their pages. It runs no more queries at a time than there are
// subjects, so a single subject's pages come in order.
func (s *Store) readRollups(
	ctx context.Context, subjects []click.Subject, first, last click.QuarterHour, each partFunc,
) error {
	var (
		mu         sync.Mutex
		positions  = make(map[click.Subject]int64, len(subjects)) // of the open roll-ups
		partitions []pageDays
		lanes      = min(len(subjects), maxParallel)
	)
	queries := slices.Collect(slices.Chunk(subjects, partitionsPerQuery))
	if err := inLanes(lanes, queries, func(some []click.Subject) error {
		found, err := s.readOpenRollups(ctx, some, each)
		if err != nil || len(found) == 0 {
			return err
		}
		clicked := slices.Collect(maps.Keys(found))
		days, err := queryAll(ctx, s.session.Query(`SELECT subject, last_day, first_day FROM page_days
			WHERE family IN ? AND subject IN ? AND last_day >= ?`, familiesOf(clicked), clicked, int64(first.Day())),
			pageDayFields)
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(positions, found)
		partitions = append(partitions, days...)
		return err
	}); err != nil {
		return err
	}
	partitions = slices.DeleteFunc(partitions, func(d pageDays) bool { return d.first > int64(last.Day()) })
	byDays := func(a, b pageDays) int { return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.first, b.first)) }
	return inLanes(lanes, queriesOf(partitions, byDays), func(some []pageDays) error {
		for p, err := range s.readPages(ctx, some, first) {
			if err == nil && p.position <= positions[p.subject] && p.First <= last {
				err = each(p.subject, p.position, p.Data)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// readOpenRollups calls each with the open roll-ups that have had clicks, and returns their positions.
func (s *Store) readOpenRollups(
	ctx context.Context, subjects []click.Subject, each partFunc,
) (map[click.Subject]int64, error) {
	rollups, err := s.readHeads(ctx, subjects...)
	positions := make(map[click.Subject]int64, len(subjects))
	for i := 0; i < len(rollups) && err == nil; i++ {
		if open := rollups[i]; open != nil && open.Position != 0 {
			positions[subjects[i]], err = open.Position, each(subjects[i], 0, open.Data)
		}
	}
	return positions, err
}
