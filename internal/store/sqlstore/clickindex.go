package sqlstore

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"shortlist/internal/click"
)

const (
	// entriesPerCommit is how many entries of the index of clicks one transaction adds.
	entriesPerCommit = 512
	// batchesPerTrim is how many batches of clicks one transaction deletes. Each may have megabytes.
	batchesPerTrim = 64
)

// AddIndexRound implements click.IndexStore.
func (s *Store) AddIndexRound(ctx context.Context, r click.IndexRound) (err error) {
	for left, done := r.Entries, false; !done && err == nil; {
		var values []any
		for _, e := range left[:min(len(left), entriesPerCommit)] {
			values, left = append(values, e.Owner, int64(e.LastClick), e.Data), left[1:]
		}
		done = len(left) == 0
		err = s.transact(ctx, func(tx executor) error {
			_, err := tx.insert(`click_index`, `owner, last_click, data`, `ON CONFLICT DO NOTHING`, values)
			if done && err == nil {
				_, err = tx.exec(`INSERT INTO click_index_rounds (position, indexed_at, bytes, bytes_before)
					VALUES (?, ?, ?, coalesce((SELECT bytes_before + bytes FROM click_index_rounds
						WHERE position < ? ORDER BY position DESC LIMIT 1), 0))
					ON CONFLICT DO NOTHING`, r.Position, r.At.UnixMicro(), r.Bytes, r.Position)
			}
			return err
		})
	}
	return err
}

// ClickPositions implements click.IndexStore.
func (s *Store) ClickPositions(ctx context.Context) (indexed, head int64, err error) {
	_, err = s.lookup(ctx, `SELECT coalesce((SELECT finished FROM ledger_followers WHERE stream = ? AND follower = ?), 0),
		head FROM ledger_streams WHERE stream = ?`, []any{click.Stream, click.IndexFollower, click.Stream}, &indexed, &head)
	return indexed, head, err
}

// IndexEntries implements click.IndexStore.
func (s *Store) IndexEntries(
	ctx context.Context, owner int64, after, last click.Offset, latest bool, limit int,
) ([]click.IndexEntry, error) {
	order := `last_click`
	if latest {
		order += ` DESC`
	}
	return list(ctx, s, func(e *click.IndexEntry) []any { return []any{&e.Owner, (*int64)(&e.LastClick), &e.Data} },
		`SELECT owner, last_click, data FROM click_index WHERE owner = ? AND last_click > ? AND last_click <= ?
		ORDER BY `+order+` LIMIT ?`, owner, int64(after), int64(last), limit)
}

// LastTrimmedClick implements click.IndexStore.
func (s *Store) LastTrimmedClick(ctx context.Context, owner int64) (last click.Offset, err error) {
	_, err = s.lookup(ctx, `SELECT last_click FROM trimmed_clicks WHERE owner = ?`, []any{owner}, (*int64)(&last))
	return last, err
}

// LastRoundToTrim implements click.IndexStore.
func (s *Store) LastRoundToTrim(ctx context.Context, before time.Time, maxBytes int64) (int64, error) {
	// The aggregator may have no row among the followers yet.
	const finishedRounds = `SELECT position FROM click_index_rounds WHERE position <= ` + finishedRound + `
		AND position <= (SELECT min(finished) FROM ledger_followers WHERE stream = '` + click.Stream + `')`
	var tooOld, tooMany int64
	_, err := s.lookup(ctx, `SELECT
		coalesce((`+finishedRounds+` AND indexed_at <= ? ORDER BY indexed_at DESC, position DESC LIMIT 1), 0),
		coalesce((`+finishedRounds+` AND bytes_before <
			(SELECT bytes_before + bytes - ? FROM click_index_rounds ORDER BY position DESC LIMIT 1)
			ORDER BY bytes_before DESC LIMIT 1), 0)`, []any{before.UnixMicro(), maxBytes}, &tooOld, &tooMany)
	return max(tooOld, tooMany), err
}

// TrimClicks implements click.IndexStore. The rounds' own rows go last, since they say what is left to do.
func (s *Store) TrimClicks(ctx context.Context, through int64, limit int) (more bool, err error) {
	err = s.transact(ctx, func(tx executor) error {
		dropped, err := tx.dropIndexEntries(click.EndOf(through), limit)
		if more = dropped == limit; more || err != nil {
			return err
		}
		dropped, err = tx.dropBatches(click.Stream, through, batchesPerTrim)
		if more = dropped == batchesPerTrim; more || err != nil {
			return err
		}
		dropped, err = tx.exec(`DELETE FROM click_index_rounds WHERE position IN (
			SELECT position FROM click_index_rounds WHERE position <= ? ORDER BY position LIMIT ?)`, through, limit)
		more = dropped == limit
		return err
	})
	return more, err
}

// dropIndexEntries deletes the oldest entries up to an offset, and records each owner's latest in trimmed_clicks.
func (s executor) dropIndexEntries(through click.Offset, limit int) (dropped int, _ error) {
	latest := map[int64]int64{}
	err := s.rows(`DELETE FROM click_index WHERE (owner, last_click) IN (
		SELECT owner, last_click FROM click_index WHERE last_click <= ? ORDER BY last_click LIMIT ?)
		RETURNING owner, last_click`, []any{int64(through), limit}, func(rows *sql.Rows) error {
		var owner, last int64
		err := rows.Scan(&owner, &last)
		dropped, latest[owner] = dropped+1, max(latest[owner], last)
		return err
	})
	var values []any
	for owner, last := range latest {
		values = append(values, owner, last)
	}
	if err == nil {
		_, err = s.insert(`trimmed_clicks`, `owner, last_click`, `ON CONFLICT (owner) DO UPDATE
			SET last_click = excluded.last_click WHERE trimmed_clicks.last_click < excluded.last_click`, values)
	}
	return dropped, err
}

// EachCode implements click.CodeStore.
func (s *Store) EachCode(ctx context.Context, ids []int64, each func(id int64, domain, code string)) error {
	var (
		id           int64
		domain, code string
	)
	for some := range slices.Chunk(slices.Sorted(slices.Values(ids)), keysPerQuery) {
		list, args := inList(some)
		if err := s.scan(ctx, `SELECT id, domain, code FROM links WHERE id IN `+list+` AND `+notErased, args,
			func(rows *sql.Rows) error {
				err := rows.Scan(&id, &domain, &code)
				each(id, domain, code)
				return err
			}); err != nil {
			return err
		}
	}
	return nil
}
