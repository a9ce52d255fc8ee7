package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

const asEditor, asOwner = `{"role": "editor"}`, `{"role": "owner"}`

// roles returns the caller's workspaces, each with their role.
func (s *server) roles() string {
	s.t.Helper()
	var roles []string
	for w, err := range s.MyWorkspaces(s.t.Context()) {
		testkit.OK(s.t, err)
		roles = append(roles, w.Slug+":"+w.Role)
	}
	return strings.Join(roles, " ")
}

func TestAWorkspaceIsMadeRenamedAndDeleted(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		sales := s.team("sales")
		owner := sales.add(amy, "owner")
		for slug, cause := range map[string]string{"all": "meaning", "Personal": "meaning", "a b": "letters", "": "letters"} {
			refused(t, s.api(http.MethodPost, "/workspaces", `{"slug": "`+slug+`"}`), 422, cause)
		}
		refused(t, s.api(http.MethodPost, "/workspaces", `{"slug": "SALES"}`), 409, "is taken")
		refused(t, owner.api(http.MethodPatch, sales.path(), `{"board_quota": 0}`), 403, "only an administrator")
		key := owner.withKey(client.NewKey{})
		key.shorten(client.NewLink{URL: example, Alias: "ours"})
		key.board(client.NewBoard{Name: "ours"})

		owner.must("PATCH "+sales.path(), `{"slug": "growth", "name": "Growth"}`)
		testkit.Contains(t, key.must("GET /me", "").body, `"workspace":"growth"`)
		refused(t, owner.api(http.MethodGet, "/links?workspace=sales", ""), 404, "no such workspace")
		for _, thing := range []string{"/links/ours", "/boards/ours"} {
			refused(t, owner.api(http.MethodDelete, "/workspaces/growth", ""), 409, "still has links or boards")
			owner.must("DELETE "+thing, "")
		}
		owner.must("DELETE /workspaces/growth", "")
		refused(t, s.api(http.MethodPost, "/links/ours/restore", ""), 404, "no such workspace")
		s.team("growth")
		testkit.Same(t, "what is left for a new workspace of that slug",
			[]any{owner.roles(), key.create().status}, []any{"", 401})
		testkit.Contains(t, s.must("GET /audit?action=workspace", "").body,
			"workspace.create", "workspace.member", "workspace.edit", "workspace.delete")
	})
}

func TestARequestNamesItsWorkspace(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		shared := s.team("sales").add(amy, "editor")
		personal := shared.in("")
		var codes []string
		for _, where := range []*server{shared, personal, shared} {
			l, err := where.CreateLink(t.Context(), client.NewLink{URL: example, Reuse: true}, client.IdempotencyKey("once"))
			testkit.OK(t, err)
			codes = append(codes, l.Code)
		}
		testkit.Same(t, "a repeat in another workspace, and in the same",
			[]bool{codes[1] == codes[0], codes[2] == codes[0]}, []bool{false, true})
		testkit.Same(t, "imported", shared.reportOf(shared.awaitJob(
			shared.startImport("&workspace=sales", "example.org").ID, "done")).Imported, 1)
		testkit.Same(t, "changed", shared.changeLinks(client.BulkChange{Action: "disable", All: true}).Changed, 2)
		testkit.Same(t, "the links and jobs of each",
			[]int{len(shared.allLinks()), len(shared.jobKinds()), len(personal.allLinks()), len(personal.jobKinds())},
			[]int{2, 2, 1, 0})
		testkit.Same(t, "an editor's disabling, which is not an administrator's",
			shared.statusOf("PATCH /links/"+codes[0], `{"disabled": false}`), 200)

		refused(t, shared.api(http.MethodGet, "/links?workspace=all", ""), 403, "only an administrator")
		shared.must("GET /links/"+codes[0]+"?workspace=none", "")
		refused(t, shared.api(http.MethodGet, "/me?workspace=sales", ""), 422, "is only for links")
		refused(t, s.api(http.MethodGet, "/links?workspace=sales&user="+amy, ""), 422, "cannot be given together")
		refused(t, s.api(http.MethodGet, "/export?workspace=sales&user=all", ""), 422, "cannot be given together")
		refused(t, s.api(http.MethodGet, "/links?workspace=a&workspace=b", ""), 422, "only once")
		refused(t, s.api(http.MethodGet, "/board-usage?workspace=all", ""), 422, "name one workspace")
		for path, body := range map[string]string{
			"/links": `{"url": "example.com"}`, "/boards": `{"name": "b"}`, "/keys": `{}`, "/imports": "example.com",
			"/links/bulk": `{"action": "enable", "all": true}`,
		} {
			refused(t, s.api(http.MethodPost, path+"?workspace=all", body), 422, "name one workspace")
		}
	})
}

