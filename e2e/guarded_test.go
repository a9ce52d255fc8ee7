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

const hidden = "https://hidden.example/plans"

// seesOther checks that r is a 303 to hidden.
func seesOther(t *testing.T, r reply) {
	t.Helper()
	testkit.Same(t, "the redirect", []any{r.status, r.header.Get("Location"), r.header.Get("Cache-Control")},
		[]any{303, hidden, "no-store"})
}

func TestAPrivateLinkIsForThoseWhoAreNamed(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		owner, guest := s.member(client.NewUser{Email: amy}), s.member(client.NewUser{Email: zed, Password: password})
		team := s.member(client.NewUser{Email: "team@example.com", Groups: []string{"Design"}})
		owner.shorten(client.NewLink{
			URL: hidden, Alias: "plan", Domain: "b.example", ForwardQuery: true, RedirectStatus: 301,
			Allow: client.Allow{Users: []string{zed}, Groups: []string{"design"}},
		})
		visit := func(headers ...string) reply { return s.visit("/plan?a=1", append(headers, "Host", "b.example")...) }
		statuses := func(callers ...*server) (got []int) {
			for _, c := range callers {
				got = append(got, visit("Authorization", "Bearer "+c.key).status)
			}
			return got
		}
		poster := s.withKey(client.NewKey{User: amy, Scopes: []string{"scores:write"}})
		testkit.Same(t, "by key", statuses(owner, guest, team, s, poster, s.as("wrong")), []int{302, 302, 302, 403, 403, 401})

		asked := visit()
		testkit.Contains(t, asked.body, `action="/-/sign-in"`, `name="next" value="/plan?a=1"`)
		back := s.submit("/-/sign-in", []string{"email", zed, "password", password, "next", "/plan?a=1"}, "Host", "b.example")
		testkit.Same(t, "the way in, and back", []any{asked.status, back.header.Get("Location")}, []any{401, "/plan?a=1"})
		leadsTo(t, visit("Cookie", "theme=dark; "+back.cookie()), hidden+"?a=1")

		s.must("PATCH /users/"+zed, `{"email": "renamed@example.com"}`)
		impostor := s.member(client.NewUser{Email: zed})
		testkit.Contains(t, owner.must("GET /links/plan?domain=b.example", "").body,
			`"allow":{"users":["renamed@example.com"],"groups":["design"]}`)
		testkit.Same(t, "after a change of email", statuses(guest, impostor), []int{302, 403})
		owner.must("PATCH /links/plan?domain=b.example", `{"allow": {"users": null}}`)
		testkit.Same(t, "without the user", []any{visit("Cookie", back.cookie()).status, statuses(team)},
			[]any{403, []int{302}})
		s.must("PATCH /users/team@example.com", `{"groups": []}`)
		testkit.Same(t, "out of the group", statuses(team, owner), []int{403, 302})
		owner.must("PATCH /links/plan?domain=b.example", `{"visibility": "public"}`)
		testkit.Same(t, "once public", visit().status, 301)
	}, "--domains=b.example")
}

func TestAPasswordLink(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: hidden, Alias: "p", Password: "sésame", RedirectStatus: 307})
		try := func(password, from string) reply {
			return s.submit("/p", []string{"password", password}, "X-Forwarded-For", from)
		}
		testkit.Same(t, "without it", []int{
			s.visit("/p").status, s.visit("/p?password=s%C3%A9same").status, s.submit("/p", nil).status,
		}, []int{401, 401, 401})
		seesOther(t, try("se\u0301same", british))
		for range 10 {
			testkit.Contains(t, try("guess", british).body, "password is wrong")
		}
		throttled := try("sésame", british)
		testkit.Same(t, "after ten guesses",
			[]any{throttled.status, throttled.header.Get("Retry-After"), try("sésame", swedish).status}, []any{429, "60", 303})
		testkit.Same(t, "a long form", s.submit("/p", []string{"password", strings.Repeat("x", 5000)}).status, 400)

		s.must("PATCH /links/p", `{"password": "another"}`)
		testkit.Same(t, "the old one", try("sésame", swedish).status, 401)
		testkit.Contains(t, s.must("PATCH /links/p", `{"password": null}`).body, `"has_password":false`)
		testkit.Same(t, "without one", s.visit("/p").status, 307)
	})
}

