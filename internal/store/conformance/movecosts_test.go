package conformance

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"testing"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

// storedBytes returns the size of some owners' roll-ups.
func (n *node) storedBytes(owners ...int64) (bytes int) {
	for _, owner := range owners {
		testkit.OK(n.t, n.links.WholeRollup(n.t.Context(), click.OfOwner(owner), func(_ int64, data []byte) error {
			bytes += len(data)
			return nil
		}))
	}
	return bytes
}

// giveManyPages gives a link 720 clicks, in more pages than a round copies.
func (n *node) giveManyPages(l *link.Link) {
	r := n.recorder()
	for range 6 {
		testkit.OK(n.t, n.clicks(r, l, 120))
		n.aggregate()
		n.clock.Advance(duration.Day)
	}
}

func TestMovingThereAndBackTakesNoMoreRoom(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b := n.newOwner("a"), n.newOwner("b").User
		large, small, kept := n.make(a, draft("", "")), n.make(a, draft("", "")), n.make(a, draft("", ""))
		n.giveManyPages(large)
		n.visitors(small, 0, 20)
		n.visitors(kept, 10, 30)
		var sizes []int
		for range 4 {
			for _, step := range []func(){
				func() { n.move(b, large, small) }, func() { n.move(a.User, large) }, func() { n.move(a.User, small) },
			} {
				step()
				n.catchUp()
			}
			sizes = append(sizes, n.storedBytes(a.User, b))
		}
		testkit.Same(t, "the bytes after each trip", sizes[2:], []int{sizes[1], sizes[1]})
		testkit.Same(t, "clicks and visitors", [][2]int64{n.counted(click.OfOwner(a.User)), n.counted(click.OfOwner(b))},
			[][2]int64{{760, 750}, {}})
	})
}

func TestClicksDoNotWaitForALargeMove(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b, c := n.newOwner("a"), n.newOwner("b").User, n.newOwner("c").User
		l := n.make(a, draft("", ""))
		n.giveManyPages(l)
		for _, to := range []int64{b, c} {
			n.move(to, l)
			n.visitors(l, 0, 150)
			n.aggregate()
			n.clock.Advance(time.Hour)
		}
		n.deleteOwner(b, a.User)
		testkit.Same(t, "the link's clicks, and the copies that rounds have left",
			[]int{int(n.counted(click.OfLink(l.ID))[0]), n.place.Count(t, "click_copies")}, []int{1020, 2})

		store := crashing{n.store, new(int)}
		aggregator := click.NewAggregator(click.AggregatorConfig{
			Ledger: store, Store: crashingRollups{n.links, store}, Owners: n.store, ClickedLinks: n.ClickedLinks,
			Clock: n.Clock, Log: slog.Default(),
		})
		for countdown, err := 1, errCrash; err != nil; countdown++ {
			*store.countdown = countdown
			// The other workers must wait for the copies.
			err = errors.Join(aggregator.HandOver(t.Context()), aggregator.Recount(t.Context()),
				catchUp(t.Context(), aggregator))
			if !errors.Is(err, errCrash) {
				testkit.OK(t, err)
			}
		}
		testkit.Same(t, "clicks and visitors", [][2]int64{n.counted(click.OfOwner(a.User)), n.counted(click.OfOwner(c))},
			[][2]int64{{}, {1020, 870}})
	})
}

func TestAFurtherMoveDoesNotUndoARecountsWork(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		a, b := n.newOwner("a"), n.newOwner("b").User
		first, second, kept := n.make(a, draft("", "")), n.make(a, draft("", "")), n.make(a, draft("", ""))
		n.visitors(first, 0, 10)
		n.visitors(kept, 5, 10)
		n.visitors(second, 20, 23)
		n.move(b, first)
		n.aggregate()
		recounts := 0
		err := click.NewAggregator(click.AggregatorConfig{
			Ledger: n.store, Store: n.links, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
			ClickedLinks: func(ctx context.Context, owner int64) iter.Seq2[int64, error] {
				return func(yield func(int64, error) bool) {
					if recounts++; recounts > 1 {
						yield(0, errCrash)
						return
					}
					n.ClickedLinks(ctx, owner)(yield)
					n.move(b, second)
					n.aggregate()
				}
			},
		}).Recount(t.Context())
		testkit.Same(t, "a second recount has begun", errors.Is(err, errCrash), true)
		testkit.Same(t, "after the first", fmt.Sprint(n.counted(click.OfOwner(a.User)), n.trendingOf(a.User)),
			fmt.Sprint([2]int64{5, 5}, []click.TrendingLink{{Link: kept.ID, Clicks: 5}}))
	})
}

// handOverAsRelease1 deletes the owner of some links with no record of the heir, and has the aggregator skip the move.
func (n *node) handOverAsRelease1(heir int64, links ...*link.Link) {
	leaver := links[0].Owner
	n.move(heir, links...)
	n.place.Exec(n.t, "UPDATE ledger_followers SET finished = finished + 1, target = target + 1")
	n.place.Exec(n.t, fmt.Sprint("DELETE FROM users WHERE id = ", leaver))
}

func TestALinkThatRelease1HandedOverTakesNoneOfItsHeirsClicks(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		leaver, heir, team := n.newOwner("leaver"), n.newOwner("heir"), n.newOwner("team").User
		moved, stays, own := n.make(leaver, draft("", "")), n.make(leaver, draft("", "")), n.make(heir, draft("", ""))
		earlier := click.NewAggregator(click.AggregatorConfig{
			Ledger: n.store, Store: withoutTotal{n.links}, Owners: n.store, Clock: n.Clock, Log: slog.Default(),
		})
		n.visitors(moved, 0, 100)
		n.visitors(stays, 100, 107)
		n.visitors(own, 90, 130)
		testkit.OK(t, earlier.Aggregate(t.Context()))
		n.handOverAsRelease1(heir.User, moved, stays)
		n.move(team, moved) // before the upgrade's first round
		n.catchUp()
		testkit.Same(t, "the heir, the team and the server", [][2]int64{
			n.counted(click.OfOwner(heir.User)), n.counted(click.OfOwner(team)), n.counted(click.OfOwner(click.AllOwners)),
		}, [][2]int64{{47, 40}, {100, 100}, {147, 130}})
	})
}
