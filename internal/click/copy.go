package click

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// A page for each of many quiet links would make reports slow. So the first mergedBytes of the roll-ups whose subjects
	// differ only in their last mergedSourceBits are merged, into one page for each mergedDays. The rest is copied a page
	// at a time.
	mergedSourceBits = 10
	mergedBytes      = 8 << 10
	mergedDays       = 8
	// Pages are stored once there are this many of them, or this many bytes.
	flushPages = 128
	flushBytes = 512 << 10
)

// rollupCopy asks for a whole roll-up to be added to, or subtracted from, some others.
type rollupCopy struct {
	source  Subject
	targets []copyTarget
}

type copyTarget struct {
	subject  Subject
	negative bool
}

// dayRange is the days from first to last.
type dayRange struct{ first, last uint32 }

// noDays is empty, and changes no range that is widened to include it. Only an open roll-up is read for it.
var noDays = dayRange{lastQuarter.Day() - 1, 0}

func (d dayRange) has(day uint32) bool { return d.first <= day && day <= d.last }

func (d dayRange) quarters() (first, last QuarterHour) {
	return QuarterHour(d.first) * quartersPerDay, QuarterHour(d.last+1)*quartersPerDay - 1
}

// pageWriter adds pages to owners' roll-ups. Its work can be repeated after an error.
type pageWriter struct {
	*Aggregator

	round int64 // see history
	// check fails if another node has finished this work, since what has been read may then have changed. It is called
	// between reading and writing. So a node that wakes up late writes only what has been written before.
	check func(context.Context) error

	pending    []CopiedPage
	bytes      int
	subtracted map[Subject]dayRange // the days of the negative pages
	// unfinished has the links whose roll-ups were too large, and how many parts of each have been copied.
	unfinished map[Subject]int
}

func (a *Aggregator) newPageWriter(round int64, check func(context.Context) error) *pageWriter {
	return &pageWriter{
		Aggregator: a, round: round, check: check, subtracted: map[Subject]dayRange{}, unfinished: map[Subject]int{},
	}
}

// add writes r as a copy of what a name stands for, unless it is empty. It goes to the stored page with that name,
// which spans some days, or else just what r has. A round may give that page a negative copy, and then a positive one.
func (w *pageWriter) add(ctx context.Context, to copyTarget, name string, span *dayRange, r *rollup) error {
	if r.empty() {
		return nil
	}
	r.history = history{negative: to.negative, round: w.round}
	page := CopiedPage{Page: *r.page(), Subject: to.subject, Version: r.history.order()}
	if to.negative {
		days := dayRange{page.First.Day(), page.Last.Day()}
		if before, found := w.subtracted[to.subject]; found {
			days = dayRange{min(days.first, before.first), max(days.last, before.last)}
		}
		w.subtracted[to.subject] = days
	}
	if span != nil {
		page.First, page.Last = span.quarters()
	}
	page.Position = -1 - int64(xxhash.Sum64(fmt.Appendf(nil, "%s %d %d", name, page.First, page.Last))>>2)
	w.pending, w.bytes = append(w.pending, page), w.bytes+len(page.Data)
	if len(w.pending) < flushPages && w.bytes < flushBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *pageWriter) flush(ctx context.Context) error {
	pages := w.pending
	if w.pending, w.bytes = nil, 0; len(pages) == 0 {
		return nil
	}
	if err := w.check(ctx); err != nil {
		return err
	}
	return w.Store.AddPages(ctx, pages)
}

// copyRollups makes some copies, whose sources are in order, and flushes. Which page a click goes into depends only on
// its source, so one that has been erased before a second attempt does not disturb the others.
func (w *pageWriter) copyRollups(ctx context.Context, copies []rollupCopy) error {
	merged := map[copyTarget]rollupsByDays{}
	for i, c := range copies {
		if err := w.copyRollup(ctx, c, merged); err != nil {
			return err
		}
		group := c.source >> mergedSourceBits
		if i+1 < len(copies) && copies[i+1].source>>mergedSourceBits == group {
			continue
		}
		for _, to := range slices.SortedFunc(maps.Keys(merged), func(a, b copyTarget) int {
			return cmp.Compare(history{negative: a.negative}.order(), history{negative: b.negative}.order())
		}) {
			if err := w.addByDays(ctx, to, fmt.Sprint("group ", group), merged[to]); err != nil {
				return err
			}
		}
		clear(merged)
	}
	return w.flush(ctx)
}

var errUnfinished = errors.New("the rest is left for later")

