package click

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"shortlist/internal/lib/hll"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

const (
	// A round ends at about two million clicks, or at an hour's worth of one node's batches.
	maxRoundBytes   = 32 << 20
	maxRoundBatches = 9000
	// chunkClicks is how many clicks are sorted at a time.
	chunkClicks = 16384
	// deltasAhead is how many subjects are counted before the store is called, so that none of that work happens inside a
	// transaction.
	deltasAhead = 1024
)

// round is one round of aggregation: it collects the clicks of some batches, and then adds them to the stored roll-ups.
// It implements ledger.Processor.
type round struct {
	aggregator *Aggregator
	pacer      pace.Pacer

	batches, bytes, aggregated int
	// The clicks of each subject form a linked list in clicks, which starts at latest[subject]. The lists use indexes from
	// 1 in place of pointers, so the garbage collector need not scan them.
	clicks          [][]listedClick
	count           int32
	latest          map[Subject]int32
	referrers       []string
	referrerNumbers map[string]uint32 // each host's number in referrers, from 1

	trending map[int64]*trendingLists // by owner, of only this round's links
	renew    map[int64]bool           // by link
	days     currentDays              // set by Save

	chunkNumbers []int // maps a referrer's number in the round to its number in the current chunk

	// These buffers are reused from one subject to the next.
	open, chunk    rollup
	chunkReferrers []uint32
	visitors       []hll.EncodedHash
}

// listedClick is a click in two linked lists: its link's or destination's, and its owner's.
type listedClick struct {
	order    uint64 // that of its counter, without the referrer
	visitor  hll.EncodedHash
	referrer uint32
	previous [2]int32 // the previous click in each list, from 1; 0 ends the list
}

// blockBits sets the size of the blocks of round.clicks, which grows by whole blocks to avoid copying.
const blockBits = 10

func (r *round) at(i int32) *listedClick { return &r.clicks[(i-1)>>blockBits][(i-1)&(1<<blockBits-1)] }

// Add implements ledger.Processor.
func (r *round) Add(batch ledger.Batch) (bool, error) {
	err := readBatch(batch.Data, r.intern, func(e ledgerClick) {
		link, owner := OfLink(e.link), OfOwner(e.owner)
		click := listedClick{
			newCounter(e.quarter, e.dims, 0).order, e.visitor, e.referrer, [2]int32{r.latest[link], r.latest[owner]},
		}
		r.latest[link] = r.addClick(click)
		r.latest[owner], r.aggregated = r.count, r.aggregated+1
		if e.destination != 0 { // few clicks have one, so they are copied instead of having a third list
			destination := OfDestination(e.link, e.destination)
			click.previous[0] = r.latest[destination]
			r.latest[destination] = r.addClick(click)
		}
		if e.renew && !e.dims.isBot() {
			r.renew[e.link] = true
		}
		r.pacer.Step()
	})
	if errors.Is(err, ledger.ErrDamaged) {
		// These clicks cannot be recovered, and must not hold up all later ones.
		r.aggregator.reportDamage(ledger.BatchError(Stream, batch.Position, err))
		err = nil
	}
	r.batches, r.bytes = r.batches+1, r.bytes+len(batch.Data)
	return r.bytes < maxRoundBytes && r.batches < maxRoundBatches, err
}

func (r *round) addClick(click listedClick) int32 {
	if r.count++; int(r.count) > len(r.clicks)<<blockBits {
		r.clicks = append(r.clicks, make([]listedClick, 1<<blockBits))
	}
	*r.at(r.count) = click
	return r.count
}

// intern returns a host's number in r.referrers, adding it if it is new.
func (r *round) intern(host []byte) uint32 {
	number, ok := r.referrerNumbers[string(host)]
	if !ok {
		r.referrers = append(r.referrers, string(host))
		number = uint32(len(r.referrers))
		r.referrerNumbers[r.referrers[number-1]] = number
	}
	return number
}

// Save implements ledger.Processor. It updates the subjects in the order in which they are stored, so that neighbours
// share the database's pages.
func (r *round) Save(ctx context.Context, last int64) error {
	if err := r.passToHeirs(ctx, last); err != nil {
		return err
	}
	if len(r.renew) > 0 {
		if err := r.aggregator.Renew(ctx, slices.Sorted(maps.Keys(r.renew))); err != nil {
			return err
		}
	}
	r.days = currentDaysOf(r.aggregator.Clock)
	subjects := slices.AppendSeq(make([]Subject, 0, len(r.latest)), maps.Keys(r.latest))
	slices.SortFunc(subjects, func(a, b Subject) int {
		r.pacer.Step()
		return cmp.Compare(a, b)
	})
	r.chunkNumbers = make([]int, len(r.referrers)+1)
	r.chunkReferrers, r.visitors = make([]uint32, 0, chunkClicks), make([]hll.EncodedHash, 0, chunkClicks)
	var deltas []delta
	for len(subjects) > 0 {
		for len(deltas) < min(len(subjects), deltasAhead) {
			deltas = append(deltas, r.countClicks(subjects[len(deltas)]))
		}
		update := func(i int, open *OpenRollup) (*Page, error) {
			r.pacer.Yield()
			return r.update(ctx, subjects[i], open, &deltas[i], last)
		}
		done, err := r.aggregator.Store.UpdateOpenRollups(ctx, subjects[:len(deltas)], update)
		if err != nil {
			return err
		}
		subjects, deltas = subjects[done:], slices.Delete(deltas, 0, done)
		r.pacer.Yield()
	}
	return r.saveTrendingLists(ctx)
}