func TestAUserHasTheirHighestRole(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		sales, design := s.team("sales"), s.team("design")
		user := sales.add(amy, "viewer")
		s.must("PUT "+sales.path("groups", "Staff%2FEU"), asEditor)
		s.must("PUT "+design.path("groups", "staff%2Feu"), asOwner)
		testkit.Same(t, "by name", user.roles(), "sales:viewer")
		s.must("PATCH /users/"+amy, `{"groups": ["staff/eu"]}`)
		testkit.Same(t, "and by group", user.roles(), "design:owner sales:editor")

		first := decode[client.WorkspacePage](t, user.must("GET /workspaces?limit=1", ""), 200)
		testkit.Contains(t, user.must("GET /workspaces?limit=1&cursor="+*first.NextCursor, "").body,
			`"sales"`, `"next_cursor":null`)
		refused(t, user.api(http.MethodDelete, design.path("members", amy), ""), 404, "no role of their own")
		user.must("DELETE "+sales.path("members", amy), "")
		testkit.Same(t, "after leaving", user.roles(), "design:owner sales:editor")
		s.must("PATCH /users/"+amy, `{"verified": false}`)
		testkit.Same(t, "unverified, and an administrator's own", []string{user.roles(), s.roles()}, []string{"", ""})
	})
}

func TestAWorkspaceKeepsAnOwner(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		sales := s.team("sales")
		emails := []string{amy, zed}
		owners := []*server{sales.add(amy, "owner"), sales.add(zed, "owner")}
		viewer := sales.add("bob@example.com", "viewer")
		testkit.Same(t, "both step down at once", testkit.Race(2, func(i int) int {
			return owners[i].statusOf("PUT "+sales.path("members", emails[i]), asEditor)
		}), map[int]int{200: 1, 409: 1})

		sales.give(amy, "owner")
		sales.give(zed, "owner")
		s.must("PATCH /users/"+zed, `{"locked": true}`)
		refused(t, owners[0].api(http.MethodDelete, sales.path("members", amy), ""), 409, "no owner left")
		s.must("DELETE /users/"+amy, "")
		o, err := s.Overview(t.Context(), client.Paging{})
		testkit.OK(t, err)
		testkit.Same(t, "its members, and whether one can manage it",
			[]any{o.Items[0].Members, o.Items[0].HasOwner}, []any{int64(2), false})
		viewer.must("DELETE "+sales.path("members", "bob@example.com"), "")
	})
}

