package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"shortlist/internal/click"
)

// rollupsPerQuery is how many roll-ups a report reads at a time. They are few enough to be read within scanTimeout even
// if all have millions of clicks.
const rollupsPerQuery = 64

// Rollup implements click.ReadStore.
func (s *Store) Rollup(
	ctx context.Context, subject click.Subject, first, last click.QuarterHour, each func([]byte) error,
) error {
	return s.Rollups(ctx, []click.Subject{subject}, first, last,
		func(_ click.Subject, data []byte) error { return each(data) })
}

// Rollups implements click.ReadStore. A page that is split off after the open roll-up was read has a later position and
// is left out, since the open roll-up still had its clicks.
func (s *Store) Rollups(
	ctx context.Context, subjects []click.Subject, first, last click.QuarterHour, each func(click.Subject, []byte) error,
) error {
	var (
		subject, position int64
		data              sql.RawBytes
		callbackErr       error // returned as it is, since it is no failure of the database
		current           = click.ResetFilter{}
	)
	read := func(query string, args []any, wanted func() bool) error {
		err := s.scan(ctx, `SELECT subject, position, data FROM `+query, args, func(rows *sql.Rows) error {
			err := rows.Scan(&subject, &position, &data)
			if err != nil || !wanted() || !current.Keeps(click.Subject(subject), data) {
				return err
			}
			callbackErr = each(click.Subject(subject), data)
			return callbackErr
		})
		return cmp.Or(callbackErr, err)
	}
	for some := range slices.Chunk(slices.Sorted(slices.Values(subjects)), rollupsPerQuery) {
		positions := make(map[int64]int64, len(some)) // of the open roll-ups
		list, args := inList(some)
		err := read(`click_heads WHERE subject IN `+list, args, func() bool {
			positions[subject] = position
			return true
		})
		if err == nil && len(positions) > 0 {
			err = read(`click_pages WHERE subject IN `+list+` AND last_quarter >= ? AND first_quarter <= ?`,
				append(args, int64(first), int64(last)), func() bool {
					open, found := positions[subject]
					return found && position <= open
				})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
