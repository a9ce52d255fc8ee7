package click

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"shortlist/internal/lib/hll"
)

const (
	// minPageBytes is how many bytes of past quarters an open roll-up collects before they become a page. A link that is
	// seldom visited thus stays one small row.
	minPageBytes = 600
	// A subject with busyCounters counters in a quarter waits for minBusyPageBytes, or its pages would mostly repeat the
	// same list of referrers.
	busyCounters     = 256
	minBusyPageBytes = 32 << 10
)

// rollup is a decoded open roll-up or page. Roll-ups can be added together, however the clicks were divided among them.
type rollup struct {
	referrers []string
	counters  []counter     // sorted and distinct
	days      []dayVisitors // sorted and distinct
	inPages   periodClicks  // in an open roll-up: the clicks of the latest day, week and month in its pages
	history   history
}

// history is what a roll-up records of moves and resets; see moves.go and reset.go. It is zero until one concerns it.
type history struct {
	// A link's open roll-up has the owner whom it counts for. If that has changed in its latest round, it has the former
	// owner too.
	owner, formerOwner int64
	// The counters and visitors of an owner's negative page are subtracted.
	negative bool
	// round is, in a copied page, the round that copied it. In an owner's other parts it is the latest round before their
	// clicks in which a link has left; see visitorLog. In those of a link or a destination, it is the latest round before
	// their clicks that has reset the link; see ResetFilter. Rounds go by their last positions.
	round int64
}

// order is a part's place in time. In one round, links leave before others arrive.
func (h history) order() int64 {
	if h.negative {
		return 2*h.round - 1
	}
	return 2 * h.round
}

// counter counts the clicks with the same dimensions in one quarter of an hour.
type counter struct {
	// order identifies the counter: it has the quarter in the bits above the dimensions, so that counters sort by time.
	order uint64
	count uint64
}

func newCounter(q QuarterHour, c dimensions, count uint64) counter {
	return counter{uint64(q)<<dimensionBits | uint64(c), count}
}

func (c counter) quarter() QuarterHour { return QuarterHour(c.order >> dimensionBits) }
func (c counter) dims() dimensions     { return dimensions(c.order & (1<<dimensionBits - 1)) }
func (c counter) isCredit() bool       { return c.dims().isCredit() }

func (c counter) withDims(changed dimensions) counter {
	return newCounter(c.quarter(), changed, c.count)
}

// dayVisitors counts the unique visitors of one UTC day.
type dayVisitors struct {
	day    uint32
	sketch hll.Sketch
}

func (r *rollup) empty() bool { return len(r.counters) == 0 && len(r.days) == 0 }

// merge adds more to r. It modifies more, which must not be used afterwards.
func (r *rollup) merge(more *rollup) {
	// Each quarter's referrers are bounded, but a backlog may have so many quarters that they overflow one list.
	for limit := maxCounters; len(r.referrers)+len(more.referrers) > maxReferrers; limit = limit * 3 / 4 {
		r.coarsen(limit)
		more.counters = addCounters(nil, more.counters) // which sorts them
		more.coarsen(limit)
	}
	more.renumberReferrers(r.addReferrers(more.referrers))
	r.counters = addCounters(r.counters, more.counters)
	if len(r.counters) > maxCounters {
		r.coarsen(maxCounters)
	}
	for _, v := range more.days {
		r.visitorsOn(v.day).Merge(v.sketch)
	}
}

func (r *rollup) visitorsOn(day uint32) *hll.Sketch {
	i, found := slices.BinarySearchFunc(r.days, day, func(v dayVisitors, day uint32) int {
		return cmp.Compare(v.day, day)
	})
	if !found {
		r.days = slices.Insert(r.days, i, dayVisitors{day: day})
	}
	return &r.days[i].sketch
}

// addReferrers adds hosts to r's referrers, which must have room for all. The result maps each host's number in hosts
// to its number in r.
func (r *rollup) addReferrers(hosts []string) []int {
	find := func(host string) int { return slices.Index(r.referrers, host) + 1 }
	if len(hosts) > 8 {
		index := make(map[string]int, len(r.referrers))
		for i, host := range r.referrers {
			index[host] = i + 1
		}
		find = func(host string) int { return index[host] }
	}
	numbers := make([]int, len(hosts)+1)
	for i, host := range hosts {
		if numbers[i+1] = find(host); numbers[i+1] == 0 {
			r.referrers = append(r.referrers, host)
			numbers[i+1] = len(r.referrers)
		}
	}
	return numbers
}

