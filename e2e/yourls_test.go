package e2e

import (
	"encoding/xml"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

const yourlsPath = "/yourls-api.php"

func TestYOURLSActions(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.importing("",
			"code,url,clicks,created\nold,https://old.example/,40,2020-01-02 "+
				"03:04:05\nquiet,https://quiet.example/,2,2021-01-01")
		s.member(client.NewUser{Email: zed}).shorten(client.NewLink{URL: example, Alias: "his"})
		signed := yourlsPath + "?signature=" + adminKey + "&"
		for _, c := range []struct {
			query  string
			status int
			parts  []string
		}{
			{
				"action=shorturl&url=example.com/a&keyword=new&title=A%26B&format=json", 200,
				[]string{
					`"url":{"keyword":"new","url":"https://example.com/a"`, `"status":"success"`, `"shorturl":"https://sho.rt/new"`,
					`"message":"https://example.com/a added to database","errorCode":"","statusCode":"200"`,
				},
			},
			{"action=shorturl&url=example.com/a&format=simple", 200, []string{"https://sho.rt/new"}},
			{
				"action=shorturl&url=example.com/a&format=json", 200,
				[]string{`"success"`, "https://example.com/a already exists in database (short URL: sho.rt/new)"},
			},
			{
				"action=shorturl&url=example.com/b&keyword=new&format=json", 400,
				[]string{`"status":"fail","code":"error:keyword","message":"Short URL new already exists in database or is`},
			},
			{"action=shorturl&format=json", 400, []string{`"error:nourl","message":"Missing or malformed URL"`}},
			{"action=shorturl&url=javascript:1&format=json", 400, []string{`"error:nourl","message":"Error: url `}},
			{"action=shorturl&url=sho.rt/new&format=json", 400, []string{`"error:noloop","message":"URL is a short URL"`}},
			{
				"action=expand&shorturl=https://sho.rt/new", 200,
				[]string{"<root><keyword>new</keyword>", "<longurl>https://example.com/a</longurl><title>A&amp;B</title>"},
			},
			{"action=expand&shorturl=sho.rt/old", 200, []string{"<keyword>old</keyword>"}},
			{"action=expand&shorturl=old&format=simple", 200, []string{"https://old.example/"}},
			{
				"action=expand&shorturl=https://elsewhere.example/old&format=json", 404,
				[]string{`"code":"error:not_found","message":"Error: short URL not found","errorCode":"404"`},
			},
			{
				"action=url-stats&shorturl=old&format=json", 200,
				[]string{`"timestamp":"2020-01-02 03:04:05","ip":"","clicks":40`, `"statusCode":"200","message":"success"`},
			},
			{"action=db-stats&format=json", 200, []string{`"db-stats":{"total_links":3,"total_clicks":42}`}},
			{"action=stats&format=json", 200, []string{`{"stats":{"total_links":3`}},
			{"action=stats&limit=5&start=3&format=json", 200, []string{`{"stats":{`}},
			{"action=stats&limit=all&format=json", 200, []string{`{"stats":{`}},
			{"action=stats&limit=99999999999&filter=best", 200, []string{"<link_1><shorturl>https://sho.rt/old", "<link_3>"}},
			{"action=stats&limit=1&format=json", 200, []string{`{"links":{"link_1":{"shorturl":"https://sho.rt/old"`}},
			{"action=stats&limit=1&start=1&filter=bottom", 200, []string{"<link_1><shorturl>https://sho.rt/quiet"}},
			{"action=stats&limit=9&filter=last", 200, []string{"<link_3><shorturl>https://sho.rt/old"}},
			{"action=version&format=json", 200, []string{`{"version":"1.`}},
			{"action=delete", 400, []string{"<errorCode>400</errorCode>"}},
			{"action=version&db=1&format=jsonp&callback=a.b", 200, []string{`a.b({"version":"1.10","db_version":"507",`}},
			{"action=version&format=jsonp&callback=alert(1)", 400, []string{`{"status":"fail"`, "callback must be"}},
		} {
			r := s.visit(signed + c.query)
			testkit.Same(t, c.query, r.status, c.status)
			if testkit.Contains(t, r.body, c.parts...); !strings.Contains(c.query, "format") {
				testkit.OK(t, xml.Unmarshal([]byte(r.body), new(struct{})))
			}
		}

		for query, want := range map[string]string{
			"action=shorturl&format=simple": "", "action=shorturl&url=example.com/b&keyword=new&format=simple": "",
			"action=expand&shorturl=none&format=simple": "not found", "action=version&format=text": "1.10",
			"action=url-stats&shorturl=none&format=simple": "Need either XML or JSON format for stats",
			"action=version&signature=&format=simple":      "Please log in",
		} {
			testkit.Same(t, query, s.visit(signed+query).body, want)
		}

		s.shorten(client.NewLink{URL: example, Alias: "blog/post"})
		for _, name := range []string{"blog/post", "sho.rt/blog/post", "https://sho.rt/blog/post/"} {
			testkit.Same(t, name, s.visit(signed+"action=expand&format=simple&shorturl="+name).body, example)
		}

		form := []string{"action", "expand", "shorturl", "his", "format", "simple"}
		as := func(key string) int { return s.submit(yourlsPath, append([]string{"signature", key}, form...)).status }
		scoped := func(user, scope string) string {
			return s.withKey(client.NewKey{User: user, Scopes: []string{scope}}).key
		}
		s.member(client.NewUser{Email: amy})
		testkit.Same(t, "the callers", []int{
			as(scoped(zed, "links:read")), as(scoped(zed, "links:write")), as(scoped(amy, "links:read")), as("wrong"), as(""),
		}, []int{200, 403, 404, 403, 403})
		multipart := "--x\r\nContent-Disposition: form-data; name=action\r\n\r\nversion\r\n--x--\r\n"
		testkit.Contains(t, s.send("POST", signed, multipart, "Content-Type", "multipart/form-data; boundary=x").body,
			"<version>")
	})
}

