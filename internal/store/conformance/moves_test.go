package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

// newOwner stores a user, and returns them as a caller.
func (n *node) newOwner(email string) account.Caller {
	save := &account.SaveUser{User: &account.User{Email: email, CreatedAt: n.clock.Now()}}
	testkit.OK(n.t, n.store.Commit(n.t.Context(), save))
	return account.Caller{User: save.ID, Email: email}
}

// move gives links to another owner, in one commit.
func (n *node) move(to int64, links ...*link.Link) {
	n.t.Helper()
	changes := make(link.Changes, len(links))
	for i, l := range links {
		old := *l
		l.Version, l.Owner = l.Version+1, to
		changes[i] = link.Change{Old: &old, New: *l}
	}
	testkit.OK(n.t, n.links.Commit(n.t.Context(), changes, changes.Events(n.clock.Now())))
}

func (n *node) deleteOwner(id, heir int64) {
	testkit.OK(n.t, n.store.Commit(n.t.Context(), account.DeleteUser{ID: id, Version: 1, Heir: heir}))
}

func catchUp(ctx context.Context, a *click.Aggregator) error {
	for _, step := range []func(context.Context) error{a.Aggregate, a.CopyPending, a.HandOver, a.Recount} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	_, err := a.DropErased(ctx)
	return err
}

func (n *node) catchUp() { testkit.OK(n.t, catchUp(n.t.Context(), n.aggregator(slog.Default()))) }

// visitors records one click on l from each of the visitors from first up to end.
func (n *node) visitors(l *link.Link, first, end int) {
	r := n.recorder()
	for i := first; i < end; i++ {
		r.Record(&click.Click{
			Link: l.ID, Owner: l.Owner, At: n.clock.Now(), UserAgent: "curl/8",
			Addr: netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}),
		})
	}
	testkit.OK(n.t, r.Flush(n.t.Context()))
}

func (n *node) trendingOf(owner int64) []click.TrendingLink {
	top, err := click.Reports{Store: n.links, Now: n.clock.Now}.Trending(n.t.Context(),
		account.Caller{User: owner, Admin: owner == click.AllOwners}, calendar.Month)
	testkit.OK(n.t, err)
	return top
}

// movesModel is some owners and links, with every click that counts.
type movesModel struct {
	n      *node
	owners []int64 // who have not been deleted
	links  []*link.Link
	former map[int64][]int64 // by link, every owner that it has had
	clicks []modelClick
	// now advances with each step. A click may be from any earlier time, and then it has been on its way since.
	now     time.Time
	resetAt map[int64]time.Time // by link
}

func (m *movesModel) move(l *link.Link, to int64) {
	if l.Owner != to {
		m.n.move(to, l)
		m.former[l.ID] = append(m.former[l.ID], to)
	}
}

const stepTime = 4 * time.Hour

func (m *movesModel) click(t *rapid.T, recorder *click.Recorder, c modelClick) {
	maxAge := rapid.SampledFrom([]time.Duration{stepTime, m.now.Sub(autumn)}).Draw(t, "the longest delay")
	c.At, c.Destination = m.now.Add(-(c.At.Sub(autumn) % maxAge)), rapid.Uint16Range(0, 2).Draw(t, "destination")
	c.UserAgent += fmt.Sprint(" ", m.links[0].ID) // so that the server's total has these visitors from no other model
	c.Excluded = rapid.IntRange(0, 9).Draw(t, "excluded") == 5
	if recorder.Record(&c.Click); c.At.After(m.resetAt[c.Link]) && !c.Excluded {
		m.clicks = append(m.clicks, c)
	}
}

