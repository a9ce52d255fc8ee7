package dashboard

import (
	"cmp"
	"slices"

	"shortlist/internal/click"
	"shortlist/internal/lib/geo"
	"shortlist/internal/link"
	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

// latestClicks is how many clicks the page shows.
const latestClicks = 50

type clickList struct {
	Rows      []clickRow
	LoadError string
}

type clickRow struct {
	click.RawClick

	Time        shownTime
	Link        *link.Link // only its domain and its code; nil if it has been erased
	Flag, Place string
}

func clicksPage(v *viewContext) (*view, error) {
	clicks, err := v.RawClicks.Latest(v.Context(), v.Caller, latestClicks)
	list := &clickList{LoadError: v.partError(err)}
	// They are in the order in which they were stored, which for several nodes is not quite that of their times.
	slices.SortStableFunc(clicks, func(a, b click.RawClick) int { return b.At.Compare(a.At) })
	for _, c := range clicks {
		row := clickRow{RawClick: c, Time: v.shownTime(c.At, "2 Jan, 15:04:05"), Flag: flagEmoji(c.Country)}
		if row.Place = "Unknown country"; c.Country != click.Unknown {
			row.Place = geo.Name(c.Country)
		}
		if c.Code != "" {
			domain, _ := v.Links.Domains.Parse(c.Domain) // which also knows a domain that is no longer served
			row.Link = &link.Link{Domain: domain, Code: c.Code}
		}
		list.Rows = append(list.Rows, row)
	}
	return &view{Template: "clicks", Title: "Latest clicks", Section: "stats", Data: list, Parts: []string{"clicks"}}, nil
}

func exportClicks(v *viewContext) (*view, error) {
	_, chunks, err := v.RawClicks.Stream(v.Context(), v.Caller, "", 0)
	if err != nil {
		return nil, err
	}
	return nil, respond.Download(v.Out, transfer.ExportClicks(chunks, cmp.Or(v.Query("format"), "csv")))
}
