package e2e

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link/utm"
	"shortlist/internal/share"
	"shortlist/internal/store/enginetest"
)

func (s *server) share(n client.NewSharedReport) client.SharedReport {
	s.t.Helper()
	made, err := s.CreateShare(s.t.Context(), n)
	testkit.OK(s.t, err)
	return made
}

func sharePath(share client.SharedReport) string {
	return strings.TrimPrefix(share.URL, "https://sho.rt")
}

// shareStates returns what each share is of, its state, and the status that a visitor gets.
func (s *server) shareStates(shares ...client.SharedReport) (states []string) {
	s.t.Helper()
	for _, made := range shares {
		now, err := s.SharedReport(s.t.Context(), made.ID)
		testkit.OK(s.t, err)
		states = append(states, fmt.Sprint(now.Tag+now.Code, " ", now.State, " ", s.visit(sharePath(made)).status))
	}
	return states
}

// visitAndCount clicks a link some times, and waits until those are its clicks.
func (s *server) visitAndCount(code string, clicks int64) {
	for range clicks {
		s.visit("/"+code, "User-Agent", firefox)
	}
	s.stats(code, clicks, client.StatsQuery{})
}

func TestNoParameterWidensAShare(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		s := admin.team("agency").add(amy, "editor")
		spring := []string{"Spring", "unseen-tag"}
		s.shorten(client.NewLink{URL: "example.com/unseen?utm_source=mail", Alias: "a", Title: "unseen", Tags: spring})
		s.shorten(client.NewLink{
			URL: "example.com/?utm_source=unseen-source", Alias: "unseen-code", Tags: spring, MaxClicks: client.Set[int64](9),
		})
		s.shorten(client.NewLink{URL: "example.com/?utm_source=unseen-too", Alias: "unseen-link", Tags: []string{"autumn"}})
		admin.shorten(client.NewLink{URL: example, Alias: "unseen-elsewhere", Tags: spring})
		s.visitAndCount("a", 2)
		s.send(http.MethodPost, "/unseen-code", "", "User-Agent", firefox)
		s.stats("unseen-code", 1, client.StatsQuery{})
		s.visitAndCount("unseen-link", 10)
		admin.visitAndCount("unseen-elsewhere", 20)

		path := sharePath(s.share(client.NewSharedReport{Tag: "spring"}))
		testkit.Contains(t, s.visit(path+"?group_by=utm_source&csv=groups").body, "mail,2", "(none),1")
		for _, query := range []string{
			"", "tag=autumn", "tag=", "tag=(none)", "workspace=all", "workspace=personal", "user=" + amy, "code=unseen-link",
			"domain=sho.rt", "utm_source=unseen-too", "group_by=tag", "group_by=domain", "group_by=link", "part=trending",
			"group_by=utm_source", "group_by=destination", "range=12m&all=groups", "once=x",
			"group_by=link&group_by=tag", "unseen=1",
		} {
			page := s.visit(path+"?"+query, "Authorization", "Bearer "+adminKey)
			file := s.visit(path + "?csv=report&" + query)
			testkit.Contains(t, file.body, "total,clicks,3")
			for _, r := range []reply{page, file} {
				testkit.Same(t, query+": the status, what is shown, and the headers", []any{
					r.status, strings.Contains(r.body, "unseen") || strings.Contains(r.body, "agency"),
					r.header.Get("Cache-Control"), r.header.Get("X-Robots-Tag"), r.header.Get("Referrer-Policy"),
				}, []any{200, false, "no-store", "noindex", "no-referrer"})
			}
			for _, target := range page.attributes("href") {
				if strings.HasPrefix(target, "/") && !strings.HasPrefix(target, path) && !strings.HasPrefix(target, "/-/assets/") {
					t.Errorf("%s leads to %s", query, target)
				}
			}
		}
		testkit.Same(t, "a long filter", s.visit(path+"?event="+strings.Repeat("x", 2048)).status, 422)
		testkit.Same(t, "the trending links", s.visit(path+"?csv=trending").status, 422)
		testkit.Contains(t, s.visit(path+"?csv=report&browser=Safari").body, "total,clicks,0")
	})
}

func TestAShareHasTheConversionsOfItsLinksAlone(t *testing.T) {
	t.Parallel()
	s := startSpringCampaign(t)
	ofTag := sharePath(s.share(client.NewSharedReport{Tag: "spring"}))
	testkit.Contains(t, s.visit(ofTag).body, "130.50 EUR", "900 JPY", "signup")
	testkit.Contains(t, s.visit(ofTag+"?group_by=utm_source&sort=EUR&event=sale&country=DE&csv=groups").body,
		"\nnewsletter,3,1,0.333333,120.50,2,1,0.500000,50.00\n'=social,5,1,0.200000,10.00,")
	ofLink := sharePath(s.share(client.NewSharedReport{Code: "split"}))
	testkit.Contains(t, s.visit(ofLink+"?csv=report").body, "\nconversions,sale,1\nrevenue,EUR,7.00\n")
}

