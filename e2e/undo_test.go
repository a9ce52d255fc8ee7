package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) undo(undoID string) client.BulkResult {
	s.t.Helper()
	j, err := s.UndoChange(s.t.Context(), undoID)
	testkit.OK(s.t, err)
	j = s.awaitJob(j.ID, "done")
	result, err := j.BulkResult()
	testkit.OK(s.t, err)
	return result
}

func (s *server) tryUndo(undoID string) reply {
	s.t.Helper()
	return s.api(http.MethodPost, "/links/bulk/undo", `{"undo_id": "`+undoID+`"}`)
}

func TestEveryBulkChangeCanBeUndone(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
		s := admin.member(client.NewUser{Email: amy})
		s.shorten(client.NewLink{URL: example, Alias: "plain"})
		s.shorten(client.NewLink{URL: example, Alias: "off", Disabled: true, Tags: []string{"Old", "new"}, ExpiresIn: "1h"})
		s.shorten(client.NewLink{URL: example, Alias: "tagged", Tags: []string{"first", "old", "last"}})
		want := s.allLinks()
		for _, c := range []struct {
			as      *server
			change  client.BulkChange
			changed int64
		}{
			{s, client.BulkChange{Action: "add_tag", Tag: "new"}, 2},
			{s, client.BulkChange{Action: "remove_tag", Tag: "old"}, 2},
			{s, client.BulkChange{Action: "replace_tag", Tag: "old", NewTag: "new"}, 2},
			{s, client.BulkChange{Action: "never_expire"}, 3},
			{s, client.BulkChange{Action: "disable"}, 2},
			{s, client.BulkChange{Action: "enable"}, 1},
			{s, client.BulkChange{Action: "delete"}, 3},
			{admin, client.BulkChange{Action: "disable", User: amy}, 3},
		} {
			c.change.All = true
			r := c.as.changeLinks(c.change)
			testkit.Same(t, c.change.Action, []any{r.Changed, c.as.undo(r.UndoID), c.as.undo(r.UndoID), s.allLinks()},
				[]any{c.changed, client.BulkResult{Changed: c.changed}, client.BulkResult{Unchanged: c.changed}, want})
		}
		testkit.Contains(t, admin.must("GET /audit?limit=1", "").body, "link.undo")

		deleted := s.changeLinks(client.BulkChange{Action: "delete", All: true}).UndoID
		restored := s.changeLinks(client.BulkChange{Action: "restore", State: "deleted"}).UndoID
		testkit.Same(t, "restoring, undone", []any{s.undo(restored), s.visit("/plain").status, s.undo(deleted)},
			[]any{client.BulkResult{Changed: 3}, 404, client.BulkResult{Changed: 3}})
		s.changeLinks(client.BulkChange{Action: "delete", All: true})
		s.must("POST /links/plain/restore", "")
		lines := s.history("plain")
		testkit.Contains(t, lines[0]+lines[1], "restored by "+amy+"; deleted true false", "deleted by "+amy)
		erased := s.changeLinks(client.BulkChange{Action: "erase", State: "deleted"})
		testkit.Same(t, "erased", []any{erased, s.place.Count(t, "link_history")},
			[]any{client.BulkResult{Changed: 2}, len(lines) - 1})
		refused(t, s.tryUndo("nonsense!"), 404, "no such change")
		refused(t, s.tryUndo("0"), 404, "no such change")
	})
}

func TestUndoNeedsTheRightsThatOneHasNow(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	team := admin.team("team")
	s, colleague := team.add(amy, "editor"), team.add(zed, "editor")
	s.manyLinks("few", 2)
	s.manyLinks("many", 101)
	few := s.changeLinks(client.BulkChange{Action: "disable", Tags: []string{"few"}}).UndoID
	many := s.changeLinks(client.BulkChange{Action: "disable", Tags: []string{"many"}}).UndoID

	team.give(amy, "viewer")
	refused(t, s.tryUndo(few), 403, "needs the role editor")
	refused(t, s.revert("few0", 1), 403, "needs the role editor")
	testkit.Same(t, "what a viewer reads", len(s.history("few0")), 2)
	admin.must("DELETE /workspaces/team/members/"+amy, "")
	refused(t, s.tryUndo(few), 404, "no such change")
	r := s.undo(many)
	testkit.Same(t, "an outsider's job", []any{r.Changed, r.Failed, strings.Contains(fmt.Sprint(r), "many")},
		[]any{int64(0), int64(101), false})

	admin.must("PATCH /links/few0", `{"title": "Edited since"}`)
	admin.must("PATCH /links/few1", `{"disabled": true}`) // which is a takedown
	testkit.Same(t, "a colleague's", colleague.undo(few),
		client.BulkResult{Changed: 1, Skipped: 1, SkippedCodes: []string{"few1"}})
	testkit.Same(t, "visits", []int{s.visit("/few0").status, s.visit("/few1").status}, []int{302, 410})
}

