package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
	"shortlist/internal/report"
)

type statistics struct {
	Link     *link.Link // nil for the statistics of all of the user's links
	Trending *trending  // set only if Link is nil

	Presets       []preset
	Range, Before timeRange
	Dates         *form
	Filters       []filter
	Report        click.Report
	Totals        []total
	Chart         chart
	Panels        []panel
}

func overviewPage(v *viewContext) (*view, error) {
	s := &statistics{Trending: v.trending()}
	shown := &view{Template: "stats", Title: "Statistics", Section: "stats", Data: s, Parts: []string{"trending"}}
	if v.part() == "trending" {
		return shown, nil
	}
	return shown, s.fill(v)
}

func linkStatsPage(v *viewContext) (*view, error) {
	l, err := v.link()
	if err != nil {
		return nil, err
	}
	s := &statistics{Link: l}
	return linkView("stats", "Statistics of ", l, s), s.fill(v)
}

func (s *statistics) fill(v *viewContext) error {
	s.chooseRange(v)
	q := click.Query{
		Country: v.Query("country"), Referrer: v.Query("referrer"),
		Browser: v.Query("browser"), System: v.Query("system"), Device: v.Query("device"),
	}
	r, err := v.Statistics.Report(v.Context(), v.Caller,
		report.Request{Query: s.Range.applyTo(q), Link: s.Link, Compare: true})
	if err != nil {
		return err
	}
	before := r.Previous
	s.Report = r.Report
	bots := &s.Report.Bots
	if s.Report.BotsUnknown {
		bots = nil
	}
	s.Totals = []total{
		{Label: "Clicks", Count: &s.Report.Clicks, Before: before.Clicks, Note: "People, without bots"},
		// Visitors are counted by whole days in UTC, so the count for a day or two in another zone is only approximate.
		{
			Label: "Visitors", Count: s.Report.Visitors, Before: optional.Value(before.Visitors),
			Note: "Each day's in UTC, added up", Approximate: s.Range.Unit == calendar.Hour,
			Unknown: "unknown when filtered",
		},
		{
			Label: "Bots", Count: bots, Before: before.Bots, Note: "Crawlers and previews", neutral: true,
			Unknown: "counted by country only",
		},
	}
	s.Chart, s.Filters, s.Panels = newChart(s.Range, s.Report.Series, before.Series), v.filters(), v.panels(&s.Report)
	return nil
}

// chooseRange reads the time range from the query. If its dates are invalid, it shows the error and uses a preset.
func (s *statistics) chooseRange(v *viewContext) {
	s.Presets, s.Range = presets, presetRange(v.Query("range"), v.Now)
	s.Dates = v.form("dates",
		formValues("from", s.Range.From.Format(time.DateOnly), "to", s.Range.Last().Format(time.DateOnly)))
	if from, to := v.Query("from"), v.Query("to"); from+to != "" {
		s.Dates.values = v.URL.Query()
		if chosen, err := chosenRange(from, cmp.Or(to, v.Now.Format(time.DateOnly)), v.Now); err == nil {
			s.Range = chosen
		} else {
			s.Dates.posted, v.formError = v, v.setError(err)
		}
	}
	s.Before = s.Range.previous()
}

// total is a count, compared with that of the previous range.
type total struct {
	Label       string
	Count       *int64 // nil if it is not known
	Before      int64
	Note        string
	Unknown     string // what is shown if Count is nil
	Approximate bool   // too approximate to compare

	neutral bool // a rise is neither good nor bad
}

const noChange = "±0%"

// Change returns the change as a signed percentage, or "" if there is nothing to compare.
func (t total) Change() string {
	if t.Before == 0 || t.Count == nil {
		return ""
	}
	percent := math.Round(100 * float64(*t.Count-t.Before) / float64(t.Before))
	switch {
	case percent > 0:
		return fmt.Sprintf("+%s%%", shortNumber(int64(percent)))
	case percent < 0:
		return fmt.Sprintf("−%.0f%%", -percent)
	default:
		return noChange
	}
}

// ChangeClass returns the CSS class that colours the change.
func (t total) ChangeClass() string {
	switch {
	case t.neutral || t.Change() == noChange:
		return "soft"
	case optional.Value(t.Count) > t.Before:
		return "good"
	default:
		return "bad"
	}
}
