package board

import (
	"fmt"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/fault"
)

// AllTime is the unit of a board with a single period, which never ends.
const AllTime calendar.Unit = "all"

const secondsPerDay = 24 * 60 * 60

// Period is the local date on which a period begins, in days since 1970, or 0 on an AllTime board. Unlike an instant, a
// date stays right when the rules of a time zone change.
type Period int32

func (p Period) date() time.Time { return time.Unix(int64(p)*secondsPerDay, 0).UTC() }

// Calendar cuts a board's time into periods.
type Calendar struct {
	Unit calendar.Unit
	Zone *time.Location
}

func (c Calendar) periodOf(t time.Time) Period {
	if c.Unit == AllTime {
		return 0
	}
	return Period(c.Unit.FirstDate(t.In(c.Zone)).Unix() / secondsPerDay)
}

// bounds returns when a period begins and when the next does, or zero times if there is only one.
func (c Calendar) bounds(p Period) (start, end time.Time) {
	if c.Unit == AllTime {
		return start, end
	}
	start = calendar.Midnight(p.date(), c.Zone)
	return start, c.Unit.Next(start)
}

func (c Calendar) name(p Period) string {
	switch c.Unit {
	case calendar.Day:
		return p.date().Format(time.DateOnly)
	case calendar.Week:
		year, week := p.date().ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	case calendar.Month:
		return p.date().Format("2006-01")
	default:
		return string(AllTime)
	}
}

// PeriodName returns the proper name of a period that a caller names, such as by "previous", or "" if there is none.
func (c Calendar) PeriodName(name string, now time.Time) string {
	p, err := c.parse(name, now)
	if err != nil {
		return ""
	}
	return c.name(p)
}

// Neighbours returns the names of the periods before and after a named one. There is
// none after the current period, nor any on a board without periods.
func (c Calendar) Neighbours(name string, now time.Time) (earlier, later string) {
	p, err := c.parse(name, now)
	if err != nil || c.Unit == AllTime {
		return "", ""
	}
	start, end := c.bounds(p)
	if p < c.periodOf(now) {
		later = c.name(c.periodOf(end))
	}
	return c.name(c.periodOf(start.Add(-1))), later
}

// parse returns the period that a caller names.
func (c Calendar) parse(name string, now time.Time) (Period, error) {
	current := c.periodOf(now)
	switch {
	case name == "" || name == "current" || name == c.name(current):
		return current, nil
	case c.Unit == AllTime:
		return 0, fault.InvalidValue.Field("period", "can only be all, since the board has no periods")
	case name == "previous":
		start, _ := c.bounds(current)
		return c.periodOf(start.Add(-1)), nil
	}
	// Errors in scanning are ignored: the name is valid only if formatting the result gives the same name.
	year, month, day, week := 0, 1, 1, 0
	if n, _ := fmt.Sscanf(name, "%4d-W%2d", &year, &week); n == 2 {
		day = 4 + 7*(week-1) // the fourth of January is always in the first week
	} else {
		_, _ = fmt.Sscanf(name, "%4d-%2d-%2d", &year, &month, &day)
	}
	p := Calendar{c.Unit, time.UTC}.periodOf(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC))
	if c.name(p) != name || year < firstTime.Year() || year > lastTime.Year() {
		return 0, fault.InvalidValue.Field("period", "must be current, previous, or a %s such as %s", c.Unit, c.name(current))
	}
	return p, nil
}
