package dashboard

import (
	"cmp"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/link"
	"shortlist/internal/report"
)

// statistics is a report as the template "report" shows it. A page sets the first fields, and show fills in the rest.
type statistics struct {
	Name string     // what the report is about, for the names of its files
	Link *link.Link // nil for a report on many links
	// Public is for a visitor without an account. The URL then chooses no links, and nothing leads into the dashboard.
	Public   bool
	Trending *trending // a panel beside the report's, or nil

	Presets       []preset
	Range, Before timeRange
	Dates         *form
	Selection     *form // chooses links; nil where that cannot be done
	Narrowed      bool  // whether it has chosen some
	Filters       []filter
	Groupings     []grouping // those to choose from
	Report        report.Report
	LoadError     string

	Totals, ConversionTotals []total
	Chart                    chart
	Groups, Events           *figureTable // each may be nil
	Panels                   []panel
}

// statisticsContext is the data of the template "report".
type statisticsContext struct {
	*viewContext

	Stats *statistics
}

// WithStatistics returns the data for the template "report".
func (v *viewContext) WithStatistics(s *statistics) statisticsContext { return statisticsContext{v, s} }

func overviewPage(v *viewContext) (*view, error) {
	s := &statistics{Name: "statistics"}
	shown := &view{Template: "stats", Title: "Statistics", Section: "stats", Data: s}
	switch chosen := v.selection(); {
	case v.Query(csvParam) == "trending":
		return nil, v.sendTrending()
	case chosen == report.Selection{}:
		s.Trending, shown.Parts = v.trending(trendingRows), []string{"trending"}
		if v.part() == "trending" {
			return shown, nil
		}
	default:
		if name := cmp.Or(chosen.Tag, chosen.Campaign, chosen.Domain); name != "" && name != report.None {
			s.Name = truncate(60, name)
			shown.Title += " of " + s.Name
		}
	}
	return s.show(v, shown, v.callersReport)
}

func linkStatsPage(v *viewContext) (*view, error) {
	l, err := v.link()
	if err != nil {
		return nil, err
	}
	s := &statistics{Name: l.Code, Link: l}
	return s.show(v, linkView("stats", "Statistics of ", l, s), v.callersReport)
}

func (v *viewContext) callersReport(r report.Request) (report.Report, error) {
	return v.Statistics.Report(v.Context(), v.Caller, r)
}

// show asks for the report that the page's URL describes, and returns the view. If the URL asks for a table as CSV, it
// sends that and returns no view.
func (s *statistics) show(v *viewContext, shown *view, ask func(report.Request) (report.Report, error)) (*view, error) {
	s.chooseRange(v)
	r := report.Request{Query: s.Range.applyTo(v.clickFilters()), Compare: true, Link: s.Link}
	if s.Link == nil && !s.Public {
		r.Selection, s.Selection = v.selection(), v.form("filter", v.URL.Query())
	}
	s.Filters, s.Narrowed = v.filters(s.Selection != nil), r.Selection != report.Selection{}
	r.GroupBy = s.chooseGrouping(v, r.Selection)

	var err error
	if s.Report, err = ask(r); err == nil {
		err = s.fill(v)
	}
	if v.Query(csvParam) != "" {
		return nil, s.sendTable(v, err)
	}
	s.LoadError = v.partError(err) // the filters are still shown, since removing or adding one may be the cure
	return shown, nil
}

func (s *statistics) fill(v *viewContext) (err error) {
	r := &s.Report
	hasConversions := len(r.Conversions)+len(r.Previous.Conversions) > 0 || s.Link != nil && s.Link.TrackConversions
	if event := v.Query("event"); event != "" {
		keepEvent(r, event)
		hasConversions = true
	}
	s.Before = timeRange{From: r.Previous.From, To: r.Previous.To}
	s.Totals = clickTotals(r, s.Range.Unit)
	s.Chart, s.Panels = newChart(s.Range, r.Series, r.Previous.Series), v.panels(&r.Report)
	if hasConversions {
		s.ConversionTotals, s.Events = conversionTotals(r), v.eventTable(r)
	}
	if r.GroupBy != "" {
		s.Groups, err = s.groupTable(v, hasConversions)
	}
	return err
}

// clickFilters returns the filters on clicks that are in the page's URL.
func (v *viewContext) clickFilters() click.Query {
	return click.Query{
		Country: v.Query("country"), Referrer: v.Query("referrer"),
		Browser: v.Query("browser"), System: v.Query("system"), Device: v.Query("device"),
	}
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
}
