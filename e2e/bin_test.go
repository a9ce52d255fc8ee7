package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) bin() []client.Link {
	s.t.Helper()
	page, err := s.ListLinks(s.t.Context(), client.LinkQuery{State: "deleted"})
	testkit.OK(s.t, err)
	return page.Items
}

func TestTheBinOverHTTP(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		s := admin.member(client.NewUser{Email: amy})
		s.shorten(client.NewLink{URL: example, Alias: "blog/post"})
		leadsTo(t, s.visit("/blog/post"), example)
		s.must("DELETE /links/blog%2Fpost", "")
		for _, path := range []string{"/blog/post", "/blog/post+"} {
			testkit.Same(t, path, s.visit(path).status, http.StatusNotFound)
		}
		for _, path := range []string{"", "/stats", "/qr", "/history"} {
			refused(t, s.api("GET", "/links/blog%2Fpost"+path, ""), 404, "no such link")
		}
		for _, path := range []string{"/links", "/export", "/trending"} {
			testkit.Same(t, "in "+path, strings.Contains(s.must("GET "+path, "").body, "blog"), false)
		}
		deleted := s.bin()[0]
		testkit.Same(t, "in the bin", []any{deleted.State, *deleted.Deletion}, []any{"deleted", client.Deletion{
			At: s.clock.Now(), By: new(amy), ErasesAt: s.clock.Now().Add(30 * duration.Day),
		}})
		testkit.Same(t, "counts", []int64{
			s.countLinks(client.LinkQuery{}).Count, s.countLinks(client.LinkQuery{State: "deleted"}).Count,
		}, []int64{0, 1})
		refused(t, s.api("GET", "/links?state=deleted&sort=clicks", ""), 422, "order of deletion")

		admin.must("POST /blocklist", `{"domains": ["example.com"]}`)
		restored, err := s.RestoreLink(t.Context(), client.LinkRef{Code: "blog/post"})
		testkit.Same(t, "restored to a blocked domain", []any{restored.DisabledBy, restored.Deletion == nil, err},
			[]any{"blocklist", true, nil})
		testkit.Same(t, "its visit", s.visit("/blog/post").status, http.StatusGone)
		admin.must("DELETE /blocklist/example.com", "")
		leadsTo(t, s.visit("/blog/post"), example)
		refused(t, s.api("POST", "/links/blog%2Fpost/restore", ""), 409, "not in the bin")

		testkit.OK(t, s.EraseLink(t.Context(), client.LinkRef{Code: "blog/post"}))
		testkit.Same(t, "erased", []int{s.visit("/blog/post").status, len(s.bin())}, []int{http.StatusNotFound, 0})
		refused(t, s.api("POST", "/links/blog%2Fpost/restore", ""), 404, "no such link")
		testkit.Contains(t, admin.must("GET /audit", "").body, "link.delete", "link.restore", "link.erase")
	})
}

func TestRestoringAndErasingInBulk(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.manyLinks("old", 120)
		s.manyLinks("spam", 3)
		s.manyLinks("kept", 1)
		old, spam := []string{"old"}, []string{"spam"}
		s.changeLinks(client.BulkChange{Action: "delete", Tags: old})
		s.changeLinks(client.BulkChange{Action: "delete", Tags: spam})
		s.shorten(client.NewLink{URL: example, Alias: "old7"})
		refused(t, s.api("POST", "/links/bulk", `{"action": "restore", "all": true}`), 422, "must be deleted")
		refused(t, s.api("POST", "/links/bulk", `{"action": "erase", "all": true}`), 422, "must be deleted")
		refused(t, s.api("POST", "/links/bulk", `{"action": "enable", "state": "deleted"}`), 422, "restore or erase")

		r := s.changeLinks(client.BulkChange{Action: "restore", State: "deleted", Tags: old})
		testkit.Same(t, "restored, and failed", []int64{r.Changed, r.Failed}, []int64{119, 1})
		testkit.Contains(t, r.Problems[0].Message, `taken its code "old7"`)
		leadsTo(t, s.visit("/old0"), example)
		r = s.changeLinks(client.BulkChange{Action: "restore", Codes: []string{"spam0"}})
		testkit.Same(t, "restored by code", r.Changed, 1)
		r = s.changeLinks(client.BulkChange{Action: "erase", Codes: []string{"spam0", "spam1"}})
		testkit.Same(t, "erased by code, if in the bin", []any{r.Changed, r.Problems[0].Code}, []any{int64(1), "spam0"})
		testkit.Same(t, "the bin emptied", s.changeLinks(client.BulkChange{Action: "erase", State: "deleted"}),
			client.BulkResult{Changed: 2})
		testkit.Same(t, "what is left", []int64{s.countLinks(client.LinkQuery{}).Count, int64(len(s.bin()))},
			[]int64{122, 0})
	})
}

