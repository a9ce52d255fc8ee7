package e2e

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) board(b client.NewBoard) client.BoardRef {
	s.t.Helper()
	_, err := s.CreateBoard(s.t.Context(), b)
	testkit.OK(s.t, err)
	return client.BoardRef{Name: b.Name}
}

func (s *server) score(ref client.BoardRef, events ...client.Event) {
	s.t.Helper()
	posted, err := s.PostEvents(s.t.Context(), ref.Name, events, client.Wait())
	testkit.OK(s.t, err)
	testkit.Same(s.t, "the answer", posted, client.Posted{Accepted: len(events), Readable: true})
}

func (s *server) top(ref client.BoardRef) client.Top {
	s.t.Helper()
	top, err := s.Top(s.t.Context(), ref, client.Paging{Limit: 1000})
	testkit.OK(s.t, err)
	return top
}

func points(member string, value int64) client.Event {
	return client.Event{Member: member, Value: value}
}

func ranks(entries []client.Entry) string {
	var text []string
	for _, e := range entries {
		text = append(text, fmt.Sprintf("%d.%s=%d", e.Rank, e.Member, e.Score))
	}
	return strings.Join(text, " ")
}

func compact(json string) string { return strings.Join(strings.Fields(json), "") + "\n" }

func TestABoardOnTheWire(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const (
			settings = `{"name": "cup", "operator": "sum", "order": "desc", "ties": "first", "period": "all",` +
				` "tz": "UTC", "grace": "1h", "public": false, "created_at": "2030-06-01T12:00:00Z", "workspace": "personal"}`
			amy = `"rank": 1, "member": "amy", "score": 9007199254740993, "reached_at": "2030-06-01T12:00:00.000001Z"`
			zed = `{"rank": 2, "member": "zed", "score": -1, "reached_at": "2030-06-01T12:00:00Z"}`
		)
		for _, c := range []struct {
			request, body string
			status        int
			want          string
		}{
			{"GET /boards", "", 200, `{"items": [], "next_cursor": null}`},
			{"POST /boards", `{"name": "cup"}`, 201, settings},
			{"GET /boards", "", 200, `{"items": [` + settings + `], "next_cursor": null}`},
			{
				"GET /boards/cup/top", "", 200,
				`{"period": "all", "starts_at": null, "ends_at": null, "final": false,` +
					` "total": 0, "items": [], "next_cursor": null}`,
			},
			{"POST /boards/cup/events", `{"events": [{"member": "zed", "value": -1}]}`, 202, `{"accepted": 1}`},
			{
				"POST /boards/cup/events?wait=true", `{"events": [{"member": "amy", "value": "9007199254740993"}]}`, 200,
				`{"accepted": 1}`,
			},
			{
				"GET /boards/cup/members/amy?around=1", "", 200, `{` + amy + `, "total": 2, "percentile": 100, "around": [{` + amy +
					`}, ` + zed + `]}`,
			},
			{
				"GET /boards/cup/members/amy?scores=string", "", 200,
				`{` + strings.Replace(amy, "9007199254740993", `"9007199254740993"`, 1) + `, "total": 2, "percentile": 100}`,
			},
			{
				"POST /boards/cup/lookup", `{"members": ["zed", "nobody", "amy", "zed"]}`, 200,
				`{"items": [{` + amy + `}, ` + zed + `]}`,
			},
			{"POST /boards/cup/verify", "", 200, `{"checked": 2, "mismatches": 0}`},
			{"DELETE /boards/cup/members/amy?ban=true", "", 204, ""},
			{"GET /boards/cup/bans", "", 200, `{"items": [{"member": "amy"}], "next_cursor": null}`},
			{"DELETE /boards/cup/bans/amy", "", 204, ""},
			{"POST /boards/cup/rebuild", "", 200, `{"members": 1}`},
			{
				"PATCH /boards/cup", `{"grace": null, "public": true}`, 200,
				strings.NewReplacer(`"1h"`, "null", "false", "true").Replace(settings),
			},
			{"PATCH /boards/cup", `{"grace": "90m", "public": null}`, 200, strings.Replace(settings, "1h", "1h30m", 1)},
			{"DELETE /boards/cup", "", 204, ""},
			{"POST /boards", `{"name": "cup"}`, 201, settings},
			{"POST /boards/cup/lookup", `{"members": ["zed"]}`, 200, `{"items": []}`},
		} {
			method, path, _ := strings.Cut(c.request, " ")
			r := s.api(method, path, c.body)
			testkit.Same(t, c.request, []any{r.status, compact(r.body)}, []any{c.status, compact(c.want)})
		}
	})
}

