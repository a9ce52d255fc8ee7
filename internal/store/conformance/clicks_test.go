package conformance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

func (n *node) recorder() *click.Recorder {
	return click.NewRecorder(n.store, n.store, geo.BuiltIn, n.Clock, click.MaxWaitingBytes)
}

// clicks records a click on l from each of count addresses, and flushes.
func (n *node) clicks(r *click.Recorder, l *link.Link, count int) error {
	for i := range count {
		r.Record(&click.Click{
			Link: l.ID, Owner: l.Owner, At: n.clock.Now(), UserAgent: "curl/8", Referrer: fmt.Sprint("https://host", i%200),
			Addr: netip.AddrFrom4([4]byte{81, byte(i >> 16), byte(i >> 8), byte(i)}),
		})
	}
	return r.Flush(n.t.Context())
}

func (n *node) aggregator(log *slog.Logger) *click.Aggregator {
	return click.NewAggregator(click.AggregatorConfig{
		Ledger: n.store, Store: n.links, Owners: n.store, Renew: n.Renew, ClickedLinks: n.ClickedLinks,
		Clock: n.Clock, Log: log,
	})
}

func (n *node) aggregate() {
	n.t.Helper()
	aggregator := n.aggregator(slog.New(slog.NewTextHandler(n.t.Output(), nil)))
	testkit.OK(n.t, aggregator.Aggregate(n.t.Context()))
}

// counted returns the clicks and the visitors of the last 30 days.
func (n *node) counted(subject click.Subject) [2]int64 {
	n.t.Helper()
	report, err := click.Reports{Store: n.links, Now: n.clock.Now}.Report(n.t.Context(), subject, click.Query{})
	testkit.OK(n.t, err)
	return [2]int64{report.Clicks, *report.Visitors}
}

func (n *node) pagesOfLinks() int {
	return n.place.CountEither(n.t, "click_pages WHERE subject > 0", "pages WHERE subject > 0")
}

func TestVisitorsAreTheSameOnEveryNodeAndNewEachDay(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b := n.make(member, draft("", "")), n.make(member, draft("", ""))
		for range 3 {
			testkit.OK(t, errors.Join(
				n.clicks(n.recorder(), a, 10), n.clicks(n.recorder(), a, 10), n.clicks(n.recorder(), b, 15),
			))
			n.clock.Advance(duration.Day)
		}
		n.aggregate()
		testkit.Same(t, "the link", n.counted(click.OfLink(a.ID)), [2]int64{60, 30})
		testkit.Same(t, "its owner", n.counted(click.OfOwner(member.User)), [2]int64{105, 45})
		testkit.Same(t, "another owner", n.counted(click.OfOwner(stranger.User)), [2]int64{})
		testkit.Same(t, "salts kept", n.place.Count(t, "visitor_salts"), 2)
	})
}

func TestRemovingALinkRemovesItsStatistics(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		deleted, expired, r := n.make(member, draft("again", "")), n.make(member, draft("", "1d")), n.recorder()
		for range 3 {
			testkit.OK(t, errors.Join(n.clicks(r, deleted, 150), n.clicks(r, expired, 150)))
			n.aggregate()
			n.clock.Advance(duration.Day)
		}
		testkit.Same(t, "pages", n.pagesOfLinks(), 4)

		testkit.OK(t, n.clicks(r, deleted, 5)) // still in the ledger when the link goes
		testkit.OK(t, n.Erase(t.Context(), member, "", "again"))
		n.sweep("")
		reborn := n.make(member, draft("again", ""))
		n.catchUp()
		_, err := n.store.DropOrphanPages(t.Context())
		testkit.OK(t, err)
		testkit.Same(t, "the new link", n.counted(click.OfLink(reborn.ID)), [2]int64{})
		testkit.Same(t, "what is left", []int{
			n.pagesOfLinks(),
			n.place.CountEither(t, "click_heads WHERE subject > 0", "heads WHERE subject > 0 AND position > 0"),
			n.place.CountEither(t, "click_orphans", "page_days WHERE family > 0"),
			n.place.Count(t, "click_erased_links"),
		}, []int{0, 0, 0, 0})
	})
}

