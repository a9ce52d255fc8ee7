package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"shortlist/internal/conversion"
	"shortlist/internal/link"
	"shortlist/internal/report"
)

// figureTable sets clicks, conversions, rate and revenue side by side, for the groups or the events of a report.
type figureTable struct {
	visibleRows

	Heading string // of the first column
	Columns []column
	Rows    []figureRow
}

// column is a column of figures. That of revenue has a heading for each currency, and the others have one.
type column struct {
	Headings []columnHeading
	Sorted   bool
}

type columnHeading struct {
	Text    string
	Sort    string // the URL that sorts the table by this figure, or ""
	Current bool
}

type figureRow struct {
	Label, Note string
	URL         string // of the report on this row alone, or ""
	Width       string // of the bar, which shows the figure that the table is sorted by
	Cells       []cell
}

// cell has one line, or one for each currency.
type cell struct {
	Lines  []string
	Change change
}

// figure is something that a table shows and can be sorted by.
type figure struct {
	key, heading string // key is its value of the parameter sort
	value        func(report.Figures) float64
	text         func(report.Figures) string // "" for nothing
}

var (
	clicksFigure = figure{
		"clicks", "Clicks",
		func(f report.Figures) float64 { return float64(f.Clicks) },
		func(f report.Figures) string { return readableNumber(f.Clicks) },
	}
	conversionsFigure = figure{
		"conversions", "Conversions",
		func(f report.Figures) float64 { return float64(f.Conversions.Count()) },
		func(f report.Figures) string { return readableNumber(f.Conversions.Count()) },
	}
	rateFigure = figure{"rate", "Rate", report.Figures.Rate, func(f report.Figures) string {
		if f.Clicks == 0 {
			return ""
		}
		return formatRate(f.Rate())
	}}
)

// conversionColumns returns the figures in each of the columns about conversions.
func conversionColumns(r *report.Report) [][]figure {
	var revenue []figure
	for _, currency := range mainCurrencies(r) {
		revenue = append(revenue, figure{
			currency, currency,
			func(f report.Figures) float64 { return float64(revenueIn(currency, f)) },
			func(f report.Figures) string {
				if revenueIn(currency, f) == 0 {
					return ""
				}
				return conversion.FormatAmount(revenueIn(currency, f), currency)
			},
		})
	}
	columns := [][]figure{{conversionsFigure}, {rateFigure}}
	if len(revenue) == 1 {
		revenue[0].heading = "Revenue"
	}
	if len(revenue) > 0 {
		columns = append(columns, revenue)
	}
	return columns
}

// groupTable sorts the report's groups as the page's URL asks, and returns them as a table.
func (s *statistics) groupTable(v *viewContext, withConversions bool) *figureTable {
	r, columns := &s.Report, [][]figure{{clicksFigure}}
	if withConversions {
		columns = append(columns, conversionColumns(r)...)
	}
	sortBy := clicksFigure
	for _, f := range slices.Concat(columns...) {
		if f.key == v.Query("sort") {
			sortBy = f
		}
	}
	by := s.Groupings[slices.IndexFunc(s.Groupings, func(g grouping) bool { return g.By == r.GroupBy })]
	t := newFigureTable(v.visibleRows("groups", len(r.Groups)), r.Groups, columns, sortBy,
		func(g *report.Group) figureRow { return s.groupRow(v, by, g) })
	t.Heading = by.Title
	for i, figures := range columns {
		for j, f := range figures {
			if withConversions { // or else there is nothing to choose from
				t.Columns[i].Headings[j].Sort = v.URLWith("sort", f.key) + "#groups"
			}
		}
	}
	return t
}

// maxFilterLength keeps the page small: a longer value, which only a UTM field can have, does not become a link.
const maxFilterLength = 500

