// Package calendar cuts time into the hours, days, weeks and months of a time zone.
//
// time.Date alone will not do: where the clocks skip midnight, as in Santiago, it returns a time of the day before.
package calendar

import (
	"fmt"
	"strings"
	"time"
)

// Step divides every UTC offset and every daylight-saving shift that is in use today.
const Step = 15 * time.Minute

// Unit is a kind of period.
type Unit string

// The units.
const (
	Hour  Unit = "hour"
	Day   Unit = "day"
	Week  Unit = "week" // from Monday, as in ISO 8601
	Month Unit = "month"
)

// Zone returns the IANA time zone of that name, and UTC for none.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%.60q is not an IANA time zone such as Europe/Berlin", name)
	}
	return zone, nil
}

// Start returns when the period that contains t began, in t's zone. An hour that is repeated at the end of daylight
// saving time counts as two periods.
func (u Unit) Start(t time.Time) time.Time {
	if u != Hour {
		return Midnight(u.FirstDate(t), t.Location())
	}
	_, offset := t.Zone()
	start := t.Truncate(Step)
	for start.Minute() >= 15 {
		earlier := start.Add(-Step)
		if _, before := earlier.Zone(); before != offset {
			break
		}
		start = earlier
	}
	return start
}

// Next returns when the period after the one that holds t begins.
func (u Unit) Next(t time.Time) time.Time {
	switch u {
	case Hour:
		next := t.Truncate(Step).Add(Step)
		for !u.Start(next).Equal(next) {
			next = next.Add(Step)
		}
		return next
	case Week:
		return Midnight(u.FirstDate(t).AddDate(0, 0, 7), t.Location())
	case Month:
		return Midnight(u.FirstDate(t).AddDate(0, 1, 0), t.Location())
	default:
		return Midnight(u.FirstDate(t).AddDate(0, 0, 1), t.Location())
	}
}

// FirstDate returns the date on which the period that holds t begins, as midnight in UTC.
func (u Unit) FirstDate(t time.Time) time.Time {
	switch date := dateOf(t); u {
	case Week:
		return date.AddDate(0, 0, -(int(date.Weekday())+6)%7)
	case Month:
		return date.AddDate(0, 0, 1-date.Day())
	default:
		return date
	}
}

// dateOf returns t's date in its own zone, as midnight in UTC.
func dateOf(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Midnight returns the first instant, in the given zone, of the date that day has in its own zone. Where the clocks
// change at midnight, 00:00 may not exist or may come twice, and time.Date does not promise which instant it picks.
func Midnight(day time.Time, zone *time.Location) time.Time {
	date := dateOf(day)
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	for dateOf(t).Before(date) {
		t = t.Add(Step)
	}
	for !dateOf(t.Add(-Step)).Before(date) {
		t = t.Add(-Step)
	}
	return t
}

// ParseBound reads the start or the end of a range: an RFC 3339 time, or a date in a zone. A range that ends with a
// date includes that day.
func ParseBound(text string, zone *time.Location, isEnd bool) (time.Time, error) {
	// In a query string, an offset's unescaped + arrives as a space.
	if t, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1)); err == nil {
		return t, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, fmt.Errorf("%.40q is not a date such as 2030-01-31, or a time such as 2030-01-31T18:00:00Z", text)
	}
	if isEnd {
		date = date.AddDate(0, 0, 1)
	}
	return Midnight(date, zone), nil
}
