package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

func (s *server) importing(query, file string) client.ImportReport {
	s.t.Helper()
	return decode[client.ImportReport](s.t, s.api("POST", "/imports"+query, file), 200)
}

func counts(r client.ImportReport) [3]int { return [3]int{r.Imported, r.Unchanged, r.Failed} }

func (s *server) allLinks() (links []client.Link) {
	s.t.Helper()
	for l, err := range s.AllLinks(s.t.Context(), client.LinkQuery{Limit: 1000}) {
		testkit.OK(s.t, err)
		links = append(links, l)
	}
	return links
}

func TestOtherProductsFiles(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]importedFile{
		"shlink.csv":        {[3]int{2}, "The guide [help launch] 2025-03-04 09:15:00 120", ""},
		"dub.csv":           {[3]int{2}, " [help launch] 2025-03-04 09:15:00 120", ""},
		"yourls-table.csv":  {[3]int{2}, "The guide [] 2025-03-04 09:15:00 120", ""},
		"yourls-plugin.csv": {[3]int{2}, " [] now 120", ""},
		"bitly.csv":         {[3]int{3}, " [] now 0", ""},
		"kutt.json": {
			[3]int{3}, " [] 2025-03-04 09:15:00 120", "{34 row_adjusted the link came in disabled, since it had a password",
		},
		"spreadsheet.csv": {
			[3]int{2, 0, 1}, "The guide [] 2025-03-04 00:00:00 1200", "{7 invalid_row the row has no destination}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := checkImportedFile(t, testkit.OutsideData(t, "imports/"+name), "docs", want)
			leadsTo(t, s.visit("/docs"), "https://example.com/guide?a=1,2&b=%2F#top")
			leadsTo(t, s.visit("/Xk3pQ9z"), "https://example.org/caf%C3%A9")
		})
	}
}

func TestAnImportChangesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.member(client.NewUser{Email: zed}).shorten(client.NewLink{URL: example, Alias: "his"})
		reused := s.shorten(client.NewLink{URL: "https://reused.example/"})
		s.shorten(client.NewLink{URL: example, Alias: "mine"})
		s.must("POST /blocklist", `{"domains": ["blocked.example"]}`)
		const file = "short url,url,password,expires\n" +
			"old.example/a,https://a.example/,,\n" + "go.example/a,https://b.example/,,\n" + "a,https://a.example/,,\n" +
			"a,https://other.example/,,\n" +
			"his," + example + ",,\n" + "MINE,https://other.example/,,\n" + "robots.txt,https://a.example/,,\n" +
			"b,https://blocked.example/,,\n" +
			"c,javascript:alert(1),,\n" + "d,https://a.example/,,1999-01-01\n" +
			",https://reused.example/,,\n" + ",https://new.example/,,\n" + ",https://new.example/,,\n" +
			",https://new.example/,yes,\n"

		dry := s.importing("?dry_run=true", file)
		testkit.Same(t, "the links after a dry run", len(s.allLinks()), 2)
		first := s.importing("", file)
		links := s.allLinks()
		again := s.importing("", file)
		testkit.Same(t, "the counts", [][3]int{counts(dry), counts(first), counts(again)},
			[][3]int{{6, 2, 6}, {6, 2, 6}, {0, 8, 6}})
		testkit.Same(t, "a second run", []any{s.allLinks(), again.Links, dry.Problems},
			[]any{links, first.Links, first.Problems})
		testkit.Contains(t, fmt.Sprint(first.Problems, first.Notes), `{5 alias_taken the code "a" is taken`,
			`{6 alias_taken the code "his"`, `{7 alias_taken the code "MINE"`, `{8 alias_reserved code "robots.txt" is reserved`,
			"{9 url_blocked url leads to blocked.example", `{10 invalid_url url has the scheme "javascript"`,
			"{11 row_adjusted the link came in disabled and without its expiry of 1999-01-01",
			"{15 row_adjusted the link came in disabled", "does not serve old.example")
		testkit.Same(t, "the rows without a code",
			[]any{len(first.Links), first.Links[0], first.Links[1].ShortURL == first.Links[2].ShortURL},
			[]any{4, client.ImportedLink{Line: 12, URL: reused.URL, ShortURL: reused.ShortURL}, false})
		leadsTo(t, s.visit("/A"), "https://a.example/")
		leadsTo(t, s.visit("/a", "Host", "go.example"), "https://b.example/")
		testkit.Same(t, "the one with a password",
			s.visit(strings.TrimPrefix(first.Links[3].ShortURL, "https://sho.rt")).status, 410)
	}, "--domains=go.example")
}

func TestRowsWithoutACodeKeepTheirOwnProtection(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	const file = "url,max_clicks,allow_groups,password\nexample.com,100,,\nexample.com,,design,\nexample.com,,,yes"
	first := s.importing("", file)
	path := func(row int) string { return strings.TrimPrefix(first.Links[row].ShortURL, "https://sho.rt") }
	testkit.Same(t, "the visits", []int{
		s.visit(path(0), "User-Agent", person).status, s.visit(path(1)).status, s.visit(path(2)).status,
	}, []int{302, 401, 410})
	s.must("PATCH /links"+path(2), `{"password": "secret", "disabled": false}`)
	testkit.Same(t, "a second run, after an edit", s.importing("", file).Links, first.Links)
}

