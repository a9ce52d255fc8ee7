package conformance

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

func TestABoardIsItsOwnersUnlessItIsPublic(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		ctx := t.Context()
		s.create(board.Draft{Name: "mine"})
		s.post("mine", scoreEvent("amy", 1))
		_, err := s.Create(ctx, stranger, board.Draft{Name: "mine"})
		wantFault(t, "the name", err, fault.Conflict)

		for _, public := range []bool{false, true} {
			_, err := s.Edit(ctx, member, "mine", board.Changes{Public: &public})
			testkit.OK(t, err)
			for kind, caller := range map[fault.Kind]account.Caller{
				fault.NotFound: stranger, fault.Unauthenticated: account.Anonymous,
			} {
				_, _, bansErr := s.Bans(ctx, caller, "mine", "", 1)
				for i, err := range []error{
					errorOf(s.Get(ctx, caller, "mine")), errorOf(s.Edit(ctx, caller, "mine",
						board.Changes{})), s.Delete(ctx, caller, "mine"),
					errorOf(s.Post(ctx, caller, "mine", board.PostRequest{})),
					errorOf(s.Remove(ctx, caller, "mine", "", "amy")),
					errorOf(s.Ban(ctx, caller, "mine", "amy")), errorOf(s.Unban(ctx, caller, "mine", "amy")), bansErr,
					errorOf(s.Verify(ctx, caller, "mine", "")), errorOf(s.Rebuild(ctx, caller, "mine", "")),
				} {
					wantFault(t, fmt.Sprint("call ", i), err, kind)
				}
				_, err := s.Top(ctx, caller, "mine", "", "", 1)
				listed, _, _ := s.List(ctx, caller, "", 10)
				testkit.Same(t, "read, and listed", []any{err == nil, len(listed)}, []any{public, 0})
			}
		}
	})
}

func TestADeletedBoardLeavesNothingToANewOneOfItsName(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		other := s.another()
		s.create(board.Draft{Name: "b"})
		s.post("b", crowd(0, 5000)...)
		s.compact()
		testkit.OK(t, errorOf(s.Ban(t.Context(), member, "b", "amy")))
		other.shows("b", "", "5000: member-0=1 member-1=1 member-2=1")

		testkit.OK(t, s.Delete(t.Context(), member, "b"))
		s.create(board.Draft{Name: "b"})
		testkit.OK(t, s.MaintainOnce(t.Context()))
		for _, table := range []string{"ledger_batches", "board_blocks", "board_periods", "board_bans", "board_sweeps"} {
			testkit.Same(t, table, s.place.Count(t, table), 0)
		}
		other.post("b", scoreEvent("amy", 2)) // while it still has the old one in its cache
		s.shows("b", "", "1: amy=2")
	})
}

func TestEveryChangeToABoardIsInTheEventFeed(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		ctx := t.Context()
		s.create(board.Draft{Name: "b"})
		_, err := s.Create(ctx, member, board.Draft{Name: "b"})
		wantFault(t, "a name that is taken", err, fault.Conflict)
		s.post("b", scoreEvent("amy", 1))
		_, err = s.Edit(ctx, member, "b", board.Changes{Public: new(true)})
		testkit.OK(t, errors.Join(err, errorOf(s.Ban(ctx, member, "b", "amy")), s.Delete(ctx, member, "b")))

		events, err := s.store.Events(ctx, []string{board.Created.Name, board.Updated.Name, board.Deleted.Name}, 0, 100)
		testkit.OK(t, err)
		var types []string
		for _, e := range events {
			types = append(types, e.Type)
			testkit.Same(t, e.Type, []any{e.Owner, e.Subject, e.Data}, []any{member.User, int64(1), `{"name":"b"}`})
		}
		testkit.Same(t, "the events", types, []string{"board.created", "board.updated", "board.updated", "board.deleted"})
	})
}

func TestAPostWithAKeyCountsOnce(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b", Period: "day"})
		nodes := []*scorer{s, s.another()}
		request := board.PostRequest{
			Events: []board.Op{scoreEvent("amy", 1), eventAt("zed", 2, s.clock.Now())}, IdempotencyKey: "once",
		}
		post := func(i int) error {
			_, err := nodes[i%2].Post(t.Context(), member, "b", request)
			return err
		}
		testkit.Same(t, "all at once", testkit.Race(20, post), map[error]int{nil: 20})

		s.clock.Advance(20 * time.Hour)
		nodes[0] = s.restart()
		s.trimIdempotencyRecords()
		testkit.OK(t, post(0)) // although its period has closed
		nodes[0].shows("b", "previous", "2: zed=2 amy=1 final")
		request.Events[0].Value++
		wantFault(t, "another body", post(1), fault.Invalid)

		s.clock.Advance(5 * time.Hour)
		s.trimIdempotencyRecords()
		testkit.Same(t, "idempotency records", s.place.Count(t, "idempotency_records"), 0)
	})
}

func TestTimestampsRiseEvenWhenTheClockDoesNot(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(_ *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		s.post("b", scoreEvent("zed", 10), scoreEvent("bob", 10))
		s.clock.Advance(-time.Minute)
		s = s.restart()
		s.post("b", scoreEvent("amy", 10))
		s.shows("b", "", "3: zed=10 bob=10 amy=10")
	})
}

