package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/store/sqlstore"
)

var errCrash = errors.New("crash")

// crashing is a real store whose caller dies at one of its writes, either
// before the write or after it.
type crashing struct {
	*sqlstore.Store

	countdown *int
}

// crashingRollups is the same for the store of roll-ups. It updates one subject in each transaction.
type crashingRollups struct {
	click.AggregateStore

	crash crashing
}

func (c crashing) around(write func() error) error {
	if *c.countdown--; *c.countdown == 0 {
		return errCrash
	}
	err := write()
	if *c.countdown--; *c.countdown == 0 {
		return errCrash
	}
	return err
}

func (c crashing) Commit(ctx context.Context, writes ...unit.Write) error {
	return c.around(func() error { return c.Store.Commit(ctx, writes...) })
}

func (c crashing) MoveRound(
	ctx context.Context, stream, follower string, from, to ledger.Span,
) (moved bool, err error) {
	err = c.around(func() (err error) {
		moved, err = c.Store.MoveRound(ctx, stream, follower, from, to)
		return err
	})
	return moved && err == nil, err
}

func (c crashingRollups) UpdateOpenRollups(
	ctx context.Context, subjects []click.Subject, update func(int, *click.OpenRollup) (*click.Page, error),
) (int, error) {
	return 1, c.crash.around(func() error {
		_, err := c.AggregateStore.UpdateOpenRollups(ctx, subjects[:1], update)
		return err
	})
}

func (c crashingRollups) AddPages(ctx context.Context, pages []click.CopiedPage) error {
	for i := range pages {
		if err := c.crash.around(func() error { return c.AggregateStore.AddPages(ctx, pages[i:i+1]) }); err != nil {
			return err
		}
	}
	return nil
}

func (c crashingRollups) DropPages(ctx context.Context, link, position int64) error {
	return c.crash.around(func() error { return c.AggregateStore.DropPages(ctx, link, position) })
}

func (c crashingRollups) DropRollup(ctx context.Context, owner click.Subject) error {
	return c.crash.around(func() error { return c.AggregateStore.DropRollup(ctx, owner) })
}

func (c crashingRollups) UpdateTrendingLists(
	ctx context.Context, owners []int64, update func(int64, []byte) ([]byte, error),
) (int, error) {
	return 1, c.crash.around(func() error {
		_, err := c.AggregateStore.UpdateTrendingLists(ctx, owners[:1], update)
		return err
	})
}

// modelClick is a click, with what a report should make of it.
type modelClick struct {
	click.Click

	values [5]string // country, referrer, browser, system, device; no browser for a bot
}

var (
	someAgents = map[string][3]string{
		"Mozilla/5.0 (Windows NT 10.0; rv:140.0) Gecko/20100101 Firefox/140.0":  {"Firefox", "Windows", "desktop"},
		"Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0":  {"Firefox", "Android", "mobile"},
		"Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537 Chrome/140.0 Safari/537": {"Chrome", "Windows", "desktop"},
		"curl/8":     {"curl", "Other", "other"},
		"Examplebot": {},
	}
	someAddresses = [][2]string{
		{"81.2.69.160", "GB"}, {"81.2.69.161", "GB"}, {"89.160.20.112", "SE"}, {"10.0.0.1", "(unknown)"},
	}
	someReferrers = [][2]string{
		{"", "(direct)"}, {"https://a.example/1", "a.example"}, {"http://b.example", "b.example"}, {"?", "(other)"},
	}
	// Berlin's clocks go back on the second of these days.
	autumn = time.Date(2030, 10, 26, 0, 0, 0, 0, time.UTC)
)

func drawClick(t *rapid.T, links []int64, owner int64) modelClick {
	address := rapid.SampledFrom(someAddresses).Draw(t, "address")
	referrer := rapid.SampledFrom(someReferrers).Draw(t, "referrer")
	header := rapid.SampledFrom(slices.Sorted(maps.Keys(someAgents))).Draw(t, "agent")
	agent := someAgents[header]
	return modelClick{click.Click{
		Link: rapid.SampledFrom(links).Draw(t, "link"), Owner: owner,
		At:   autumn.Add(time.Duration(rapid.IntRange(0, 3*24*60).Draw(t, "minute")) * time.Minute),
		Addr: netip.MustParseAddr(address[0]), UserAgent: header, Referrer: referrer[0],
	}, [5]string{address[1], referrer[1], agent[0], agent[1], agent[2]}}
}

// modelCount computes a report's figures by going through the clicks one by one.
func modelCount(clicks []modelClick, q click.Query, from, to time.Time) map[string]int64 {
	counts, filters := map[string]int64{}, [5]string{q.Country, q.Referrer, q.Browser, q.System, q.Device}
	visitors, perDay := map[int]map[string]bool{}, map[int]int{}
clicks:
	for _, c := range clicks {
		isBot, day := c.values[2] == "", c.At.YearDay()
		if !isBot {
			if visitors[day] == nil {
				visitors[day] = map[string]bool{}
			}
			visitors[day][c.Addr.String()+c.UserAgent] = true
		}
		for i, filter := range filters {
			if filter != "" && (filter != c.values[i] || isBot && i > 0) {
				continue clicks
			}
		}
		switch {
		case c.At.Before(from) || !c.At.Before(to):
		case isBot:
			counts["bots"]++
		default:
			counts["clicks"]++
			counts[label(c.At.In(from.Location()), q.Interval)]++
			perDay[day]++
			for i, value := range c.values {
				counts[fmt.Sprint(i, value)]++
			}
		}
	}
	for day, clicks := range perDay {
		if filters == [5]string{} {
			counts["visitors"] += int64(min(clicks, len(visitors[day])))
		}
	}
	return counts
}