func TestCasesThatBrokeOtherLeaderboards(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ctx := t.Context()
	run := func(name string, b client.NewBoard, test func(*testing.T, client.BoardRef)) {
		b.Name = name
		t.Run(name, func(t *testing.T) { test(t, s.board(b)) })
	}

	run("first-come", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		s.score(ref, points("zed", 10))
		s.score(ref, points("amy", 10))
		testkit.Same(t, "the top", ranks(s.top(ref).Items), "1.zed=10 2.amy=10")
	})
	run("a-worse-best", client.NewBoard{Operator: "best"}, func(t *testing.T, ref client.BoardRef) {
		s.score(ref, points("amy", 100))
		before := s.top(ref)
		s.score(ref, points("amy", 50), points("amy", 100))
		testkit.Same(t, "the top", s.top(ref), before)
	})
	run("set-and-set-back", client.NewBoard{Operator: "set", Order: "asc"}, func(t *testing.T, ref client.BoardRef) {
		s.score(ref, points("amy", 5), points("zed", 5), points("amy", 7), points("amy", 5), points("bob", 6))
		testkit.Same(t, "the top", ranks(s.top(ref).Items), "1.zed=5 2.amy=5 3.bob=6")
	})
	run("around-and-every-read", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		for i := range int64(10) {
			s.score(ref, points(fmt.Sprint("m", i+1), -i))
		}
		second, err := s.Standing(ctx, ref, "m2", 2)
		testkit.OK(t, err)
		testkit.Same(t, "around", ranks(second.Around), "1.m1=0 2.m2=-1 3.m3=-2 4.m4=-3 5.m5=-4")
		friends, err := s.Lookup(ctx, ref, "m2")
		testkit.OK(t, err)
		testkit.Same(t, "by top, around and lookup", []any{
			s.top(ref).Items[1], second.Around[1], friends[0], second.Percentile,
		}, []any{second.Entry, second.Entry, second.Entry, 90.0})
	})
	run("extreme-scores", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		s.score(ref, points("zero", 0), points("odd", 9007199254740993), points("low", math.MinInt64), points("low", -1),
			points("high", math.MaxInt64), points("high", 9), points("high", -1))
		testkit.Same(t, "the top", ranks(s.top(ref).Items),
			"1.high=9223372036854775806 2.odd=9007199254740993 3.zero=0 4.low=-9223372036854775808")
	})
	run("a-repeat", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		for range 2 {
			r := s.api(http.MethodPost, "/boards/a-repeat/events?wait=true", `{"events": [{"member": "amy", "value": 1}]}`,
				"Idempotency-Key", "k")
			testkit.Same(t, "the answer", []any{r.status, r.body}, []any{200, compact(`{"accepted": 1}`)})
		}
		refused(t, s.api(http.MethodPost, "/boards/a-repeat/events", `{"events": []}`, "Idempotency-Key", "k"), 422,
			"different request")
		testkit.Same(t, "the top", ranks(s.top(ref).Items), "1.amy=1")
	})
	run("a-short-day", client.NewBoard{Period: "day", Zone: "America/New_York", Grace: client.Null[string]()},
		func(t *testing.T, ref client.BoardRef) {
			start := time.Date(2026, 3, 8, 5, 0, 0, 0, time.UTC)
			end := start.Add(23 * time.Hour)
			for i, at := range []time.Time{start.Add(-1), start, end.Add(-1), end} {
				s.score(ref, client.Event{Member: "amy", Value: 1 << i, At: at})
			}
			ref.Period = "2026-03-08"
			top := s.top(ref)
			testkit.Same(t, "the day", []any{*top.StartsAt, *top.EndsAt, ranks(top.Items), top.Items[0].ReachedAt},
				[]any{start, end, "1.amy=6", end.Add(-1)})
		})
	run("a-ban-and-a-rebuild", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		s.score(ref, points("cheat", 9), points("amy", 1))
		for _, want := range []client.Removal{
			{HadScore: new(true), WasBanned: new(false)}, {HadScore: new(false), WasBanned: new(true)},
		} {
			found, err := s.Kick(ctx, ref, "cheat", true)
			testkit.OK(t, err)
			testkit.Same(t, "what a ban found", found, want)
		}
		posted, err := s.PostEvents(ctx, ref.Name, []client.Event{points("cheat", 9), points("amy", 0)}, client.Wait())
		testkit.OK(t, err)
		testkit.Same(t, "the answer", posted, client.Posted{Accepted: 2, Banned: 1, Readable: true})
		_, err = s.RebuildBoard(ctx, ref)
		testkit.OK(t, err)
		testkit.Same(t, "the top", ranks(s.top(ref).Items), "1.amy=1")
		for _, want := range []bool{true, false} {
			wasBanned, err := s.LiftBan(ctx, ref.Name, "cheat")
			testkit.OK(t, err)
			testkit.Same(t, "whether there was a ban to lift", wasBanned, &want)
		}
	})
	run("a-wide-tie", client.NewBoard{Ties: "shared"}, func(t *testing.T, ref client.BoardRef) {
		events := []client.Event{points("first", 2), points("last", 0)}
		for i := range 300 {
			events = append(events, client.Event{Member: fmt.Sprintf("%03d", i*7%300), Value: 1, At: s.clock.Now()})
		}
		s.score(ref, events...)
		testkit.OK(t, s.RemoveMember(ctx, ref, "150", false))
		entries, err := s.Lookup(ctx, ref, "last", "299", "000", "first")
		testkit.OK(t, err)
		testkit.Same(t, "the ranks", []any{ranks(entries), s.top(ref).Total},
			[]any{"1.first=2 2.000=1 2.299=1 301.last=0", int64(301)})
	})
	run("any-name", client.NewBoard{}, func(t *testing.T, ref client.BoardRef) {
		for _, member := range []string{
			"/", "-", "a/b", "//", "../x", "...", "%2F", "a b+c", " ", "?#", "\x00\n", `,"score":1`, "é", "e\u0301",
			strings.Repeat("🏆", 32),
		} {
			s.score(ref, points(member, 1))
			standing, err := s.Standing(ctx, ref, member, 0)
			testkit.OK(t, err)
			quoted := decode[struct {
				Items []struct{ Member, Score string }
			}](t, s.api(http.MethodGet, "/boards/any-name/top?scores=string", ""), 200)
			testkit.Same(t, "the member", []any{standing.Member, standing.Total, quoted.Items[0].Member},
				[]any{member, int64(1), member})
			testkit.OK(t, s.RemoveMember(ctx, ref, member, true))
		}
	})
}

