package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

var clickIDPattern = regexp.MustCompile(`sl_id=([A-Za-z][\w-]{63,199})`)

// clickID visits a link, and returns the token that it adds to its destination.
func (s *server) clickID(target string, headers ...string) string {
	s.t.Helper()
	location := s.visit(target, headers...).header.Get("Location")
	found := clickIDPattern.FindStringSubmatch(location)
	if found == nil {
		s.t.Fatalf("%s leads to %q, which has no token", target, location)
	}
	return found[1]
}

// sell posts a sale in euros, and returns its status or the code of its refusal.
func (s *server) sell(clickID, id string, cents int64) string {
	return s.convert(client.NewConversion{ClickID: clickID, ID: id, Event: "sale", Amount: cents, Currency: "EUR"})
}

func (s *server) convert(c client.NewConversion) string {
	result, err := s.PostConversion(s.t.Context(), c)
	if err != nil {
		return string(client.CodeOf(err))
	}
	return result.Status
}

// conversions returns those of a report, each as "event count amount currency".
func (s *server) conversions(path string) (sums []string) {
	s.t.Helper()
	for _, c := range decode[client.Stats](s.t, s.must("GET "+path, ""), 200).Conversions {
		sums = append(sums, strings.TrimSpace(fmt.Sprintln(c.Event, c.Count, c.Amount, c.Currency)))
	}
	return sums
}

func TestEveryWayOutOfATrackingLinkHasAToken(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--schemes=myapp")
	toApp := client.Rule{Systems: []string{"Linux"}, URL: "myapp://open", FallbackURL: example + "get"}
	for alias, l := range map[string]client.NewLink{
		"plain":  {URL: example + "?a=1#top"},
		"own":    {URL: example + "?sl_id=old&a=%20", ForwardQuery: true},
		"filled": {URL: example + "?{1}={2}", Template: true},
		"locked": {URL: example, Password: password},
		"once":   {URL: example, MaxClicks: client.Set[int64](1)},
		"app":    {URL: example, Rules: []client.Rule{toApp}},
	} {
		l.Alias, l.TrackConversions = alias, true
		s.shorten(l)
	}
	withoutToken := func(text string) string { return clickIDPattern.ReplaceAllString(text, "sl_id=T") }
	form := s.visit("/once", "User-Agent", firefox).formValues()
	for _, c := range []struct {
		reply
		want string
	}{
		{s.visit("/plain", "User-Agent", firefox), "?a=1&sl_id=T#top"},
		{s.visit("/plain", "User-Agent", mastodon), "?a=1&sl_id=T#top"},
		{s.visit("/plain", "Sec-Purpose", "prefetch"), "?a=1&sl_id=T#top"},
		{s.send(http.MethodHead, "/plain", ""), "?a=1&sl_id=T#top"},
		{s.visit("/own?sl_id=mine&sl%5Fid=mine&b=2"), "?a=%20&b=2&sl_id=T"},
		{s.visit("/filled/sl_id/mine"), "?sl_id=T"},
		{s.submit("/locked", []string{"password", password}), "?sl_id=T"},
		{s.submit("/once", form, "User-Agent", firefox), "?sl_id=T"},
		{s.submit("/once", form, "User-Agent", firefox), "?sl_id=T"}, // a double click
	} {
		testkit.Same(t, "the destination", withoutToken(c.header.Get("Location")), example+c.want)
	}
	testkit.Contains(t, withoutToken(s.visit("/app", "User-Agent", firefox).body),
		`"myapp://open?sl_id=T"`, `"`+example+`get?sl_id=T"`)

	reused := s.shorten(client.NewLink{URL: example + "?a=1#top", Reuse: true})
	leadsTo(t, s.visit("/"+reused.Code), example+"?a=1#top")
	token := s.clickID("/plain")
	s.must("PATCH /links/plain", `{"track_conversions": false}`)
	leadsTo(t, s.visit("/plain"), example+"?a=1#top")
	testkit.Same(t, "a token from while the link was tracking", s.sell(token, "1", 1), "counted")
}

