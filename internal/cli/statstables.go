package cli

import (
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/optional"
	"shortlist/internal/report"
)

func totalsLine(stats *client.Stats) string {
	line := "Clicks " + humanize.Comma(stats.Clicks)
	if stats.Visitors != nil {
		line += "   Visitors " + humanize.Comma(*stats.Visitors)
	}
	if !stats.BotsUnknown {
		line += "   Bots " + humanize.Comma(stats.Bots)
	}
	if len(stats.Conversions) > 0 {
		count, revenue := countAndRevenue(stats.Conversions)
		line += "   Conversions " + count + "   Rate " + conversion.FormatRate(stats.ConversionRate)
		if revenue != "" {
			line += "   Revenue " + revenue
		}
	}
	return line
}

// countAndRevenue adds conversions up over their events. It lists the revenue of each currency apart.
func countAndRevenue(sums []client.ConversionSum) (count, revenue string) {
	var all report.Conversions
	for _, sum := range sums {
		all = append(all, report.ConversionSum(sum))
	}
	var amounts []string
	for _, sum := range all.Revenue() {
		amounts = append(amounts, conversion.FormatAmount(sum.Amount, sum.Currency))
	}
	return humanize.Comma(all.Count()), strings.Join(amounts, " and ")
}

// groupRows returns the table of a report's first groups, after an empty line.
func (s *linkStats) groupRows(stats *client.Stats) [][]string {
	if len(stats.Groups) == 0 {
		return nil
	}
	row := func(value, clicks, before string, conversions ...string) []string {
		cells := []string{value, clicks}
		if stats.Previous != nil {
			cells = append(cells, before)
		}
		if len(stats.Conversions) > 0 {
			cells = append(cells, conversions...)
		}
		return cells
	}
	rows := [][]string{nil, row(strings.ToUpper(s.GroupBy), "CLICKS", "BEFORE", "CONVERSIONS", "RATE", "REVENUE")}
	shown := stats.Groups[:min(uint(len(stats.Groups)), 4*s.Top)]
	for _, g := range shown {
		count, revenue := countAndRevenue(g.Conversions)
		rows = append(rows, row(truncate(g.Value, 60), humanize.Comma(g.Clicks),
			humanize.Comma(optional.Value(g.Previous).Clicks), count, conversion.FormatRate(g.ConversionRate), revenue))
	}
	if more := len(stats.Groups) - len(shown); more > 0 {
		rows = append(rows, []string{"and " + humanize.Comma(int64(more)) + " more"})
	}
	return rows
}

// conversionRows returns the table of a report's conversions, after an empty line.
func conversionRows(stats *client.Stats) [][]string {
	if len(stats.Conversions) == 0 {
		return nil
	}
	rows := [][]string{nil, {"EVENT", "CONVERSIONS", "RATE", "REVENUE"}}
	for _, sum := range stats.Conversions {
		figures := report.Figures{Clicks: stats.Clicks, Conversions: report.Conversions{report.ConversionSum(sum)}}
		rows = append(rows, []string{
			sum.Event, humanize.Comma(sum.Count), conversion.FormatRate(figures.Rate()),
			conversion.FormatAmount(sum.Amount, sum.Currency),
		})
	}
	return rows
}
