package board

import (
	"context"
	"errors"
	"iter"
	"maps"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
)

const (
	maintenanceInterval = 2 * time.Second
	followInterval      = 200 * time.Millisecond
	// A period that is not used for viewIdleTime leaves memory, unless it is the current one and has at least
	// largeMembers, which would take long enough to load for a reader to notice.
	viewIdleTime = 5 * time.Minute
	largeMembers = 50_000
	// expireInterval is how often periods that are older than KeepPeriods are dropped.
	expireInterval = time.Hour
	// damagedBackoff is how long a period whose ledger is damaged is left out of compaction.
	damagedBackoff = 10 * time.Minute
	// pageSize is how many rows background work reads with one call to the store.
	pageSize = 500
)

// maintenance has the times at which the background tasks last ran, by Config.Now. That clock can jump back, so a time
// that is far in the future counts as long ago; see timeApart.
type maintenance struct {
	expired, verified time.Time
	damagedSince      map[PeriodKey]time.Time
}

// timeApart returns how far t is from now, in either direction.
func (s *Service) timeApart(t time.Time) time.Duration { return s.Now().Sub(t).Abs() }

// Run loads the large boards, and then maintains this node's views until ctx ends.
func (s *Service) Run(ctx context.Context) {
	if err := s.openCurrentViews(ctx, largeMembers); err != nil && ctx.Err() == nil {
		s.Log.Warn("large boards will be loaded only when they are used", "error", err)
	}
	s.MaintainViews(ctx)
}

// MaintainViews is Run for a node that loads a board only to announce something about it.
func (s *Service) MaintainViews(ctx context.Context) {
	s.repeat(ctx, s.maintainViews)
}

// MaintainStore compacts and expires what all nodes share, until ctx ends. Only one node at a time should run it.
func (s *Service) MaintainStore(ctx context.Context) {
	s.repeat(ctx, s.maintainStore)
}

// repeat runs a task every maintenanceInterval. It lowers the priority of its goroutine permanently, so it needs a
// goroutine of its own.
func (s *Service) repeat(ctx context.Context, task func(context.Context) error) {
	pace.LowerPriority()
	pace.Repeat(ctx, maintenanceInterval, task, s.Log, "the upkeep of boards is falling behind")
}

// FollowLargeViews keeps the views of large periods up to date until ctx ends. It is needed where events reach the
// ledger by another way than this node's own commits: through a queue, or from other nodes. The view of a small period
// catches up when it is read.
func (s *Service) FollowLargeViews(ctx context.Context) {
	for pace.Wait(ctx, followInterval) {
		for _, v := range s.views.all() {
			if v.state.Load().top.Total >= largeMembers {
				v.wake()
			}
		}
	}
}

// openCurrentViews loads each board's current period, if that is estimated to have at least this many members.
func (s *Service) openCurrentViews(ctx context.Context, members int64) error {
	for b, err := range s.allBoards(ctx, 0) {
		if err != nil {
			return err
		}
		h, err := s.Histories.History(ctx, PeriodKey{b.ID, b.periodOf(s.Now())})
		if err != nil {
			return err
		}
		if h.estimateMembers() >= members {
			_, _ = s.openView(new(*b), h.Period).await(ctx, time.Time{}) // its readers will get the error
		}
	}
	return nil
}

// allBoards yields an owner's boards, or everyone's for 0.
func (s *Service) allBoards(ctx context.Context, owner int64) iter.Seq2[*Board, error] {
	return func(yield func(*Board, error) bool) {
		for after := ""; ; {
			boards, err := s.Store.Boards(ctx, owner, after, pageSize)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range boards {
				if after = boards[i].Name; !yield(&boards[i], nil) {
					return
				}
			}
			if len(boards) < pageSize {
				return
			}
		}
	}
}

// MaintainOnce does one round of the work of Run, MaintainStore and Trim, none of which may be running.
func (s *Service) MaintainOnce(ctx context.Context) error {
	return errors.Join(s.maintainStore(ctx), s.Trim(ctx), s.maintainViews(ctx))
}

// maintainViews frees idle periods, and verifies this node's own indexes.
func (s *Service) maintainViews(ctx context.Context) error {
	s.evict()
	return s.Indexes.verifyLocal(ctx, s)
}

