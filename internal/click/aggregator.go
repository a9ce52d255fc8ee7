package click

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

// Follower is the name under which the aggregator follows the ledger.
const Follower = "rollups"

// FollowUpInterval is how often CopyPending, HandOver and Recount should be called.
const FollowUpInterval = time.Second

// The work of a round depends on how many links have clicks, and hardly on how many each has. So after a round the
// aggregator pauses for a multiple of the time that the round took. Under load the next round is then larger, and
// cheaper for each click.
const (
	pauseFactor = 12
	minPause    = 400 * time.Millisecond
	maxPause    = 20 * time.Second
	// maxPausePerSubject keeps the pause short after a small round that was slow, which is a sign of a slow disk and not
	// of load.
	maxPausePerSubject = 2 * time.Millisecond
	// maxLag shortens a pause so that, together with the rounds before and after it, it takes at most this long.
	maxLag = 45 * time.Second
)

// AggregatorConfig holds the dependencies of an Aggregator.
type AggregatorConfig struct {
	Ledger ledger.Store
	Store  AggregateStore
	Owners OwnerStore
	// ClickedLinks yields the IDs of an owner's links that may have clicks, those in the bin included.
	ClickedLinks func(ctx context.Context, owner int64) iter.Seq2[int64, error]
	// Renew extends the expiry of links. It is called before the clicks that asked for that are counted.
	Renew func(ctx context.Context, links []int64) error
	Clock *clock.Clock
	Log   *slog.Logger
}

// Aggregator adds the clicks in the ledger to roll-ups and trending lists.
type Aggregator struct {
	AggregatorConfig

	stream ledger.Stream

	aggregated, damaged atomic.Uint64
	hasTotal            atomic.Bool // see makeTotal
	// caughtUpAt is a time, in Unix nanoseconds, at which the ledger held only clicks that are counted by now.
	// It is 0 outside Run.
	caughtUpAt atomic.Int64
}

// NewAggregator returns an aggregator that does nothing until Run or Aggregate is called.
func NewAggregator(c AggregatorConfig) *Aggregator {
	return &Aggregator{AggregatorConfig: c, stream: ledger.Stream{Store: c.Ledger, Name: Stream}}
}

// Run aggregates until ctx ends. Clicks that are left stay in the ledger for the next start.
func (a *Aggregator) Run(ctx context.Context) {
	a.caughtUpAt.Store(time.Now().UnixNano())
	defer a.caughtUpAt.Store(0)
	warn := pace.OutageLog(ctx, a.Log, "statistics are falling behind")
	for pause := time.Duration(0); pace.Wait(ctx, pause); {
		start := time.Now()
		subjects, err := a.aggregate(ctx)
		took := time.Since(start)
		pause = max(minPause, min(pauseFactor*took, time.Duration(subjects)*maxPausePerSubject, maxPause, maxLag-2*took))
		if warn(err); err != nil {
			pause = time.Second
		}
	}
}

// Aggregate counts all clicks that are in the ledger now.
func (a *Aggregator) Aggregate(ctx context.Context) error {
	_, err := a.aggregate(ctx)
	return err
}

func (a *Aggregator) aggregate(ctx context.Context) (subjects int, _ error) {
	for behind := true; behind; {
		start := time.Now()
		r, span, more := a.newRound(), ledger.Span{}, false
		err := a.makeTotal(ctx)
		if err == nil {
			span, more, err = a.stream.Follow(ctx, Follower, r)
		}
		if errors.Is(err, errOvertaken) {
			continue
		} else if err != nil {
			return subjects, err
		}
		if behind = more; !behind {
			a.caughtUpAt.Store(start.UnixNano())
		}
		if !span.Empty() {
			subjects += len(r.tallies)
			a.aggregated.Add(uint64(r.aggregated))
		}
	}
	return subjects, nil
}

// errOvertaken ends some work that another node has finished meanwhile.
var errOvertaken = errors.New("another node has done this work")

// checkRound returns errOvertaken unless the follower's round is still this one.
func (a *Aggregator) checkRound(ctx context.Context, round ledger.Span) error {
	stored, err := a.Ledger.Round(ctx, Stream, Follower)
	if err == nil && stored != round {
		return errOvertaken
	}
	return err
}

// decode reads an open roll-up or a page into r. If the data is damaged, it reports that and leaves r empty.
func (a *Aggregator) decode(subject Subject, data []byte, r *rollup) (err error) {
	if r.reset(); len(data) > 0 {
		if err = readRollup(data, r); err != nil {
			r.reset()
		}
	}
	return a.ignoreDamage(err, "the roll-up of subject", int64(subject))
}

// ignoreDamage adds to an error what it is about. An error for damaged data is logged and dropped, because it must not
// stop aggregation.
func (a *Aggregator) ignoreDamage(err error, what string, id int64) error {
	if err == nil {
		return nil
	}
	if err = fmt.Errorf("%s %d: %w", what, id, err); !errors.Is(err, ledger.ErrDamaged) {
		return err
	}
	a.reportDamage(err)
	return nil
}

func (a *Aggregator) reportDamage(err error) {
	a.damaged.Add(1)
	a.Log.Error("some clicks are lost to damage in the store", "error", err)
}

// AggregatorStats holds the figures for an aggregator's metrics.
type AggregatorStats struct {
	Aggregated uint64        // clicks since the start
	Damaged    uint64        // batches and roll-ups that could not be read
	Lag        time.Duration // the longest that a click may have waited; 0 on a node that does not aggregate
}

// Stats returns the aggregator's current figures.
func (a *Aggregator) Stats() AggregatorStats {
	stats := AggregatorStats{Aggregated: a.aggregated.Load(), Damaged: a.damaged.Load()}
	if caughtUp := a.caughtUpAt.Load(); caughtUp != 0 {
		stats.Lag = time.Since(time.Unix(0, caughtUp))
	}
	return stats
}
