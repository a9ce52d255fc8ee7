package click

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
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

	span                       ledger.Span
	batches, bytes, aggregated int
	// The clicks of each subject form a linked list in clicks, which starts at its tally. The lists use indexes from 1 in
	// place of pointers, so the garbage collector need not scan them.
	clicks          [][]listedClick
	count           int32
	earliest        int64 // the time of the earliest click, in Unix milliseconds
	tallies         []tally
	tallyIndex      map[Subject]int32
	referrers       []string
	referrerNumbers map[string]uint32 // each host's number in referrers, from 1

	moves    map[int64]*Move          // by link
	resets   map[int64]Reset          // by link
	emptied  map[int64]int64          // by link, whom the clicks counted for that a reset has taken from it
	departed map[int64][]int64        // by owner, the links that have moved away or been emptied, in order
	trending map[int64]*trendingLists // by owner, of only this round's links
	renew    map[int64]bool           // by link
	days     currentDays              // set by Save

	chunkNumbers []int // maps a referrer's number in the round to its number in the current chunk

	// These buffers are reused from one subject to the next.
	open, chunk    rollup
	chunkReferrers []uint32
	visitors       []hll.EncodedHash
}

func (a *Aggregator) newRound() *round {
	return &round{
		aggregator: a, earliest: math.MaxInt64, tallyIndex: map[Subject]int32{}, referrerNumbers: map[string]uint32{},
		moves: map[int64]*Move{}, resets: map[int64]Reset{}, emptied: map[int64]int64{}, departed: map[int64][]int64{},
		trending: map[int64]*trendingLists{}, renew: map[int64]bool{},
	}
}

// tally is what a round has for one subject.
type tally struct {
	subject Subject
	// owner is whom a link's clicks count for. It is the first owner that the round names, until settleOwner knows better.
	owner  int64
	latest int32 // the start of its list of clicks
}

// listedClick is a click in a linked list: first in its link's or destination's, and then in its owner's.
type listedClick struct {
	order    uint64 // that of its counter, with the time within the quarter, in timeSteps, in place of the referrer
	visitor  hll.EncodedHash
	referrer uint32
	tally    int32 // the index of its link's or destination's, or dropped
	previous int32 // the previous click in the list, from 1; 0 ends the list
}

const (
	// timeStep is in milliseconds, and is as fine as a listedClick has room for.
	timeStep = 16
	// dropped marks a click from before a reset, which is in no list.
	dropped = -1
)

// time returns when the click was made, in Unix milliseconds, rounded down to a timeStep.
func (c *listedClick) time() int64 {
	return int64(c.order>>dimensionBits)*quarterMillis + int64(dimensions(c.order).referrer())*timeStep
}

// blockBits sets the size of the blocks of round.clicks, which grows by whole blocks to avoid copying.
const blockBits = 10

func (r *round) at(i int32) *listedClick { return &r.clicks[(i-1)>>blockBits][(i-1)&(1<<blockBits-1)] }

// Add implements ledger.Processor.
func (r *round) Add(batch ledger.Batch) (bool, error) {
	if r.batches == 0 {
		r.span.After = batch.Position - 1
	}
	var err error
	switch ledger.VersionOf(batch.Data) {
	case movesVersion:
		err = readMoves(batch.Data, r.addMove)
	case resetVersion:
		err = r.addReset(batch.Data)
	default:
		err = readBatch(batch.Data, r.intern, r.addClick)
	}
	if errors.Is(err, ledger.ErrDamaged) {
		// These clicks cannot be recovered, and must not hold up all later ones.
		r.aggregator.reportDamage(ledger.BatchError(Stream, batch.Position, err))
		err = nil
	}
	r.batches, r.bytes = r.batches+1, r.bytes+len(batch.Data)
	return r.bytes < maxRoundBytes && r.batches < maxRoundBatches && len(r.moves)+len(r.resets) < maxRoundMoves, err
}

func (r *round) addClick(e ledgerClick) {
	if r.pacer.Step(); e.renew && !e.dims.isBot() {
		r.renew[e.link] = true
	}
	if e.excluded {
		return
	}
	order := newCounter(e.quarter(), e.dims, 0).order | uint64(e.at%quarterMillis/timeStep)
	click := listedClick{order: order, visitor: e.visitor, referrer: e.referrer}
	r.addToList(r.tallyOf(OfLink(e.link), e.owner), click)
	if e.destination != 0 {
		r.addToList(r.tallyOf(OfDestination(e.link, e.destination), 0), click)
	}
	r.aggregated, r.earliest = r.aggregated+1, min(r.earliest, e.at)
}

