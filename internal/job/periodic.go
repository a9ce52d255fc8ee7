package job

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/pace"
)

const (
	// batchInterval is how often work in batches looks for something to do.
	batchInterval = 2 * time.Second
	// batchRows is how many old rows one transaction deletes.
	batchRows = 500
)

// Periodic runs work that recurs, such as clean-ups. Such work finds out from the store what is left to do, so it needs
// no row in the table of jobs: it is not listed, it writes nothing while idle, and a crash loses nothing. After an
// error it is tried again at its next interval.
//
// Each method returns a function that does the work until its context ends. Package app gives it to a worker lease, so
// that one node runs it for all.
type Periodic struct {
	now      func() time.Time
	log      *slog.Logger
	turn     chan struct{} // is held during a batch and the rest that follows it
	failures atomic.Uint64
}

// NewPeriodic returns a Periodic whose Expire goes by the given clock.
func NewPeriodic(now func() time.Time, log *slog.Logger) *Periodic {
	return &Periodic{now: now, log: log, turn: make(chan struct{}, 1)}
}

// Failures returns how many runs have ended in an error.
func (p *Periodic) Failures() uint64 { return p.failures.Load() }

// Every calls run after each interval. The name says what it does, for the log.
func (p *Periodic) Every(name string, interval time.Duration, run func(context.Context) error) func(context.Context) {
	counted := func(ctx context.Context) error {
		err := run(ctx)
		if err != nil && ctx.Err() == nil {
			p.failures.Add(1)
		}
		return err
	}
	return func(ctx context.Context) {
		pace.Repeat(ctx, interval, counted, p.log.With("work", name), "periodic work has failed and will be tried again")
	}
}

// InBatches is Every for work that is done one short transaction at a time, until batch reports that there is no more.
// The batches of all such work take turns, and each is followed by a rest as long as itself. That leaves at least half
// of the store's time to requests.
func (p *Periodic) InBatches(name string, batch func(context.Context) (more bool, err error)) func(context.Context) {
	return p.Every(name, batchInterval, func(ctx context.Context) (err error) {
		for more := true; more && err == nil; {
			select {
			case p.turn <- struct{}{}:
			case <-ctx.Done():
				return ctx.Err()
			}
			start := time.Now()
			if more, err = batch(ctx); more {
				more = pace.Wait(ctx, time.Since(start))
			}
			<-p.turn
		}
		return err
	})
}

// Trim is InBatches for a function that is told how many rows it may delete at a time.
func (p *Periodic) Trim(name string, trim func(context.Context, int) (more bool, _ error)) func(context.Context) {
	return p.InBatches("trim "+name, func(ctx context.Context) (bool, error) { return trim(ctx, batchRows) })
}

// DropFunc deletes at most limit rows that date from before a time, and returns how many it has deleted.
type DropFunc func(ctx context.Context, before time.Time, limit int) (int, error)

// Expire is Trim for rows that are deleted once they have reached an age. Deleting a row is far quicker than the
// request that adds one, so it keeps up.
func (p *Periodic) Expire(name string, age time.Duration, drop DropFunc) func(context.Context) {
	return p.Trim(name, func(ctx context.Context, limit int) (bool, error) {
		dropped, err := drop(ctx, p.now().Add(-age), limit)
		return dropped == limit, err
	})
}
