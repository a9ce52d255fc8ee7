package api

import (
	"bytes"
	"context"
	"encoding/csv"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2/negotiation"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
)

func (s *server) statsRoutes() {
	op := operations("Statistics", "links:read", "links:write")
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
	l, err := s.Links.Get(ctx, caller, in.Domain, in.Code)
	if err != nil {
		return nil, err
	}
	return in.response(s.Statistics.OfLink(ctx, l.ID, l.NumberedURLs(), in.query()))
}

func (s *server) overview(ctx context.Context, caller account.Caller, in *StatsRequest) (*fileResponse, error) {
	return in.response(s.Statistics.Overview(ctx, caller, in.query()))
}

func (in *StatsRequest) query() click.Query {
	return click.Query{
		From: in.From, To: in.To, Zone: in.Zone, Interval: calendar.Unit(in.Interval),
		Country: in.Country, Referrer: in.Referrer, Browser: in.Browser, System: in.System, Device: in.Device,
	}
}

func (in *StatsRequest) response(r click.Report, err error) (*fileResponse, error) {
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
		err = csv.NewWriter(&out).WriteAll(statsRows(&stats))
		return &fileResponse{"text/csv; charset=utf-8", out.Bytes()}, err
	}
	err = writeJSON(&out, stats)
	return &fileResponse{"application/json", out.Bytes()}, err
}

// statsRows lays statistics out as one table, for CSV. No cell can be a spreadsheet formula: the only texts that come
// from users are referrers' hosts and URLs, and both start with a letter or a digit.
func statsRows(stats *client.Stats) [][]string {
	rows := [][]string{{"section", "value", "count"}}
	add := func(section, value string, count int64) {
		rows = append(rows, []string{section, value, strconv.FormatInt(count, 10)})
	}
	add("total", "clicks", stats.Clicks)
	if stats.Visitors != nil {
		add("total", "visitors", *stats.Visitors)
	}
	add("total", "bots", stats.Bots)
	for _, point := range stats.Series {
		add("series", point.Start.Format(time.RFC3339), point.Clicks)
	}
	for section, shares := range stats.Breakdowns() {
		for _, share := range shares {
			add(section, share.Value, share.Clicks)
		}
	}
	return rows
}
