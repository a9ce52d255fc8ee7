package conformance

import (
	"fmt"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/testkit"
)

// announced returns the feed's announcements of one type, as text.
func (s *scorer) announced(kind event.Type[board.Announcement]) (texts []string) {
	s.t.Helper()
	events, err := s.store.Events(s.t.Context(), []string{kind.Name}, 0, 1000)
	testkit.OK(s.t, err)
	for i := range events {
		a, err := kind.Decode(&events[i])
		testkit.OK(s.t, err)
		text := a.Name + " " + a.Ranking.Period + ":"
		for _, e := range a.Ranking.Entries {
			text += fmt.Sprint(" ", e.Member, "=", e.Score)
		}
		if a.FormerLeader != "" {
			text += " after " + a.FormerLeader
		}
		texts = append(texts, text)
	}
	return texts
}

func TestAFinalPeriodIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		nodes := []*scorer{s, s.another()}
		s.create(board.Draft{Name: "daily", Period: "day"})
		s.create(board.Draft{Name: "forever"})
		s.post("forever", scoreEvent("amy", 1))
		s.post("daily", scoreEvent("before the subscription", 1))
		s.clock.Advance(duration.Day)
		subscribers := board.Subscribers{member.User: s.clock.Now()}
		announce := func() {
			testkit.Same(t, "errors", testkit.Race(2, func(i int) error {
				return nodes[i].AnnounceFinals(t.Context(), subscribers)
			}), map[error]int{nil: 2})
		}
		first := s.clock.Now()
		s.post("daily", scoreEvent("amy", 3), scoreEvent("bob", 2))
		s.clock.Advance(12*time.Hour + 59*time.Minute)
		announce()
		announce()
		testkit.Same(t, "within the grace", s.announced(board.Final), nil)

		second := s.clock.Now()
		s.post("daily", eventAt("bob", 2, first), scoreEvent("cat", 1))
		s.clock.Advance(3 * duration.Day) // as in an outage, with days that have no scores
		testkit.OK(t, s.AnnounceFinals(t.Context(), board.Subscribers{stranger.User: first}))
		testkit.Eventually(t, "both are announced", func() bool { announce(); return len(s.announced(board.Final)) > 1 })
		announce()
		testkit.Same(t, "announced", s.announced(board.Final), []string{
			"daily " + first.Format(time.DateOnly) + ": bob=4 amy=3", "daily " + second.Format(time.DateOnly) + ": cat=1",
		})
	})
}

func TestEachNewLeaderIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	eachScorer(t, func(t *testing.T, s *scorer) {
		s.create(board.Draft{Name: "b"})
		s.post("b", scoreEvent("amy", 5))
		s.clock.Advance(time.Minute)
		nodes, subscribers := []*scorer{s, s.another()}, board.Subscribers{member.User: s.clock.Now()}
		var want []string
		check := func(when string, more ...string) {
			t.Helper()
			testkit.Same(t, "errors", testkit.Race(2, func(i int) error {
				return nodes[i].AnnounceLeaders(t.Context(), subscribers)
			}), map[error]int{nil: 2})
			want = append(want, more...)
			testkit.Same(t, when, s.announced(board.LeaderChanged), want)
		}
		check("with the leader from before the subscription")
		s.post("b", scoreEvent("amy", 1), scoreEvent("bob", 6))
		check("after a tie")
		s.post("b", scoreEvent("bob", 1))
		check("after an overtaking", "b all: bob=7 after amy")
		testkit.OK(t, errorOf(s.Ban(t.Context(), member, "b", "bob")))
		check("after a ban", "b all: amy=6 after bob")
		testkit.OK(t, errorOf(s.Remove(t.Context(), member, "b", "", "amy")))
		check("with nobody left")

		s.create(board.Draft{Name: "daily", Period: "day", Changes: board.Changes{Endless: true}})
		s.post("daily", scoreEvent("cat", 1), eventAt("late", 9, noon.Add(-duration.Day)))
		check("on a new board", "daily "+noon.Format(time.DateOnly)+": cat=1")
	})
}
