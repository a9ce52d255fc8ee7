package click

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

// IndexFollower is the name under which the Index follows the ledger.
const IndexFollower = "index"

const (
	// Limits on one round of the index. A round is also the least that is trimmed.
	maxIndexBytes   = 8 << 20
	maxIndexBatches = 1024
	// rowBytes is about what PostgreSQL takes for a row and its indexes, beside its data. SQLite takes less.
	rowBytes = 120
	// A round costs a row for each owner, however many clicks each has. So one with many owners is followed by a rest.
	fewOwners    = 16
	restPerOwner = time.Millisecond
	maxRest      = 10 * time.Second
	// A new reader skips the last part of each limit. If it began with the very oldest click, then on a server that is at
	// a limit, Trim would overtake it within seconds.
	marginParts  = 32
	maxAgeMargin = 10 * time.Minute
)

// IndexEntry lists the batches of one round that have clicks of an owner, or of AllOwners.
type IndexEntry struct {
	Owner     int64
	LastClick Offset
	Data      []byte // for each batch, three uvarints: its position, its size, and how many of its clicks are the owner's
}

// IndexRound is what one round adds to the index.
type IndexRound struct {
	Position int64 // of its last batch
	At       time.Time
	Bytes    int64 // that its batches and entries take
	Entries  []IndexEntry
}

// IndexStore keeps the ledger of clicks, and its index by owner.
type IndexStore interface {
	ledger.Store

	// AddIndexRound stores a round. Storing it again changes nothing.
	AddIndexRound(ctx context.Context, round IndexRound) error
	// ClickPositions returns the position of the last batch that is indexed, and of the last in the ledger.
	ClickPositions(ctx context.Context) (indexed, head int64, _ error)
	// IndexEntries returns the first, or the latest, of an owner's entries whose LastClick is in (after, last].
	IndexEntries(ctx context.Context, owner int64, after, last Offset, latest bool, limit int) ([]IndexEntry, error)
	// BatchesAt returns those of a stream's batches at some positions that are still kept, in order.
	BatchesAt(ctx context.Context, stream string, positions []int64) ([]ledger.Batch, error)
	// BatchChecksum returns the checksum of a stream's batch, or 0 if that is not kept.
	BatchChecksum(ctx context.Context, stream string, position int64) (uint32, error)
	// LastRoundToTrim returns the position of the last round that is no later than a time, or that does not fit in
	// maxBytes with those after it, or 0. It leaves out any that a follower has not finished.
	LastRoundToTrim(ctx context.Context, before time.Time, maxBytes int64) (int64, error)
	// TrimClicks deletes a part of the rounds up to a position, and a round's entries before its batches.
	TrimClicks(ctx context.Context, through int64, limit int) (more bool, _ error)
	// LastTrimmedClick returns the highest LastClick of an owner's entries that have been deleted, or 0.
	LastTrimmedClick(ctx context.Context, owner int64) (Offset, error)
}

// Index records which of the ledger's batches have clicks of which owner, so that RawClicks fetches no others. It also
// trims the ledger.
type Index struct {
	store    IndexStore
	clock    *clock.Clock
	maxAge   time.Duration
	maxBytes int64

	turn      chan struct{} // is held during a round, and guards restUntil
	restUntil time.Time
}

// NewIndex returns an index whose Trim keeps clicks up to an age, and a size in all.
func NewIndex(store IndexStore, clock *clock.Clock, maxAge time.Duration, maxBytes int64) *Index {
	return &Index{store: store, clock: clock, maxAge: maxAge, maxBytes: maxBytes, turn: make(chan struct{}, 1)}
}

// MaxAge returns how long clicks are kept, unless they take too much room.
func (x *Index) MaxAge() time.Duration { return x.maxAge }

// Update indexes the next batches, if there are any, and reports whether there may be more. Any node may call it.
func (x *Index) Update(ctx context.Context) (more bool, _ error) {
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if time.Now().Before(x.restUntil) {
		return false, nil
	}
	r := indexRound{index: x, entries: map[int64]*IndexEntry{}}
	_, more, err := ledger.Stream{Store: x.store, Name: Stream}.Follow(ctx, IndexFollower, &r)
	if !more && err == nil { // a reader that has given up on a long round must not keep the worker from doing it
		x.restUntil = time.Now().Add(min(time.Duration(len(r.entries)-fewOwners)*restPerOwner, maxRest))
	}
	return more, err
}

