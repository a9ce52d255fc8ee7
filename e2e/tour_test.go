package e2e

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"shortlist/client"
	"shortlist/internal/demo"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of every page")

const maxPageBytes = 150_000

// tour checks page after page in a browser.
type tour struct {
	*browser

	name string
}

func (s *server) tour(name string) *tour {
	axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	skipIfMissing(s.t, err, "axe-core is not installed; make lint does that")
	b := s.browse()
	b.setTimeZone("Europe/Berlin")
	b.setAppearance(1280, "light")
	// Sending axe-core's half a megabyte once, and not for each page, saves much time. It runs only when it is called.
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: "function loadAxe() {" + string(axe) + "\n}",
	})
	testkit.OK(s.t, err)
	return &tour{b, name}
}

// see opens pages, given as name, path, name, path, and checks each.
func (r *tour) see(pages ...string) {
	r.t.Helper()
	for i := 0; i < len(pages); i += 2 {
		if status := r.open(pages[i+1]); status >= 500 {
			r.t.Errorf("%s: status %d", pages[i], status)
		}
		r.check(pages[i])
	}
}

// check fails if the page is too many bytes, is wider than the screen, or breaks a rule of WCAG's level AA.
func (r *tour) check(page string) {
	r.t.Helper()
	evaluate[bool](r.browser,
		`Promise.all([...document.querySelectorAll("img[src]")].map(i => (i.loading = "eager", i.decode())))
		.then(() => true)`)
	weight := evaluate[int](r.browser, `[...performance.getEntriesByType("navigation"),
		...performance.getEntriesByType("resource")]
		.filter(e => e.initiatorType != "fetch").reduce((sum, e) => sum + e.decodedBodySize, 0)`)
	if r.t.Logf("%s weighs %d bytes", page, weight); weight == 0 || weight > maxPageBytes {
		r.t.Errorf("%s weighs %d bytes", page, weight)
	}
	if evaluate[bool](r.browser, `document.querySelector("#injected") != null`) {
		r.t.Errorf("%s has taken a user's text for HTML", page)
	}
	evaluate[bool](r.browser, `loadAxe(), document.querySelector("[data-pause]")?.click(), true`)
	for _, width := range []int64{390, 1280} {
		for _, scheme := range []string{"dark", "light"} {
			if audited := (width == 390) == (scheme == "dark"); audited || *screenshots != "" {
				r.setAppearance(width, scheme)
				r.audit(fmt.Sprint(r.name, "-", page, "-", width, "-", scheme))
			}
		}
	}
}

