package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// reportOn asks for some statistics by their path and query.
func (s *server) reportOn(target string) client.Stats {
	s.t.Helper()
	return decode[client.Stats](s.t, s.api(http.MethodGet, target, ""), 200)
}

// clicksByGroup returns a report's clicks, and then those of each group, with any previous ones after a slash.
func (s *server) clicksByGroup(target string) string {
	s.t.Helper()
	stats := s.reportOn(target)
	text := fmt.Sprint(stats.Clicks)
	if stats.Previous != nil {
		text += fmt.Sprint("/", stats.Previous.Clicks)
	}
	for _, g := range stats.Groups {
		if text += fmt.Sprint(" ", g.Value, ":", g.Clicks); g.Previous != nil {
			text += fmt.Sprint("/", g.Previous.Clicks)
		}
	}
	return text
}

// awaitClicksByGroup waits for clicksByGroup to give a result.
func (s *server) awaitClicksByGroup(target, want string) {
	s.t.Helper()
	testkit.Eventually(s.t, target+" gives "+want, func() bool { return s.clicksByGroup(target) == want })
}

func TestReportsChooseAndGroupLinksAsTheyAreNow(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const shop = "https://shop.example/?utm_campaign=Spring+Sale&utm_source="
		s.shorten(client.NewLink{URL: shop + "mail&utm_medium=%3Dcmd", Alias: "a", Tags: []string{"spring", "Print"}})
		s.clock.Advance(time.Second)
		s.shorten(client.NewLink{URL: shop + "Mail#utm_medium=no", Alias: "b", Tags: []string{"Spring"}})
		s.shorten(client.NewLink{URL: shop + "ads", Alias: "a", Domain: "b.example"})
		s.shorten(client.NewLink{URL: example, Alias: "plain"})
		s.shorten(client.NewLink{URL: example, Alias: "idle", Tags: []string{"idle"}})
		other := s.team("sales").in("sales")
		other.shorten(client.NewLink{URL: shop + "mail", Alias: "theirs", Tags: []string{"spring"}})
		visit := func(path, address string, times int, headers ...string) {
			for range times {
				s.visit(path, append(headers, "User-Agent", firefox, "X-Forwarded-For", address)...)
			}
		}
		visit("/a", british, 2)
		s.clock.Advance(duration.Day)
		visit("/a", british, 1)
		visit("/b", british, 2)
		visit("/b", swedish, 2)
		visit("/a", swedish, 5, "Host", "b.example")
		visit("/theirs", swedish, 7)
		visit("/plain", swedish, 1)
		s.awaitClicksByGroup("/stats?workspace=all", "20")
		s.awaitClicksByGroup("/stats", "13")

		for query, want := range map[string]string{
			"tag=SPRING":                                   "7",
			"tag=spring&country=SE":                        "2",
			"tag=spring&workspace=all":                     "14",
			"tag=unused&group_by=link":                     "0",
			"tag=(none)&group_by=link":                     "6 b.example/a:5 plain:1",
			"tag=spring&group_by=tag":                      "7 Spring:7 Print:3",
			"group_by=tag":                                 "13 Spring:7 (none):6 Print:3",
			"group_by=domain":                              "13 sho.rt:8 b.example:5",
			"domain=sho.rt&utm_source=MAIL":                "7",
			"domain=B.example":                             "5",
			"utm_source=(none)":                            "1",
			"group_by=utm_medium&country=GB":               "5 =cmd:3 (none):2",
			"group_by=link&workspace=all":                  "20 theirs:7 b.example/a:5 b:4 a:3 plain:1",
			"tag=print&utm_source=ads":                     "0",
			"utm_campaign=spring+sale&group_by=utm_source": "12 Mail:7 ads:5",
			"tag=spring&group_by=link&from=2030-06-02&to=2030-06-02&compare=true": "5/2 b:4/0 a:1/2",
		} {
			testkit.Same(t, query, s.clicksByGroup("/stats?"+query), want)
		}
		spring := s.reportOn("/stats?tag=spring")
		testkit.Same(t, "the links, and the visitors that they share", []int64{spring.Links, *spring.Visitors}, []int64{2, 3})
		testkit.Same(t, "the countries", fmt.Sprint(spring.Countries), "[{GB 5} {SE 2}]")
		table, err := s.StatsCSV(t.Context(), nil, client.StatsQuery{
			Tag: "spring", GroupBy: "utm_medium", Table: "groups", From: "2030-06-02", To: "2030-06-02", Compare: true,
		})
		testkit.OK(t, err)
		testkit.Same(t, "the CSV", string(table), "utm_medium,clicks,previous_clicks\n(none),4,0\n'=cmd,1,2\n")

		s.must("PATCH /links/plain", `{"tags": ["spring"]}`)
		s.must("DELETE /links/b", "")
		s.awaitClicksByGroup("/stats?tag=spring&group_by=link", "4 a:3 plain:1")
		testkit.Same(t, "with a deleted link", s.clicksByGroup("/stats?group_by=domain"),
			"13 b.example:5 sho.rt:4 (deleted):4")

		for query, cause := range map[string]string{
			"/stats?domain=c.example":                         "is not served here",
			"/stats?tag=a&tag=b":                              "tag",
			"/stats?tag=+":                                    "nothing but spaces",
			"/stats?utm_source=%00":                           "NUL",
			"/stats?group_by=destination":                     "group_by",
			"/links/a/stats?group_by=tag":                     "group_by",
			"/stats?table=series":                             "only for format=csv",
			"/stats?table=groups&format=csv":                  "is needed for the table groups",
			"/stats?from=2001-01-01&interval=month&compare=1": "before the year 2000",
		} {
			refused(t, s.api(http.MethodGet, query, ""), 422, cause)
		}
	}, "--domains=b.example")
}

