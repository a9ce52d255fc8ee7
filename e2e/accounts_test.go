package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

const amy, zed = "amy@example.com", "zed@example.com"

func TestTheFirstAdministratorInheritsTheFirstKey(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "early"})
		refused(t, s.member(client.NewUser{Email: zed}).api(http.MethodGet, "/links/early", ""), 404, "no such link")
		ids := testkit.Race(4, func(i int) bool {
			u, err := s.CreateUser(t.Context(), client.NewUser{Email: fmt.Sprint("Admin", i, "@Example.com"), Role: "admin"})
			return err == nil && u.ID == 1
		})
		testkit.Same(t, "founders among four", ids, map[bool]int{true: 1, false: 3})
		me, err := s.Me(t.Context())
		testkit.OK(t, err)
		testkit.Contains(t, me.Email, "admin", "@example.com")
		testkit.Contains(t, s.withKey(client.NewKey{User: me.Email}).must("GET /links", "").body, "early")
		refused(t, s.api(http.MethodPost, "/users", `{"email": "ZED@example.com"}`), 409, "has an account already")
	})
}

func TestALaterAdministratorInheritsNothing(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: amy})
	s.must("PATCH /users/"+amy, `{"role": "admin"}`)
	testkit.Contains(t, s.must("POST /users", `{"email": "`+zed+`", "role": "admin"}`).body, `"id":3,`)
}

func TestInvitationsSignInsAndResets(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		made, err := s.CreateUser(t.Context(), client.NewUser{Email: amy})
		testkit.OK(t, err)
		_, token, _ := strings.Cut(made.Invitation.URL, "https://sho.rt/-/reset?token=")
		use := func(token, password string) reply {
			return s.submit("/-/reset", []string{"token", token, "password", password})
		}
		testkit.Same(t, "without a password", s.submit("/-/sign-in", []string{"email", amy, "password", ""}).status, 401)
		testkit.Contains(t, s.visit("/-/reset?token="+token).body, amy)
		testkit.Contains(t, use(token, "short").body, "at least 8 characters.", `aria-invalid="true"`)
		accepted := use(token, password)
		testkit.Contains(t, accepted.header.Get("Set-Cookie"), "__Host-shortlist=", "HttpOnly", "Secure", "SameSite=Lax")
		testkit.Same(t, "once, and twice", []any{s.signedIn(accepted.cookie()), use(token, password).status},
			[]any{true, 404})

		second, third := s.signIn("AMY@example.com "), s.signIn(amy)
		s.submit("/-/account", []string{"do", "sign-out"}, "Cookie", second)
		testkit.Same(t, "after one signs out", []bool{s.signedIn(second), s.signedIn(third)}, []bool{false, true})
		for _, want := range []int{2, 0} {
			ended, err := s.EndSessions(t.Context(), amy)
			testkit.Same(t, "the sessions that were ended", []any{ended, err}, []any{&want, nil})
		}
		testkit.Same(t, "after all are revoked", s.signedIn(third), false)

		old := s.signIn(amy)
		reset := func() string {
			link, err := s.ResetPassword(t.Context(), amy)
			testkit.OK(t, err)
			return link.URL[strings.Index(link.URL, "=")+1:]
		}
		replaced, expired := reset(), reset()
		s.clock.Advance(duration.Day)
		testkit.Same(t, "old links", []int{use(replaced, password).status, use(expired, password).status}, []int{404, 404})
		misdirected := reset()
		s.must("PATCH /users/"+amy, `{"email": "`+zed+`"}`)
		s.must("PATCH /users/"+zed, `{"email": "`+amy+`"}`)
		testkit.Same(t, "a link from before a change of email", use(misdirected, password).status, 404)
		fresh := use(reset(), password).cookie()
		testkit.Same(t, "after a reset", []bool{s.signedIn(old), s.signedIn(fresh)}, []bool{false, true})
		u, err := s.User(t.Context(), amy)
		testkit.Same(t, "the last sign-in", []any{*u.LastSignInAt, err}, []any{s.clock.Now(), nil})
		s.clock.Advance(30 * duration.Day)
		testkit.Same(t, "after 30 days", s.signedIn(fresh), false)
		testkit.Same(t, "hashes", s.place.Count(t, "users WHERE password_hash LIKE '$argon2id$v=19$m=19456,t=2,p=1$%'"), 1)
	})
}

