package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/server/dashboard"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

// dashboardForms has a way to succeed for each form: its route and name, and then its fields. They are posted in this
// order, and confirmed.
var dashboardForms = [][]string{
	{"{$} shorten", "url", example},
	{"new shorten", "url", example},
	{"{$} revive", "link", "/expired0"},
	{"links/{code} revive", "link", "/expired1"},
	{"links/{code}/edit revive", "link", "/expired2"},
	{"links/{code}/qr revive", "link", "/expired3"},
	{"links/{code}/history revive", "link", "/expired4"},
	{"links/{code}/edit edit", "title", "New"},
	{"links/{code}/edit reset-stats"},
	{"excluded-networks edit", "networks", "203.0.113.7"},
	{"links/{code}/history revert", "to", "1"},
	{"{$} undo", "undo_id", "1"},
	{"{$} bulk", "change", "tag", "tag", "all", "matching", "on", "matches", "100"},
	{"links/{code}/qr bulk", "change", "keep", "link", "/mine"},
	{"reports bulk", "change", "disable", "link", "/mine"},
	{"reports dismiss", "id", "1"},
	{"links/{code}/edit bulk", "change", "delete", "link", "/mine", "next", "/-/"},
	{"bin restore", "link", "/mine"},
	{"tags rename", "tag", "all", "name", "every"},
	{"tags remove", "tag", "every"},
	{"channels save", "name", "Mail", "utm_source", "newsletter"},
	{"channels channels", "url", example, "presets", "Mail", "sources", "poster"},
	{"channels delete", "name", "Mail"},
	{"shares create", "code", "mine"},
	{"shares/{token} "},
	{"shares revoke", "id", "1"},
	{"bin bulk", "change", "erase", "link", "/deleted"},
	{"jobs/{id} cancel"},

	{"boards create", "name", "mine"},
	{"boards/{name} score", "member", "amy", "value", "1"},
	{"boards/{name} remove", "who", "amy", "ban", "on"},
	{"boards/{name} unban", "who", "amy"},
	{"boards/{name}/settings ban", "member", "zed"},
	{"boards/{name}/settings unban", "who", "zed"},
	{"boards/{name}/settings edit", "public", "on"},
	{"import import", "code,url\nnew,example.com"},
	{"boards/{name}/import import", "member,score\nkim,1"},
	{"boards/{name}/settings move", "to", "personal"},
	{"boards/{name}/settings delete"},

	{"workspaces create", "name", "Mine", "join", "on"},
	{"workspaces/{slug} invite", "email", "new@example.com", "role", "viewer"},
	{"workspaces/{slug} role", "email", "new@example.com", "role", "editor"},
	{"workspaces/{slug} remove", "email", "new@example.com"},
	{"workspaces/{slug} add-group", "group", "staff", "role", "viewer"},
	{"workspaces/{slug} group-role", "group", "staff", "role", "editor"},
	{"workspaces/{slug} remove-group", "group", "staff"},
	{"workspaces/{slug} leave"},
	{"workspaces/{slug}/keys create", "name", "Ours"},
	{"workspaces/{slug}/keys revoke", "id", "3"},
	{"workspaces/{slug}/settings edit", "name", "Ours", "board_quota", "5"},
	{"workspaces/{slug}/settings delete"},

	{"webhooks create", "url", aReceiver, "events", "board.final"},
	{"webhooks/{id} test"},
	{"webhooks/{id}/deliveries/{delivery} resend"},
	{"webhooks/{id} switch", "enabled", "off"},
	{"webhooks/{id}/settings edit", "format", "slack"},
	{"webhooks/{id}/settings delete"},

	{"keys create", "name", "New"},
	{"keys/{id} edit", "name", "First"},
	{"keys revoke", "id", "2"},
	{"users invite", "email", zed},
	{"groups join", "group", "staff", "email", zed},
	{"groups leave", "group", "staff", "email", zed},
	{"users/{user} edit", "name", "Zed"},
	{"users/{user} reset"},
	{"users/{user}/sign-ins end", "session", zedsSession},
	{"users/{user} reset-two-factor"},
	{"users/{user} unbind"},
	{"users/{user} sign-out"},
	{"users/{user} delete"},
	{"domains add", "host", "b.example"},
	{"domains/{host} edit", "brand.name", "Acme"},
	{"domains/{host} delete"},
	{"blocklist block", "domains", "evil.example"},
	{"blocklist unblock", "domain", "evil.example"},
	{"account profile", "name", "Amy"},
	{"account digest", "expiry_digest", "off"},
	{"account password", "current_password", password, "password", password},
	{"two-factor/set-up set-up", "secret", appSecret, "new_otp", nextCode},
	{"two-factor recovery-codes", "otp", nextCode},
	{"two-factor turn-off", "otp", nextCode},
	{"sign-ins end", "session", amysSession},
	{"sign-ins end-others"},
	{"two-factor/set-up sign-out"},
	{"account sign-out"},
	{"account sign-out-everywhere"},
}

// These stand for values that are known only when their form is posted.
const nextCode, amysSession, zedsSession = "(a code)", "(a session of Amy's)", "(a session of Zed's)"

// aReceiver stands for the URL of a server that the test starts.
const aReceiver = "(a receiver)"

func (s *server) fillIn(fields []string) {
	for i, value := range fields {
		switch value {
		case nextCode:
			fields[i] = s.nextCode(appSecret)
		case aReceiver:
			fields[i] = webhooktest.NewReceiver(s.t).URL
		case amysSession:
			fields[i] = s.plantSession(amy)
		case zedsSession:
			fields[i] = s.plantSession(zed)
			s.plantSecondFactor(zed)
		}
	}
}