func TestAHistoryCountsAgainstTheQuotaAndUndoDoesNot(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	s := admin.member(client.NewUser{Email: amy})
	s.shorten(client.NewLink{URL: example, Alias: "a"})
	r := s.changeLinks(client.BulkChange{Action: "disable", All: true})
	s.useRecordQuota(5000)
	long := `{"url": "https://example.com/` + strings.Repeat("a", 5000) + `"}` // of which the audit log keeps little
	refused(t, s.api(http.MethodPatch, "/links/a", long), 429, "quota")
	s.useRecordQuota(0)
	testkit.Same(t, "undone", s.undo(r.UndoID), client.BulkResult{Changed: 1})
}

// useRecordQuota leaves callers some bytes of their quota on records.
func (s *server) useRecordQuota(left int) {
	s.place.Exec(s.t, fmt.Sprint("UPDATE quota_usage SET used = ", 100<<20-left, " WHERE resource = 'record-bytes'"))
}

// failToUndo returns why the job that undoes a change has failed.
func (s *server) failToUndo(undoID string) string {
	s.t.Helper()
	j, err := s.UndoChange(s.t.Context(), undoID)
	testkit.OK(s.t, err)
	return s.awaitJob(j.ID, "failed").Error.Detail
}

func TestAnUndoThatRunsOutOfQuotaSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	s := admin.member(client.NewUser{Email: amy})
	s.manyLinks("many", 200)
	s.must("PATCH /links/many0", `{"title": "The first record"}`)
	deleted := s.changeLinks(client.BulkChange{Action: "delete", All: true}).UndoID
	s.useRecordQuota(30_000)
	testkit.Contains(t, s.failToUndo(deleted), "quota", "again after 2030-06-02T", "shortlist link undo "+deleted)
	testkit.Same(t, "restored so far", s.countLinks(client.LinkQuery{}).Count, 100)
	s.clock.Advance(25 * time.Hour)
	testkit.Same(t, "the next day", s.undo(deleted), client.BulkResult{Changed: 100, Unchanged: 100})
}

func TestSeveralChangesCanBeUndoneTheLatestFirst(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	s := admin.member(client.NewUser{Email: amy})
	s.shorten(client.NewLink{URL: example, Alias: "a", Tags: []string{"one"}, ExpiresIn: "1h"})
	want := s.allLinks()
	change := func(c client.BulkChange) string {
		c.All = true
		return s.changeLinks(c).UndoID
	}
	changed, skipped := client.BulkResult{Changed: 1}, client.BulkResult{Skipped: 1, SkippedCodes: []string{"a"}}
	first := change(client.BulkChange{Action: "replace_tag", Tag: "one", NewTag: "two"})
	second := change(client.BulkChange{Action: "replace_tag", Tag: "two", NewTag: "three"})
	third := change(client.BulkChange{Action: "delete"})
	testkit.Same(t, "undone", []any{s.undo(third), s.undo(first), s.undo(second), s.undo(first), s.allLinks()},
		[]any{changed, skipped, changed, changed, want})

	kept := change(client.BulkChange{Action: "never_expire"})
	s.must("PATCH /links/a", `{"starts_at": "2031-01-01T00:00:00Z"}`)
	testkit.Same(t, "an expiry before the start", s.undo(kept), skipped)

	off, on := change(client.BulkChange{Action: "disable"}), change(client.BulkChange{Action: "enable"})
	s.useRecordQuota(0)
	testkit.Same(t, "the latest, which is free", s.undo(on), changed)
	testkit.Contains(t, s.failToUndo(off), "quota") // or the two could be undone in turn for ever
}

func TestAHistoryHidesThePeopleOfOtherWorkspaces(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
	secret, open := admin.team("secret"), admin.team("open")
	s, colleague := secret.add(amy, "editor"), open.add(zed, "editor")
	s.must("POST /links", `{"url": "`+example+`", "alias": "a", "visibility": "private", "allow": {"groups": ["board"]}}`)
	s.must("PATCH /links/a", `{"title": "Plans", "allow": {"groups": ["lawyers"]}}`)
	admin.must("PATCH /links/a", `{"workspace": "open", "allow": {"groups": ["staff"]}}`)
	testkit.Contains(t, fmt.Sprint(admin.history("a")), amy, "board", "lawyers")

	seen := fmt.Sprint(colleague.history("a"))
	testkit.Contains(t, seen, `2 edited; title "" "Plans"`, "3 edited by root@example.com")
	testkit.Same(t, "what leaks", regexp.MustCompile(amy+"|board|lawyers").FindString(seen), "")
	testkit.Contains(t, colleague.revert("a", 1).body, `"staff"`)
}