func (r *tour) audit(name string) {
	r.t.Helper()
	problems := evaluate[[]string](r.browser, `axe.run({preload: false, resultTypes: ["violations"],
		runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}).then(result => [
		...result.violations.map(v => v.id + " at " + v.nodes[0].target + ": " + v.nodes[0].failureSummary),
		...document.documentElement.scrollWidth > document.documentElement.clientWidth
			? ["it is wider than the screen"] : []])`)
	for _, problem := range problems {
		r.t.Errorf("%s: %s", name, problem)
	}
	if *screenshots != "" {
		evaluate[bool](r.browser, `document.querySelector("[data-pause]")?.click(), true`)
		picture, err := chromedp.Run(r.ctx, chromedp.FullScreenshot(100))
		testkit.OK(r.t, err)
		evaluate[bool](r.browser, `document.querySelector("[data-pause]")?.click(), true`)
		testkit.OK(r.t, os.MkdirAll(*screenshots, 0o700))
		testkit.OK(r.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

var settingsPages = []string{
	"account", "/-/account", "keys", "/-/keys", "jobs", "/-/jobs", "users", "/-/users", "groups", "/-/groups",
	"blocklist", "/-/blocklist", "reports", "/-/reports", "audit", "/-/audit", "mail", "/-/mail",
	"key", "/-/keys/1", "closed-reports", "/-/reports?state=closed", "workspaces", "/-/workspaces",
	"sign-ins", "/-/sign-ins", "two-factor", "/-/two-factor", "two-factor-set-up", "/-/two-factor/set-up",
	"webhooks", "/-/webhooks", "domains", "/-/domains", "domain", "/-/domains/sho.rt",
}

func TestEveryPageWithNoData(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--anonymous", "--sign-up")
	r := s.tour("empty")
	r.see("sign-in", "/-/sign-in", "sign-up", "/-/sign-up", "report", "/-/report", "public", "/", "no-page", "/-/nothing",
		"set-up", strings.TrimPrefix(s.setUp, "https://sho.rt"))
	r.submit("#name", "Owner", "#email", "owner@example.com", "#password", "short")
	r.check("set-up-failed")
	r.submit("#password", password)
	r.awaitTimeZone()
	r.see("links", "/-/", "stats", "/-/stats", "boards", "/-/boards", "tags", "/-/tags", "bin", "/-/bin")
	r.see("directory", "/-/directory", "clicks", "/-/clicks")
	r.see("excluded-networks", "/-/excluded-networks")
	r.see("channels", "/-/channels", "shares", "/-/shares", "no-share", "/-/shares/x")
	r.see(settingsPages...)
	s.shorten(client.NewLink{URL: example, Alias: "first"})
	s.must("POST /boards", `{"name": "new", "period": "week"}`)
	r.see("link", "/-/links/first", "no-link", "/-/links/none", "no-match", "/-/?q=none",
		"board", "/-/boards/new", "board-settings", "/-/boards/new/settings", "screen", "/-/boards/new/screen",
		"future", "/-/boards/new?period=2031-W01", "no-member", "/-/boards/new?member=amy")
	s.team("new")
	r.see("members", "/-/workspaces/new", "no-workspace", "/-/?workspace=none")
}

func TestEveryPageWithSampleData(t *testing.T) {
	t.Parallel()
	place, clock := enginetest.SQLite(t), testkit.NewClock()
	config := configure(t, place, "--anonymous")
	config.Sample = true
	clock.Advance(52*time.Hour + 10*time.Minute)
	s := startWith(t, clock, place, config)
	s.must("POST /links", `{"url": "example.com", "alias": "once", "max_clicks": 1}`)
	testkit.Eventually(t, "the past period is loaded", func() bool {
		return s.api("GET", "/boards/arcade/top?period=previous", "").status == 200
	})
	r := s.tour("sample")
	r.see("sign-in", "/-/sign-in", "private", "/handbook", "password", "/press", "preview", "/docs+", "404", "/none",
		"410", "/early-bird", "public", "/")
	r.submit("#shorten-url", example)
	r.check("public-made")
	r.as("SampleBot/1.0")
	r.see("continue", "/once")
	r.as(person)
	r.signIn(demo.Email, demo.Password)
	r.see("links", "/-/?sort=clicks&workspace="+demo.Workspace, "stats", "/-/stats", "stats-filtered",
		"/-/stats?range=today&country=DE&device=mobile", "stats-long", "/-/stats?range=90d&all=countries",
		"clicks", "/-/clicks",
		"link", "/-/links/app", "edit", "/-/links/app/edit", "qr", "/-/links/survey/qr", "expired",
		"/-/links/early-bird?range=12m",
		"boards", "/-/boards", "board", "/-/boards/arcade", "past", "/-/boards/arcade?period=previous", "board-settings",
		"/-/boards/arcade/settings",
		"screen", "/-/boards/arcade/screen", "user", "/-/users/support@example.com", "docs", "/-/docs",
		"docs-boards", "/-/docs?show=Boards", "docs-links", "/-/docs?show=Links")
	r.click("#create-link summary")
	r.check("docs-open")
	r.see("objects", "/-/docs?show=objects")
	r.see("qr-codes", "/-/qr-codes", "qr-refused", "/-/links/survey/qr?color=%23eeeeee")
	r.see(settingsPages...)
	r.open("/-/boards/time-trial")
	r.follow(".ranks tr:nth-child(20) a")
	r.check("member")

	r.open("/-/")
	evaluate[bool](r.browser, `document.querySelectorAll(".options details").forEach(d => d.open = true), true`)
	r.check("unfolded")
	r.submit("#shorten-url", example, "#shorten-alias", "docs")
	r.check("failed")
	r.submit("#shorten-alias", "fresh")
	r.click(".link input")
	r.check("made")
	r.follow("[value=delete]")
	r.check("confirm")
	r.follow("[name=confirmed]")
	r.open("/-/bin")
	r.click(".link input")
	r.check("bin")
	s.goLink(client.NewLink{Alias: "on-call", Title: "Who is on call this week"})
	s.goLink(client.NewLink{Alias: "oncall-handbook", MaxClicks: client.Set[int64](9)})
	r.see("directory", "/-/directory", "near-matches", "/oncall")
	r.follow(".button")
	r.check("proposed")
	r.seeChannelsAndShares()
	r.see("tags", "/-/tags")
	r.follow(".tags a[href*=rename]")
	r.check("tag-rename")
	r.open("/-/keys")
	r.click(".adder summary")
	r.check("new-key")
	r.submit("#create-name", "Mine")
	r.check("secret")
	r.see("secret-gone", "/-/keys?once=x")

	r.open("/-/links/early-bird/edit")
	s.must("PATCH /links/early-bird", `{"title": "Theirs", "tags": ["theirs"]}`)
	r.submit("#edit-title", "Mine")
	evaluate[bool](r.browser, `document.querySelectorAll(".sections details").forEach(d => d.open = true), true`)
	r.check("conflict")
	r.submit("#edit-title", "Mine")
	r.check("warning")
	r.see("history", "/-/links/early-bird/history")
	r.follow(".versions li:last-child button")
	r.check("revert")
	r.open("/-/")
	r.click(".link input")
	r.follow("[value=disable]")
	r.check("undo")
	r.seeTheSampleTeam()
}

func (r *tour) seeChannelsAndShares() {
	r.open("/-/channels")
	evaluate[bool](r.browser, `document.querySelector(".adder").open = true`)
	r.submit("#save-name", "Weekly mail", "#save-utm_source", "newsletter", "#save-utm_medium", "email")
	r.click("[name=presets][value='Weekly mail']")
	r.submit("#channels-url", example, "#channels-sources", "poster", "#channels-alias", "tour")
	r.check("channels")
	r.open("/-/links/app")
	r.follow("[href^='/-/shares?']")
	r.submit("#create-password", "open")
	r.check("shares")
	r.open(strings.TrimPrefix(evaluate[string](r.browser, `document.querySelector(".result input").value`),
		"https://sho.rt"))
	r.check("share-password")
	r.submit("[name=password]", "open")
	r.check("shared-report")
}

func (r *tour) seeTheSampleTeam() {
	const team = "/-/workspaces/" + demo.Workspace
	r.open("/-/?workspace=" + demo.Workspace)
	r.click(".link input")
	r.follow("[value=move]")
	r.check("move")
	r.see("sample-bin", "/-/bin", "sample-history", "/-/links/launch/history")
	r.see("all-links", "/-/?workspace=all", "all-boards", "/-/boards?workspace=all", "team-keys", team+"/keys",
		"team-settings", team+"/settings", "members", team)
	r.click(".switcher summary")
	r.check("switcher")
	r.click(".bar > .menu:last-child summary")
	r.follow("[value=sign-out]")
	r.signIn(demo.Viewer, demo.Password)
	r.see("viewer-links", "/-/", "viewer-details", "/-/links/app/edit", "viewer-members", team,
		"viewer-board", "/-/boards/arcade")
}

func TestEveryPageWithHostileText(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	long := func(length int, ending any) string {
		text := fmt.Sprint(`"'></a><b id=injected>`, "\u202e")
		return text + strings.Repeat("W", length-len(text)-len(fmt.Sprint(ending))) + fmt.Sprint(ending)
	}
	email, code, name := strings.Repeat("m", 240)+"@example.com", strings.Repeat("W", 62), strings.Repeat("W", 64)
	s.member(client.NewUser{
		Email: email, Name: long(200, ""), Password: password, Role: "admin", Groups: []string{long(64, 1), long(64, 2)},
	})
	s.withKey(client.NewKey{Name: long(200, "")})
	var tags []string
	var events []client.Event
	for i := range 50 {
		tags, events = append(tags, long(100, i)), append(events,
			client.Event{Member: long(128, i), Value: 1<<63 - 1 - int64(i)})
	}
	for i := range 30 {
		s.shorten(client.NewLink{
			Alias: fmt.Sprint(code, i), URL: "https://example.com/" + long(32_000, ""), Title: long(1000, ""), Tags: tags,
		})
		s.visit("/"+code+"0", "User-Agent", person, "Referer",
			fmt.Sprintf("https://%s%d.example/", strings.Repeat("w", 240), i))
	}
	_, err := s.EditLink(t.Context(), client.LinkRef{Code: code + "0"}, client.LinkPatch{Title: client.Set(long(1000, 2))})
	testkit.OK(t, err)
	s.submit("/-/report", []string{"link", code + "0", "reason", long(2000, "")})
	s.must("POST /blocklist", `{"domains": ["`+strings.Repeat("wwwwwwwww.", 24)+`example"]}`)
	s.must("POST /boards", `{"name": "`+name+`", "public": true}`)
	_, err = s.PostEvents(t.Context(), name, events, client.Wait())
	testkit.OK(t, err)
	s.must("DELETE /boards/"+name+"/members/"+url.PathEscape(long(128, "ban"))+"?ban=true", "")
	testkit.Eventually(t, "the clicks show", func() bool {
		return strings.Contains(s.must("GET /stats", "").body, `"clicks":30,`)
	})

	r := s.tour("hostile")
	r.signIn(email, password)
	r.see("links", "/-/?tag="+url.QueryEscape(tags[0]), "search", "/-/?q="+url.QueryEscape(long(2000, "")), "stats",
		"/-/stats?all=referrers", "link", "/-/links/"+code+"0", "edit", "/-/links/"+code+"0/edit",
		"history", "/-/links/"+code+"0/history",
		"stats-groups", "/-/stats?group_by=tag&all=groups&tag="+url.QueryEscape(tags[0]),
		"preview", "/"+code+"0+", "boards", "/-/boards", "board", "/-/boards/"+name, "member",
		"/-/boards/"+name+"?member="+url.QueryEscape(long(128, 9)),
		"board-settings", "/-/boards/"+name+"/settings", "screen", "/-/boards/"+name+"/screen?title="+
			url.QueryEscape(long(500, "")), "user", "/-/users/1", "tags", "/-/tags")
	s.must("PUT /utm-presets/"+url.PathEscape(long(50, "")), fmt.Sprintf(`{"utm_source": %q}`, long(200, "")))
	shared := s.share(client.NewSharedReport{Tag: tags[0], Title: long(200, "")})
	r.see("channels", "/-/channels", "shares", "/-/shares", "shared-report", sharePath(shared))
	for i := 9; i < 30; i++ {
		s.must(fmt.Sprint("DELETE /links/", code, i), "")
	}
	s.shorten(client.NewLink{URL: example, Alias: code + "29"})
	r.see("bin", "/-/bin", "clicks", "/-/clicks")
	host := strings.Repeat("wwwwwwwww.", 24) + "test"
	_, err = s.AddDomain(t.Context(), client.NewDomain{Host: host, DomainPatch: client.DomainPatch{
		Also: client.Set([]string{"a." + host, "example.org"}), CodeLength: client.Set(5),
		Brand: client.Set(client.BrandPatch{Name: client.Set(long(100, "")), Logo: client.Set(smallLogo(t))}),
	}})
	testkit.OK(t, err)
	r.see("further-domain", "/-/domains/"+host)
	r.see(settingsPages...)

	for i := range 21 {
		s.must("POST /workspaces", fmt.Sprintf(`{"slug": "%s%d", "name": %q}`, strings.ToLower(code), i, long(200, i)))
	}
	team := team{s, strings.ToLower(code) + "0"}
	team.give(email, "owner")
	for i := range 21 {
		team.give(fmt.Sprint(i, email), "editor")
		s.must("PUT "+team.path("groups", url.PathEscape(long(64, i))), `{"role": "viewer"}`)
	}
	r.see("members", "/-/workspaces/"+team.slug)
	r.submit("#invite-email", email+", new"+email)
	r.check("invited")
	r.see("many-workspaces", "/-/workspaces", "all-links", "/-/?workspace=all")
	r.click(".link input")
	r.follow("[value=move]")
	r.click(".switcher summary")
	r.check("move")
}
