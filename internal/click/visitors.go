package click

import (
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
	parts map[int64]map[uint32]*hll.Union // by their history's order, and then by day
	bytes int
}

// add notes the visitors of one day in a part with some history.
func (l *visitorLog) add(h history, day uint32, s hll.Sketch) {
	l.addStored(h, day, s.Append(nil))
}

// addStored is add for a sketch's stored form. It reports whether that is valid.
func (l *visitorLog) addStored(h history, day uint32, sketch []byte) bool {
	if l.bytes > maxVisitorLogBytes && len(l.parts) > 1 {
		// Pages come roughly in order of time, so few of the days so far will get more parts, whose order is then lost.
		settled := map[uint32]*hll.Union{}
		for day, v := range l.visitors() {
			settled[day] = &hll.Union{}
			settled[day].Merge(v.sketch)
		}
		l.parts, l.bytes = map[int64]map[uint32]*hll.Union{0: settled}, 0
	}
	if l.parts == nil {
		l.parts = map[int64]map[uint32]*hll.Union{}
	}
	days := l.parts[h.order()]
	if days == nil {
		days = map[uint32]*hll.Union{}
		l.parts[h.order()] = days
	}
	union := days[day]
	if union == nil {
		union = &hll.Union{}
		days[day] = union
	}
	l.bytes -= union.Size()
	ok := union.MergeStored(sketch)
	l.bytes += union.Size()
	return ok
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
	for _, order := range slices.Sorted(maps.Keys(l.parts)) {
		for day, union := range l.parts[order] {
			v, part := days[day], union.Sketch()
			if negative := order%2 != 0; negative {
				v = netVisitors{v.sketch.Without(part), v.count() - part.Count()}
			} else {
				v.sketch.Merge(part)
			}
			days[day] = v
		}
	}
	return days
}
