package click

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Tally adds up the roll-ups of any number of subjects, for the range of a query and perhaps for the period before it.
// Its memory does not grow with the number of subjects.
type Tally struct {
	store   ReadStore
	periods []*reportBuilder // the query's, and then any previous one
}

// Counts is a subject's clicks in the range of a query, and then in the previous period.
type Counts [2]int64

// NewTally returns an empty tally. With compare, it also counts the previous period.
func (r Reports) NewTally(q Query, compare bool) (*Tally, error) {
	period, rangeErr := q.timeRange(r.Now())
	f, filterErr := q.filter()
	if err := cmp.Or(rangeErr, filterErr); err != nil {
		return nil, err
	}
	t := &Tally{r.Store, []*reportBuilder{newReportBuilder(period, f)}}
	if !compare {
		return t, nil
	}
	previous, err := q.previous(period)
	if err != nil {
		return nil, err
	}
	t.periods = append(t.periods, newReportBuilder(previous, f))
	return t, nil
}

// Add adds the clicks of some subjects to the tally, and returns those of each.
func (t *Tally) Add(ctx context.Context, subjects ...Subject) (map[Subject]Counts, error) {
	return t.read(ctx, subjects, t.periods)
}

// Count returns the clicks of some subjects as Add does, but leaves them out of the tally.
func (t *Tally) Count(ctx context.Context, subjects ...Subject) (map[Subject]Counts, error) {
	var counters []*reportBuilder
	for _, b := range t.periods {
		counter := newReportBuilder(b.period, b.filter)
		counter.onlyClicks, counters = true, append(counters, counter)
	}
	return t.read(ctx, subjects, counters)
}

func (t *Tally) read(ctx context.Context, subjects []Subject, into []*reportBuilder) (map[Subject]Counts, error) {
	counts := make(map[Subject]Counts, len(subjects))
	first, last := into[len(into)-1].first, into[0].last
	return counts, t.store.Rollups(ctx, subjects, first, last, func(subject Subject, data []byte) error {
		sum := counts[subject]
		for i, b := range into {
			before := b.clicks
			if err := splitPage(data, b.add); err != nil {
				return fmt.Errorf("the roll-up of subject %d: %w", subject, err)
			}
			sum[i] += b.clicks - before
		}
		counts[subject] = sum
		return nil
	})
}

// Reports returns the statistics of all that has been added: for the query's range, and then for any previous period.
func (t *Tally) Reports() (reports []Report) {
	for _, b := range t.periods {
		reports = append(reports, b.report(b.period))
	}
	return reports
}

// Ranges returns the time that each of the Reports covers.
func (t *Tally) Ranges() (ranges []Range) {
	for _, b := range t.periods {
		ranges = append(ranges, Range{b.period.from, b.period.to})
	}
	return ranges
}

// Range is a period of time, without its end.
type Range struct{ From, To time.Time }
