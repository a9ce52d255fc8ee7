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

func TestAdministratorsPagesSayWhatHappened(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.must("POST /users", `{"email": "root@example.com", "role": "admin", "password": "`+password+`"}`)
	owner := s.member(client.NewUser{Email: amy})
	owner.shorten(client.NewLink{URL: "https://spam.example", Alias: "abc"})
	b := s.browse()
	b.setTimeZone("America/Los_Angeles")

	// A report names its link as a visit would.
	for address, answer := range map[string]string{
		"https://sho.rt/abc.": "Thank you", "https://elsewhere.example/abc": "not a short link of this server",
	} {
		b.open("/-/report")
		b.fill("[name=link]", address, "[name=reason]", "phishing")
		b.follow("form button")
		testkit.Contains(t, b.text("body"), answer)
	}

	// A closed report is kept, with who closed it and how.
	b.signIn("root@example.com", password)
	b.open("/-/reports")
	testkit.Same(t, "open reports", strings.Count(b.text("main"), "phishing"), 1)
	b.follow("[value=disable]")
	b.submit("[name=note]", "told <Amy>")
	testkit.Contains(t, b.text("body"), "notes that the link had been turned off", "No open reports")
	b.follow(`a[href$="state=closed"]`)
	testkit.Contains(t, b.text("main"), "phishing", "by root@example.com", "had been turned off", "told <Amy>")

	// A subdomain stays blocked with its domain.
	s.must("POST /blocklist", `{"domains": ["evil.example", "a.evil.example"]}`)
	b.open("/-/blocklist")
	b.follow(`[value="a.evil.example"]`)
	testkit.Contains(t, b.text("body"), "still blocked, because evil.example is")
	b.follow(`[value="evil.example"]`)
	testkit.Same(t, "the domain itself", strings.Contains(b.text("body"), "still blocked"), false)

	// The audit log is filtered.
	owner.must("PATCH /links/abc", `{"title": "Mine"}`)
	b.open("/-/audit")
	b.submit("#filter-subject", "ABC", "#filter-action", "link")
	testkit.Same(t, "edits of the link", strings.Count(b.text(".rows"), "link.edit"), 2)
	b.follow(`.rows a[href*="user=amy"]`)
	testkit.Same(t, "Amy's edits of it", b.text(".rows code"), "link.edit")
	b.submit("#filter-user", "amy")
	testkit.Contains(t, b.text("[role=alert]"), "email")

	// Its dates are days in the viewer's zone.
	s.clock.Advance(18 * time.Hour) // 2 June in UTC, and still 1 June in Los Angeles
	owner.must("PATCH /links/abc", `{"title": "Late"}`)
	s.clock.Advance(2 * time.Hour)
	owner.must("PATCH /links/abc", `{"title": "Next day"}`)
	for dates, want := range map[[2]string]int{
		{"2030-06-01", "2030-06-01"}: 3, {"2030-06-02", ""}: 1, {"", "2030-05-31"}: 0,
	} {
		b.open("/-/audit?action=link.edit")
		evaluate[bool](b, `(document.querySelector("#filter-from").value = %q,
			document.querySelector("#filter-to").value = %q, true)`, dates[0], dates[1])
		b.follow("[role=search] .primary")
		testkit.Same(t, fmt.Sprint("edits within ", dates),
			[]any{strings.Count(b.text(".rows code"), "link.edit"), b.text("#filter-from"), b.text("#filter-to")},
			[]any{want, dates[0], dates[1]})
	}

	// Editing a key changes only what was touched.
	key := owner.withKey(client.NewKey{
		Name: "shop", Scopes: []string{"links:read", "scores:write"},
		ExpiresAt: client.Set(s.clock.Now().Add(50*time.Hour + 17*time.Second)),
		Quota:     client.Set(client.Quota{Creates: client.Set[int64](0), Per: client.Set("90m")}),
	})
	path := fmt.Sprint("/keys/", key.keyID())
	want := decode[client.Key](t, s.must("GET "+path, ""), 200)
	b.open("/-/keys")
	b.follow(`a[href$="` + path + `"]`)
	b.click(`[value="scores:write"]`)
	b.submit("#edit-name", "till")
	want.Name, want.Scopes = "till", []string{"links:read"}
	testkit.Same(t, "the key", decode[client.Key](t, s.must("GET "+path, ""), 200), want)

	b.open("/-/docs")
	b.follow(`[href$="#post-events-text"]`)
	testkit.Contains(t, b.text("#post-events"), "Scope: scores:write")
}

func TestTheAuditLogIsFiltered(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		owner := s.member(client.NewUser{Email: amy})
		for _, alias := range []string{"구글", "a_b", "axb"} {
			owner.shorten(client.NewLink{URL: example, Alias: alias})
		}
		s.clock.Advance(24 * time.Hour) // to noon on 2 June
		owner.must("PATCH /links/구글", `{"title": "One"}`)
		owner.must("PATCH /links/a_b", `{"title": "Two"}`)
		s.clock.Advance(18 * time.Hour) // still 2 June in Los Angeles
		s.must("DELETE /links/axb", "")
		s.must("POST /blocklist", `{"domains": ["evil.example"]}`)
		s.must("PATCH /users/"+amy, `{"email": "amelia@example.com"}`)

		const day, west = "2030-06-02", "America/Los_Angeles"
		for q, want := range map[client.AuditQuery]string{
			{User: "AMELIA@example.com"}:                     "link.edit link.edit",
			{User: amy}:                                      "link.edit link.edit",
			{User: "nobody@example.com"}:                     "",
			{Action: "link"}:                                 "link.delete link.edit link.edit",
			{Action: "Link.Delete"}:                          "link.delete",
			{Action: "lin"}:                                  "",
			{Subject: "구글"}:                                  "link.edit",
			{Subject: "A_B"}:                                 "link.edit",
			{Subject: "evil.example"}:                        "blocklist.add",
			{From: "2030-06-03"}:                             "user.edit blocklist.add link.delete",
			{From: day, To: day, Action: "link"}:             "link.edit link.edit",
			{From: day, To: day, Action: "link", Zone: west}: "link.delete link.edit link.edit",
		} {
			var actions []string
			for e, err := range s.SearchAudit(t.Context(), q) {
				testkit.OK(t, err)
				actions = append(actions, e.Action)
			}
			testkit.Same(t, fmt.Sprintf("%+v", q), strings.Join(actions, " "), want)
		}
		refused(t, s.api(http.MethodGet, "/audit?from=yesterday", ""), 422, "is not a date")
		refused(t, s.api(http.MethodGet, "/audit?subject=%00", ""), 422, "must be text")

		// One request looks at only so many entries, and the next goes on from there.
		s.place.Exec(t, "UPDATE audit SET id = id + 1200000 WHERE action = 'user.edit'")
		first := decode[client.AuditPage](t, s.must("GET /audit?action=link", ""), 200)
		found := 0
		for _, err := range s.SearchAudit(t.Context(), client.AuditQuery{Action: "link"}) {
			testkit.OK(t, err)
			found++
		}
		testkit.Same(t, "in a long log", []any{len(first.Items), first.NextCursor != nil, found}, []any{0, true, 3})
	})
}
