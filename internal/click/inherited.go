package click

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"shortlist/internal/lib/ledger"
)

// Release 1 gave a deleted user's links to an heir, but left their clicks in the deleted user's roll-up, and did not
// record the heir. A move takes all of a link's clicks from its owner, who must therefore have them. So each owner is
// given, once, the clicks that their links have and they lack.

// addInheritedClicks does that, between two rounds. It reads no link unless there is such a deleted user.
func (a *Aggregator) addInheritedClicks(ctx context.Context, w *pageWriter, highestOwner, position int64) error {
	owners, err := a.Owners.KnownOwners(ctx)
	quarters := map[QuarterHour]bool{}
	for id := int64(1); id <= highestOwner && err == nil; id++ {
		if _, known := slices.BinarySearch(owners, id); !known {
			err = a.eachPart(ctx, OfOwner(id), func(_ int64, _ int, part *rollup) error {
				for counters := range byQuarter(part.counters) {
					quarters[counters[0].quarter()] = true
				}
				return nil
			})
		}
	}
	if err != nil || len(quarters) == 0 {
		return err
	}
	a.Log.Info("adding inherited links' clicks to their owners' statistics, which an upgrade needs only once")
	links, err := a.linksByOwner(ctx, owners, position)
	for i := 0; i < len(owners) && err == nil; i++ {
		var lacking rollupsByDays
		if lacking, err = a.lackingOf(ctx, owners[i], links[owners[i]], quarters); len(lacking) > 0 && err == nil {
			if err = a.create(ctx, OfOwner(owners[i]), position); err == nil {
				err = w.addByDays(ctx, copyTarget{subject: OfOwner(owners[i])}, "inherited", lacking)
			}
		}
	}
	if err != nil {
		return err
	}
	return w.flush(ctx)
}

// linksByOwner returns the clicked links that each owner had at a position in the ledger. Some may have moved since.
func (a *Aggregator) linksByOwner(ctx context.Context, owners []int64, position int64) (map[int64][]int64, error) {
	ownerOf, moved := map[int64]int64{}, map[int64]bool{}
	for _, owner := range owners {
		for link, err := range a.ClickedLinks(ctx, owner) {
			if err != nil {
				return nil, err
			}
			ownerOf[link] = owner
		}
	}
	later := ledger.Span{After: position, Last: math.MaxInt64}
	_, err := ledger.Read(ctx, a.Ledger, Stream, later, func(batch ledger.Batch) (bool, error) {
		_ = readMoves(batch.Data, func(m Move) { // it refuses a batch of clicks, and the round reports a damaged one
			if !moved[m.Link] {
				ownerOf[m.Link], moved[m.Link] = m.From, true
			}
		})
		return true, nil
	})
	if errors.Is(err, ledger.ErrMissing) {
		err = cmp.Or(a.checkRound(ctx, ledger.Span{After: position, Last: position}), err)
	}
	links := map[int64][]int64{}
	for link, owner := range ownerOf {
		links[owner] = append(links[owner], link)
	}
	return links, err
}

// lackingOf returns what some links have in some quarters, and their owner has not.
func (a *Aggregator) lackingOf(
	ctx context.Context, owner int64, links []int64, quarters map[QuarterHour]bool,
) (rollupsByDays, error) {
	b := balance{quarters: quarters, clicks: map[namedCounter]int64{}, coarsened: map[QuarterHour]bool{}}
	all := slices.Collect(maps.Keys(quarters))
	days := dayRange{slices.Min(all).Day(), slices.Max(all).Day()}
	var ofLinks, ofOwner rollup // only their visitors
	add := func(subject Subject, sign int64, visitors *rollup) error {
		return a.eachWithin(ctx, subject, days, func(part *rollup) {
			b.add(part, sign)
			for _, v := range part.days {
				visitors.visitorsOn(v.day).Merge(v.sketch)
			}
		})
	}
	for _, link := range links {
		if err := add(OfLink(link), 1, &ofLinks); err != nil {
			return nil, err
		}
	}
	if err := add(OfOwner(owner), -1, &ofOwner); err != nil {
		return nil, err
	}
	lacking := rollupsByDays{}
	for day, r := range b.surplus() {
		if s := ofLinks.visitorsOn(day); s.Without(*ofOwner.visitorsOn(day)).Count() > 0 {
			r.days = []dayVisitors{{day, *s}}
		}
		lacking.add(r)
	}
	return lacking, nil
}

// balance adds and subtracts the counters of some quarters. Unlike a roll-up, it never coarsens them.
type balance struct {
	quarters, coarsened map[QuarterHour]bool
	clicks              map[namedCounter]int64
}

// namedCounter identifies a counter in any roll-up.
type namedCounter struct {
	quarter  QuarterHour
	dims     dimensions // with 1 as the number of any referrer
	referrer string
}

func (b *balance) add(r *rollup, sign int64) {
	for _, c := range r.counters {
		switch q, dims := c.quarter(), c.dims(); {
		case !b.quarters[q]:
		case dims.country() == 0:
			b.coarsened[q] = true
		case dims.referrer() == 0:
			b.clicks[namedCounter{q, dims, ""}] += sign * int64(c.count)
		default:
			b.clicks[namedCounter{q, dims.withReferrer(1), r.referrers[dims.referrer()-1]}] += sign * int64(c.count)
		}
	}
}

// surplus returns the counters that are above zero, by day. Where a quarter has been coarsened, only its countries can
// be compared.
func (b *balance) surplus() map[uint32]*rollup {
	net := map[namedCounter]int64{}
	for c, clicks := range b.clicks {
		if b.coarsened[c.quarter] {
			c.dims, c.referrer = c.dims&(botPart|countryPart), ""
		}
		net[c] += clicks
	}
	byDay := map[uint32]*rollup{}
	for c, clicks := range net {
		if clicks <= 0 {
			continue
		}
		r := cmp.Or(byDay[c.quarter.Day()], &rollup{})
		number := 0
		if c.dims.referrer() != 0 && len(r.referrers) < maxReferrers {
			number = r.addReferrers([]string{c.referrer})[1]
		}
		c.dims = c.dims.withReferrer(number)
		r.counters, byDay[c.quarter.Day()] = append(r.counters, newCounter(c.quarter, c.dims, uint64(clicks))), r
	}
	for _, r := range byDay {
		r.counters = addCounters(nil, r.counters) // which sorts them
	}
	return byDay
}