func TestAPeriodClosesForGood(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		ref := s.board(client.NewBoard{Name: "b", Period: "week", Zone: "Asia/Tokyo"})
		previous, saturday := client.BoardRef{Name: "b", Period: "previous"}, s.clock.Now()
		s.score(ref, points("amy", 2), points("zed", 1))
		first, err := s.Top(t.Context(), ref, client.Paging{Limit: 1})
		testkit.OK(t, err)

		s.clock.Set(first.EndsAt.Add(time.Hour - time.Microsecond))
		s.score(ref, client.Event{Member: "bob", At: saturday}, points("new", 1))
		rest, err := s.Top(t.Context(), ref, client.Paging{Cursor: *first.NextCursor})
		testkit.OK(t, err)
		testkit.Same(t, "the next page, within grace", []any{rest.Period, rest.Final, ranks(rest.Items)},
			[]any{"2030-W22", false, "2.zed=1 3.bob=0"})

		s.clock.Advance(time.Microsecond)
		late := `{"events": [{"member": "new", "value": 1}, {"member": "bob", "value": 9, "at": "2030-06-01T12:00:00Z"}]}`
		refused(t, s.api(http.MethodPost, "/boards/b/events", late), 422,
			"events[1].at: is in the period 2030-W22, which is closed")
		_, err = s.EditBoard(t.Context(), "b", client.BoardPatch{Grace: client.Null[string]()})
		testkit.OK(t, err)
		s = s.restart()
		refused(t, s.api(http.MethodPost, "/boards/b/events", late), 422, "closed")
		testkit.Same(t, "the two weeks",
			[]any{s.top(previous).Final, ranks(s.top(previous).Items), s.top(ref).Final, ranks(s.top(ref).Items)},
			[]any{true, "1.amy=2 2.zed=1 3.bob=0", false, "1.new=1"})
	})
}

func TestBadBoardRequestsAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ref := s.board(client.NewBoard{Name: "b"})
	second := func(event string) string { return `{"events": [{"member": "fine", "value": 1}, ` + event + `]}` }
	const events = "POST /boards/b/events"
	for _, c := range []struct {
		request, body string
		status        int
		cause         string
	}{
		{"POST /boards", `{"name": "b"}`, 409, `name: "b" is taken`},
		{"POST /boards", `{"name": "a b"}`, 422, "name: must be"},
		{"POST /boards", `{"name": "c", "operator": "max"}`, 422, "operator"},
		{"POST /boards", `{"name": "c", "tz": "Local"}`, 422, "tz"},
		{"POST /boards", `{"name": "c", "grace": ""}`, 422, "grace"},
		{"PATCH /boards/b", `{"order": "asc"}`, 422, "order: is not a field"},
		{"GET /boards?cursor=%00", ``, 422, "cursor"},
		{"GET /boards/%00/top", ``, 404, "no such board"},
		{events, second(`{"member": "a", "value": 1.5}`), 422, "events[1].value: has a fraction"},
		{events, second(`{"member": "a", "value": "1.5"}`), 422, "events[1].value: has a fraction"},
		{events, second(`{"member": "a", "value": 9223372036854775808}`), 422, "events[1].value: is outside"},
		{events, second(`{"member": "a", "value": null}`), 422, "events[1].value: must be"},
		{events, second(`{"member": "a"}`), 422, "events[1].value: is required"},
		{events, second(`{"member": "", "value": 1}`), 422, "events[1].member: is empty"},
		{events, second(`{"member": "..", "value": 1}`), 422, "events[1].member: cannot be"},
		{events, second(`{"member": 7, "value": 1}`), 422, "events[1].member: must be a string"},
		{events, second(`{"member": "\ud800", "value": 1}`), 422, "events[1].member"},
		{events, second(`{"member": "` + strings.Repeat("é", 65) + `", "value": 1}`), 422, "128 bytes"},
		{events, second(`{"member": "a", "value": 1, "value": 2}`), 422, "events[1].value: is given twice"},
		{events, second(`{"member": "a", "score": 1}`), 422, "events[1].score: is not a field"},
		{
			events, second(`{"member": "a", "value": 1, "at": "2030-06-01T12:05:01Z"}`), 422,
			"events[1].at: is more than five minutes",
		},
		{
			events, second(`{"member": "a", "value": 1, "at": "9999-01-01T00:00:00Z"}`), 422,
			"events[1].at: is more than five minutes",
		},
		{events, second(`{"member": "a", "value": 1, "at": "0001-01-01T00:00:00Z"}`), 422, "events[1].at: is before"},
		{events, second(`{"member": "a", "value": 1, "at": 1900000000}`), 422, "events[1].at: must be an RFC 3339"},
		{events, second(`null`), 422, "events[1]: must be an object"},
		{events, second(strings.Repeat(`{"member": "a", "value": 1}, `, 9999) + `{}`), 422, "limit of 10000"},
		{events, second("{\"member\": \"\xe9\", \"value\": 1}"), 400, "not UTF-8"},
		{events, second(``), 400, "cannot be read as JSON"},
		{events, ``, 400, "body is required"},
		{events, `[]`, 422, "events: is required"},
		{events, `{"events": [], "wait": true}`, 422, "wait: is not a field"},
		{"POST /boards/none/events", `{"events": []}`, 404, "no such board"},
		{"GET /boards/b/top?limit=1001", ``, 422, "limit"},
		{"GET /boards/b/top?cursor=AAAA", ``, 422, "cursor"},
		{"GET /boards/b/top?period=previous", ``, 422, "period"},
		{"GET /boards/b/members/nobody", ``, 404, "no score"},
		{"GET /boards/b/members/a?around=-1", ``, 422, "around"},
		{"DELETE /boards/b/members/%ff", ``, 422, "member: is not UTF-8"},
		{"POST /boards/b/lookup", `{"members": ["a", ""]}`, 422, "members[1]: is empty"},
		{"POST /boards/b/lookup", `{"members": ["a"` + strings.Repeat(`, "a"`, 1000) + `]}`, 422, "members"},
		{"DELETE /boards/b/members/..", ``, 404, "no such route"},
		{"DELETE /boards/b/members/amy/", ``, 404, "no such route"},
		{"GET /boards/b/members", ``, 404, "no such route"},
		{"GET /trending?period=year", ``, 422, "period"},
	} {
		t.Run(c.request, func(t *testing.T) {
			method, path, _ := strings.Cut(c.request, " ")
			refused(t, s.api(method, path, c.body), c.status, c.cause)
		})
	}
	s.score(ref)
	testkit.Same(t, "members afterwards", s.top(ref).Total, 0)
}

