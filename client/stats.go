package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// Stats are the statistics of a link, or of some or all of a workspace's links. Every figure except Bots counts only
// people.
type Stats struct {
	From         time.Time `json:"from" doc:"The start of what was counted: the range, widened to whole quarters of an hour."`
	To           time.Time `json:"to" doc:"Its end, which is left out."`
	Clicks       int64     `json:"clicks"`
	Visitors     *int64    `json:"visitors" doc:"The distinct visitors of each UTC day, added up, within 2%. Null under a filter."`
	Bots         int64     `json:"bots"`
	BotsUnknown  bool      `json:"bots_unknown,omitempty" doc:"True under any filter but country, since bots are counted by nothing else. bots is then 0."`
	Partial      bool      `json:"partial" doc:"True if a filter may have missed clicks, in quarters of an hour with very many combinations."`
	Series       []Point   `json:"series" nullable:"false" doc:"Every hour, day or month of the range. They add up to clicks."`
	Countries    []Share   `json:"countries" nullable:"false" doc:"ISO codes, or (unknown). By default, IP Geolocation by DB-IP, https://db-ip.com."`
	Referrers    []Share   `json:"referrers" nullable:"false" doc:"Hosts, or (direct)."`
	Browsers     []Share   `json:"browsers" nullable:"false"`
	Systems      []Share   `json:"systems" nullable:"false"`
	Devices      []Share   `json:"devices" nullable:"false" doc:"desktop, mobile, tablet or other."`
	Destinations []Share   `json:"destinations,omitempty" nullable:"false" doc:"URLs, for a link that has had rules. Clicks from before that are (other)."`

	Conversions    []ConversionSum `json:"conversions" nullable:"false" doc:"Those that were posted in the range, for each event and currency."`
	ConversionRate float64         `json:"conversion_rate" doc:"The conversions of all events, divided by clicks; 0 without clicks."`
	Links          int64           `json:"links,omitempty" doc:"How many links match. Only with a tag, domain, UTM value or group_by, and left out if it is 0."`
	Groups         []StatsGroup    `json:"groups,omitzero" nullable:"false" doc:"Only with group_by. The most clicked come first, and (other) and (deleted) last."`
	Previous       *PreviousStats  `json:"previous,omitempty" doc:"Only with compare."`
}

// PreviousStats are the totals of the period before that of some Stats.
type PreviousStats struct {
	From           time.Time       `json:"from"`
	To             time.Time       `json:"to"`
	Clicks         int64           `json:"clicks"`
	Visitors       *int64          `json:"visitors"`
	Bots           int64           `json:"bots"`
	Partial        bool            `json:"partial"`
	Series         []Point         `json:"series" nullable:"false"`
	Conversions    []ConversionSum `json:"conversions" nullable:"false"`
	ConversionRate float64         `json:"conversion_rate"`
}

// ConversionSum adds up the conversions with one event and one currency.
type ConversionSum struct {
	Event    string `json:"event"`
	Count    int64  `json:"count"`
	Amount   int64  `json:"amount" doc:"In the currency's smallest unit."`
	Currency string `json:"currency" doc:"Empty for conversions that have no amount."`
}

// StatsGroup is the figures of one link, tag, domain, UTM value or destination.
type StatsGroup struct {
	Value string `json:"value" doc:"(none) for the links that lack one. For a link it is the code, after the domain and a slash unless that is the main one."`
	StatsFigures

	Previous *StatsFigures `json:"previous,omitempty" doc:"Only with compare."`
}

// StatsFigures are a group's clicks and conversions in one period.
type StatsFigures struct {
	Clicks         int64           `json:"clicks"`
	Conversions    []ConversionSum `json:"conversions,omitempty" nullable:"false" doc:"Left out if there are none."`
	ConversionRate float64         `json:"conversion_rate,omitempty" doc:"Left out if it is 0."`
}

// Breakdowns yields the five breakdowns, each under the name of its filter, and then any destinations.
func (s *Stats) Breakdowns() iter.Seq2[string, []Share] {
	return func(yield func(string, []Share) bool) {
		_ = yield("country", s.Countries) && yield("referrer", s.Referrers) &&
			yield("browser", s.Browsers) && yield("system", s.Systems) && yield("device", s.Devices) &&
			len(s.Destinations) > 0 && yield("destination", s.Destinations)
	}
}

