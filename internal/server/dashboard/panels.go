package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"shortlist/internal/click"
	"shortlist/internal/lib/geo"
)

// How many rows a panel shows, at first and when it is asked for all.
const (
	fewRows  = 8
	manyRows = 100
)

// dimension is something that clicks are broken down by.
type dimension struct {
	filter, singular, title string
	shares                  func(*click.Report) []click.ValueCount
	name                    func(value string) string
}

var dimensions = []dimension{
	{"country", "Country", "Countries", func(r *click.Report) []click.ValueCount { return r.Countries }, geo.Name},
	{"referrer", "Referrer", "Referrers", func(r *click.Report) []click.ValueCount { return r.Referrers }, asIs},
	{"browser", "Browser", "Browsers", func(r *click.Report) []click.ValueCount { return r.Browsers }, asIs},
	{"system", "System", "Systems", func(r *click.Report) []click.ValueCount { return r.Systems }, asIs},
	{"device", "Device", "Devices", func(r *click.Report) []click.ValueCount { return r.Devices }, capitalize},
}

func (d *dimension) label(value string) string {
	special := map[string]string{click.Direct: "Direct or unknown", click.Unknown: "Unknown", click.Other: "All others"}
	return cmp.Or(special[value], truncate(120, d.name(value)))
}

// flagEmoji returns a country's flag, which is its code in regional indicator symbols.
func flagEmoji(code string) string {
	if len(code) != len("DE") {
		return "🌐"
	}
	return strings.Map(func(letter rune) rune { return letter - 'A' + '🇦' }, code)
}

func asIs(value string) string { return value }

func capitalize(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// visibleRows is how much of a long table is shown.
type visibleRows struct {
	Shown, Total int
	Toggle       string // the URL that shows more rows, or fewer again; "" if there are few
	Open         bool
}

// visibleRows returns how much to show of the table in the element with an ID.
func (v *viewContext) visibleRows(id string, rows int) visibleRows {
	l := visibleRows{Shown: min(rows, fewRows), Total: rows, Open: v.Query("all") == id}
	if l.Open {
		l.Shown, l.Toggle = min(rows, manyRows), v.URLWith("all", "")+"#"+id
	} else if rows > fewRows {
		l.Toggle = v.URLWith("all", id) + "#" + id
	}
	return l
}

type panel struct {
	visibleRows

	ID, Title string
	Download  download
	Rows      []panelRow
	Credit    bool // whether to name the source of the countries, as its licence requires
}

type panelRow struct {
	Flag, Label  string
	Filter       string // the URL that filters by this value, or "" if there is no such filter
	Clicks       int64
	Width, Share string
}

func (v *viewContext) panels(r *click.Report) (panels []panel) {
	for _, d := range dimensions {
		shares, id := d.shares(r), strings.ToLower(d.title)
		p := panel{
			visibleRows: v.visibleRows(id, len(shares)), ID: id, Title: d.title, Download: v.Download(d.filter, id),
			Credit: d.filter == "country" && v.BuiltInCountries,
		}
		for _, share := range shares[:p.Shown] {
			p.Rows = append(p.Rows, d.row(v, share, shares[0].Clicks, r.Clicks))
		}
		panels = append(panels, p)
	}
	return panels
}

func (d *dimension) row(v *viewContext, share click.ValueCount, most, all int64) panelRow {
	row := panelRow{
		Label: d.label(share.Value), Clicks: share.Clicks,
		Width: percent(min(1, float64(share.Clicks)/float64(most))), Share: "<1%",
	}
	if part := 100 * float64(share.Clicks) / float64(all); part >= 1 {
		row.Share = fmt.Sprintf("%.0f%%", part)
	}
	if share.Value != click.Other {
		row.Filter = v.URLWith(d.filter, share.Value, "all", "")
	}
	if d.filter == "country" {
		row.Flag = flagEmoji(share.Value)
	}
	return row
}
