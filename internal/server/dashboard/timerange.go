package dashboard

import (
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

// maxRangeDays keeps a chart to about 120 points.
const maxRangeDays = 3660

// preset is a range of whole days or months that ends with the present one.
type preset struct {
	Key, Label   string
	days, months int
}

var presets = []preset{
	{"today", "Today", 1, 0},
	{"7d", "7 days", 7, 0},
	{"30d", "30 days", 30, 0},
	{"90d", "90 days", 90, 0},
	{"12m", "1 year", 0, 12},
}

// timeRange is the time that a report is about.
type timeRange struct {
	preset // its Key is empty if the user has chosen the dates

	From, To time.Time // To is exclusive
	Unit     calendar.Unit
	open     bool // whether it ends now, with its last point unfinished
}

// presetRange returns the range of a preset, and 30 days for any other name.
func presetRange(name string, now time.Time) timeRange {
	r := timeRange{preset: presets[2]}
	for _, p := range presets {
		if p.Key == name {
			r.preset = p
		}
	}
	first := calendar.Day.FirstDate(now).AddDate(0, 0, 1-r.days)
	if r.months > 0 {
		first = calendar.Month.FirstDate(now).AddDate(0, 1-r.months, 0)
	}
	return r.between(first, calendar.Day.FirstDate(now), now)
}

// chosenRange returns the range from one date to another, both included.
func chosenRange(from, to string, now time.Time) (timeRange, error) {
	var dates [2]time.Time
	for i, text := range []string{from, to} {
		var err error
		if dates[i], err = time.Parse(time.DateOnly, text); err != nil || dates[i].Year() < 2020 {
			return timeRange{}, fault.InvalidValue.Field([]string{"from", "to"}[i], "must be a date from 2020 on, such as %s",
				now.Format(time.DateOnly))
		}
	}
	first, last := dates[0], dates[1]
	if today := calendar.Day.FirstDate(now); last.After(today) {
		last = today
	}
	r := timeRange{preset: preset{days: int(last.Sub(first)/duration.Day) + 1}}
	if first.After(last) || r.days > maxRangeDays {
		return r, fault.OutOfRange.Field("from", "must be no later than the end or today, and within ten years of that")
	}
	return r.between(first, last, now), nil
}

func (r timeRange) between(first, last, now time.Time) timeRange {
	r.From, r.To = calendar.Midnight(first, now.Location()), calendar.Midnight(last.AddDate(0, 0, 1), now.Location())
	if r.open = r.To.After(now); r.open {
		r.To = now.Truncate(calendar.Step).Add(calendar.Step)
	}
	switch days := last.Sub(first) / duration.Day; {
	case days < 2:
		r.Unit = calendar.Hour
	case days < 120:
		r.Unit = calendar.Day
	default:
		r.Unit = calendar.Month
	}
	return r
}

// Last returns the last instant of the range.
func (r timeRange) Last() time.Time { return r.To.Add(-time.Nanosecond) }

// Dates says which days the range has.
func (r timeRange) Dates() string {
	from, to := r.From.Format("2 Jan 2006"), r.Last().Format("2 Jan 2006")
	if from == to {
		return from
	}
	if r.From.Year() == r.Last().Year() {
		from = r.From.Format("2 Jan")
	}
	return from + " – " + to
}

// applyTo returns q, limited to the range.
func (r timeRange) applyTo(q click.Query) click.Query {
	q.From, q.To = r.From.Format(time.RFC3339), r.To.Format(time.RFC3339)
	q.Zone, q.Interval = r.From.Location().String(), r.Unit
	return q
}