func TestEveryDashboardFormRedirects(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--anonymous", webhooktest.Flag)
	v := s.viewer(amy, "admin")
	s.shorten(client.NewLink{URL: example, Alias: "mine"})
	s.must("DELETE /links/"+s.shorten(client.NewLink{URL: example, Alias: "deleted"}).Code, "")
	for i := range 5 {
		s.shorten(client.NewLink{URL: example, Alias: fmt.Sprint("expired", i), ExpiresIn: "1s"})
	}
	s.clock.Advance(time.Minute)
	s.submit("/-/report", []string{"link", "mine", "reason", "spam"})
	s.awaitJob(s.startImport("", "example.com").ID, "done")
	s.changeLinks(client.BulkChange{Action: "add_tag", Tag: "undone", All: true})
	s.place.Exec(t, "UPDATE link_history SET undo_id = 1 WHERE undo_id <> 0")
	s.place.Exec(t, "UPDATE jobs SET state = 'cancelled'") // which can be cancelled again, and cannot finish meanwhile

	paths := strings.NewReplacer("{$}", "", "{code}", "mine", "{name}", "mine", "{id}", "1", "{user}", zed,
		"{slug}", "mine", "{delivery}", "1", "{host}", "b.example")
	var walked []string
	for _, form := range dashboardForms {
		route, name, _ := strings.Cut(form[0], " ")
		path, fields := "/-/"+paths.Replace(route), slices.Concat(form[1:], []string{"confirmed", "yes"})
		if !s.signedIn(v.cookie) {
			v.cookie = s.signIn(amy)
		}
		if route == "shares/{token}" {
			path = sharePath(s.share(client.NewSharedReport{Tag: "all"}))
		}
		s.fillIn(fields)
		var r reply
		switch {
		case name == "import":
			r = v.upload(path, form[1], v.upload(path, form[1]).pressingImport()...)
		case v.see(path).form(name).Has("version"):
			r = v.change(path, name, fields...)
		default:
			r = v.post(path, append(fields, "do", name)...)
		}
		if r.status != http.StatusSeeOther {
			t.Fatalf("%s: status %d", form[0], r.status)
		}
		// A form that signs out or changes the password ends the session, and then leads to the sign-in form.
		if next := v.follow(r); next.status != http.StatusOK && s.signedIn(v.cookie) {
			t.Errorf("%s leads to a page with status %d", form[0], next.status)
		}
		walked = append(walked, form[0])
	}
	walked = append(walked, mailForms...)
	slices.Sort(walked)
	testkit.Same(t, "the forms walked", walked, dashboard.Forms())
}

func TestEveryPublicFormRedirects(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--sign-up")
	tokenOf := func(link string) string {
		_, token, _ := strings.Cut(link, "token=")
		return token
	}
	redirects := func(path string, fields ...string) reply {
		r := s.submit(path, fields)
		testkit.Same(t, path, r.status, http.StatusSeeOther)
		return r
	}
	v := &viewer{s, redirects("/-/setup", "token", tokenOf(s.setUp), "email", amy, "password", password).cookie()}
	redirects("/-/sign-up", "email", zed, "password", password)
	redirects("/-/sign-in", "email", zed, "password", password)
	redirects("/-/reset", "token", tokenOf(v.follow(v.post("/-/users/"+zed, "do", "reset")).secret()), "password",
		password)
	s.plantSecondFactor(zed)
	testkit.Same(t, "/-/sign-in/code", s.giveCode(s.signIn(zed), s.nextCode(appSecret)).status, http.StatusSeeOther)
	link, err := s.as(s.localKey).NewSignInLink(t.Context(), amy)
	testkit.OK(t, err)
	redirects("/-/operator", "token", tokenOf(link.URL))
	s.shorten(client.NewLink{URL: example, Alias: "locked", Password: "p"})
	s.shorten(client.NewLink{URL: example, Alias: "once", MaxClicks: client.Set[int64](1)})
	redirects("/locked", "password", "p")
	redirects("/once")
	testkit.Contains(t, v.follow(redirects("/-/report", "link", "locked", "reason", "spam")).body, "Thank you")
}

func TestASecretIsOnlyInItsPage(t *testing.T) {
	t.Parallel()
	first := start(t, enginetest.SQLite(t))
	v, other := first.viewer(amy, "admin"), first.viewer(zed, "admin")
	posted := v.post("/-/keys", "do", "create", "name", "K")
	v.server = first.restart() // as another node would be, it is one that has not seen the form
	other.server = v.server

	shown := v.follow(posted)
	key := shown.secret()
	v.as(key).must("GET /me", "")
	sent, err := url.QueryUnescape(fmt.Sprint(posted.header, posted.body))
	testkit.OK(t, err)
	testkit.Same(t, "in the redirect, or the log", strings.Contains(sent+first.log.String(), key), false)
	testkit.Contains(t, shown.header.Get("Set-Cookie"), "-once-", "Max-Age=0")
	testkit.Same(t, "without the cookie, and in another session",
		[]string{v.see(posted.header.Get("Location")).secret(), other.follow(posted).secret()}, []string{"", ""})
	v.clock.Advance(6 * time.Minute)
	testkit.Same(t, "from a cookie that was kept", v.follow(posted).secret(), "")
}
