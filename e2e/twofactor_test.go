package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

const (
	appSecret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	setUpPage = "/-/two-factor/set-up"
)

var recoveryCodePattern = regexp.MustCompile(`[a-z2-7]{4}(-[a-z2-7]{4}){3}\b`)

// nextCode waits for an app with this secret to show a new code.
func (s *server) nextCode(secret string) string {
	s.clock.Advance(30 * time.Second)
	code, err := totp.GenerateCode(secret, s.clock.Now())
	testkit.OK(s.t, err)
	return code
}

// plantSecondFactor stores a factor with appSecret, for a user who need not be signed in.
func (s *server) plantSecondFactor(email string) {
	s.place.Exec(s.t, fmt.Sprintf(`INSERT INTO second_factors SELECT id, 1, '%s', 0, '', 0, NULL
		FROM users WHERE email = '%s'`, appSecret, email))
}

// setUpApp sets up a second factor by its page, and returns its secret and the page with its recovery codes.
func (v *viewer) setUpApp(target string, proof ...string) (secret string, shown reply) {
	v.t.Helper()
	secret = v.see(target).form("set-up").Get("secret")
	form := append([]string{"do", "set-up", "secret", secret, "new_otp", v.nextCode(secret)}, proof...)
	return secret, v.follow(v.post(target, form...))
}

func (r reply) recoveryCodes() []string {
	_, rest, _ := strings.Cut(r.body, "<pre>")
	codes, _, _ := strings.Cut(rest, "</pre>")
	return recoveryCodePattern.FindAllString(codes, -1)
}

// giveCode takes the second step of a sign-in, given the cookie from the first.
func (s *server) giveCode(pending, code string) reply {
	return s.submit("/-/sign-in/code", []string{"otp", code}, "Cookie", pending)
}

func TestASecondFactorFromSetUpToTurningOff(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		v := s.viewer(amy, "member")
		elsewhere := s.signIn(amy)
		hasOne := func() bool { return decode[client.Me](t, v.must("GET /me", ""), 200).TwoFactor }
		page := v.see(setUpPage)
		secret := page.form("set-up").Get("secret")
		testkit.Contains(t, page.body, "otpauth://totp/Shortlist%20sho.rt:"+amy, "secret="+secret, secret[:4]+" "+secret[4:8])
		failed := v.post(setUpPage, "do", "set-up", "secret", secret, "new_otp", "12345")
		testkit.Same(t, "a wrong code", []any{failed.invalidFields(), failed.form("set-up").Get("secret"), hasOne()},
			[]any{"new_otp", secret, false})
		testkit.Same(t, "a short secret",
			v.post(setUpPage, "do", "set-up", "secret", "AAAA", "new_otp", s.nextCode("AAAA")).status, 422)

		s.clock.Advance(time.Hour)
		testkit.Same(t, "long after signing in", v.change(setUpPage, "set-up", "secret", secret, "new_otp",
			s.nextCode(secret)).invalidFields(), "current_password")
		secret, shown := v.setUpApp(setUpPage, "current_password", password)
		first := shown.recoveryCodes()
		testkit.Same(t, "once it is on", []any{hasOne(), len(first), s.signedIn(v.cookie), s.signedIn(elsewhere)},
			[]any{true, 10, true, false})

		code := s.nextCode(secret)
		testkit.Same(t, "signing in", s.signedIn(s.giveCode(s.signIn(amy), " "+code[:3]+" "+code[3:]).cookie()), true)
		pending := s.signIn(amy)
		testkit.Contains(t, s.giveCode(pending, code).body, "has been used already")
		recovered := s.giveCode(pending, strings.ToUpper(first[0]))
		testkit.Same(t, "by a recovery code", s.signedIn(recovered.cookie()), true)
		shows(t, recovered, 200, "You have 9 left", `/-/two-factor"`, ">Continue<")
		testkit.Contains(t, s.giveCode(pending, first[1]).body, "sign-in has expired")
		testkit.Contains(t, v.see("/-/two-factor").body, "9 recovery codes left")

		for _, do := range []string{"recovery-codes", "turn-off"} {
			testkit.Same(t, do, v.post("/-/two-factor", "do", do, "otp", first[0]).invalidFields(), "otp")
		}
		second := v.follow(v.post("/-/two-factor", "do", "recovery-codes", "otp", s.nextCode(secret))).recoveryCodes()
		replace := func(proof string) reply {
			return v.post(setUpPage, "do", "set-up", "secret", appSecret, "new_otp", s.nextCode(appSecret), "otp", proof)
		}
		testkit.Same(t, "replacing it by a code that was replaced", replace(first[1]).invalidFields(), "otp")
		testkit.Same(t, "replacing it", len(v.follow(replace(second[0])).recoveryCodes()), 10)
		for _, old := range []string{s.nextCode(secret), second[1]} {
			testkit.Same(t, "a code of the old one", v.post("/-/two-factor", "do", "turn-off", "otp", old).status, 403)
		}
		v.follow(v.post("/-/two-factor", "do", "turn-off", "otp", s.nextCode(appSecret)))
		testkit.Same(t, "once it is off", []bool{hasOne(), s.signedIn(s.signIn(amy))}, []bool{false, true})

		audit := s.must("GET /audit", "").body
		testkit.Contains(t, audit, "two_factor_set_up", "recovery_code_use", "user.recovery_codes", "two_factor_off")
		testkit.Same(t, "secrets in it", strings.Contains(audit, secret) || strings.Contains(audit, first[0]), false)
	})
}

