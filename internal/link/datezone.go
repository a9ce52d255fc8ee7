package link

import (
	"time"

	"shortlist/internal/lib/calendar"
)

// A date without a time of day is stored as the start of that day in some zone. Anywhere west of that zone, the same
// instant is on the day before. So an imported link remembers the zone, and such a date can be shown as the file
// had it.

// ZoneOf returns the zone in which one of the link's times is a date without a time of day, or nil if it is none.
func (l *Link) ZoneOf(t time.Time) *time.Location {
	if l.DateZone == "" {
		return nil
	}
	if zone, err := calendar.Zone(l.DateZone); err == nil && startsDay(t.In(zone)) {
		return zone
	}
	return nil
}

// dateZone returns the DateZone of a row's link. Each of the row's times is in the zone in which it was read.
func (row *ImportRow) dateZone(expiry *time.Time) string {
	for _, t := range [...]*time.Time{expiry, row.StartsAt, &row.CreatedAt} {
		if t == nil || !startsDay(*t) {
			continue
		}
		// A time with an offset of its own has a zone without a name, or the machine's if that has the same offset.
		if name := t.Location().String(); name != "" && name != "Local" {
			return name
		}
		if _, offset := t.Zone(); offset == 0 {
			return "UTC"
		}
	}
	return ""
}

func startsDay(t time.Time) bool {
	// Where the clocks skip midnight, the day starts at 01:00.
	return !t.IsZero() && t.Hour() <= 1 && calendar.Day.Start(t).Equal(t)
}