func TestALinkThatWasDeletedAfterAReportStaysDeleted(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	s := admin.member(client.NewUser{Email: amy})
	s.shorten(client.NewLink{URL: example, Alias: "phish"})
	s.submit("/-/report", []string{"link", "phish", "reason", "spam"})
	s.must("DELETE /links/phish", "")
	admin.must("DELETE /reports/1", "")
	refused(t, s.api("POST", "/links/phish/restore", ""), 403, "only an administrator")
	admin.must("POST /links/phish/restore", "")
}

func TestAWorkspaceCannotReverseATakedown(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(zed, "admin")
	team := v.team("team")
	s := team.add(amy, "owner")
	team.give(zed, "editor")
	for _, alias := range []string{"off", "gone"} {
		s.shorten(client.NewLink{URL: example, Alias: alias})
		v.in("team").shorten(client.NewLink{URL: example, Alias: "own-" + alias})
	}
	s.submit("/-/report", []string{"link", "off", "reason", "spam"})
	testkit.Contains(t, v.see("/-/reports").body, "in the workspace team, and was made by <bdi>"+amy)

	for _, prefix := range []string{"", "own-"} {
		v.must("PATCH /links/"+prefix+"off", `{"disabled": true}`)
		v.must("DELETE /links/"+prefix+"gone", "")
	}
	refused(t, s.api("PATCH", "/links/off", `{"disabled": false}`), 403, "ask an administrator")
	refused(t, s.api("POST", "/links/gone/restore", ""), 403, "ask an administrator")
	s.must("PATCH /links/own-off", `{"disabled": false}`)
	s.must("POST /links/own-gone/restore", "")
}

func TestABinStopsNoUserOrWorkspaceFromBeingDeleted(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	team := admin.team("ads")
	team.add(amy, "editor").shorten(client.NewLink{URL: example, Alias: "ours"})
	s := admin.member(client.NewUser{Email: zed})
	s.shorten(client.NewLink{URL: example, Alias: "mine"})
	s.must("DELETE /links/mine", "")
	admin.must("DELETE /links/ours", "")

	admin.must("DELETE /users/"+zed, "")
	admin.must("DELETE "+team.path(), "")
	testkit.Same(t, "all bins", len(admin.in("all").bin()), 1)
	refused(t, admin.api("POST", "/links/mine/restore", ""), 404, "no such link")
	refused(t, admin.api("POST", "/links/ours/restore", ""), 404, "workspace")
}

func TestTheBinsPage(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.manyLinks("l", 24)
	remove := []string{"do", "bulk", "change", "delete", "link", "/l0", "next", "/-/"}
	testkit.Contains(t, v.post("/-/links/l0/edit", remove...).body, "For 30 days you can restore")
	notice := v.follow(v.post("/-/links/l0/edit", append(remove, "confirmed", "yes")...))
	v.follow(v.post("/-/", "do", "undo", "undo_id", notice.form("undo").Get("undo_id")))
	leadsTo(t, v.visit("/l0"), example)

	v.changeLinks(client.BulkChange{Action: "delete", All: true})
	testkit.Contains(t, v.see("/-/bin").body, "24 links", "by <bdi>"+amy, "1 Jul 2030", "Select all 24 links that match")
	testkit.Same(t, "the state deleted", v.see("/-/?state=deleted&q=l1").header.Get("Location"), "/-/bin?q=l1")
	testkit.Contains(t, v.follow(v.post("/-/bin", "do", "restore", "link", "/l1")).body, "Restored l1.")
	testkit.Contains(t, v.follow(v.post("/-/bin", "do", "bulk", "change", "restore", "link", "/l2", "link", "/l3")).body,
		"Restored 2 links.")

	// A page that was opened earlier still offers to erase these.
	v.shorten(client.NewLink{URL: example, Alias: "l4"})
	erase := []string{"do", "bulk", "change", "erase", "link", "/l1", "link", "/l4", "link", "/l5"}
	testkit.Contains(t, v.post("/-/bin", erase...).body, "Erase 3 links?", "cannot be undone")
	testkit.Contains(t, v.follow(v.post("/-/bin", append(erase, "confirmed", "yes")...)).body,
		"Erased 1 link. 2 links could not be changed")
	leadsTo(t, v.visit("/l4"), example)
	testkit.Contains(t, v.see("/-/bin?q=l4").body, "1 link", "Replaced by a newer link")
	displaced := v.bin()[slices.IndexFunc(v.bin(), func(l client.Link) bool { return l.Deletion.FormerCode == "l4" })]
	testkit.Contains(t, v.post("/-/bin", "do", "restore", "link", "/"+displaced.Code, "displaced", "yes").body,
		"first delete the newer link")

	v.follow(v.post("/-/bin", "do", "bulk", "change", "erase", "matching", "on", "matches", "20", "confirmed", "yes"))
	testkit.Contains(t, v.see("/-/bin").body, "The bin is empty")
	testkit.Same(t, "the links", v.countLinks(client.LinkQuery{}).Count, 4)
}