// step does one thing that users do.
func (m *movesModel) step(t *rapid.T, recorder *click.Recorder) {
	l, owner := rapid.SampledFrom(m.links).Draw(t, "link"), rapid.SampledFrom(m.owners).Draw(t, "owner")
	m.now = m.now.Add(stepTime)
	switch rapid.SampledFrom([]string{"click", "move", "click", "reset", "move", "click", "delete"}).Draw(t, "step") {
	case "click":
		stale := rapid.SampledFrom(m.former[l.ID]).Draw(t, "the owner in the node's cache")
		for range rapid.SampledFrom([]int{3, 8, 15, 3, 8, 120}).Draw(t, "clicks") {
			m.click(t, recorder, drawClick(t, []int64{l.ID}, stale))
		}
	case "reset":
		m.n.resetAt(l, m.now)
		m.resetAt[l.ID] = m.now
		m.clicks = slices.DeleteFunc(m.clicks, func(c modelClick) bool { return c.Link == l.ID })
	case "move":
		m.move(l, owner)
	case "delete":
		if len(m.owners) == 1 {
			return
		}
		m.owners = slices.DeleteFunc(m.owners, func(id int64) bool { return id == owner })
		heir := rapid.SampledFrom(m.owners).Draw(t, "heir")
		for _, l := range m.links {
			if l.Owner == owner {
				m.move(l, heir)
			}
		}
		m.n.deleteOwner(owner, heir)
		if rapid.Bool().Draw(t, "a move races the deletion") {
			m.move(l, owner)
			m.move(l, heir)
		}
	}
}

func (m *movesModel) check(draws *rapid.T, owner int64) {
	t := m.n.t
	var (
		own      []modelClick
		trending []click.TrendingLink
	)
	for _, l := range m.links {
		if l.Owner != owner && owner != click.AllOwners {
			continue
		}
		clicks := slices.DeleteFunc(slices.Clone(m.clicks), func(c modelClick) bool { return c.Link != l.ID })
		if people := modelCount(clicks, click.Query{}, autumn, m.n.clock.Now())["clicks"]; people > 0 {
			trending = append(trending, click.TrendingLink{Link: l.ID, Clicks: people})
		}
		own = append(own, clicks...)
	}
	slices.SortStableFunc(trending, func(a, b click.TrendingLink) int { return cmp.Compare(b.Clicks, a.Clicks) })
	testkit.Same(t, "trending", fmt.Sprint(m.n.trendingOf(owner)), fmt.Sprint(trending))

	m.compare(draws, click.OfOwner(owner), own)
}

func (m *movesModel) checkLink(draws *rapid.T, l *link.Link) {
	clicks := slices.DeleteFunc(slices.Clone(m.clicks), func(c modelClick) bool { return c.Link != l.ID })
	m.compare(draws, click.OfLink(l.ID), clicks)
	counts := modelCount(clicks, click.Query{}, autumn, m.n.clock.Now())
	totals, err := m.n.links.Totals(m.n.t.Context(), l.ID)
	testkit.OK(m.n.t, err)
	testkit.Same(m.n.t, "totals", totals, link.Totals{Clicks: counts["clicks"], Bots: counts["bots"]})
	m.compare(draws, click.OfDestination(l.ID, 1),
		slices.DeleteFunc(clicks, func(c modelClick) bool { return c.Destination != 1 }))
}

func (m *movesModel) compare(draws *rapid.T, subject click.Subject, clicks []modelClick) {
	t := m.n.t
	compare := func(q click.Query, from, to time.Time) {
		report, err := click.Reports{Store: m.n.links, Now: m.n.clock.Now}.Report(t.Context(), subject, q)
		testkit.OK(t, err)
		testkit.Same(t, fmt.Sprintf("%d, %+v", subject, q), figures(report, q.Interval), modelCount(clicks, q, from, to))
	}
	compare(click.Query{Interval: calendar.Day}, autumn, m.n.clock.Now())
	compare(drawQuery(draws))
}

// play does some steps, between which the aggregator crashes anywhere.
func (m *movesModel) play(t *rapid.T) {
	n, ctx := m.n, m.n.t.Context()
	store, recorder := crashing{n.store, new(int)}, n.recorder()
	aggregator := click.NewAggregator(click.AggregatorConfig{
		Ledger: store, Store: crashingRollups{n.links, store}, Owners: n.store, ClickedLinks: n.ClickedLinks,
		Clock: n.Clock, Log: slog.Default(),
	})
	for range rapid.IntRange(9, 16).Draw(t, "steps") {
		if m.step(t, recorder); rapid.Bool().Draw(t, "flush") {
			testkit.OK(n.t, recorder.Flush(ctx))
		}
		if *store.countdown = rapid.IntRange(-10, 30).Draw(t, "countdown"); *store.countdown >= 0 {
			if err := catchUp(ctx, aggregator); !errors.Is(err, errCrash) {
				testkit.OK(n.t, err)
			}
		}
	}
	testkit.OK(n.t, recorder.Flush(ctx))
	n.catchUp()
}

