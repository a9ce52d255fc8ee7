package transfer

import (
	"fmt"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

// readJoined is read for a file in which $ stands for https://example.com, and with its lines joined in the same way.
func readJoined(t *testing.T, file string, o client.ImportOptions) (string, error) {
	t.Helper()
	lines, err := read(t, strings.ReplaceAll(file, "$", "https://example.com"), o)
	return strings.ReplaceAll(strings.Join(lines, " | "), "https://example.com", "$"), err
}

// checkFiles reads each file, which must give what follows it. A * there stands for the rest of a problem.
func checkFiles(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, err := readJoined(t, c[0], client.ImportOptions{})
		if start, end, isCut := strings.Cut(c[1], "*"); isCut && strings.HasPrefix(got, start) &&
			strings.HasSuffix(got, end) {
			got = c[1]
		}
		if got != c[1] || err != nil {
			t.Errorf("%q gives %q and the error %v, not %q", c[0], got, err, c[1])
		}
	}
}

func TestColumnsThatNeedNoQuestion(t *testing.T) {
	cases := [][2]string{
		{"link,long\nhttps://bit.ly/ll1,$/a", "/ll1 $/a"},
		{`[{"link": "go.acme.com/ll1", "long": "$/a"}, {"link": "go.acme.com/b", "long": "$/b"}]`, "/ll1 $/a | /b $/b"},
		{"key,url,user.name,geo.DE\na,$/a,Amy,", "/a $/a"},
		{"url,lat,long\n$/a,52.5,13.4", "/ $/a"},
		{"link,url\nhttps://dub.sh/a,$/a", "/a $/a"},
		{"from,to\n/blog/post,$/a\n/b,$/b", "/blog/post $/a | /b $/b"},
		{"source,target,regex,code,hits\n/old,$/a,0,301,5", "/old $/a 5"},
		{"destination,source,medium\n$/a,mail,cpc\n$/b,mail,cpc", "/ $/a | / $/b"},
		{",slashtag,url,date_added\n0,a,$/a,2022-04-09T20:08:30.000Z", "/a $/a 2022-04-09T20:08:30Z"},
		{"id,createdAt,shortUrl,domain,slashtag,destination\nf0,,rebrand.ly/a,rebrand.ly,a,$/a", "/a $/a"},
		{`[{"slashtag": "a", "destination": "$/a", "domain": {"fullName": "go.example"}}]`, "go.example/a $/a"},
		{`{"links": [{"idString": "l1", "path": "a", "originalURL": "$/a", "source": "api"}]}`, "/a $/a"},
		{`{"data": [{"alias": "a", "tiny_url": "https://tinyurl.com/a", "url": "$/a"}]}`, "/a $/a"},
		{"short_code,custom_alias,url\nx7,sale,$/a\nx8,,$/b", "/x7 $/a | /sale $/a | /x8 $/b"},
		{"Link,Custom Link,Destination URL\nbit.ly/3a,bit.ly/docs,$/a\nbit.ly/3b,-,$/b", "/3a $/a | /docs $/a | /3b $/b"},
		{"nr,url,shelf,price,seen,owner\n1,$/a,top,1.50,2025-01-02,amy\n2,$/b,top,2,2025-01-03,bob", "/ $/a | / $/b"},
		{"name,url,image\nOur shop,$/a,$/a.png", `/ $/a "Our shop"`},
		{"$/a\n$/b\nhttps://bit.ly/theirs", "/ $/a | / $/b | / https://bit.ly/theirs"},
	}
	for _, name := range []string{"slashtag", "path", "short", "shortcut", "Short name", "Back-half"} {
		cases = append(cases, [2]string{name + ",url\nrr1,$/rr", "/rr1 $/rr"})
	}
	checkFiles(t, cases)
}

