package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestTheSetUpLinkWorksOnce(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		setUp := func(link, email string) reply {
			_, token, _ := strings.Cut(link, "https://sho.rt/-/setup?token=")
			return s.submit("/-/setup", []string{"token", token, "email", email, "name", "A", "password", password})
		}
		s.shorten(client.NewLink{URL: example, Alias: "earlier"})
		replaced := s.setUp
		s = s.restart()
		s.clock.Advance(duration.Day)
		testkit.Same(t, "replaced, expired and absent",
			[]int{setUp(replaced, amy).status, setUp(s.setUp, amy).status, setUp("", amy).status}, []int{404, 404, 404})

		s = s.restart()
		testkit.Same(t, "as a reset link", s.visit(strings.Replace(s.setUp, "https://sho.rt/-/setup", "/-/reset", 1)).status,
			404)
		testkit.Contains(t, s.visit("/-/sign-in").body, "set-up link")
		testkit.Same(t, "a bad email", setUp(s.setUp, "amy").invalidFields(), "email")
		cookies := testkit.Race(4, func(i int) string { return setUp(s.setUp, fmt.Sprint(i, amy)).cookie() })
		testkit.Same(t, "those who came too late", cookies[""], 3)
		delete(cookies, "")
		for cookie := range cookies {
			testkit.Contains(t, s.visit("/-/", "Cookie", cookie).body, "earlier")
		}
		testkit.Same(t, "the next start's link", s.restart().setUp, "")
	})
}

func TestEveryDashboardPageChecksWhoAsks(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	owner, stranger, member := s.viewer(amy, "admin"), &viewer{s, ""}, s.viewer(zed, "member")
	s.shorten(client.NewLink{URL: "example.com/secret", Alias: "hers"})
	s.must("POST /boards", `{"name": "hers"}`)
	for path, want := range map[string]int{
		"": 200, "stats": 200, "boards": 200, "account": 200, "keys": 200, "?user=" + amy: 403, "keys?user=" + amy: 403,
		"links/hers": 404, "links/hers/edit": 404, "links/hers/qr": 404, "links/hers/qr/png": 404, "links/hers/trend": 404,
		"links/hers/history": 404, "boards/hers": 404, "boards/hers/settings": 404,
		"jobs": 200, "import": 200, "export": 200, "export?user=all": 403, "boards/hers/export": 404, "users": 403,
		"sign-ins": 200, "two-factor": 200, "users/1/sign-ins": 403,
		"users/1": 403, "groups": 403, "blocklist": 403, "reports": 403, "audit": 403,
	} {
		seen := member.see("/-/" + path)
		testkit.Same(t, path, []any{
			owner.see("/-/" + path).status, seen.status, strings.Contains(seen.body, "secret"),
			stranger.see("/-/" + path).status,
		}, []any{200, want, false, 303})
	}
	testkit.Same(t, "a stranger's way back", stranger.see("/-/stats?range=7d").header.Get("Location"),
		"/-/sign-in?next=%2F-%2Fstats%3Frange%3D7d")
	for path, want := range map[string]int{
		"docs": 200, "new": 404, "boards/hers/screen": 404, "boards/none/screen": 404, "stats?part=trending": 401,
	} {
		testkit.Same(t, path, stranger.see("/-/"+path).status, want)
	}

	for _, form := range [][]string{
		{"/-/", "do", "bulk", "change", "delete", "link", "/hers"},
		{"/-/links/hers/edit", "do", "edit", "version", "1", "url", example},
		{"/-/boards/hers/settings", "do", "delete"},
		{"/-/boards/hers", "do", "score", "member", "a", "value", "1"},
		{"/-/keys", "do", "revoke", "id", "1"},
		{"/-/users/2", "do", "edit", "email", zed, "admin", "on"},
	} {
		fields := append([]string{"confirmed", "yes"}, form[1:]...)
		forged := s.submit(form[0], fields, "Cookie", owner.cookie, "Sec-Fetch-Site", "same-site")
		testkit.Same(t, form[0], []any{member.post(form[0], fields...).status / 100, forged.status}, []any{4, 403})
	}
	leadsTo(t, s.visit("/hers"), "https://example.com/secret")

	policy := func(r reply) string { return r.header.Get("Content-Security-Policy") }
	testkit.Contains(t, policy(owner.see("/-/boards/hers/screen")),
		"default-src 'none'; script-src 'nonce-", "'; style-src 'self';", "frame-ancestors 'none'")
	owner.change("/-/boards/hers/settings", "edit", "public", "on")
	screen := stranger.see("/-/boards/hers/screen")
	testkit.Same(t, "a public screen", []any{screen.status, strings.Contains(policy(screen), "frame-ancestors")},
		[]any{200, false})
}

func TestAFormThatFailsKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.shorten(client.NewLink{URL: example, Alias: "taken"})
	v.must("POST /boards", `{"name": "daily", "period": "day"}`)
	for _, c := range [][]string{ // the last field is the wrong one
		{"/-/", "shorten", "password", "shared", "title", `"><b>`, "url", "javascript:alert(1)"},
		{"/-/", "shorten", "url", example, "alias", "TAKEN"},
		{"/-/", "shorten", "url", example, "expires_at", "2020-01-01T00:00"},
		{"/-/", "shorten", "url", example, "expires_in", "1d", "never", "on"},
		{"/-/", "shorten", "url", example, "max_clicks", "0"},
		{"/-/", "shorten", "url", example, "max_clicks", "many"},
		{"/-/", "shorten", "url", example, "rules[0].url", example, "rules[0].percent", "0"},
		{"/-/", "shorten", "url", example, "rules[0].url", example, "rules[0].percent", "NaN"},
		{"/-/", "shorten", "url", example, "rules[0].url", example, "rules[0].systems", "BeOS"},
		{"/-/links/taken/edit", "edit", "title", "T", "expires_at", "2040-01-01T00:00", "starts_at", "2090-01-01T00:00"},
		{"/-/boards", "create", "name", "new", "period", "week", "zone", "Mars"},
		{"/-/boards/daily", "score", "member", "amy", "value", "1.5"},
		{"/-/boards/daily/settings", "edit", "public", "on", "grace", "soon"},
		{"/-/keys", "create", "name", "K", "quota.creates", "-1"},
		{"/-/users", "invite", "name", "N", "email", amy},
		{"/-/groups", "join", "group", "staff", "email", zed},
	} {
		fields := c[2:]
		r := v.change(c[0], c[1], fields...)
		testkit.Same(t, fmt.Sprint(c), []any{r.status / 100, r.invalidFields()}, []any{4, fields[len(fields)-2]})
		for i := 0; i < len(fields); i += 2 {
			testkit.Same(t, fields[i], r.form(c[1]).Get(fields[i]), fields[i+1])
		}
	}
	testkit.Same(t, "dates in the wrong order", v.see("/-/stats?from=2030-05-02&to=2030-05-01").invalidFields(), "from")
}

func TestEditingChangesOnlyWhatWasChanged(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t), "--domains=b.example").viewer(amy, "admin")
	v.clock.Advance(1500 * time.Millisecond)
	const page = "/-/links/%EA%B5%AC%EA%B8%80/edit"
	want := v.shorten(client.NewLink{
		URL: "example.com/?utm_source=a%20b&x=%2f", Alias: "구글", Title: "two\nlines", Tags: []string{`a, "b"`, "c"},
		Password: "p", Visibility: "private",
		MaxClicks: client.Set[int64](1 << 53), Rules: []client.Rule{{URL: example, Percent: 0.01, Languages: []string{"es"}}},
	})
	testkit.Same(t, "saving", v.change(page, "edit").status, 303)
	testkit.Same(t, "the link", v.link("구글"), want)

	v.change(page, "edit", "tags", v.see(page).form("edit").Get("tags")+", d", "utm_source", "", "utm_medium", "é",
		"no_password", "on", "visibility", "public",
		"max_clicks", "", "tz", "Asia/Kathmandu", "expires_at", "2031-01-01T05:45",
		"rules[0].url", "", "rules[0].percent", "", "rules[0].languages", "")
	want.Tags, want.URL, want.HasPassword, want.Visibility = append(want.Tags,
		"d"), "https://example.com/?x=%2f&utm_medium=%C3%A9", false, "public"
	want.Renews = false
	want.MaxClicks, want.ClicksLeft, want.Rules, want.ExpiresAt = nil, nil, []client.Rule{}, new(time.Date(2031, 1, 1, 0,
		0, 0, 0, time.UTC))
	testkit.Same(t, "the link", v.link("구글"), want)
	testkit.Same(t, "from an older page",
		[]any{v.change(page, "edit", "version", "1", "title", "lost").status, v.link("구글").Title}, []any{409, want.Title})

	v.change(page, "edit", "never", "on")
	testkit.Same(t, "never, and then no date",
		[]any{v.link("구글").ExpiresAt == nil, v.change(page, "edit", "never", unticked).invalidFields()},
		[]any{true, "expires_at"})
	made := v.change("/-/", "shorten", "url", example, "alias", "구글", "domain", "b.example")
	testkit.Same(t, "on another domain", v.see(made.header.Get("Location")).secret(),
		"https://b.example/%EA%B5%AC%EA%B8%80")
}

