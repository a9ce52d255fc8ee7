package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestTheBlocklistReachesOldLinksAndNew(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		bad := []string{
			"evil.example", "https://a.b.EVIL.example.:8443/x", `https://good.example@evil.example\@good.example`,
			"https://%65vil。example/",
			"http://bücher.example", "http://0xC0.0.2.1/", "http://[::ffff:192.0.2.1]/", "http://[2001:db8:0::1]/",
			"ftp://evil.example/file",
		}
		good := []string{"notevil.example", "evil.example.org", "https://evil.example@good.example/evil.example"}
		for i, url := range append(bad, good...) {
			s.shorten(client.NewLink{URL: url, Alias: fmt.Sprint("l", i)})
		}
		s.shorten(client.NewLink{
			URL: example, Alias: "rule", Rules: []client.Rule{{URL: "evil.example", Countries: []string{"AQ"}}},
		})
		s.shorten(client.NewLink{URL: "evil.example", Alias: "guarded", Password: "x"})
		added, err := s.Block(t.Context(), "*.Evil.example", "https://xn--bcher-kva.example/", "192.0.2.1", "[2001:db8::1]",
			"evil.example.")
		testkit.Same(t, "added", []any{added, err}, []any{4, nil})

		for range 2 {
			for i, url := range append(bad, good...) {
				body := fmt.Sprintf(`{"url": %q}`, url)
				if i >= len(bad) {
					testkit.Same(t, url, []int{
						s.visit(fmt.Sprint("/l", i)).status, s.api(http.MethodPatch, fmt.Sprint("/links/l", i), body).status,
					}, []int{302, 200})
					continue
				}
				testkit.Same(t, url, []int{s.visit(fmt.Sprint("/l", i)).status, s.visit(fmt.Sprint("/l", i, "+")).status},
					[]int{410, 410})
				refused(t, s.api(http.MethodPost, "/links", body), 422, "blocklist")
				refused(t, s.api(http.MethodPatch, "/links/l9", body), 422, "blocklist")
				refused(t, s.api(http.MethodPatch, "/links/l9", `{"rules": [`+body+`]}`), 422, "rules[0].url: leads to")
			}
			testkit.Same(t, "by a rule, and behind a password",
				[]int{s.visit("/rule").status, s.submit("/guarded", []string{"password", "x"}).status}, []int{410, 410})
			s = s.restart("--schemes=ftp")
		}
		for state, want := range map[string]int{"disabled": len(bad) + 2, "active": len(good)} {
			if !s.canSearch() {
				break
			}
			got := 0
			for l, err := range s.AllLinks(t.Context(), client.LinkQuery{State: state, Limit: 2}) {
				testkit.Same(t, "listed", []any{l.State, l.DisabledBy == "blocklist", err}, []any{state, state == "disabled", nil})
				got++
			}
			testkit.Same(t, state, got, want)
		}
		s.must("PATCH /links/l0", `{"disabled": false}`)
		s.must("PATCH /links/l1", `{"url": "`+example+`"}`)
		testkit.Same(t, "enabled, and mended", []int{s.visit("/l0").status, s.visit("/l1").status}, []int{410, 302})
		testkit.OK(t, s.Unblock(t.Context(), "EVIL.example"))
		leadsTo(t, s.visit("/l0"), "https://evil.example")
	}, "--schemes=ftp")
}

func TestAnOwnerCannotUndoWhatAnAdministratorDisables(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	owner := s.member(client.NewUser{Email: amy})
	for _, alias := range []string{"a", "b"} {
		owner.shorten(client.NewLink{URL: example, Alias: alias})
		testkit.Contains(t, s.must("PATCH /links/"+alias, `{"disabled": true}`).body, `"disabled_by":"administrator"`)
	}
	owner.must("PATCH /links/a", `{"disabled": true, "url": "example.org"}`)
	for _, patch := range []string{`{"disabled": false}`, `{"disabled": null}`} {
		refused(t, owner.api(http.MethodPatch, "/links/a", patch), 403, "set by an administrator")
	}
	owner.must("DELETE /links/b", "")
	refused(t, owner.api(http.MethodPost, "/links", `{"url": "example.com", "alias": "b"}`), 409, "removed")
	testkit.Same(t, "the visit", s.visit("/a").status, 410)

	s.must("PATCH /links/a", `{"disabled": false}`)
	testkit.Contains(t, owner.must("PATCH /links/a", `{"disabled": true}`).body, `"disabled_by":"owner"`)
	owner.must("PATCH /links/a", `{"disabled": false}`)
	leadsTo(t, s.visit("/a"), "https://example.org")
}

