package conformance

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/sqlstore"
)

// crowded is the top that fill leaves.
const crowded = "30000: amy=5 member-1=1 member-2=1"

// fill makes a board whose snapshot has several blocks, with three batches after it.
func (s *scorer) fill(name string) {
	s.t.Helper()
	s.create(board.Draft{Name: name})
	for first := 0; first < 30_000; first += 10_000 {
		s.post(name, crowd(first, 10_000)...)
	}
	testkit.OK(s.t, s.MaintainOnce(s.t.Context()))
	s.post(name, scoreEvent("amy", 2))
	testkit.OK(s.t, errorOf(s.Remove(s.t.Context(), member, name, "", "member-0")))
	s.post(name, scoreEvent("amy", 3))
}

func TestTheStoreFollowsMembersAndNotHistory(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		idle := s.another()
		idle.shows("b", "", "0:")
		for range 30 {
			s.post("b", crowd(0, 2000)...)
			testkit.OK(t, s.MaintainOnce(t.Context()))
		}
		if rows := s.place.Count(t, "ledger_batches") + s.place.Count(t, "board_blocks"); rows > 2 {
			t.Errorf("there are %d batches and blocks", rows)
		}
		const want = "2000: member-0=30 member-1=30 member-2=30"
		idle.shows("b", "", want) // though the batches that it lacked are gone
		s.restart().shows("b", "", want)
	})
}

// cutShort fails every write of a snapshot from the nth on, after making it.
type cutShort struct {
	*sqlstore.Store

	left *int
}

var errCut = errors.New("cut short")

func (c cutShort) after(err error) error {
	if *c.left--; *c.left <= 0 {
		return errCut
	}
	return err
}

func (c cutShort) PutBlock(ctx context.Context, h *board.History, position int64, number int, data []byte) error {
	return c.after(c.Store.PutBlock(ctx, h, position, number, data))
}

func (c cutShort) PutSnapshot(ctx context.Context, h *board.History, s board.Snapshot, compacted, next int64) error {
	return c.after(c.Store.PutSnapshot(ctx, h, s, compacted, next))
}

func (c cutShort) DeleteGarbage(ctx context.Context, garbage []board.Garbage) (int, error) {
	if *c.left <= 0 {
		return 0, errCut
	}
	finished, err := c.Store.DeleteGarbage(ctx, garbage)
	return finished, c.after(err)
}

func TestASnapshotCanBeCutShortAnywhere(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.fill("b")
		for writes := 1; writes <= 5; writes++ {
			s = s.restart(func(c *board.Config) { c.Histories = cutShort{s.store, new(writes)} })
			s.place.Exec(t, "UPDATE board_periods SET due_weight = 1")
			if err := s.MaintainOnce(t.Context()); !errors.Is(err, errCut) {
				t.Fatalf("after %d writes: %v", writes, err)
			}
			s = s.restart()
			s.post("b", scoreEvent("amy", 1))
			s.shows("b", "", fmt.Sprintf("30000: amy=%d member-1=1 member-2=1", 5+writes))
		}
		s.compact()
		testkit.Same(t, "what is left",
			[]int{s.place.Count(t, "ledger_batches"), s.place.Count(t, "board_blocks")}, []int{0, 3})
	})
}

func TestDamageToTheLedgerIsNamedAndNeverSkipped(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		for i, c := range []struct{ damage, want string }{
			{
				"UPDATE ledger_batches SET data = substr(data, 2) WHERE position = 5 AND stream = 'board/%d/0'",
				`batch 5 of the stream "board/%d/0": it is damaged`,
			},
			{
				"DELETE FROM ledger_batches WHERE position = 6 AND stream = 'board/%d/0'",
				`batch 6 of the stream "board/%d/0": it is missing`,
			},
			{
				"UPDATE board_blocks SET data = substr(data, 2) WHERE number = 1 AND board = %d",
				`block 1 of the snapshot of the stream "board/%d/0": it is damaged`,
			},
			{
				"DELETE FROM board_blocks WHERE number = 2 AND board = %d",
				`block 2 of the snapshot of the stream "board/%d/0": it is missing`,
			},
			{"UPDATE board_periods SET blocks = 2 WHERE board = %d", `the snapshot of the stream "board/%d/0": it is damaged`},
		} {
			name, want := fmt.Sprint("b", i), fmt.Sprintf(c.want, i+1)
			s.fill(name)
			s.place.Exec(t, fmt.Sprintf(c.damage, i+1))

			_, verifyErr := s.Verify(t.Context(), member, name, "")
			_, rebuildErr := s.Rebuild(t.Context(), member, name, "")
			_, refusedErr := s.Post(t.Context(), member, name, board.PostRequest{Events: crowd(0, 1)})
			s.clock.Advance(time.Hour)
			s.compact()
			s.shows(name, "", crowded) // the index is the last good copy, and stays
			if s.Stats().Damaged < 3 {
				t.Errorf("damage was counted %d times", s.Stats().Damaged)
			}

			s = s.restart()
			testkit.Eventually(t, "the load fails", func() bool { s.top(name, ""); return s.Stats().Damaged > 0 })
			_, readErr := s.Top(t.Context(), member, name, "", "", 1)
			_, postErr := s.Post(t.Context(), member, name, board.PostRequest{Events: crowd(0, 1)})
			for _, err := range []error{verifyErr, rebuildErr, refusedErr, readErr, postErr} {
				wantFault(t, want, err, fault.Unavailable)
				testkit.Contains(t, fault.From(err).Message, "the board "+name, want)
			}
			testkit.OK(t, s.Delete(t.Context(), member, name))
		}
	})
}

