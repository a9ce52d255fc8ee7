package click

import (
	"cmp"
	"strings"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

const (
	// MaxPoints is how many points a report's series may have.
	MaxPoints = 10_000

	defaultRange = 30 * duration.Day
	firstYear    = 2000
	lastYear     = 2200
)

// Query asks for a report. Every field may be empty.
type Query struct {
	// From and To are RFC 3339 times, or dates in Zone. To is exclusive if it is a time, and inclusive if it is a date.
	From, To string
	Zone     string
	Interval calendar.Unit

	// The filters take values as a report shows them. A click must pass all of them.
	Country, Referrer, Browser, System, Device string
}

// timeRange is a query's range, widened to whole quarters of an hour, with the start of each point of its series.
type timeRange struct {
	from, to time.Time
	starts   []time.Time
}

func (q *Query) timeRange(now time.Time) (p timeRange, err error) {
	zone, err := calendar.Zone(q.Zone)
	if err != nil {
		return p, fault.InvalidValue.Field("tz", "%v", err)
	}
	if p.to, err = parseTime("to", q.To, zone, now.Add(time.Nanosecond)); err != nil {
		return p, err
	}
	if p.from, err = parseTime("from", q.From, zone, p.to.Add(-defaultRange)); err != nil {
		return p, err
	}
	if !p.from.Before(p.to) {
		return p, fault.OutOfRange.Field("from", "must be before to, which is %s", p.to.In(zone).Format(time.RFC3339))
	}
	p.from, p.to = p.from.Truncate(calendar.Step).In(zone), p.to.Add(calendar.Step-1).Truncate(calendar.Step).In(zone)

	unit := cmp.Or(q.Interval, calendar.Day)
	if unit != calendar.Hour && unit != calendar.Day && unit != calendar.Month {
		return p, fault.InvalidValue.Field("interval", "must be hour, day or month")
	}
	for start := unit.Start(p.from); start.Before(p.to); start = unit.Next(start) {
		if p.starts = append(p.starts, start); len(p.starts) > MaxPoints {
			return p, fault.OutOfRange.Field("interval",
				"gives more than %d points; choose a longer one, or a shorter range", MaxPoints)
		}
	}
	return p, nil
}

// previous returns the period that p is compared with, which is as long and ends where p begins. If the query begins at
// midnight, it is p moved back by whole days, or by whole months if that is its interval. So today until noon is
// compared with yesterday until noon.
func (q *Query) previous(p timeRange) (timeRange, error) {
	from, to := p.from.Add(-p.to.Sub(p.from)), p.from
	if q.From != "" && isMidnight(p.from) {
		first, last := calendar.Day.FirstDate(p.from), calendar.Day.FirstDate(p.to.Add(-time.Nanosecond))
		months, days := 0, int(last.Sub(first)/duration.Day)+1
		if q.Interval == calendar.Month && first.Day() == 1 {
			months, days = 12*(last.Year()-first.Year())+int(last.Month()-first.Month())+1, 0
		}
		from = calendar.Midnight(first.AddDate(0, -months, -days), p.from.Location())
		end := p.to.AddDate(0, -months, -days)
		if isMidnight(p.to) {
			end = calendar.Midnight(last.AddDate(0, 0, 1).AddDate(0, -months, -days), p.from.Location())
		}
		if end.After(from) && end.Before(to) { // it is later if the earlier month has fewer days
			to = end
		}
	}
	if from.Year() < firstYear {
		return p, fault.OutOfRange.Field("compare", "would reach back before the year %d; choose a shorter range", firstYear)
	}
	before := Query{From: from.Format(time.RFC3339), To: to.Format(time.RFC3339), Zone: q.Zone, Interval: q.Interval}
	return before.timeRange(to)
}

func isMidnight(t time.Time) bool { return calendar.Day.Start(t).Equal(t) }

// parseTime reads the From or To of a query, and returns absent if that is empty.
func parseTime(field, text string, zone *time.Location, absent time.Time) (time.Time, error) {
	if text == "" {
		return absent, nil
	}
	t, err := calendar.ParseBound(text, zone, field == "to")
	if err != nil {
		return t, fault.InvalidValue.Field(field, "%v", err)
	}
	if t.Year() < firstYear || t.Year() > lastYear {
		return t, fault.OutOfRange.Field(field, "must be between the years %d and %d", firstYear, lastYear)
	}
	return t, nil
}

// filter passes the counters whose dimensions, under mask, equal want. A referrer has another number in each roll-up,
// so want lacks it, and reportBuilder looks it up by name.
type filter struct {
	mask, want dimensions
	referrer   string
}

func (q *Query) filter() (f filter, err error) {
	if q.Country != "" {
		country, ok := geo.ParseCountry(q.Country)
		if !ok && !strings.EqualFold(q.Country, Unknown) {
			return f, fault.InvalidValue.Field("country", "%.40q is not a two-letter code such as DE, or %s", q.Country, Unknown)
		}
		f.mask, f.want = countryPart, dimensions(country)<<countryShift
	}
	if q.Referrer != "" {
		if !strings.EqualFold(q.Referrer, Direct) && !isHostName(q.Referrer) {
			return f, fault.InvalidValue.Field("referrer",
				"%.40q is not a host such as news.example.com, or %s", q.Referrer, Direct)
		}
		f.mask, f.referrer = f.mask|referrerPart, strings.ToLower(q.Referrer)
	}
	err = cmp.Or(
		f.require("browser", useragent.Browser, q.Browser),
		f.require("system", useragent.System, q.System),
		f.require("device", useragent.Device, q.Device),
	)
	return f, err
}

// require adds a condition on the browser, system or device, unless name is empty.
func (f *filter) require(field string, facet useragent.Facet, name string) error {
	if name == "" {
		return nil
	}
	value, ok := facet.Named(name)
	if !ok {
		return fault.InvalidValue.Field(field, "%.40q is not one of %s", name, strings.Join(facet.Names(), ", "))
	}
	f.mask, f.want = f.mask|dimensions(facet.Mask())<<agentShift, f.want|dimensions(value)<<agentShift
	return nil
}