func TestAConversionCountsOnceUnderItsClick(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{
			URL: example, Alias: "shop", TrackConversions: true,
			Rules: []client.Rule{{URL: example + "mobile", Devices: []string{"mobile"}}},
		})
		briton := s.clickID("/shop", "User-Agent", firefox, "X-Forwarded-For", british, "Referer", "https://News.example/a")
		swede := s.clickID("/shop", "User-Agent", weChat, "X-Forwarded-For", swedish)
		bot := s.clickID("/shop", "User-Agent", mastodon)
		s = s.restart()

		testkit.Same(t, "one order", testkit.Race(8, func(int) string { return s.sell(briton, "order-1", 4990) }),
			map[string]int{"counted": 1, "duplicate": 7})
		testkit.Same(t, "further conversions", []string{
			s.sell(swede, "order-1", 1), s.sell(briton, "order-2", conversion.MaxAmount),
			s.convert(client.NewConversion{ClickID: swede, ID: "order-3", Event: "sale", Amount: 500, Currency: "jpy"}),
			s.convert(client.NewConversion{ClickID: bot, ID: "user-1", Event: "signup"}),
		}, []string{"duplicate", "counted", "counted", "counted"})
		testkit.Same(t, "the events", s.place.Count(t, "events WHERE type = 'conversion.created'"), 4)

		const euros, yen, signUp = "sale 2 1000000004990 EUR", "sale 1 500 JPY", "signup 1 0"
		for query, want := range map[string][]string{
			"": {euros, yen, signUp}, "country=GB": {euros}, "country=(unknown)": {signUp},
			"referrer=news.example": {euros}, "referrer=(direct)": {yen, signUp}, "browser=WeChat&device=mobile": {yen},
			"system=Linux&country=SE": nil, "system=Other": nil, "to=2030-05-31": nil, "from=2030-06-02&to=2030-06-03": nil,
		} {
			for _, path := range []string{"/links/shop/stats?", "/stats?", "/stats?workspace=all&"} {
				testkit.Same(t, path+query, s.conversions(path+query), want)
			}
		}
		arms := map[string]int{}
		for _, g := range s.stats("shop", 2, client.StatsQuery{GroupBy: "destination"}).Groups {
			arms[g.Value] = len(g.Conversions)
		}
		testkit.Same(t, "the sums of each destination", arms, map[string]int{example: 2, example + "mobile": 1})
	})
}

func TestATokenWorksOnEveryNode(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.Postgres(t))
	nodes, tokens := []*server{s, startAt(t, s.clock, s.place)}, []string{}
	for _, node := range nodes {
		tokens = append(tokens, node.clickID("/"+node.shorten(client.NewLink{URL: example, TrackConversions: true}).Code))
	}
	testkit.Same(t, "one order, sent to each node with the other's token",
		testkit.Race(8, func(i int) string { return nodes[i%2].sell(tokens[1-i%2], "1", 5) }),
		map[string]int{"counted": 1, "duplicate": 7})
	testkit.Same(t, "the sales", s.conversions("/stats"), []string{"sale 1 5 EUR"})
}

func TestATokenWorksAfterARestoreIfItsLinkIsInTheBackup(t *testing.T) {
	t.Parallel()
	s, file := start(t, enginetest.SQLite(t)), filepath.Join(t.TempDir(), "backup")
	newToken := func(s *server) string {
		return s.clickID("/" + s.shorten(client.NewLink{URL: example, TrackConversions: true}).Code)
	}
	kept := newToken(s)
	testkit.Same(t, "the first sale", s.sell(kept, "1", 1), "counted")
	s.stop()
	testkit.OK(t, app.Backup(t.Context(), s.place.Data, file))
	lost := newToken(s.restart())

	place := enginetest.SQLite(t)
	testkit.OK(t, app.Restore(t.Context(), file, place.Data))
	s = startAt(t, s.clock, place)
	newToken(s) // this link must not get the lost one's sales
	testkit.Same(t, "later sales", []string{s.sell(kept, "1", 1), s.sell(kept, "2", 2), s.sell(lost, "3", 4)},
		[]string{"duplicate", "counted", "invalid_click_id"})
	testkit.Same(t, "the sales", s.conversions("/stats"), []string{"sale 2 3 EUR"})
}

func TestBadConversionsAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "shop", TrackConversions: true})
	token := s.clickID("/shop")
	for _, c := range []struct {
		field string
		value any
	}{
		{"click_id", ""},
		{"click_id", token[1:]},
		{"click_id", strings.ToLower(token)},
		{"click_id", nil},
		{"id", " "},
		{"id", strings.Repeat("a", 201)},
		{"id", "a\x00"},
		{"id", nil},
		{"event", ""},
		{"event", strings.Repeat("a", 65)},
		{"event", "a\nb"},
		{"amount", -1},
		{"amount", conversion.MaxAmount + 1},
		{"amount", 49.9},
		{"currency", nil},
		{"currency", "euro"},
	} {
		body := map[string]any{"click_id": token, "id": "1", "event": "sale", "amount": 1, "currency": "EUR"}
		body[c.field] = c.value
		maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
		text, err := json.Marshal(body)
		testkit.OK(t, err)
		refused(t, s.api(http.MethodPost, "/conversions", string(text)), 422, c.field)
	}
	testkit.Same(t, "in another workspace", s.in(s.team("rival").slug).sell(token, "1", 1), "invalid_click_id")
	testkit.Same(t, "the stored conversions", s.place.Count(t, "conversions"), 0)

	testkit.Same(t, "the first sale", s.sell(token, "1", 1), "counted")
	s.place.Exec(t, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO conversion_kinds SELECT workspace, i, '', used_at FROM n, conversion_kinds`, conversion.MaxKinds))
	signUp := client.NewConversion{ClickID: token, ID: "user", Event: "signup"}
	testkit.Same(t, "a new event at the limit, and a known one",
		[]string{s.convert(signUp), s.sell(token, "2", 1)}, []string{"limit_reached", "counted"})

	s.clock.Advance(conversion.TokenLife - time.Minute)
	testkit.Same(t, "the new event, on the token's last day", s.convert(signUp), "counted")
	testkit.Same(t, "the last 30 days", s.conversions("/stats"), []string{"signup 1 0"})
	s.clock.Advance(2 * time.Minute)
	testkit.Same(t, "just after that", s.sell(token, "3", 1), "click_id_expired")

	s.place.Exec(t, `UPDATE conversions SET amount = 5000000000000000000, currency = 'EUR' WHERE id <> '2'`)
	refused(t, s.api(http.MethodGet, "/stats?from=2030-01-01", ""), 422, "more EUR than can be added up")
}

func TestConversionsFollowTheirLink(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		member := s.team("shop").add(amy, "owner")
		own, team := member.in("personal"), member.withKey(client.NewKey{Workspace: "shop"})
		tokens := map[string]string{}
		for alias, cents := range map[string]int64{"moved": 1, "erased": 10, "kept": 100} {
			own.shorten(client.NewLink{URL: example, Alias: alias, TrackConversions: true})
			tokens[alias] = s.clickID("/" + alias)
			testkit.Same(t, alias, own.sell(tokens[alias], alias, cents), "counted")
		}
		own.must("PATCH /links/moved", `{"workspace": "shop"}`)
		own.must("DELETE /links/erased?erase=true", "")
		testkit.Same(t, "later sales", []string{
			own.sell(tokens["moved"], "new", 1), team.sell(tokens["moved"], "moved", 1),
			team.sell(tokens["moved"], "kept", 2), own.sell(tokens["erased"], "late", 20),
		}, []string{"invalid_click_id", "duplicate", "counted", "counted"})
		testkit.Same(t, "the team's", team.conversions("/stats"), []string{"sale 2 3 EUR"})
		testkit.Same(t, "the user's", own.conversions("/stats"), []string{"sale 3 130 EUR"})

		heir := s.member(client.NewUser{Email: zed})
		s.must("PUT /workspaces/shop/members/"+zed, `{"role": "owner"}`)
		s.must("DELETE /users/"+amy+"?transfer_to="+zed, "")
		testkit.Same(t, "the heir's", heir.conversions("/stats"), []string{"sale 3 130 EUR"})
		testkit.Same(t, "a sale sent again by the heir", heir.sell(tokens["kept"], "kept", 100), "duplicate")

		heir.must("DELETE /links/kept/stats", "")
		testkit.Same(t, "an id from before a reset, twice",
			[]string{heir.sell(tokens["kept"], "kept", 200), heir.sell(tokens["kept"], "kept", 200)},
			[]string{"counted", "duplicate"})
		testkit.Same(t, "the reset link's", heir.conversions("/links/kept/stats"), []string{"sale 1 200 EUR"})
		testkit.Same(t, "all", s.conversions("/stats?workspace=all"), []string{"sale 5 233 EUR"})
	})
}

func TestAResetFreesTheIDsOfItsLinkAlone(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "trial", TrackConversions: true})
		s.shorten(client.NewLink{URL: example, Alias: "shop", TrackConversions: true})
		trial, shop := s.clickID("/trial"), s.clickID("/shop")
		statuses := []string{s.sell(trial, "1", 1), s.sell(trial, "2", 1), s.sell(shop, "3", 300)}
		s.must("DELETE /links/trial/stats", "")
		statuses = append(statuses, s.sell(shop, "1", 100), s.sell(trial, "2", 200))
		testkit.Same(t, "the sales", statuses, slices.Repeat([]string{"counted"}, 5))
		testkit.Same(t, "the same ids again", []string{s.sell(trial, "1", 1), s.sell(shop, "2", 1), s.sell(trial, "3", 1)},
			slices.Repeat([]string{"duplicate"}, 3))
		testkit.Same(t, "the sums", s.conversions("/stats"), []string{"sale 3 600 EUR"})
	})
}

func TestAConversionFromAnOwnNetworkIsNotCounted(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "shop", TrackConversions: true})
	s.must("PUT /excluded-networks", `{"networks": ["`+british+`"]}`)
	testkit.Same(t, "from the office, and from elsewhere", []string{
		s.sell(s.clickID("/shop", "X-Forwarded-For", british), "1", 1),
		s.sell(s.clickID("/shop", "X-Forwarded-For", swedish), "1", 2),
	}, []string{"excluded", "counted"})
	testkit.Same(t, "the sales", s.conversions("/stats"), []string{"sale 1 2 EUR"})
}