func label(t time.Time, unit calendar.Unit) string {
	return t.Format(map[calendar.Unit]string{
		calendar.Hour: "01-02 15 -0700", calendar.Day: "01-02", calendar.Month: "01",
	}[unit])
}

func figures(r click.Report, unit calendar.Unit) map[string]int64 {
	counts := map[string]int64{"clicks": r.Clicks, "bots": r.Bots, "visitors": *cmp.Or(r.Visitors, new(int64))}
	for _, point := range r.Series {
		counts[label(point.Start, unit)] = point.Clicks
	}
	for i, breakdown := range [][]click.ValueCount{r.Countries, r.Referrers, r.Browsers, r.Systems, r.Devices} {
		for _, item := range breakdown {
			counts[fmt.Sprint(i, item.Value)] = item.Clicks
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int64) bool { return count == 0 })
	return counts
}

func drawQuery(t *rapid.T) (q click.Query, from, to time.Time) {
	maybe := func(values ...string) string {
		return rapid.SampledFrom(append([]string{"", "", ""}, values...)).Draw(t, "filter")
	}
	q = click.Query{
		Zone: rapid.SampledFrom([]string{
			"UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Los_Angeles",
		}).Draw(t, "zone"),
		Interval: rapid.SampledFrom([]calendar.Unit{calendar.Hour, calendar.Day, calendar.Month}).Draw(t, "interval"),
	}
	if rapid.Bool().Draw(t, "filtered") {
		q.Country, q.Referrer = maybe("GB", "(unknown)"), maybe("a.example", "(direct)")
		q.Browser, q.System, q.Device = maybe("Firefox"), maybe("Windows", "Other"), maybe("other")
	}
	zone, err := time.LoadLocation(q.Zone)
	testkit.OK(t, err)
	from = autumn.Add(time.Duration(rapid.IntRange(-10, 150).Draw(t, "from")) * calendar.Step).In(zone)
	to = from.Add(time.Duration(300-rapid.IntRange(0, 299).Draw(t, "short")) * calendar.Step)
	q.From, q.To = from.Format(time.RFC3339), to.Format(time.RFC3339)
	return q, from, to
}

func TestReportsEqualAPlainCountWhereverACrashFalls(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(outer *testing.T, n *node) {
		ctx, owner := outer.Context(), account.Caller{User: 100}
		n.clock.Set(autumn)
		testkit.Check(outer, func(t *rapid.T) {
			owner.User++
			links := []int64{n.make(owner, draft("", "")).ID, n.make(owner, draft("", "")).ID}
			store := crashing{n.store, new(int)}
			recorder := click.NewRecorder(store, store, geo.BuiltIn, n.Clock, click.MaxWaitingBytes)
			aggregate := func() error {
				return click.NewAggregator(click.AggregatorConfig{
					Ledger: store, Store: crashingRollups{n.links, store}, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
				}).Aggregate(ctx)
			}

			var clicks []modelClick
			for range rapid.IntRange(1, 6).Draw(t, "batches") {
				for range rapid.SampledFrom([]int{120, 1, 30}).Draw(t, "size") {
					clicks = append(clicks, drawClick(t, links, owner.User))
					recorder.Record(&clicks[len(clicks)-1].Click)
				}
				*store.countdown = rapid.IntRange(1, 16).Draw(t, "countdown")
				err := recorder.Flush(ctx)
				if err == nil && rapid.IntRange(0, 3).Draw(t, "skip aggregating") < 3 {
					err = aggregate()
				}
				if !errors.Is(err, errCrash) {
					testkit.OK(t, err)
				}
			}
			*store.countdown = 0
			testkit.OK(t, errors.Join(recorder.Flush(ctx), aggregate()))

			ofLink := slices.DeleteFunc(slices.Clone(clicks), func(c modelClick) bool { return c.Link != links[0] })
			for _, subject := range slices.Repeat([]click.Subject{click.OfOwner(owner.User), click.OfLink(links[0])}, 3) {
				q, from, to := drawQuery(t)
				report, err := click.Reports{Store: n.links, Now: n.clock.Now}.Report(ctx, subject, q)
				testkit.OK(t, err)
				own := map[bool][]modelClick{true: ofLink, false: clicks}[subject.IsLink()]
				testkit.Same(t, fmt.Sprintf("%+v", q), figures(report, q.Interval), modelCount(own, q, from, to))
			}
		})
		if pages := n.place.CountEither(outer, "click_pages", "pages"); pages < 20 {
			outer.Errorf("only %d pages were split off", pages)
		}
	})
}