func TestAnExpiredShareLeavesTheListLater(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	for _, life := range []time.Duration{time.Hour, 3 * time.Hour} {
		s.share(client.NewSharedReport{Tag: "t", ExpiresAt: s.clock.Now().Add(life)})
	}
	s.share(client.NewSharedReport{Tag: "t"})
	s.clock.Advance(share.KeepExpired + 2*time.Hour)
	s = s.restart() // which runs the clean-ups
	testkit.Eventually(t, "the first is gone", func() bool { return s.statusOf("GET /shares/1", "") == 404 })
	testkit.Same(t, "the shares that are left", s.place.Count(t, "shares"), 2)
}

func TestAShareOfASplitHidesAProtectedLinksDestinations(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{
		URL: "example.com/one", Alias: "ab", Rules: []client.Rule{{URL: "example.com/two", Percent: 100}},
	})
	s.visitAndCount("ab", 1)
	path := sharePath(s.share(client.NewSharedReport{Code: "ab"}))
	testkit.Contains(t, s.visit(path).body, "sho.rt/ab", "example.com/two")
	s.must("PATCH /links/ab", `{"visibility": "private"}`)
	for _, query := range []string{"", "?csv=report", "?csv=destination", "?csv=groups"} {
		r := s.visit(path + query)
		testkit.Same(t, query, []any{r.status, strings.Contains(r.body, "example.com")}, []any{200, false})
	}
	s.must("PATCH /links/ab", `{"visibility": "public", "rules": []}`)
	testkit.Same(t, "public again, without the rule", s.visit(path+"?csv=destination").body,
		"\ufeffdestination,clicks\n#2,1\n")
}

func TestWhatEndsAShare(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		ads := admin.team("ads")
		s := ads.add(amy, "editor")
		s.shorten(client.NewLink{URL: example, Alias: "one"})
		ofLink := s.share(client.NewSharedReport{Code: "ONE"})
		timed := s.share(client.NewSharedReport{Tag: "t", ExpiresAt: s.clock.Now().Add(time.Hour)})
		testkit.Same(t, "at first", s.shareStates(ofLink, timed), []string{"one active 200", "t active 200"})
		testkit.Same(t, "its workspace and maker", []string{ofLink.Workspace, *ofLink.MadeBy}, []string{"ads", amy})

		s.clock.Advance(time.Hour)
		s.must("DELETE /links/one", "")
		testkit.Same(t, "expired, binned", s.shareStates(ofLink, timed), []string{" link_gone 404", "t expired 404"})
		s.must("POST /links/one/restore", "")
		testkit.Same(t, "restored", s.shareStates(ofLink), []string{"one active 200"})
		s.must("PATCH /links/one", `{"workspace": "personal"}`)
		testkit.Same(t, "moved", s.shareStates(ofLink), []string{" link_gone 404"})
		s.must("DELETE /links/one?erase=true", "")
		s.shorten(client.NewLink{URL: example, Alias: "one"})
		testkit.Same(t, "with another link at its code", s.shareStates(ofLink), []string{" link_gone 404"})

		revoked := s.share(client.NewSharedReport{Tag: "t"})
		seen, err := ads.add(zed, "viewer").SharedReport(t.Context(), revoked.ID)
		testkit.Same(t, "the address for a viewer", []any{seen.URL, err}, []any{"", nil})
		testkit.OK(t, s.RevokeShare(t.Context(), revoked.ID))
		testkit.Same(t, "revoked", s.visit(sharePath(revoked)).status, 404)
		testkit.Contains(t, admin.must("GET /audit?action=share", "").body, "share.create", "share.revoke", "tag: t")

		personal := s.in("personal").share(client.NewSharedReport{Tag: "t"})
		teams := s.share(client.NewSharedReport{Tag: "t"})
		statuses := func() []int { return []int{s.visit(sharePath(personal)).status, s.visit(sharePath(teams)).status} }
		testkit.Same(t, "a user's and their team's", statuses(), []int{200, 200})
		admin.must("PATCH /users/"+amy, `{"locked": true}`)
		testkit.Same(t, "while the user is locked", statuses(), []int{404, 200})
		admin.must("DELETE /links/one", "")
		admin.must("DELETE "+ads.path(), "")
		testkit.Same(t, "once the team is deleted", statuses(), []int{404, 404})
	})
}

