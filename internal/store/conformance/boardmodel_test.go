package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

// boardModel is a daily board as plainly as it can be written.
type boardModel struct {
	board.Scoring

	days   map[string]map[string]board.Standing
	banned map[string]bool
}

func (m *boardModel) add(who string, value int64, at time.Time) {
	day := at.Format(time.DateOnly)
	old, score := m.days[day][who], value
	switch {
	case !old.Ranked:
	case m.Operator == board.Sum:
		sum := new(big.Int).Add(big.NewInt(old.Score), big.NewInt(value))
		if score = sum.Int64(); !sum.IsInt64() {
			score = map[int]int64{1: math.MaxInt64, -1: math.MinInt64}[sum.Sign()]
		}
	case m.Operator == board.Best && m.Order == board.Ascending:
		score = min(old.Score, value)
	case m.Operator == board.Best:
		score = max(old.Score, value)
	}
	if !m.banned[who] && (!old.Ranked || score != old.Score) {
		m.days[day][who] = board.Standing{Score: score, ReachedAt: at.UnixNano(), Ranked: true}
	}
}

func (m *boardModel) ranking(day string) (entries []board.Entry) {
	for who, s := range m.days[day] {
		entries = append(entries, board.Entry{Member: who, Standing: s})
	}
	sign := map[board.Order]int{board.Ascending: 1, board.Descending: -1}[m.Order]
	slices.SortFunc(entries, func(a, b board.Entry) int {
		return cmp.Or(sign*cmp.Compare(a.Score, b.Score), cmp.Compare(a.ReachedAt, b.ReachedAt),
			cmp.Compare(a.Member, b.Member))
	})
	for i := range entries {
		if entries[i].Rank = int64(i) + 1; m.Ties == board.Shared && i > 0 && entries[i-1].Score == entries[i].Score {
			entries[i].Rank = entries[i-1].Rank
		}
	}
	return entries
}

func TestEveryReadAgreesWithASortedSlice(t *testing.T) {
	t.Parallel()
	// The last two have the same hash in a snapshot.
	few := rapid.SampledFrom([]string{"amy", "Amy", "am", "\x00", "é", "p72333", "p85103"})
	members := rapid.OneOf(few, rapid.Map(rapid.IntRange(0, 200), func(i int) string { return fmt.Sprint(i) }))
	values := rapid.OneOf(rapid.Int64Range(-2, 3), rapid.SampledFrom([]int64{5, 7, math.MaxInt64, math.MinInt64}))
	days := []string{"2030-05-31", "2030-06-01"}
	midnight := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

	eachIntake(t, func(t *testing.T, s *scorer) {
		ctx, boards := t.Context(), 0
		testkit.Check(t, func(t *rapid.T) {
			boards++
			name := fmt.Sprint("b", boards)
			m := boardModel{days: map[string]map[string]board.Standing{days[0]: {}, days[1]: {}}, banned: map[string]bool{}}
			m.Scoring = board.Scoring{
				Operator: rapid.SampledFrom([]board.Operator{board.Sum, board.Best, board.Set}).Draw(t, "operator"),
				Order:    rapid.SampledFrom([]board.Order{board.Descending, board.Ascending}).Draw(t, "order"),
				Ties:     rapid.SampledFrom([]board.Ties{board.FirstCome, board.Shared}).Draw(t, "ties"),
			}
			s.create(board.Draft{Name: name, Scoring: m.Scoring, Period: "day", Changes: board.Changes{Endless: true}})
			defer func() { testkit.OK(t, s.Delete(ctx, member, name)) }()

			for range rapid.IntRange(4, 10).Draw(t, "steps") {
				who, day := few.Draw(t, "member"), rapid.SampledFrom(days).Draw(t, "day")
				switch rapid.SampledFrom([]string{
					"post", "post", "post", "remove", "ban", "unban", "restart", "snapshot", "rebuild",
				}).Draw(t, "step") {
				case "post": // in batches of any size, with only the last awaited
					for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 9, 120}), 1, 3).Draw(t, "batches") {
						var events []board.Op
						for range size {
							who, value := members.Draw(t, "who"), values.Draw(t, "value")
							at := midnight.Add(time.Duration(rapid.IntRange(-2, 3).Draw(t, "at")))
							events = append(events, eventAt(who, value, at))
							m.add(who, value, at)
						}
						_, err := s.Post(ctx, member, name, board.PostRequest{Events: events})
						testkit.OK(t, err)
					}
					s.post(name)
				case "remove":
					testkit.OK(t, errorOf(s.Remove(ctx, member, name, day, who)))
					delete(m.days[day], who)
				case "ban":
					testkit.OK(t, errorOf(s.Ban(ctx, member, name, who)))
					m.banned[who] = true
					delete(m.days[days[0]], who)
					delete(m.days[days[1]], who)
				case "unban":
					testkit.OK(t, errorOf(s.Unban(ctx, member, name, who)))
					delete(m.banned, who)
				case "restart":
					s = s.restart()
				case "snapshot":
					s.compact()
				case "rebuild":
					_, err := s.Rebuild(ctx, member, name, "")
					testkit.OK(t, err)
				}
				s.agrees(t, name, day, m.ranking(day), rapid.SliceOfN(members, 1, 6).Draw(t, "asked"))
			}
			result, err := s.Verify(ctx, member, name, "")
			testkit.OK(t, err)
			testkit.Same(t, "the result of verifying",
				result, board.VerifyResult{Checked: int64(len(m.days[days[0]]) + len(m.days[days[1]]))})
			bans, _, err := s.Bans(ctx, member, name, "", 100)
			testkit.OK(t, err)
			testkit.Same(t, "the bans", bans, slices.Sorted(maps.Keys(m.banned)))
		})
	})
}