func TestEveryDoorAsksForTheCode(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--domains=b.example")
	hers := s.member(client.NewUser{Email: amy, Password: password})
	s.plantSecondFactor(amy)
	hers.must("POST /links", `{"url": "`+example+`", "alias": "plan", "domain": "b.example", "visibility": "private"}`)

	first := s.submit("/-/sign-in", []string{"email", amy, "password", password, "next", "/plan"}, "Host", "b.example")
	testkit.Same(t, "the way on", first.header.Get("Location"), "/-/sign-in/code?next=%2Fplan")
	_, token, _ := strings.Cut(first.cookie(), "=")
	for _, cookie := range []string{first.cookie(), "__Host-shortlist=" + token} {
		testkit.Same(t, "half signed in", []any{
			s.signedIn(cookie), s.visit("/plan", "Host", "b.example", "Cookie", cookie).status,
			s.visit(setUpPage, "Cookie", cookie).status, len(s.amysSessions()),
		}, []any{false, 401, 303, 0})
	}
	second := s.submit("/-/sign-in/code", []string{"otp", s.nextCode(appSecret), "next", "/plan"},
		"Host", "b.example", "Cookie", first.cookie())
	testkit.Same(t, "the way back", second.header.Get("Location"), "/plan")
	leadsTo(t, s.visit("/plan", "Host", "b.example", "Cookie", second.cookie()), example)

	before := s.signIn(amy)
	link, err := s.ResetPassword(t.Context(), amy)
	testkit.OK(t, err)
	_, token, _ = strings.Cut(link.URL, "token=")
	after := s.submit("/-/reset", []string{"token", token, "password", password}).cookie()
	testkit.Same(t, "a reset link alone; a sign-in with the old password",
		[]any{s.signedIn(after), s.giveCode(before, s.nextCode(appSecret)).status}, []any{false, 401})
	testkit.Same(t, "a reset link and a code", s.signedIn(s.giveCode(after, s.nextCode(appSecret)).cookie()), true)

	late := s.signIn(amy)
	s.clock.Advance(10 * time.Minute)
	testkit.Same(t, "too late", s.giveCode(late, s.nextCode(appSecret)).status, 401)
}

func TestOnlyAnotherAdministratorOrTheOperatorResetsAFactor(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	admin, member := s.viewer(amy, "admin"), s.viewer(zed, "member")
	refused(t, s.api(http.MethodDelete, "/users/"+zed+"/two-factor", ""), 409, "no second factor")
	admin.setUpApp(setUpPage)
	member.setUpApp(setUpPage)

	refused(t, member.api(http.MethodDelete, "/users/"+zed+"/two-factor", ""), 403, "administrator")
	refused(t, admin.api(http.MethodDelete, "/users/"+amy+"/two-factor", ""), 403, "your own")
	testkit.Same(t, "by her page", admin.post("/-/users/1", "do", "reset-two-factor", "confirmed", "yes").status, 403)
	admin.must("PATCH /users/"+amy, `{"password": "`+password+`"}`)
	testkit.Same(t, "with a password that her key has set", s.signedIn(s.signIn(amy)), false)

	testkit.Contains(t, s.viewer("kim@example.com", "admin").see("/-/users/"+zed).body, "Theirs is on")
	testkit.OK(t, admin.ResetTwoFactor(t.Context(), zed))
	testkit.OK(t, s.as(s.localKey).ResetTwoFactor(t.Context(), amy))
	testkit.Same(t, "after the resets",
		[]bool{s.signedIn(member.cookie), s.signedIn(s.signIn(zed)), s.signedIn(s.signIn(amy))}, []bool{false, true, true})
	testkit.Contains(t, s.must("GET /audit", "").body, "user.two_factor_reset")
}

