package conformance

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// quotas are those of every owner.
type quotas struct{ boards, members atomic.Int64 }

func (q *quotas) get(context.Context, int64) (account.BoardQuotas, error) {
	return account.BoardQuotas{Boards: q.boards.Load(), Members: q.members.Load()}, nil
}

func (s *scorer) refuses(name string, events ...board.Op) {
	s.t.Helper()
	err := s.send(name, "", events...)
	wantFault(s.t, "past the quota", err, fault.Throttled)
	testkit.Contains(s.t, err.Error(), "the quota is")
}

func (s *scorer) hasMembers(want int64) {
	s.t.Helper()
	testkit.Eventually(s.t, fmt.Sprint("the owner has ", want, " members"), func() bool {
		u, err := s.Usage(s.t.Context(), member)
		return err == nil && u.Members == want
	})
}

// taken tries a call until its answer is final, and reports whether it was within the quota.
func taken(t *testing.T, call func() error) bool {
	err := call()
	for fault.Is(err, fault.Unavailable) && t.Context().Err() == nil {
		err = call()
	}
	if err != nil && !fault.Is(err, fault.Throttled) {
		t.Error(err)
	}
	return err == nil
}

func TestAnOwnerHasNoMoreBoardsThanTheirQuota(t *testing.T) {
	t.Parallel()
	eachMemoryScorer(t, func(t *testing.T, s *scorer) {
		s.quotas.boards.Store(5)
		s.create(board.Draft{Name: "first"})
		nodes := []*scorer{s, s.another()}
		testkit.Race(20, func(i int) error {
			taken(t, func() error {
				_, err := nodes[i%2].Create(t.Context(), member, board.Draft{Name: fmt.Sprint("b", i)})
				return err
			})
			return nil
		})
		testkit.Same(t, "boards", s.place.Count(t, "boards"), 5)
		_, err := s.Create(t.Context(), stranger, board.Draft{Name: "theirs"})
		testkit.OK(t, err)
		testkit.OK(t, s.Delete(t.Context(), member, "first"))
		s.create(board.Draft{Name: "again"})
	})
}

func TestTheQuotaOnMembersCoversEveryBoardAndKeptPeriod(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s.quotas.members.Store(10)
		s = s.restart(func(c *board.Config) { c.KeepPeriods = duration.Day })
		s.create(board.Draft{Name: "all"})
		s.create(board.Draft{Name: "daily", Period: "day", Changes: board.Changes{Grace: new("1d")}})
		yesterday := s.clock.Now().Add(-duration.Day)
		testkit.OK(t, s.send("all", "", append(crowd(0, 4), crowd(0, 4)...)...))
		testkit.OK(t, s.send("daily", "", eventAt("amy", 1, yesterday), eventAt("bob", 1, yesterday), scoreEvent("amy", 1)))
		s.refuses("all", crowd(0, 8)...) // which adds none of them
		testkit.OK(t, s.send("all", "", crowd(0, 7)...))
		s.refuses("daily", scoreEvent("bob", 1))
		s.refuses("daily", eventAt("zed", 1, yesterday))
		testkit.OK(t, s.send("daily", "", eventAt("bob", 1, yesterday), scoreEvent("amy", 1)))
		s.shows("all", "", "7: member-0=3 member-1=3 member-2=3")
		s.shows("daily", "previous", "2: bob=2 amy=1")

		testkit.OK(t, errorOf(s.Ban(t.Context(), member, "all", "member-0")))
		s.post("all", scoreEvent("member-0", 1), scoreEvent("new", 1)) // of whom one is dropped, and takes no room
		s.refuses("all", scoreEvent("newer", 1))

		s.clock.Advance(2 * duration.Day)
		testkit.OK(t, s.MaintainOnce(t.Context())) // which drops both days
		s.post("daily", crowd(0, 3)...)
		s.refuses("daily", crowd(0, 4)...)
		testkit.OK(t, s.Delete(t.Context(), member, "all"))
		s.post("daily", crowd(0, 10)...)
		s.hasMembers(10)
	})
}

func TestAnOwnerWhoIsOverTheQuotaKeepsTheirMembers(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(_ *testing.T, s *scorer) {
		s.create(board.Draft{Name: "a"})
		s.create(board.Draft{Name: "b"})
		s.post("a", crowd(0, 3000)...)
		s.post("b", crowd(0, 2)...)
		s.quotas.members.Store(2000)
		s = s.restart()
		s.hasMembers(3002)
		s.refuses("b", scoreEvent("amy", 1))
		s.post("a", crowd(0, 3000)...)
		s.shows("a", "", "3000: member-0=2 member-1=2 member-2=2")
		s.quotas.members.Store(3003)
		s.post("b", scoreEvent("amy", 1))
	})
}

func TestPostsThatRaceFillTheQuotaExactly(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		const quota, batch = 30_000, 1000
		s.quotas.members.Store(quota)
		s.create(board.Draft{Name: "b"})
		var accepted atomic.Int64
		testkit.Race(8, func(writer int) error {
			for n := range 6 {
				events := crowd((writer*6+n)*batch, batch)
				if taken(t, func() error { return s.send("b", "", events...) }) {
					accepted.Add(batch)
					if !taken(t, func() error { return s.send("b", "", events...) }) {
						t.Error("members who were just added are refused")
					}
				}
			}
			return nil
		})
		s.post("b")
		s.hasMembers(quota)
		testkit.Same(t, "members accepted", accepted.Load(), quota)
	})
}

func TestNodesShareTheQuotaOnMembers(t *testing.T) {
	t.Parallel()
	eachIntake(t, func(t *testing.T, s *scorer) {
		s.quotas.members.Store(6)
		several := func(c *board.Config) { c.Peers = board.Cluster{} }
		nodes := []*scorer{s.another(several), s.another(several)}
		s.create(board.Draft{Name: "b"})
		for i := range 6 {
			testkit.OK(t, nodes[i%2].send("b", "", crowd(i, 1)...))
		}
		for _, n := range nodes {
			n.refuses("b", scoreEvent("amy", 1))
			testkit.OK(t, n.send("b", "", crowd(0, 6)...))
		}
	})
}

func TestEventsThatWaitInTheQueueCountAgainstTheQuota(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.Postgres(t)).onKafka().another()
	s.quotas.members.Store(5)
	s.create(board.Draft{Name: "b"})
	testkit.OK(t, s.send("b", "", crowd(0, 5)...))
	wantFault(t, "with no worker", s.send("b", "", scoreEvent("amy", 1)), fault.Unavailable)
	s.consume(s.another().Receive)
	s.shows("b", "", "5: member-0=1 member-1=1 member-2=1")
	testkit.Same(t, "taken with a worker", taken(t, func() error { return s.send("b", "", scoreEvent("amy", 1)) }), false)
}

func TestTheQuotaKeepsNoScoreFromABoardThatIsLoading(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.SQLite(t)).another()
	s.quotas.members.Store(100)
	s.create(board.Draft{Name: "b"})
	s.post("b", crowd(0, 10)...)
	s = s.restart()
	s.building.Lock()
	err := s.send("b", "", crowd(5, 10)...)
	s.building.Unlock()
	testkit.OK(t, err)
	s.hasMembers(15)
}