func TestANewDestinationKeepsItsCampaign(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t), "--default-ttl=0").viewer(amy, "admin")
	v.change("/-/", "shorten", "url", "example.com/a", "alias", "a", "utm_source", "news")
	const spelled = "https://example.com/c?utm_term=a%20b&v=1&utm_source=x%2fy&utm_medium=&utm_content=1&utm_content=2#top"
	for _, step := range [][3]string{
		{"url", "https://example.com/b", "https://example.com/b?utm_source=news"},
		{"url", "https://example.com/c?utm_source=x", "https://example.com/c?utm_source=x"},
		{"utm_source", "", "https://example.com/c"},
		{"url", spelled, spelled},
		{"title", "T", spelled},
		{"url", "https://example.com/c?v=2&utm_medium=&utm_content=1&utm_content=2#top", strings.Replace(spelled, "v=1",
			"v=2", 1)},
	} {
		v.change("/-/links/a/edit", "edit", step[0], step[1])
		testkit.Same(t, step[1], v.link("a").URL, step[2])
	}
	testkit.Same(t, "the last link, beside a refusal", v.change("/-/?made=a", "shorten", "url", "data:,").secret(), "")
}

func TestAFormOutlastsItsSignIn(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	v := s.viewer(amy, "member")
	kept := (&viewer{s, "ended"}).post("/-/", "do", "shorten", "url", example, "alias", "late")
	testkit.Same(t, "the answer", kept.status, 401)
	s.send(http.MethodPost, "/-/", kept.form("shorten").Encode(), "Content-Type", "application/x-www-form-urlencoded",
		"Cookie", v.cookie)
	leadsTo(t, s.visit("/late"), example)
}

func TestActionsOnSeveralLinks(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t), "--base-url=https://example.org/s").viewer(amy, "member")
	for _, alias := range []string{"a", "b"} {
		v.shorten(client.NewLink{URL: example, Alias: alias, ExpiresIn: "3d", Tags: []string{"Old"}})
	}
	both := func(change string, more ...string) reply {
		return v.post("/-/?q=a", append([]string{"do", "bulk", "change", change, "link", "/a", "link", "/b"}, more...)...)
	}
	testkit.Contains(t, v.see("/-/").body, `class="link expiring"`, "in 3 days", `href="/s/-/links/a/edit"`,
		`src="/s/-/assets/`)
	v.shorten(client.NewLink{URL: example, Alias: "lasting"})
	testkit.Same(t, "those that expire soon", strings.Count(v.see("/-/?state=expiring&tag=").body, `<li class="link`), 2)
	testkit.Contains(t, v.see("/-/links/a/qr").body, "4 Jun 2030, 12:00", "Remove the expiry")
	testkit.Same(t, "the way back", both("tag", "tag", "new").header.Get("Location"), "/s/-/?q=a")
	both("untag", "tag", "old")
	both("disable")
	testkit.Same(t, "changed", []any{v.link("b").Tags, v.link("b").State, both("tag").invalidFields()},
		[]any{[]string{"new"}, "disabled", "tag"})
	testkit.Contains(t, v.visit("/-/", "Cookie", v.cookie+"; "+both("enable", "link", "/gone").cookie()).body,
		"Turned on 2 links. 1 link could not be changed, such as gone: There is no such link.")

	v.clock.Advance(4 * duration.Day)
	v.post("/-/", "do", "revive", "link", "/a")
	testkit.Same(t, "revived", []any{*v.link("a").ExpiresAt, v.link("b").State},
		[]any{v.clock.Now().Add(2 * duration.Year), "expired"})
	both("keep")
	testkit.Contains(t, both("delete").body, "Delete 2 links?")
	testkit.Same(t, "unconfirmed, and confirmed",
		[]int{v.visit("/b").status, both("delete", "confirmed", "yes").status, v.visit("/b").status}, []int{302, 303, 404})
}

