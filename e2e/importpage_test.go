package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// importer is someone at an import page, with a folder of files.
type importer struct {
	*browser

	api    *server // with a key of the same user
	folder string
	saves  int
}

func (s *server) importer(b *browser) *importer {
	api := s.member(client.NewUser{Email: amy, Password: password, Role: "admin"})
	b.signIn(amy, password)
	return &importer{browser: b, api: api, folder: s.t.TempDir()}
}

// save writes a file, and gives it a later time than any before it, by which a browser notices a change.
func (i *importer) save(name, content string) string {
	i.t.Helper()
	path := filepath.Join(i.folder, name)
	testkit.OK(i.t, os.WriteFile(path, []byte(content), 0o600))
	i.saves++
	testkit.OK(i.t, os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+10*i.saves), 0)))
	return path
}

// choose saves a file, picks it, and waits until the form says a text.
func (i *importer) choose(name, content, text string) {
	i.t.Helper()
	i.do(chromedp.SetUploadFiles(chromedp.CSS("#import-file"), []string{i.save(name, content)}))
	i.shows(text)
}

// shows waits until the form has the server's answer, and that has a text.
func (i *importer) shows(text string) {
	i.t.Helper()
	i.await(".import:not(.outdated)", text)
}

// pick chooses from a list by what it shows.
func (i *importer) pick(selector, label string) {
	i.t.Helper()
	evaluate[bool](i.browser, `(list => {
		list.value = [...list.options].find(option => option.text == %q).value
		return ["input", "change"].every(type => list.dispatchEvent(new Event(type, {bubbles: true})))
	})(document.querySelector(%q))`, label, selector)
}

// answer presses the one of a question's buttons that has a text.
func (i *importer) answer(text string) {
	i.t.Helper()
	question := i.text(".question")
	for _, word := range []string{"option", "--", "_", " url", " map"} {
		if strings.Contains(question, word) {
			i.t.Errorf("the question has %q, which is the API's: %s", word, question)
		}
	}
	evaluate[bool](i.browser,
		`([...document.querySelectorAll(".answers button")].find(b => b.innerText.includes(%q)).click(), true)`, text)
}

// finish starts the import, and waits for a text in its report.
func (i *importer) finish(text string) {
	i.t.Helper()
	i.click("#import-start")
	i.await("#job", text)
}

func (i *importer) canImport() bool {
	return evaluate[bool](i.browser, `document.querySelector("#import-start:not([hidden], :disabled)") != null`)
}

func (i *importer) jobCount() int {
	i.t.Helper()
	return strings.Count(i.api.must("GET /jobs?limit=100", "").body, `"kind":`)
}

func (i *importer) link(code string) client.Link {
	i.t.Helper()
	l, err := i.api.Link(i.t.Context(), client.LinkRef{Code: code})
	testkit.OK(i.t, err)
	return l
}

func TestTheImportPages(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=")
	s.member(client.NewUser{Email: zed})
	b := s.browse()
	b.setTimeZone("America/Los_Angeles")
	b.allowFailedRequests() // for the file that changes after it was chosen
	i := s.importer(b)
	for _, step := range []struct {
		name string
		run  func(*testing.T, *importer)
	}{
		{"a bad row is corrected", correctABadRow},
		{"a wrong column is corrected", correctAWrongColumn},
		{"a second press imports nothing", pressTwice},
		{"dates keep their day", importDates},
		{"questions have answers", answerQuestions},
		{"other sources", importOtherSources},
		{"for another user", importForAnotherUser},
		{"a long file has a dry run", dryRunALongFile},
		{"scores", importScores},
		{"two people have one name", importNamesakes},
		{"scores count again when asked", importScoresAgain},
		{"without scripts", importWithoutScripts},
	} {
		t.Run(step.name, func(t *testing.T) {
			i.browser = &browser{t: t, ctx: b.ctx, url: b.url}
			i.open("/-/import")
			step.run(t, i)
		})
	}
}

