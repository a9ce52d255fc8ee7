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
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// Tables names the tables of a report that CSV can give.
var Tables = []string{
	"total", "series", "country", "referrer", "browser", "system", "device", "destination", "conversions", "groups",
}

// CSV returns one of the report's Tables, with a column for each figure. Without a name it returns the whole report,
// with the columns section, value and count. A spreadsheet takes no cell for a formula.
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
		rows = r.figureRows(string(r.GroupBy), r.Groups)
	case slices.Contains(Tables, name):
		rows = r.breakdownRows(name)
	default:
		return nil, fault.InvalidValue.Field("table", "%.40q is not one of %s", name, strings.Join(Tables, ", "))
	}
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
		for _, g := range r.Groups {
			add("group", g.Value, g.figuresIn(prefix).Clicks)
		}
	}
	return rows
}

func (r *Report) totalRows() [][]string {
	rows := [][]string{{"from", "to", "clicks", "visitors", "bots"}}
	for _, p := range r.periods() {
		var visitors, bots string
		if p.Visitors != nil {
			visitors = number(*p.Visitors)
		}
		if !p.BotsUnknown {
			bots = number(p.Bots)
		}
		rows = append(rows, []string{timestamp(p.From), timestamp(p.To), number(p.Clicks), visitors, bots})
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
	rows := [][]string{{"event", "count", "amount", "currency"}}
	for _, sum := range r.Conversions {
		rows = append(rows, []string{sum.Event, number(sum.Count), number(sum.Amount), sum.Currency})
	}
	return rows
}

func (r *Report) figureRows(name string, groups []Group) [][]string {
	rows := [][]string{{name}}
	for prefix := range r.periods() {
		rows[0] = append(rows[0], prefix+"clicks")
	}
	for _, g := range groups {
		row := []string{g.Value}
		for prefix := range r.periods() {
			row = append(row, number(g.figuresIn(prefix).Clicks))
		}
		rows = append(rows, row)
	}
	return rows
}
