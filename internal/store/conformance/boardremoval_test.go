package conformance

import (
	"fmt"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
)

func TestRemovalsAndBansSayWhatTheyFound(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		ctx := t.Context()
		s.create(board.Draft{Name: "b", Period: "day"})
		other := s.another()
		found := func(r board.Removal, err error) [2]bool {
			t.Helper()
			testkit.OK(t, err)
			if r.HadScore == nil {
				t.Fatal("the index did not say whether the member had a score")
			}
			return [2]bool{*r.HadScore, r.WasBanned}
		}
		s.post("b", scoreEvent("early", 1))
		s.clock.Advance(duration.Day)
		s.post("b", scoreEvent("cheat", 9))
		testkit.OK(t, errorOf(other.Post(ctx, member, "b", board.PostRequest{Events: []board.Op{scoreEvent("amy", 1)}})))

		testkit.Same(t, "a score that was only just sent", found(s.Remove(ctx, member, "b", "", "amy")), [2]bool{true, false})
		testkit.Same(t, "a second removal", found(s.Remove(ctx, member, "b", "", "amy")), [2]bool{false, false})
		testkit.Same(t, "a ban", found(s.Ban(ctx, member, "b", "cheat")), [2]bool{true, false})
		testkit.Same(t, "a second ban", found(other.Ban(ctx, member, "b", "cheat")), [2]bool{false, true})
		testkit.Same(t, "a ban from a final period", found(s.RemoveAndBan(ctx, member, "b", "previous", "early")),
			[2]bool{true, false})

		for _, want := range []bool{true, false} {
			wasBanned, err := other.Unban(ctx, member, "b", "early")
			testkit.OK(t, err)
			testkit.Same(t, "lifting a ban that another node has just set, twice", wasBanned, want)
		}
		posted, err := s.Post(ctx, member, "b", board.PostRequest{
			Events: []board.Op{scoreEvent("cheat", 1), scoreEvent("early", 1), scoreEvent("cheat", 1)}, Wait: true,
		})
		testkit.OK(t, err)
		testkit.Same(t, "a post", posted, board.Posted{Readable: true, Banned: 2})
		s.shows("b", "", "1: early=1")
	})
}

func TestARefusedBanRemovesNoScore(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		ctx := t.Context()
		s.create(board.Draft{Name: "b", Period: "day"})
		s.post("b", scoreEvent("amy", 1))
		s.clock.Advance(2 * duration.Day)
		strict := s.another(func(c *board.Config) { c.MaxBans = 1 })
		testkit.OK(t, errorOf(strict.Ban(ctx, member, "b", "first")))
		period := s.clock.Now().Add(-2 * duration.Day).UTC().Format(time.DateOnly)
		testkit.Contains(t, fmt.Sprint(errorOf(strict.RemoveAndBan(ctx, member, "b", period, "amy"))), "lift one first")
		removal, err := strict.Remove(ctx, member, "b", period, "amy")
		testkit.Same(t, "she still had her score", []any{removal.HadScore, err}, []any{new(true), nil})
	})
}
