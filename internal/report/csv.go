package report

import (
	"bytes"
	"encoding/csv"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// Tables names the tables of a report that CSV can give.
var Tables = []string{
	"total", "series", "country", "referrer", "browser", "system", "device", "destination", "conversions", "groups",
}

// CSV returns one of the report's Tables, with a column for each figure. Without a name it returns the whole report,
// with the columns section, value and count. Revenue is in whole units, such as 12.50.
func (r *Report) CSV(name string) ([]byte, error) {
	var rows [][]string
	switch {
	case name == "":
		rows = r.allRows()
	case name == "total":
		rows = r.totalRows()
	case name == "series":
		rows = r.seriesRows()
	case name == "conversions":
		rows = r.conversionRows()
	case name == "groups" && r.GroupBy == "":
		return nil, fault.Required.Field("group_by", "is needed for the table groups")
	case name == "groups":
		rows = r.groupRows()
	case slices.Contains(Tables, name):
		rows = r.breakdownRows(name)
	default:
		return nil, fault.InvalidValue.Field("table", "%.40q is not one of %s", name, strings.Join(Tables, ", "))
	}
	return EncodeCSV(rows)
}

// EncodeCSV returns rows as a file in which a spreadsheet takes no cell for a formula. It changes the rows.
func EncodeCSV(rows [][]string) ([]byte, error) {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = table.EscapeFormula(cell)
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

func timestamp(t time.Time) string { return t.Format(time.RFC3339) }

// periods yields the report's period and then any previous one, each with the prefix of its sections and columns.
func (r *Report) periods() iter.Seq2[string, *Period] {
	return func(yield func(string, *Period) bool) {
		_ = yield("", &r.Period) && r.Previous != nil && yield("previous_", r.Previous)
	}
}

// figuresIn returns the group's figures in the period that has a prefix.
func (g *Group) figuresIn(prefix string) Figures {
	if prefix == "" {
		return g.Figures
	}
	return g.Previous
}

func (r *Report) allRows() [][]string {
	rows := [][]string{{"section", "value", "count"}}
	for prefix, p := range r.periods() {
		add := func(section, value string, count int64) {
			rows = append(rows, []string{prefix + section, value, number(count)})
		}
		addRevenue := func(section, value string, sum ConversionSum) {
			rows = append(rows, []string{prefix + section, value, conversion.DecimalAmount(sum.Amount, sum.Currency)})
		}
		add("total", "clicks", p.Clicks)
		if p.Visitors != nil {
			add("total", "visitors", *p.Visitors)
		}
		add("total", "bots", p.Bots)
		for _, point := range p.Series {
			add("series", timestamp(point.Start), point.Clicks)
		}
		for section, values := range p.Breakdowns() {
			for _, v := range values {
				add(section, v.Value, v.Clicks)
			}
		}
		for _, sum := range p.Conversions.byEvent() {
			add("conversions", sum.Event, sum.Count)
		}
		for _, sum := range p.Conversions.Revenue() {
			addRevenue("revenue", sum.Currency, sum)
		}
		for _, g := range r.Groups {
			f := g.figuresIn(prefix)
			if add("group", g.Value, f.Clicks); len(f.Conversions) > 0 {
				add("group_conversions", g.Value, f.Conversions.Count())
			}
			for _, sum := range f.Conversions.Revenue() {
				addRevenue("group_revenue_"+sum.Currency, g.Value, sum)
			}
		}
	}
	return rows
}

// allConversions has a sum for each event and currency that either period has.
func (r *Report) allConversions() (all Conversions) {
	for _, p := range r.periods() {
		all.add(p.Conversions...)
	}
	return all
}

// conversionColumns returns the names of the columns for a report's conversions, and a function that gives their cells.
// They are the number, the rate, and the revenue in each currency. A report without conversions has none.
func (r *Report) conversionColumns() (names []string, cells func(Figures) []string) {
	all := r.allConversions()
	if len(all) == 0 {
		return nil, func(Figures) []string { return nil }
	}
	names, currencies := []string{"conversions", "conversion_rate"}, all.Revenue()
	for _, sum := range currencies {
		names = append(names, "revenue_"+sum.Currency)
	}
	return names, func(f Figures) []string {
		row, revenue := []string{number(f.Conversions.Count()), rate(f)}, f.Conversions.Revenue()
		for _, sum := range currencies {
			row = append(row, conversion.DecimalAmount(revenue.like(sum).Amount, sum.Currency))
		}
		return row
	}
}

func rate(f Figures) string {
	if f.Clicks == 0 {
		return ""
	}
	return strconv.FormatFloat(f.Rate(), 'f', 6, 64)
}

func (r *Report) totalRows() [][]string {
	names, cells := r.conversionColumns()
	rows := [][]string{append([]string{"from", "to", "clicks", "visitors", "bots"}, names...)}
	for _, p := range r.periods() {
		var visitors, bots string
		if p.Visitors != nil {
			visitors = number(*p.Visitors)
		}
		if !p.BotsUnknown {
			bots = number(p.Bots)
		}
		row := []string{timestamp(p.From), timestamp(p.To), number(p.Clicks), visitors, bots}
		rows = append(rows, append(row, cells(p.Figures())...))
	}
	return rows
}

// seriesRows sets the periods' points side by side. One period may have a point more than the other.
func (r *Report) seriesRows() [][]string {
	rows, points := [][]string{nil}, 0
	for prefix, p := range r.periods() {
		rows[0], points = append(rows[0], prefix+"start", prefix+"clicks"), max(points, len(p.Series))
	}
	for i := range points {
		var row []string
		for _, p := range r.periods() {
			if i < len(p.Series) {
				row = append(row, timestamp(p.Series[i].Start), number(p.Series[i].Clicks))
			} else {
				row = append(row, "", "")
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *Report) breakdownRows(name string) [][]string {
	rows := [][]string{{name, "clicks"}}
	var values []click.ValueCount
	for section, list := range r.Breakdowns() {
		if section == name {
			values = list
		}
	}
	for _, v := range values {
		rows = append(rows, []string{v.Value, number(v.Clicks)})
	}
	return rows
}

func (r *Report) conversionRows() [][]string {
	rows := [][]string{{"event", "currency"}}
	for prefix := range r.periods() {
		rows[0] = append(rows[0], prefix+"conversions", prefix+"conversion_rate", prefix+"revenue")
	}
	for _, kind := range r.allConversions() {
		row := []string{kind.Event, kind.Currency}
		for _, p := range r.periods() {
			sum := p.Conversions.like(kind)
			row = append(row, number(sum.Count), rate(Figures{p.Clicks, Conversions{sum}}),
				conversion.DecimalAmount(sum.Amount, kind.Currency))
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *Report) groupRows() [][]string {
	rows := [][]string{{string(r.GroupBy)}}
	names, cells := r.conversionColumns()
	for prefix := range r.periods() {
		for _, name := range append([]string{"clicks"}, names...) {
			rows[0] = append(rows[0], prefix+name)
		}
	}
	for _, g := range r.Groups {
		row := []string{g.Value}
		for prefix := range r.periods() {
			f := g.figuresIn(prefix)
			row = append(append(row, number(f.Clicks)), cells(f)...)
		}
		rows = append(rows, row)
	}
	return rows
}
