package click

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"shortlist/internal/lib/pace"
)

// Recount is the work that is left when links have moved away from an owner, or have been reset: to put back what
// cannot be subtracted. That is the visitors who have also visited other links, and the links that now make it into the
// trending lists. AllOwners needs it only after a reset, and reads the owners in place of all links.
//
// It reads all of the owner's links, so it is done apart from the rounds, and once for any number of moves. It only
// adds to sets, so it does no harm to do it twice, or while clicks arrive. Nor does a further move disturb it:
// its pages have its own round, so that move's negative pages come after them, and another recount follows.
type Recount struct {
	Owner             int64
	Round             int64 // the latest in which links have left
	FirstDay, LastDay uint32
}

// RecountStore keeps at most one Recount for each owner.
type RecountStore interface {
	// AddRecount stores a recount, or widens the owner's stored one to include it.
	AddRecount(ctx context.Context, r Recount) error
	// NextRecount returns the oldest recount whose round is finished and has no PendingCopy, or nil. That of AllOwners
	// also waits for every other recount and every hand-over, so that the owners' roll-ups are complete.
	NextRecount(ctx context.Context) (*Recount, error)
	// FinishRecount deletes a recount, unless it has got a later Round.
	FinishRecount(ctx context.Context, r Recount) error
	// RecountRound returns the Round of an owner's recount, or 0.
	RecountRound(ctx context.Context, owner int64) (int64, error)
}

// recountSlice is how long a recount works before it rests for as long.
const recountSlice = 20 * time.Millisecond

// Recount does the recounts that are due.
func (a *Aggregator) Recount(ctx context.Context) error {
	for {
		r, err := a.Owners.NextRecount(ctx)
		if r == nil || err != nil {
			return err
		}
		if err := a.recount(ctx, *r); err != nil && !errors.Is(err, errOvertaken) {
			return fmt.Errorf("the statistics of owner %d: %w", r.Owner, err)
		}
	}
}

func (a *Aggregator) addRecount(ctx context.Context, owner, round int64, days dayRange) error {
	return a.Owners.AddRecount(ctx, Recount{owner, round, days.first, days.last})
}

// recounter collects what an owner still has.
type recounter struct {
	*Aggregator

	owner, round int64
	days         dayRange
	today        currentDays

	visitors rollup // only its days are used
	trending trendingLists
}