func TestListingByClicks(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		n := newNode(t, place, 0)
		n.Searcher = n.store
		r := n.recorder()
		for i, clicks := range []int{2, 0, 5, 2, 0, 1} {
			d := draft(fmt.Sprint("n", i), "")
			d.Tags = &[]string{fmt.Sprint(i % 2)}
			l := n.make(member, d)
			r.Record(&click.Click{Link: l.ID, Owner: l.Owner, At: n.clock.Now()}) // a bot
			testkit.OK(t, n.clicks(r, l, clicks))
		}
		n.make(member, draft("unvisited", ""))
		testkit.OK(t, n.clicks(r, n.make(stranger, draft("", "")), 9))
		n.aggregate()
		list := func(q link.Query) (got string) {
			for more := true; more; {
				page, err := n.List(t.Context(), member, q)
				testkit.OK(t, err)
				for _, l := range page.Links {
					got += fmt.Sprintf("%s:%d+%d ", l.Code, l.Clicks, l.Bots)
				}
				q.Cursor, more = page.Next, page.Next != ""
			}
			return got
		}
		const all = "n2:5+1 n3:2+1 n0:2+1 n5:1+1 unvisited:0+0 n4:0+1 n1:0+1 "
		for limit := 1; limit <= 8; limit++ {
			testkit.Same(t, "all", list(link.Query{ByClicks: true, Limit: limit}), all)
			testkit.Same(t, "found by a search", list(link.Query{ByClicks: true, Search: "example", Limit: limit}), all)
			testkit.Same(t, "tagged", list(link.Query{ByClicks: true, Limit: limit, Tags: []string{"0"}}),
				"n2:5+1 n0:2+1 n4:0+1 ")
		}
	})
}

func TestAggregatorsThatRaceCountEachClickOnce(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l, r := n.make(member, draft("", "")), n.recorder()
		ctx, stop := context.WithCancel(t.Context())
		var aggregators sync.WaitGroup
		for range 3 {
			aggregators.Go(func() {
				for aggregator := n.aggregator(slog.Default()); ctx.Err() == nil; {
					if err := aggregator.Aggregate(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for range 40 {
			testkit.OK(t, n.clicks(r, l, 150))
			n.clock.Advance(15 * time.Minute)
		}
		stop()
		aggregators.Wait()
		n.aggregate()
		testkit.Same(t, "clicks",
			[]int64{n.counted(click.OfLink(l.ID))[0], n.counted(click.OfOwner(l.Owner))[0]}, []int64{6000, 6000})
	})
}

func TestADamagedBatchIsNamedAndTheRestIsCounted(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l, r := n.make(member, draft("", "")), n.recorder()
		testkit.OK(t, errors.Join(n.clicks(r, l, 1), n.clicks(r, l, 10), n.clicks(r, l, 100)))
		n.place.Exec(t, "UPDATE ledger_batches SET data = substr(data, 2) WHERE position = 2")
		var log strings.Builder
		aggregator := n.aggregator(slog.New(slog.NewTextHandler(&log, nil)))
		testkit.OK(t, aggregator.Aggregate(t.Context()))
		testkit.Contains(t, log.String(), "batch 2 of the stream", "checksum")
		testkit.Same(t, "damaged and counted",
			[]any{aggregator.Stats().Damaged, n.counted(click.OfLink(l.ID))[0]}, []any{uint64(1), int64(101)})
	})
}

func TestClicksWaitForTheStoreWithinABound(t *testing.T) {
	t.Parallel()
	place, cable := enginetest.Postgres(t).Cabled(t)
	n := newNode(t, place, 0)
	l := n.make(member, draft("", ""))
	r := click.NewRecorder(n.store, n.store, geo.BuiltIn, n.Clock, 10_000)
	testkit.OK(t, n.clicks(r, l, 100))

	cable.Pull()
	for range 10 {
		if n.clicks(r, l, 100) == nil {
			t.Fatal("the store took clicks while it was away")
		}
	}
	stats := r.Stats()
	if stats.WaitingBytes > 10_000 || stats.Recorded < 300 || stats.Dropped == 0 || stats.Recorded+stats.Dropped != 1100 {
		t.Fatalf("while the store is away: %+v", stats)
	}
	cable.Plug()
	testkit.Eventually(t, "the store is back", func() bool {
		return r.Flush(t.Context()) == nil && n.aggregator(slog.Default()).Aggregate(t.Context()) == nil
	})
	testkit.Same(t, "clicks and visitors", n.counted(click.OfLink(l.ID)), [2]int64{int64(stats.Recorded), 100})
}
