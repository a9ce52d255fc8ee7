package dashboard

import (
	"slices"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/link"
)

// trendingRows is how many trending links are shown.
const trendingRows = 8

type trending struct {
	Period    calendar.Unit
	Since     time.Time // when the period began, which is a midnight in UTC
	Rows      []trendingLink
	LoadError string
}

type trendingLink struct {
	Link   *link.Link
	Clicks int64
	Width  string
}

func (v *viewContext) trending() *trending {
	t := &trending{Period: calendar.Day}
	if period := calendar.Unit(v.Query("trending")); period == calendar.Week || period == calendar.Month {
		t.Period = period
	}
	t.Since = t.Period.Start(v.Now.UTC())
	top, err := v.Statistics.Clicks.Trending(v.Context(), v.Caller, t.Period)
	// Some of these links may have been deleted, so they are read a few at a time until there are enough.
	for some := range slices.Chunk(top, trendingRows) {
		if err != nil || len(t.Rows) == trendingRows {
			break
		}
		err = t.add(v, some)
	}
	t.LoadError = v.partError(err)
	return t
}

func (t *trending) add(v *viewContext, top []click.TrendingLink) error {
	var ids []int64
	for _, item := range top {
		ids = append(ids, item.Link)
	}
	links, err := v.Links.ByID(v.Context(), v.Caller, ids)
	for _, item := range top {
		if l := links[item.Link]; l != nil && len(t.Rows) < trendingRows {
			t.Rows = append(t.Rows, trendingLink{Link: l, Clicks: item.Clicks})
			t.Rows[len(t.Rows)-1].Width = percent(float64(item.Clicks) / float64(t.Rows[0].Clicks))
		}
	}
	return err
}
