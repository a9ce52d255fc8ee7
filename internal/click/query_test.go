package click

import (
	"strings"
	"testing"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/testkit"
)

func TestThePreviousPeriod(t *testing.T) {
	t.Parallel()
	// Each key is a query's from, to, interval and zone.
	for query, want := range map[string]string{
		"2030-03-08 2030-03-14 day UTC":                      "2030-03-01T00:00:00Z 2030-03-08T00:00:00Z",
		"2030-03-08 2030-03-08T10:15:00Z hour UTC":           "2030-03-07T00:00:00Z 2030-03-07T10:15:00Z",
		"2030-03-08T10:00:00Z 2030-03-08T12:00:00Z hour UTC": "2030-03-08T08:00:00Z 2030-03-08T10:00:00Z",
		"2030-03-01 2030-03-31 month UTC":                    "2030-02-01T00:00:00Z 2030-03-01T00:00:00Z",
		"2030-03-01 2030-03-30 month UTC":                    "2030-02-01T00:00:00Z 2030-03-01T00:00:00Z",
		"2030-03-01 2030-04-10 month UTC":                    "2030-01-01T00:00:00Z 2030-02-11T00:00:00Z",
		// The clocks go forward on 31 March in Berlin, and skip the midnight of 8 September in Santiago.
		"2030-04-01 2030-04-01 day Europe/Berlin":    "2030-03-31T00:00:00+01:00 2030-04-01T00:00:00+02:00",
		"2030-09-07 2030-09-07 day America/Santiago": "2030-09-06T00:00:00-04:00 2030-09-07T00:00:00-04:00",
		"2030-09-09 2030-09-09 day America/Santiago": "2030-09-08T01:00:00-03:00 2030-09-09T00:00:00-03:00",
	} {
		f := strings.Fields(query)
		tally, err := Reports{Now: func() time.Time { return noon }}.NewTally(
			Query{From: f[0], To: f[1], Interval: calendar.Unit(f[2]), Zone: f[3]}, true)
		testkit.OK(t, err)
		previous := tally.Ranges()[1]
		testkit.Same(t, query, previous.From.Format(time.RFC3339)+" "+previous.To.Format(time.RFC3339), want)
	}
}
