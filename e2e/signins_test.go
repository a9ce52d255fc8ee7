package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// plantSession stores a session in SQLite, which spares a password's hash, and returns its ID.
func (s *server) plantSession(email string) string {
	id := account.SessionID(rand.Text())
	s.place.Exec(s.t, fmt.Sprintf(`INSERT INTO sessions (hash, user_id, expires_at)
		SELECT x'%s', id, %d FROM users WHERE email = '%s'`, id, s.clock.Now().Add(time.Hour).UnixMicro(), email))
	return id
}

func (s *server) amysSessions() []client.Session {
	s.t.Helper()
	sessions, err := s.Sessions(s.t.Context(), amy)
	testkit.OK(s.t, err)
	return sessions
}

func TestSignInsAreListedAndEnded(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		v, other, began := s.viewer(amy, "member"), s.viewer(zed, "member"), s.clock.Now()
		s.clock.Advance(time.Hour)
		laptop := s.submit("/-/sign-in", []string{"email", amy, "password", password}, "X-Forwarded-For", "192.0.2.7",
			"User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0").cookie()
		sessions, now := v.amysSessions(), s.clock.Now()
		testkit.Same(t, "the newest", sessions[0], client.Session{
			ID: sessions[0].ID, Method: "password", Browser: "Firefox", System: "Linux", Address: "192.0.2.7",
			CreatedAt: now, LastUsedAt: &now, ExpiresAt: now.Add(30 * duration.Day),
		})
		testkit.Same(t, "the other's last use", *sessions[1].LastUsedAt, began)
		shown := v.see("/-/sign-ins").body
		testkit.Contains(t, shown, "Firefox on Linux", "from 192.0.2.7", "This browser", sessions[0].ID)
		testkit.Same(t, "a button to end this one", strings.Contains(shown, sessions[1].ID), false)
		testkit.Same(t, "its last use after a page", *v.amysSessions()[1].LastUsedAt, now)

		refused(t, other.api(http.MethodDelete, "/users/"+zed+"/sessions/"+sessions[0].ID, ""), 404, "no such session")
		testkit.Same(t, "by another's form", other.post("/-/sign-ins", "do", "end", "session", sessions[0].ID).status, 404)
		testkit.Same(t, "an empty ID ends none", []any{v.EndSession(t.Context(), amy, "") != nil, s.signedIn(laptop)},
			[]any{true, true})
		testkit.OK(t, v.EndSession(t.Context(), amy, sessions[0].ID))
		testkit.Same(t, "after ending one", []bool{s.signedIn(laptop), s.signedIn(v.cookie)}, []bool{false, true})

		third := s.signIn(amy)
		testkit.Contains(t, v.follow(v.post("/-/sign-ins", "do", "end-others")).body, "signed out everywhere else")
		testkit.Same(t, "after ending the others", []bool{s.signedIn(third), s.signedIn(v.cookie), s.signedIn(other.cookie)},
			[]bool{false, true, true})
		testkit.Contains(t, s.must("GET /audit?action=user.sign_out", "").body, "session: "+sessions[0].ID, "all but")

		s.clock.Advance(30 * duration.Day)
		testkit.Same(t, "once all have expired", len(s.amysSessions()), 0)
	})
}

func TestASignInEndsOnEveryNode(t *testing.T) {
	t.Parallel()
	a := start(t, enginetest.Postgres(t))
	v, b := a.viewer(amy, "member"), a.join()
	testkit.Same(t, "before", b.signedIn(v.cookie), true)
	testkit.OK(t, v.EndSession(t.Context(), amy, v.amysSessions()[0].ID))
	testkit.Eventually(t, "the other node knows", func() bool { return !b.signedIn(v.cookie) })
}

func TestTheOperatorsLink(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--require-two-factor")
	local := s.as(s.localKey)
	refused(t, local.api(http.MethodPost, "/users/1/sign-in-link", ""), 409, "user add EMAIL --role admin")
	s.member(client.NewUser{Email: amy, Role: "admin", Password: password})
	s.member(client.NewUser{Email: zed})
	refused(t, local.api(http.MethodPost, "/users/"+zed+"/sign-in-link", ""), 409, "no administrator")
	refused(t, s.api(http.MethodPost, "/users/"+amy+"/sign-in-link", ""), 403, "own machine")

	newToken := func() string {
		link, err := local.NewSignInLink(t.Context(), amy)
		testkit.OK(t, err)
		return strings.TrimPrefix(link.URL, "https://sho.rt/-/operator?token=")
	}
	use := func(token string) reply { return s.submit("/-/operator", []string{"token", token}) }
	testkit.Same(t, "without the required factor", s.signedIn(use(newToken()).cookie()), true)

	s.plantSecondFactor(amy)
	token := newToken()
	testkit.Contains(t, s.visit("/-/operator?token="+token).body, amy)
	testkit.Same(t, "as a cookie", s.signedIn("__Host-shortlist="+token), false)
	testkit.Same(t, "four at once", testkit.Race(4, func(int) bool { return s.signedIn(use(token).cookie()) }),
		map[bool]int{true: 1, false: 3})
	_, waiting, _ := strings.Cut(s.signIn(amy), "=")
	testkit.Same(t, "with the token of a sign-in that waits for a code", use(waiting).status, 404)
	token = newToken()
	s.clock.Advance(10 * time.Minute)
	testkit.Same(t, "too late", use(token).status, 404)
	testkit.Contains(t, s.must("GET /audit", "").body, "user.sign_in_link", "method: operator")
}
