// Package ledger keeps durable, ordered streams of batches, and lets their followers count each batch exactly once.
//
// A follower works in rounds. It stores a round's span of positions before it writes any output, and it stores every
// piece of output together with the round's last position. After a crash it does the same round again, and skips the
// pieces that already have that position. So a round's output can be committed in as many small transactions as the
// store likes.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

// Limits on one read from the store.
const (
	readBatches = 256
	readBytes   = 256 << 10
)

// Batch is one entry of a stream.
type Batch struct {
	Position int64  // from 1, without gaps
	Data     []byte // with a version and a checksum; see Seal
}

// Record is a sealed batch that is yet to be appended, with an ID by which a repeat of it is recognised.
type Record struct {
	ID   string
	Data []byte
}

// Append is the unit.Write that gives a batch the next position of a stream. Positions become visible in order.
type Append struct {
	Stream string
	Data   []byte
}

// OffsetCommit is the unit.Write that moves the offset up to which a partition of a queue is in the ledger. It belongs
// in the same unit of work as the records that it covers. It fails with ErrOffsetMoved unless the offset is still From.
type OffsetCommit struct {
	Source   string // the partition's name
	From, To int64
	// Epoch is the leader epoch of the last record, by which the queue can tell later that it has lost that record.
	Epoch int32
}

// ErrOffsetMoved means that another consumer has committed an offset meanwhile. Unlike after unit.ErrConflict, trying
// again will not help: the consumer has to go on from the stored offset.
var ErrOffsetMoved = errors.New("the queue's offset has been moved")

// Span is the positions after After, up to and including Last.
type Span struct{ After, Last int64 }

// Empty reports whether the span holds no position.
func (s Span) Empty() bool { return s.Last <= s.After }

// Source is the part of a store that reading a stream needs.
type Source interface {
	// Batches returns the first batches of a span that are still kept: at most limit, and no more once they hold maxBytes.
	Batches(ctx context.Context, stream string, span Span, limit, maxBytes int) ([]Batch, error)
}

// Store keeps streams.
type Store interface {
	Source
	unit.Committer
	idempotency.Store

	// Round returns the follower's unfinished round, which is empty if there is none. Either way, After is how far the
	// follower has got.
	Round(ctx context.Context, stream, follower string) (Span, error)
	// MoveRound replaces the follower's round, and reports false if the stored one is no longer from.
	MoveRound(ctx context.Context, stream, follower string, from, to Span) (bool, error)
}

// Stream is one stream of a store.
type Stream struct {
	Store Store
	Name  string
	Now   func() time.Time // the time from which an append's idempotency record lives
}

// Append adds records to the stream, and returns once they are durable. After an error they may or may not be there:
// call again with the same IDs, which are remembered for idempotency.Life.
func (s Stream) Append(ctx context.Context, records ...Record) error {
	return s.appendOnce(ctx, records)
}

// Receive appends a queue's next records, in one unit of work with their offset commit.
func (s Stream) Receive(ctx context.Context, records []Record, offset OffsetCommit) error {
	return s.appendOnce(ctx, records, offset)
}

// appendOnce commits some writes, and with them the records whose IDs the stream has not had.
func (s Stream) appendOnce(ctx context.Context, records []Record, first ...unit.Write) error {
	scope, ids := "ledger/"+s.Name, make([]string, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	return unit.Retry("stream", func() error {
		seen, err := idempotency.UsedKeys(ctx, s.Store, scope, ids)
		if err != nil {
			return err
		}
		writes, expiry := slices.Clone(first), s.Now().Add(idempotency.Life)
		for _, r := range records {
			if !seen[r.ID] {
				seen[r.ID] = true
				writes = append(writes, &idempotency.Record{Scope: scope, Key: r.ID, ExpiresAt: expiry}, Append{s.Name, r.Data})
			}
		}
		return s.Store.Commit(ctx, writes...)
	})
}

// Read calls each for the batches of a span in order, until it returns false or the stream ends. It returns the
// position of the last batch that each was given.
func Read(
	ctx context.Context, from Source, stream string, span Span, each func(Batch) (more bool, err error),
) (int64, error) {
	for !span.Empty() {
		batches, err := from.Batches(ctx, stream, span, readBatches, readBytes)
		if err != nil || len(batches) == 0 {
			return span.After, err
		}
		for _, batch := range batches {
			if batch.Position != span.After+1 {
				return span.After, BatchError(stream, span.After+1, ErrMissing)
			}
			more, err := each(batch)
			if err != nil {
				return span.After, BatchError(stream, batch.Position, err)
			}
			if span.After++; !more {
				return span.After, nil
			}
		}
	}
	return span.After, nil
}

// BatchError adds to err which batch it is about.
func BatchError(stream string, position int64, err error) error {
	return fmt.Errorf("batch %d of the stream %q: %w", position, stream, err)
}