func (w *pageWriter) copyRollup(ctx context.Context, c rollupCopy, merged map[copyTarget]rollupsByDays) error {
	if len(c.targets) == 0 {
		return nil
	}
	size, parts, current := 0, 0, ResetFilter{}
	err := w.eachPart(ctx, c.source, func(position int64, bytes int, part *rollup) error {
		// Below 0 is an owner's copy of clicks that were counted for another.
		if position < 0 || !current.keepsPart(c.source, part.history) {
			return nil
		}
		size, parts = size+bytes, parts+1
		switch {
		case size <= mergedBytes:
		case c.source.IsLink() && position > 0:
			return errUnfinished
		default:
			return w.copyPart(ctx, c, position, part)
		}
		for _, to := range c.targets {
			if merged[to] == nil {
				merged[to] = rollupsByDays{}
			}
			merged[to].add(part)
		}
		return nil
	})
	if errors.Is(err, errUnfinished) {
		w.unfinished[c.source], err = parts-1, nil
	}
	return err
}

// copyPart copies the part of a roll-up at a position as it is.
func (w *pageWriter) copyPart(ctx context.Context, c rollupCopy, position int64, part *rollup) error {
	for _, to := range c.targets {
		if err := w.add(ctx, to, fmt.Sprint(c.source, position), nil, part); err != nil {
			return err
		}
	}
	return nil
}

// eachPart decodes the open roll-up of a subject, and then each of its pages. It leaves out what only an open roll-up
// has use for.
func (a *Aggregator) eachPart(
	ctx context.Context, subject Subject, each func(position int64, bytes int, part *rollup) error,
) error {
	return a.Store.WholeRollup(ctx, subject, func(position int64, data []byte) error {
		return splitPage(data, func(data []byte) error {
			var part rollup
			if err := a.decode(subject, data, &part); err != nil {
				return err
			}
			part.dropOpenState()
			return each(position, len(data), &part)
		})
	})
}

// rollupsByDays has a roll-up for each mergedDays, by the first of them.
type rollupsByDays map[uint32]*rollup

// add merges a roll-up into those of its days, and leaves it as it is.
func (b rollupsByDays) add(r *rollup) {
	firsts := map[uint32]bool{}
	for day := range r.daysWithData() {
		firsts[day-day%mergedDays] = true
	}
	for first := range firsts {
		if b[first] == nil {
			b[first] = &rollup{}
		}
		b[first].merge(r.within(dayRange{first, first + mergedDays - 1}))
	}
}

func (w *pageWriter) addByDays(ctx context.Context, to copyTarget, name string, b rollupsByDays) error {
	for _, first := range slices.Sorted(maps.Keys(b)) {
		b[first].dropOpenState()
		if err := w.add(ctx, to, name, &dayRange{first, first + mergedDays - 1}, b[first]); err != nil {
			return err
		}
	}
	return nil
}

// daysWithData returns the days on which r has counters or visitors.
func (r *rollup) daysWithData() map[uint32]bool {
	days := map[uint32]bool{}
	for counters := range byQuarter(r.counters) {
		days[counters[0].quarter().Day()] = true
	}
	for _, v := range r.days {
		days[v.day] = true
	}
	return days
}

// within returns a copy of what r has on some days. It shares the sketches, which merging only reads.
func (r *rollup) within(days dayRange) *rollup {
	part := &rollup{referrers: r.referrers}
	for _, c := range r.counters {
		if days.has(c.quarter().Day()) {
			part.counters = append(part.counters, c)
		}
	}
	for _, v := range r.days {
		if days.has(v.day) {
			part.days = append(part.days, v)
		}
	}
	part.dropUnusedReferrers()
	return part
}

// eachWithin decodes the parts of a subject's roll-up that overlap some days, the open roll-up first.
func (a *Aggregator) eachWithin(ctx context.Context, subject Subject, days dayRange, each func(*rollup)) error {
	first, last := days.quarters()
	return a.Store.Rollup(ctx, subject, first, last, func(data []byte) error {
		return splitPage(data, func(data []byte) error {
			var part rollup
			err := a.decode(subject, data, &part)
			each(&part)
			return err
		})
	})
}

// exists reports whether a subject has an open roll-up.
func (a *Aggregator) exists(ctx context.Context, subject Subject) (found bool, _ error) {
	err := a.Store.Rollup(ctx, subject, lastQuarter, lastQuarter, func([]byte) error {
		found = true
		return nil
	})
	return found, err
}

// create gives a subject an empty open roll-up unless it has one, since pages are not read without it. The position
// must be that of a finished round.
func (a *Aggregator) create(ctx context.Context, subject Subject, position int64) error {
	_, err := a.Store.UpdateOpenRollups(ctx, []Subject{subject}, func(_ int, open *OpenRollup) (*Page, error) {
		if open.Position == 0 {
			open.Position, open.Data = position, new(rollup).encode()
		}
		return nil, nil
	})
	return err
}