func TestRevokingAShareHoldsOnEveryNodeAtOnce(t *testing.T) {
	t.Parallel()
	place := enginetest.Postgres(t)
	a := start(t, place)
	b := startAt(t, a.clock, place)
	made := a.share(client.NewSharedReport{Tag: "t", Password: "open"})
	pass := a.submit(sharePath(made), []string{"password", "open"}).cookie()
	testkit.Same(t, "before", b.visit(sharePath(made), "Cookie", pass).status, 200)
	testkit.OK(t, a.RevokeShare(t.Context(), made.ID))
	testkit.Same(t, "after", b.visit(sharePath(made), "Cookie", pass).status, 404)
}

func TestVisitorsWaitInTurnAndGetNoReportThatHasChangedMeanwhile(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.Postgres(t))
	s.shorten(client.NewLink{URL: example, Tags: []string{"a"}})
	s.shorten(client.NewLink{URL: example, Tags: []string{"b"}})
	renamed, revoked := s.share(client.NewSharedReport{Tag: "a"}), s.share(client.NewSharedReport{Tag: "c"})
	open := func(made client.SharedReport, from string) net.Conn {
		return s.begin("GET "+sharePath(made), "X-Forwarded-For: "+from+"\r\n", "")
	}
	release := s.place.BlockTable(t, "conversions")
	defer release()
	var visits []net.Conn
	for range 5 {
		visits = append(visits, open(revoked, british))
	}
	s.awaitPool("share_visitors", 2)
	visits = append(visits, open(renamed, swedish))
	s.awaitPool("share_visitors", 3)
	s.awaitPool("share_reports", 1)

	testkit.OK(t, s.RevokeShare(t.Context(), revoked.ID))
	s.renameTag("a", "old")
	s.renameTag("b", "a")
	release()
	var statuses []int
	for _, conn := range visits {
		statuses = append(statuses, s.statusOn(conn))
	}
	testkit.Same(t, "the visits that waited", statuses, []int{404, 404, 404, 404, 404, 503})
	testkit.Same(t, "the next visit", s.shareStates(renamed), []string{"old active 200"})
	s.awaitPool("share_reports", 0)
}

func TestASharesPassword(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	path := sharePath(s.share(client.NewSharedReport{Tag: "secret-tag", Title: "Secret title", Password: "open"}))
	other := sharePath(s.share(client.NewSharedReport{Tag: "other", Password: "open"}))
	for _, r := range []reply{s.visit(path), s.visit(path + "?csv=report"), s.submit(path, []string{"password", "x"})} {
		testkit.Same(t, "without it", []any{r.status, r.cookie(), strings.Contains(r.body, "ecret")}, []any{401, "", false})
	}
	opened := s.submit(path+"?range=7d", []string{"password", "open"})
	testkit.Same(t, "the next page", opened.header.Get("Location"), path+"?range=7d")
	pass := opened.cookie()
	testkit.Contains(t, s.visit(path, "Cookie", pass).body, "Secret title")
	testkit.Same(t, "the file, another share, and a pass made to last longer", []int{
		s.visit(path+"?csv=report", "Cookie", pass).status,
		s.visit(other, "Cookie", strings.Replace(pass, "share-1", "share-2", 1)).status,
		s.visit(path, "Cookie", strings.Replace(pass, "=", "=9", 1)).status,
	}, []int{200, 401, 401})
	s.clock.Advance(duration.Day)
	testkit.Same(t, "a day later", s.visit(path, "Cookie", pass).status, 401)

	for range 10 {
		s.submit(path, []string{"password", "x"})
	}
	testkit.Same(t, "after ten wrong ones", s.submit(path, []string{"password", "open"}).status, 429)
}

func TestAShareFollowsARenamingAndEndsAtAMerge(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		var shares []client.SharedReport
		for _, tag := range []string{"a", "b", "c"} {
			s.shorten(client.NewLink{URL: example, Tags: []string{tag}})
			shares = append(shares, s.share(client.NewSharedReport{Tag: tag}))
		}
		a, b, c := shares[0], shares[1], shares[2]
		elsewhere := s.team("ads").in("ads").share(client.NewSharedReport{Tag: "a"})

		s.renameTag("a", "A")
		renamed := s.renameTag("A", "new").Result
		testkit.Same(t, "renamed", s.shareStates(a, elsewhere), []string{"new active 200", "a active 200"})
		s.undo(renamed.UndoID)
		testkit.Same(t, "undone", s.shareStates(a), []string{"A active 200"})

		s.renameTag("a", "B")
		testkit.Same(t, "merged", s.shareStates(a, b), []string{"A tag_merged 404", "b tag_merged 404"})
		unused := s.share(client.NewSharedReport{Tag: "unused"})
		s.renameTag("c", "unused")
		testkit.Same(t, "renamed to a tag that only a share has", s.shareStates(c, unused),
			[]string{"unused active 200", "unused tag_merged 404"})

		_, err := s.CreateLinks(t.Context(), slices.Repeat([]client.NewLink{{URL: example, Tags: []string{"unused"}}}, 101))
		testkit.OK(t, err)
		s.awaitJob(s.renameTag("unused", "many").Job.ID, "done")
		testkit.Same(t, "renamed by a job", s.shareStates(c), []string{"many active 200"})
	})
}