func TestYOURLSNeverLinksToPartOfAURL(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	type answer struct {
		Message string
		URL     struct{ URL string }
	}
	const before = "format=json&action=shorturl&signature=" + adminKey + "&url="
	bothWays := func(rest string) []reply {
		return []reply{
			s.visit(yourlsPath + "?" + before + rest),
			s.send("POST", yourlsPath, before+rest, "Content-Type", "application/x-www-form-urlencoded"),
		}
	}
	for rest, name := range map[string]string{
		"https://example.com/?name=x&city=y": "city", "https://example.com/?a=1&city=y&keyword=k": "city",
		"https://example.com/?a=1&title=T&city": "city", "example.com/AT&T": "T",
		"https://example.com/a%2Fb%3Ac&T": "T", "mailto:AT&T@example.com": "T@example.com",
		"https://example.com/?a=%2F&source=rss": "source", "https://example.com/?a=1&action=edit": "action",
		"https://example.com/?a=1&url=example.org": "url", "https://example.com/?a=1&signature=f00": "signature",
		"https://example.com/?a=1&limit=5": "limit", "https://example.com/?a=1&hash=f00": "hash",
	} {
		for _, r := range bothWays(rest) {
			testkit.Contains(t, decode[answer](t, r, 400).Message, `Error: the parameter "`+name+`"`, "encode url")
		}
	}
	testkit.Contains(t, s.visit(yourlsPath+"?action=db-stats&signature="+adminKey).body, "<total_links>0<")

	for rest, want := range map[string]string{
		"https://example.com/a;b?c=1;d=2":                             "https://example.com/a;b?c=1;d=2",
		"https://example.com/?off=50%":                                "https://example.com/?off=50%",
		"https://example.com/?off=50%%26b=%zz":                        "https://example.com/?off=50%&b=%zz",
		"https://example.com/c++?q=a+b":                               "https://example.com/c++?q=a+b",
		"https://example.com/?e=1&title=T&format=json&source=plugin&": "https://example.com/?e=1",
		"https%3A%2F%2Fexample.com%2F%3Ff%3D1%26g%3D2&client=mine":    "https://example.com/?f=1&g=2",
		"https:%2F%2Fexample.com%2F%3Fi%3D1%26j%3D2&extra=1":          "https://example.com/?i=1&j=2",
		"https:%2f%2fexample.com:8443%2fk&extra=1":                    "https://example.com:8443/k",
		"https%3A//example.com/h&client=mine":                         "https://example.com/h",
	} {
		for _, r := range bothWays(rest) {
			testkit.Same(t, rest, decode[answer](t, r, 200).URL.URL, want)
		}
	}
}

func TestThePagesCannotRunJSONP(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=http://sho.rt")
	s.viewer(amy, "member")
	b := s.browse()
	b.signIn(amy, password) // which waits for the page's own script
	b.policyMayBlock.Store(true)
	testkit.Same(t, "a script tag that has got into the page", evaluate[string](b, `new Promise(resolve => {
		window.ran = () => resolve("ran")
		document.addEventListener("securitypolicyviolation", () => resolve("blocked"))
		const script = document.createElement("script")
		script.referrerPolicy = "no-referrer"
		script.src = %q
		document.head.append(script)
	})`, yourlsPath+"?action=version&format=jsonp&callback=ran&signature="+adminKey), "blocked")
}

func TestYOURLSPythonClients(t *testing.T) {
	t.Parallel()
	python, err := exec.LookPath(os.Getenv("SHORTLIST_TEST_PYTHON"))
	skipIfMissing(t, err, "it needs the clients: export $(scripts/yourls-clients)")
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: amy})
	s.member(client.NewUser{Email: zed})
	run := exec.CommandContext(t.Context(), python, "-B", "testdata/yourls_clients.py")
	run.Env = []string{
		"SERVER=" + s.url, "YOURLS_KEY=" + s.withKey(client.NewKey{User: amy}).key,
		"PYOURLS3_KEY=" + s.withKey(client.NewKey{User: zed, YOURLS: true}).key,
		"WRITE_ONLY_KEY=" + s.withKey(client.NewKey{User: zed, Scopes: []string{"links:write"}}).key,
	}
	if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "Ran 5 tests") {
		t.Fatalf("%v\n%s", err, out)
	}
}