func TestFormsStayOnTheirOwnSite(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=https://example.org/s")
	s.member(client.NewUser{Email: amy, Password: password})
	form := []string{"email", amy, "password", password}
	for next, want := range map[string]string{
		"/x?a=é\r\n": "/s/x?a=%C3%A9%0D%0A", "//evil.example": "/s/-/", `/\evil.example`: "/s/-/",
		"https://evil.example": "/s/-/",
	} {
		testkit.Same(t, next, s.submit("/-/sign-in", append(form, "next", next)).header.Get("Location"), want)
	}
	for header, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://evil.example"} {
		r := s.submit("/-/sign-in", form, header, value)
		testkit.Same(t, header, []any{r.status, r.cookie()}, []any{403, ""})
	}
	cookie := s.signIn(amy)
	refused(t, s.send(http.MethodGet, "/api/v1/me", "", "Cookie", cookie), 401, "API key")
	testkit.Same(t, "signed in after a GET",
		[]any{s.visit("/-/account?do=sign-out", "Cookie", cookie).status, s.signedIn(cookie)}, []any{200, true})
	testkit.Contains(t, s.submit("/-/sign-in", []string{"email", `"><script>`}).body, `value="&#34;&gt;&lt;script&gt;"`)
}

func TestStrangersGetInOnlyWhereTheOperatorSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	signUp := func(email string) reply {
		return s.submit("/-/sign-up", []string{"email", email, "name", "Amy", "password", password, "role", "admin"})
	}
	anonymous := func(from, body string) reply {
		return s.send(http.MethodPost, "/api/v1/links", body, "X-Forwarded-For", from)
	}
	const plain = `{"url": "example.com"}`
	testkit.Same(t, "by default",
		[]int{signUp(amy).status, s.visit("/-/sign-up").status, anonymous(british, plain).status}, []int{403, 403, 401})

	s = s.restart("--sign-up", "--anonymous", "--anonymous-limit=2", "--metrics-key=scraper")
	cookie := signUp(amy).cookie()
	v := &viewer{s, cookie}
	key := s.as(v.follow(v.post("/-/keys", "do", "create", "name", "mine")).secret())
	testkit.Contains(t, key.must("GET /me", "").body, `"role":"member"`)
	testkit.Same(t, "a taken email", signUp(amy).status, 409)

	refused(t, anonymous(british, `{"url": "example.com", "alias": "mine"}`), 401, "only url, title")
	refused(t, anonymous(british, `{"url": "data:,"}`), 422, "url")
	testkit.Same(t, "one address", testkit.Race(5, func(int) int {
		return anonymous(british, plain).status
	}), map[int]int{201: 2, 429: 3})
	testkit.Same(t, "its wait, and another address",
		[]any{anonymous(british, plain).header.Get("Retry-After"), anonymous(swedish, plain).status}, []any{"1800", 201})
	testkit.Same(t, "what the administrator sees",
		len(decode[client.LinkPage](t, s.must("GET /links?tag=anonymous", ""), 200).Items), 3)

	testkit.Same(t, "its reuse of that URL", s.shorten(client.NewLink{URL: "example.com", Reuse: true}).Tags, []string{})
	refused(t, s.as("").create(), 401, "Bearer KEY") // as from an empty variable

	for secret, want := range map[string]int{"": 401, key.key: 403, "scraper": 200, adminKey: 200} {
		testkit.Same(t, "metrics for "+secret, s.visit("/-/metrics", "Authorization", "Bearer "+secret).status, want)
	}
	testkit.Same(t, "public metrics", s.restart("--public-metrics").visit("/-/metrics").status, 200)
}

func TestWrongSignInsAreThrottled(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: amy, Password: password})
	try := func(email, password, from string) int {
		return s.submit("/-/sign-in", []string{"email", email, "password", password}, "X-Forwarded-For", from).status
	}
	for _, email := range []string{amy, "stranger@example.com"} {
		got := testkit.Race(40, func(int) int { return try(email, "guess", "2001:db8::1") })
		if got[401] < 10 || got[401] > 13 || got[401]+got[429] != 40 { // those being hashed at the same time get through
			t.Errorf("%s: %v", email, got)
		}
	}
	testkit.Same(t, "the right one, from there and elsewhere",
		[]int{try(amy, password, "2001:db8::2"), try(amy, password, swedish)}, []int{429, 303})
	s.clock.Advance(time.Minute)
	testkit.Same(t, "a minute later", try(amy, password, "2001:db8::2"), 303)
}

