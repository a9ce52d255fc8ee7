package dashboard

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/testkit"
)

func TestCountsAreShortened(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 9999: "9,999", 10_000: "10k", 12_345: "12.3k", 999_499: "999k", 999_500: "1M",
		1_234_567_890: "1.23B", 1<<63 - 1: "9.22E",
	} {
		testkit.Same(t, want, shortNumber(n), want)
	}
}

func TestAListSurvivesItsField(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.StringMatching(`[aé,"]([a ,"]*[a,"])?`), 1, 5).Draw(t, "items")
		read, err := splitList(joinList(items))
		testkit.OK(t, err)
		testkit.Same(t, "the list", read, items)
	})
}

func TestRangesFollowTheViewersCalendar(t *testing.T) {
	zone, err := calendar.Zone("America/New_York")
	testkit.OK(t, err)
	now := time.Date(2026, 3, 9, 9, 5, 0, 0, zone) // the day after the clocks went forward
	show := func(r timeRange) string {
		return r.From.Format(time.RFC3339) + " " + r.To.Format(time.RFC3339) + " " + string(r.Unit)
	}
	previous := func(r timeRange) timeRange {
		tally, err := click.Reports{Now: func() time.Time { return now }}.NewTally(r.applyTo(click.Query{}), true)
		testkit.OK(t, err)
		r.From, r.To = tally.Ranges()[1].From, tally.Ranges()[1].To
		return r
	}
	chosen, err := chosenRange("2026-03-01", "2026-03-08", now)
	testkit.OK(t, err)
	for want, r := range map[string]timeRange{
		"2026-03-09T00:00:00-04:00 2026-03-09T09:15:00-04:00 hour":  presetRange("today", now),
		"2026-03-08T00:00:00-05:00 2026-03-08T09:15:00-04:00 hour":  previous(presetRange("today", now)),
		"2026-02-08T00:00:00-05:00 2026-03-09T09:15:00-04:00 day":   presetRange("", now),
		"2024-04-01T00:00:00-04:00 2025-03-09T09:15:00-04:00 month": previous(presetRange("12m", now)),
		"2026-02-21T00:00:00-05:00 2026-03-01T00:00:00-05:00 day":   previous(chosen),
	} {
		testkit.Same(t, "the range", show(r), want)
	}
}
