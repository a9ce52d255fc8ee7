package sqlstore

import (
	"context"
	"math"
	"slices"
	"strings"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// pagesPerRead is how many pages of a roll-up WholeRollup reads at a time. One may have a few hundred kilobytes.
const pagesPerRead = 32

// finishedRound selects the last position of the aggregator's latest finished round.
const finishedRound = `(SELECT finished FROM ledger_followers
	WHERE stream = '` + click.Stream + `' AND follower = '` + click.Follower + `')`

// copiedRound selects the last position up to which rounds are finished, and have left no pending copy.
const copiedRound = `coalesce((SELECT min(round) - 1 FROM click_copies WHERE round <= ` + finishedRound + `), ` +
	finishedRound + `)`

// moveStatistics is part of changing links. It has the statistics of those that get another owner follow them.
func (s executor) moveStatistics(changes link.Changes) error {
	var moves []click.Move
	for i := range changes {
		if c := &changes[i]; c.Moves() {
			moves = append(moves, click.Move{Link: c.New.ID, From: c.Old.Owner, To: c.New.Owner})
		}
	}
	if moves == nil {
		return nil
	}
	return s.appendBatch(click.AppendMoves(moves))
}

// WholeRollup implements click.AggregateStore.
func (s *Store) WholeRollup(ctx context.Context, subject click.Subject, each func(int64, []byte) error) error {
	var open click.OpenRollup
	found, err := s.lookup(ctx, `SELECT position, data FROM click_heads WHERE subject = ?`,
		[]any{int64(subject)}, &open.Position, &open.Data)
	if !found {
		return err
	}
	if err := each(0, open.Data); err != nil {
		return err
	}
	type page struct {
		last, position int64
		data           []byte
	}
	// It reads few at first, since a round wants only the start of a large roll-up.
	for after, limit := (page{last: math.MinInt64}), 2; ; limit = min(2*limit, pagesPerRead) {
		pages, err := list(ctx, s, func(p *page) []any { return []any{&p.last, &p.position, &p.data} },
			`SELECT last_quarter, position, data FROM click_pages WHERE subject = ? AND (last_quarter, position) > (?, ?)
			AND position <= ? ORDER BY last_quarter, position LIMIT ?`,
			int64(subject), after.last, after.position, open.Position, limit)
		for i := 0; i < len(pages) && err == nil; i++ {
			after = pages[i]
			err = each(after.position, after.data)
		}
		if err != nil || len(pages) < limit {
			return err
		}
	}
}

// AddPages implements click.AggregateStore.
func (s *Store) AddPages(ctx context.Context, pages []click.CopiedPage) error {
	return s.transact(ctx, func(tx executor) error {
		err := tx.lockCounter(rollupLock)
		for i := 0; i < len(pages) && err == nil; i++ {
			err = tx.addPage(&pages[i])
		}
		return err
	})
}

func (s executor) addPage(p *click.CopiedPage) error {
	var data []byte
	key := []any{int64(p.Subject), int64(p.Last), p.Position}
	_, err := s.row(`SELECT data FROM click_pages WHERE subject = ? AND last_quarter = ? AND position = ?`, key, &data)
	if data = p.AddTo(data); data != nil && err == nil {
		_, err = s.insert(`click_pages`, `subject, last_quarter, position, first_quarter, data`,
			`ON CONFLICT (subject, last_quarter, position) DO UPDATE SET data = excluded.data`,
			append(key, int64(p.First), data))
	}
	return err
}

const pendingCopyColumns = `round, link, from_owner, to_owner, copied, is_reset`

// AddPendingCopies implements click.CopyStore.
func (s *Store) AddPendingCopies(ctx context.Context, copies []click.PendingCopy) error {
	var values []any
	for _, c := range copies {
		values = append(values, c.Round, c.Link, c.From, c.To, int64(c.Copied), c.IsReset)
	}
	return s.insertInChunks(ctx, `click_copies`, pendingCopyColumns, `ON CONFLICT DO NOTHING`, values)
}

// insertInChunks is executor.insert with a transaction for every few rows.
func (s *Store) insertInChunks(ctx context.Context, table, columns, onConflict string, values []any) error {
	for some := range slices.Chunk(values, maxInsertRows*len(strings.Split(columns, ","))) {
		if err := s.transact(ctx, func(tx executor) error {
			_, err := tx.insert(table, columns, onConflict, some)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// NextPendingCopy implements click.CopyStore.
func (s *Store) NextPendingCopy(ctx context.Context) (*click.PendingCopy, error) {
	var c click.PendingCopy
	found, err := s.lookup(ctx, `SELECT `+pendingCopyColumns+` FROM click_copies
		WHERE round <= `+finishedRound+` ORDER BY round, link LIMIT 1`, nil,
		&c.Round, &c.Link, &c.From, &c.To, &c.Copied, &c.IsReset)
	if !found {
		return nil, err
	}
	return &c, nil
}

// FinishPendingCopy implements click.CopyStore.
func (s *Store) FinishPendingCopy(ctx context.Context, c click.PendingCopy) error {
	_, err := s.execAlone(ctx, `DELETE FROM click_copies WHERE round = ? AND link = ?`, c.Round, c.Link)
	return err
}

// DropRollup implements click.AggregateStore. It leaves the pages to DropOrphanPages.
func (s *Store) DropRollup(ctx context.Context, owner click.Subject) error {
	return s.transact(ctx, func(tx executor) error {
		_, err := tx.exec(`DELETE FROM click_heads WHERE subject = ?`, int64(owner))
		if err == nil {
			_, err = tx.insert(`click_orphans`, `subject`, `ON CONFLICT DO NOTHING`, []any{int64(owner)})
		}
		return err
	})
}

// HighestOwner implements click.OwnerStore.
func (s *Store) HighestOwner(ctx context.Context) (int64, error) { return s.counter(ctx, "users") }

// KnownOwners implements click.OwnerStore.
func (s *Store) KnownOwners(ctx context.Context) ([]int64, error) {
	return list(ctx, s, oneField[int64],
		`SELECT id FROM users UNION SELECT id FROM workspaces UNION SELECT id FROM deleted_users ORDER BY id`)
}

// AddRecount implements click.RecountStore.
func (s *Store) AddRecount(ctx context.Context, r click.Recount) error {
	pick := func(column, operator string) string {
		ours, stored := `excluded.`+column, `click_recounts.`+column
		return column + ` = CASE WHEN ` + ours + operator + stored + ` THEN ` + ours + ` ELSE ` + stored + ` END`
	}
	_, err := s.execAlone(ctx, `INSERT INTO click_recounts (owner, round, first_day, last_day) VALUES (?, ?, ?, ?)
		ON CONFLICT (owner) DO UPDATE SET `+pick(`round`, `>`)+`, `+pick(`first_day`, `<`)+`, `+pick(`last_day`, `>`),
		r.Owner, r.Round, int64(r.FirstDay), int64(r.LastDay))
	return err
}

// NextRecount implements click.RecountStore.
func (s *Store) NextRecount(ctx context.Context) (*click.Recount, error) {
	var r click.Recount
	found, err := s.lookup(ctx, `SELECT owner, round, first_day, last_day FROM click_recounts
		WHERE round <= `+copiedRound+` AND (owner <> 0 OR NOT EXISTS (
			SELECT 1 FROM click_recounts WHERE owner <> 0 UNION ALL SELECT 1 FROM deleted_users WHERE NOT handed_over))
		ORDER BY round LIMIT 1`, nil, &r.Owner, &r.Round, &r.FirstDay, &r.LastDay)
	if !found {
		return nil, err
	}
	return &r, nil
}

// RecountRound implements click.RecountStore.
func (s *Store) RecountRound(ctx context.Context, owner int64) (round int64, err error) {
	_, err = s.lookup(ctx, `SELECT round FROM click_recounts WHERE owner = ?`, []any{owner}, &round)
	return round, err
}

// FinishRecount implements click.RecountStore.
func (s *Store) FinishRecount(ctx context.Context, r click.Recount) error {
	_, err := s.execAlone(ctx, `DELETE FROM click_recounts WHERE owner = ? AND round = ?`, r.Owner, r.Round)
	return err
}