func (r *round) saveTrendingLists(ctx context.Context) error {
	for owners := slices.Sorted(maps.Keys(r.trending)); len(owners) > 0; r.pacer.Yield() {
		done, err := r.aggregator.Store.UpdateTrendingLists(ctx, owners, func(owner int64, old []byte) ([]byte, error) {
			stored, err := readTrendingLists(old, r.days.latest)
			err = r.aggregator.ignoreDamage(err, "the trending links of owner", owner)
			return r.trending[owner].mergeAndEncode(stored, r.days), err
		})
		if err != nil {
			return err
		}
		owners = owners[done:]
	}
	return nil
}

// delta is what a round adds to the roll-up of one subject.
type delta struct {
	rollup

	clicks, bots int64
}

// countClicks turns a subject's list of clicks into counters and visitors.
func (r *round) countClicks(subject Subject) (sum delta) {
	list := 1
	if subject.Link() != 0 {
		list = 0
	}
	chunk, used, visitors, day := &r.chunk, r.chunkReferrers, r.visitors[:0], uint32(0)
	addVisitors := func() {
		if len(visitors) > 0 {
			sum.visitorsOn(day).Add(visitors)
		}
		visitors = visitors[:0]
	}
	for next := r.latest[subject]; next != 0; {
		chunk.reset()
		used = used[:0]
		for ; next != 0 && len(chunk.counters) < chunkClicks; next = r.at(next).previous[list] {
			click := r.at(next)
			if click.referrer != 0 && r.chunkNumbers[click.referrer] == 0 {
				chunk.referrers, used = append(chunk.referrers, r.referrers[click.referrer-1]), append(used, click.referrer)
				r.chunkNumbers[click.referrer] = len(used)
			}
			c := counter{click.order | uint64(r.chunkNumbers[click.referrer]), 1}
			if chunk.counters = append(chunk.counters, c); c.dims().isBot() {
				sum.bots++
				continue
			}
			sum.clicks++
			if c.quarter().Day() != day {
				addVisitors()
				day = c.quarter().Day()
			}
			visitors = append(visitors, click.visitor)
		}
		for _, number := range used {
			r.chunkNumbers[number] = 0
		}
		addVisitors()
		sum.merge(chunk)
		r.pacer.Yield()
	}
	return sum
}

// update adds a delta to an open roll-up, unless that already includes the round, and returns any page that was split
// off.
func (r *round) update(
	ctx context.Context, subject Subject, open *OpenRollup, added *delta, last int64,
) (page *Page, _ error) {
	if err := r.aggregator.readOpenRollup(subject, open, &r.open); err != nil {
		return nil, err
	}
	isNew := open.Position < last // otherwise an earlier attempt at this round has stored it
	latest := added.counters[len(added.counters)-1].quarter()
	if isNew {
		r.open.merge(&added.rollup)
	}
	if subject.IsLink() {
		if err := r.offerToTrending(ctx, subject, open.Owner); err != nil {
			return nil, err
		}
	}
	if isNew {
		page = r.open.splitOffPage(latest)
		open.Clicks, open.Bots = open.Clicks+added.clicks, open.Bots+added.bots
		open.Position, open.Data = last, r.open.encode()
	}
	return page, nil
}

// offerToTrending offers the link whose roll-up is in r.open to the trending lists. It leaves out clicks that are dated
// in the future, by a clock that has since been corrected.
func (r *round) offerToTrending(ctx context.Context, link Subject, owner int64) (err error) {
	if r.open.inPages.day > r.days.latest {
		if r.open.inPages, err = r.aggregator.countPages(ctx, link, r.days.latest); err != nil {
			return err
		}
	}
	counts := r.open.inPages
	counts.add(r.open.counters, r.days.latest)
	for _, owner := range [...]int64{owner, AllOwners} {
		l := r.trending[owner]
		if l == nil {
			l = &trendingLists{}
			r.trending[owner] = l
		}
		for unit, clicks := range counts.clicks {
			l.offer(uint32(unit), counts.day, TrendingLink{int64(link), clicks})
		}
	}
	return nil
}