func TestAnOwnerInvitesIntoOneWorkspace(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		sales, design := s.team("sales"), s.team("design")
		owner, otherOwner := sales.add(amy, "owner"), design.add("bob@example.com", "owner")
		invite := func(by *server, into team, email string) client.AddedMember {
			m, err := by.SetWorkspaceMember(t.Context(), into.slug, email, "editor")
			testkit.OK(t, err)
			return m
		}
		testkit.Same(t, "an existing account gets a link", invite(owner, sales, "bob@example.com").Invitation, nil)
		withdrawn := invite(owner, sales, "Zed@example.com")
		testkit.Same(t, "the new member", withdrawn.WorkspaceMember,
			client.WorkspaceMember{Email: zed, Role: "editor", Status: "invited"})
		testkit.Same(t, "a second link", invite(owner, sales, zed).Invitation, nil)
		owner.must("DELETE "+sales.path("members", zed), "")
		testkit.Same(t, "a withdrawn invitation", s.accept(withdrawn.Invitation), 404)
		elsewhere := invite(otherOwner, design, zed)
		testkit.Same(t, "in another workspace",
			[]any{elsewhere.Status, elsewhere.Invitation == nil}, []any{"unverified", true})

		expired := invite(owner, sales, zed).Invitation
		s.clock.Advance(8 * duration.Day)
		testkit.Same(t, "an expired invitation, and its replacement",
			[]int{s.accept(expired), s.accept(invite(owner, sales, zed).Invitation)}, []int{404, 303})
		s.clock.Advance(8 * duration.Day)
		testkit.Same(t, "a link into the account, now that it is used", invite(owner, sales, zed).Invitation, nil)

		invited := s.withKey(client.NewKey{User: zed})
		owner.shorten(client.NewLink{URL: example, Alias: "ours", Visibility: "private"})
		s.shorten(client.NewLink{URL: example, Alias: "his", Allow: client.Allow{Users: []string{zed}}})
		testkit.Same(t, "what they get", []any{invited.roles(), invited.opens("ours"), invited.opens("his"), s.opens("ours")},
			[]any{"sales:editor", true, false, false})
		s.must("PATCH /users/"+zed, `{"verified": true}`)
		testkit.Same(t, "once verified", invited.roles(), "design:editor sales:editor")

		unused := otherOwner.invite(design, "kim@example.com")
		s.must("DELETE /workspaces/design", "")
		testkit.Same(t, "an invitation to a deleted workspace", s.accept(unused), 404)
	})
}

func TestNothingThatHappensToAPersonTouchesTheWorkspace(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		sales := s.team("sales")
		maker := sales.add(amy, "owner")
		key := maker.withKey(client.NewKey{Name: "ci"})
		noRedirects := client.Set(client.Quota{Redirects: client.Set[int64](0)})
		s.withKey(client.NewKey{User: amy, Quota: noRedirects}).in("sales").
			shorten(client.NewLink{URL: example, Alias: "hers"})
		goesOn := func() {
			t.Helper()
			leadsTo(t, s.visit("/hers"), example)
			key.must("POST /links", `{"url": "example.com"}`)
		}
		goesOn()
		s.must("DELETE "+sales.path("members", amy), "")
		maker.must(fmt.Sprint("DELETE /keys/", maker.keyID()), "")
		goesOn()
		s.must("PATCH /users/"+amy, `{"disabled": true}`)
		goesOn()
		s.must("DELETE /users/"+amy, "")
		goesOn()
		testkit.Contains(t, s.must("GET /keys?workspace=sales", "").body,
			`"name":"ci"`, `"user":""`, `"workspace":"sales"`, `"created_by":"`+amy)
		testkit.Same(t, "the keys of the deleted user", s.place.Count(t, "api_keys"), 2)
	})
}