// maintainStore drops expired periods, makes snapshots, and verifies shared indexes.
func (s *Service) maintainStore(ctx context.Context) error {
	return errors.Join(s.expire(ctx), s.compact(ctx), s.Indexes.verifyShared(ctx, s))
}

// evict closes the views that have been idle for viewIdleTime.
func (s *Service) evict() {
	now := s.Now()
	s.views.drop(func(v *view) bool {
		state := v.state.Load()
		if s.timeApart(time.Unix(v.lastUsed.Load(), 0)) < viewIdleTime || !v.evictable() {
			return false
		}
		return state.top.Total < largeMembers || v.key.Period != v.board.periodOf(now)
	})
}

// expire drops the closed periods that ended more than KeepPeriods ago.
func (s *Service) expire(ctx context.Context) error {
	if s.KeepPeriods == 0 || s.timeApart(s.maintenance.expired) < expireInterval {
		return nil
	}
	now := s.trustedNow()
	keptFrom := func(b *Board) Period {
		if b.Unit == AllTime {
			return b.KeptFrom
		}
		return max(b.KeptFrom, min(b.closedBefore(now), b.periodOf(now.Add(-s.KeepPeriods))))
	}
	for b, err := range s.allBoards(ctx, 0) {
		if err == nil && keptFrom(b) > b.KeptFrom {
			err = s.change(ctx, account.Server, b.Name, func(_ *cachedBoard, b *Board) error {
				b.KeptFrom = min(keptFrom(b), b.ClosedBefore)
				return s.update(ctx, b)
			})
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	s.maintenance.expired = s.Now()
	return nil
}

// compact writes a new snapshot of every period that is due for one.
func (s *Service) compact(ctx context.Context) error {
	maps.DeleteFunc(s.maintenance.damagedSince, func(_ PeriodKey, since time.Time) bool {
		return s.timeApart(since) > damagedBackoff
	})
	for after := (PeriodKey{}); ; {
		due, err := s.Histories.PeriodsToCompact(ctx, after, pageSize)
		if err != nil {
			return err
		}
		for _, period := range due {
			after = period.PeriodKey
			if _, damaged := s.maintenance.damagedSince[after]; damaged {
				continue
			}
			switch err := s.compactOne(ctx, period); {
			case isDamage(err):
				s.maintenance.damagedSince[after] = s.Now()
			case unit.IsConflict(err), errors.Is(err, ErrNotFound), errors.Is(err, errInterrupted):
			case err != nil:
				return err
			}
		}
		if len(due) < pageSize {
			return nil
		}
	}
}

// boardOf reads a period's board from the store. It returns ErrNotFound if that has been deleted.
func (s *Service) boardOf(ctx context.Context, period NamedPeriod) (Board, error) {
	b, err := s.Store.Board(ctx, period.Name)
	if err == nil && b.ID != period.Board {
		err = ErrNotFound
	}
	return b, err
}

func (s *Service) compactOne(ctx context.Context, period NamedPeriod) error {
	b, err := s.boardOf(ctx, period)
	if err != nil {
		return err
	}
	h, err := s.Histories.History(ctx, period.PeriodKey)
	if err != nil {
		return err
	}
	return s.historyError(ctx, &b, h, s.writeSnapshot(ctx, &b, h))
}

// whenVerifyIsDue calls verify if VerifyEvery has passed since that last succeeded.
func (s *Service) whenVerifyIsDue(verify func() error) error {
	if s.VerifyEvery == 0 || s.timeApart(s.maintenance.verified) < s.VerifyEvery {
		return nil
	}
	err := verify()
	if err == nil {
		s.maintenance.verified = s.Now()
	}
	return err
}

// verifyViews compares every index that is open with the ledger, and rebuilds those that differ.
func (s *Service) verifyViews(ctx context.Context) error {
	for _, v := range s.views.all() {
		err := s.withScanLock(ctx, v.key.Board, func() error {
			h, err := s.Histories.History(ctx, v.key)
			if err == nil {
				_, err = s.verify(ctx, v.board, h, v)
			}
			return s.historyError(ctx, v.board, h, err)
		})
		if err != nil && !isDamage(err) && !errors.Is(err, errInterrupted) {
			return err
		}
	}
	return nil
}
