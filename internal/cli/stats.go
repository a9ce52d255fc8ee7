package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/lib/geo"
)

const (
	chartWidth  = 72
	chartHeight = 8
	barWidth    = 20

	minuteLayout = "2006-01-02 15:04"
)

type linkStats struct {
	Code   string `arg:"" optional:"" help:"The link's code or short URL. Without one, all of your links, or those that the flags choose."`
	Domain string `placeholder:"HOST" help:"The link's domain, unless it is the main one. Without a link, only the links on this domain."`

	From     string `placeholder:"WHEN" help:"A date such as 2030-01-31, or an RFC 3339 time. By default, 30 days ago."`
	To       string `placeholder:"WHEN" help:"The last date, or the time to stop at. By default, now."`
	Zone     string `name:"tz" help:"An IANA time zone such as Europe/Berlin. By default, UTC."`
	Interval string `default:"day" enum:"hour,day,month" help:"Of the chart: hour, day or month."`
	Top      uint   `default:"5" help:"How many of each breakdown to show. Four times as many groups are shown."`
	GroupBy  string `placeholder:"FIELD" help:"Divide the figures by link, tag, domain, utm_source, utm_medium or utm_campaign; for one link, by destination."`
	Compare  bool   `help:"Show the period before too."`
	CSV      bool   `help:"Print CSV, for a spreadsheet."`
	Table    string `placeholder:"NAME" help:"Print one table as CSV: total, series, groups, conversions, or a breakdown such as country."`

	Tag         string `group:"Links" help:"Only the links that have this tag now."`
	UTMSource   string `group:"Links" placeholder:"VALUE" help:"Only the links whose destination has this utm_source."`
	UTMMedium   string `group:"Links" placeholder:"VALUE" help:"Only the links whose destination has this utm_medium."`
	UTMCampaign string `group:"Links" placeholder:"VALUE" help:"Only the links whose destination has this utm_campaign."`

	Country  string `group:"Filters" help:"Only clicks from this country, such as DE."`
	Referrer string `group:"Filters" help:"Only clicks from this host."`
	Browser  string `group:"Filters" help:"Only clicks with this browser."`
	System   string `group:"Filters" help:"Only clicks on this system."`
	Device   string `group:"Filters" help:"Only clicks on a desktop, mobile, tablet or other."`
	InWorkspace
}

func (s *linkStats) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if s.Code == "" {
		return s.show(ctx, c, r, server, nil)
	}
	if s.Tag+s.UTMSource+s.UTMMedium+s.UTMCampaign != "" {
		return failWith(exitUsage, "give a link, or choose links with --tag and --utm-…, not both")
	}
	arg := LinkArg{Code: s.Code, Domain: s.Domain}
	return withLink(arg, func(ref client.LinkRef) error { return s.show(ctx, c, r, server, &ref) })
}

// show prints the statistics of a link, or with a nil ref of all the caller's.
func (s *linkStats) show(ctx context.Context, c console, r *remote, server *client.Client, ref *client.LinkRef) error {
	query := client.StatsQuery{
		From: s.From, To: s.To, Zone: s.Zone, Interval: s.Interval,
		Country: s.Country, Referrer: s.Referrer, Browser: s.Browser, System: s.System, Device: s.Device,
		Tag: s.Tag, Domain: s.Domain, UTMSource: s.UTMSource, UTMMedium: s.UTMMedium, UTMCampaign: s.UTMCampaign,
		GroupBy: s.GroupBy, Compare: s.Compare, Table: s.Table,
	}
	if s.CSV = s.CSV || s.Table != ""; s.CSV && r.JSON {
		return failWith(exitUsage, "give --csv or --json, not both")
	}
	if s.CSV {
		table, err := server.StatsCSV(ctx, ref, query)
		if err == nil {
			_, err = c.out.Write(table)
		}
		return err
	}
	stats, err := server.Stats(ctx, ref, query)
	if err != nil {
		return err
	}
	if r.JSON {
		return printJSON(c.out, stats)
	}
	return s.print(c.out, &stats)
}

