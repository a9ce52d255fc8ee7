package sqlstore

import (
	"context"
	"math"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// pagesPerRead is how many pages of a roll-up WholeRollup reads at a time. One may have a few hundred kilobytes.
const pagesPerRead = 32

// finishedRound selects the last position of the aggregator's latest finished round.
const finishedRound = `(SELECT finished FROM ledger_followers
	WHERE stream = '` + click.Stream + `' AND follower = '` + click.Follower + `')`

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
	for after := (page{last: math.MinInt64}); ; {
		pages, err := list(ctx, s, func(p *page) []any { return []any{&p.last, &p.position, &p.data} },
			`SELECT last_quarter, position, data FROM click_pages WHERE subject = ? AND (last_quarter, position) > (?, ?)
			AND position <= ? ORDER BY last_quarter, position LIMIT ?`,
			int64(subject), after.last, after.position, open.Position, pagesPerRead)
		for i := 0; i < len(pages) && err == nil; i++ {
			after = pages[i]
			err = each(after.position, after.data)
		}
		if err != nil || len(pages) < pagesPerRead {
			return err
		}
	}
}

// AddPages implements click.AggregateStore.
func (s *Store) AddPages(ctx context.Context, pages []click.CopiedPage) error {
	var values []any
	for _, p := range pages {
		values = append(values, int64(p.Subject), int64(p.Last), p.Position, int64(p.First), p.Data)
	}
	return s.transact(ctx, func(tx executor) error {
		_, err := tx.insert(`click_pages`, `subject, last_quarter, position, first_quarter, data`,
			`ON CONFLICT DO NOTHING`, values)
		return err
	})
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
		WHERE round <= `+finishedRound+` ORDER BY round LIMIT 1`, nil, &r.Owner, &r.Round, &r.FirstDay, &r.LastDay)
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
