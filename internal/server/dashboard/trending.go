package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/link"
	"shortlist/internal/report"
)

// trendingRows is how many trending links the page shows. Their CSV file has manyRows.
const trendingRows = 8

type trending struct {
	Period    calendar.Unit
	Since     time.Time // when the period began, which is a midnight in UTC
	Rows      []trendingLink
	LoadError string

	err error // what LoadError words
}

type trendingLink struct {
	Link   *link.Link
	Clicks int64
	Width  string
}

func (v *viewContext) trending(rows int) *trending {
	t := &trending{Period: calendar.Day}
	if period := calendar.Unit(v.Query("trending")); period == calendar.Week || period == calendar.Month {
		t.Period = period
	}
	t.Since = t.Period.Start(v.Now.UTC())
	top, err := v.Statistics.Clicks.Trending(v.Context(), v.Caller, t.Period)
	// Some of these links may have been deleted, so they are read a few at a time until there are enough.
	for some := range slices.Chunk(top, rows) {
		if err != nil || len(t.Rows) == rows {
			break
		}
		err = t.add(v, some, rows)
	}
	t.err, t.LoadError = err, v.partError(err)
	return t
}

func (t *trending) add(v *viewContext, top []click.TrendingLink, rows int) error {
	var ids []int64
	for _, item := range top {
		ids = append(ids, item.Link)
	}
	links, err := v.Links.ByID(v.Context(), v.Caller, ids)
	for _, item := range top {
		if l := links[item.Link]; l != nil && len(t.Rows) < rows {
			t.Rows = append(t.Rows, trendingLink{Link: l, Clicks: item.Clicks})
			t.Rows[len(t.Rows)-1].Width = percent(float64(item.Clicks) / float64(t.Rows[0].Clicks))
		}
	}
	return err
}

// sendTrending sends the trending links as CSV.
func (v *viewContext) sendTrending() error {
	t, rows := v.trending(manyRows), [][]string{{"link", "title", "clicks"}}
	for _, row := range t.Rows {
		rows = append(rows, []string{v.Links.Domains.ShortURL(row.Link), row.Link.Title, fmt.Sprint(row.Clicks)})
	}
	data, err := report.EncodeCSV(rows)
	if err = cmp.Or(t.err, err); err != nil {
		return err
	}
	return v.sendCSV(fmt.Sprintf("trending_%s_%s", t.Period, t.Since.Format(time.DateOnly)), data)
}
