package e2e

import (
	"fmt"
	"net/http"
	"regexp"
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

// signedInAs makes a user with a role in the team, or with "" none, and signs them in.
func (t team) signedInAs(email, role string) *viewer {
	v := t.viewer(email, "member")
	if role != "" {
		t.give(email, role)
	}
	return v
}

// attributes returns the values that an attribute has in a page.
func (r reply) attributes(name string) (values []string) {
	for _, n := range r.elementsWith(name) {
		value, _ := attribute(n, name)
		values = append(values, value)
	}
	return values
}

// postButtons returns the texts of the buttons in the page's main part that post a form.
func (r reply) postButtons() (texts []string) {
	_, r.body, _ = strings.Cut(r.body, "<main")
	for _, form := range r.elementsWith("method") {
		for n := range form.Descendants() {
			if kind, _ := attribute(n, "type"); n.Data == "button" && n.FirstChild != nil && kind != "button" {
				texts = append(texts, strings.Join(strings.Fields(n.FirstChild.Data), " "))
			}
		}
	}
	return texts
}

// codesIn lists the links of a workspace.
func (s *server) codesIn(slug string) (codes []string) {
	s.t.Helper()
	for _, l := range decode[client.LinkPage](s.t, s.must("GET /links?workspace="+slug, ""), 200).Items {
		codes = append(codes, l.Code)
	}
	return codes
}

// pageStatuses has what a viewer, an editor, an owner and an outsider get, for each page where that is not 200 for the
// members and 404 for the outsider.
var pageStatuses = map[string][4]int{
	"boards/{name}/import":                {403, 200, 200, 404},
	"keys/{id}":                           {403, 403, 200, 404},
	"webhooks":                            {403, 403, 200, 404},
	"webhooks/{id}":                       {403, 403, 200, 404},
	"webhooks/{id}/settings":              {403, 403, 200, 404},
	"webhooks/{id}/deliveries/{delivery}": {403, 403, 200, 404},
	"workspaces/{slug}/keys":              {403, 403, 200, 404},
	"workspaces/{slug}/settings":          {403, 403, 200, 404},
}

var (
	// personalPages are about their user, whichever workspace that is in.
	personalPages = []string{"account", "directory", "keys", "sign-ins", "two-factor", "workspaces"}
	adminPages    = []string{
		"audit", "blocklist", "groups", "mail", "reports", "users", "users/{user}", "users/{user}/sign-ins",
		"domains", "domains/{host}",
	}
)

func TestEveryPageAsEveryRole(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	team := s.team("hidden-team")
	var people []*viewer
	for i, role := range []string{"viewer", "editor", "owner", ""} {
		people = append(people, team.signedInAs(fmt.Sprint("person", i, "@example.com"), role))
	}
	reader, owner, outsider := people[0], people[2].in(team.slug), people[3]
	s.awaitJob(owner.startImport("&workspace="+team.slug, "code,url\nimported,example.com/hidden").ID, "done")
	owner.shorten(client.NewLink{URL: "example.com/hidden", Alias: "mine", ExpiresIn: "1s", Tags: []string{"hidden"}})
	owner.must("PATCH /links/mine", `{"title": "hidden"}`)
	owner.must("DELETE /links/imported", "")
	owner.must("POST /boards?workspace="+team.slug, `{"name": "mine"}`)
	_, err := owner.PostEvents(t.Context(), "mine", []client.Event{{Member: "hidden", Value: 1}}, client.Wait())
	testkit.OK(t, err)
	owner.must("DELETE /boards/mine/members/banned?ban=true", "")
	owner.must("POST "+owner.subscribe("board.final").path()+"/test", "")
	key, err := owner.CreateKey(t.Context(), client.NewKey{Name: "hidden"})
	testkit.OK(t, err)
	s.clock.Advance(time.Minute)
	paths := strings.NewReplacer("{$}", "", "{code}", "mine", "{name}", "mine", "{slug}", team.slug, "{user}", "1",
		"keys/{id}", fmt.Sprint("keys/", key.ID), "{id}", "1", "{delivery}", "1", "{format}", "svg")
	pathOf := func(route string) string { return "/-/" + paths.Replace(route) + "?workspace=" + team.slug }

	pages := []string{"/-/boards/mine?member=hidden", "/-/boards/mine?member=banned", "/-/boards/mine?member=nobody"}
	for _, route := range dashboard.Pages() {
		want, listed := pageStatuses[route]
		switch {
		case slices.Contains(personalPages, route):
			want = [4]int{200, 200, 200, 200}
		case slices.Contains(adminPages, route):
			want = [4]int{403, 403, 403, 403}
		case !listed:
			want, pages = [4]int{200, 200, 200, 404}, append(pages, pathOf(route))
		}
		var got [4]int
		for i, person := range people {
			got[i] = person.see(pathOf(route)).status
		}
		testkit.Same(t, route, got, want)
		_, seen, _ := strings.Cut(outsider.see(pathOf(route)).body, "<body")
		testkit.Same(t, route+" shows an outsider the team's", strings.Contains(seen, "hidden-team") ||
			strings.Contains(seen, "/hidden") || strings.Contains(seen, ">hidden<"), false)
	}

	checkWhatAViewerIsOffered(t, reader, pages)

	// Whatever form they send all the same changes nothing.
	audited := func() string { return s.must("GET /audit", "").body }
	before := audited()
	for _, form := range dashboardForms {
		route, name, _ := strings.Cut(form[0], " ")
		if !slices.Contains(dashboard.Pages(), route) || slices.Contains(personalPages, route) || name == "leave" {
			continue
		}
		for _, person := range []*viewer{reader, outsider} {
			var r reply
			if name == "import" {
				r = person.upload(pathOf(route), form[1])
			} else {
				r = person.post(pathOf(route), slices.Concat(form[1:], []string{"do", name, "confirmed", "yes"})...)
			}
			if r.status/100 != 4 && !strings.Contains(r.cookie(), "-warning=") {
				t.Errorf("%s: status %d for a viewer or an outsider", form[0], r.status)
			}
		}
	}
	testkit.Same(t, "the audit log", audited(), before)
}

func TestEachTabKeepsItsWorkspace(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ads, blog := s.team("ads"), s.team("blog")
	v := ads.signedInAs(amy, "editor")
	blog.give(amy, "editor")
	session := v.cookie
	leadsTo := func(path string) string { return v.see(path).header.Get("Location") }
	testkit.Same(t, "the first visit, by someone who was only added", leadsTo("/-/"), "/-/?workspace=ads")

	// Another tab has just opened the blog.
	v.cookie += "; " + v.see("/-/?workspace=blog").cookie()
	testkit.Same(t, "coming back", []string{leadsTo("/-/"), leadsTo("/-/stats?range=7d"), leadsTo("/-/?workspace=")},
		[]string{"/-/?workspace=blog", "/-/stats?range=7d&workspace=blog", "/-/?workspace=blog"})
	made := v.change("/-/?workspace=ads", "shorten", "url", example, "alias", "ad")
	testkit.Same(t, "the next page", made.header.Get("Location"), "/-/?made=ad&workspace=ads")
	made = v.post("/-/", "do", "shorten", "url", example, "alias", "own")
	testkit.Same(t, "from a page that names none", made.header.Get("Location"), "/-/?made=own&workspace=personal")
	const file = "url\nexample.com/imported"
	preview := v.upload("/-/import?workspace=ads", file).pressingImport()
	testkit.Same(t, "an import with another workspace's preview",
		v.upload("/-/import?workspace=blog", file, preview...).status, 200)
	job := v.upload("/-/import?workspace=ads", file, preview...)
	s.awaitJob(1, "done")
	testkit.Contains(t, v.follow(job).body, `href="/-/?workspace=ads">See the`)
	testkit.Same(t, "the links", []int{len(v.codesIn("ads")), len(v.codesIn("blog")), len(v.codesIn("personal"))},
		[]int{2, 0, 1})
	testkit.Contains(t, v.see("/-/links/ad/edit?workspace=blog").body, `name="next" value="/-/?workspace=ads"`,
		"by <bdi>"+amy)
	testkit.Contains(t, v.see("/-/links/own").body, `href="/-/stats?workspace=personal"`)

	s.must("DELETE "+blog.path("members", amy), "")
	ended := v.post("/-/?workspace=blog", "do", "shorten", "url", example)
	testkit.Same(t, "once the access has ended", []any{ended.status, v.see("/-/").status, len(v.codesIn("personal"))},
		[]any{404, 200, 1})
	testkit.Contains(t, ended.body, "not a member", `href="/-/?workspace=personal">Go to the dashboard`,
		`href="/-/?workspace=ads"`)

	s.must("DELETE "+ads.path("members", amy), "")
	v.cookie = session
	testkit.Same(t, "alone, there is a word of workspaces", strings.Contains(v.see("/-/").body, "orkspace"), false)
}

func TestMovingFromPages(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ads, blog, list := s.team("ads"), s.team("blog"), "/-/?workspace=ads"
	s.must("PATCH "+ads.path(), `{"name": "100% ads"}`)
	v := blog.signedInAs(amy, "viewer")
	for i := range 3 {
		v.shorten(client.NewLink{URL: example, Alias: fmt.Sprint("own", i)})
	}
	testkit.Same(t, "a move with nowhere to go", strings.Contains(v.see("/-/").body, "Move…"), false)
	ads.give(amy, "editor")
	choices := func(r reply) (slugs []string) {
		for _, match := range regexp.MustCompile(`name="to" value="(\w+)"`).FindAllStringSubmatch(r.body, -1) {
			slugs = append(slugs, match[1])
		}
		return slugs
	}
	move := func(path string, fields ...string) reply {
		return v.post(path, append(fields, "do", "bulk", "change", "move")...)
	}
	testkit.Same(t, "the choices", choices(move("/-/", "link", "/own0")), []string{"ads"})
	refused := move("/-/", "link", "/own0", "to", "blog")
	testkit.Same(t, "as a viewer there", []any{refused.status, choices(refused)}, []any{403, []string{"ads"}})
	testkit.Contains(t, move("/-/", "matching", "on", "to", "ads").body, "Move 3 links to 100% ads?")
	moved := move("/-/", "matching", "on", "to", "ads", "confirmed", "yes", "matches", "3")
	testkit.Contains(t, v.follow(moved).body, "Moved 3 links to 100% ads.", "Undo")
	testkit.Same(t, "from a link's page", choices(move("/-/links/own0/edit", "link", "/own0")), []string{"personal"})
	testkit.Contains(t, v.follow(move(list, "link", "/own0", "to", "personal")).body, "Moved own0 to Personal.")
	testkit.Same(t, "the links", [][]string{v.codesIn("ads"), v.codesIn("personal")},
		[][]string{{"own2", "own1"}, {"own0"}})

	v.must("POST /boards", `{"name": "sales"}`)
	page := v.follow(v.post("/-/boards/sales/settings", "do", "move", "to", "ads")).body
	testkit.Contains(t, page, "Moved sales to 100% ads.", `href="/-/boards?workspace=ads"`)
}

func TestTheMembersPageSaysWhatHappened(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	team, page := s.team("ads"), "/-/workspaces/ads"
	v := team.signedInAs(amy, "owner")
	s.member(client.NewUser{Email: zed, Groups: []string{"staff"}})
	says := func(text string, form ...string) {
		t.Helper()
		r := v.post(page, append(form, "confirmed", "yes")...)
		if r.status == http.StatusSeeOther {
			r = v.follow(r)
		}
		testkit.Contains(t, r.body, text)
	}
	says(zed+" is now a viewer.", "do", "invite", "email", " "+zed, "role", "viewer")
	says("who is a viewer here already", "do", "invite", "email", zed, "role", "owner")
	says("Also a viewer through the group <bdi>staff", "do", "add-group", "group", "Staff", "role", "viewer")
	says("higher role through the group <bdi>staff", "do", "add-group", "group", "Staff", "role", "editor")
	says("They are still an editor through the group “staff”.", "do", "remove", "email", zed)
	says("has no role of their own", "do", "role", "email", zed, "role", "owner")
	says("no owner left", "do", "leave")
	says("no owner left", "do", "role", "email", amy, "role", "viewer")
	testkit.Same(t, "a bad email", v.post(page, "do", "invite", "email", "x", "role", "viewer").invalidFields(), "email")
	testkit.Same(t, "a bad group", v.post(page, "do", "add-group", "role", "viewer").invalidFields(), "group")

	says("/-/reset?token=", "do", "invite", "email", "new@example.com", "role", "editor")
	testkit.Contains(t, v.see(page).body, "The invitation expires")
	s.clock.Advance(8 * 24 * time.Hour)
	testkit.Contains(t, v.see(page).body, "The invitation has expired", "Invite again")
	says("/-/reset?token=", "do", "role", "email", "new@example.com", "role", "editor")

	v.in("ads").shorten(client.NewLink{URL: example})
	testkit.Contains(t, v.post(page+"/settings", "do", "delete", "confirmed", "yes").body, "still has links")
	s.must("PATCH "+team.path(), `{"quota": {"creates": 5}}`)
	renamed := v.follow(v.change(page+"/settings", "edit", "slug", "adverts"))
	testkit.Contains(t, renamed.body, "Saved.", "5 new links per day", `href="/-/?workspace=adverts"`)
}

func TestAnAdministratorWithManyWorkspaces(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	v := s.viewer(amy, "admin")
	testkit.Same(t, "a switcher before there are any", strings.Contains(v.see("/-/").body, "switcher"), false)
	made := v.change("/-/workspaces", "create", "name", " Zoo & Co. ")
	testkit.Same(t, "the slug", made.header.Get("Location"), "/-/workspaces/zoo-co")
	s.place.Exec(t, `WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 1998)
		INSERT INTO workspaces (id, version, slug, name, per, created_at) SELECT i, 1, 'w' || i, 'Team ' || i, 0, 1 FROM n`)
	s.in("w1500").shorten(client.NewLink{URL: example, Alias: "theirs"})

	page := v.see("/-/?workspace=w1500").body
	testkit.Contains(t, page, "Team 1500", "Zoo &amp; Co.", "Find by slug", "All workspaces")
	testkit.Same(t, "the workspaces in the switcher", strings.Count(page, ">Team 10"), 7)
	found := v.see("/-/workspaces?slug=W150").body
	testkit.Contains(t, found, "1,000", "1 link ·", "No owner")
	testkit.Same(t, "those found", strings.Count(found, `class="member"`), 10)
	testkit.Contains(t, v.see("/-/users/"+amy).body, `href="/-/workspaces/zoo-co"`)

	all := v.see("/-/?workspace=all")
	testkit.Contains(t, all.body, "theirs", "w1500</span>")
	testkit.Same(t, "in all workspaces", []any{
		all.form("shorten") == nil, v.see("/-/boards?workspace=all").form("create") == nil,
		v.post("/-/?workspace=all", "do", "shorten", "url", example).status,
	}, []any{true, true, 422})
	for _, route := range dashboard.Pages() {
		if !strings.Contains(route, "/") {
			testkit.Same(t, route, v.see("/-/"+strings.TrimSuffix(route, "{$}")+"?workspace=all").status, 200)
		}
	}
}

// checkWhatAViewerIsOffered fails if a page offers something that would be refused, or leads out of the workspace.
func checkWhatAViewerIsOffered(t *testing.T, reader *viewer, pages []string) {
	t.Helper()
	opened := map[string]bool{}
	for _, path := range pages {
		page := reader.see(path)
		testkit.Same(t, "a viewer's buttons on "+path,
			strings.TrimSuffix(strings.Join(page.postButtons(), ", "), "Leave the workspace"), "")
		for _, target := range slices.Concat(page.attributes("href"), page.attributes("data-live")) {
			if target, _, _ = strings.Cut(target, "#"); !strings.HasPrefix(target, "/-/") || opened[target] {
				continue
			}
			opened[target] = true
			next := reader.see(target)
			testkit.Same(t, path+" leads to "+target, next.status, 200)
			if strings.Contains(next.body, `aria-label="Main"`) && !strings.Contains(target, "workspace=personal") {
				testkit.Contains(t, next.body, " · hidden-team ·")
			}
		}
	}
}