func (s *statistics) groupRow(v *viewContext, by grouping, g *report.Group) figureRow {
	row := figureRow{Label: truncate(200, g.Value)}
	switch {
	case g.Link != nil:
		if !s.Public {
			row.URL = v.reportURL(g.Link)
		}
	case g.Value == report.Deleted:
		return figureRow{Label: "Deleted links"}
	case g.Value == report.Other:
		return figureRow{Label: "All others"}
	case by == byDestination:
		row.Label, row.Note = truncate(200, withoutScheme(g.Value)), splitShare(s.Link, g.Value)
	case !s.Public && len(g.Value) <= maxFilterLength:
		row.URL = v.URLWith(string(by.By), g.Value, "group_by", "", "all", "")
	}
	if g.Value == report.None && g.Link == nil {
		row.Label = "No " + strings.ToLower(by.Title)
	}
	return row
}

// splitShare says what share of visitors a link's rules now send to a destination, or is empty if none has a share.
func splitShare(l *link.Link, url string) string {
	var share int
	for _, rule := range l.Rules {
		if rule.URL == url {
			share += rule.Share()
		}
	}
	if share == 0 || url == l.URL { // the link's own destination also gets the rest
		return ""
	}
	return "gets " + percent(float64(share)/link.AllShares)
}

// eventTable returns a report's conversions by event.
func (v *viewContext) eventTable(r *report.Report) *figureTable {
	var events []report.Group
	for i, sum := range r.Conversions {
		if i == 0 || sum.Event != r.Conversions[i-1].Event {
			events = append(events, report.Group{Value: sum.Event, Figures: report.Figures{Clicks: r.Clicks}})
		}
		event := &events[len(events)-1]
		event.Conversions = append(event.Conversions, sum)
	}
	for _, sum := range r.Previous.Conversions {
		if i := slices.IndexFunc(events, func(g report.Group) bool { return g.Value == sum.Event }); i >= 0 {
			events[i].Previous.Conversions = append(events[i].Previous.Conversions, sum)
		}
	}
	t := newFigureTable(v.visibleRows("events", len(events)), events, conversionColumns(r), conversionsFigure,
		func(g *report.Group) figureRow {
			return figureRow{Label: truncate(120, g.Value), URL: v.URLWith("event", g.Value, "all", "")}
		})
	t.Heading = "Event"
	return t
}

// newFigureTable sorts groups in place, largest first but with the remainders last, and makes rows of the first ones.
// The figure that they are sorted by is compared with the previous range.
func newFigureTable(
	visible visibleRows, groups []report.Group, columns [][]figure, sortBy figure, label func(*report.Group) figureRow,
) *figureTable {
	rank := func(g report.Group) float64 {
		if g.Link == nil && (g.Value == report.Other || g.Value == report.Deleted) {
			return -1
		}
		return sortBy.value(g.Figures)
	}
	slices.SortStableFunc(groups, func(a, b report.Group) int { return cmp.Compare(rank(b), rank(a)) })
	groups = groups[:visible.Shown]

	t, most := &figureTable{visibleRows: visible, Columns: make([]column, len(columns))}, 0.0
	for _, g := range groups {
		most = max(most, sortBy.value(g.Figures))
	}
	for i, figures := range columns {
		for _, f := range figures {
			c := &t.Columns[i]
			c.Headings = append(c.Headings, columnHeading{Text: f.heading, Current: f.key == sortBy.key})
			c.Sorted = c.Sorted || f.key == sortBy.key
		}
	}
	for _, g := range groups {
		row := label(&g)
		if most > 0 {
			row.Width = percent(sortBy.value(g.Figures) / most)
		}
		for _, figures := range columns {
			row.Cells = append(row.Cells, newCell(&g, figures, sortBy))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func newCell(g *report.Group, figures []figure, compared figure) (c cell) {
	for _, f := range figures {
		if text := f.text(g.Figures); text != "" {
			c.Lines = append(c.Lines, text)
		}
		if f.key == compared.key {
			c.Change = newChange(f.value(g.Figures), f.value(g.Previous))
		}
	}
	return c
}
