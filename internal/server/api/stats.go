package api

import (
	"bytes"
	"context"

	"github.com/danielgtaylor/huma/v2/negotiation"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/report"
)

func (s *server) statsRoutes() {
	op := operations("Statistics", "stats:read", "links:write")
	stats := schemaOf[client.Stats](s)
	route(s, s.linkStats, op("get-link-stats", "GET /links/{code}/stats", "Get a link's statistics", notFound).
		withResponse("The statistics", stats, "text/csv"))
	route(s, s.overview, op("get-stats", "GET /stats", "Get the statistics of all your links").inWorkspace().
		withResponse("The statistics", stats, "text/csv"))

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
}

func (s *server) linkStats(ctx context.Context, caller account.Caller, in *linkStatsRequest) (*fileResponse, error) {
	l, err := s.Links.GetForReport(ctx, caller, in.Domain, in.Code)
	if err != nil {
		return nil, err
	}
	return in.response(s.Statistics.Report(ctx, caller, report.Request{Query: in.query(), Link: &l}))
}

func (s *server) overview(ctx context.Context, caller account.Caller, in *StatsRequest) (*fileResponse, error) {
	return in.response(s.Statistics.Report(ctx, caller, report.Request{Query: in.query()}))
}

func (in *StatsRequest) query() click.Query {
	return click.Query{
		From: in.From, To: in.To, Zone: in.Zone, Interval: calendar.Unit(in.Interval),
		Country: in.Country, Referrer: in.Referrer, Browser: in.Browser, System: in.System, Device: in.Device,
	}
}

func (in *StatsRequest) response(r report.Report, err error) (*fileResponse, error) {
	if err != nil {
		return nil, err
	}
	share := func(s click.ValueCount) client.Share { return client.Share(s) }
	stats := client.Stats{
		From: r.From, To: r.To, Clicks: r.Clicks, Visitors: r.Visitors, Bots: r.Bots, BotsUnknown: r.BotsUnknown,
		Partial:   r.Partial,
		Series:    mapSlice(r.Series, func(p click.Point) client.Point { return client.Point(p) }),
		Countries: mapSlice(r.Countries, share), Referrers: mapSlice(r.Referrers, share),
		Browsers: mapSlice(r.Browsers, share), Systems: mapSlice(r.Systems, share), Devices: mapSlice(r.Devices, share),
		Destinations: mapSlice(r.Destinations, share),
	}
	var out bytes.Buffer
	wantsCSV := negotiation.SelectQValueFast(in.Accept, []string{"application/json", "text/csv"}) == "text/csv"
	if in.Format == "csv" || in.Format == "" && wantsCSV {
		table, err := r.CSV("")
		return &fileResponse{"text/csv; charset=utf-8", table}, err
	}
	err = writeJSON(&out, stats)
	return &fileResponse{"application/json", out.Bytes()}, err
}
