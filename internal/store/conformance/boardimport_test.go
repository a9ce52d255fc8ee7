package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
)

func TestAnImportGoesOnWhereItStoppedDaysAgo(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		events := slices.Repeat([]board.Op{scoreEvent("amy", 1)}, board.ImportBatch+3)
		addOneBatch := func(wantDone int) {
			im, err := s.NewImport(t.Context(), member, "b", "")
			testkit.OK(t, err)
			for i := range events {
				im.Describe(&events[i])
			}
			plan, err := im.Plan(t.Context())
			done := plan.Done
			testkit.Same(t, "what is in", []any{done, err}, []any{wantDone, nil})
			if done < len(events) {
				testkit.OK(t, im.Add(t.Context(), events[done:min(done+board.ImportBatch, len(events))], nil))
			}
		}
		addOneBatch(0)
		s.clock.Advance(2 * idempotency.Life)
		s.trimIdempotencyRecords()
		addOneBatch(board.ImportBatch)
		addOneBatch(len(events))
		s.shows("b", "", "1: amy=5003")
	})
}

func TestEachImportHasARecordThatOnlyMovesOn(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		b, err := s.Get(t.Context(), member, "b")
		testkit.OK(t, err)
		for i, r := range []board.ImportRecord{
			{ID: "a", Done: 10, LeftOut: 1},
			{ID: "a", Done: 20, LeftOut: 2},
			{ID: "b", Done: 5},
			{ID: "a", Done: 10, LeftOut: 1}, // from a slower run of the same import
		} {
			r.Board, r.Digest, r.At = b.ID, []byte("same"), time.Unix(int64(i+1), 0)
			testkit.OK(t, s.Store.Commit(t.Context(), &r))
		}
		for id, want := range map[string]string{"a": "a 20 2", "b": "b 5 0", "": "b 5 0", "new": "b 5 0"} {
			r, _, err := s.Store.ImportRecord(t.Context(), b.ID, []byte("same"), id)
			testkit.OK(t, err)
			testkit.Same(t, "the record for the ID "+id, fmt.Sprintln(r.ID, r.Done, r.LeftOut), want+"\n")
		}
	})
}

func TestABoardRemembersOnlyItsLatestImports(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		b, err := s.Get(t.Context(), member, "b")
		testkit.OK(t, err)
		var records []unit.Write
		for i := range board.MaxImportRecords + 1 {
			records = append(records,
				&board.ImportRecord{Board: b.ID, Digest: fmt.Append(nil, i), ID: "a", Done: 1, At: time.Unix(int64(i+1), 0)})
		}
		testkit.OK(t, s.Store.Commit(t.Context(), records...))
		_, found, err := s.Store.ImportRecord(t.Context(), b.ID, []byte("0"), "a")
		testkit.Same(t, "the first", []any{found, err}, []any{false, nil})
		testkit.Same(t, "the rest", s.place.Count(t, "board_imports"), board.MaxImportRecords)

		testkit.OK(t, s.Delete(t.Context(), member, "b"))
		testkit.OK(t, s.Store.Commit(t.Context(), records[0]))
		testkit.Same(t, "those of a deleted board", s.place.Count(t, "board_imports"), 0)
	})
}