func TestAMoveIsInTheHistoryAndCanBeUndoneButNotReverted(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		admin.member(client.NewUser{Email: "root@example.com", Role: "admin"})
		secret, open := admin.team("secret"), admin.team("open")
		s, colleague := secret.add(amy, "editor"), open.add(zed, "editor")
		open.give(amy, "editor")
		s.shorten(client.NewLink{URL: example, Alias: "a"})
		want := s.allLinks()
		moved := s.changeLinks(client.BulkChange{Action: "move", To: "open", All: true}).UndoID
		testkit.Same(t, "the move", []string{s.history("a")[0], colleague.history("a")[0]}, []string{
			"2 edited by " + amy + `; workspace "secret" "open"`, "2 edited by " + amy + `; workspace null "open"`,
		})
		testkit.Same(t, "reverted", decode[client.Link](t, s.revert("a", 1), 200).Workspace, "open")
		testkit.Same(t, "undone by an outsider of its first workspace", colleague.undo(moved).Failed, 1)
		want[0].KeyID = nil
		testkit.Same(t, "undone", []any{s.undo(moved), s.allLinks()}, []any{client.BulkResult{Changed: 1}, want})

		s.must("PATCH /links/a", `{"workspace": "personal"}`)
		testkit.Contains(t, s.history("a")[3], "1 created by "+amy)
	})
}

func TestTheDashboardOffersUndo(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t), "--base-url=https://example.org/s").viewer(amy, "member")
	v.manyLinks("many", 101)
	changed := v.follow(withoutPrefix(v.post("/-/?q=many", "do", "bulk", "change", "disable",
		"link", "/many0", "link", "/many1", "link", "/gone")))
	v.must("DELETE /links/many1", "")
	form := changed.form("undo")
	undone := v.post("/-/", "do", "undo", "undo_id", form.Get("undo_id"), "next", form.Get("next"))
	testkit.Same(t, "the way back", undone.header.Get("Location"), "/s/-/?q=many")
	testkit.Contains(t, v.follow(withoutPrefix(undone)).body,
		"Undid the change to 1 link. Left 1 link alone that had been changed since: many1.")
	v.must("POST /links/many1/restore", "")

	started := v.post("/-/", "do", "bulk", "change", "tag", "tag", "x", "matching", "on", "matches", "101",
		"confirmed", "yes")
	j := v.awaitJob(1, "done")
	result, err := j.BulkResult()
	testkit.OK(t, err)
	testkit.Contains(t, v.follow(withoutPrefix(started)).body, `name="undo_id" value="`+result.UndoID+`"`)
	started = v.post("/-/", "do", "undo", "undo_id", result.UndoID)
	v.awaitJob(2, "done")
	testkit.Contains(t, v.follow(withoutPrefix(started)).body, "Undid the change to 101 links.")
}

func TestUndoingAndRevertingInABrowser(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t), "--base-url=").viewer(amy, "member")
	v.manyLinks("print", 3)
	b := v.browse()
	b.signIn(amy, password)
	b.open("/-/")
	b.click("[value='/print0']")
	b.click("[value='/print1']")
	b.follow("[value=delete]")
	b.follow("[name=confirmed]")
	b.await(".toast", "Deleted 2 links.")
	testkit.Same(t, "a deleted link", v.visit("/print0").status, 404)
	b.follow(".toast button")
	b.await(".toast", "Undid the change to 2 links.")
	testkit.Contains(t, b.text("#list"), "print0", "print1")

	b.open("/-/links/print0/edit")
	b.submit("#edit-url", "https://typo.example/")
	b.follow(".tabs a[href$=history]")
	testkit.Contains(t, b.text(".versions"), amy+" edited it", "https://typo.example/", amy+" restored it")
	b.follow(".versions button[value='1']")
	testkit.Contains(t, b.text("main"), "Go back to version 1 of print0?", "Destination")
	b.follow("[name=confirmed]")
	b.await(".toast", "Reverted to version 1.")
	leadsTo(t, v.visit("/print0"), example)
}

// withoutPrefix returns a redirect as the server behind the proxy for /s sees it.
func withoutPrefix(r reply) reply {
	r.header.Set("Location", strings.TrimPrefix(r.header.Get("Location"), "/s"))
	return r
}
