package click

import "slices"

// maxCounters is how many counters with the same set of dimensions (see parts) one quarter of a roll-up may have. Half
// as many referrers may have credit; see topreferrers.go.
const maxCounters = 2048

// coarsen bounds the counters of every quarter, by replacing the lowest ones with counters that have fewer dimensions,
// which many clicks then share.
//
// "Germany, Firefox, example.com: 1" first becomes "Germany, Firefox: 1" and "example.com: 1". If there are too many of
// the first sort, that becomes "Germany: 1" and "Firefox: 1". Every breakdown thus still counts each click exactly
// once. What is lost is which values went together, so filters can miss these clicks. There is no natural limit on
// counters with only a referrer, so some of those are dropped, as topreferrers.go explains.
func (r *rollup) coarsen(limit int) {
	var bounded []counter
	for quarter := range byQuarter(r.counters) {
		quarter = splitSmallest(quarter, limit, countryPart|agentPart|referrerPart, func(c dimensions) []dimensions {
			return []dimensions{c &^ referrerPart, c & referrerPart, creditFor(c.referrer())}
		})
		quarter = splitSmallest(quarter, limit, countryPart|agentPart, func(c dimensions) []dimensions {
			return []dimensions{c & countryPart, c & agentPart}
		})
		bounded = append(bounded, dropReferrers(quarter, limit)...)
	}
	r.counters = bounded
	r.dropUnusedReferrers()
}

// parts returns the mask of the dimensions that are set.
func (d dimensions) parts() (parts dimensions) {
	for _, part := range [...]dimensions{botPart, countryPart, agentPart, referrerPart} {
		if d&part != 0 {
			parts |= part
		}
	}
	return parts
}

func countsOf(counters []counter, wanted func(dimensions) bool) (counts []uint64) {
	for _, c := range counters {
		if wanted(c.dims()) {
			counts = append(counts, c.count)
		}
	}
	return counts
}

// splitSmallest looks at those counters of a quarter that have exactly the given parts set. It keeps the limit largest,
// and replaces each of the others with its pieces.
func splitSmallest(counters []counter, limit int, parts dimensions, pieces func(dimensions) []dimensions) []counter {
	if len(counters) <= limit {
		return counters
	}
	ofKind := func(c dimensions) bool { return c.parts() == parts }
	counts := countsOf(counters, ofKind)
	if len(counts) <= limit {
		return counters
	}
	isExcess := excessFilter(counts, limit)
	var split []counter
	kept := slices.DeleteFunc(counters, func(c counter) bool {
		if !ofKind(c.dims()) || !isExcess(c.count) {
			return false
		}
		for _, piece := range pieces(c.dims()) {
			split = append(split, c.withDims(piece))
		}
		return true
	})
	return addCounters(kept, split)
}

// dropReferrers looks at those counters of a quarter that have only a referrer. It keeps all whose referrer has credit,
// and the limit largest of the others.
func dropReferrers(counters []counter, limit int) []counter {
	if len(counters) <= limit {
		return counters
	}
	decrement, hasCredit := creditDecrement(countsOf(counters, dimensions.isCredit), limit/2), map[int]bool{}
	for i := range counters {
		if c := &counters[i]; c.dims().isCredit() {
			if c.count -= min(c.count, decrement); c.count > 0 {
				hasCredit[c.dims().referrer()] = true
			}
		}
	}
	droppable := func(c dimensions) bool { return c.parts() == referrerPart && !hasCredit[c.referrer()] }
	isExcess := excessFilter(countsOf(counters, droppable), limit)
	return slices.DeleteFunc(counters, func(c counter) bool {
		return c.count == 0 || droppable(c.dims()) && isExcess(c.count)
	})
}
