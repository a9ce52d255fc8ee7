//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/geo"
	"shortlist/internal/store/sqlstore"
)

const (
	historyClicks = 10_000_000
	historyLength = 90 * duration.Day
)

func reports(l *lab) error {
	s, codes, err := l.storedLinks(serverCore, 1_000_000)
	if err != nil {
		return err
	}
	s.stop()
	if err := l.writeHistory(s.data, codes.len(), rootOwnsAll); err != nil {
		return err
	}
	size := s.statisticsBytes()
	if s, err = l.shortlist(s.data); err != nil {
		return err
	}
	hot, from := &client.LinkRef{Code: string(codes.at(0))},
		time.Now().Add(-historyLength-duration.Day).Format(time.DateOnly)
	for _, c := range []struct {
		name  string
		ref   *client.LinkRef
		query client.StatsQuery
	}{
		{"a link with 10 million clicks", hot, client.StatsQuery{From: from, Zone: "Asia/Kathmandu"}},
		{"the same with two filters", hot, client.StatsQuery{From: from, Country: "US", Device: "mobile"}},
		{"its owner, with a million clicked links", nil, client.StatsQuery{From: from}},
	} {
		ms, err := l.time(s, func() error {
			stats, err := s.Stats(l.ctx, c.ref, c.query)
			if err == nil && c.query.Country == "" && stats.Clicks+stats.Bots < historyClicks {
				err = fmt.Errorf("only %d visits are counted", stats.Clicks+stats.Bots)
			}
			return err
		})
		if err != nil {
			return err
		}
		report("ms for "+c.name, ms, under(200))
	}
	ms, err := l.time(s, func() error {
		_, err := s.ListLinks(l.ctx, client.LinkQuery{Sort: "clicks"})
		return err
	})
	if err != nil {
		return err
	}
	report("ms for the 100 most clicked", ms)
	report("bytes a click, once aggregated", series{size / float64(historyClicks+codes.len())}, under(30))
	return l.freshness(s, codes)
}

// time returns the milliseconds that a request takes in each round.
func (l *lab) time(s *server, request func() error) (ms series, err error) {
	err = s.warm()
	for i := 0; i < l.rounds && err == nil; i++ {
		start := time.Now()
		err = request()
		ms.add(time.Since(start).Seconds() * 1000)
	}
	return ms, err
}

func rootOwnsAll(int) int64 { return account.Root.User }

// writeHistory stores historyClicks on the first link, and one on every link.
func (l *lab) writeHistory(data string, links int, ownerOf func(link int) int64) error {
	return l.writeClicks(data, calendar.Step, ownerOf, func(q, quarters int, record func(link int)) {
		for range (q+1)*historyClicks/quarters - q*historyClicks/quarters {
			record(1)
		}
		for link := q * links / quarters; link < (q+1)*links/quarters; link++ {
			record(link + 1)
		}
	})
}

// writeClicks calls clicksOf for each quarter of an hour of historyLength. It passes the clicks through the recorder
// and the aggregator, whose rounds take the clicks of a length of time.
func (l *lab) writeClicks(
	data string, round time.Duration, ownerOf func(link int) int64, clicksOf func(q, quarters int, record func(link int)),
) error {
	store, err := sqlstore.OpenSQLite(l.ctx, data)
	if err != nil {
		return err
	}
	defer store.Close()
	people, visitors := newAudience(), make([]visitor, 1<<20)
	for i := range visitors {
		visitors[i] = people.visitor()
	}
	const quarters = int(historyLength / calendar.Step)
	now := time.Now().Add(-historyLength)
	present := clock.New(clock.System{}, clock.State{})
	recorder := click.NewRecorder(store, store, geo.BuiltIn, present, click.MaxWaitingBytes)
	aggregator := click.NewAggregator(click.AggregatorConfig{
		Ledger: store, Store: store, Owners: store, Clock: present, Log: slog.Default(),
	})
	record := func(link int) {
		v := &visitors[rand.IntN(len(visitors))]
		recorder.Record(&click.Click{
			Link: int64(link), Owner: ownerOf(link), At: now, Addr: v.addr, UserAgent: v.agent, Referrer: v.referrer,
		})
	}
	for q := range quarters {
		clicksOf(q, quarters, record)
		if (q+1)%int(round/calendar.Step) == 0 {
			if err := cmp.Or(recorder.Flush(l.ctx), aggregator.Aggregate(l.ctx)); err != nil {
				return err
			}
		}
		now = now.Add(calendar.Step)
	}
	index := click.NewIndex(store, present, 0, 0) // single clicks of that age would be gone
	for more := true; more && err == nil; {
		more, err = index.Update(l.ctx)
	}
	for more := true; more && err == nil; {
		more, err = index.Trim(l.ctx, 500)
	}
	return err
}

// freshness times single clicks among 200 others a second.
func (l *lab) freshness(s *server, codes codeList) error {
	ending := newAudience().requestTails(1)[0]
	others := make(chan error, 1)
	go func() {
		_, err := fixedLoad{
			address: s.address, rate: 200, connections: 4, length: 20 * time.Second, status: http.StatusFound,
			request: func(buffer []byte) []byte { return fmt.Appendf(buffer, "GET /%s%s", codes.any(), ending) },
		}.run(l.ctx)
		others <- err
	}()
	var waits series
	for len(others) == 0 {
		time.Sleep(rand.N(500 * time.Millisecond))
		link, err := s.CreateLink(l.ctx, client.NewLink{URL: destination(0)})
		if err != nil {
			return err
		}
		start := time.Now()
		if resp, err := s.HTTP.Get(link.ShortURL); err == nil { // this client follows no redirect
			_ = resp.Body.Close()
		}
		if err := l.await("the click shows", time.Minute, func() bool {
			link, _ := s.Link(l.ctx, client.LinkRef{Code: link.Code})
			return link.Clicks+link.Bots > 0
		}); err != nil {
			return err
		}
		waits.add(time.Since(start).Seconds())
	}
	report("s until a click shows, at 200 a second", waits)
	report("  the longest", series{waits.quantile(1)}, under(2))
	return <-others
}

// keptClicks selects in dbstat the tables and indexes of single clicks.
const keptClicks = `(name LIKE '%ledger%' OR name LIKE 'click_index%')`

// statisticsBytes returns the pages that roll-ups take in the store, with their indexes and their slack.
func (s *server) statisticsBytes() float64 {
	return s.query(`SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%click%' AND NOT ` + keptClicks)
}
