package click

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

const (
	// batchInterval is how often clicks become a batch. A crash may lose one second of clicks, and this leaves most of
	// that second for the commit.
	batchInterval = 400 * time.Millisecond
	// maxBufferedClicks is how many clicks one interval may have. Further ones are dropped until the next.
	maxBufferedClicks = 250_000
	// maxHeaderBytes is how much of a User-Agent or Referer header is read.
	maxHeaderBytes = 512
	// MaxWaitingBytes is the usual limit on the batches that wait for the store: about four million clicks.
	MaxWaitingBytes = 64 << 20
)

// Queue carries batches to the ledger.
type Queue interface {
	SendClicks(ctx context.Context, r ledger.Record) error
}

// Recorder takes clicks, and appends them to the ledger in batches.
type Recorder struct {
	// Queue is optional, and must be set before use. It is tried first, and the ledger only if it fails. A batch has the
	// same ID on both paths, so it counts once even if it takes both.
	Queue Queue

	stream     ledger.Stream
	maxWaiting int
	idPrefix   string // random, so that the IDs of batches are unique among nodes

	mu      sync.Mutex
	buffer  *clickBuffer      // being filled
	waiting [][]ledger.Record // the batches of each interval
	bytes   int               // the size of the waiting batches

	encoding sync.Mutex // guards what follows
	encoder  *batchEncoder
	spare    *clickBuffer
	batches  int64

	sending sync.Mutex // held while the store is called

	recorded, dropped atomic.Uint64
}

// clickBuffer holds clicks as they arrived. Its elements have no pointers, so the garbage collector need not scan them.
type clickBuffer struct {
	clicks []bufferedClick
	text   []byte // each click's user agent and then its referrer
}

type bufferedClick struct {
	link, owner             int64
	addr                    [16]byte
	at                      int64 // in Unix milliseconds
	country                 geo.Country
	destination             uint16
	agentSize, referrerSize uint16
	renew, excluded         bool
}

// NewRecorder returns a recorder that keeps at most maxWaiting bytes of clicks while the store is unavailable.
func NewRecorder(
	store ledger.Store, salts SaltStore, locate geo.Locator, clock *clock.Clock, maxWaiting int,
) *Recorder {
	return &Recorder{
		stream: ledger.Stream{Store: store, Name: Stream, Now: clock.Latest}, maxWaiting: maxWaiting, idPrefix: rand.Text(),
		buffer: &clickBuffer{}, spare: &clickBuffer{}, encoder: &batchEncoder{salts: newSalts(salts, clock), locate: locate},
	}
}

// Record copies a click into a buffer. It keeps no reference to the strings, and never waits for the store.
func (r *Recorder) Record(c *Click) {
	userAgent := c.UserAgent[:min(len(c.UserAgent), maxHeaderBytes)]
	referrer := c.Referrer[:min(len(c.Referrer), maxHeaderBytes)]
	click := bufferedClick{
		c.Link, c.Owner, c.Addr.As16(), c.At.UnixMilli(), c.Country, c.Destination,
		uint16(len(userAgent)), uint16(len(referrer)), c.Renew, c.Excluded,
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.buffer.clicks) == maxBufferedClicks {
		r.dropped.Add(1)
		return
	}
	r.buffer.clicks = append(r.buffer.clicks, click)
	r.buffer.text = append(append(r.buffer.text, userAgent...), referrer...)
}

// Run makes batches and sends them until ctx ends. Call Flush afterwards, for the last clicks.
func (r *Recorder) Run(ctx context.Context, log *slog.Logger) {
	r.refreshSalts(ctx)
	// Batches are made even while the store hangs, because they take far less memory than buffered clicks.
	batched := make(chan struct{}, 1)
	go func() {
		defer close(batched)
		for pace.Wait(ctx, batchInterval) {
			r.makeBatches()
			select {
			case batched <- struct{}{}:
			default:
			}
		}
	}()
	warn := pace.OutageLog(ctx, log, "clicks are waiting for the store")
	for range batched {
		r.refreshSalts(ctx)
		warn(r.sendWaiting(ctx))
	}
}

// Flush returns once every click recorded so far has been sent. After an error, the unsent ones are kept for the next
// try.
func (r *Recorder) Flush(ctx context.Context) error {
	r.refreshSalts(ctx)
	r.makeBatches()
	return r.sendWaiting(ctx)
}

func (r *Recorder) refreshSalts(ctx context.Context) {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.encoder.salts.refresh(ctx)
}

// makeBatches turns the buffered clicks into batches that wait for the store.
func (r *Recorder) makeBatches() {
	r.encoding.Lock()
	defer r.encoding.Unlock()
	r.mu.Lock()
	buffer := r.buffer
	r.buffer = r.spare
	r.mu.Unlock()

	count := uint64(len(buffer.clicks))
	if count == 0 {
		r.spare = &clickBuffer{} // frees the memory that a burst took
		return
	}
	var batches []ledger.Record
	for _, data := range r.encoder.encode(buffer) {
		r.batches++
		batches = append(batches, ledger.Record{ID: r.idPrefix + strconv.FormatInt(r.batches, 36), Data: data})
	}
	clear(buffer.clicks)
	r.spare = &clickBuffer{buffer.clicks[:0], buffer.text[:0]}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bytes+sizeOf(batches) > r.maxWaiting {
		r.dropped.Add(count)
		return
	}
	r.waiting, r.bytes = append(r.waiting, batches), r.bytes+sizeOf(batches)
	r.recorded.Add(count)
}

// sendWaiting sends the waiting batches in order. One that fails keeps its ID, so that it counts once even if its
// commit did succeed.
func (r *Recorder) sendWaiting(ctx context.Context) error {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.mu.Lock()
	intervals := r.waiting
	r.mu.Unlock()
	for i, batches := range intervals {
		if err := ctx.Err(); err != nil {
			return err
		}
		unsent := batches
		for r.Queue != nil && len(unsent) > 0 && r.Queue.SendClicks(ctx, unsent[0]) == nil {
			unsent = unsent[1:]
		}
		if len(unsent) > 0 {
			if err := r.stream.Append(ctx, unsent...); err != nil {
				return err
			}
		}
		r.mu.Lock()
		intervals[i], r.waiting[0] = nil, nil
		r.waiting, r.bytes = r.waiting[1:], r.bytes-sizeOf(batches)
		r.mu.Unlock()
	}
	return nil
}

func sizeOf(batches []ledger.Record) (size int) {
	for _, batch := range batches {
		size += len(batch.Data)
	}
	return size
}

// RecorderStats holds the figures for a recorder's metrics.
type RecorderStats struct {
	Recorded, Dropped uint64 // clicks since the start
	WaitingBytes      uint64
}

// Stats returns the recorder's current figures.
func (r *Recorder) Stats() RecorderStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return RecorderStats{r.recorded.Load(), r.dropped.Load(), uint64(r.bytes)}
}