func TestTrending(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		trending := func(period string) (got string) {
			links, err := s.Trending(t.Context(), period, 0)
			testkit.OK(t, err)
			for _, l := range links {
				got += fmt.Sprintf("%d.%s=%d ", l.Rank, l.Link.Code, l.Clicks)
			}
			return got
		}
		for i, alias := range []string{"gone", "old", "new"} {
			s.shorten(client.NewLink{URL: example, Alias: alias})
			for range 3 - i {
				s.visit("/"+alias, "User-Agent", firefox)
				s.visit("/"+alias, "User-Agent", mastodon)
			}
			if alias == "old" {
				s.clock.Advance(24 * time.Hour)
			}
		}
		testkit.OK(t, s.DeleteLink(t.Context(), client.LinkRef{Code: "gone"}))
		testkit.Eventually(t, "the click shows", func() bool { return trending("") == "1.new=1 " })
		testkit.Same(t, "the week", trending("week"), "1.old=2 2.new=1 ")
		s.clock.Advance(24 * time.Hour) // to a Monday
		testkit.Same(t, "the next day", []string{trending("day"), trending("week"), trending("month")},
			[]string{"", "", "1.old=2 2.new=1 "})
	})
}

func TestALoadThatIsResumedAddsNothingTwice(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ref, cut := s.board(client.NewBoard{Name: "b"}), errors.New("cut short")
	for _, c := range []struct {
		end    error
		loaded int
	}{{cut, 10_000}, {nil, 12_000}, {nil, 12_000}} {
		loaded, err := s.LoadEvents(t.Context(), "b", func(yield func(client.Event, error) bool) {
			for range 12_000 {
				if !yield(points("amy", 1), nil) {
					return
				}
			}
			if c.end != nil {
				yield(client.Event{}, c.end)
			}
		}, client.Load{ID: "once"})
		testkit.Same(t, "the load", []any{loaded, err}, []any{c.loaded, c.end})
	}
	testkit.Same(t, "the top", ranks(s.top(ref).Items), "1.amy=12000")
}