// Trim deletes some of the clicks that are too old or too many, and reports whether there may be more.
func (x *Index) Trim(ctx context.Context, limit int) (more bool, _ error) {
	through, err := x.store.LastRoundToTrim(ctx, x.clock.Trusted().Add(-x.maxAge), x.maxBytes)
	if through == 0 || err != nil {
		return false, err
	}
	return x.store.TrimClicks(ctx, through, limit)
}

// start returns the offset after which a reader without a cursor begins.
func (x *Index) start(ctx context.Context) (Offset, error) {
	age, bytes := x.maxAge-min(x.maxAge/marginParts, maxAgeMargin), x.maxBytes-x.maxBytes/marginParts
	skipped, err := x.store.LastRoundToTrim(ctx, x.clock.Trusted().Add(-age), bytes)
	return EndOf(skipped), err
}

// indexRound is the ledger.Processor of one round of an Index.
type indexRound struct {
	index          *Index
	pacer          pace.Pacer
	entries        map[int64]*IndexEntry // by owner
	batches, bytes int
}

// Add implements ledger.Processor.
func (r *indexRound) Add(batch ledger.Batch) (bool, error) {
	type found struct{ clicks, lastNumber int }
	all, byOwner := &found{}, map[int64]*found{}
	byOwner[AllOwners] = all
	err := readListed(batch.Data, func([]byte) uint32 { return 0 }, func(number int, e ledgerClick) {
		f := byOwner[e.owner]
		if f == nil {
			f = &found{}
			byOwner[e.owner] = f
		}
		*f, *all = found{f.clicks + 1, number}, found{all.clicks + 1, number}
		r.pacer.Step()
	})
	if errors.Is(err, ledger.ErrDamaged) { // which the aggregator reports
		byOwner, err = nil, nil
	}
	for owner, f := range byOwner {
		if f.clicks == 0 {
			continue
		}
		if r.entries[owner] == nil {
			r.entries[owner] = &IndexEntry{Owner: owner}
		}
		r.entries[owner].add(indexedBatch{batch.Position, len(batch.Data), f.clicks}, f.lastNumber)
	}
	r.batches, r.bytes = r.batches+1, r.bytes+rowBytes+len(batch.Data)
	return r.bytes < maxIndexBytes && r.batches < maxIndexBatches, err
}

// Save implements ledger.Processor.
func (r *indexRound) Save(ctx context.Context, last int64) error {
	round := IndexRound{Position: last, At: r.index.clock.Latest(), Bytes: int64(r.bytes + rowBytes)}
	for _, owner := range slices.Sorted(maps.Keys(r.entries)) {
		round.Entries = append(round.Entries, *r.entries[owner])
		round.Bytes += int64(rowBytes + len(r.entries[owner].Data))
	}
	return r.index.store.AddIndexRound(ctx, round)
}

// readListed is readBatch for the clicks that RawClicks lists, each with its number in the batch. It takes any batch of
// the stream, also one without clicks.
func readListed(sealed []byte, intern func(host []byte) uint32, each func(number int, e ledgerClick)) error {
	if !slices.Contains(clickVersions, ledger.VersionOf(sealed)) {
		return nil
	}
	number := 0
	return readBatch(sealed, intern, func(e ledgerClick) {
		if !e.excluded {
			each(number, e)
		}
		number++
	})
}

// indexedBatch is one batch of an IndexEntry.
type indexedBatch struct {
	position     int64
	size, clicks int
}

func (e *IndexEntry) add(b indexedBatch, lastNumber int) {
	e.LastClick = offsetOf(b.position, lastNumber)
	for _, field := range [...]uint64{uint64(b.position), uint64(b.size), uint64(b.clicks)} {
		e.Data = binary.AppendUvarint(e.Data, field)
	}
}

// batchesOf returns the batches of some entries, in the same order.
func batchesOf(entries []IndexEntry) (batches []indexedBatch, _ error) {
	for _, e := range entries {
		in := ledger.NewReader(e.Data)
		for in.More() {
			batches = append(batches, indexedBatch{int64(in.Uvarint()), int(in.Uvarint()), int(in.Uvarint())})
		}
		if err := in.Close(); err != nil {
			return nil, fmt.Errorf("the index of the clicks of owner %d: %w", e.Owner, err)
		}
	}
	return batches, nil
}
