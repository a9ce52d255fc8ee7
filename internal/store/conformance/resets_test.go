package conformance

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/link"
	"shortlist/internal/report"
	"shortlist/internal/store/enginetest"
)

func (n *node) resetAt(l *link.Link, at time.Time) {
	testkit.OK(n.t, n.links.Commit(n.t.Context(), click.AppendReset(click.Reset{Link: l.ID, Owner: l.Owner, At: at})))
}

// reset resets a link's statistics, and lets a moment pass.
func (n *node) reset(l *link.Link) {
	n.resetAt(l, n.clock.Now())
	n.clock.Advance(time.Second)
}

// countedFor returns the clicks and visitors of some owners.
func (n *node) countedFor(owners ...int64) (counted [][2]int64) {
	for _, owner := range owners {
		counted = append(counted, n.counted(click.OfOwner(owner)))
	}
	return counted
}

func TestALargeLinkIsResetBetweenMovesThatAreStillBeingCopied(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b, c := n.newOwner("a"), n.newOwner("b").User, n.newOwner("c").User
		l, kept := n.make(a, draft("", "")), n.make(a, draft("", ""))
		testkit.OK(t, n.clicks(n.recorder(), kept, 5)) // these visitors come to the other link too
		n.giveManyPages(l)
		for _, to := range []int64{b, c} {
			n.move(to, l)
			n.aggregate()
			n.reset(l)
			n.aggregate()
			testkit.Same(t, "the link, whose pages are still there", n.counted(click.OfLink(l.ID)), [2]int64{})
			n.giveManyPages(l)
		}
		n.move(b, l)
		n.aggregate()
		testkit.Same(t, "the copies that rounds have left", n.place.Count(t, "click_copies"), 5)

		store := crashing{n.store, new(int)}
		aggregator := click.NewAggregator(click.AggregatorConfig{
			Ledger: store, Store: crashingRollups{n.links, store}, Owners: n.store, ClickedLinks: n.ClickedLinks,
			Clock: n.Clock, Log: slog.Default(),
		})
		for countdown, err := 1, errCrash; err != nil; countdown++ {
			*store.countdown = countdown
			if err = errors.Join(aggregator.Recount(t.Context()), catchUp(t.Context(), aggregator)); !errors.Is(err, errCrash) {
				testkit.OK(t, err)
			}
			testkit.Same(t, "the link", n.counted(click.OfLink(l.ID)), [2]int64{720, 720})
		}
		testkit.Same(t, "the owners and the server", n.countedFor(a.User, b, c, click.AllOwners),
			[][2]int64{{5, 5}, {720, 720}, {}, {725, 725}})
		testkit.Same(t, "the pages that are left", n.pagesOfLinks(), 5)
	})
}

func TestAResetMakesRoomInTheTrendingLists(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		owner, r := n.newOwner("a"), n.recorder()
		outcome, err := n.Create(t.Context(), owner, slices.Repeat([]link.Draft{draft("", "")}, 202), "")
		testkit.OK(t, err)
		for _, result := range outcome.Results {
			r.Record(&click.Click{Link: result.Link.ID, Owner: owner.User, At: n.clock.Now(), UserAgent: "curl/8"})
		}
		first, second := outcome.Results[0].Link, outcome.Results[1].Link
		testkit.OK(t, errors.Join(n.clicks(r, first, 9), n.clicks(r, second, 8)))
		n.aggregate()
		n.reset(first)
		n.aggregate()
		// The second link is reset after a recount has read it.
		var once sync.Once
		testkit.OK(t, catchUp(t.Context(), click.NewAggregator(click.AggregatorConfig{
			Ledger: n.store, Store: n.links, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
			ClickedLinks: func(ctx context.Context, owner int64) iter.Seq2[int64, error] {
				return func(yield func(int64, error) bool) {
					n.ClickedLinks(ctx, owner)(yield)
					once.Do(func() { n.reset(second); n.aggregate() })
				}
			},
		})))
		n.catchUp()
		for _, id := range []int64{owner.User, click.AllOwners} {
			top := n.trendingOf(id)
			testkit.Same(t, "the length, the most clicks, and the report",
				[]any{len(top), top[0].Clicks, n.counted(click.OfOwner(id))}, []any{200, int64(1), [2]int64{200, 1}})
		}
	})
}