func (s *linkStats) print(w io.Writer, stats *client.Stats) error {
	fmt.Fprintln(w, totalsLine(stats))
	if p := stats.Previous; p != nil {
		fmt.Fprintf(w, "Before, from %s to %s: %s\n", p.From.Format(minuteLayout), p.To.Format(minuteLayout),
			totalsLine(&client.Stats{
				Clicks: p.Clicks, Visitors: p.Visitors, Bots: p.Bots, BotsUnknown: stats.BotsUnknown,
				Conversions: p.Conversions, ConversionRate: p.ConversionRate,
			}))
	}
	if stats.Links == 0 && s.Code == "" && s.Tag+s.Domain+s.UTMSource+s.UTMMedium+s.UTMCampaign != "" {
		fmt.Fprintln(w, "No link matches.")
	}
	if stats.Partial {
		fmt.Fprintln(w, "At the busiest times, the filter may have missed some clicks.")
	}
	if stats.Clicks > 0 {
		fmt.Fprint(w, "\n", chart(stats.Series, s.Interval))
	}
	err := cmp.Or(printTable(w, s.groupRows(stats)), printTable(w, conversionRows(stats)))
	if err != nil || stats.Clicks == 0 {
		return err
	}

	var rows [][]string
	for name, shares := range stats.Breakdowns() {
		rows = append(rows, nil, []string{strings.ToUpper(name)})
		for _, share := range shares[:min(uint(len(shares)), s.Top)] {
			part := float64(share.Clicks) / float64(stats.Clicks)
			rows = append(rows, []string{
				truncate(share.Value, 40), fmt.Sprintf("%*s", len(humanize.Comma(stats.Clicks)), humanize.Comma(share.Clicks)),
				fmt.Sprintf("%3.0f%%", 100*part), strings.Repeat("█", int(part*barWidth+0.5)),
			})
		}
	}
	if err := printTable(w, rows); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, "\n"+geo.BuiltInCredit)
	return err
}

type linkTrending struct {
	Period string `short:"p" default:"day" enum:"day,week,month" help:"The present day, week or month, in UTC."`
	Limit  int    `short:"n" default:"20" help:"How many to list, up to 100."`
	InWorkspace
}

func (t *linkTrending) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	links, err := server.Trending(ctx, t.Period, t.Limit)
	if err != nil {
		return err
	}
	rows := [][]string{{"RANK", "CLICKS", "SHORT URL", "DESTINATION"}}
	for _, l := range links {
		rows = append(rows, []string{
			fmt.Sprint(l.Rank), humanize.Comma(l.Clicks), unescapedURL(l.Link.ShortURL), truncate(l.Link.URL, 60),
		})
	}
	return r.print(c, links, rows)
}

// chart draws a series as columns. The series must have some clicks. If it has more points than fit, each column adds
// up several.
func chart(series []client.Point, interval string) string {
	each := (len(series) + chartWidth - 1) / chartWidth
	var columns []int64
	for points := range slices.Chunk(series, each) {
		sum := int64(0)
		for _, point := range points {
			sum += point.Clicks
		}
		columns = append(columns, sum)
	}
	peak, width := slices.Max(columns), min(chartWidth/len(columns), 3)
	top := humanize.Comma(peak)

	var out strings.Builder
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	for row := int64(chartHeight - 1); row >= 0; row-- {
		line := fmt.Sprintf("%*s │", len(top), "")
		if row == chartHeight-1 {
			line = top + " ┤"
		}
		for _, clicks := range columns {
			height := (clicks*chartHeight*8 + peak - 1) / peak // rounded up, so that one click shows
			line += strings.Repeat(string(eighths[min(max(height-row*8, 0), 8)]), width)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}

	layout := map[string]string{"hour": minuteLayout, "day": "2006-01-02", "month": "2006-01"}[interval]
	if each > 1 {
		interval = fmt.Sprintf("%d %ss", each, interval)
	}
	fmt.Fprintf(&out, "%*d └%s\n%*s  %s to %s, clicks per %s\n", len(top), 0, strings.Repeat("─", width*len(columns)),
		len(top), "", series[0].Start.Format(layout), series[len(series)-1].Start.Format(layout), interval)
	return out.String()
}
