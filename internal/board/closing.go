package board

import (
	"cmp"
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// maxCloseDelay is the longest that a jump of the system clock keeps periods from closing. A time for which the server
	// was off looks like a jump, and a long outage must not delay a game's rewards for as long again.
	maxCloseDelay = duration.Day
	// reopenThreshold is how far in the future a board's first open period must begin before we conclude that the earlier
	// ones were closed by a wrong clock. With a smaller gap, this node's clock may be the wrong one.
	reopenThreshold = duration.Day
)

var errRecovering = fault.BoardNotReady.New("the board is recovering from a wrong clock; try again shortly")

// trustedNow returns a time that has certainly come, even if the clock has jumped ahead.
func (s *Service) trustedNow() time.Time {
	now := s.Now()
	if trusted := s.Clock.Trusted(); trusted.Before(now) {
		return trusted
	}
	return now
}

// closingTime returns the time that decides which periods are due to be closed.
func (s *Service) closingTime() time.Time {
	if s.Clock.State().DistrustedFor >= maxCloseDelay {
		return s.Now()
	}
	return s.trustedNow()
}

// closeDuePeriods closes the periods whose grace is over, and then returns unit.ErrConflict, so that its caller starts
// over. It does nothing while a queue still holds events for them. An event whose commit is under way either commits
// first, or is refused.
func (s *Service) closeDuePeriods(ctx context.Context, b *Board) error {
	now := s.closingTime() // taken before the drain, which then covers every period that had ended by now
	if !s.Intake.tryDrain(ctx, b) {
		return nil
	}
	firstOpen := func(b *Board) Period { return b.closedBefore(now) }
	err := s.closeAndChange(ctx, account.Server, b.Name, firstOpen, func(cached *cachedBoard, b *Board) error {
		if b.ClosedBefore == cached.latest.Load().ClosedBefore {
			return nil
		}
		return s.update(ctx, b)
	})
	return cmp.Or(err, unit.ErrConflict)
}

// closedEarly reports whether the current period was closed by a clock that ran far ahead.
// A clock that has just jumped back is no evidence of that.
func (s *Service) closedEarly(b *Board) bool {
	if b.periodOf(s.Now()) >= b.ClosedBefore {
		return false
	}
	opens, _ := b.bounds(b.ClosedBefore)
	return opens.Sub(s.Clock.Latest()) > reopenThreshold
}

// reopenIfClosedEarly returns unit.ErrConflict once it has reopened the board, so that its caller starts over.
func (s *Service) reopenIfClosedEarly(ctx context.Context, b *Board) error {
	if !s.closedEarly(b) {
		return nil
	}
	return cmp.Or(s.reopen(ctx, b), unit.ErrConflict)
}

// reopen opens the current period and all later ones of a board that was closedEarly. Earlier ones stay closed.
func (s *Service) reopen(ctx context.Context, b *Board) error {
	current := b.periodOf(s.Clock.Latest())
	if current < b.KeptFrom {
		// The streams of dropped periods will start again at position 1, so their old batches and their index must be gone
		// first.
		left, err := s.Histories.ListGarbage(ctx, Garbage{PeriodKey: PeriodKey{b.ID, current}}, time.Time{}, time.Time{}, 1)
		if err != nil {
			return err
		}
		if len(left) > 0 && left[0].Board == b.ID && left[0].Period < b.KeptFrom {
			return errRecovering
		}
		if _, err := s.openView(b, current).reload(ctx); err != nil {
			return errRecovering
		}
	}
	return s.change(ctx, account.Server, b.Name, func(_ *cachedBoard, b *Board) error {
		if !s.closedEarly(b) {
			return nil
		}
		s.Log.Warn("a board's periods were closed under a wrong clock, and are being reopened",
			"board", b.Name, "from", b.name(current))
		b.ClosedBefore, b.KeptFrom = min(b.ClosedBefore, current), min(b.KeptFrom, current)
		b.AnnouncedBefore = min(b.AnnouncedBefore, current)
		return s.update(ctx, b)
	})
}
