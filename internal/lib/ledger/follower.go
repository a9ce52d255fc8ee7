package ledger

import (
	"context"
	"errors"
	"math"
)

// ErrMissing means that a batch is no longer kept, or was lost.
var ErrMissing = errors.New("it is missing")

// Processor does the work of one round.
type Processor interface {
	// Add takes the round's next batch, and reports whether it has room for another. A round that is being done again gets
	// all of its batches regardless.
	Add(Batch) (more bool, err error)
	// Save writes the output, each piece together with last. It skips any piece that already has last or a later position.
	Save(ctx context.Context, last int64) error
}

// Follow does the named follower's next round with a new processor, and returns the round's span. That is empty if
// there was nothing to do. behind is set if the round may have stopped before the stream's end. Several nodes may
// follow under one name: they waste work, but count nothing twice.
func (s Stream) Follow(ctx context.Context, follower string, processor Processor) (round Span, behind bool, err error) {
	stored, err := s.Store.Round(ctx, s.Name, follower)
	if err != nil {
		return Span{}, false, err
	}
	again, wanted := !stored.Empty(), stored
	if !again {
		wanted.Last = math.MaxInt64
	}
	last, err := Read(ctx, s.Store, s.Name, wanted, func(batch Batch) (bool, error) {
		more, err := processor.Add(batch)
		behind = again || !more
		return again || more, err
	})
	if err == nil && last < stored.Last {
		err = BatchError(s.Name, last+1, ErrMissing)
	}
	round = Span{stored.After, last}
	if errors.Is(err, ErrMissing) {
		if now, _ := s.Store.Round(ctx, s.Name, follower); now.After > stored.After {
			return Span{}, false, nil // another node has finished these, and trimmed them
		}
	}
	if err != nil || round.Empty() {
		return Span{}, false, err
	}

	if !again {
		if ours, err := s.Store.MoveRound(ctx, s.Name, follower, stored, round); !ours {
			return Span{}, false, err
		}
	}
	if err := processor.Save(ctx, last); err != nil {
		return Span{}, false, err
	}
	_, err = s.Store.MoveRound(ctx, s.Name, follower, round, Span{last, last})
	return round, behind, err
}
