package e2e

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) askForAlias(alias string) reply {
	return s.api("POST", "/links", fmt.Sprintf(`{"url": "example.com", "alias": %q}`, alias))
}

// reported reports a link, and returns the short URL that the report is then about.
func (s *server) reported(address string) string {
	testkit.Same(s.t, "a report of "+address,
		s.submit("/-/report", []string{"link", address, "reason", "spam"}).status, 303)
	reports := decode[client.ReportPage](s.t, s.must("GET /reports", ""), 200).Items
	testkit.OK(s.t, s.DismissReport(s.t.Context(), reports[0].ID))
	return reports[0].ShortURL
}

func TestAnAliasInAnotherCaseCannotHideAGeneratedCode(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	victim := s.shorten(client.NewLink{URL: example})
	for victim.Code == strings.ToLower(victim.Code) {
		victim = s.shorten(client.NewLink{URL: example})
	}
	lower, other := strings.ToLower(victim.Code), s.member(client.NewUser{Email: zed})
	other.shorten(client.NewLink{URL: destinationOf("+"), Alias: lower + "+"})
	other.shorten(client.NewLink{URL: destinationOf(","), Alias: lower + ","})
	other.importing("", "code,url\n"+lower+".,"+destinationOf("."))
	testkit.Same(t, "the import of an alias's twin",
		counts(other.importing("", "code,url\n"+victim.Code+".,example.com")), [3]int{0, 0, 1})
	checkVisits := func() {
		testkit.Contains(t, s.visit("/"+victim.Code+"+").body, "This link leads to", example+"<")
		for _, end := range []string{",", ".", ",."} {
			leadsTo(t, s.visit("/"+victim.Code+end), example)
		}
		for _, end := range []string{"+", ",", "."} {
			leadsTo(t, s.visit("/"+lower+end), destinationOf(end))
		}
	}
	checkVisits()
	for _, end := range []string{"+", ",", "."} {
		testkit.Same(t, "the reported link", s.reported(victim.ShortURL+end), victim.ShortURL)
	}

	// An address that has tried too many unknown codes is answered from the cache alone.
	for i := 0; s.visit(fmt.Sprint("/unknown", i)).status != 429; i++ {
		testkit.Same(t, "the limit on unknown codes is near", i < 5000, true)
	}
	checkVisits()
}

func TestALaterCodeTakesNoVisitsFromAPunctuatedOne(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	file := "code,url\n"
	for _, code := range []string{"c++", "welcome+", "inc.", "Offer,"} {
		file += fmt.Sprintf("%q,%s\n", code, destinationOf(code))
	}
	s.importing("", file)
	other := s.member(client.NewUser{Email: zed})
	for _, alias := range []string{"C+", "WELCOME", "Inc", "offer"} {
		refused(t, other.askForAlias(alias), 409, "another user's")
	}
	s.shorten(client.NewLink{URL: example, Alias: "offer"})
	testkit.Same(t, "an import, whose codes are in print already",
		counts(other.importing("", "code,url\nC+,example.com\nWELCOME,example.com\nInc,example.com")), [3]int{3, 0, 0})
	for path, code := range map[string]string{"/C++": "c++", "/WELCOME+": "welcome+", "/Inc.": "inc."} {
		leadsTo(t, s.visit(path), destinationOf(code))
	}
}

func TestAnInvisibleMarkDoesNotHideACodesPunctuation(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "sale"})
	other := s.member(client.NewUser{Email: zed})
	for _, code := range []string{"sale+\ufe0f", "SALE.\ufe0e", "sale)\ufe0f."} {
		testkit.Same(t, code, counts(other.importing("", "code,url\n"+code+",example.com")), [3]int{0, 0, 1})
	}
}

func TestACodeCannotStartWithOneOfTheServersHosts(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--domains=go.example")
	for _, alias := range []string{"sho.rt/victim", "SHO.RT./victim", "go.example/a/b", "amy@sho.rt/victim"} {
		refused(t, s.askForAlias(alias), 422, "would be read as a short URL")
	}
	const file = "code,short_url,url\nsho.rt/victim,https://sho.rt/sho.rt/victim,example.com"
	testkit.Same(t, "an import", counts(s.importing("", file)), [3]int{0, 0, 1})
	for _, alias := range []string{"sho.rt", "a/sho.rt/b", "other.example/victim"} {
		s.shorten(client.NewLink{URL: example, Alias: alias})
	}
}

func TestAPageReportsItsOwnLink(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "go.example/open"})
	s.shorten(client.NewLink{URL: example, Alias: "go.example/shut", Password: "secret"})
	s = s.restart("--base-url=http://localhost:8080/s", "--domains=go.example") // now they look like short URLs
	for _, alias := range []string{"open", "shut"} {
		s.shorten(client.NewLink{URL: example, Alias: alias, Domain: "go.example"})
	}
	reportLink := regexp.MustCompile(`/-/report\?link=([^"]+)`)
	for _, path := range []string{"/go.example/open+", "/go.example/shut+", "/go.example/shut"} {
		address, err := url.QueryUnescape(html.UnescapeString(reportLink.FindStringSubmatch(s.visit(path).body)[1]))
		testkit.OK(t, err)
		testkit.Same(t, path, s.reported(address), "http://localhost:8080/s"+strings.TrimSuffix(path, "+"))
	}
}