func TestAVisitorReportsALink(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.member(client.NewUser{Email: amy}).shorten(client.NewLink{URL: example, Alias: "구글", Domain: "b.example"})
		testkit.Contains(t, s.visit("/%EA%B5%AC%EA%B8%80+", "Host", "b.example").body,
			`href="/-/report?link=https%3A%2F%2Fb.example%2F%25EA%25B5%25AC%25EA%25B8%2580"`)
		report := func(link, reason, from string) reply {
			return s.submit("/-/report", []string{"link", link, "reason", reason}, "X-Forwarded-For", from)
		}
		testkit.Contains(t, report("none", "<b>kept</b>", british).body, "The link is not a short link", "&lt;b&gt;kept")
		testkit.Same(t, "from one address", testkit.Race(25, func(int) int {
			return report("https://b.example/구글", "phishing", british).status
		}), map[int]int{303: 19, 429: 6})
		testkit.Same(t, "from another", testkit.Race(5, func(int) int {
			return report("b.example/구글", "phishing", swedish).status
		}), map[int]int{303: 5})

		reports := decode[client.ReportPage](t, s.must("GET /reports", ""), 200).Items
		testkit.Same(t, "what is kept", []any{len(reports), reports[0].Reason, reports[0].Owner, reports[0].Link.URL},
			[]any{20, "phishing", amy, example})
		testkit.OK(t, s.DismissReport(t.Context(), reports[0].ID))
		refused(t, s.api(http.MethodDelete, fmt.Sprint("/reports/", reports[0].ID), ""), 404, "no such report")

		s.must("POST /blocklist", `{"domains": ["example.com"]}`)
		refused(t, s.api(http.MethodDelete, "/blocklist/www.example.com", ""), 404, "blocked as a part of example.com")
		testkit.OK(t, s.DismissReportWithNote(t.Context(), reports[1].ID, "seen"))
		var closed []string
		for r, err := range s.ClosedReports(t.Context()) {
			testkit.OK(t, err)
			closed = append(closed, fmt.Sprint(r.Reason, " ", r.Outcome, " ", r.Note, " ", r.ClosedAt.Equal(s.clock.Now())))
		}
		testkit.Same(t, "closed", closed, []string{"phishing domain_blocked seen true", "phishing no_action  true"})
		report("b.example/구글", "again", swedish) // closed reports leave room for it
		testkit.Same(t, "open", len(decode[client.ReportPage](t, s.must("GET /reports", ""), 200).Items), 19)
	}, "--domains=b.example")
}

func TestAScannerFindsNothingAndLoadsNothing(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	cold := "/" + s.shorten(client.NewLink{URL: example}).Code
	s = s.restart()
	s.shorten(client.NewLink{URL: example, Alias: "popular-link"})
	from := func(address, target string) reply { return s.visit(target, "X-Forwarded-For", address) }
	for i := range 1000 {
		testkit.Same(t, "a miss", from(fmt.Sprintf("2001:db8::%x", i), fmt.Sprint("/guess", i)).status, 404)
	}
	const scanner = "2001:db8::ffff"
	s.clock.Advance(59 * time.Second)
	absent, present := from(scanner, "/absent"), from(scanner, cold)
	testkit.Same(t, "what is not cached", []any{present.status, present.header.Get("Retry-After"), present.body},
		[]any{429, "1", absent.body})
	testkit.Same(t, "the store was asked", strings.Contains(s.metrics(), "shortlist_cache_misses_total 1000\n"), true)
	leadsTo(t, from(scanner, "/popular-link"), example)
	leadsTo(t, from(scanner, "/Popular-Link"), example)
	testkit.Same(t, "another network", from("2001:db8:0:1::1", "/absent").status, 404)
	s.clock.Advance(time.Second)
	leadsTo(t, from(scanner, cold), example)
}
