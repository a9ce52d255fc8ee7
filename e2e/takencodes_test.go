package e2e

import (
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestARemovedCodePassesBetweenAnEditorsWorkspaces(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		ads := admin.team("ads")
		editor, viewer := ads.add(amy, "editor"), ads.add(zed, "viewer")
		for _, alias := range []string{"binned", "erased", "banned"} {
			editor.shorten(client.NewLink{URL: example, Alias: alias})
		}
		generated := editor.shorten(client.NewLink{URL: example}).Code
		admin.must("PATCH /links/banned", `{"disabled": true}`)
		for _, path := range []string{"binned", "erased?erase=true", "banned", generated + "?erase=true"} {
			editor.must("DELETE /links/"+path, "")
		}
		refused(t, editor.in("personal").askForAlias("binned"), 409, "in print")
		admin.team("sales").give(amy, "editor")
		inSales := editor.in("sales")
		refused(t, editor.askForAlias("banned"), 409, "in print")
		refused(t, editor.askForAlias(generated), 409, "in print")
		for _, alias := range []string{"binned", "erased"} {
			refused(t, viewer.askForAlias(alias), 409, "in print")
			refused(t, admin.askForAlias(alias), 409, "in print")
			inSales.shorten(client.NewLink{URL: "https://example.org/", Alias: alias})
			leadsTo(t, admin.visit("/"+alias), "https://example.org/")
		}
		report := inSales.importing("?workspace=sales", "code,url\nbanned,example.org\n"+generated+",example.org")
		testkit.Same(t, "imported, unchanged and failed", counts(report), [3]int{1, 0, 1})
		testkit.Same(t, "the links of each",
			[]int{len(editor.allLinks()), len(inSales.allLinks())}, []int{0, 3})

		editor.must("DELETE /links/binned", "")
		page, err := editor.ListLinks(t.Context(), client.LinkQuery{State: "deleted", Search: "binned"})
		testkit.OK(t, err)
		older, err := editor.RestoreLink(t.Context(), client.LinkRef{Code: page.Items[0].Code})
		testkit.Same(t, "the older link, restored", []any{older.Code, older.Workspace, err}, []any{"binned", "ads", nil})
		leadsTo(t, admin.visit("/binned"), example)

		editor.must("DELETE /links/binned", "")
		ads.give(amy, "owner")
		editor.in("personal").shorten(client.NewLink{URL: example, Alias: "binned"})
	})
}

func TestAnEditorsOwnLinkGetsItsCodeBackFromATeam(t *testing.T) {
	t.Parallel()
	inTeam := start(t, enginetest.SQLite(t)).team("ads").add(amy, "editor")
	own := inTeam.in("personal")
	for _, s := range []*server{own, inTeam} {
		s.shorten(client.NewLink{URL: example, Alias: "sale"})
		s.must("DELETE /links/sale", "")
	}
	page, err := own.ListLinks(t.Context(), client.LinkQuery{State: "deleted"})
	testkit.OK(t, err)
	restored, err := own.RestoreLink(t.Context(), client.LinkRef{Code: page.Items[0].Code})
	testkit.Same(t, "the older link", []any{restored.Code, restored.Workspace, err}, []any{"sale", "personal", nil})
}

func TestRefusalsSayWhereALinkIsOnlyToThoseWhoMayKnow(t *testing.T) {
	t.Parallel()
	admin := start(t, enginetest.SQLite(t))
	ads := admin.team("ads")
	editor, viewer := ads.add(amy, "editor"), ads.add(zed, "viewer")
	outsider := admin.member(client.NewUser{Email: "kim@example.com"})
	for _, alias := range []string{"live", "binned", "banned"} {
		editor.shorten(client.NewLink{URL: example, Alias: alias})
	}
	editor.must("DELETE /links/binned", "")
	admin.must("DELETE /links/banned", "")
	knows := func(s *server) []bool {
		taken, binned, banned := s.askForAlias("live"), s.api("GET", "/links/binned", ""), s.api("GET", "/links/banned", "")
		refused(t, taken, 409, "is taken")
		refused(t, binned, 404, "no such link")
		return []bool{
			strings.Contains(taken.body, "in the workspace ads"), strings.Contains(taken.body, "you can move"),
			strings.Contains(binned.body, "in the bin"), strings.Contains(banned.body, "in the bin"),
		}
	}
	testkit.Same(t, "an administrator", knows(admin), []bool{true, true, true, true})
	testkit.Same(t, "an editor", knows(editor), []bool{true, false, true, false})
	testkit.Same(t, "a viewer", knows(viewer), []bool{true, false, false, false})
	testkit.Same(t, "an outsider", knows(outsider), []bool{false, false, false, false})
	admin.team("sales").give(amy, "editor")
	refused(t, editor.api("POST", "/links?workspace=sales", `{"url": "example.com", "alias": "live"}`), 409,
		"by a link in the workspace ads; you can move that link here")
}
