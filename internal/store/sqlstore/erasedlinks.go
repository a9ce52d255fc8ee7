package sqlstore

import (
	"context"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// noteErasedLinks is part of changing links. It leaves the roll-ups of those that are erased to the aggregator.
func (s executor) noteErasedLinks(changes link.Changes) error {
	var erased []int64
	for i := range changes {
		if l := &changes[i].New; l.Erased() {
			erased = append(erased, l.ID)
		}
	}
	if erased == nil {
		return nil
	}
	var position int64
	if _, err := s.row(`SELECT head FROM ledger_streams WHERE stream = ?`, []any{click.Stream}, &position); err != nil {
		return err
	}
	var values []any
	for _, id := range erased {
		values = append(values, id, position)
	}
	_, err := s.insert(`click_erased_links`, `link, position`, `ON CONFLICT DO NOTHING`, values)
	return err
}

// ErasedLinks implements click.ErasedStore.
func (s *Store) ErasedLinks(ctx context.Context, limit int) ([]int64, error) {
	return list(ctx, s, oneField[int64], `SELECT link FROM click_erased_links
		WHERE position <= coalesce(`+finishedRound+`, 0) AND link NOT IN (SELECT link FROM click_copies) LIMIT ?`, limit)
}

// ForgetErasedLinks implements click.ErasedStore.
func (s *Store) ForgetErasedLinks(ctx context.Context, links []int64) error {
	in, args := inList(links)
	_, err := s.execAlone(ctx, `DELETE FROM click_erased_links WHERE link IN `+in, args...)
	return err
}

// DropLinkRollups implements click.AggregateStore.
func (s *Store) DropLinkRollups(ctx context.Context, links []int64) error {
	return s.transact(ctx, func(tx executor) error {
		err := tx.lockCounter(rollupLock)
		for i := 0; i < len(links) && err == nil; i++ {
			err = tx.dropStatistics(links[i])
		}
		return err
	})
}
