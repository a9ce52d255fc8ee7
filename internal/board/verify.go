package board

import (
	"context"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

var errInterrupted = fault.BoardNotReady.New("the board's index or snapshot was replaced meanwhile; try again")

// Verify computes every period of a board from the ledger, or only the one that is named. It compares the result with
// the indexes that are open, which always include the current or named period's. An index that differs is rebuilt.
func (s *Service) Verify(
	ctx context.Context, caller account.Caller, name, period string,
) (total VerifyResult, err error) {
	err = s.eachPeriod(ctx, caller, name, period, func(ctx context.Context, b *Board, h History, v *view) error {
		result, err := s.verify(ctx, b, h, v)
		total = VerifyResult{total.Checked + result.Checked, total.Mismatches + result.Mismatches}
		return err
	})
	return total, err
}

// Rebuild builds a board's indexes again, or only that of the period that is named, and returns how many members they
// have. Reads are refused meanwhile.
func (s *Service) Rebuild(ctx context.Context, caller account.Caller, name, period string) (members int64, err error) {
	err = s.eachPeriod(ctx, caller, name, period, func(ctx context.Context, b *Board, h History, v *view) error {
		if v == nil {
			return nil
		}
		// If the ledger is damaged, the index is the only copy left.
		if err := s.newReplay(b, h).check(ctx); err != nil {
			return err
		}
		state, err := v.reload(ctx)
		if err == nil {
			members += state.top.Total
		}
		return err
	})
	return members, err
}

// eachPeriod calls each for all of a board's periods, or for the named one. The view is nil if the period is not open.
func (s *Service) eachPeriod(
	ctx context.Context, caller account.Caller, name, period string,
	each func(context.Context, *Board, History, *view) error,
) error {
	_, b, err := s.findManaged(ctx, caller, account.WriteBoards, name)
	if err != nil {
		return err
	}
	wanted, err := b.keptPeriod(period, s.Now())
	if err != nil {
		return err
	}
	return s.withScanLock(ctx, b.ID, func() error {
		histories, err := s.Histories.Histories(ctx, b.ID)
		if err != nil {
			return err
		}
		for _, h := range slices.DeleteFunc(histories, func(h History) bool { return period != "" && h.Period != wanted }) {
			v := s.views.get(h.PeriodKey)
			if v == nil && h.Period == wanted {
				v = s.openView(&b.Board, h.Period)
			}
			if err := s.historyError(ctx, &b.Board, h, each(ctx, &b.Board, h, v)); err != nil {
				return err
			}
		}
		return nil
	})
}

// withScanLock calls f while nothing else on this node verifies, exports or counts the board, or collects its garbage.
func (s *Service) withScanLock(ctx context.Context, board int64, f func() error) error {
	done := make(chan struct{})
	for {
		other, busy := s.scans.LoadOrStore(board, done)
		if !busy {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer close(done)
	defer s.scans.Delete(board)
	return f()
}

// historyError turns an error from reading a period's history into one for callers.
func (s *Service) historyError(ctx context.Context, b *Board, h History, err error) error {
	if isIndexGone(err) {
		return errInterrupted
	}
	if !isDamage(err) || fault.Is(err, fault.Unavailable) {
		return err
	}
	if now, _ := s.Histories.History(ctx, h.PeriodKey); now.LastPosition == 0 || now.Snapshot != h.Snapshot {
		return errInterrupted // another node has compacted or dropped the period meanwhile
	}
	return s.reportDamage(b, h.Period, err)
}

// verify compares a view's index with the ledger, and rebuilds it if they differ. With a nil view it only counts the
// ledger's members.
func (s *Service) verify(ctx context.Context, b *Board, h History, v *view) (result VerifyResult, err error) {
	expected := func(position int64) Members {
		asOf := h
		asOf.LastPosition = position
		return s.replayInParts(ctx, b, asOf)
	}
	if v == nil {
		err = expected(h.LastPosition)(func([]byte, Standing) error {
			result.Checked++
			return nil
		})
		return result, err
	}
	state, err := v.await(ctx, time.Now()) // after which the index is not older than h's snapshot
	if err != nil {
		return result, err
	}
	if result, err = state.index.Verify(ctx, expected); err != nil {
		v.wake() // the next step repairs the index if it is damaged
		return result, err
	}
	if v.damage.Store(nil); result.Mismatches == 0 {
		return result, nil
	}
	s.mismatches.Add(uint64(result.Mismatches))
	s.Log.Error("a board's index differs from the ledger, and is being made again",
		"board", b.Name, "period", b.name(h.Period), "mismatches", result.Mismatches)
	_, err = v.reload(ctx)
	return result, err
}

// reload discards the index, and waits until it has been built again.
func (v *view) reload(ctx context.Context) (*viewState, error) {
	// A shared index must be open to be discarded. If opening fails now, the last call below reports the same failure.
	_, _ = v.await(ctx, time.Time{})
	v.stepping.Lock()
	v.discard(v.state.Load().index)
	v.stepping.Unlock()
	return v.await(ctx, time.Time{})
}
