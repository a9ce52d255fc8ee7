package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// manyLinks makes links whose codes are a prefix and a number, and that have the prefix as their tag.
func (s *server) manyLinks(prefix string, count int) {
	s.t.Helper()
	for made := 0; made < count; {
		var batch []client.NewLink
		for ; made < count && len(batch) < 1000; made++ {
			batch = append(batch, client.NewLink{URL: example, Alias: fmt.Sprint(prefix, made), Tags: []string{prefix}})
		}
		_, err := s.CreateLinks(s.t.Context(), batch)
		testkit.OK(s.t, err)
	}
}

func (s *server) countLinks(q client.LinkQuery) client.LinkCount {
	s.t.Helper()
	count, err := s.CountLinks(s.t.Context(), q)
	testkit.OK(s.t, err)
	return count
}

func (s *server) changeLinks(change client.BulkChange) client.BulkResult {
	s.t.Helper()
	j, err := s.ChangeLinks(s.t.Context(), change)
	testkit.OK(s.t, err)
	j = s.awaitJob(j.ID, "done")
	result, err := j.BulkResult()
	testkit.OK(s.t, err)
	testkit.Same(s.t, "the job's progress", j.Done, result.Changed+result.Unchanged+result.Failed)
	return result
}

func TestChangingAllLinksThatMatch(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		admin.shorten(client.NewLink{URL: example, Alias: "theirs", Tags: []string{"old"}})
		s, old := admin.member(client.NewUser{Email: amy}), []string{"OLD"}
		s.manyLinks("old", 130)
		s.manyLinks("new", 3)
		s.must("PATCH /links/old1", `{"tags": ["old", "a, b"]}`)
		s.must("PATCH /links/old2", `{"url": "evil.example"}`)
		testkit.Same(t, "counted", []client.LinkCount{
			s.countLinks(client.LinkQuery{}), s.countLinks(client.LinkQuery{Tags: old}),
			admin.countLinks(client.LinkQuery{User: amy, Tags: []string{"a, b"}}),
		}, []client.LinkCount{{Count: 133, Exact: true}, {Count: 130, Exact: true}, {Count: 1, Exact: true}})

		tagged := s.changeLinks(client.BulkChange{Action: "add_tag", Tag: "a, b", Tags: old})
		testkit.Same(t, "tagged", tagged, client.BulkResult{Changed: 129, Unchanged: 1, UndoID: tagged.UndoID})
		testkit.Same(t, "turned off", s.changeLinks(client.BulkChange{Action: "disable", Tags: []string{"a, b"}}).Changed,
			130)
		admin.must("PATCH /links/old3", `{"disabled": true}`)
		admin.must("POST /blocklist", `{"domains": ["evil.example"]}`)
		testkit.Same(t, "visits", []int{s.visit("/old0").status, s.visit("/new0").status}, []int{410, 302})
		enabled := s.changeLinks(client.BulkChange{Action: "enable", All: true})
		testkit.Same(t, "turned on", enabled, client.BulkResult{
			Changed: 129, Unchanged: 3, Failed: 1, Obstacles: map[string]int64{"blocklist": 1}, UndoID: enabled.UndoID,
			Problems: []client.BulkProblem{{
				Code: "old3", Field: "disabled",
				Message: "was set by an administrator, and only one can clear it; ask an administrator of this server",
			}},
		})
		if s.canSearch() {
			testkit.Same(t, "off or blocked", s.countLinks(client.LinkQuery{State: "disabled"}),
				client.LinkCount{Count: 2, Exact: true})
			testkit.Same(t, "by words", s.changeLinks(client.BulkChange{Action: "never_expire", Search: "old12"}).Changed, 11)
		} else {
			refused(t, s.api(http.MethodPost, "/links/bulk", `{"action": "delete", "q": "old"}`), 501, "not available")
		}

		refused(t, s.api(http.MethodPost, "/links/bulk", `{"action": "delete", "q": " "}`), 422, "all: must be true")
		refused(t, s.api(http.MethodPost, "/links/bulk", `{"action": "delete", "tag": "old", "all": true}`), 422, "give tags")
		refused(t, s.api(http.MethodPost, "/links/bulk", `{"action": "add_tag", "all": true}`), 422, "tag: is required")
		testkit.Same(t, "no match", s.changeLinks(client.BulkChange{Action: "delete", Tags: []string{""}}),
			client.BulkResult{})
		testkit.Same(t, "deleted", s.changeLinks(client.BulkChange{Action: "delete", Tags: old}).Changed, 130)
		testkit.Same(t, "what is left",
			[]any{s.countLinks(client.LinkQuery{}).Count, s.visit("/old0").status, s.visit("/theirs").status},
			[]any{int64(3), 404, 302})
		testkit.Contains(t, admin.must("GET /audit?limit=1", "").body, "link.delete", "/old0")
	})
}

func TestABulkChangeLeavesLaterLinksAlone(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.Postgres(t), "--roles=api") // so that the job waits
	s.importing("", "code,url,created_at\nold,https://example.com/,2020-01-31\nahead,https://example.com/,2030-06-02\n")
	j, err := s.ChangeLinks(t.Context(), client.BulkChange{Action: "delete", All: true})
	testkit.OK(t, err)
	s.clock.Advance(time.Second)
	s.shorten(client.NewLink{URL: example, Alias: "made"})
	s.importing("", "code,url,created_at\nimported,https://example.com/,2019-01-31\n")
	s.join("--roles=worker")
	s.awaitJob(j.ID, "done")
	var left []string
	for _, l := range s.allLinks() {
		left = append(left, l.Code)
	}
	testkit.Same(t, "what is left", left, []string{"made", "imported"})
}

func TestALongListIsCountedLater(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.manyLinks("early", 30)
	v.manyLinks("late", 2100)
	for query, want := range map[string][2]string{
		"": {"1,000&#43; links", "2,130 links"}, "q=early": {"20&#43; links", "30 links"},
		"tag=early": {"30 links", "30 links"}, "q=early1": {"11 links", "11 links"},
	} {
		testkit.Contains(t, v.see("/-/?"+query).body, "<span data-matches>"+want[0]+"<")
		testkit.Contains(t, v.see("/-/?count=all&"+query).body, "<span data-matches>"+want[1]+"<")
		testkit.Same(t, query, strings.TrimSpace(v.see("/-/?part=count&"+query).body), want[1])
	}
}