// dropUnusedReferrers removes the referrers that no counter refers to. The remaining referrers keep their order, and so
// do the counters.
func (r *rollup) dropUnusedReferrers() {
	numbers := make([]int, len(r.referrers)+1)
	for _, c := range r.counters {
		numbers[c.dims().referrer()] = 1
	}
	numbers[0] = 0
	var kept []string
	for i, host := range r.referrers {
		if numbers[i+1] != 0 {
			kept = append(kept, host)
			numbers[i+1] = len(kept)
		}
	}
	r.referrers = kept
	r.renumberReferrers(numbers)
}

// renumberReferrers replaces each referrer number n in r's counters with numbers[n].
func (r *rollup) renumberReferrers(numbers []int) {
	for i, c := range r.counters {
		r.counters[i] = c.withDims(c.dims().withReferrer(numbers[c.dims().referrer()]))
	}
}

// addCounters merges unsorted counters into sorted ones, adding up those with the same quarter and dimensions. It
// reorders unsorted.
func addCounters(sorted, unsorted []counter) []counter {
	slices.SortFunc(unsorted, func(a, b counter) int { return cmp.Compare(a.order, b.order) })
	sum := make([]counter, 0, len(sorted)+len(unsorted))
	for _, c := range unsorted {
		for len(sorted) > 0 && sorted[0].order <= c.order {
			sum, sorted = append(sum, sorted[0]), sorted[1:]
		}
		if n := len(sum); n > 0 && sum[n-1].order == c.order {
			sum[n-1].count += c.count
		} else {
			sum = append(sum, c)
		}
	}
	return append(sum, sorted...)
}

// byQuarter yields the counters of each quarter in turn.
func byQuarter(counters []counter) iter.Seq[[]counter] {
	return func(yield func([]counter) bool) {
		for start, end := 0, 0; start < len(counters); start = end {
			for end < len(counters) && counters[end].quarter() == counters[start].quarter() {
				end++
			}
			if !yield(counters[start:end]) {
				return
			}
		}
	}
}

// splitOffPage removes the quarters before latest from r and returns them as a page, or returns nil if they are too
// small for one. Latest is the last quarter that has just had clicks. After the clock has jumped back, r may have later
// ones.
func (r *rollup) splitOffPage(latest QuarterHour) *Page {
	older := slices.IndexFunc(r.counters, func(c counter) bool { return c.quarter() == latest })
	size, days := older*counterBytes, 0
	for ; days < len(r.days) && r.days[days].day < latest.Day(); days++ {
		size += r.days[days].sketch.Size()
	}
	busy := older >= busyCounters && r.counters[older-busyCounters].quarter() == r.counters[older-1].quarter()
	if older == 0 || size < minPageBytes || busy && size < minBusyPageBytes {
		return nil
	}
	// A page never grows, so it needs no credit.
	past := rollup{referrers: r.referrers, counters: slices.DeleteFunc(r.counters[:older], counter.isCredit)}
	past.days, past.history.round = r.days[:days], r.history.round
	r.inPages.add(past.counters, math.MaxUint32)
	r.counters, r.days = r.counters[older:], r.days[days:]
	past.dropUnusedReferrers()
	r.dropUnusedReferrers()
	return past.page()
}

// closeRound empties an open roll-up, so that earlier and later clicks stay apart: an owner's when links have left, and
// a link's when it is reset. It returns what it had as a page, or nil if that was nothing.
func (r *rollup) closeRound(round int64) (page *Page) {
	if r.dropOpenState(); !r.empty() {
		page = r.page()
	}
	h := history{owner: r.history.owner, round: round}
	r.reset()
	r.history = h
	return page
}

// dropOpenState drops what only a roll-up that still grows has use for.
func (r *rollup) dropOpenState() {
	r.counters, r.inPages = slices.DeleteFunc(r.counters, counter.isCredit), periodClicks{}
	r.dropUnusedReferrers()
}

// page encodes all of r as a page. It must not be empty.
func (r *rollup) page() *Page {
	page := &Page{First: lastQuarter, Data: r.encode()}
	if len(r.counters) > 0 {
		page.First, page.Last = r.counters[0].quarter(), r.counters[len(r.counters)-1].quarter()
	}
	for _, v := range r.days { // a report on any part of a day needs the whole day's visitors
		page.First = min(page.First, QuarterHour(v.day)*quartersPerDay)
		page.Last = max(page.Last, QuarterHour(v.day+1)*quartersPerDay-1)
	}
	return page
}
