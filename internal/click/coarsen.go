package click

import "slices"

const (
	// maxCells bounds each kind of cell in one quarter of a roll-up.
	maxCells = 2048
	// newcomers is how many of the latest referrers are kept however small they
	// are, so that they get the chance to grow.
	newcomers = 1024
)

// coarsen bounds the cells of every quarter, by splitting the smallest.
//
// A cell with a country, an agent and a referrer first becomes two: one with
// the referrer alone, and one with the rest. If there are too many of the
// latter, they are split into a country and an agent. Each part of a click is
// thus still counted exactly once, and only what went with what is forgotten.
// Of lone referrers, which have no natural bound, the smallest are dropped.
func coarsen(cells []cell, referrers int) []cell {
	with := func(parts combo) func(combo) bool {
		return func(c combo) bool { return c.parts() == parts }
	}
	var bounded []cell
	for quarter := range quarters(cells) {
		quarter = splitSmallest(quarter, with(countryPart|agentPart|referrerPart), countryPart|agentPart, referrerPart)
		quarter = splitSmallest(quarter, with(countryPart|agentPart), countryPart, agentPart)
		bounded = append(bounded, splitSmallest(quarter, func(c combo) bool {
			return c.parts() == referrerPart && c.referrer() <= referrers-newcomers
		})...)
	}
	return bounded
}

// parts returns the parts that c does not leave open.
func (c combo) parts() (parts combo) {
	for _, part := range [...]combo{countryPart, agentPart, referrerPart} {
		if c&part != 0 {
			parts |= part
		}
	}
	return parts
}

// splitSmallest keeps the maxCells largest cells of a kind, and
// replaces each of the others with its pieces.
func splitSmallest(cells []cell, ofKind func(combo) bool, pieces ...combo) []cell {
	if len(cells) <= maxCells {
		return cells
	}
	var counts []uint64
	for _, c := range cells {
		if ofKind(c.combo()) {
			counts = append(counts, c.count)
		}
	}
	excess := len(counts) - maxCells
	if excess <= 0 {
		return cells
	}
	// All below the bar go, and as many as it takes of those on it.
	slices.Sort(counts)
	bar := counts[excess-1]
	onBar := excess - slices.Index(counts, bar)

	kept, split := make([]cell, 0, len(cells)), make([]cell, 0, excess*len(pieces))
	for _, c := range cells {
		if !ofKind(c.combo()) || c.count > bar || c.count == bar && onBar == 0 {
			kept = append(kept, c)
			continue
		}
		if c.count == bar {
			onBar--
		}
		for _, piece := range pieces {
			split = append(split, c.with(c.combo()&piece))
		}
	}
	return addCells(kept, split)
}