func TestResetsWhileAggregatorsRace(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b, r := n.newOwner("a"), n.newOwner("b").User, n.recorder()
		l := n.make(a, draft("", ""))
		ctx, stop := context.WithCancel(t.Context())
		var aggregators sync.WaitGroup
		for range 3 {
			aggregators.Go(func() {
				for aggregator := n.aggregator(slog.Default()); ctx.Err() == nil; time.Sleep(time.Millisecond) {
					if err := catchUp(t.Context(), aggregator); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for i := range 12 {
			testkit.OK(t, n.clicks(r, l, 150-i))
			n.move([]int64{b, a.User}[i%2], l)
			if i%3 == 1 {
				n.reset(l)
			}
			n.clock.Advance(15 * time.Minute)
		}
		stop()
		aggregators.Wait()
		n.catchUp()
		testkit.Same(t, "the owners and the server", n.countedFor(a.User, b, click.AllOwners),
			[][2]int64{{139, 139}, {}, {139, 139}})
		testkit.Same(t, "trending", n.trendingOf(click.AllOwners), []click.TrendingLink{{Link: l.ID, Clicks: 139}})
	})
}

func TestAResetUnderAWrongClockDropsNoLaterClicks(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		right, wrong := n.clock.Now(), n.clock.Now().Add(duration.Day)
		owner := n.newOwner("a")
		onOneNode, onAll, again := n.make(owner, draft("", "")), n.make(owner, draft("", "")), n.make(owner, draft("", ""))
		n.visitors(onOneNode, 0, 5)
		n.aggregate()
		n.resetAt(onOneNode, wrong)
		n.aggregate()
		n.clock.Set(wrong)
		n.resetAt(onAll, wrong)
		n.resetAt(again, wrong)
		n.aggregate()

		n.clock.Set(right)
		n.visitors(again, 0, 7)
		n.reset(again)
		n.aggregate()
		n.clock.Set(wrong.Add(-time.Second)) // that time has nearly come
		n.visitors(onOneNode, 0, 2)
		n.visitors(onAll, 2, 5)
		n.catchUp()
		testkit.Same(t, "clicks and visitors", n.countedFor(owner.User), [][2]int64{{5, 5}})
	})
}

func TestResetVisitorsDoNotComeBackThroughAChainOfHeirs(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		last, second, first := n.newOwner("last"), n.newOwner("second").User, n.newOwner("first")
		l, kept := n.make(first, draft("", "")), n.make(last, draft("", ""))
		n.visitors(l, 0, 5)
		for range 3 { // so that the clicks do not bound the visitors
			n.visitors(kept, 10, 12)
		}
		n.aggregate()
		n.move(second, l)
		n.deleteOwner(first.User, second)
		n.reset(l)
		n.aggregate()
		n.move(last.User, l)
		n.deleteOwner(second, last.User)
		n.catchUp()
		testkit.Same(t, "the last heir and the server", n.countedFor(last.User, click.AllOwners), [][2]int64{{6, 2}, {6, 2}})
	})
}

func TestAResetOrAMoveHoldsThoughTheLinkIsErasedAtOnce(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b, ctx := n.newOwner("a"), n.newOwner("b"), t.Context()
		reset, moved, uncounted := n.make(a, draft("", "")), n.make(a, draft("", "")), n.make(a, draft("", ""))
		n.giveManyPages(reset)
		n.giveManyPages(moved)
		n.visitors(uncounted, 0, 3)
		n.reset(reset)
		n.move(b.User, moved, uncounted)
		testkit.OK(t, errors.Join(
			n.Erase(ctx, a, "", reset.Code), n.Erase(ctx, b, "", moved.Code), n.Erase(ctx, b, "", uncounted.Code)))
		n.visitors(reset, 3, 5) // from a node that has yet to hear of it; so the round ends after the erasures
		for range 2 {           // before the round, and then before its pending copies
			_, err := n.aggregator(slog.Default()).DropErased(ctx)
			testkit.OK(t, err)
			n.aggregate()
		}
		n.catchUp()
		testkit.Same(t, "the owners and the server", n.countedFor(a.User, b.User, click.AllOwners),
			[][2]int64{{2, 2}, {723, 723}, {725, 725}})
		testkit.Same(t, "the roll-ups that are left",
			n.place.CountEither(t, "click_heads WHERE subject > 0", "heads WHERE subject > 0"), 0)
	})
}

func TestAResetIsNotFinishedWhileItsCopyIsPending(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		l := n.make(n.newOwner("a"), draft("", ""))
		progress := func() (appended, counted int64) {
			appended, counted, err := n.store.ClickProgress(t.Context(), l.ID)
			testkit.OK(t, err)
			return appended, counted
		}
		n.visitors(l, 0, 5)
		n.aggregate()
		n.reset(l)
		wanted, _ := progress()
		n.visitors(l, 0, 1) // so that the round ends after the reset
		n.aggregate()
		_, before := progress()
		n.catchUp()
		_, after := progress()
		testkit.Same(t, "done, before the copy and after", []bool{before >= wanted, after >= wanted}, []bool{false, true})
	})
}

func TestOneUsersResetsAreLimited(t *testing.T) {
	t.Parallel()
	n := newNode(t, enginetest.SQLite(t), 0)
	reports := report.Service{Links: n.Service, Resets: n.store, ResetLimit: throttle.New(1, time.Hour)}
	a, b := n.newOwner("a"), n.newOwner("b")
	ours, theirs := n.make(a, draft("", "")), n.make(b, draft("", ""))
	ctx, stop := context.WithCancel(t.Context())
	var aggregator sync.WaitGroup
	aggregator.Go(func() { n.aggregator(slog.Default()).Run(ctx) })
	defer aggregator.Wait()
	defer stop()
	testkit.OK(t, reports.Reset(ctx, a, "", ours.Code))
	testkit.Contains(t, fmt.Sprint(reports.Reset(ctx, a, "", ours.Code)), "reset too many")
	testkit.OK(t, reports.Reset(ctx, b, "", theirs.Code))
}
