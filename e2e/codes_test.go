package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// punctuatedAliases can be chosen here, and importedCodes only imported. Each has the path of its short URL.
var (
	punctuatedAliases = map[string]string{
		"2z-": "/2z-", "T+B-lunch": "/T+B-lunch", "T&C_car": "/T&C_car", "blog/post": "/blog/post", "c++": "/c++",
		"-x": "/-x", "~amy/@a=1,2": "/~amy/@a=1,2", "blog/qr": "/blog/qr", "v1.2/é": "/v1.2/%C3%A9",
	}
	importedCodes = map[string]string{
		"Go_(game)": "/Go_%28game%29", "50% off": "/50%25%20off", "why?#": "/why%3F%23", "inc.": "/inc.",
		`a\b<i>`: "/a%5Cb%3Ci%3E", strings.Repeat("x", 255): "/" + strings.Repeat("x", 255),
	}
)

func destinationOf(code string) string { return fmt.Sprintf("%s%x", example, code) }

// checkCode uses a link by its code at every door.
func (s *server) checkCode(owner *viewer, code, path string) {
	t, ref, to := s.t, client.LinkRef{Code: code}, destinationOf(code)
	found, err := s.Link(t.Context(), ref)
	testkit.OK(t, err)
	testkit.Same(t, "the link", []string{found.Code, found.ShortURL}, []string{code, "https://sho.rt" + path})
	for _, visited := range []string{path, path + "/", path + ".", path + ").", strings.ToUpper(path), path + "?a=1"} {
		leadsTo(t, s.visit(visited), to)
	}
	testkit.Contains(t, s.visit(path+"+").body, "This link leads to", to)
	refused(t, s.api("POST", "/links", `{"url": "`+found.ShortURL+`"}`), 422, "own short URLs")

	_, err = s.Stats(t.Context(), &ref, client.StatsQuery{})
	testkit.OK(t, err)
	segment := url.PathEscape(code)
	testkit.Same(t, "the QR code of "+code, s.api("GET", "/links/"+segment+"/qr", "").status, 200)
	for _, page := range []string{"", "/edit", "/qr"} {
		testkit.Contains(t, html.UnescapeString(owner.see("/-/links/"+segment+page).body),
			"sho.rt/</span><bdi>"+code+"</bdi>", "/-/links/"+segment+"/edit")
	}
	for _, named := range []string{code, found.ShortURL, "sho.rt" + path} {
		testkit.Contains(t, s.visit("/yourls-api.php?action=expand&format=simple&signature="+adminKey+
			"&shorturl="+url.QueryEscape(named)).body, to)
	}
	testkit.OK(t, s.DeleteLink(t.Context(), ref))
	testkit.Same(t, "a visit once "+code+" is deleted", s.visit(path).status, 404)
}

func TestCodesThatOtherShortenersAllow(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		owner := s.viewer(amy, "admin")
		for alias, path := range punctuatedAliases {
			s.shorten(client.NewLink{URL: destinationOf(alias), Alias: alias})
			s.checkCode(owner, alias, path)
		}
		for code := range importedCodes {
			_, err := s.CreateLink(t.Context(), client.NewLink{URL: example, Alias: code})
			testkit.Same(t, code+" is refused as an alias", err != nil, true)
		}
		for _, codes := range []map[string]string{punctuatedAliases, importedCodes} {
			for code, path := range codes {
				file := fmt.Sprintf("code,short_url,url\n\"%s\",\"https://sho.rt%s\",%s\n", code, path, destinationOf(code))
				testkit.Same(t, "the import of "+code, counts(s.importing("", file)), [3]int{1, 0, 0})
				for _, format := range []string{"csv", "jsonl"} {
					exported := s.api("GET", "/export?format="+format, "").body
					testkit.Same(t, "the import of its export", counts(s.importing("", exported)), [3]int{0, 1, 0})
				}
				s.checkCode(owner, code, path)
			}
		}
	})
}

func TestAnExactCodeComesBeforeAForgivenOne(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	for _, alias := range []string{"c", "c+", "c,", "c/d", "sale"} {
		s.shorten(client.NewLink{URL: destinationOf(alias), Alias: alias})
	}
	for path, alias := range map[string]string{
		"/c+": "c+", "/C+.": "c+", "/c,": "c,", "/c,.": "c,", "/c.": "c", "/c/": "c", "/c/d/": "c/d", "/c%2Fd": "c/d",
	} {
		leadsTo(t, s.visit(path), destinationOf(alias))
	}
	testkit.Contains(t, s.visit("/c++").body, "This link leads to", destinationOf("c+"))
	for _, path := range []string{"/c/e", "/c//d", "/%2Fc", "/c/./d", "/c/d/e"} {
		testkit.Same(t, path, s.visit(path).status, 404)
	}

	other := s.member(client.NewUser{Email: zed})
	for _, alias := range []string{"sale+", "SALE,"} {
		refused(t, other.api("POST", "/links", `{"url": "example.com", "alias": "`+alias+`"}`), 409, "another user's")
	}
	testkit.Same(t, "an import", counts(other.importing("", "code,url\nsale).,example.com")), [3]int{0, 0, 1})
}

func TestFormsOfACodeWithASlash(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.must("POST /links", `{"url": "`+example+`", "alias": "a/b+", "password": "secret"}`)
	s.must("POST /links", `{"url": "`+example+`", "alias": "a/once", "max_clicks": 1}`)
	for path, visited := range map[string]string{"/a/b+": "/a/b+.", "/a/once": "/a/once/"} {
		testkit.Contains(t, html.UnescapeString(s.visit(visited, "User-Agent", person).body), `action="`+path+`"`)
		r := s.send(http.MethodPost, path, "password=secret", "Content-Type", "application/x-www-form-urlencoded")
		testkit.Same(t, path, []any{r.status, r.header.Get("Location")}, []any{303, example})
	}
}

func TestAnImportNeverReplacesACodeThatItCannotTake(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	codes := []string{"-", "..", "a//b", "a/../b", "api/x", "-/x", ".well-known/x", "a\u202eb", strings.Repeat("x", 256)}
	report := s.importing("", "code,url\n"+strings.Join(codes, ","+example+"\n")+","+example)
	testkit.Same(t, "the counts, and the links", []any{counts(report), len(s.allLinks())},
		[]any{[3]int{0, 0, len(codes)}, 0})
}

func TestADomainMayBeNamedByItsURL(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--base-url=https://sho.test/s/", "--domains=go.example")
	for name, want := range map[string]string{
		"https://sho.test/s/": "sho.test", "https://sho.test/": "sho.test", "HTTP://Go.Example": "go.example",
	} {
		testkit.Same(t, name, s.shorten(client.NewLink{URL: example, Domain: name}).Domain, want)
	}
	for _, name := range []string{"https://sho.test/other", "https://go.example/s", "ftp://sho.test", "https://"} {
		refused(t, s.api("POST", "/links", `{"url": "example.com", "domain": "`+name+`"}`), 422, "not served")
	}
}