func TestMaxClicksIsExact(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: hidden, Alias: "ten", MaxClicks: client.Set[int64](10)})
		race := func() map[int]int {
			return testkit.Race(200, func(int) int { return s.visit("/ten", "User-Agent", firefox).status })
		}
		testkit.Same(t, "200 at once", race(), map[int]int{302: 10, 410: 190})
		testkit.Contains(t, s.must("GET /links", "").body, `"state":"exhausted"`, `"clicks_left":0`)
		if s.canSearch() {
			testkit.Contains(t, s.must("GET /links?state=exhausted", "").body, `"ten"`)
			testkit.Contains(t, s.must("GET /links?state=active", "").body, `"items":[]`)
		}
		testkit.Same(t, "clicks", s.stats("ten", 10, client.StatsQuery{}).Clicks, 10)

		s = s.restart()
		s.must("PATCH /links/ten", `{"max_clicks": 13}`)
		testkit.Same(t, "three more", race(), map[int]int{302: 3, 410: 197})
		s.must("DELETE /links/ten", "")
		s.shorten(client.NewLink{URL: hidden, Alias: "ten", MaxClicks: client.Set[int64](2)})
		testkit.Same(t, "its namesake", race(), map[int]int{302: 2, 410: 198})
	})
}

func TestAProtectedDestinationLeaksNowhere(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	other := s.member(client.NewUser{Email: zed})
	rules := []client.Rule{{URL: hidden + "/de", Percent: 50}}
	for alias, l := range map[string]client.NewLink{
		"private": {Visibility: "private"}, "password": {Password: "x"}, "once": {MaxClicks: client.Set[int64](1)},
	} {
		l.URL, l.Alias, l.Rules, l.RedirectStatus = hidden, alias, rules, 308
		s.shorten(l)
		replies := []reply{
			s.send(http.MethodHead, "/"+alias, "", "User-Agent", firefox), s.visit("/"+alias+"+", "User-Agent", firefox),
			s.visit("/"+alias, "User-Agent", mastodon), s.visit("/"+alias, "User-Agent", ""),
			s.visit("/"+alias, "User-Agent", firefox, "Sec-Purpose", "prefetch"),
			s.send(http.MethodPut, "/"+alias, "x"), s.send(http.MethodOptions, "/"+alias, ""), s.submit("/"+alias+"+", nil),
			s.submit("/-/report", []string{"link", alias, "reason", "curious"}),
			other.api(http.MethodGet, "/links/"+alias, ""), other.api(http.MethodGet, "/links/"+alias+"/qr", ""),
			other.api(http.MethodGet, "/links/"+alias+"/stats", ""),
			other.api(http.MethodGet, "/trending", ""),
			other.api(http.MethodPost, "/links", `{"url": "example.com", "alias": "`+alias+`", "reuse": true}`),
		}
		for i, r := range replies {
			if strings.Contains(fmt.Sprint(r), "hidden.example") || r.header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s, request %d: %v", alias, i, r)
			}
		}
	}
	writer := s.withKey(client.NewKey{Scopes: []string{"links:write"}})
	refused(t, writer.api(http.MethodPatch, "/links/private", "{}"), 403, "links:read")
	writer.create("Idempotency-Key", "k")
	refused(t, writer.api(http.MethodPost, "/links", `{"url": "example.com", "password": "x"}`, "Idempotency-Key", "k"),
		422, "different request")

	page := s.visit("/once", "User-Agent", mastodon)
	testkit.Contains(t, fmt.Sprint(page.status, page.body), "200", `<form method="post" action="/once">`)
	continued := s.submit("/once", nil)
	testkit.Same(t, "its button, twice", []any{
		continued.status, strings.HasPrefix(continued.header.Get("Location"), hidden), s.submit("/once", nil).status,
	}, []any{303, true, 410})

	// Reuse gives neither a protected link for a public one, nor the other way round.
	public := s.shorten(client.NewLink{URL: hidden, Reuse: true})
	guarded := s.shorten(client.NewLink{URL: hidden, Reuse: true, Password: "x"})
	testkit.Same(t, "reused", []any{len(public.Code), public.Visibility, public.HasPassword, guarded.HasPassword},
		[]any{7, "public", false, true})
	s.must("PATCH /links/"+public.Code, `{"visibility": "private"}`)
	testkit.Same(t, "a cached link that is made private", s.visit("/"+public.Code).status, 401)
}

func TestWithoutTheStoreOnlyPublicLinksOpen(t *testing.T) {
	t.Parallel()
	place, cable := enginetest.Postgres(t).Cabled(t)
	s := start(t, place)
	for alias, l := range map[string]client.NewLink{
		"a": {Visibility: "private"}, "b": {Password: "x"}, "c": {MaxClicks: client.Set[int64](9)},
		"d": {Rules: []client.Rule{{URL: example, Percent: 100}}},
	} {
		l.URL, l.Alias = hidden, alias
		s.shorten(l)
	}
	cable.Pull()
	defer cable.Plug()
	var got []int
	for _, code := range []string{"/a", "/b", "/c", "/d"} {
		got = append(got, s.visit(code, "User-Agent", firefox, "Authorization", "Bearer "+adminKey).status)
	}
	testkit.Same(t, "visits", got, []int{503, 503, 503, 302})
}

