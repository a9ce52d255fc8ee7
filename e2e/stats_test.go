package e2e

import (
	"bytes"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

const (
	firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	weChat  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 " +
		"MicroMessenger/8.0.50"
	mastodon = "http.rb/5.2.0 (Mastodon/4.3.0; +https://social.example/)"

	british, swedish = "81.2.69.160", "89.160.20.112"
)

// stats waits until a link has this many clicks, and returns its statistics.
func (s *server) stats(code string, clicks int64, q client.StatsQuery) client.Stats {
	s.t.Helper()
	testkit.Eventually(s.t, "the clicks are counted", func() bool {
		link, err := s.Link(s.t.Context(), client.LinkRef{Code: code})
		testkit.OK(s.t, err)
		return link.Clicks >= clicks
	})
	stats, err := s.Stats(s.t.Context(), &client.LinkRef{Code: code}, q)
	testkit.OK(s.t, err)
	return stats
}

func TestWhatCountsAsAClick(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "post"})
		s.shorten(client.NewLink{URL: example, Alias: "off", Disabled: true})
		for range 1000 {
			s.visit("/post", "User-Agent", mastodon)
		}
		s.send(http.MethodHead, "/post", "", "User-Agent", firefox)
		s.visit("/post", "User-Agent", firefox, "Sec-Purpose", "prefetch;prerender")
		s.visit("/post", "User-Agent", firefox, "x-moz", "prefetch")
		s.visit("/post+", "User-Agent", firefox)
		s.visit("/off", "User-Agent", firefox)
		s.visit("/post", "User-Agent", firefox, "X-Forwarded-For", british, "Referer", "https://news.example/item?id=1")
		s.visit("/POST.", "User-Agent", firefox, "X-Forwarded-For", british)
		s.visit("/post", "User-Agent", weChat, "X-Forwarded-For", british+", "+swedish)

		day := client.StatsQuery{From: "2030-06-01", To: "2030-06-01"}
		s.stats("post", 3, day)
		for _, path := range []string{"/links/post/stats", "/stats"} {
			report := s.api(http.MethodGet, path+"?from=2030-06-01&to=2030-06-01", "")
			testkit.Same(t, path, report.body, strings.Join(strings.Fields(`{
				"from": "2030-06-01T00:00:00Z", "to": "2030-06-02T00:00:00Z",
				"clicks": 3, "visitors": 2, "bots": 1000, "partial": false,
				"series": [{"start": "2030-06-01T00:00:00Z", "clicks": 3}],
				"countries": [{"value": "GB", "clicks": 2}, {"value": "SE", "clicks": 1}],
				"referrers": [{"value": "(direct)", "clicks": 2}, {"value": "news.example", "clicks": 1}],
				"browsers": [{"value": "Firefox", "clicks": 2}, {"value": "WeChat", "clicks": 1}],
				"systems": [{"value": "Linux", "clicks": 2}, {"value": "iOS", "clicks": 1}],
				"devices": [{"value": "desktop", "clicks": 2}, {"value": "mobile", "clicks": 1}],
				"conversions": [], "conversion_rate": 0}`), "")+"\n")
		}
		day.Country, day.Referrer, day.Browser = "gb", "(direct)", "firefox"
		table, err := s.StatsCSV(t.Context(), nil, day)
		testkit.OK(t, err)
		testkit.Same(t, "the CSV", strings.Fields(string(table)), []string{
			"section,value,count", "total,clicks,1", "total,bots,0", "series,2030-06-01T00:00:00Z,1",
			"country,GB,1", "referrer,(direct),1", "browser,Firefox,1", "system,Linux,1", "device,desktop,1",
		})
		testkit.Contains(t, s.api(http.MethodGet, "/stats", "", "Accept", "text/csv").body, "total,bots,1000")
		top := decode[client.Link](t, s.api(http.MethodGet, "/links/post", ""), 200)
		if s.canSearch() {
			top = decode[client.LinkPage](t, s.api(http.MethodGet, "/links?sort=clicks", ""), 200).Items[0]
		}
		testkit.Same(t, "the most clicked", []any{top.Code, top.Clicks, top.Bots}, []any{"post", int64(3), int64(1000)})
		testkit.Contains(t, s.api(http.MethodGet, "/links/off/stats", "").body, `"clicks":0,"visitors":0`, `"countries":[]`)
	})
}