func correctABadRow(t *testing.T, i *importer) {
	const good = "code,url\nrow1,example.com/1\nrow2,example.com/2"
	i.choose("rows.csv", "code,url\nrow1,example.com/1\nrow2,nowhere", "1 link to import 1 left out")
	testkit.Contains(t, i.text(".problems"), "3 The destination")
	i.choose("rows.csv", good, "2 links to import")

	i.save("rows.csv", good+"\nrow3,example.com/3")
	i.click("#import-start")
	i.await("[data-failure]", "rows.csv has changed or moved since you chose it")
	testkit.Same(t, "the old preview",
		[]any{strings.Contains(i.text("form"), "2 links"), i.canImport()}, []any{false, false})
	i.choose("rows.csv", good+"\nrow3,example.com/3", "3 links to import")

	i.choose("broken.json", `[{"url": "example.com"},`, "JSON")
	testkit.Same(t, "after a refused file", []any{i.text("#imported"), i.canImport()}, []any{"", false})
	i.choose("rows.csv", good, "2 links to import")
	i.finish("2 links imported")
	testkit.Same(t, "the corrected row", i.link("row2").URL, "https://example.com/2")
}

func correctAWrongColumn(t *testing.T, i *importer) {
	const header = "code,url,title,Memo\n"
	i.choose("columns.csv", header+"col1,example.com,Wrong one,Right one", "1 link to import")
	testkit.Contains(t, i.text(".first-rows"), "Wrong one")
	i.pick("#column-3", "Title")
	testkit.Same(t, "importing the outdated preview", i.canImport(), false)
	i.await(".first-rows", "Right one")
	i.pick("#column-1", "Leave out")
	i.shows("Which column is which?")
	i.pick("#column-1", "Destination")
	i.shows("1 link to import")

	// The choices hold for a file with the same header, and for no other, whatever its name.
	i.choose("again.csv", header+"col2,example.com,Wrong two,Right two", "again.csv, 1 row")
	testkit.Contains(t, i.text(".first-rows"), "Right two")
	i.choose("again.csv", "url,code,title,tags\nexample.com,col3,Own title,tag", "Own title")
	testkit.Same(t, "the other file's columns", i.text(".first-rows tbody"), "col3 example.com Own title tag")

	i.pick("#column-2", "Leave out")
	i.shows("Undo my choices")
	i.click("#import-reset")
	i.await(".first-rows", "Own title")
	i.finish("1 link imported")
	testkit.Same(t, "the title", i.link("col3").Title, "Own title")
}

func pressTwice(t *testing.T, i *importer) {
	const file = "url\nexample.com/twice"
	before := i.jobCount()
	i.choose("twice.csv", file, "1 link to import")
	// Copies of the request race each other, as from other tabs, and then the button sends one more.
	pages := evaluate[[]string](i.browser, `Promise.all([1, 2, 3].map(() => fetch(location.href, {method: "POST",
		body: new FormData(document.querySelector(".import"), document.querySelector("#import-start"))})))
		.then(answers => [...new Set(answers.map(answer => new URL(answer.url).pathname))])`)
	i.finish("1 link imported")
	testkit.Same(t, "where they lead", pages, []string{evaluate[string](i.browser, "location.pathname")})
	testkit.Contains(t, i.text("main"), "no second import was started")

	i.load(chromedp.Reload())
	evaluate[bool](i.browser, "(history.back(), true)")
	i.await("h1", "Import and export")
	testkit.Same(t, "the button after going back", i.canImport(), false)
	i.choose("twice.csv", file, "You imported this file just now")
	testkit.Contains(t, i.text("#imported"), "0 links to import 1 here already")
	testkit.Same(t, "the button and the jobs", []any{i.canImport(), i.jobCount() - before}, []any{false, 1})

	// Once the link is gone, the same file can bring it back.
	links, err := i.api.ListLinks(t.Context(), client.LinkQuery{Search: "twice"})
	testkit.OK(t, err)
	i.api.must("DELETE /links/"+links.Items[0].Code, "")
	i.click("#import-preview")
	i.shows("1 link to import")
	i.finish("1 link imported")
	testkit.Same(t, "the jobs", i.jobCount()-before, 2)
}

func importDates(t *testing.T, i *importer) {
	i.choose("dates.csv", "code,url,expires\nday,example.com,2031-01-31", "Expires 31 Jan 2031")
	i.finish("1 link imported")
	testkit.Same(t, "the expiry", i.link("day").ExpiresAt.UTC().Format(time.DateTime), "2031-01-31 08:00:00")
	i.open("/-/links/day")
	testkit.Contains(t, i.text(".heading"), "expires 31 Jan 2031")
}

