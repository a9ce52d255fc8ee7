package table

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
)

// The keys with which APIs say that an answer is one page of a longer list, in the form of NormalizeName.
var (
	pagingKeys = []string{"pagination", "paging", "pageinfo", "meta", "stats"} // objects that hold the others
	totalKeys  = []string{"total", "totalitems", "totalcount", "totallinks", "totalresults", "count"}
	nextKeys   = []string{"next", "nextpage", "nextpagetoken", "nextcursor", "hasmore", "hasnextpage"}
)

// pages compares the items in a JSON file with what the file says about the list that they came from.
type pages struct {
	items   int64
	total   int64 // the largest that any document gives
	hasNext bool  // the latest document says that another page follows
}

// observe takes a member that stands beside the list.
func (p *pages) observe(name string, value json.RawMessage) {
	var inner map[string]json.RawMessage
	if !slices.Contains(pagingKeys, NormalizeName(name)) || json.Unmarshal(value, &inner) != nil {
		inner = map[string]json.RawMessage{name: value}
	}
	for name, value := range inner {
		switch name = NormalizeName(name); {
		case slices.Contains(totalKeys, name):
			total, _ := strconv.ParseInt(cellOf(value), 10, 64) // anything else says nothing
			p.total = max(p.total, total)
		case slices.Contains(nextKeys, name):
			p.hasNext = p.hasNext || !slices.Contains([]string{"", "false", "0"}, cellOf(value))
		}
	}
}

// note tells the user if the file lacks part of the list.
func (p *pages) note(t *Table) {
	const advice = "Fetch the other pages and import them too; one file may hold several, one after another."
	switch {
	case p.total > p.items:
		t.Note("The file has %s of the %s %s that it counts, so %s are missing. "+advice,
			humanize.Comma(p.items), humanize.Comma(p.total), t.schema.Items, humanize.Comma(p.total-p.items))
	case p.hasNext:
		t.Note("The file says that another page follows, so some %s are missing. "+advice, t.schema.Items)
	}
}