func TestCodesAsFilesWriteThem(t *testing.T) {
	checkFiles(t, [][2]string{
		{"shortCode,shortUrl,longUrl\ncaf%C3%A9,https://s.example/café,$/a", "/café $/a"},
		{"code,short url,url\ncafé,https://s.example/caf%C3%A9,$/a", "/café $/a"},
		{"code,short url,url\ncaf%C3%A9,https://s.example/caf%C3%A9,$/a", "/café $/a"},
		{"code,short url,url\na%20b,https://s.example/a%2520b,$/a", "/a%20b $/a"},
		{"code,url\ncaf%C3%A9,$/a\n100%,$/b\nna,$/c", "/café $/a | /100% $/b | /na $/c"},
		{"code,url\nN/A,$/a", `line 2: code: "N/A" could be a code, or mean none*`},
		{"code,url\nnode.js/intro,$/a", `line 2: code: "node.js/intro" could be a short URL*`},
		{"code,url\nv1.2/notes,$/a", "/v1.2/notes $/a"},
		{"short url,url\nna,$/a\nblog/post,$/b", "/na $/a | /blog/post $/b"},
		{"code,short url,url\nold2,https://old.example/yourls/old2,$/a", "/old2 $/a"},
		{"code,short url,url\nblog/post,https://old.example/s/blog/post,$/a", "/blog/post $/a"},
		{"code,short url,url\nold2,https://old.example/go.php?id=old2,$/a", "/old2 $/a"},
		{"short url,url\nold.example/blog/post,$/a\nold.example/b?r=qr,$/b", "/blog/post $/a | /b $/b"},
		{"short url,url\nhttps://go.example/blog/post,$/a", "go.example/blog/post $/a"},
		{"code,url\nnode.js/intro,$/a\n/docs.rs/x,$/b\nbit.ly/c,$/c", "/node.js/intro $/a | /docs.rs/x $/b | /c $/c"},
		{"code,url\nold.example/a,$/a", "/a $/a"},
		{"code,url\ndocs.rs/x,$/a\nb,$/b", `line 2: code: "docs.rs/x" could be a short URL, or a code* | /b $/b`},
		{"code,url\n/,$/a", `line 2: code: "/" has no code*`},
		{"short url,url\nhttps://old.example/,$/a", `line 2: short_url: "https://old.example/" has no code*`},
		{"short url,url\nhttps://old.example/?s=a,$/a", `line 2: short_url: "https://old.example/?s=a" has no code*`},
		{"code,url\n1.2E+35,$/a", `line 2: code: "1.2E+35" is what a spreadsheet makes*`},
		{"from,to\n/blog/(.+),$/a", `line 2: code: "/blog/(.+)" is a pattern*`},
		{"shortpath,url\nbug/%s,$/%s", `line 2: code: "bug/%s" is a pattern*`},
		{"from,to\n/page?id=3,$/a", `line 2: code: "/page?id=3" has a query*`},
		{"short url,long url\nhttps://bit.ly/a,http://bit.ly/a", `line 2: url: "http://bit.ly/a" is the row's own*`},
	})
}

func TestTitlesInAList(t *testing.T) {
	checkFiles(t, [][2]string{
		{"$/a Home page", `/ $/a "Home page"`},
		{"Our links\n# old\n$/a - Home, at last\n$/b\n", `/ $/a "Home, at last" | / $/b`},
		{"Home page: $/a\r\n2. The shop -> $/b", `/ $/a "Home page" | / $/b "The shop"`},
		{"- [Home page]($/a)\n- $/b", `/ $/a "Home page" | / $/b`},
		{"$/a\n$/b\n$/c Home page", `/ $/a | / $/b | line 3: url: "$/c Home page" has a space*`},
		{"$/a Home page\n$/my file.pdf", `/ $/a "Home page" | line 2: url: "$/my file.pdf" has a space*`},
		{"example.com/a\nexample.com/b Home page", `/ example.com/a | line 2: url: "example.com/b Home page" has a space*`},
		{"url,title\n$/my file,Home page", `/ $/my file "Home page"`},
	})
}

func TestClosedLinksComeInClosed(t *testing.T) {
	for column, values := range map[string][2]string{ // closed, and open
		"status":            {"deleted", "Active"},
		"State":             {"0", "1"},
		"Status code":       {"410", "301.0"},
		"Link status":       {"archived", "200 OK"},
		"is_disabled":       {"1", "0"},
		"disabledAt":        {"2025-01-02T03:04:05Z", ""},
		"deleted_at":        {"1735787045", "0000-00-00 00:00:00"},
		"disabled":          {"1.0", "0.0"},
		"banned":            {"true", "false"},
		"is_enabled":        {"no", "yes"},
		"passwordEnabledAt": {"2025-01-02T03:04:05Z", "NULL"},
		"secret_key":        {"s3cr", ""},
		"password_hash":     {"2b-10-abcdef", ""},
	} {
		file := fmt.Sprintf("code,url,%s\na,$/a,%s\nb,$/b,%s", column, values[0], values[1])
		checkFiles(t, [][2]string{{file, "/a $/a off | /b $/b"}})
	}
	checkFiles(t, [][2]string{
		{"code,url,status\na,$/a,quarantined\nb,$/b,active\nc,$/c,-1", "/a $/a off | /b $/b | /c $/c off"},
		{"code,url,disabled,banned,deleted\na,$/a,0,0,1", "/a $/a off"},
		{"Bitlink,Long URL,Status\nbit.ly/a,$/a,Archived\nbit.ly/b,$/b,Deleted", "/a $/a | /b $/b off"},
		{"shortlink,longlink,expiry_time\na,$/a,1735787045\nb,$/b,0", "/a $/a until 2025-01-02 | /b $/b"},
	})
}