func TestImportedCodesThatDifferOnlyInCaseKeepIt(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		for i, order := range [][]string{
			{"abc", "ABC", "Abc"}, {"ABC", "abc", "Abc"}, {"ABC", "Abc", "abc"}, {"ABC", "Abc"},
		} {
			for _, together := range []bool{true, false} {
				prefix, file := fmt.Sprint(i, "-", together, "-"), "code,url\n"
				for _, code := range order {
					if file += prefix + code + ",https://example.com/" + code + "\n"; !together {
						s.importing("", file)
						s.visit("/" + prefix + strings.ToLower(code)) // and so cached
					}
				}
				s.importing("", file)
				testkit.Same(t, "a further run", counts(s.importing("", file)), [3]int{0, len(order), 0})
				for _, code := range []string{"abc", "ABC", "Abc", "aBC"} {
					if r := s.visit("/" + prefix + code); slices.Contains(order, code) {
						leadsTo(t, r, "https://example.com/"+code)
					} else {
						testkit.Same(t, prefix+code, r.status, 404)
					}
				}
				refused(t, s.api("POST", "/links", `{"url": "example.com", "alias": "`+prefix+`abC"}`), 409, "taken")
			}
		}
		testkit.Same(t, "the links listed", len(s.allLinks()), 22)
	})
}

func TestADryRunRemembersATwinFromAnEarlierBatch(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	const stored = "aBc,https://example.com/stored\n"
	s.importing("", "code,url\n"+stored)
	filler := strings.TrimPrefix(numberedLinks(sqlstore.ImportBatchSize), "code,url\n")
	file := "code,url\nabc,https://example.com/twin\n" + filler + stored
	testkit.Same(t, "the counts", counts(s.importing("?dry_run=true", file)), [3]int{sqlstore.ImportBatchSize + 1, 1, 0})
}

func TestAnImportFillsItsQuotaAndGoesOnLater(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	s := start(t, enginetest.SQLite(t))
	limited := s.withKey(client.NewKey{Quota: client.Set(client.Quota{Creates: client.Set[int64](4100)})})
	var file strings.Builder
	for i := range 4300 {
		fmt.Fprintf(&file, "https://example.com/%d\n", i)
	}
	first := limited.importing("", file.String())
	s.clock.Advance(25 * time.Hour)
	second, err := limited.Import(t.Context(), strings.NewReader(file.String()), client.ImportOptions{})
	testkit.OK(t, err)
	testkit.Same(t, "the two runs",
		[]any{counts(first), len(first.Problems), counts(second), second.Links[:4100], second.RowsDone},
		[]any{[3]int{4100, 0, 200}, 200, [3]int{200, 4100, 0}, first.Links, 4300})
	testkit.Contains(t, fmt.Sprint(first.Problems[0]), "4101 quota_exceeded the quota of 4100 links per 1d is used up")
}

func TestAFileThatIsRefusedLeavesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	refused(t, s.api("POST", "/imports", "["+strings.Repeat(`{"url": "example.com"},`, 5000)), 422,
		"cannot be read as JSON")
	refused(t, s.api("POST", "/imports", "example.com\n"+strings.Repeat("a", 3<<19)), 413, "longer than the limit")
	refused(t, s.api("POST", "/imports", strings.Repeat("example.com\n", 5000)+"example.com/\xa3\xf3d\x9f"), 422,
		"line 5001 is not UTF-8")
	for query, cause := range map[string]string{
		"tz=Mars": "tz", "encoding=morse": "encoding", "domain=x.example": "not served", "map=colour:1": "colour",
		"date_order=ydm": "date_order",
	} {
		refused(t, s.api("POST", "/imports?"+query, "example.com"), 422, cause)
	}
	testkit.Same(t, "the links", len(s.allLinks()), 0)
}

func TestALinkAsPlainText(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	r := s.api("POST", "/links", `{"url": "example.com", "alias": "a"}`, "Accept", "text/plain")
	testkit.Same(t, "the answer", []any{r.status, r.header.Get("Content-Type"), r.body},
		[]any{201, "text/plain; charset=utf-8", "https://sho.rt/a"})
	refused(t, s.api("POST", "/links", `{"url": "example.com", "alias": "a"}`, "Accept", "text/plain"), 409, "taken")
	decode[client.Link](t,
		s.api("POST", "/links", `{"url": "example.com"}`, "Accept", "application/json, text/plain, */*"), 201)
}

func TestCancellingALongImportInABrowser(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	s := start(t, enginetest.SQLite(t))
	r := s.tour("import")
	i := s.importer(r.browser)
	var file strings.Builder
	file.WriteString("code,url\n")
	for row := range 500_000 {
		fmt.Fprintf(&file, "link%d,https://example.com/\n", row)
	}
	i.open("/-/import")
	i.choose("<b id=injected>"+strings.Repeat("W", 200), file.String(), "of 500,000 rows")
	i.finish("of 500,000")
	// In one step, since the page replaces the button with each update.
	evaluate[bool](r.browser, `document.querySelector("#job button").click(), true`)
	r.await("#job", "cancelled")
	r.awaitTimeZone()
	r.check("cancelled")
	r.see("jobs", "/-/jobs")
}

func TestPickingAnEncodingInABrowser(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	i := s.importer(s.browse())
	i.open("/-/import")
	i.choose("links.csv", "url,title\nexample.com,\xa3\xf3d\x9f", "Which encoding")
	evaluate[bool](i.browser, `(list => {
		list.value = "windows-1250"
		return ["input", "change"].every(type => list.dispatchEvent(new Event(type, {bubbles: true})))
	})(document.querySelector("select[name=encoding]"))`)
	i.await("#imported", "Łódź")
}
