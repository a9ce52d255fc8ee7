package click

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// A page for each of many quiet links would make reports slow. So the first mergedBytes of each of mergedSources
	// roll-ups are merged, into one page for each mergedDays. The rest is copied a page at a time.
	mergedSources = 1024
	mergedBytes   = 8 << 10
	mergedDays    = 8
	// Pages are stored once there are this many of them, or this many bytes.
	flushPages = 128
	flushBytes = 512 << 10
)

// CopiedPage is a page that is added to an owner's roll-up from another roll-up.
type CopiedPage struct {
	Page

	Subject Subject
	// Position is negative, so that it lies before that of any open roll-up. It is a hash of what the page is a copy of,
	// so that copying it twice does no harm.
	Position int64
}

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
}

func (a *Aggregator) newPageWriter(round int64, check func(context.Context) error) *pageWriter {
	return &pageWriter{Aggregator: a, round: round, check: check, subtracted: map[Subject]dayRange{}}
}

// add writes r as a page, unless it is empty. The name must tell it from the target's other pages of this round.
func (w *pageWriter) add(ctx context.Context, to copyTarget, name string, r *rollup) error {
	if len(r.counters) == 0 && len(r.days) == 0 {
		return nil
	}
	r.history = history{negative: to.negative, round: w.round}
	page, hash := r.page(), xxhash.Sum64(fmt.Append(nil, w.round, to.negative, name))
	w.pending, w.bytes = append(w.pending, CopiedPage{*page, to.subject, -1 - int64(hash>>2)}), w.bytes+len(page.Data)
	if to.negative {
		days := dayRange{page.First.Day(), page.Last.Day()}
		if before, found := w.subtracted[to.subject]; found {
			days = dayRange{min(days.first, before.first), max(days.last, before.last)}
		}
		w.subtracted[to.subject] = days
	}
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

// copyRollups makes some copies, and flushes. Which page a click goes into depends only on its source's roll-up and
// place in the list, so a source that has been erased before a second attempt does not disturb the others.
func (w *pageWriter) copyRollups(ctx context.Context, copies []rollupCopy) error {
	for group := range slices.Chunk(copies, mergedSources) {
		merged := map[copyTarget]rollupsByDays{}
		for _, c := range group {
			if err := w.copyRollup(ctx, c, merged); err != nil {
				return err
			}
		}
		for to, byDays := range merged {
			if err := w.addByDays(ctx, to, fmt.Sprint("group of ", group[0].source), byDays); err != nil {
				return err
			}
		}
	}
	return w.flush(ctx)
}

func (w *pageWriter) copyRollup(ctx context.Context, c rollupCopy, merged map[copyTarget]rollupsByDays) error {
	if len(c.targets) == 0 {
		return nil
	}
	size := 0
	return w.eachPart(ctx, c.source, func(position int64, bytes int, part *rollup) error {
		size += bytes
		for _, to := range c.targets {
			if size > mergedBytes {
				if err := w.add(ctx, to, fmt.Sprint(c.source, position), part); err != nil {
					return err
				}
				continue
			}
			if merged[to] == nil {
				merged[to] = rollupsByDays{}
			}
			merged[to].add(part)
		}
		return nil
	})
}

// eachPart decodes the open roll-up of a subject, and then each of its pages. It leaves out what only an open roll-up
// has use for.
func (a *Aggregator) eachPart(
	ctx context.Context, subject Subject, each func(position int64, bytes int, part *rollup) error,
) error {
	return a.Store.WholeRollup(ctx, subject, func(position int64, data []byte) error {
		var part rollup
		if err := a.decode(subject, data, &part); err != nil {
			return err
		}
		part.dropOpenState()
		return each(position, len(data), &part)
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
		if err := w.add(ctx, to, fmt.Sprint(name, " from ", first), b[first]); err != nil {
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
		if day := c.quarter().Day(); days.first <= day && day <= days.last {
			part.counters = append(part.counters, c)
		}
	}
	for _, v := range r.days {
		if days.first <= v.day && v.day <= days.last {
			part.days = append(part.days, v)
		}
	}
	part.dropUnusedReferrers()
	return part
}

// eachWithin decodes the parts of a subject's roll-up that overlap some days, the open roll-up first.
func (a *Aggregator) eachWithin(ctx context.Context, subject Subject, days dayRange, each func(*rollup)) error {
	first, last := QuarterHour(days.first)*quartersPerDay, QuarterHour(days.last+1)*quartersPerDay-1
	return a.Store.Rollup(ctx, subject, first, last, func(data []byte) error {
		var part rollup
		err := a.decode(subject, data, &part)
		each(&part)
		return err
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
