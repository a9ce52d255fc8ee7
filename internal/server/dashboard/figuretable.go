package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"shortlist/internal/conversion"
	"shortlist/internal/report"
)

// figureTable sets clicks, conversions, rate and revenue side by side, for the groups or the events of a report.
type figureTable struct {
	visibleRows

	Heading string // of the first column
	Columns []column
	Rows    []figureRow
}

// column is a figure that a table shows, and can be sorted by.
type column struct {
	Heading string
	Class   string // for the styles
	Sorted  bool
	SortURL string // "" if the order cannot be chosen

	key   string // its value of the parameter sort
	value func(report.Figures) float64
	text  func(report.Figures) string // "" for nothing
}

type figureRow struct {
	Label, Note string
	URL         string // of the report on this row alone, or ""
	Width       string // of the bar, which shows the figure that the table is sorted by
	Cells       []cell
}

type cell struct {
	Text, Class string
	Change      change // only in the column that the table is sorted by
}

func countColumn(key string, count func(report.Figures) int64) column {
	return column{
		Heading: capitalize(key), Class: key + "-count", key: key,
		value: func(f report.Figures) float64 { return float64(count(f)) },
		text:  func(f report.Figures) string { return readableNumber(count(f)) },
	}
}

// conversionColumns returns the columns for the number of conversions, their rate, and the revenue in each currency.
func conversionColumns(r *report.Report) []column {
	columns := []column{
		countColumn("conversions", func(f report.Figures) int64 { return f.Conversions.Count() }),
		{Heading: "Rate", Class: "rate", key: "rate", value: report.Figures.Rate, text: func(f report.Figures) string {
			if f.Clicks == 0 {
				return ""
			}
			return conversion.FormatRate(f.Rate())
		}},
	}
	for _, currency := range mainCurrencies(r) {
		columns = append(columns, column{
			Heading: "Revenue, " + currency, Class: "revenue", key: currency,
			value: func(f report.Figures) float64 { return float64(revenueIn(currency, f)) },
			text: func(f report.Figures) string {
				if amount := revenueIn(currency, f); amount != 0 {
					return conversion.FormatAmount(amount, currency)
				}
				return ""
			},
		})
	}
	return columns
}

// groupTable sorts the report's groups as the page's URL asks, and returns them as a table.
func (s *statistics) groupTable(v *viewContext, withConversions bool) (*figureTable, error) {
	r := &s.Report
	by := s.Groupings[slices.IndexFunc(s.Groupings, func(g grouping) bool { return g.By == r.GroupBy })]
	t := &figureTable{
		visibleRows: v.visibleRows("groups", len(r.Groups)), Heading: by.Title,
		Columns: []column{countColumn("clicks", func(f report.Figures) int64 { return f.Clicks })},
	}
	if withConversions {
		t.Columns = append(t.Columns, conversionColumns(r)...)
		for i, c := range t.Columns {
			t.Columns[i].SortURL = v.URLWith("sort", c.key) + "#groups"
		}
	}
	t.fill(r.Groups, v.Query("sort"), func(g *report.Group) figureRow { return s.groupRow(v, by, g) })
	if by != byLink || s.Public {
		return t, nil
	}
	return t, v.describeLinks(t.Rows, r.Groups)
}

func (s *statistics) groupRow(v *viewContext, by grouping, g *report.Group) (row figureRow) {
	switch g.Value {
	case report.Deleted:
		return figureRow{Label: "Deleted links"}
	case report.Other:
		return figureRow{Label: "All others"}
	case report.None:
		row.Label = "No " + strings.ToLower(by.Title)
	default:
		if row.Label = truncate(200, g.Value); by == byDestination {
			row.Label = withoutScheme(row.Label)
		}
	}
	if s.Selection != nil && slices.Contains(linkFilters, by) {
		row.URL = v.URLWith(string(by.By), g.Value, "group_by", "", "all", "")
	}
	return row
}

// describeLinks gives the rows of the first groups their links' titles, and leads each to its link's statistics.
func (v *viewContext) describeLinks(rows []figureRow, groups []report.Group) error {
	ids := make([]int64, len(rows))
	for i := range rows {
		if groups[i].Link != nil {
			ids[i] = groups[i].Link.ID
		}
	}
	links, err := v.Links.ByID(v.Context(), v.Caller, ids)
	for i, id := range ids {
		if l := links[id]; l != nil {
			rows[i].Note, rows[i].URL = truncate(60, cmp.Or(l.Title, l.Host())), v.reportURL(l)
		}
	}
	return err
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
	t := &figureTable{visibleRows: v.visibleRows("events", len(events)), Heading: "Event", Columns: conversionColumns(r)}
	t.fill(events, "", func(g *report.Group) figureRow {
		return figureRow{Label: g.Value, URL: v.URLWith("event", g.Value, "all", "")}
	})
	return t
}

// fill sorts groups in place, and makes rows of the first ones. They are sorted by the column that has a key, or else
// by the first, and the groups that hold a remainder come last.
func (t *figureTable) fill(groups []report.Group, sortKey string, newRow func(*report.Group) figureRow) {
	sorted := &t.Columns[max(0, slices.IndexFunc(t.Columns, func(c column) bool { return c.key == sortKey }))]
	sorted.Sorted = true
	rank := func(g report.Group) float64 {
		if g.Value == report.Other || g.Value == report.Deleted {
			return -1
		}
		return sorted.value(g.Figures)
	}
	slices.SortStableFunc(groups, func(a, b report.Group) int { return cmp.Compare(rank(b), rank(a)) })

	most := 0.0
	for _, g := range groups[:t.Shown] {
		most = max(most, sorted.value(g.Figures))
	}
	for _, g := range groups[:t.Shown] {
		row := newRow(&g)
		if most > 0 {
			row.Width = percent(sorted.value(g.Figures) / most)
		}
		for _, c := range t.Columns {
			shown := cell{Text: c.text(g.Figures), Class: c.Class}
			if c.Sorted {
				shown.Change = newChange(c.value(g.Figures), c.value(g.Previous))
			}
			row.Cells = append(row.Cells, shown)
		}
		t.Rows = append(t.Rows, row)
	}
}