func (s *scorer) agrees(t *rapid.T, name, day string, want []board.Entry, asked []string) {
	ctx, limit := s.t.Context(), rapid.SampledFrom([]int{1, 7, 100, 1000}).Draw(t, "limit")
	var paged []board.Entry
	for cursor, more := "", true; more; more = cursor != "" {
		r, err := s.Top(ctx, member, name, day, cursor, limit)
		testkit.OK(t, err)
		testkit.Same(t, "the total and the page's length",
			[]int{int(r.Total), len(r.Entries)}, []int{len(want), min(limit, len(want)-len(paged))})
		paged, cursor = append(paged, r.Entries...), r.Next
	}
	testkit.Same(t, "all pages", paged, want)

	friends, err := s.Lookup(ctx, member, name, day, asked)
	testkit.OK(t, err)
	if wanted := slices.DeleteFunc(slices.Clone(want), func(e board.Entry) bool {
		return !slices.Contains(asked, e.Member)
	}); !slices.Equal(friends.Entries, wanted) {
		t.Fatalf("the look-up gave %v; want %v", friends.Entries, wanted)
	}
	for n, who := range asked {
		got, r, err := s.Member(ctx, member, name, day, who, n)
		at := slices.IndexFunc(want, func(e board.Entry) bool { return e.Member == who })
		if at < 0 {
			wantFault(t, "a stranger", err, fault.NotFound)
			continue
		}
		testkit.OK(t, err)
		first, last := at, at
		for range 2 * n { // take the nearest that are there
			if first > 0 && (at-first <= last-at || last == len(want)-1) {
				first--
			} else if last < len(want)-1 {
				last++
			}
		}
		below := len(slices.DeleteFunc(slices.Clone(want), func(e board.Entry) bool { return e.Rank < want[at].Rank }))
		testkit.Same(t, who, []any{got, r.Entries, r.Percentile(got)},
			[]any{want[at], want[first : last+1], 100 * float64(below) / float64(len(want))})
	}
}
