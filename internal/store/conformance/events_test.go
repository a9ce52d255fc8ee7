package conformance

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"shortlist/internal/lib/event"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

var (
	counted = event.Define[int]("test.counted")
	ignored = event.Define[event.NoData]("test.ignored")
)

// countingCache follows the events of the type counted.
type countingCache struct {
	*event.Follower

	values  []int
	resets  []int64
	failure error // what Apply returns
}

func followCounted(store *sqlstore.Store) *countingCache {
	c := &countingCache{}
	c.Follower = event.NewFeed(store).Follow(event.Subscription{
		Types: []string{counted.Name},
		Apply: func(_ context.Context, events []event.Event) error {
			for i := 0; i < len(events) && c.failure == nil; i++ {
				var value int
				value, c.failure = counted.Decode(&events[i])
				c.values = append(c.values, value)
			}
			return c.failure
		},
		Reset: func(_ context.Context, position int64) error {
			c.resets = append(c.resets, position)
			return nil
		},
	})
	return c
}

func TestEveryChangeToALinkHasItsEvent(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		first, err := n.try(member, draft("Spring", ""), "")
		testkit.OK(t, err)
		_, err = n.try(stranger, draft("spring", ""), "")
		testkit.Contains(t, fmt.Sprint(err), "is taken")
		n.point("spring", "https://example.com/2")
		testkit.OK(t, n.Delete(t.Context(), member, "", "spring"))
		second, err := n.try(member, draft("spring", ""), "")
		testkit.OK(t, err)

		events, err := n.store.Events(t.Context(), []string{link.Created.Name, link.Updated.Name, link.Deleted.Name}, 0, 100)
		testkit.OK(t, err)
		const address, lower = `{"code":"Spring","key":"spring"}`, `{"code":"spring","key":"spring"}`
		testkit.Same(t, "the feed", events, []event.Event{
			{Position: 1, Type: "link.created", At: noon, Owner: member.User, Subject: first.ID, Data: address},
			{Position: 2, Type: "link.updated", At: noon, Owner: member.User, Subject: first.ID, Data: address},
			{Position: 3, Type: "link.deleted", At: noon, Owner: member.User, Subject: first.ID, Data: address},
			{Position: 4, Type: "link.created", At: noon, Owner: member.User, Subject: second.ID, Data: lower},
		})
	})
}

func TestOnlyUnitsThatCommitLeaveEvents(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		links, cache := place.OpenLinks(t, store), followCounted(store)
		testkit.OK(t, cache.Sync(t.Context()))
		const pairs = 30 // of units that want the same code, and share group commits
		committed := testkit.Race(2*pairs, func(i int) int {
			changes := link.Changes{{New: plainLink(int64(i+1), fmt.Sprint("pair", i/2))}}
			if err := links.Commit(t.Context(), counted.New(noon, 0, 0, i), changes); err != nil {
				return map[bool]int{true: -1, false: -2}[unit.IsConflict(err)]
			}
			return i
		})
		testkit.OK(t, cache.Sync(t.Context()))
		published := map[int]int{-1: pairs}
		for _, value := range cache.values {
			published[value]++
		}
		testkit.Same(t, "the units that have an event", published, committed)
		testkit.Same(t, "the last position", cache.Position(), pairs)
	})
}

func TestAFollowerGetsEachEventOrAReset(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		publish := func(value, others int) {
			events := make([]event.Event, others)
			for i := range events {
				events[i] = ignored.New(noon, 0, 0, event.NoData{})
			}
			testkit.OK(t, store.Commit(t.Context(), events, counted.New(noon, 0, 0, value)))
		}
		publish(1, 0)
		cache := followCounted(store)
		check := func(when string, values []int, resets ...int64) {
			t.Helper()
			testkit.OK(t, cache.Sync(t.Context()))
			testkit.Same(t, when, []any{cache.values, cache.resets}, []any{values, resets})
		}
		check("at the start", nil, 1)

		publish(2, 0)
		publish(3, 5001)
		cache.failure = errors.New("the cache cannot take it")
		testkit.Same(t, "a failure", cache.Sync(t.Context()), cache.failure)
		cache.failure = nil
		check("after the failure, and over several pages", []int{2, 3}, 1)

		publish(4, 0)
		publish(5, 0)
		place.Exec(t, `DELETE FROM events WHERE position <= 5005`)
		check("after events that it needed were dropped", []int{2, 3}, 1, 5006)

		place.Exec(t, `DELETE FROM events`)
		place.Exec(t, `UPDATE counters SET value = 7 WHERE name = 'changes'`)
		check("after the store has gone back", []int{2, 3}, 1, 5006, 7)
		publish(6, 0)
		check("from there on", []int{2, 3, 6}, 1, 5006, 7)
	})
}

func TestOldEventsAreDroppedOnceEveryCursorHasPassedThem(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		for value := range 10 {
			testkit.OK(t, store.Commit(t.Context(), counted.New(noon, 0, 0, value)))
		}
		left := func() int {
			for more := true; more; {
				var err error
				more, err = store.DropEvents(t.Context(), 2)
				testkit.OK(t, err)
			}
			return place.Count(t, "events")
		}
		place.Exec(t, `DELETE FROM event_cursors`)
		testkit.Same(t, "while they are recent", left(), 10)
		place.Exec(t, fmt.Sprintf(`UPDATE counters SET value = %d WHERE name = 'changes'`, event.Kept+8))
		place.Exec(t, `INSERT INTO event_cursors (name, position) VALUES ('slow', 5)`)
		testkit.Same(t, "with a cursor at 5", left(), 5)
		place.Exec(t, `DELETE FROM event_cursors`)
		place.Exec(t, `INSERT INTO webhooks (id, version, workspace, creator, created_by, created_at, secret,
			behind, position) VALUES (1, 1, 1, 1, '', 0, '', TRUE, 6)`)
		testkit.Same(t, "with a webhook at 6", left(), 4)
		place.Exec(t, `DELETE FROM webhooks`)
		testkit.Same(t, "without it", left(), 2)
	})
}