func TestAWorkspacesKeyStaysInIt(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	owner := s.team("sales").add(amy, "owner")
	s.team("design").give(amy, "owner")
	owner.in("").shorten(client.NewLink{URL: example, Alias: "hers"})
	key := s.withKey(client.NewKey{Workspace: "sales"})
	testkit.Same(t, "an administrator's key for a workspace", []any{
		key.roles(), key.statusOf("GET /links/hers", ""), key.statusOf("GET /links?workspace=design", ""),
		key.statusOf("GET /links?workspace=personal", ""), key.statusOf("GET /users", ""), key.statusOf("POST /keys", "{}"),
	}, []any{"sales:editor", 404, 404, 404, 403, 403})
	refused(t, s.api(http.MethodPost, "/keys", `{"workspace": "sales", "scopes": ["admin"]}`), 422, "cannot have admin")
	refused(t, s.api(http.MethodPost, "/keys", `{"workspace": "sales", "user": "`+amy+`"}`), 422, "has no user")
	refused(t, s.api(http.MethodPost, "/keys?workspace=design", `{"workspace": "sales"}`), 422, "differs")

	reader := owner.withKey(client.NewKey{Scopes: []string{"links:read"}})
	widen := fmt.Sprint("PATCH /keys/", reader.keyID())
	testkit.Same(t, "widening by itself, and by an owner",
		[]int{reader.statusOf(widen, `{"scopes": []}`), owner.statusOf(widen, `{"scopes": []}`)}, []int{403, 200})
	yourls := owner.withKey(client.NewKey{YOURLS: true})
	s.visit(yourlsPath + "?action=shorturl&url=example.com&keyword=old&signature=" + yourls.key)
	key.must("GET /links/old", "")

	s.must(fmt.Sprint("DELETE /keys/", owner.keyID()), "")
	testkit.Same(t, "after the leak of the key that made one", statusesOfMe(reader, key), []int{401, 200})
}

func TestAWorkspacesQuotasBindAllInIt(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		sales := s.team("sales")
		owner := sales.add(amy, "owner")
		callers := []*server{owner, owner.withKey(client.NewKey{}), owner.withKey(client.NewKey{}), s}
		create := func(i int) int { return callers[i].statusOf("POST /links?workspace=sales", `{"url": "example.com"}`) }
		testkit.Same(t, "its keys, which share one default quota",
			[]int{create(1), create(2), create(2), create(0), create(3)}, []int{201, 201, 429, 201, 201})

		s.must("PATCH "+sales.path(), `{"quota": {"creates": 9, "per": "1h"}, "board_quota": 1, "member_quota": 1}`)
		s.clock.Advance(time.Hour)
		testkit.Same(t, "a quota of its own", testkit.Race(16, func(i int) int { return create(i % 4) }),
			map[int]int{201: 9, 429: 7})
		testkit.Same(t, "what is left of the owner's", []int{owner.create().status, owner.create().status}, []int{201, 429})
		refused(t, owner.api(http.MethodPost, "/keys?workspace=sales", `{"quota": {"creates": 10, "per": "1h"}}`),
			403, "beyond")

		owner.score(owner.board(client.NewBoard{Name: "cup"}), points("amy", 1))
		refused(t, owner.api(http.MethodPost, "/boards?workspace=sales", `{"name": "second"}`), 429, "quota is 1 boards")
		refused(t, owner.api(http.MethodPost, "/boards/cup/events", `{"events": [{"member": "bo", "value": 1}]}`),
			429, "quota")
		o, err := s.Overview(t.Context(), client.Paging{})
		testkit.OK(t, err)
		w := o.Items[0]
		testkit.Same(t, "the overview",
			[]any{o.Users, o.Workspaces, o.Boards, w.Members, w.Keys, w.Boards, w.Links, w.HasOwner},
			[]any{int64(1), int64(1), int64(1), int64(1), int64(2), int64(1), client.LinkCount{Count: 13, Exact: true}, true})
	}, "--create-quota=2")
}

func TestRevokingAKeyNamesTheWorkspacesKeysThatGoWithIt(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		admin := s.viewer(zed, "admin")
		sales := s.team("sales")
		sales.signedInAs(amy, "owner")
		hers := admin.withKey(client.NewKey{User: amy})
		website := hers.in("sales").withKey(client.NewKey{Name: "website"})
		id := fmt.Sprint(hers.keyID())
		testkit.Contains(t, admin.must("GET /keys/"+id, "").body, `"workspace_keys":[{`, `"name":"website"`)
		shows(t, admin.post("/-/keys", "do", "revoke", "id", id), 200, "“website” of the workspace sales")

		// Once its maker is deleted, it does not pass to the key that made hers.
		s.must("DELETE /users/"+amy, "")
		admin.must(fmt.Sprint("DELETE /keys/", admin.keyID()), "")
		testkit.Contains(t, website.must("GET /me", "").body, `"made_by":null`)
	})
}
