package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestATeamSharesItsLinks(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=")
	s.member(client.NewUser{Email: amy, Password: password, Role: "admin"})
	s.shorten(client.NewLink{URL: example, Alias: "spring", Title: "Sprnig"})
	hers := s.browse()
	hers.signIn(amy, password)
	hers.open("/-/workspaces")
	hers.submit("#create-name", "Marketing")
	hers.submit("#invite-email", zed)
	invitation := hers.text(".result input")

	hers.click(".switcher summary")
	hers.follow(".switcher a[href$=personal]")
	hers.click(".link input")
	hers.follow("[value=move]")
	hers.follow(".alone .primary")
	testkit.Contains(t, hers.text("main"), "Moved spring to Marketing.", "No links yet")

	his := s.browse()
	his.open(strings.TrimPrefix(invitation, s.url))
	his.submit("#name", "Zed", "#password", password)
	his.awaitTimeZone()
	testkit.Contains(t, his.text("body"), "Marketing", "spring", "by amy")
	his.follow(".link [title=Edit]")
	his.submit("#edit-title", "Spring")
	his.follow(".back")
	his.submit("#shorten-url", example+"summer")
	his.fill("#search-q", "spring")
	his.await("[data-matches]", "1 link")
	testkit.Same(t, "the address of the search", evaluate[string](his, "location.search"), "?workspace=marketing&q=spring")

	hers.withoutScripts()
	hers.open("/-/")
	hers.click(".switcher summary")
	hers.follow(".switcher a[href$=marketing]")
	testkit.Contains(t, hers.text("#list"), "2 links", "Spring", "by zed")
	hers.follow(".tabs a[href$='workspaces/marketing']")
	const row = ".member:last-child "
	hers.do(chromedp.SendKeys(chromedp.CSS(row+"select"), "v"))
	hers.follow(row + ".save")
	testkit.Contains(t, hers.text(".toast"), zed+" is now a viewer.")

	his.open("/-/")
	testkit.Same(t, "a viewer's page", []string{his.text(".composer"), his.text("[data-matches]")},
		[]string{"", "2 links"})
	his.allowFailedRequests()
	his.follow(".tabs a[href*=stats]")
	hers.follow(row + "[value=remove]")
	hers.follow("[name=confirmed]")
	his.await("main", "you are not a member of it") // the live part has noticed
	his.follow(".alone .button")
	testkit.Same(t, "what is left to him", []string{his.text(".switcher"), his.text(".empty h2")},
		[]string{"", "No links yet"})
}