// Whatever is acknowledged must be in the first ranking that says final.
func TestNoEventSlipsIntoAFinalPeriod(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b", Period: "day"})
		noon := s.clock.Now()
		slow := s.another(func(c *board.Config) { c.Now = func() time.Time { return noon } }) // it never sees the day end
		var acknowledged atomic.Int64
		var writers sync.WaitGroup
		for i := range 8 {
			writers.Go(func() {
				for range 5000 {
					if _, err := []*scorer{s, slow}[i%2].Post(t.Context(), member, "b",
						board.PostRequest{Events: []board.Op{eventAt("amy", 1, noon)}}); err != nil {
						testkit.Contains(t, err.Error(), "events[0].at: is in the period 2030-06-01, which is closed")
						return
					}
					acknowledged.Add(1)
				}
			})
		}
		testkit.Eventually(t, "events arrive", func() bool { return acknowledged.Load() > 100 })
		s.clock.Advance(13 * time.Hour)
		final := s.top("b", "previous")
		writers.Wait()
		testkit.Same(t, "the final top", final, fmt.Sprintf("1: amy=%d final", acknowledged.Load()))

		slow.post("b", scoreEvent("late", 1)) // which has no time of its own to be refused for
		s.shows("b", "", "1: late=1")
	})
}

func TestABanHoldsAtOnceOnEveryNodeAndSparesClosedPeriods(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b", Period: "day", Changes: board.Changes{Grace: new("1d")}})
		other := s.another()
		for range 3 {
			s.clock.Advance(duration.Day)
			other.post("b", scoreEvent("cheat", 9), scoreEvent("amy", 1))
		}
		testkit.Same(t, "many bans at once", testkit.Race(30, func(i int) error {
			return errorOf(s.Ban(t.Context(), member, "b", fmt.Sprint("bot", i)))
		}), map[error]int{nil: 30})
		testkit.OK(t, errorOf(s.Ban(t.Context(), member, "b", "cheat")))
		other.post("b", scoreEvent("cheat", 9), scoreEvent("bot7", 9), scoreEvent("amy", 1))
		for period, want := range map[string]string{
			"": "1: amy=2", "previous": "1: amy=1", "2030-06-02": "2: cheat=9 amy=1 final",
		} {
			other.shows("b", period, want)
		}
		testkit.OK(t, errorOf(s.Unban(t.Context(), member, "b", "cheat")))
		other.post("b", scoreEvent("cheat", 1))
		testkit.OK(t, errorOf(s.Remove(t.Context(), member, "b", "2030-06-02", "cheat")))
		s.shows("b", "", "2: amy=2 cheat=1")
		s.shows("b", "2030-06-02", "1: amy=1 final")
	})
}

func TestPastPeriodsLeaveMemoryAndThenTheStore(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s = s.restart(func(c *board.Config) { c.KeepPeriods = 10 * duration.Day })
		s.create(board.Draft{Name: "b", Period: "day", Changes: board.Changes{Endless: true}})
		var history []board.Op
		for day := range 700 {
			history = append(history, eventAt("amy", int64(day), s.clock.Now().AddDate(0, 0, -day)))
		}
		s.post("b", history...)
		for day := range 20 {
			s.shows("b", s.clock.Now().AddDate(0, 0, -day).Format(time.DateOnly), fmt.Sprint("1: amy=", day))
		}
		testkit.Same(t, "periods in memory", s.IndexStats().Periods, 8)
		s.clock.Advance(time.Hour)
		testkit.OK(t, s.MaintainOnce(t.Context()))
		testkit.Same(t, "in memory, and stored while open",
			[]int{int(s.IndexStats().Periods), s.place.Count(t, "board_periods")}, []int{0, 700})

		_, err := s.Edit(t.Context(), member, "b", board.Changes{Grace: new("0")})
		testkit.OK(t, err)
		s.clock.Advance(time.Hour)
		testkit.OK(t, s.MaintainOnce(t.Context()))
		s = s.restart() // keeping all from now on
		s.shows("b", "2030-05-22", "1: amy=10 final")
		s.shows("b", "2030-05-21", "the period 2030-05-21 is no longer kept")
		testkit.Same(t, "batches", s.place.Count(t, "ledger_batches"), 11)
	})
}

func TestAMovingBoardCountsEveryMemberOnce(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		events := crowd(0, 1000)
		s.post("b", events...)
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for range 30 {
				s.post("b", events...)
			}
		})
		testkit.Eventually(t, "all are applied", func() bool {
			r, err := s.Top(t.Context(), member, "b", "", "", 1000)
			testkit.OK(t, err)
			seen := map[string]bool{}
			for i, e := range r.Entries {
				if seen[e.Member] = true; e.Rank != int64(i)+1 || i > 0 && e.Score > r.Entries[i-1].Score {
					t.Fatalf("entry %d is %+v", i, e)
				}
			}
			testkit.Same(t, "members", []int{len(seen), int(r.Total)}, []int{1000, 1000})
			return r.Entries[999].Score == 31
		})
	})
}

func TestLargePastPeriodsShareABudget(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	eachScorer(t, func(t *testing.T, s *scorer) {
		for _, name := range []string{"a", "b"} {
			s.create(board.Draft{Name: name, Period: "day"})
			for first := 0; first < 60_000; first += board.MaxEvents {
				s.post(name, crowd(first, board.MaxEvents)...)
			}
		}
		s.clock.Advance(duration.Day)
		s = s.restart(func(c *board.Config) { c.PastMembers = 100_000 })
		const want = "60000: member-0=1 member-1=1 member-2=1 final"

		s.building.Lock()
		first, second := s.top("a", "previous"), s.top("b", "previous")
		s.building.Unlock()
		testkit.Contains(t, first, "the board is being loaded")
		testkit.Contains(t, second, "other past periods are being loaded")

		for _, name := range []string{"a", "b", "a"} {
			s.shows(name, "previous", want)
			testkit.Same(t, "members in memory", s.IndexStats().Members, 60_000)
		}
	})
}
