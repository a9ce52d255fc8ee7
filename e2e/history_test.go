package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// history returns a line for each of a link's versions.
func (s *server) history(code string) (lines []string) {
	s.t.Helper()
	for e, err := range s.LinkHistory(s.t.Context(), client.LinkRef{Code: code}) {
		testkit.OK(s.t, err)
		line := fmt.Sprint(e.Version, " ", e.Kind)
		if e.By != nil {
			line += " by " + *e.By
		}
		for _, c := range e.Changes {
			line += fmt.Sprintf("; %s %s %s", c.Field, c.From, c.To)
		}
		lines = append(lines, line)
	}
	return lines
}

func (s *server) revert(code string, version int) reply {
	s.t.Helper()
	return s.api(http.MethodPost, "/links/"+code+"/revert", fmt.Sprintf(`{"version": %d}`, version))
}

func TestALinksHistory(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, root *server) {
		admin := root.member(client.NewUser{Email: "root@example.com", Role: "admin"})
		s, heir := root.member(client.NewUser{Email: amy}), root.member(client.NewUser{Email: zed})
		s.shorten(client.NewLink{URL: "https://old.example/", Alias: "a", ExpiresIn: "1h", Password: "hunter2"})
		s.clock.Advance(time.Minute)
		s.must("PATCH /links/a", `{"url": "new.example", "title": "New", "password": "other", "max_clicks": 3,
			"rules": [{"url": "de.example", "countries": ["de"]}], "allow": {"users": ["`+zed+`"]}, "expires_at": null}`)
		s.changeLinks(client.BulkChange{Action: "add_tag", Tag: "x", All: true})
		admin.must("PATCH /links/a", `{"disabled": true}`)
		testkit.Same(t, "the history", s.history("a"), []string{
			`4 edited by root@example.com; disabled false true; disabled_by null "administrator"`,
			`3 edited by ` + amy + `; tags [] ["x"]`,
			`2 edited by ` + amy + `; url "https://old.example/" "https://new.example"; title "" "New"; ` +
				`expires_at "2030-06-01T13:00:00Z" null; visibility "public" "private"; ` +
				`allow {"users":[],"groups":[]} {"users":["` + zed + `"],"groups":[]}; has_password true true; ` +
				`max_clicks null 3; rules [] [{"url":"https://de.example","countries":["DE"]}]`,
			`1 created by ` + amy + `; url null "https://old.example/"; expires_at null "2030-06-01T13:00:00Z"; ` +
				`has_password null true`,
		})
		page := decode[client.HistoryPage](t, s.must("GET /links/a/history?limit=3", ""), 200)
		last := decode[client.HistoryPage](t, s.must("GET /links/a/history?cursor="+*page.NextCursor, ""), 200)
		testkit.Same(t, "in pages", []any{len(page.Items), *page.Items[0].At, len(last.Items), *last.Items[0].At},
			[]any{3, s.clock.Now(), 1, s.clock.Now().Add(-time.Minute)})
		refused(t, heir.api(http.MethodGet, "/links/a/history", ""), 404, "no such link") // who may only open it

		refused(t, s.revert("a", 1), 403, "only one can clear it")
		admin.must("PATCH /links/a", `{"disabled": false}`)
		admin.must("POST /blocklist", `{"domains": ["old.example"]}`)
		refused(t, s.revert("a", 1), 422, "blocklist")
		admin.must("DELETE /blocklist/old.example", "")
		refused(t, s.revert("a", 6), 422, "from 1 to 5")
		refused(t, s.withKey(client.NewKey{Scopes: []string{"links:write"}}).revert("a", 1), 403, "links:read")
		for range 2 { // the second time, there is nothing to change
			testkit.Same(t, "reverted", decode[client.Link](t, s.revert("a", 1), 200).URL, "https://old.example/")
		}
		testkit.Same(t, "the old password", s.submit("/a", []string{"password", "hunter2"}).header.Get("Location"),
			"https://old.example/")
		testkit.Contains(t, admin.must("GET /audit?limit=1", "").body, "link.revert", "version: 1; changed: url, title")

		before := decode[client.Link](t, s.must("GET /links/a", ""), 200)
		admin.must("DELETE /users/"+amy+"?transfer_to="+zed, "")
		after := decode[client.Link](t, heir.revert("a", 3), 200)
		lines := heir.history("a")
		testkit.Same(t, "handed over", lines[1],
			fmt.Sprint("7 edited by root@example.com; owner_id ", before.OwnerID, " ", after.OwnerID))
		testkit.Contains(t, lines[2], "6 edited; ") // in somebody else's workspace
		testkit.Contains(t, admin.history("a")[2], "6 edited by "+amy)
		all := heir.must("GET /links/a/history", "").body + admin.must("GET /audit", "").body
		testkit.Same(t, "a password or a hash", strings.Contains(all, "hunter2") || strings.Contains(all, "$"), false)
	})
}

func TestRevertingGivesNoVisitsBack(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "twice", MaxClicks: client.Set[int64](2)})
		s.visit("/twice", "User-Agent", person)
		s.must("PATCH /links/twice", `{"max_clicks": null}`)
		testkit.Same(t, "left", *decode[client.Link](t, s.revert("twice", 1), 200).ClicksLeft, 1)
		testkit.Same(t, "visits",
			[]int{s.visit("/twice", "User-Agent", person).status, s.visit("/twice", "User-Agent", person).status},
			[]int{302, 410})
	})
}

func TestTheHistoryPage(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "member")
	v.shorten(client.NewLink{URL: example, Alias: "a", ExpiresIn: "1h"})
	v.must("PATCH /links/a", `{"expires_at": null, "forward_query": true, "rules": [{"url": "b.example", "percent": 5}]}`)
	v.clock.Advance(duration.Day)
	const page = "/-/links/a/history"
	testkit.Contains(t, v.see(page).body, amy+" edited it", amy+" created it", "<bdi>1 Jun 2030, 13:00 UTC</bdi>",
		"<bdi>never</bdi>", "Pass a visit&#39;s query on", "5% to https://b.example", "Revert to version 1")
	testkit.Contains(t, v.post(page, "do", "revert", "to", "1").body, "Go back to version 1 of a?",
		"The link will stop working. It has expired")
	testkit.Same(t, "before it is confirmed", v.link("a").State, "active")
	testkit.Contains(t, v.follow(v.post(page, "do", "revert", "to", "1", "confirmed", "yes")).body,
		"Reverted to version 1. The link does not work yet.", "Version 3")
	testkit.Contains(t, v.follow(v.post(page, "do", "revert", "to", "1")).body, "Nothing was changed")
	testkit.Contains(t, v.post(page, "do", "revert", "to", "9").body, "from 1 to 3")
}
