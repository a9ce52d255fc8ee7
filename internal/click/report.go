package click

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

// MaxBreakdownValues is how many values a breakdown lists. The rest are added up under "(other)".
const MaxBreakdownValues = 1000

// Report is the statistics of a subject. Every figure except Bots counts only people.
type Report struct {
	From, To     time.Time // the range that was counted, in the query's zone
	Clicks, Bots int64
	Visitors     *int64 // the sum of each UTC day's unique visitors; nil if there is a filter
	// BotsUnknown is true if the query had a filter other than the country, by which alone bots are counted.
	BotsUnknown bool
	// Partial is true if the query had a filter and the range has quarters that were coarsened, in which the filter may
	// have missed clicks.
	Partial bool
	Series  []Point

	// Each breakdown adds up to Clicks, and lists the value with the most clicks first.
	Countries, Referrers, Browsers, Systems, Devices []ValueCount
	Destinations                                     []ValueCount // only of a link that has had rules
}

// Breakdowns yields each breakdown under the name of its filter, and then the destinations.
func (r *Report) Breakdowns() iter.Seq2[string, []ValueCount] {
	return func(yield func(string, []ValueCount) bool) {
		_ = yield("country", r.Countries) && yield("referrer", r.Referrers) && yield("browser", r.Browsers) &&
			yield("system", r.Systems) && yield("device", r.Devices) && yield("destination", r.Destinations)
	}
}

// Point is the clicks of one hour, day or month.
type Point struct {
	Start  time.Time
	Clicks int64
}

// ValueCount is the number of clicks that have one value, such as one country.
type ValueCount struct {
	Value  string
	Clicks int64
}

// Reports reads statistics.
type Reports struct {
	Store ReadStore
	Now   func() time.Time
}

// Report returns the statistics of a subject. It does not check permissions.
func (r Reports) Report(ctx context.Context, subject Subject, q Query) (Report, error) {
	t, err := r.NewTally(q, false)
	if err != nil {
		return Report{}, err
	}
	_, err = t.Add(ctx, subject)
	return t.Reports()[0], err
}

// report returns the result. A sum is below zero only while a move is being copied, or where the negative pages have
// more detail than what they are subtracted from.
func (b *reportBuilder) report(period timeRange) Report {
	r := Report{From: period.from, To: period.to, Bots: max(b.bots, 0), Partial: b.partial}
	r.BotsUnknown = b.mask&^countryPart != 0
	for i, start := range period.starts {
		r.Series = append(r.Series, Point{start, max(b.series[i], 0)})
		r.Clicks += r.Series[i].Clicks
	}
	if b.mask == 0 {
		r.Visitors = new(int64)
		for day, v := range b.visitorLog.visitors() {
			// The range may hold only a part of the day.
			*r.Visitors += max(min(v.count(), b.days[day-b.first.Day()].clicks), 0)
		}
	}

	countries := map[string]int64{Unknown: b.countries[geo.Unknown]}
	for country := geo.Country(1); country < geo.Unknown; country++ {
		countries[country.String()] = b.countries[country]
	}
	referrers := make(map[string]int64, len(b.referrers.list))
	for _, total := range b.referrers.list {
		referrers[cmp.Or(total.host, Direct)] = int64(total.clicks)
	}
	for _, total := range b.subtracted.list {
		referrers[cmp.Or(total.host, Direct)] -= int64(total.clicks)
	}
	byFacet := func(facet useragent.Facet) []ValueCount {
		counts := map[string]int64{}
		for a := useragent.Agent(1); int(a) < len(b.agents); a++ {
			if b.agents[a] != 0 {
				counts[facet.Of(a)] += b.agents[a]
			}
		}
		return Breakdown(counts, r.Clicks)
	}
	r.Countries, r.Referrers = Breakdown(countries, r.Clicks), Breakdown(referrers, r.Clicks)
	r.Browsers, r.Systems, r.Devices = byFacet(useragent.Browser), byFacet(useragent.System), byFacet(useragent.Device)
	return r
}

// Breakdown sorts values by their clicks. If they add up to less than total, it appends the remainder as Other. If
// to more, which only a negative page can cause, it cuts the smallest.
func Breakdown(counts map[string]int64, total int64) []ValueCount {
	var list []ValueCount
	for value, count := range counts {
		if count > 0 {
			list = append(list, ValueCount{value, count})
		}
	}
	slices.SortFunc(list, func(a, b ValueCount) int {
		return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Value, b.Value))
	})
	list = list[:min(len(list), MaxBreakdownValues)]
	for i := range list {
		if total == 0 {
			return list[:i]
		}
		list[i].Clicks = min(list[i].Clicks, total)
		total -= list[i].Clicks
	}
	if total > 0 {
		list = append(list, ValueCount{Other, total})
	}
	return list
}
