package click

import "context"

// The roll-up of AllOwners is the total of the whole server, so that a report on that reads no owner's. It has every
// click that has been counted and not reset, and no move touches it.

// totalDelta adds up the deltas of a round's owners.
type totalDelta struct {
	sum delta
	// chunk collects the counters of many small owners, since merging costs as much for a few as for many.
	chunk   rollup
	numbers map[string]int // of the chunk's referrers
}

func (t *totalDelta) add(d *delta) {
	if len(t.chunk.counters) >= chunkClicks || len(t.chunk.referrers)+len(d.referrers) > maxReferrers {
		t.flush()
	}
	numbers := make([]int, len(d.referrers)+1)
	for i, host := range d.referrers {
		if numbers[i+1] = t.numbers[host]; numbers[i+1] == 0 {
			t.chunk.referrers = append(t.chunk.referrers, host)
			numbers[i+1], t.numbers[host] = len(t.chunk.referrers), len(t.chunk.referrers)
		}
	}
	for _, c := range d.counters {
		t.chunk.counters = append(t.chunk.counters, c.withDims(c.dims().withReferrer(numbers[c.dims().referrer()])))
	}
	for _, v := range d.days {
		t.sum.visitorsOn(v.day).Merge(v.sketch)
	}
	t.sum.clicks, t.sum.bots = t.sum.clicks+d.clicks, t.sum.bots+d.bots
}

func (t *totalDelta) flush() {
	t.sum.merge(&t.chunk)
	t.chunk.reset()
	clear(t.numbers)
}

// makeTotal adds the total up from the owners' roll-ups, in a store of a release that had none. It does that between
// two rounds, when they all have the same clicks, and no further round begins until it is done.
func (a *Aggregator) makeTotal(ctx context.Context) error {
	if a.hasTotal.Load() {
		return nil
	}
	between, err := a.Ledger.Round(ctx, Stream, Follower)
	if err != nil || !between.Empty() || between.After == 0 {
		return err
	}
	total := OfOwner(AllOwners)
	if exists, err := a.exists(ctx, total); exists || err != nil {
		a.hasTotal.Store(exists)
		return err
	}
	highest, err := a.Owners.HighestOwner(ctx)
	if err != nil {
		return err
	}
	copies, targets := make([]rollupCopy, highest), []copyTarget{{subject: total}}
	for i := range copies {
		copies[i] = rollupCopy{OfOwner(int64(i) + 1), targets}
	}
	w := a.newPageWriter(0, func(ctx context.Context) error { return a.checkRound(ctx, between) })
	if err := w.copyRollups(ctx, copies); err != nil {
		return err
	}
	if err := a.addInheritedClicks(ctx, w, highest, between.After); err != nil {
		return err
	}
	return a.create(ctx, total, between.After)
}