func TestAnEveningClickBelongsToItsLocalDayAndSurvivesARevival(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "late", ExpiresIn: "1d"})
	s.clock.Set(time.Date(2030, 6, 2, 5, 0, 0, 0, time.UTC))
	s.visit("/late", "User-Agent", firefox)
	s.clock.Advance(2 * duration.Day)
	s.api(http.MethodPatch, "/links/late", `{"expires_at": null}`)

	stats := s.stats("late", 1, client.StatsQuery{Zone: "America/Los_Angeles"})
	testkit.Same(t, "days", len(stats.Series), 31)
	for _, point := range stats.Series {
		testkit.Same(t, point.Start.String(), point.Clicks == 1,
			point.Start.Format(time.RFC3339) == "2030-06-01T00:00:00-07:00")
	}
}

func TestOnlyATrustedProxyIsBelieved(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"":                              "GB",
		"--country-header=cf-ipcountry": "NP",
		"--country-header=cf-ipcountry --trusted-proxies=10.0.0.0/8": "(unknown)",
	} {
		s := start(t, enginetest.SQLite(t), strings.Fields(flags)...)
		s.shorten(client.NewLink{URL: example, Alias: "x"})
		for range 2 {
			s.visit("/x", "User-Agent", firefox, "X-Forwarded-For", british, "CF-IPCountry", "NP")
		}
		testkit.Same(t, flags, s.stats("x", 2, client.StatsQuery{}).Countries, []client.Share{{Value: want, Clicks: 2}})
		s.stop()
		warnings := map[bool]int{true: 1}[want == "(unknown)"]
		testkit.Same(t, "warnings", strings.Count(s.log.String(), "not in --trusted-proxies"), warnings)
	}
}

func TestAFileOfCountries(t *testing.T) {
	t.Parallel()
	t.Run("sample", func(t *testing.T) {
		checkFileOfCountries(t, testkit.MMDB(t, map[string]string{swedish + "/32": testkit.MMDBCountry("SE")}))
	})
	t.Run("outside", func(t *testing.T) {
		checkFileOfCountries(t, testkit.OutsideData(t, "data/GeoLite2-Country-Test.mmdb"))
	})
}

func checkFileOfCountries(t *testing.T, path string) {
	s := start(t, enginetest.SQLite(t), "--geoip="+path)
	s.shorten(client.NewLink{URL: example, Alias: "x"})
	s.visit("/x", "User-Agent", firefox, "X-Forwarded-For", swedish)
	s.visit("/x", "User-Agent", firefox, "X-Forwarded-For", "8.8.8.8") // in the built-in table only
	testkit.Same(t, "countries", s.stats("x", 2, client.StatsQuery{}).Countries,
		[]client.Share{{Value: "(unknown)", Clicks: 1}, {Value: "SE", Clicks: 1}})
}

func TestAStopLosesNoClickAndStoresNoAddress(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "x"})
		for range 20 {
			s.visit("/x", "User-Agent", firefox, "X-Forwarded-For", british, "Referer", "http://"+british+"/")
		}
		s.stop()
		stored, _ := os.ReadFile(filepath.Join(s.place.Data, "shortlist.db")) // the batch is there, not yet aggregated
		for _, form := range [][]byte{[]byte(british), netip.MustParseAddr(british).AsSlice()} {
			testkit.Same(t, "the address is stored", bytes.Contains(append(stored, s.log.Bytes()...), form), false)
		}
		testkit.Same(t, "clicks", s.restart().stats("x", 20, client.StatsQuery{}).Clicks, 20)
	})
}

func TestBadQueriesForStatisticsAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	for query, cause := range map[string]string{
		"tz=Mars/Olympus": "tz:", "from=yesterday": "from:", "to=2030-13-01": "to:",
		"from=1066-01-01":               "from: must be between",
		"from=2030-06-02&to=2030-06-01": "from: must be before", "interval=week": "interval:",
		"interval=hour&from=2020-01-01": "interval: gives more",
		"country=Germany":               "country:", "referrer=https://a.example/": "referrer:",
		"browser=Netscape": "browser:",
		"system=BeOS":      "system:",
		"device=phone":     "not one of other, desktop, mobile, tablet", "format=xml": "format:", "city=x": "city:",
		"country=US&country=DE": "country: can be given only once",
	} {
		refused(t, s.api(http.MethodGet, "/stats?"+query, ""), 422, cause)
	}
	refused(t, s.api(http.MethodGet, "/links/none/stats", ""), 404, "no such link")
	testkit.Contains(t, s.api(http.MethodGet, "/stats?from=2030-06-01T10:07:00+05:45&tz=Asia/Kathmandu", "").body,
		`"from":"2030-06-01T10:00:00+05:45"`)
}