func TestQuestionsAndTheirAnswers(t *testing.T) {
	late := "url,Kennung\n" + strings.Repeat("$/a,\n", 100) + "$/b,rr1"
	for _, c := range []struct {
		file, asks string
		answers    []string // how the result of each choice ends
	}{
		{"Kennung,url\nrr1,$/a\nrr2,$/b", `"Kennung" could be the links' codes`, []string{"/rr2 $/b", "/ $/b"}},
		{"id,url\n48211,$/a\n90377,$/b", `"id" could be`, []string{"/90377 $/b", "/ $/b"}},
		{`[{"id": "rr1", "url": "$/a"}, {"id": "rr2", "url": "$/b", "x": 1}]`, `"id"`, []string{"/rr2 $/b", "/ $/b"}},
		{late, `"Kennung" could be`, []string{"/rr1 $/b", "/ $/b"}},
		{"name,url\nmail,$/a", `"name" could be`, []string{"/mail $/a", `/ $/a "mail"`}},
		{"mail $/a\nwiki $/b", `"name" could be`, []string{"/wiki $/b", `/ $/b "wiki"`}},
		{"Kurz,Long URL\nhttps://old.example/a,$/x?y", `"Kurz" could be`, []string{"/a $/x?y", "/ $/x?y"}},
		{"link,Ziel\nhttps://bit.ly/ll1,$/a?b", `"link" could be the destinations, or the old`, []string{
			"/ll1 $/a?b", "/ https://bit.ly/ll1",
		}},
		{"url,link\nhttps://go.acme.com/a,$/b", `"url" could be the destinations, or the old`, []string{
			"/a $/b", "/b https://go.acme.com/a",
		}},
		{"https://bit.ly/a\nhttps://bit.ly/b", "no column has their destinations", []string{"/ https://bit.ly/b"}},
		{
			"Link,Clicks\nhttps://go.acme.com/3aB,5", "no column has their destinations",
			[]string{"/ https://go.acme.com/3aB 5"},
		},
		{"mail=$/a", `"name" could be`, []string{"/mail $/a", `/ $/a "mail"`}},
		{"short url,url,vanity\nbit.ly/x1,$/a,sale", "further codes", []string{"/x1 $/a | /sale $/a", "/x1 $/a"}},
		{"slug,key,url\na,b,$/a", "could both be the codes", []string{"/a $/a", "/b $/a", "/a $/a | /b $/a"}},
		{"code,url,status\na,$/a,to do", "may or may not close", []string{"/a $/a", "/a $/a off"}},
		{"short url,url\nold.example/s/a,$/a\nold.example/s/b/c,$/b", `all begin with "old.example/s/"`, []string{
			"/s/a $/a | /s/b/c $/b", "/a $/a | /b/c $/b",
		}},
	} {
		_, err := readJoined(t, c.file, client.ImportOptions{})
		if err == nil || !strings.Contains(err.Error(), c.asks) || len(fault.From(err).Choices) != len(c.answers) {
			t.Errorf("%q gives %v, not a question with %q and %d choices", c.file, err, c.asks, len(c.answers))
			continue
		}
		for i, choice := range fault.From(err).Choices {
			o := client.ImportOptions{Map: choice.Value}
			if fault.From(err).Field == "prefix" {
				o = client.ImportOptions{Prefix: choice.Value}
			}
			if got, err := readJoined(t, c.file, o); err != nil || !strings.HasSuffix(got, c.answers[i]) {
				t.Errorf("%q with %s gives %q and the error %v, not %q", c.file, choice.Value, got, err, c.answers[i])
			}
		}
	}
}

func TestOneAnswerNamesTheDestinationsAndTheCodes(t *testing.T) {
	for _, file := range []string{"a,$/?x\nb,$/?y", "Bisher;Ziel\nk.example/a;$/?x\nk.example/b;$/?y"} {
		_, question := readJoined(t, file, client.ImportOptions{})
		got, err := readJoined(t, file, client.ImportOptions{Map: fault.From(question).Choices[0].Value})
		testkit.Same(t, file, []any{got, err}, []any{"/a $/?x | /b $/?y", nil})
	}
}

func TestAnExportWithoutItsDestinationsIsRefused(t *testing.T) {
	for _, file := range []string{
		"Link,Custom Link,Date created,Title,Engagements\nhttps://go.acme.com/3aB,,2025-01-02,Sale,5",
		"Bitlink,Custom Bitlink,Title\nbit.ly/3aB,bit.ly/sale,Sale",
		"Link,Title\nbit.ly/3aB,Sale",
		"Short link,Clicks\nhttps://dub.sh/a,5",
		`{"links": [{"id": "bit.ly/3aB", "link": "https://bit.ly/3aB", "custom_bitlinks": []}]}`,
		`{"data": [{"address": "a", "link": "https://s.example/a", "visit_count": 5}]}`,
	} {
		_, err := readJoined(t, file, client.ImportOptions{})
		testkit.Contains(t, file+fmt.Sprint(err), "no column has their destinations", `"Destination URL"`)
	}
}