func TestAMemberChangesOnlyTheirOwnNameAndPassword(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	member, cookie := s.member(client.NewUser{Email: amy, Password: password}), s.signIn(amy)
	for _, patch := range []string{
		`{"role": "admin"}`, `{"groups": ["board"]}`, `{"email": "ceo@example.com"}`, `{"disabled": false}`,
	} {
		refused(t, member.api(http.MethodPatch, "/users/"+amy, patch), 403, "only an administrator")
	}
	refused(t, member.api(http.MethodPatch, "/users/"+amy, `{"name": "Lost", "password": "a new one"}`), 403,
		"current_password")
	testkit.Same(t, "after refusals",
		[]bool{s.signedIn(cookie), strings.Contains(member.must("GET /me", "").body, "Lost")}, []bool{true, false})
	member.must("PATCH /users/"+amy, `{"password": "a new one", "current_password": "`+password+`"}`)
	testkit.Same(t, "the old sign-in", s.signedIn(cookie), false)
}

func TestDisablingAndDeletingAUser(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		leaver, heir := s.member(client.NewUser{Email: amy, Password: password}), s.member(client.NewUser{Email: zed})
		cookie := s.signIn(amy)
		leaver.shorten(client.NewLink{URL: example, Alias: "hers", Tags: []string{"t"}})
		_, err := leaver.CreateLinks(t.Context(), slices.Repeat([]client.NewLink{{URL: example}}, 250))
		testkit.OK(t, err)
		leaver.board(client.NewBoard{Name: "hers"})
		s.visit("/hers", "User-Agent", firefox)
		s.stats("hers", 1, client.StatsQuery{})

		s.must("PATCH /users/"+amy, `{"disabled": true}`)
		refused(t, leaver.api(http.MethodGet, "/me", ""), 401, "disabled")
		testkit.Same(t, "while disabled", []any{
			s.signedIn(cookie), s.visit("/hers").status,
			s.submit("/-/sign-in", []string{"email", amy, "password", password}).status,
		}, []any{false, 410, 401})
		testkit.Contains(t, s.must(map[bool]string{
			true: "GET /links?state=disabled&q=hers", false: "GET /links?tag=t",
		}[s.canSearch()]+"&user="+amy, "").body, `"disabled_by":"account"`)
		s.must("PATCH /users/"+amy, `{"disabled": false}`)
		leadsTo(t, s.visit("/hers"), example)

		refused(t, s.api(http.MethodDelete, "/users/"+amy, ""), 422, "transfer_to: is required")
		refused(t, s.api(http.MethodDelete, "/users/"+amy+"?transfer_to="+amy, ""), 422, "transfer_to")
		leaver.must("GET /me", "")
		s.must("DELETE /users/"+amy+"?transfer_to="+zed, "")
		refused(t, leaver.api(http.MethodGet, "/me", ""), 401, "not known")
		leadsTo(t, s.visit("/hers"), example)
		for _, request := range []string{"GET /links?tag=t", "GET /boards"} {
			testkit.Contains(t, heir.must(request, "").body, `"hers"`)
		}
		if s.canSearch() {
			testkit.Contains(t, heir.must("GET /links?sort=clicks&limit=1", "").body, `"hers"`)
		}
		testkit.Same(t, "the heir's links",
			len(decode[client.LinkPage](t, heir.must("GET /links?limit=1000", ""), 200).Items), 251)
		s.member(client.NewUser{Email: amy})
		s.must("DELETE /users/"+amy, "") // who owns nothing
	})
}

func TestTheAuditLogSaysWhoChangedWhat(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		member := s.member(client.NewUser{Email: amy, Password: password})
		member.shorten(client.NewLink{URL: "a.example", Alias: "l"})
		member.must("PATCH /links/l", `{"url": "b.example", "password": "open sesame"}`)
		s.must("DELETE /links/l", "")
		member.must("POST /boards", `{"name": "b"}`)
		member.must("DELETE /boards/b/members/%00x?ban=true", "")
		var log []string
		for e, err := range s.Audit(t.Context()) {
			testkit.OK(t, err)
			log = append(log, fmt.Sprintf("%s/%d %s %s (%s)", e.User, *e.KeyID, e.Action,
				strings.Replace(e.Subject, member.key[:7], "KEY", 1), e.Details))
		}
		testkit.Same(t, "the log", log, []string{
			amy + `/2 board.ban b (member: \0x)`,
			amy + "/2 board.create b (public: false)",
			"/1 link.delete https://sho.rt/l (url: https://b.example; created_at: 2030-06-01T12:00:00Z; by key: 2)",
			amy + "/2 link.edit https://sho.rt/l (url: https://b.example; was: https://a.example; has_password: true)",
			"/1 key.create KEY… of " + amy + " ()",
			"/1 user.create " + amy + " (email: " + amy + "; administrator: false; password: set)",
		})
		s.clock.Advance(2*duration.Year + time.Second)
		s = s.restart()
		testkit.Eventually(t, "old entries are dropped", func() bool { return s.place.Count(t, "audit") == 0 })
	})
}