func TestAKeyForStatisticsLearnsNoDestination(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{
		URL: "https://secret.example/", Alias: "split", Title: "A secret plan",
		Rules: []client.Rule{{URL: "https://secret.example/b", Countries: []string{"SE"}}},
	})
	s.visit("/split", "User-Agent", firefox, "X-Forwarded-For", swedish)
	s.awaitTotals(1, "split")
	reader := s.withKey(client.NewKey{Scopes: []string{"stats:read"}})
	const arms = "/links/split/stats?group_by=destination"
	testkit.Same(t, "the arms", reader.clicksByGroup(arms), "1 #2:1 #1:0")
	linkReader := s.withKey(client.NewKey{Scopes: []string{"links:read"}})
	testkit.Same(t, "the arms for links:read", linkReader.clicksByGroup(arms),
		"1 https://secret.example/b:1 https://secret.example/:0")
	for _, target := range []string{arms, arms + "&format=csv", "/stats?group_by=link"} {
		if body := reader.must("GET "+target, "").body; strings.Contains(body, "secret") {
			t.Errorf("%s gives %s", target, body)
		}
	}
	refused(t, reader.api(http.MethodGet, "/trending", ""), 403, "links:read")
}

func TestReportsSetConversionsBesideClicks(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{
			URL: "https://shop.example/a", Alias: "split", Tags: []string{"spring"}, TrackConversions: true,
			Rules: []client.Rule{{URL: "https://shop.example/b", Countries: []string{"SE"}}},
		})
		s.shorten(client.NewLink{URL: example, Alias: "gone", TrackConversions: true})
		posted := 0
		convert := func(path, address, event string, amount int64, currency string) {
			location := s.visit(path, "User-Agent", firefox, "X-Forwarded-For", address).header.Get("Location")
			_, token, _ := strings.Cut(location, "sl_id=")
			posted++
			_, err := s.PostConversion(t.Context(), client.NewConversion{
				ClickID: token, ID: fmt.Sprint(posted), Event: event, Amount: amount, Currency: currency,
			})
			testkit.OK(t, err)
		}
		convert("/split", british, "sale", 100, "EUR")
		s.clock.Advance(duration.Day)
		convert("/split", british, "sale", 1250, "EUR")
		convert("/split", british, "signup", 0, "")
		convert("/split", swedish, "sale", 900, "JPY")
		convert("/gone", swedish, "sale", 50, "EUR")
		s.visit("/split", "User-Agent", firefox, "X-Forwarded-For", swedish)
		s.awaitClicksByGroup("/stats", "6")
		s.must("DELETE /links/gone", "")

		const today = "from=2030-06-02&to=2030-06-02&"
		spring := s.reportOn("/stats?" + today + "tag=spring&compare=true")
		testkit.Same(t, "the tag", fmt.Sprint(spring.Conversions, spring.ConversionRate, spring.Previous.Conversions),
			"[{sale 1 1250 EUR} {sale 1 900 JPY} {signup 1 0 }] 0.75 [{sale 1 100 EUR}]")
		testkit.Same(t, "under a filter", fmt.Sprint(s.reportOn("/stats?country=SE").Conversions),
			"[{sale 1 50 EUR} {sale 1 900 JPY}]")
		for target, want := range map[string]string{
			"/links/split/stats?" + today + "group_by=destination&table=groups": `
				destination,clicks,conversions,conversion_rate,revenue_EUR,revenue_JPY
				https://shop.example/a,2,2,1.000000,12.50,0
				https://shop.example/b,2,1,0.500000,0.00,900`,
			"/stats?" + today + "group_by=tag&table=groups": `
				tag,clicks,conversions,conversion_rate,revenue_EUR,revenue_JPY
				spring,4,3,0.750000,12.50,900
				(deleted),1,1,1.000000,0.50,0`,
			"/stats?" + today + "tag=spring&compare=true&table=conversions": `
				event,currency,conversions,conversion_rate,revenue,previous_conversions,previous_conversion_rate,previous_revenue
				sale,EUR,1,0.250000,12.50,1,1.000000,1.00
				sale,JPY,1,0.250000,900,0,0.000000,0
				signup,,1,0.250000,,0,0.000000,`,
			"/stats?" + today + "tag=spring&country=SE&group_by=link": `
				section,value,count total,clicks,2 total,bots,0 series,2030-06-02T00:00:00Z,2
				country,SE,2 referrer,(direct),2 browser,Firefox,2 system,Linux,2 device,desktop,2
				conversions,sale,1 revenue,JPY,900 group,split,2 group_conversions,split,1 group_revenue_JPY,split,900`,
		} {
			testkit.Same(t, target, strings.Fields(s.must("GET "+target+"&format=csv", "").body), strings.Fields(want))
		}
	})
}
