package conformance

import (
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
)

const fourYears = 4 * 365 * duration.Day

// aheadOfClock returns how far ahead of the clock a member has reached their score, to the second.
func (s *scorer) aheadOfClock(name, who string) time.Duration {
	s.t.Helper()
	e, _, err := s.Member(s.t.Context(), member, name, "", who, 0)
	testkit.OK(s.t, err)
	return time.Unix(0, e.ReachedAt).Sub(s.clock.Now()).Truncate(time.Second)
}

func TestTimestampsComeBackWithTheClock(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		s.clock.Jump(2 * duration.Day)
		s.post("b", scoreEvent("early", 1))
		s.clock.Jump(-2 * duration.Day)
		s.post("b", scoreEvent("zed", 2))
		testkit.Same(t, "the next timestamp's lead", s.aheadOfClock("b", "zed"), 0)

		testkit.OK(t, errorOf(s.Remove(t.Context(), member, "b", "", "early")))
		s = s.restart() // whose timestamps go on from zed's, although the clock stands still
		s.post("b", scoreEvent("amy", 2))
		s.shows("b", "", "2: zed=2 amy=2")
		testkit.Same(t, "the lead after a restart", s.aheadOfClock("b", "amy"), 0)
	})
}

func TestAClockThatJumpsAheadClosesAndErasesNothing(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s = s.restart(func(c *board.Config) { c.KeepPeriods = 10 * duration.Day })
		s.create(board.Draft{Name: "b", Period: "day"})
		s.post("b", scoreEvent("old", 1))
		s.clock.Advance(duration.Day)
		once := board.PostRequest{Events: []board.Op{scoreEvent("amy", 1)}, IdempotencyKey: "once", Wait: true}
		for _, jump := range []time.Duration{2 * duration.Day, fourYears} {
			_, err := s.Post(t.Context(), member, "b", once)
			testkit.OK(t, err)
			s.clock.Jump(jump)
			s.clock.Advance(2 * time.Hour)
			s.post("b", scoreEvent("early", 1))
			testkit.OK(t, s.MaintainOnce(t.Context()))
			s.trimIdempotencyRecords()
			testkit.OK(t, errorOf(s.Ban(t.Context(), member, "b", "cheat")))
			testkit.Same(t, "the true day", s.top("b", "2030-06-02"), "1: amy=1")
			s.clock.Jump(-jump)
		}
		_, err := s.Post(t.Context(), member, "b", once)
		testkit.OK(t, err)
		s.post("b", scoreEvent("zed", 2), eventAt("bob", 3, s.clock.Now()))
		s.shows("b", "", "3: bob=3 zed=2 amy=1")
		s.shows("b", "previous", "1: old=1 final")

		// Maintenance does not wait for the four years to pass.
		s.clock.Advance(15 * duration.Day)
		testkit.OK(t, s.MaintainOnce(t.Context()))
		testkit.Same(t, "periods in memory", s.IndexStats().Periods, 0)
		s.shows("b", "2030-06-02", "the period 2030-06-02 is no longer kept")
		s.trimIdempotencyRecords() // which gives those from the wrong clock one more day
		s.clock.Advance(2 * duration.Day)
		s.trimIdempotencyRecords()
		testkit.Same(t, "idempotency records", s.place.Count(t, "idempotency_records"), 0)
	})
}

func TestAKeyFromAClockThatRanAheadIsKeptForOnlyADay(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		s.clock.Jump(fourYears)
		testkit.OK(t, s.send("b", "once", scoreEvent("amy", 1)))
		s.clock.Jump(-fourYears)
		var left []int
		for range 3 {
			s.trimIdempotencyRecords()
			left = append(left, s.place.Count(t, "idempotency_records"))
			s.clock.Advance(13 * time.Hour)
		}
		testkit.Same(t, "records after 0, 13 and 26 hours", left, []int{1, 1, 0})
	})
}

// A long outage looks like such a jump, and must not keep periods from becoming final for as long again.
func TestPeriodsCloseADayAfterAJumpAndReopenIfItIsTakenBack(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s = s.restart(func(c *board.Config) { c.KeepPeriods = 10 * duration.Day })
		s.create(board.Draft{Name: "b", Period: "month"})
		s.post("b", scoreEvent("amy", 1))
		s.clock.Jump(fourYears)
		testkit.Same(t, "at first", s.top("b", "2030-06"), "1: amy=1")
		s.clock.Advance(duration.Day)
		testkit.OK(t, s.MaintainOnce(t.Context()))
		s.shows("b", "2030-06", "1: amy=1 final")

		s.clock.Jump(-fourYears)
		s.post("b", scoreEvent("zed", 2))
		s.shows("b", "", "2: zed=2 amy=1")
	})
}

func TestAClockThatJumpsBackReopensNothing(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b", Period: "day"})
		s.post("b", scoreEvent("amy", 1))
		s.clock.Advance(5 * duration.Day)
		s.shows("b", "2030-06-01", "1: amy=1 final")
		s.clock.Jump(-5 * duration.Day)
		s.post("b", scoreEvent("zed", 2))
		testkit.Same(t, "the final day", s.top("b", "2030-06-01"), "1: amy=1 final")
		s.clock.Jump(5 * duration.Day)
		s.shows("b", "", "1: zed=2")
	})
}

func TestABoardThatWasClosedUnderAWrongClockRecovers(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		believing := func(c *board.Config) { c.Clock, c.KeepPeriods = clock.New(s.clock, clock.State{}), duration.Day }
		s.create(board.Draft{Name: "b", Period: "day"})
		s.post("b", scoreEvent("lost", 1))
		s.clock.Jump(fourYears)
		s = s.restart(believing, func(c *board.Config) { c.Peers = board.Cluster{} }) // which keeps garbage for a while
		testkit.OK(t, s.MaintainOnce(t.Context()))
		s.place.Exec(t, "UPDATE board_sweeps SET created_at = created_at + 100000000000000")

		s.clock.Jump(-fourYears)
		s = s.restart(believing)
		testkit.Contains(t, s.top("b", ""), "try again") // or what is posted now would be deleted with the garbage
		testkit.OK(t, s.MaintainOnce(t.Context()))
		s.post("b", scoreEvent("amy", 1))
		testkit.OK(t, s.MaintainOnce(t.Context()))
		s.restart().shows("b", "", "1: amy=1")
	})
}
