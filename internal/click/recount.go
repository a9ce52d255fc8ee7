package click

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/lib/pace"
)

// Recount is the work that is left when links have moved away from an owner: to put back what cannot be subtracted.
// That is the visitors who have also visited links that stay, and the links that now make it into the trending lists.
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
	// NextRecount returns the oldest recount whose round is finished and has no PendingCopy, or nil.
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

func (a *Aggregator) recount(ctx context.Context, r Recount) error {
	check := func(ctx context.Context) error {
		round, err := a.Owners.RecountRound(ctx, r.Owner)
		if err == nil && round < r.Round {
			return errOvertaken
		}
		return err
	}
	days, today := dayRange{r.FirstDay, r.LastDay}, currentDaysOf(a.Clock)
	var (
		visitors rollup
		trending trendingLists
	)
	rested := time.Now()
	for link, err := range a.ClickedLinks(ctx, r.Owner) {
		if err == nil {
			err = a.recountLink(ctx, OfLink(link), r.Owner, days, today, &visitors, &trending)
		}
		if took := time.Since(rested); err == nil && took > recountSlice {
			pace.Wait(ctx, took)
			rested, err = time.Now(), check(ctx)
		}
		if err != nil {
			return err
		}
	}
	if err := a.addMissingVisitors(ctx, a.newPageWriter(r.Round, check), r.Owner, &visitors); err != nil {
		return err
	}
	if trending.day != 0 {
		if err := a.dropDeparted(ctx, &trending, r.Owner); err != nil {
			return err
		}
		if err := check(ctx); err != nil {
			return err
		}
		if _, err := a.Store.UpdateTrendingLists(ctx, []int64{r.Owner}, func(_ int64, old []byte) ([]byte, error) {
			return a.mergeTrending(r.Owner, &trending, old, nil, today)
		}); err != nil {
			return err
		}
	}
	return a.Owners.FinishRecount(ctx, r)
}

// dropDeparted takes the links out of some lists that have left their owner since they were read.
func (a *Aggregator) dropDeparted(ctx context.Context, trending *trendingLists, owner int64) (err error) {
	never := dayRange{lastQuarter.Day() - 1, lastQuarter.Day() - 1} // which only the open roll-up is read for
	for unit, list := range trending.lists {
		trending.full[unit] = false
		trending.lists[unit] = slices.DeleteFunc(list, func(l TrendingLink) (departed bool) {
			if err == nil {
				err = a.eachWithin(ctx, OfLink(l.Link), never, func(open *rollup) { departed = !open.countsFor(owner) })
			}
			return departed
		})
	}
	return err
}

// countsFor reports whether the open roll-up of one of an owner's links counts for that owner.
func (r *rollup) countsFor(owner int64) bool { return r.history.owner == 0 || r.history.owner == owner }

// recountLink adds a link's visitors and its recent clicks, unless its statistics have yet to come to the owner.
func (a *Aggregator) recountLink(
	ctx context.Context, link Subject, owner int64, days dayRange, today currentDays, visitors *rollup,
	trending *trendingLists,
) error {
	isOpen, isOwners := true, true
	return a.eachWithin(ctx, link, days, func(part *rollup) {
		if isOpen {
			isOpen, isOwners = false, part.countsFor(owner)
			if counts := part.inPages; isOwners && counts.day <= today.latest {
				counts.add(part.counters, today.latest)
				trending.offerAll(link, counts)
			}
		}
		for _, v := range part.days {
			if isOwners && days.first <= v.day && v.day <= days.last {
				visitors.visitorsOn(v.day).Merge(v.sketch)
			}
		}
	})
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
