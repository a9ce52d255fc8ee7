package conformance

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"shortlist/internal/board"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// countedBoards is a store that counts how often a board is read.
type countedBoards struct {
	board.Store

	reads atomic.Int64
}

func (c *countedBoards) Board(ctx context.Context, name string) (board.Board, error) {
	c.reads.Add(1)
	return c.Store.Board(ctx, name)
}

func TestCachedBoardsFollowTheFeed(t *testing.T) {
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := newScorer(t, place).another()
		s.create(board.Draft{Name: "b"})
		place.Exec(t, "UPDATE boards SET lane = 7")
		store := &countedBoards{Store: s.store}
		var feed *event.Feed
		other := s.another(func(c *board.Config) { c.Store, feed = store, c.Feed })
		other.stopFeed()
		get := func() (board.Board, error) { return other.Get(t.Context(), member, "b") }
		synced := func() (board.Board, error) {
			testkit.OK(t, feed.Sync(t.Context()))
			return get()
		}
		testkit.Eventually(t, "the board comes from the cache", func() bool {
			before := store.reads.Load()
			_, err := synced()
			return err == nil && store.reads.Load() == before
		})

		_, err := s.Edit(t.Context(), member, "b", board.Changes{Public: new(true)})
		testkit.OK(t, err)
		if b, err := synced(); err != nil || !b.Public {
			t.Errorf("after an edit, the other node has %+v, %v", b, err)
		}
		testkit.OK(t, s.store.ReassignBoardPartitions(t.Context(), 4))
		if b, err := synced(); err != nil || b.Partition != 3 {
			t.Errorf("after a move to another partition, the other node has %+v, %v", b, err)
		}

		_, err = s.Edit(t.Context(), member, "b", board.Changes{Public: new(false)})
		testkit.OK(t, err)
		testkit.Eventually(t, "a node whose feed has stopped sees the edit", func() bool {
			b, err := get()
			return err == nil && !b.Public
		})

		testkit.OK(t, s.Delete(t.Context(), member, "b"))
		if _, err := synced(); !errors.Is(err, board.ErrNotFound) {
			t.Errorf("after the deletion, the other node has %v", err)
		}
	})
}