// tallyOf returns the index of a subject's tally, which it adds with the owner if it is new.
func (r *round) tallyOf(subject Subject, owner int64) int32 {
	i, found := r.tallyIndex[subject]
	if !found {
		i, r.tallies = int32(len(r.tallies)), append(r.tallies, tally{subject: subject, owner: owner})
		r.tallyIndex[subject] = i
	}
	return i
}

func (r *round) addToList(tally int32, click listedClick) {
	if r.count++; int(r.count) > len(r.clicks)<<blockBits {
		r.clicks = append(r.clicks, make([]listedClick, 1<<blockBits))
	}
	click.tally, click.previous = tally, r.tallies[tally].latest
	*r.at(r.count), r.tallies[tally].latest = click, r.count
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

// Save implements ledger.Processor. Links come first, since their roll-ups say which owner their clicks count for.
func (r *round) Save(ctx context.Context, last int64) error {
	if len(r.renew) > 0 {
		if err := r.aggregator.Renew(ctx, slices.Sorted(maps.Keys(r.renew))); err != nil {
			return err
		}
	}
	if err := r.addResetDestinations(ctx); err != nil {
		return err
	}
	if err := r.dropResetClicks(ctx); err != nil {
		return err
	}
	r.span.Last, r.days = last, currentDaysOf(r.aggregator.Clock)
	r.chunkNumbers = make([]int, len(r.referrers)+1)
	r.chunkReferrers, r.visitors = make([]uint32, 0, chunkClicks), make([]hll.EncodedHash, 0, chunkClicks)
	links := len(r.tallies)
	if err := r.saveRollups(ctx, 0, func(t *tally) delta { return r.countClicks(t.latest) }); err != nil {
		return err
	}
	// A later round may have changed whom the links count for.
	if err := r.aggregator.checkRound(ctx, r.span); err != nil {
		return err
	}
	heirs, err := r.aggregator.findHeirs(ctx, r.owners(), last)
	if err != nil {
		return err
	}
	if err := r.copyMovedLinks(ctx, heirs); err != nil {
		return err
	}
	if err := r.subtractResetLinks(ctx, heirs); err != nil {
		return err
	}
	if err := r.saveOwners(ctx, links, heirs); err != nil {
		return err
	}
	for owner := range heirs {
		delete(r.trending, owner)
	}
	return r.saveTrendingLists(ctx)
}

// saveOwners follows the saving of the first tallies, which are those of links and destinations.
func (r *round) saveOwners(ctx context.Context, links int, heirs heirs) error {
	total := totalDelta{numbers: map[string]int{}}
	total.add(new(r.countClicks(r.listByOwner(links, heirs))))
	r.tallyOf(OfOwner(AllOwners), 0) // which sorts after every owner
	return r.saveRollups(ctx, links, func(t *tally) delta {
		if t.subject == OfOwner(AllOwners) {
			total.flush()
			return total.sum
		}
		d := r.countClicks(t.latest)
		total.add(&d)
		return d
	})
}

// owners returns the owners that the round's links have, before it or after.
func (r *round) owners() []int64 {
	owners := map[int64]bool{}
	for _, t := range r.tallies {
		owners[t.owner] = true
	}
	for _, m := range r.moves {
		owners[m.To] = true
	}
	delete(owners, 0)
	return slices.Collect(maps.Keys(owners))
}

// listByOwner takes the clicks out of the lists of the first tallies, and puts those of links into their owners' lists.
// It returns the list of those that count for nobody.
func (r *round) listByOwner(links int, heirs heirs) (ownerless int32) {
	const skipped, noOwner = -1, -2
	owners := make([]int32, links) // the index of each tally's owner's
	for i := range owners {
		switch t := r.tallies[i]; {
		case !t.subject.IsLink() || t.latest == 0:
			owners[i] = skipped
		case heirs.of(t.owner) == nobody:
			owners[i] = noOwner
		default:
			owners[i] = r.tallyOf(OfOwner(heirs.of(t.owner)), 0)
		}
		r.pacer.Step()
	}
	for i := int32(1); i <= r.count; i++ {
		switch click := r.at(i); {
		case click.tally == dropped || owners[click.tally] == skipped:
		case owners[click.tally] == noOwner:
			click.previous, ownerless = ownerless, i
		default:
			owner := &r.tallies[owners[click.tally]]
			click.previous, owner.latest = owner.latest, i
		}
		r.pacer.Step()
	}
	return ownerless
}

// saveRollups updates the subjects of the tallies from an index on, with the deltas that count returns. It goes in the
// order in which the subjects are stored, so that neighbours share the database's pages.
func (r *round) saveRollups(ctx context.Context, from int, count func(*tally) delta) error {
	subjects := make([]Subject, 0, len(r.tallies)-from)
	for _, t := range r.tallies[from:] {
		subjects = append(subjects, t.subject)
	}
	slices.SortFunc(subjects, func(a, b Subject) int {
		r.pacer.Step()
		return cmp.Compare(a, b)
	})
	var deltas []delta
	for len(subjects) > 0 {
		for len(deltas) < min(len(subjects), deltasAhead) {
			t := &r.tallies[r.tallyIndex[subjects[len(deltas)]]]
			deltas = append(deltas, count(t))
			deltas[len(deltas)-1].tally = t
		}
		update := func(i int, open *OpenRollup) (*Page, error) {
			r.pacer.Yield()
			return r.update(ctx, open, &deltas[i])
		}
		done, err := r.aggregator.Store.UpdateOpenRollups(ctx, subjects[:len(deltas)], update)
		if err != nil {
			return err
		}
		subjects, deltas = subjects[done:], slices.Delete(deltas, 0, done)
		r.pacer.Yield()
	}
	return nil
}

func (r *round) saveTrendingLists(ctx context.Context) error {
	for owner := range r.departed {
		r.trendingOf(owner)
	}
	for owners := slices.Sorted(maps.Keys(r.trending)); len(owners) > 0; r.pacer.Yield() {
		done, err := r.aggregator.Store.UpdateTrendingLists(ctx, owners, func(owner int64, old []byte) ([]byte, error) {
			// Lists keep each link's highest count, so a node that wakes up late would undo a later round's reset.
			if owner == owners[0] {
				if err := r.aggregator.checkRound(ctx, r.span); err != nil {
					return nil, err
				}
			}
			return r.aggregator.mergeTrending(owner, r.trending[owner], old, r.departed[owner], r.days)
		})
		if err != nil {
			return err
		}
		owners = owners[done:]
	}
	return nil
}

func (r *round) trendingOf(owner int64) *trendingLists {
	if r.trending[owner] == nil {
		r.trending[owner] = &trendingLists{}
	}
	return r.trending[owner]
}

// delta is what a round adds to the roll-up of one subject.
type delta struct {
	rollup

	clicks, bots int64
	tally        *tally
}

// countClicks turns a list of clicks into counters and visitors.
func (r *round) countClicks(next int32) (sum delta) {
	chunk, used, visitors, day := &r.chunk, r.chunkReferrers, r.visitors[:0], uint32(0)
	addVisitors := func() {
		if len(visitors) > 0 {
			sum.visitorsOn(day).Add(visitors)
		}
		visitors = visitors[:0]
	}
	for next != 0 {
		chunk.reset()
		used = used[:0]
		for ; next != 0 && len(chunk.counters) < chunkClicks; next = r.at(next).previous {
			click := r.at(next)
			if click.referrer != 0 && r.chunkNumbers[click.referrer] == 0 {
				chunk.referrers, used = append(chunk.referrers, r.referrers[click.referrer-1]), append(used, click.referrer)
				r.chunkNumbers[click.referrer] = len(used)
			}
			c := counter{click.order&^uint64(referrerPart) | uint64(r.chunkNumbers[click.referrer]), 1}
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
func (r *round) update(ctx context.Context, open *OpenRollup, added *delta) (page *Page, _ error) {
	t := added.tally
	if t.subject == OfOwner(AllOwners) && open.Position == 0 && r.span.After > 0 {
		return nil, nil // the store had clicks before it had a total; see makeTotal
	}
	if err := r.aggregator.decode(t.subject, open.Data, &r.open); err != nil {
		return nil, err
	}
	isNew := open.Position < r.span.Last // otherwise an earlier attempt at this round has stored it
	if isNew {
		page = r.startAfresh(t.subject, open)
	}
	latest, hasClicks := QuarterHour(0), len(added.counters) > 0
	if isNew && hasClicks {
		latest = added.counters[len(added.counters)-1].quarter()
		r.open.merge(&added.rollup)
	}
	if t.subject.IsLink() {
		if err := r.offerToTrending(ctx, t.subject, r.settleOwner(t, isNew)); err != nil {
			return nil, err
		}
		if r.open.history.round == r.span.Last { // by this attempt at the round, or by an earlier one
			r.emptied[t.subject.Link()] = t.owner
		}
	}
	switch {
	case !isNew:
		return nil, nil
	case r.open.history.round == r.span.Last: // a page of this round would be taken for one from before the reset
	case r.departed[t.subject.owner()] != nil:
		page = r.open.closeRound(r.span.Last)
	case hasClicks:
		page = r.open.splitOffPage(latest)
	}
	open.Clicks, open.Bots = open.Clicks+added.clicks, open.Bots+added.bots
	open.Position, open.Data = r.span.Last, r.open.encode()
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
	if counts.day != 0 {
		r.trendingOf(owner).offerAll(link, counts)
		r.trendingOf(AllOwners).offerAll(link, counts)
	}
	return nil
}