func answerQuestions(t *testing.T, i *importer) {
	const file = "code,destination,target,title,expires\nask,example.com/a,example.com/b,\xa3\xf3d\x9f,04/03/2031"
	i.choose("asks.csv", file, "Which encoding")
	i.answer("Łódź")
	i.shows("Which column is which?")
	i.answer(`"target"`)
	i.shows("How are the dates written?")
	i.answer("Mar")
	i.shows("ask example.com/b Łódź Expires 4 Mar 2031")

	// The corrected file keeps the answers. One in UTF-8 must not keep the encoding, nor another file the date order.
	i.choose("asks.csv", file+"\nask2,example.com/a,example.com/b,,", "2 links to import")
	i.choose("asks.csv", strings.Replace(file, "\xa3\xf3d\x9f", "Kraków", 1), "Kraków Expires 4 Mar 2031")
	i.choose("other.csv", "code,url,expires\nask,example.com,04/03/2031", "How are the dates written?")
	testkit.Same(t, "importing before the answer", i.canImport(), false)
}

func importOtherSources(t *testing.T, i *importer) {
	testkit.Contains(t, i.text(".sources"), ".sql", "_redirects", ".conf", ".htaccess", ".jsonl", "golink", "Rebrandly")
	testkit.Same(t, "the picker's filter",
		evaluate[string](i.browser, `document.querySelector("#import-file").accept`), "")
	for name, file := range map[string]string{
		"_redirects":  "/moved https://example.com/a 301\n",
		"short.conf":  "map $uri $target {\n  /moved https://example.com/a;\n}\n",
		".htaccess":   "Redirect 301 /moved https://example.com/a\n",
		"links.jsonl": `{"code": "moved", "url": "https://example.com/a"}`,
		"dump.sql": "INSERT INTO `yourls_url` VALUES " +
			"('moved','https://example.com/a','','2024-09-12 16:30:00','192.0.2.1',0);\n",
	} {
		i.choose(name, file, name+", 1 row 1 link to import")
		testkit.Contains(t, i.text(".first-rows"), "moved example.com/a")
	}
	i.choose("bitly.csv", "Bitlink,Custom Bitlink,Destination URL\nbit.ly/3xYz,bit.ly/mine,example.com", "3xYz mine")
	shlink, err := os.ReadFile("testdata/imports/shlink.csv")
	testkit.OK(t, err)
	i.choose("shlink.csv", string(shlink), "2 links to import")
	i.finish("2 links imported")
	testkit.Contains(t, i.text(".notes"), "Shlink", "password")
}

func importForAnotherUser(t *testing.T, i *importer) {
	i.choose("his.csv", "code,url\nhis,example.com", "1 link to import")
	i.pick("#import-user", zed)
	i.shows("for " + zed)
	i.finish("1 link imported")
	testkit.Contains(t, i.api.must("GET /links?user="+zed, "").body, `"code":"his"`)
	i.follow("#job .primary")
	testkit.Contains(t, i.text(".link .name"), "/his")
}

func dryRunALongFile(t *testing.T, i *importer) {
	before := i.jobCount()
	i.choose("long.csv", numberedLinks(25_000)+"\nlast,nowhere", "in the first 20,000 of 25,001 rows")
	i.click("#import-dry-run")
	testkit.Eventually(t, "the dry run has started", func() bool { return i.jobCount() > before })
	testkit.Same(t, "the form in its own tab", i.canImport(), true)
	i.open("/-/jobs")
	i.follow(".job a")
	i.await("#job", "25,000 links to import 1 left out This is a dry run of the whole file")
}

func importWithoutScripts(t *testing.T, i *importer) {
	i.withoutScripts()
	i.open("/-/import")
	path := i.save("plain.csv", "code,url,expires\nplain,example.com,04/03/2031")
	for _, button := range []string{"#import-preview", "[value='date_order=dmy']", "#import-start"} {
		i.do(chromedp.SetUploadFiles(chromedp.CSS("#import-file"), []string{path}))
		i.follow(button)
	}
	testkit.Eventually(t, "the report shows", func() bool {
		return i.load(chromedp.Reload()) == 200 && strings.Contains(i.text("#job"), "1 link imported")
	})
	testkit.Same(t, "the expiry", i.link("plain").ExpiresAt.Format(time.DateOnly), "2031-03-04")
}
