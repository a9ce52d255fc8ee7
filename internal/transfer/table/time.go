package table

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"shortlist/internal/lib/calendar"
)

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

var timeSpellings = strings.NewReplacer("/", "-", " UTC", "Z", " ", "")

// ParseTime reads a time that has its year first. A time without an offset is in zone, and is refused if zone is nil.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	plain := timeSpellings.Replace(strings.Replace(text, " ", "T", 1))
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, plain, cmp.Or(zone, time.UTC)); err == nil && !t.IsZero() {
			if zone == nil && !strings.Contains(layout, "Z") {
				return t, fmt.Errorf(
					"%.40q needs an offset such as Z or +01:00, since this key may not read the board's zone", text)
			}
			if layout == time.DateOnly { // the clocks may skip midnight on that date
				date, _ := time.Parse(layout, plain)
				t = calendar.Midnight(date, zone)
			} else if wall, _ := time.Parse(layout, plain); wall.Format(time.DateTime) != t.Format(time.DateTime) {
				return t, fmt.Errorf("%.40q is a time that the clocks skip in %s; give it an offset", text, zone)
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf(
		"%.40q is not a time with the year first, such as 2030-01-31, 2030-01-31 18:00 or 2030-01-31T18:00:00Z", text)
}