// Point is the clicks of one hour, day or month.
type Point struct {
	Start  time.Time `json:"start"`
	Clicks int64     `json:"clicks"`
}

// Share is the number of clicks that have one value, such as one country. A breakdown lists its largest share first,
// and adds up to the total: a last share named "(other)" holds any remainder.
type Share struct {
	Value  string `json:"value"`
	Clicks int64  `json:"clicks"`
}

// StatsQuery selects clicks. Every field may be empty, and all filters must hold.
type StatsQuery struct {
	From     string `query:"from" doc:"An RFC 3339 time, or a date in tz. By default, 30 days before to."`
	To       string `query:"to" doc:"An RFC 3339 time, which is left out, or a date in tz, which is counted in. By default, now."`
	Zone     string `query:"tz" doc:"An IANA time zone such as Europe/Berlin; UTC by default."`
	Interval string `query:"interval" enum:"hour,day,month" doc:"Of the series; day by default."`
	Country  string `query:"country"`
	Referrer string `query:"referrer"`
	Browser  string `query:"browser"`
	System   string `query:"system"`
	Device   string `query:"device"`
	Compare  bool   `query:"compare" doc:"Adds the figures of the period before."`
	Table    string `query:"table" enum:"total,series,country,referrer,browser,system,device,destination,conversions,groups" doc:"For CSV: only this table, with a column for each figure."`

	// GroupBy is link, tag, domain, utm_source, utm_medium or utm_campaign. For one link it can only be destination.
	GroupBy string
	// These choose links as they are now, in any letter case. They are not for one link's statistics.
	Tag, Domain, UTMSource, UTMMedium, UTMCampaign string
}

// request asks for the statistics of a link, or of all the caller's links if ref is nil.
func (q StatsQuery) request(c *Client, ref *LinkRef, format string) request {
	r := request{method: http.MethodGet, path: "/stats", query: c.withWorkspace(nil)}
	if ref != nil {
		r = ref.request(http.MethodGet, "/stats")
	} else {
		r.query.Set("domain", q.Domain)
	}
	if q.Compare {
		r.query.Set("compare", "true")
	}
	for name, value := range map[string]string{
		"from": q.From, "to": q.To, "tz": q.Zone, "interval": q.Interval, "format": format,
		"country": q.Country, "referrer": q.Referrer, "browser": q.Browser, "system": q.System, "device": q.Device,
		"tag": q.Tag, "utm_source": q.UTMSource, "utm_medium": q.UTMMedium, "utm_campaign": q.UTMCampaign,
		"group_by": q.GroupBy, "table": q.Table,
	} {
		r.query.Set(name, value)
	}
	return r
}

// Stats returns the statistics of a link, or if ref is nil of the caller's links that the query chooses.
func (c *Client) Stats(ctx context.Context, ref *LinkRef, q StatsQuery) (Stats, error) {
	return call[Stats](ctx, c, q.request(c, ref, ""))
}

// StatsCSV returns what Stats does, as CSV for a spreadsheet.
func (c *Client) StatsCSV(ctx context.Context, ref *LinkRef, q StatsQuery) ([]byte, error) {
	return c.send(ctx, q.request(c, ref, "csv"))
}

// TrendingLink is a link's place among the most clicked.
type TrendingLink struct {
	Rank   int   `json:"rank"`
	Clicks int64 `json:"clicks" doc:"By people, in the period."`
	Link   Link  `json:"link"`
}

// Trending is the most clicked links of a period.
type Trending struct {
	Items []TrendingLink `json:"items" nullable:"false"`
}

// Trending returns the caller's most clicked links of the present "day", "week" or
// "month" in UTC: up to limit of them, or 100 for 0.
func (c *Client) Trending(ctx context.Context, period string, limit int) ([]TrendingLink, error) {
	trending, err := call[Trending](ctx, c, request{
		method: http.MethodGet, path: "/trending",
		query: c.withWorkspace(url.Values{"period": {period}, "limit": {emptyIfZero(limit)}}),
	})
	return trending.Items, err
}
