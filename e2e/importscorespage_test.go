package e2e

import (
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// These are steps of TestTheImportPages.

func importScores(t *testing.T, i *importer) {
	i.api.must("POST /boards", `{"name": "league"}`)
	i.open("/-/boards/league")
	i.follow(".heading a[href$=import]")
	const header = "Name,Goals,Assists\n"
	i.choose("league.csv", header+"amy,7,1\nzed,5,2\nkim,lots,3", "Columns")
	i.pick("#column-1", "Score")
	i.shows("0 scores to import 1 bad row")
	testkit.Contains(t, i.text("#imported"), "4 The score", "Leave out the bad rows")
	testkit.Same(t, "with a bad row", []bool{i.canImport(), strings.Contains(i.text("#imported"), "option")},
		[]bool{false, false})
	i.click("#import-skip_invalid")
	i.shows("2 scores to import")

	i.choose("league.csv", header+"amy,7,1\nzed,5,2\nkim,9.5,3", "What should become of the fractions?")
	i.answer("becomes 95")
	i.shows("3 scores to import")
	testkit.Same(t, "the preview", i.text(".first-rows tbody"), "amy 70 zed 50 kim 95")
	i.finish("3 scores imported")
	i.follow("#job .primary")
	i.await(".ranks tbody", "1 kim 95")
}

func importNamesakes(t *testing.T, i *importer) {
	i.api.must("POST /boards", `{"name": "club", "operator": "best"}`)
	i.open("/-/boards/club/import")
	i.choose("club.csv", "Nom,Prénom,Score\nMartin,Anna,5\nMartin,Jan,7\nMartin,Jan,2\nTotal,,14", "may be someone else")
	i.answer("together are the member")
	i.shows("3 scores to import")
	testkit.Same(t, "the preview", i.text(".first-rows tbody"), "Martin Anna 5 Martin Jan 7 Martin Jan 2")
	testkit.Same(t, "the second column", evaluate[string](i.browser,
		`document.querySelector("#column-1").selectedOptions[0].text`), "Second part of the member")
	testkit.Contains(t, i.text("#imported"), "is left out", "keeps only a member's best score")
}

func importScoresAgain(t *testing.T, i *importer) {
	const file = "member,score\namy,10"
	i.api.must("POST /boards", `{"name": "sums"}`)
	i.open("/-/boards/sums/import")
	i.choose("week.csv", file, "1 score to import")
	i.finish("1 score imported")
	i.follow("#job a[href$=import]")
	i.choose("week.csv", file, "0 scores to import 1 not counted")
	testkit.Same(t, "the button", i.canImport(), false)
	i.click("#import-id")
	i.shows("1 score to import")
	evaluate[bool](i.browser, `fetch(location.href, {method: "POST",
		body: new FormData(document.querySelector(".import"), document.querySelector("#import-start"))}).then(r => r.ok)`)
	i.finish("1 score imported")
	i.follow("#job .primary")
	i.await(".ranks tbody", "1 amy 20")
}

func TestAnImportStartsOnlyFromItsOwnPreview(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	hers, his := s.viewer(amy, "member"), s.viewer(zed, "member")
	const form, file = "/-/import", "code,url\na,example.com"
	pressed := hers.upload(form, file).pressingImport()
	for what, r := range map[string]reply{
		"no preview":    hers.upload(form, file, "step", "import"),
		"another file":  hers.upload(form, file+"/b", pressed...),
		"other choices": hers.upload(form, file, append([]string{"zone", "Asia/Tokyo"}, pressed...)...),
	} {
		testkit.Same(t, what, []any{r.status, strings.Contains(r.body, "nothing was started")}, []any{http.StatusOK, true})
	}
	testkit.Same(t, "a member imports for another", hers.upload(form, file, "user", zed).status, http.StatusForbidden)
	testkit.Same(t, "the choice of a user", strings.Contains(hers.see(form).body, "Import for"), false)
	testkit.Same(t, "its own preview", hers.upload(form, file, pressed...).header.Get("Location"), "/-/jobs/1")

	s.withKey(client.NewKey{User: amy}).must("POST /boards", `{"name": "hers", "public": true}`)
	const board = "/-/boards/hers/import"
	testkit.Same(t, "another's board", []bool{
		his.see(board).status == http.StatusOK, his.upload(board, "member,score\namy,1").status == http.StatusOK,
	}, []bool{false, false})
}

func TestEveryImportPage(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: zed})
	r := s.tour("import")
	i := s.importer(r.browser)
	r.see("empty", "/-/import")
	hostile := "<b id=injected>" + strings.Repeat("W", 150)
	i.choose("old.csv", "code,url,title,tags,created,expires,clicks,"+hostile+"\n"+
		"spring,https://example.com/spring,Caf\xe9 sale,print|2026,2024-09-12,2031-01-31,1200,"+hostile+"\n"+
		"jobs,https://example.com/careers,"+hostile+",,2024-09-13 10:30,,87,\nbad,"+hostile+",,,,,,", "Which encoding")
	r.check("question")
	i.answer("Western (Windows")
	i.shows("2 links to import")
	r.check("preview")
	i.finish("2 links imported")
	r.check("report")

	i.api.must("POST /boards", `{"name": "league"}`)
	i.open("/-/boards/league/import")
	i.choose("league.csv", "Player,Score,Date\namy,120,2030-05-01\nzed,95,2030-05-02 18:00\nkim,lots,2030-05-02",
		"bad row")
	r.check("scores")
}