func TestADamagedIndexIsFoundAndRepaired(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.fill("b")
		damage := func() {
			s.post("b")
			h, err := s.store.History(t.Context(), board.PeriodKey{Board: 1})
			testkit.OK(t, err)
			// The index takes these in place of the next batch, which changes nothing.
			ops := []board.Op{scoreEvent("ghost", 9), scoreEvent("member-1", 50), {Member: []byte("member-2"), Remove: true}}
			for i := range ops {
				ops[i].Batch = h.LastPosition + 1
			}
			for index := range s.built.Range { // all but the latest are closed
				_ = index.(board.Index).Apply(t.Context(), ops, ledger.Span{After: h.LastPosition, Last: h.LastPosition + 1})
			}
			s.post("b", scoreEvent("amy", 0))
			_, _, err = s.Member(t.Context(), member, "b", "", "ghost", 0)
			testkit.OK(t, err)
		}
		whole := func() {
			t.Helper()
			result, err := s.Verify(t.Context(), member, "b", "")
			testkit.Same(t, "afterwards",
				[]any{result, err, s.top("b", "")}, []any{board.VerifyResult{Checked: 30_000}, nil, crowded})
		}

		damage()
		s.compact() // which must not learn from the index
		result, err := s.Verify(t.Context(), member, "b", "")
		testkit.Same(t, "the result of verifying",
			[]any{result, err}, []any{board.VerifyResult{Checked: 30_000, Mismatches: 3}, nil})
		whole()

		damage()
		members, err := s.Rebuild(t.Context(), member, "b", "")
		testkit.Same(t, "the rebuild", []any{members, err}, []any{int64(30_000), nil})
		whole()

		s.clock.Advance(24 * time.Hour)
		damage()
		testkit.OK(t, s.MaintainOnce(t.Context()))
		testkit.Same(t, "mismatches, with those that the schedule found", s.Stats().Mismatches, 6)
		whole()
	})
}

func TestAnIndexThatIsLoadingOrBehindGivesNoRanks(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		t.Parallel() // it mostly waits
		s.create(board.Draft{Name: "b"})
		s.post("b", scoreEvent("amy", 1))
		s = s.restart()
		post := func(n int) error {
			_, err := s.Post(t.Context(), member, "b", board.PostRequest{Events: crowd(0, n)})
			return err
		}

		s.building.Lock()
		loading, posted := s.top("b", ""), post(1)
		s.building.Unlock()
		testkit.Same(t, "while loading", []any{loading, posted}, []any{"the board is being loaded; try again shortly", nil})
		s.post("b")
		testkit.Eventually(t, "the backlog is empty", func() bool { return s.IndexStats().Backlog == 0 })

		s.applying.Lock()
		taken := 0
		for posted = post(board.MaxEvents); posted == nil && taken < 100; posted = post(board.MaxEvents) {
			taken++
		}
		behind := s.top("b", "")
		s.applying.Unlock()
		wantFault(t, "past the bound", posted, fault.Throttled)
		testkit.Same(t, "while behind", []any{taken, behind}, []any{5, "the board's index is catching up; try again shortly"})
		s.shows("b", "", "10001: member-0=6 member-1=5 member-2=5")
		testkit.OK(t, post(board.MaxEvents))
	})
}
