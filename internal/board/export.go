package board

import (
	"context"
	"errors"
	"iter"

	"shortlist/internal/account"
)

// Sorter sorts any number of records in byte order.
type Sorter interface {
	// Add keeps a copy of a record.
	Add(record []byte) error
	// Sorted calls each for the records, in order. A record is valid only during the call.
	Sorted(each func(record []byte) error) error
}

// errStopped ends an export whose reader wants no more pages.
var errStopped = errors.New("the reader has stopped")

// Export yields a period's whole ranking as of one instant, in one or more pages. It reuses a page's memory.
//
// Before the first page, it computes all members from the ledger and ranks them with the sorter, which must be empty.
// So an export delays no score event, and a slow reader holds nothing but the sorter.
func (s *Service) Export(
	ctx context.Context, caller account.Caller, name, period string, sorter Sorter,
) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		err := s.export(ctx, caller, name, period, sorter, func(page []Entry) error {
			// The reader may lose access while the export runs, or the board be moved.
			var err error
			if caller, err = caller.Current(ctx); err == nil {
				_, _, err = s.findReadable(ctx, caller, name)
			}
			if err != nil {
				return err
			}
			if !yield(page, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (s *Service) export(
	ctx context.Context, caller account.Caller, name, period string, sorter Sorter, each func([]Entry) error,
) error {
	_, b, err := s.findReadable(ctx, caller, name)
	if err != nil {
		return err
	}
	p, err := b.keptPeriod(period, s.Now())
	if err != nil {
		return err
	}
	var record []byte
	_, err = s.scanMembers(ctx, &b.Board, p, func(member []byte, standing Standing) error {
		record = b.AppendRankKey(record[:0], member, standing)
		return sorter.Add(record)
	})
	if isDamage(err) {
		return s.exportIndex(ctx, b, p, each)
	}
	if err != nil {
		return err
	}
	return b.rank(sorter, each)
}

// exportIndex pages through the index of a period whose ledger is damaged, since that may be the last good copy. Such a
// period refuses events, so it should not change. If it does, the export fails.
func (s *Service) exportIndex(ctx context.Context, b *settings, p Period, each func([]Entry) error) error {
	key := PeriodKey{b.ID, p}
	first, err := s.Histories.History(ctx, key)
	if err != nil {
		return err
	}
	s.awaitIndexes(ctx, b.ID)
	for after := (*Entry)(nil); ; {
		page, err := s.query(ctx, b, p, func(state *viewState) (Page, error) { return state.index.Page(ctx, after, MaxPage) })
		if err != nil {
			return s.historyError(ctx, &b.Board, first, err)
		}
		if now, err := s.Histories.History(ctx, key); err != nil {
			return err
		} else if now.LastPosition != first.LastPosition {
			return errInterrupted
		}
		if err := each(page.Entries); err != nil || !page.More {
			return err
		}
		after = &page.Entries[len(page.Entries)-1]
	}
}

// rank turns sorted rank keys into pages of entries. The last page may be empty.
func (s *Scoring) rank(rankKeys Sorter, each func([]Entry) error) error {
	var (
		page  []Entry
		last  Entry
		count int64
	)
	err := rankKeys.Sorted(func(rankKey []byte) error {
		count++
		e := Entry{Rank: count, Member: string(rankKey[RankKeyStart:]), Standing: s.StandingOf(rankKey)}
		if s.Ties == Shared && last.Ranked && last.Score == e.Score {
			e.Rank = last.Rank
		}
		if last, page = e, append(page, e); len(page) < MaxPage {
			return nil
		}
		full := page
		page = page[:0]
		return each(full)
	})
	if err != nil {
		return err
	}
	return each(page)
}
