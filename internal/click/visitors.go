package click

import (
	"cmp"
	"maps"
	"slices"

	"shortlist/internal/lib/hll"
)

// maxVisitorLogBytes bounds the sketches that a visitorLog keeps apart.
const maxVisitorLogBytes = 32 << 20

// visitorLog works out each day's visitors from the parts of a roll-up, which may come in any order.
//
// Visitors are a set, so the order in which links came and went matters: a negative page takes its visitors out of what
// the owner had before its round, but not out of what came later. It also takes out those who have visited another of
// the owner's links as well. A Recount puts them back.
type visitorLog struct {
	parts map[history]*rollup // only their days are used
	bytes int
}

// add notes the visitors of one day in a part with some history.
func (l *visitorLog) add(h history, day uint32, s hll.Sketch) {
	if l.bytes > maxVisitorLogBytes && len(l.parts) > 1 {
		// Pages come roughly in order of time, so few of the days so far will get more parts, whose order is then lost.
		var settled rollup
		for day, v := range l.visitors() {
			*settled.visitorsOn(day) = v.sketch
		}
		l.parts, l.bytes = map[history]*rollup{{}: &settled}, 0
	}
	if l.parts == nil {
		l.parts = map[history]*rollup{}
	}
	h = history{negative: h.negative, round: h.round}
	if l.parts[h] == nil {
		l.parts[h] = &rollup{}
	}
	sketch := l.parts[h].visitorsOn(day)
	l.bytes -= sketch.Size()
	sketch.Merge(s)
	l.bytes += sketch.Size()
}

// netVisitors is the visitors of a day that are left.
type netVisitors struct {
	sketch hll.Sketch
	// atLeast is how many there were, less how many were taken out. A dense sketch counts too few after a subtraction,
	// unless it is given all of the remaining visitors again, and those of erased links are gone.
	atLeast int64
}

func (v netVisitors) count() int64 { return max(v.sketch.Count(), v.atLeast) }

// visitors returns the result, by day.
func (l *visitorLog) visitors() map[uint32]netVisitors {
	days := map[uint32]netVisitors{}
	for _, h := range slices.SortedFunc(maps.Keys(l.parts), func(a, b history) int {
		return cmp.Compare(a.order(), b.order())
	}) {
		for _, part := range l.parts[h].days {
			v := days[part.day]
			if h.negative {
				v = netVisitors{v.sketch.Without(part.sketch), v.count() - part.sketch.Count()}
			} else {
				v.sketch.Merge(part.sketch)
			}
			days[part.day] = v
		}
	}
	return days
}