func TestRequiringASecondFactor(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	v := s.viewer(amy, "member")
	v.must("POST /links", `{"url": "`+example+`", "alias": "plan", "visibility": "private"}`)
	s = s.restart("--require-two-factor")
	v.server = s.as(v.key)
	v.must("GET /links/plan", "")
	testkit.Same(t, "a session from before", []any{
		v.see("/-/keys").header.Get("Location"), v.see("/plan").status, v.post("/-/keys", "do", "create", "name", "K").status,
	}, []any{setUpPage + "?next=%2F-%2Fkeys", 401, 401})

	leaving := &viewer{s, s.signIn(amy)}
	leaving.post(setUpPage, "do", "sign-out")
	testkit.Same(t, "sessions after one has signed out", len(s.amysSessions()), 1)

	in := s.submit("/-/sign-in", []string{"email", amy, "password", password, "next", "/plan"})
	fresh := &viewer{s, in.cookie()}
	_, shown := fresh.setUpApp(in.header.Get("Location"))
	testkit.Contains(t, shown.body, `href="/plan">Done`)
	leadsTo(t, fresh.see("/plan"), example)
	testkit.Same(t, "the session that gave no code", v.see("/plan").status, 401)
	testkit.Same(t, "turning it off",
		fresh.post("/-/two-factor", "do", "turn-off", "otp", shown.recoveryCodes()[0]).status, 409)
}

func testSSOAndTheSecondFactor(t *testing.T, p *provider) {
	s := start(t, enginetest.SQLite(t), p.flags("--require-two-factor")...)
	before := s.viewer(amy, "member")
	f := s.surfer(p)
	shows(t, f.signIn(subject(t, "amy"), verified(amy)), 200, "Set one up") // the requirement is not for her
	s = s.restart(p.flags("--no-passwords")...)
	testkit.Same(t, "setting one up in a session that no longer holds",
		s.visit(setUpPage, "Cookie", before.cookie).status, http.StatusSeeOther)
	s.clock.Advance(16 * time.Minute)
	f.node = s
	r, _ := f.open("https://sho.rt" + setUpPage)
	shows(t, r, 200, "sign in again first")
	r, _ = f.request("https://sho.rt"+setUpPage,
		url.Values{"do": {"set-up"}, "secret": {appSecret}, "new_otp": {s.nextCode(appSecret)}})
	shows(t, r, 401, "sign in again first")

	s.plantSecondFactor(amy)
	f = s.surfer(p)
	shows(t, f.signIn(subject(t, "amy"), verified(amy)), 200, "Enter your code")
	testkit.Same(t, "without the code", f.signedIn(), false)
	f.request("https://sho.rt/-/sign-in/code", url.Values{"otp": {s.nextCode(appSecret)}})
	testkit.Same(t, "with it", []any{f.signedIn(), s.amysSessions()[0].Method}, []any{true, "sso"})

	s.must("POST /users", `{"email": "`+zed+`"}`)
	s.must("PATCH /users/"+zed, `{"verified": false}`)
	s.plantSecondFactor(zed)
	shows(t, s.surfer(p).signIn(subject(t, "zed"), verified(zed)), 200, "Set one up") // an earlier holder's is gone
}

func TestASecondFactorInABrowser(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=", "--require-two-factor")
	s.member(client.NewUser{Email: amy, Password: password})
	r := s.tour("second-factor")
	r.open("/-/sign-in?next=/-/two-factor")
	r.submit("#email", amy, "#password", password)
	r.await("h1", "Set up a second factor")
	r.check("required")
	secret := strings.ReplaceAll(r.text(".snippet pre"), " ", "")
	r.submit("#set-up-new_otp", s.nextCode(secret))
	r.check("recovery-codes")
	codes := strings.Fields(r.text(".snippet pre"))
	r.follow("main a.button")
	r.awaitTimeZone()
	r.await("main", "10 recovery codes left")
	r.check("on")

	r.open("/-/sign-in?next=/-/sign-ins")
	r.submit("#email", amy, "#password", password)
	r.submit("#otp", "wrong")
	r.await("#error", "The code is not right.")
	r.check("code")
	r.submit("#otp", codes[0])
	r.await("h1", "You have used a recovery code")
	r.follow("a.button.primary")
	r.await(".rows", "This browser")
	r.check("sign-ins")
	r.follow(".rows button")
	testkit.Same(t, "the sessions that are left", len(s.amysSessions()), 1)
}
