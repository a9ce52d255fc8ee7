package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/internal/conversion"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/optional"
	"shortlist/internal/report"
)

// maxCurrencies is how many currencies a page shows revenue in. The CSV files have all.
const maxCurrencies = 4

// total is one of the large figures at the top of a report.
type total struct {
	Label, Note string
	Figure      string // "" if it is not known
	Unit        string
	Exact       string // the figure in full
	Change      change // from the previous range
	Remark      string // follows the change, or stands in for it
}

// change is by how much a figure has changed.
type change struct {
	Text  string // a signed percentage, or "" if there is nothing to compare with
	Class string // the CSS class that colours it
}

func newChange(now, before float64) change {
	switch percent := math.Round(100 * (now - before) / before); {
	case before == 0:
		return change{}
	case percent > 0:
		return change{"+" + shortNumber(int64(min(percent, 1e18))) + "%", "good"}
	case percent < 0:
		return change{fmt.Sprintf("−%.0f%%", -percent), "bad"}
	default:
		return change{"±0%", "soft"}
	}
}

// newTotal compares a figure with that of the previous range.
func newTotal[T int64 | float64](label, note string, now, before T, format func(T) string) total {
	t := total{Label: label, Note: note, Figure: format(now), Remark: "none before"}
	if t.Change = newChange(float64(now), float64(before)); before != 0 {
		t.Remark = "from " + format(before)
	}
	return t
}

func countTotal(label, note string, now, before int64) total {
	t := newTotal(label, note, now, before, readableNumber)
	t.Exact = humanize.Comma(now)
	return t
}

func (t total) unknown(why string) total { return total{Label: t.Label, Note: t.Note, Remark: why} }

func clickTotals(r *report.Report, unit calendar.Unit) []total {
	visitors := countTotal("Visitors", "Each day's in UTC, added up",
		optional.Value(r.Visitors), optional.Value(r.Previous.Visitors))
	if r.Visitors == nil {
		visitors = visitors.unknown("unknown when filtered")
	} else if unit == calendar.Hour {
		// Visitors are counted by whole days in UTC, so the count for a day or two in another zone is only approximate.
		visitors.Change, visitors.Remark = change{}, "a rough count"
	}
	bots := countTotal("Bots", "Crawlers and previews", r.Bots, r.Previous.Bots)
	bots.Change.Class = "soft" // a rise is neither good nor bad
	if r.BotsUnknown {
		bots = bots.unknown("counted by country only")
	}
	return []total{countTotal("Clicks", "People, without bots", r.Clicks, r.Previous.Clicks), visitors, bots}
}

func conversionTotals(r *report.Report) []total {
	now, before := r.Figures(), r.Previous.Figures()
	rate := newTotal("Rate", "Conversions for each click", now.Rate(), before.Rate(), conversion.FormatRate)
	if now.Conversions.HasSeveralEvents() {
		rate.Note = "Of all events together"
	}
	if now.Clicks == 0 {
		rate = rate.unknown("no clicks")
	}
	totals := []total{
		countTotal("Conversions", "Counted when they were reported", now.Conversions.Count(), before.Conversions.Count()),
		rate,
	}
	for _, currency := range mainCurrencies(r) {
		revenue := newTotal("Revenue", "Each currency is counted by itself",
			revenueIn(currency, now), revenueIn(currency, before),
			func(amount int64) string {
				return strings.TrimSuffix(conversion.FormatAmount(amount, currency), " "+currency)
			})
		revenue.Unit = currency
		totals = append(totals, revenue)
	}
	return totals
}

// mainCurrencies returns the currencies that a report has most conversions in, and then those that only the previous
// range has.
func mainCurrencies(r *report.Report) (currencies []string) {
	for _, p := range []*report.Period{&r.Period, r.Previous} {
		revenue := p.Conversions.Revenue()
		slices.SortStableFunc(revenue, func(a, b report.ConversionSum) int { return cmp.Compare(b.Count, a.Count) })
		for _, sum := range revenue {
			if len(currencies) < maxCurrencies && !slices.Contains(currencies, sum.Currency) {
				currencies = append(currencies, sum.Currency)
			}
		}
	}
	return currencies
}

func revenueIn(currency string, f report.Figures) (amount int64) {
	for _, sum := range f.Conversions {
		if sum.Currency == currency {
			amount += sum.Amount
		}
	}
	return amount
}

// OtherCurrencies returns in how many currencies the report has revenue that the page does not show.
func (s *statistics) OtherCurrencies() int64 {
	return int64(max(0, len(s.Report.Conversions.Revenue())-maxCurrencies))
}