func TestAnOwnersStatisticsEqualTheSumOverTheirLinks(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(_ *testing.T, n *node) {
		seeds, server := 30, movesModel{n: n}
		if n.place.Cassandra != "" {
			seeds = 6 // each takes twenty times as long there
		}
		n.clock.Set(autumn.Add(4 * duration.Day))
		for seed := range seeds {
			m := movesModel{n: n, former: map[int64][]int64{}, now: autumn, resetAt: map[int64]time.Time{}}
			for i := range 3 {
				owner := n.newOwner(fmt.Sprint(seed, ".", i))
				l := n.make(owner, draft("", ""))
				m.owners, m.links, m.former[l.ID] = append(m.owners, owner.User), append(m.links, l), []int64{owner.User}
			}
			rapid.Custom(func(draws *rapid.T) bool {
				m.play(draws)
				for _, owner := range m.owners {
					m.check(draws, owner)
				}
				for _, l := range m.links {
					m.checkLink(draws, l)
				}
				server.links, server.clicks = append(server.links, m.links...), append(server.clicks, m.clicks...)
				server.check(draws, click.AllOwners)
				return true
			}).Example(seed)
		}
	})
}

func TestAMoveLeavesTheVisitorsOfTheLinksThatStay(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		for _, scale := range []int{1, 1000} { // the larger has dense sketches
			from, to := n.newOwner(fmt.Sprint("from", scale)), n.newOwner(fmt.Sprint("to", scale))
			moved, kept, erased := n.make(from, draft("", "")), n.make(from, draft("", "")), n.make(from, draft("", ""))
			for range 2 { // so that the clicks do not bound the visitors
				n.visitors(moved, 0, 12*scale)
				n.visitors(kept, 10*scale, 13*scale)
				n.visitors(erased, 20*scale, 25*scale)
			}
			n.catchUp()
			testkit.OK(t, n.Erase(t.Context(), from, "", erased.Code))
			n.move(to.User, moved)
			n.catchUp()
			old := n.counted(click.OfOwner(from.User))
			testkit.Same(t, "the new owner", n.counted(click.OfOwner(to.User)), n.counted(click.OfLink(moved.ID)))
			testkit.Same(t, "the old owner's clicks", old[0], int64(16*scale))
			// A dense sketch cannot give back all of an erased link's visitors.
			if least := map[int]int64{1: 8, 1000: 5800}[scale]; old[1] < least || old[1] > int64(8*scale+scale/5) {
				t.Errorf("the old owner has %d visitors; want %d, or at least %d", old[1], 8*scale, least)
			}

			n.move(to.User, kept)
			n.catchUp()
			n.deleteOwner(from.User, to.User)
			n.catchUp()
			testkit.Same(t, "the heir, with the erased link's clicks, and the deleted user",
				[]int64{n.counted(click.OfOwner(to.User))[0], n.counted(click.OfOwner(from.User))[0]},
				[]int64{int64(40 * scale), 0})
		}
	})
}

func TestAnHeirGetsTheVisitorsThatARecountHadYetToPutBack(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		leaver, heir, other := n.newOwner("leaver"), n.newOwner("heir").User, n.newOwner("other").User
		first, second := n.make(leaver, draft("", "")), n.make(leaver, draft("", ""))
		n.visitors(first, 0, 5)
		n.visitors(second, 2, 8)
		n.move(other, first)
		n.aggregate()
		n.move(heir, second)
		n.deleteOwner(leaver.User, heir)
		n.catchUp()
		testkit.Same(t, "clicks and visitors", n.counted(click.OfOwner(heir)), [2]int64{6, 6})
	})
}

