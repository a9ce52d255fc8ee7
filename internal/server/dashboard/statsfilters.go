package dashboard

import (
	"slices"
	"strings"

	"shortlist/internal/link"
	"shortlist/internal/report"
)

// grouping is a way to divide a report's links. Its By is also the name of the filter that chooses one of the groups.
type grouping struct {
	By    report.Grouping
	Title string
}

var (
	byLink        = grouping{report.ByLink, "Link"}
	byTag         = grouping{report.ByTag, "Tag"}
	byCampaign    = grouping{report.ByCampaign, "Campaign"}
	bySource      = grouping{report.BySource, "Source"}
	byMedium      = grouping{report.ByMedium, "Medium"}
	byDomain      = grouping{report.ByDomain, "Domain"}
	byDestination = grouping{report.ByDestination, "Destination"}

	// linkFilters are the groupings that a report can also be filtered by.
	linkFilters = []grouping{byTag, byCampaign, bySource, byMedium, byDomain}
)

// selection returns the filters on links that are in the page's URL.
func (v *viewContext) selection() report.Selection {
	of := func(g grouping) string { return strings.TrimSpace(v.Query(string(g.By))) }
	return report.Selection{
		Tag: of(byTag), Domain: of(byDomain), Campaign: of(byCampaign), Source: of(bySource), Medium: of(byMedium),
	}
}

// chooseGrouping sets the groupings to offer, and returns the one to show. A report on all links has none until one is
// chosen, since groups take a read of every link and the totals do not.
func (s *statistics) chooseGrouping(v *viewContext, chosen report.Selection) report.Grouping {
	switch {
	case s.Link != nil && len(s.Link.Destinations) == 0:
		return ""
	case s.Link != nil:
		s.Groupings = []grouping{byDestination}
	case s.Public:
		s.Groupings = []grouping{byLink, byCampaign, bySource, byMedium}
	default:
		s.Groupings = append([]grouping{byLink}, linkFilters...)
	}
	switch asked := report.Grouping(v.Query("group_by")); {
	case slices.ContainsFunc(s.Groupings, func(g grouping) bool { return g.By == asked }):
		return asked
	case s.Selection != nil && !s.Narrowed:
		return ""
	case chosen.Campaign != "" && chosen.Source == "":
		return report.BySource
	default:
		return s.Groupings[0].By
	}
}

// filter is a filter that applies to the page. Without is the URL that removes it.
type filter struct{ Name, Label, Without string }

// filters lists the filters in the page's URL, with or without those on links.
func (v *viewContext) filters(onLinks bool) (filters []filter) {
	add := func(param, name string, label func(string) string) {
		if value := strings.TrimSpace(v.Query(param)); value != "" {
			filters = append(filters, filter{name, truncate(120, label(value)), v.URLWith(param, "")})
		}
	}
	for _, g := range linkFilters {
		if onLinks {
			add(string(g.By), g.Title, func(value string) string { return strings.Replace(value, report.None, "not set", 1) })
		}
	}
	for _, d := range dimensions {
		add(d.filter, d.singular, d.label)
	}
	add("event", "Event", asIs)
	return filters
}

// keepEvent drops from a report the conversions of all events but one.
func keepEvent(r *report.Report, event string) {
	keep := func(f *report.Conversions) {
		*f = slices.DeleteFunc(slices.Clone(*f), func(sum report.ConversionSum) bool { return sum.Event != event })
	}
	keep(&r.Conversions)
	keep(&r.Previous.Conversions)
	for i := range r.Groups {
		keep(&r.Groups[i].Conversions)
		keep(&r.Groups[i].Previous.Conversions)
	}
}

// reportURL returns the URL of a link's statistics, with this page's range and its filters on clicks.
func (v *viewContext) reportURL(l *link.Link) string {
	var pairs []string
	for _, name := range []string{"range", "from", "to", "tz", "event"} {
		pairs = append(pairs, name, v.Query(name))
	}
	for _, d := range dimensions {
		pairs = append(pairs, d.filter, v.Query(d.filter))
	}
	return v.LinkURL(l, "", pairs...)
}
