package cassandrastore

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

const (
	// rollupChunk is how many open roll-ups are read, and then written, at a time.
	rollupChunk = 512
	// pagesPerFetch is how many pages of a roll-up are fetched at a time. One may have a few hundred kilobytes.
	pagesPerFetch = 32
	// lastTimestamp is the timestamp of a deletion that no later write can undo.
	lastTimestamp = math.MaxInt64 - 1
)

// familyOf returns the partition key of a subject's open roll-up. A link and its destinations share a partition.
func familyOf(subject click.Subject) int64 { return cmp.Or(subject.Link(), int64(subject)) }

// familiesOf returns the subjects' families, each once.
func familiesOf(subjects []click.Subject) (families []click.Subject) {
	for _, subject := range subjects {
		if family := click.Subject(familyOf(subject)); !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	return families
}

// openRollupRow uses the roll-up's position as the write's timestamp. A round of aggregation gives the same roll-up on
// any node, so the write needs no condition.
func openRollupRow(subject click.Subject, h *click.OpenRollup) row {
	return row{
		table: openRollupTable, timestamp: h.Position,
		values: []any{familyOf(subject), int64(subject), h.Clicks, h.Bots, h.Data, h.Position},
	}
}

// pageRows returns the row of a page, and the row that lists its partition.
func pageRows(subject click.Subject, position int64, p *click.Page) []row {
	last, first := int64(p.Last.Day()), int64(p.First.Day())
	return []row{
		{
			table: pageTable, timestamp: max(position, 1),
			values: []any{int64(subject), last, first, int64(p.Last), position, int64(p.First), p.Data},
		},
		{table: pageDayTable, values: []any{familyOf(subject), int64(subject), last, first}},
	}
}

// openRollup returns a subject's open roll-up, which may be empty, or nil if its link does not exist.
func (s *Store) openRollup(ctx context.Context, subject click.Subject) (*click.OpenRollup, error) {
	rollups, err := s.readHeads(ctx, subject)
	if err != nil {
		return nil, err
	}
	return rollups[0], nil
}

// readHeads is openRollup for a few subjects, in one query.
func (s *Store) readHeads(ctx context.Context, subjects ...click.Subject) ([]*click.OpenRollup, error) {
	type stored struct {
		click.OpenRollup

		subject click.Subject
		key     string // the link's; empty after DropLinkRollups
	}
	families := familiesOf(subjects)
	query := s.session.Query(`SELECT subject, key, owner, clicks, bots, position, data FROM heads
		WHERE family IN ? AND subject IN ?`, families, slices.Concat(families, subjects))
	query.RoutingKey(binary.BigEndian.AppendUint64(nil, uint64(families[0]))) // the driver finds none in a list
	rows, err := queryAll(ctx, query, func(h *stored) []any {
		return []any{(*int64)(&h.subject), &h.key, &h.Owner, &h.Clicks, &h.Bots, &h.Position, &h.Data}
	})
	rowOf := func(subject click.Subject) *stored {
		if i := slices.IndexFunc(rows, func(h stored) bool { return h.subject == subject }); i >= 0 {
			return &rows[i]
		}
		return &stored{}
	}
	rollups := make([]*click.OpenRollup, len(subjects))
	for i, subject := range subjects {
		if subject.Link() == 0 || rowOf(click.OfLink(subject.Link())).key != "" {
			rollups[i] = &rowOf(subject).OpenRollup
		}
	}
	return rollups, err
}

// openRollups is like openRollup for many subjects, but returns nil only for links that have been removed.
func (s *Store) openRollups(ctx context.Context, subjects []click.Subject) ([]*click.OpenRollup, error) {
	rollups := make([]*click.OpenRollup, len(subjects))
	read := func(i int) (err error) {
		if rollups[i] == nil {
			rollups[i], err = s.openRollup(ctx, subjects[i])
		}
		return err
	}
	if err := inParallel(len(subjects), read); err != nil || !slices.Contains(rollups, nil) {
		return rollups, err
	}
	// A link is also missing while its creation is committed but not yet written here, so those are finished first.
	missing := map[int64]bool{}
	for i, open := range rollups {
		if open == nil {
			missing[subjects[i].Link()] = true
		}
	}
	isMissing := func(c link.Change) bool { return missing[c.New.ID] }
	if err := s.recoverIntents(ctx, time.Now().Add(claimTimeout), isMissing); err != nil {
		return nil, err
	}
	return rollups, inParallel(len(subjects), read)
}

// UpdateOpenRollups implements click.AggregateStore. Pages are written first, since readers ignore a page whose
// position is ahead of its open roll-up.
func (s *Store) UpdateOpenRollups(
	ctx context.Context, subjects []click.Subject, update func(int, *click.OpenRollup) (*click.Page, error),
) (int, error) {
	subjects = subjects[:min(len(subjects), rollupChunk)]
	rollups, err := s.openRollups(ctx, subjects)
	if err != nil {
		return 0, err
	}
	var (
		changed  []row
		withPage []click.Subject
		pages    [][]row
	)
	for i, open := range rollups {
		if open == nil {
			continue
		}
		before := open.Position
		page, err := update(i, open)
		if err != nil {
			return 0, err
		}
		if page != nil {
			withPage, pages = append(withPage, subjects[i]), append(pages, pageRows(subjects[i], open.Position, page))
		}
		if open.Position != before {
			changed = append(changed, openRollupRow(subjects[i], open))
		}
	}
	if err := inParallel(len(pages), func(i int) error { return s.addPage(ctx, withPage[i], pages[i]) }); err != nil {
		return 0, err
	}
	return len(subjects), s.write(ctx, changed)
}

// addPage writes a page, and deletes it again if the link has been removed meanwhile, since dropStatistics may have
// missed it.
func (s *Store) addPage(ctx context.Context, subject click.Subject, rows []row) error {
	if err := s.write(ctx, rows); err != nil {
		return err
	}
	if open, err := s.openRollup(ctx, subject); open != nil || err != nil {
		return err
	}
	rows[0].deleted = true
	return s.write(ctx, rows[:1])
}

// pageDays identifies a partition of pages: their subject, and the days on which they end and begin.
type pageDays struct{ subject, last, first int64 }

const (
	selectPageDays = `SELECT subject, last_day, first_day FROM page_days WHERE family = ?`
	inPartition    = ` WHERE subject = ? AND last_day = ? AND first_day = ?`
)

func pageDayFields(d *pageDays) []any { return []any{&d.subject, &d.last, &d.first} }

// storedPage is a page with its subject, and the position in the ledger at which it was split off.
type storedPage struct {
	click.Page

	subject  click.Subject
	position int64
}

// readPages yields the pages that end at or after a quarter of an hour, from partitions that differ only in subject.
func (s *Store) readPages(ctx context.Context, days []pageDays, from click.QuarterHour) iter.Seq2[storedPage, error] {
	var subjects []int64
	for _, d := range days {
		subjects = append(subjects, d.subject)
	}
	query := s.session.Query(`SELECT subject, position, first, last, data FROM pages
		WHERE subject IN ? AND last_day = ? AND first_day = ? AND last >= ?`,
		subjects, days[0].last, days[0].first, int64(from)).PageSize(pagesPerFetch)
	return queryRows(ctx, query, func(p *storedPage) []any {
		return []any{(*int64)(&p.subject), &p.position, (*uint32)(&p.First), (*uint32)(&p.Last), &p.Data}
	})
}

// dropStatistics deletes the roll-ups of a link and its destinations, or of an owner.
func (s *Store) dropStatistics(ctx context.Context, id int64) error {
	if err := s.deleteForever(ctx, `heads WHERE family = ?`, id); err != nil {
		return err
	}
	days, err := queryAll(ctx, s.session.Query(selectPageDays, id), pageDayFields)
	if err != nil || len(days) == 0 {
		return err
	}
	if err := inParallel(len(days), func(i int) error {
		return s.deleteForever(ctx, `pages`+inPartition, days[i].subject, days[i].last, days[i].first)
	}); err != nil {
		return err
	}
	return s.deleteForever(ctx, `page_days WHERE family = ?`, id)
}

// AddPages implements click.AggregateStore. A copy's version is its timestamp, so the write needs no condition.
func (s *Store) AddPages(ctx context.Context, pages []click.CopiedPage) error {
	byKey := map[[2]int64][]click.CopiedPage{}
	for _, p := range pages {
		key := [2]int64{int64(p.Subject), p.Position}
		byKey[key] = append(byKey[key], p)
	}
	groups := slices.Collect(maps.Values(byKey))
	return inParallel(len(groups), func(i int) (err error) {
		for j := 0; j < len(groups[i]) && err == nil; j++ {
			err = s.addCopy(ctx, groups[i][j])
		}
		return err
	})
}

func (s *Store) addCopy(ctx context.Context, p click.CopiedPage) error {
	query := s.session.Query(`SELECT data FROM pages`+inPartition+` AND last = ? AND position = ?`,
		int64(p.Subject), int64(p.Last.Day()), int64(p.First.Day()), int64(p.Last), p.Position)
	stored, err := queryFirst(ctx, query, oneField[[]byte])
	if err != nil {
		return err
	}
	// An earlier attempt may have reached only some replicas, or only one of the two rows. So it is written again.
	if data := p.AddTo(stored); data != nil {
		stored = data
	}
	p.Data = stored
	rows := pageRows(p.Subject, p.Position, &p.Page)
	rows[0].timestamp = p.Version + 1
	return s.write(ctx, rows)
}

// DropRollup implements click.AggregateStore.
func (s *Store) DropRollup(ctx context.Context, owner click.Subject) error {
	return s.dropStatistics(ctx, int64(owner))
}

// DropLinkRollups implements click.AggregateStore.
func (s *Store) DropLinkRollups(ctx context.Context, links []int64) error {
	return inParallel(len(links), func(i int) error { return s.dropStatistics(ctx, links[i]) })
}

func (s *Store) deleteForever(ctx context.Context, from string, key ...any) error {
	return unavailable(s.session.Query(`DELETE FROM `+from, key...).WithTimestamp(lastTimestamp).ExecContext(ctx))
}