func TestALargeRollupAndManyLinksMoveWhileAggregatorsRace(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b, r := n.newOwner("a").User, n.newOwner("b").User, n.recorder()
		outcome, err := n.Create(t.Context(), account.Caller{User: a}, slices.Repeat([]link.Draft{draft("", "")}, 230), "")
		testkit.OK(t, err)
		var links []*link.Link
		for _, result := range outcome.Results {
			links = append(links, result.Link)
			r.Record(&click.Click{Link: result.Link.ID, Owner: a, At: n.clock.Now(), UserAgent: "curl/8"})
		}
		testkit.OK(t, r.Flush(t.Context()))
		for range 35 { // more pages than are merged, or read at once
			testkit.OK(t, n.clicks(r, links[0], 120))
			n.aggregate()
			n.clock.Advance(15 * time.Minute)
		}

		ctx, stop := context.WithCancel(t.Context())
		var aggregators sync.WaitGroup
		for range 2 {
			aggregators.Go(func() {
				for aggregator := n.aggregator(slog.Default()); ctx.Err() == nil; time.Sleep(time.Millisecond) {
					if err := catchUp(t.Context(), aggregator); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for _, to := range []int64{b, a, b} {
			stale := *links[0]
			n.move(to, links[:210]...)
			testkit.OK(t, n.clicks(r, &stale, 10))
		}
		stop()
		aggregators.Wait()
		n.catchUp()
		testkit.Same(t, "clicks and visitors", [][2]int64{n.counted(click.OfOwner(a)), n.counted(click.OfOwner(b))},
			[][2]int64{{20, 1}, {210 + 35*120 + 30, n.counted(click.OfLink(links[0].ID))[1]}})
		testkit.Same(t, "trending, with the links that had no room before",
			[]int{len(n.trendingOf(a)), len(n.trendingOf(b))}, []int{20, 200})
	})
}

func TestTheServersTotalIsAddedUpForAStoreThatHasNone(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		r := n.recorder()
		a, b := n.make(n.newOwner("a"), draft("", "")), n.make(n.newOwner("b"), draft("", ""))
		store := crashing{n.store, new(int)}
		earlier := click.NewAggregator(click.AggregatorConfig{
			Ledger: n.store, Store: withoutTotal{n.links}, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
		})
		for range 3 {
			testkit.OK(t, errors.Join(n.clicks(r, a, 150), n.clicks(r, b, 10), earlier.Aggregate(t.Context())))
			n.clock.Advance(duration.Day)
		}
		testkit.Same(t, "before", n.counted(click.OfOwner(click.AllOwners)), [2]int64{})
		testkit.OK(t, n.clicks(r, b, 7))
		for countdown, err := 1, errCrash; err != nil; countdown++ {
			*store.countdown = countdown
			err = click.NewAggregator(click.AggregatorConfig{
				Ledger: store, Store: crashingRollups{n.links, store}, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
			}).Aggregate(t.Context())
			if !errors.Is(err, errCrash) {
				testkit.OK(t, err)
			}
		}
		testkit.Same(t, "after", n.counted(click.OfOwner(click.AllOwners)), [2]int64{487, 457})
	})
}

// withoutTotal is a real store that drops what is written to the server's total, and so ends up as release 1 left one.
type withoutTotal struct{ click.AggregateStore }

func (w withoutTotal) UpdateOpenRollups(
	ctx context.Context, subjects []click.Subject, update func(int, *click.OpenRollup) (*click.Page, error),
) (int, error) {
	return w.AggregateStore.UpdateOpenRollups(ctx, subjects, func(i int, open *click.OpenRollup) (*click.Page, error) {
		if subjects[i] == click.OfOwner(click.AllOwners) {
			return nil, nil
		}
		return update(i, open)
	})
}

func (withoutTotal) AddPages(context.Context, []click.CopiedPage) error { return nil }

