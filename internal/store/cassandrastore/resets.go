package cassandrastore

import (
	"context"

	"shortlist/internal/click"
)

// Destinations implements click.AggregateStore.
func (s *Store) Destinations(ctx context.Context, link int64) ([]click.Subject, error) {
	return queryAll(ctx, s.session.Query(`SELECT subject FROM heads WHERE family = ? AND subject > ?`, link, link),
		func(subject *click.Subject) []any { return []any{(*int64)(subject)} })
}

// DropPages implements click.AggregateStore. A page's timestamp is its position, so deleting each partition as of the
// given position leaves the later pages, and also beats an earlier page that a frozen node writes again.
func (s *Store) DropPages(ctx context.Context, link, position int64) error {
	days, err := queryAll(ctx, s.session.Query(selectPageDays, link), pageDayFields)
	if err != nil {
		return err
	}
	return inParallel(len(days), func(i int) error {
		return unavailable(s.session.Query(`DELETE FROM pages USING TIMESTAMP ?`+inPartition,
			position, days[i].subject, days[i].last, days[i].first).ExecContext(ctx))
	})
}
