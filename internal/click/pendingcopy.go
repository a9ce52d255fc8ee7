package click

import (
	"context"
	"errors"
	"fmt"
	"time"

	"shortlist/internal/lib/pace"
)

// PendingCopy is the rest of a large roll-up whose link has moved. A round copies only the first few kilobytes, so that
// no move holds up other links' clicks. The rest is pages, which never change, and so can be copied at any later time.
type PendingCopy struct {
	Move // either owner may be nobody

	Round  int64 // of the move. Later pages have only clicks that count for the new owner anyway
	Copied int   // how many parts of the roll-up the round has copied, the open roll-up among them
	// IsReset says that the pages go to nobody, because the link has been reset. AllOwners loses them too, and then they
	// are deleted.
	IsReset bool
}

func (c PendingCopy) asCopy() rollupCopy {
	moved := c.Move.asCopy()
	if c.IsReset {
		moved.targets = append(moved.targets, copyTarget{OfOwner(AllOwners), true})
	}
	return moved
}

// CopyStore keeps the pending copies. An owner's Recount and hand-over wait for those of their round and before.
type CopyStore interface {
	// AddPendingCopies stores those that it does not have.
	AddPendingCopies(ctx context.Context, copies []PendingCopy) error
	// NextPendingCopy returns the first, by Round and Link, whose round is finished, or nil.
	NextPendingCopy(ctx context.Context) (*PendingCopy, error)
	// FinishPendingCopy deletes one.
	FinishPendingCopy(ctx context.Context, c PendingCopy) error
}

// CopyPending makes the copies that rounds have left, in order, and rests for as long as it works.
func (a *Aggregator) CopyPending(ctx context.Context) error {
	for {
		c, err := a.Owners.NextPendingCopy(ctx)
		if c == nil || err != nil {
			return err
		}
		if err := a.copyRest(ctx, *c); err != nil && !errors.Is(err, errOvertaken) {
			return fmt.Errorf("the statistics of link %d: %w", c.Link, err)
		}
	}
}

func (a *Aggregator) copyRest(ctx context.Context, c PendingCopy) error {
	rested := time.Now()
	w := a.newPageWriter(c.Round, func(ctx context.Context) error {
		pace.Wait(ctx, time.Since(rested))
		rested = time.Now()
		next, err := a.Owners.NextPendingCopy(ctx)
		if err == nil && (next == nil || *next != c) {
			return errOvertaken
		}
		return err
	})
	source, skip := c.asCopy(), c.Copied
	if err := a.eachPart(ctx, source.source, func(position int64, _ int, part *rollup) error {
		if position > c.Round {
			return nil
		}
		if skip--; skip >= 0 {
			return nil
		}
		return w.copyPart(ctx, source, position, part)
	}); err != nil {
		return err
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	for subject, days := range w.subtracted {
		if err := a.addRecount(ctx, subject.owner(), c.Round, days); err != nil {
			return err
		}
	}
	if c.IsReset {
		if err := a.Store.DropPages(ctx, c.Link, c.Round); err != nil {
			return err
		}
	}
	return a.Owners.FinishPendingCopy(ctx, c)
}