func TestListsFollowAMoveAndAnAdministratorListsAll(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		ctx, r := t.Context(), n.recorder()
		if n.place.Cassandra == "" {
			n.Searcher = n.store
		}
		owners, links := []account.Caller{n.newOwner("a"), n.newOwner("b"), n.newOwner("c")}, []*link.Link{}
		for i, clicks := range []int{2, 0, 5, 2, 9, 1, 2} {
			d := draft(fmt.Sprint("n", i), "")
			d.URL, d.Tags = new(fmt.Sprint("https://example.com/", i)), &[]string{fmt.Sprint("tag", i%2)}
			links = append(links, n.make(owners[i%3], d))
			testkit.OK(t, n.clicks(r, links[i], clicks))
			n.clock.Advance(time.Minute)
		}
		n.aggregate()
		n.move(owners[1].User, links[0])
		testkit.OK(t, n.Delete(ctx, owners[1], "", "n4"))
		all, err := n.Accounts.InWorkspace(ctx, account.Root, account.AllSlug)
		testkit.OK(t, err)
		expect := func(caller account.Caller, q link.Query, want string) {
			t.Helper()
			for _, q.Limit = range []int{1, 2, 10} {
				got := ""
				for more := true; more; {
					page, err := n.List(ctx, caller, q)
					testkit.OK(t, err)
					for _, l := range page.Links {
						got += l.Code[1:]
					}
					q.Cursor, more = page.Next, page.Next != ""
				}
				testkit.Same(t, fmt.Sprintf("%d, %+v", caller.Workspace(), q), got, want)
			}
			count, err := n.CountMatches(ctx, caller, q)
			testkit.OK(t, err)
			testkit.Same(t, "the count", count, link.Matches{Count: int64(len(want)), Exact: true})
		}
		expect(all, link.Query{}, "653210")
		expect(all, link.Query{Tags: []string{"tag0"}}, "620")
		unowned, err := n.links.Links(ctx, link.Filter{Limit: 10})
		testkit.Same(t, "a filter that names no owner", []any{len(unowned), err}, []any{0, nil})
		expect(owners[0], link.Query{}, "63")
		expect(owners[0], link.Query{Tags: []string{"tag0"}}, "6")
		expect(owners[1], link.Query{Tags: []string{"tag0"}}, "0")
		if n.CanSearch() {
			expect(all, link.Query{ByClicks: true}, "263051")
			expect(all, link.Query{ByClicks: true, Tags: []string{"tag1"}}, "351")
			expect(all, link.Query{Search: "TAG0", State: link.Active}, "620")
			expect(owners[0], link.Query{ByClicks: true}, "63")
			expect(owners[1], link.Query{ByClicks: true, Search: "example"}, "01")
		}
		again := link.Draft{Reuse: true, Fields: link.Fields{URL: &links[0].URL}}
		testkit.Same(t, "reused by the old owner, and by the new",
			[]bool{n.make(owners[0], again).Code == "n0", n.make(owners[1], again).Code == "n0"}, []bool{false, true})
	})
}

func TestAllWorkspacesAreSearchedWithTheIndex(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		if n.place.Cassandra != "" {
			return // it has no search
		}
		n.Searcher = n.store
		rare := link.Draft{Fields: link.Fields{URL: new("https://example.com/zebra"), Tags: &[]string{"rare"}}}
		n.make(member, rare)
		testkit.OK(t, n.store.IndexAll(t.Context()))
		n.make(stranger, rare) // which is not yet in the index
		n.clock.Advance(time.Minute)
		_, err := n.Create(t.Context(), member, slices.Repeat([]link.Draft{draft("", "")}, 310), "")
		testkit.OK(t, err)
		for _, f := range []link.Filter{{Words: []string{"zebra"}}, {Tags: []string{"rare"}}} {
			f.AllOwners, f.Limit = true, 3
			found, searchErr := n.store.Search(t.Context(), f)
			count, countErr := n.store.CountMatches(t.Context(), f, false)
			testkit.OK(t, errors.Join(searchErr, countErr))
			testkit.Same(t, "found and counted", []any{len(found), count}, []any{2, link.Matches{Count: 2, Exact: true}})
		}
	})
}