func TestTotalsAreHeldAgainstThePeriodBefore(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.shorten(client.NewLink{URL: example, Alias: "a"})
	// In Los Angeles: 05:00 and 22:00 on the first, and 05:00 on the second.
	for hours, clicks := range map[time.Duration]int{0: 4, 17: 10, 24: 5} {
		v.clock.Set(testkit.NewClock().Now().Add(hours * time.Hour))
		testkit.Race(clicks, func(int) int { return v.visit("/a", "User-Agent", person).status })
	}
	v.clock.Set(testkit.NewClock().Now().Add(25 * time.Hour))
	testkit.Eventually(t, "the clicks show", func() bool { return v.link("a").Clicks == 19 })
	text := func(query string) string {
		page := v.visit("/-/links/a?"+query, "Cookie", v.cookie+"; __Host-shortlist-zone=America/Los_Angeles").body
		return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " ")), " ")
	}
	testkit.Contains(t, text("range=today"), "Clicks 5 &#43;25% from 4", "Sun 2 Jun, 05:00: 5 clicks")
	testkit.Contains(t, text("from=2030-06-01&to=2030-06-01"), "Clicks 14 none before")
	testkit.Contains(t, text("from=2030-06-01&to=2030-06-01&tz=UTC"), "Clicks 4 none before")
}