func (a *Aggregator) recount(ctx context.Context, r Recount) error {
	check := func(ctx context.Context) error {
		round, err := a.Owners.RecountRound(ctx, r.Owner)
		if err == nil && round < r.Round {
			return errOvertaken
		}
		return err
	}
	c := &recounter{
		Aggregator: a, owner: r.Owner, round: r.Round, days: dayRange{r.FirstDay, r.LastDay}, today: currentDaysOf(a.Clock),
	}
	sources, add := a.ClickedLinks, c.addLink
	if r.Owner == AllOwners {
		sources, add = a.knownOwners, c.addOwner
	}
	rested := time.Now()
	for id, err := range sources(ctx, r.Owner) {
		if err == nil {
			err = add(ctx, id)
		}
		if took := time.Since(rested); err == nil && took > recountSlice {
			pace.Wait(ctx, took)
			rested, err = time.Now(), check(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := a.addMissingVisitors(ctx, a.newPageWriter(r.Round, check), r.Owner, &c.visitors); err != nil {
		return err
	}
	if err := c.saveTrending(ctx); err != nil {
		return err
	}
	return a.Owners.FinishRecount(ctx, r)
}

// knownOwners is to AllOwners what ClickedLinks is to an owner.
func (a *Aggregator) knownOwners(ctx context.Context, _ int64) iter.Seq2[int64, error] {
	return func(yield func(int64, error) bool) {
		owners, err := a.Owners.KnownOwners(ctx)
		if err != nil {
			yield(0, err)
			return
		}
		slices.Values(owners)(func(owner int64) bool { return yield(owner, nil) })
	}
}

// addLink adds a link's visitors and its recent clicks, unless its statistics have yet to come to the owner.
func (c *recounter) addLink(ctx context.Context, link int64) error {
	isOpen, isOwners := true, true
	return c.eachWithin(ctx, OfLink(link), c.days, func(part *rollup) {
		if isOpen {
			isOpen, isOwners = false, c.owner == AllOwners || cmp.Or(part.history.owner, c.owner) == c.owner
			if counts := part.inPages; isOwners && counts.day <= c.today.latest {
				counts.add(part.counters, c.today.latest)
				c.trending.offerAll(OfLink(link), counts)
			}
		}
		for _, v := range part.days {
			if isOwners && c.days.has(v.day) {
				c.visitors.visitorsOn(v.day).Merge(v.sketch)
			}
		}
	})
}

// addOwner adds an owner's visitors and trending links, for AllOwners.
func (c *recounter) addOwner(ctx context.Context, owner int64) error {
	const daysPerRead = 64 // so that even the busiest owner's are read within the store's timeout
	for first := c.days.first; first <= c.days.last; first += daysPerRead {
		days := dayRange{first, min(first+daysPerRead-1, c.days.last)}
		if err := c.addVisitorsOfOwner(ctx, owner, days); err != nil {
			return err
		}
	}
	data, err := c.Store.TrendingLists(ctx, owner)
	if err != nil {
		return err
	}
	stored, err := readTrendingLists(data, c.today.latest)
	c.trending.offerStored(stored)
	return c.ignoreDamage(err, "the trending links of owner", owner)
}

// addVisitorsOfOwner also adds those who have left in a later round, since they may be on their way to an owner that
// has been read already. If a reset took them, AllOwners has a negative page that comes after this recount's pages.
func (c *recounter) addVisitorsOfOwner(ctx context.Context, owner int64, days dayRange) error {
	var log visitorLog
	err := c.eachWithin(ctx, OfOwner(owner), days, func(part *rollup) {
		part.history.negative = part.history.negative && part.history.round <= c.round
		for _, v := range part.days {
			if days.has(v.day) {
				log.add(part.history, v.day, v.sketch)
			}
		}
	})
	for day, v := range log.visitors() {
		c.visitors.visitorsOn(day).Merge(v.sketch)
	}
	return err
}

// saveTrending reads the links in the lists again, since they may have left or been reset meanwhile, and adds them to
// the stored lists. If that happens to a link during this step, it leaves the lists to the recount that follows.
func (c *recounter) saveTrending(ctx context.Context) error {
	links := slices.Concat(c.trending.lists[:]...)
	before, err := c.Owners.RecountRound(ctx, c.owner)
	if err != nil || len(links) == 0 || before < c.round {
		return err
	}
	c.days, c.trending = noDays, trendingLists{}
	for _, l := range links {
		if err := c.addLink(ctx, l.Link); err != nil {
			return err
		}
	}
	_, err = c.Store.UpdateTrendingLists(ctx, []int64{c.owner}, func(_ int64, old []byte) ([]byte, error) {
		if now, err := c.Owners.RecountRound(ctx, c.owner); now != before || err != nil {
			return old, err
		}
		return c.mergeTrending(c.owner, &c.trending, old, nil, c.today)
	})
	return err
}

// addMissingVisitors writes those of the visitors that an owner's roll-up lacks.
func (a *Aggregator) addMissingVisitors(ctx context.Context, w *pageWriter, owner int64, visitors *rollup) error {
	byDays := rollupsByDays{}
	byDays.add(visitors)
	for first, some := range byDays {
		var log visitorLog
		days := dayRange{first, first + mergedDays - 1}
		if err := a.eachWithin(ctx, OfOwner(owner), days, func(part *rollup) {
			for _, v := range part.days {
				log.add(part.history, v.day, v.sketch)
			}
		}); err != nil {
			return err
		}
		var missing rollup
		known := log.visitors()
		for _, v := range some.days {
			if s := v.sketch.Without(known[v.day].sketch); s.Count() > 0 {
				missing.days = append(missing.days, dayVisitors{v.day, s})
			}
		}
		if err := w.add(ctx, copyTarget{subject: OfOwner(owner)}, "recount", &days, &missing); err != nil {
			return err
		}
	}
	return w.flush(ctx)
}