func TestMakingAndListingShares(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "one"})
	for body, want := range map[string]string{
		`{}`:                              "required tag=required",
		`{"tag": " "}`:                    "required tag=required",
		`{"tag": "t", "code": "one"}`:     "incompatible_fields tag=incompatible_fields",
		`{"tag": "t", "domain": "a.b"}`:   "incompatible_fields domain=incompatible_fields",
		`{"tag": "\u0000"}`:               "invalid_value tag=invalid_value",
		`{"tag": "t", "title": "\u0000"}`: "invalid_value title=invalid_value",
		`{"code": "none"}`:                "link_not_found",

		`{"tag": "t", "expires_at": "2020-01-01T00:00:00Z"}`: "out_of_range expires_at=out_of_range",
	} {
		r := s.api("POST", "/shares", body)
		testkit.Same(t, body, codesOf(new(decode[client.Problem](t, r, r.status))), want)
	}
	s.must("POST /shares", `{"tag": "t", "expires_at": null}`)
	s.must("POST /shares", `{"code": "one"}`)
	s.must("POST /shares", `{"tag": "T"}`)
	for query, want := range map[string][]int64{
		"": {3, 2, 1}, "tag=t": {3, 1}, "code=one": {2}, "limit=1&cursor=3": {2}, "workspace=all": {3, 2, 1},
	} {
		var ids []int64
		for _, listed := range decode[client.SharedReportPage](t, s.must("GET /shares?"+query, ""), 200).Items {
			ids = append(ids, listed.ID)
		}
		testkit.Same(t, query, ids, want)
	}
	testkit.Same(t, "addresses that are none", []int{
		s.visit("/-/shares/1").status, s.visit("/-/shares/%00").status,
		s.visit("/-/shares/" + strings.Repeat("A", 26)).status,
	}, []int{404, 404, 404})
}

func TestAnHeirGetsNoShare(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.member(client.NewUser{Email: amy, Role: "admin"})
	leaver := s.member(client.NewUser{Email: zed})
	leaver.shorten(client.NewLink{URL: example, Tags: []string{"t"}})
	leaver.savePreset("Mail", client.UTMValues{Source: "mail"})
	made := leaver.share(client.NewSharedReport{Tag: "t"})
	s.must("DELETE /users/"+zed+"?transfer_to="+amy, "")
	testkit.Eventually(t, "the user is gone", func() bool { return s.statusOf("GET /users/"+zed, "") == 404 })
	testkit.Same(t, "the visit, and the stored shares and presets",
		[]int{s.visit(sharePath(made)).status, s.place.Count(t, "shares"), s.place.Count(t, "utm_presets")},
		[]int{404, 0, 0})
}

func TestTheDashboardWarnsAboutShares(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.shorten(client.NewLink{URL: example, Tags: []string{"a"}})
	v.shorten(client.NewLink{URL: example, Tags: []string{"b"}})
	v.change("/-/shares?tag=a", "create")
	testkit.Contains(t, v.follow(v.change("/-/shares", "create", "tag", "c")).body, "No link here has the tag c yet")
	testkit.Same(t, "an unknown link", v.change("/-/shares", "create", "code", "https://sho.rt/none").invalidFields(),
		"code")
	rename := func(name string) string { return v.post("/-/tags", "do", "rename", "tag", "b", "name", name).body }
	testkit.Contains(t, rename("a"), "The shared reports of both tags stop opening")
	testkit.Contains(t, rename("c"), "The tag c has a shared report")
}

func TestAWorkspacesSharesAndPresetsAreBounded(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	const numbers = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) `
	s.place.Exec(t, fmt.Sprintf(numbers, share.MaxShares-1)+`INSERT INTO shares
		SELECT -i, 1, i, '', 't', 0, FALSE, '', 1, 0, 0, NULL, 't', '', NULL FROM n`)
	s.place.Exec(t, fmt.Sprintf(numbers, utm.MaxPresets)+`INSERT INTO utm_presets
		SELECT 1, i, i, 's', '', '', '', '' FROM n`)
	s.must("POST /shares", `{"tag": "t"}`)
	refused(t, s.api("POST", "/shares", `{"tag": "t"}`), 422, "can have 10000 shares")
	s.must("PUT /utm-presets/1", `{"utm_source": "replaced"}`)
	refused(t, s.api("PUT", "/utm-presets/new", `{"utm_source": "s"}`), 422, "can have 200 UTM presets")
}
