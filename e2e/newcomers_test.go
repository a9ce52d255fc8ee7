package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestWhereANewcomerStarts(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	ads, blog, web := s.team("ads"), s.team("blog"), s.team("web")
	v := &viewer{s.member(client.NewUser{Email: amy, Password: password, Groups: []string{"staff"}}), s.signIn(amy)}
	startsAt := func(when, want string) {
		t.Helper()
		testkit.Same(t, when, v.see("/-/").header.Get("Location"), want)
	}
	startsAt("in no workspace", "")
	s.must("PUT "+ads.path("groups", "staff"), `{"role": "viewer"}`)
	startsAt("as a viewer through a group", "/-/?workspace=ads")
	web.give(amy, "owner")
	blog.give(amy, "editor")
	startsAt("with workspaces to edit", "/-/?workspace=blog")
	testkit.Contains(t, v.see("/-/?workspace=blog").body, "Members of blog, and those named")
	testkit.Contains(t, v.see("/-/?workspace=personal").body, "Only me and those named")

	v.must("POST /boards", `{"name": "own"}`)
	startsAt("with a personal board", "")
	v.must("DELETE /boards/own", "")
	startsAt("without it", "/-/?workspace=blog")
	v.shorten(client.NewLink{URL: example})
	startsAt("with a personal link", "")
}

func TestInvitingSeveralPeople(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	v := s.team("ads").signedInAs(amy, "owner")
	s.member(client.NewUser{Email: zed})
	invite := func(emails string) reply {
		return v.post("/-/workspaces/ads", "do", "invite", "email", emails, "role", "editor")
	}
	members := func() int { return strings.Count(v.see("/-/workspaces/ads").body, `class="member"`) }
	var many strings.Builder
	for i := range 51 {
		fmt.Fprint(&many, i, "@example.com ")
	}
	for _, emails := range []string{zed + ", typo", " , ", many.String()} {
		testkit.Same(t, "a bad list", []any{invite(emails).invalidFields(), members()}, []any{"email", 1})
	}

	list := "bo@example.com, Cy@example.com;cy@example.com\n" + zed + " " + amy
	done := invite(list)
	shows(t, done, 200, zed+" is now an editor.", "who is an owner here already")
	links := regexp.MustCompile(`<pre>https://sho.rt(/-/reset\?token=([^<]+))`).FindAllStringSubmatch(done.body, -1)
	testkit.Same(t, "the links and the members", []int{len(links), members()}, []int{2, 4})
	testkit.Same(t, "posting it again", strings.Count(invite(list).body, "here already"), 4)

	shows(t, s.visit(links[0][1]), 200, amy+" has invited you to the workspace “ads”", "bo@example.com", `name="name"`)
	s.submit("/-/reset", []string{"token", links[0][2], "name", "Bo", "password", password})
	testkit.Same(t, "the name", s.account("bo@example.com").Name, "Bo")
}

func TestPagesShowTheClicksFromBeforeAnImport(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	v := s.viewer(amy, "member")
	const file = "url,code,clicks\nexample.com/sale,sale,120"
	v.upload("/-/import", file, v.upload("/-/import", file).pressingImport()...)
	s.awaitJob(1, "done")
	testkit.Contains(t, v.see("/-/").body, "+120 imported")
	testkit.Contains(t, v.see("/-/links/sale").body, "0 clicks since its import, and 120 before")
}
