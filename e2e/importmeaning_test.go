package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestLinksWorkAsTheyDidBeforeTheImport(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	const to = "https://example.com/a"
	for _, c := range []struct {
		file, visit, want string // want is empty for a closed link
		report            []string
	}{
		{
			"shortCode,shortUrl,longUrl\ncaf%C3%A9,https://s.example/café," + to, "/caf%C3%A9?ref=x", to + "?ref=x",
			[]string{"export from Shlink, which cannot carry start dates, expiry dates, click limits", "pass a visit's query"},
		},
		{
			"Short link,Destination URL,Clicks,Created at\nhttps://dub.sh/dub," + to + ",5,2025-01-02", "/dub?ref=x",
			to + "?ref=x",
			[]string{"export from Dub, which cannot carry passwords, expiry dates"},
		},
		{"Short link,Destination URL,Clicks,Budget\nhttps://s.example/sheet," + to + ",5,9", "/sheet?ref=x", to, nil},
		{
			`[{"shortCode": "api", "shortUrl": "https://s.example/api", "longUrl": "` + to + `", "forwardQuery": false}]`,
			"/api?ref=x", to,
			[]string{"Shlink, which cannot carry the history of clicks"},
		},
		{`[{"idString": "l1", "path": "sio", "originalURL": "` + to + `", "skipQS": true}]`, "/sio?ref=x", to, nil},
		{
			"id,createdAt,shortUrl,destination\nf0,2025-01-02,rebrand.ly/rb," + to, "/rb", to,
			[]string{"Rebrandly, which cannot carry whether a link passed a visit's query on"},
		},
		{
			"keyword,shorturl,url\nold2,https://old.example/yourls/old2," + to, "/old2", to,
			[]string{"The old addresses on old.example had the prefix /yourls/"},
		},
		{
			"short url,long url\nhttps://bit.ly/chain,https://bit.ly/other", "/chain", "https://bit.ly/other",
			[]string{"Of the links from bit.ly, 1 had another address on that host"},
		},
		{"code,url,status\ngone," + to + ",deleted", "/gone", "", []string{`disabled, since its status was "deleted"`}},
		{
			"shortlink,longlink,hits,expiry_time\nlapsed," + to + ",3,1000000000", "/lapsed", "",
			[]string{"came in disabled and without its expiry of 2001-09-09"},
		},
	} {
		report := s.importing("", c.file)
		testkit.Same(t, c.file, counts(report), [3]int{1})
		testkit.Contains(t, fmt.Sprint(report.Notes, report.Problems), c.report...)
		if r := s.visit(c.visit); c.want == "" {
			testkit.Same(t, c.file, r.status, 410)
		} else {
			leadsTo(t, r, c.want)
		}
	}

	testkit.Contains(t, fmt.Sprint(s.importing("", "code,url\n").Notes), "no rows")

	before := len(s.allLinks())
	const prefixed = "short url,url\nhttps://old.example/go/a," + to
	refused(t, s.api("POST", "/imports", prefixed), 422, "could be part of their codes")
	refused(t, s.api("POST", "/imports", "Kennung,url\nrr1,"+to), 422, "could be the links' codes")
	testkit.Same(t, "the links after two questions", len(s.allLinks()), before)
	report, err := s.Import(t.Context(), strings.NewReader(prefixed), client.ImportOptions{Prefix: "keep"})
	testkit.Same(t, "the import with an answer", []any{counts(report), err}, []any{[3]int{1}, nil})
	leadsTo(t, s.visit("/go/a"), to)
}

func TestOurOwnExportKeepsCodesThatLookLikeSomethingElse(t *testing.T) {
	t.Parallel()
	from := start(t, enginetest.SQLite(t))
	file := "short url,url,status\n"
	for path := range strings.FieldsSeq("docs.rs/x a%2520b n/a 1.2E+35 a%2Cb =sum NULL blog/* caf%C3%A9") {
		file += "https://sho.rt/" + path + ",https://example.com/,301\n"
	}
	testkit.Same(t, "the first import", counts(from.importing("", file)), [3]int{9})
	described := func(s *server) (all []string) {
		for _, l := range s.allLinks() {
			all = append(all, fmt.Sprint(l.Code, " ", l.State, " ", l.RedirectStatus))
		}
		slices.Sort(all)
		return all
	}
	for _, format := range []string{"csv", "jsonl"} {
		to := start(t, enginetest.SQLite(t))
		report := to.importing("", from.api("GET", "/export?format="+format, "").body)
		testkit.Same(t, format, []any{described(to), report.Notes}, []any{described(from), []string{}})
	}
}