func TestRulesAndTheirClicks(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: "https://rest.example", Alias: "r", ForwardQuery: true})
		s.visit("/r", "User-Agent", firefox)
		s.must("PATCH /links/r", `{"rules": [
			{"url": "https://se-phone.example", "countries": ["se"], "devices": ["mobile", "tablet"]},
			{"url": "https://ios.example", "systems": ["ios"]},
			{"url": "https://spañ.example", "languages": ["es", "pt-BR"]}]}`)
		const spanish = "https://xn--spa-9ma.example"
		for _, c := range [][4]string{
			{weChat, swedish, "es", "https://se-phone.example"},
			{weChat, british, "", "https://ios.example"},
			{firefox, swedish, "", "https://rest.example"},
			{firefox, british, "es-ES,en;q=0.9", spanish},
			{firefox, british, "en;q=0.5, PT-br", spanish},
			{firefox, british, "en,es;q=0.9", "https://rest.example"},
			{firefox, british, "pt", "https://rest.example"},
			{firefox, british, "est", "https://rest.example"},
		} {
			leadsTo(t, s.visit("/r?q", "User-Agent", c[0], "X-Forwarded-For", c[1], "Accept-Language", c[2]), c[3]+"?q")
		}
		// In another place, and with the same clicks.
		s.must("PATCH /links/r", `{"rules": [{"url": "https://ios.example", "percent": 100}]}`)
		s.visit("/r", "User-Agent", firefox)
		want := "[{https://rest.example 4} {https://ios.example 2} {https://spañ.example 2} {https://se-phone.example 1} " +
			"{(other) 1}]"
		testkit.Eventually(t, "the clicks are counted", func() bool {
			return fmt.Sprint(s.stats("r", 10, client.StatsQuery{}).Destinations) == want
		})
		testkit.Same(t, "under a filter", fmt.Sprint(s.stats("r", 10, client.StatsQuery{Country: "SE"}).Destinations),
			"[{https://rest.example 1} {https://se-phone.example 1}]")
		testkit.Contains(t, s.must("GET /stats", "").body, `"clicks":10,`)
		testkit.Contains(t, s.must("GET /trending", "").body, `[{"rank":1,"clicks":10,`)
		s.must("DELETE /links/r?erase=true", "")
		testkit.Eventually(t, "its roll-ups are deleted", func() bool {
			return s.place.CountEither(t, "click_heads WHERE subject > 0", "heads WHERE subject > 0") == 0
		})
	})
}

func TestASplitIsFairAndSteady(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: "c.example", Alias: "ab", Rules: []client.Rule{
		{URL: "never.example", Countries: []string{"AQ"}, Percent: 90},
		{URL: "a.example", Percent: 50},
		{URL: "b.example", Percent: 30},
	}})
	visitors := func() (got []string) {
		for i := range 2000 {
			got = append(got, s.visit("/ab", "User-Agent", firefox, "X-Forwarded-For",
				fmt.Sprintf("10.0.%d.%d", i/250, i%250)).header.Get("Location"))
		}
		return got
	}
	first := visitors()
	for host, want := range map[string]int{"/a.": 1000, "/b.": 600, "/c.": 400} {
		if got := strings.Count(fmt.Sprint(first), host); got < want-130 || got > want+130 { // six deviations
			t.Errorf("%d went to %s", got, host)
		}
	}
	s.clock.Advance(48 * time.Hour)
	s = s.restart()
	testkit.Same(t, "another day", visitors(), first)
}

func TestOnlyAddingANameMakesALinkPrivate(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: amy})
	s.member(client.NewUser{Email: zed})
	s.shorten(client.NewLink{
		URL: hidden, Alias: "x", Allow: client.Allow{Users: []string{amy, zed}, Groups: []string{"a", "b"}},
	})
	for _, step := range [][2]string{
		{`{"visibility": "public"}`, "public"},
		{`{"allow": {"users": ["` + amy + `"]}}`, "public"},
		{`{"allow": {"groups": ["B"]}, "visibility": "public"}`, "public"},
		{`{"allow": {"groups": ["c"]}}`, "private"},
		{`{"visibility": "public"}`, "public"},
		{`{"allow": {"users": ["` + zed + `"]}}`, "private"},
	} {
		testkit.Contains(t, s.must("PATCH /links/x", step[0]).body, `"visibility":"`+step[1])
	}
}
