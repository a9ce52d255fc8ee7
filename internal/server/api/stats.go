package api

import (
	"bytes"
	"context"

	"github.com/danielgtaylor/huma/v2/negotiation"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/fault"
	"shortlist/internal/report"
)

func (s *server) statsRoutes() {
	op := operations("Statistics", "stats:read", "links:write")
	stats := schemaOf[client.Stats](s)
	route(s, s.linkStats, op("get-link-stats", "GET /links/{code}/stats", "Get a link's statistics", notFound).
		withResponse("The statistics", stats, "text/csv"))
	route(s, s.overview, op("get-stats", "GET /stats", "Get the statistics of all or some of your links").
		inWorkspace().withResponse("The statistics", stats, "text/csv"))

	op = operations("Statistics", "links:read", "") // since it answers with whole links
	trending := op("get-trending", "GET /trending", "Get your most clicked links of the day, week or month").inWorkspace()
	trending.Description = "An administrator who names no workspace gets those of all."
	route(s, s.trending, trending.withResponse("OK", schemaOf[client.Trending](s)))
}

// StatsRequest selects clicks, and the format of the response.
type StatsRequest struct {
	client.StatsQuery

	Format string `query:"format" enum:"json,csv" doc:"json by default, or csv if Accept asks for text/csv."`
	Accept string `header:"Accept" hidden:"true"`
}

type linkStatsRequest struct {
	LinkRef
	StatsRequest

	GroupBy string `query:"group_by" enum:"destination" doc:"Sets the arms of a split side by side, as groups."`
}

type overviewRequest struct {
	StatsRequest

	Tag      string `query:"tag" doc:"Only the links that have this tag now, or with (none) those without any."`
	Domain   string `query:"domain" doc:"Only the links on this domain."`
	Source   string `query:"utm_source" doc:"Only the links whose destination has this value now, or with (none) those without one."`
	Medium   string `query:"utm_medium" doc:"Like utm_source."`
	Campaign string `query:"utm_campaign" doc:"Like utm_source."`
	GroupBy  string `query:"group_by" enum:"link,tag,domain,utm_source,utm_medium,utm_campaign" doc:"Adds groups. A link counts in each of its tags."`
}

func (s *server) linkStats(ctx context.Context, caller account.Caller, in *linkStatsRequest) (*fileResponse, error) {
	l, err := s.Links.GetForReport(ctx, caller, in.Domain, in.Code)
	if err != nil {
		return nil, err
	}
	return s.stats(ctx, caller, &in.StatsRequest, report.Request{Link: &l, GroupBy: report.Grouping(in.GroupBy)})
}

func (s *server) overview(ctx context.Context, caller account.Caller, in *overviewRequest) (*fileResponse, error) {
	chosen := report.Selection{
		Tag: in.Tag, Domain: in.Domain, Source: in.Source, Medium: in.Medium, Campaign: in.Campaign,
	}
	return s.stats(ctx, caller, &in.StatsRequest, report.Request{Selection: chosen, GroupBy: report.Grouping(in.GroupBy)})
}

// stats completes a request with the parameters that both routes have, and answers it.
func (s *server) stats(
	ctx context.Context, caller account.Caller, in *StatsRequest, request report.Request,
) (*fileResponse, error) {
	request.Compare, request.Query = in.Compare, click.Query{
		From: in.From, To: in.To, Zone: in.Zone, Interval: calendar.Unit(in.Interval),
		Country: in.Country, Referrer: in.Referrer, Browser: in.Browser, System: in.System, Device: in.Device,
	}
	acceptsCSV := negotiation.SelectQValueFast(in.Accept, []string{"application/json", "text/csv"}) == "text/csv"
	asCSV := in.Format == "csv" || in.Format == "" && acceptsCSV
	if in.Table != "" && !asCSV {
		return nil, fault.IncompatibleFields.Field("table", "is only for format=csv")
	}
	r, err := s.Statistics.Report(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	if asCSV {
		table, err := r.CSV(in.Table)
		return &fileResponse{"text/csv; charset=utf-8", table}, err
	}
	var out bytes.Buffer
	err = writeJSON(&out, presentStats(&r))
	return &fileResponse{"application/json", out.Bytes()}, err
}

func presentStats(r *report.Report) client.Stats {
	share := func(s click.ValueCount) client.Share { return client.Share(s) }
	point := func(p click.Point) client.Point { return client.Point(p) }
	total := presentFigures(r.Figures())
	stats := client.Stats{
		From: r.From, To: r.To, Clicks: r.Clicks, Visitors: r.Visitors, Bots: r.Bots, BotsUnknown: r.BotsUnknown,
		Partial: r.Partial, Series: mapSlice(r.Series, point),
		Countries: mapSlice(r.Countries, share), Referrers: mapSlice(r.Referrers, share),
		Browsers: mapSlice(r.Browsers, share), Systems: mapSlice(r.Systems, share), Devices: mapSlice(r.Devices, share),
		Destinations: mapSlice(r.Destinations, share),
		Conversions:  total.Conversions, ConversionRate: total.ConversionRate, Links: r.Links,
	}
	if p := r.Previous; p != nil {
		total := presentFigures(p.Figures())
		stats.Previous = &client.PreviousStats{
			From: p.From, To: p.To, Clicks: p.Clicks, Visitors: p.Visitors, Bots: p.Bots, Partial: p.Partial,
			Series: mapSlice(p.Series, point), Conversions: total.Conversions, ConversionRate: total.ConversionRate,
		}
	}
	if r.GroupBy != "" {
		stats.Groups = mapSlice(r.Groups, func(g report.Group) client.StatsGroup {
			shown := client.StatsGroup{Value: g.Value, StatsFigures: presentFigures(g.Figures)}
			if r.Previous != nil {
				shown.Previous = new(presentFigures(g.Previous))
			}
			return shown
		})
	}
	return stats
}

func presentFigures(f report.Figures) client.StatsFigures {
	sum := func(c report.ConversionSum) client.ConversionSum { return client.ConversionSum(c) }
	return client.StatsFigures{Clicks: f.Clicks, Conversions: mapSlice(f.Conversions, sum), ConversionRate: f.Rate()}
}