func TestBoardPages(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "member")
	v.change("/-/boards", "create", "name", "laps", "period", "week", "operator", "best", "order", "asc")
	v.must("POST /boards/laps/events?wait=true",
		`{"events": [{"member": "a\n%b", "value": 3}, {"member": "zed", "value": 2}]}`)
	testkit.Same(t, "a ban", v.change("/-/boards/laps?member=a%0A%25b", "remove", "ban", "on", "confirmed", "yes").status,
		303)
	testkit.Contains(t, v.must("GET /boards/laps/bans", "").body, `"a\n%b"`)
	v.post("/-/boards/laps/settings", "do", "unban", "who", "a%0A%25b")
	testkit.Contains(t, v.must("GET /boards/laps/bans", "").body, `"items":[]`)

	v.clock.Advance(duration.Week)
	testkit.Contains(t, v.see("/-/boards/laps").body, "No scores yet", `?period=2030-W22" rel="prev"`)
	testkit.Contains(t, v.see("/-/boards/laps?period=2030-W22").body, "1 member · final", ">zed<",
		`/laps" rel="next"`)
	testkit.Contains(t, v.see("/-/boards/laps?period=soon").body, "The period must be current, previous")
	v.change("/-/boards/laps?period=previous&member=zed", "remove", "confirmed", "yes")
	testkit.Contains(t, v.see("/-/boards/laps?period=previous&member=zed").body, "has no score here")
	v.change("/-/boards/laps/settings", "delete", "confirmed", "yes")
	testkit.Same(t, "deleted", v.api(http.MethodGet, "/boards/laps", "").status, 404)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		v := s.viewer(amy, "admin")
		key := s.as(v.follow(v.change("/-/keys", "create", "name", "K", "scopes", "links:write", "quota.creates", "2",
			"quota.per", "1h")).secret())
		key.shorten(client.NewLink{URL: "evil.example", Alias: "bad"})
		testkit.Contains(t, v.see("/-/keys").body, `1 <span class="soft">of 2 links per hour`, "links:write")
		testkit.Contains(t, v.follow(v.change("/-/keys", "create", "name", "Y", "yourls", "on")).body,
			"/yourls-api.php -d signature=sl_")
		testkit.Contains(t, v.see("/-/keys").body, "YOURLS only")
		v.post("/-/keys", "do", "revoke", "id", fmt.Sprint(key.keyID()), "confirmed", "yes")
		testkit.Same(t, "a revoked key", key.create().status, 401)

		invitation := v.follow(v.change("/-/users", "invite", "email", zed, "groups", "staff")).secret()
		testkit.Contains(t, s.visit(strings.TrimPrefix(invitation, "https://sho.rt")).body, zed)
		v.change("/-/groups", "join", "group", "Staff", "email", amy)
		testkit.Contains(t, v.see("/-/groups").body, "2 members")
		v.post("/-/groups", "do", "leave", "group", "staff", "email", zed)
		testkit.Same(t, "zed among the staff", strings.Contains(v.see("/-/users?group=staff").body, zed), false)
		page := v.see("/-/users?email=" + zed).header.Get("Location")
		v.change(page, "edit", "disabled", "on")
		testkit.Same(t, "from before that", v.change(page, "edit", "version", "1", "disabled", unticked).status, 409)
		testkit.Contains(t, s.must("GET /users/"+zed, "").body, `"disabled":true`)
		v.change(page, "delete", "confirmed", "yes")
		testkit.Same(t, "a deleted user", v.see(page).status, 404)

		s.submit("/-/report", []string{"link", "bad", "reason", "spam"})
		testkit.Contains(t, v.see("/-/reports").body, "spam", "/-/blocklist?add=evil.example")
		v.post("/-/blocklist", "do", "block", "domains", "a.example\r\nevil.example, z.example")
		from := v.see("/-/blocklist?from=evil.example").body
		testkit.Same(t, "blocked", []any{
			s.visit("/bad").status, strings.Contains(from, ">a.example"), strings.Contains(from, ">evil.example"),
		}, []any{410, false, true})
		v.post("/-/blocklist", "do", "unblock", "domain", "evil.example")
		v.post("/-/reports", "do", "dismiss", "id", "1")
		testkit.Contains(t, v.see("/-/audit").body, "blocklist.remove", "report.dismiss")

		wrong := v.change("/-/account", "password", "current_password", "guess", "password", "another one")
		testkit.Same(t, "a wrong password", []any{wrong.invalidFields(), strings.Contains(wrong.body, "another one")},
			[]any{"current_password", false})
		fresh := v.change("/-/account", "password", "current_password", password, "password", "another one").cookie()
		testkit.Same(t, "the old sign-in and the new", []bool{s.signedIn(v.cookie), s.signedIn(fresh)}, []bool{false, true})
	})
}

func TestThePublicForm(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--anonymous", "--anonymous-limit=1")
	stranger := &viewer{s, ""}
	testkit.Same(t, "the way there", s.visit("/").header.Get("Location"), "-/new")
	testkit.Same(t, "a bad URL", stranger.change("/-/new", "shorten", "url", "data:,").invalidFields(), "url")
	short := stranger.follow(stranger.change("/-/new", "shorten", "url", example)).secret()
	leadsTo(t, s.visit(strings.TrimPrefix(short, "https://sho.rt")), example)
	again := stranger.change("/-/new", "shorten", "url", example)
	testkit.Same(t, "past the limit", []any{again.status, again.form("shorten").Get("url")}, []any{429, example})
}

func TestTheReferenceHasEveryOperation(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	page := s.visit("/-/docs").body
	operations := regexp.MustCompile(`"operationId":"([^"]+)"`).FindAllStringSubmatch(s.visit("/api/v1/openapi.json").body,
		-1)
	testkit.Same(t, "operations", strings.Count(page, `class="method `), len(operations))
	pages := map[string]string{"": page}
	var check func(body string)
	check = func(body string) {
		for _, target := range regexp.MustCompile(`href="(\?show=[^#"]+)?#([^"]+)"`).FindAllStringSubmatch(body, -1) {
			if pages[target[1]] == "" {
				pages[target[1]] = s.visit("/-/docs" + target[1]).body
				check(pages[target[1]])
			}
			testkit.Contains(t, pages[target[1]], `id="`+target[2]+`"`)
		}
	}
	check(page)
	testkit.Contains(t, pages["?show=Links"], "The destination, up to 32 KiB", "#object-Link")
	testkit.Same(t, "a chapter that does not exist", s.visit("/-/docs?show=none").status, 404)
}
