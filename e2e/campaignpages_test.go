package e2e

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// startSpringCampaign starts a server with three links that have the tag spring, and one that lacks it. The source with
// the most clicks is not the one that sells most, and one source looks like a formula.
func startSpringCampaign(t *testing.T) *server {
	s := start(t, enginetest.SQLite(t), "--country-header=Country")
	for code, source := range map[string]string{"mail": "newsletter", "post": "=social", "poster": ""} {
		s.must("POST /links", fmt.Sprintf(`{"alias": %q, "tags": ["spring"], "track_conversions": true, "url": %q}`,
			code, "https://shop.example/?utm_campaign=sale&utm_source="+url.QueryEscape(source)))
	}
	s.must("POST /links", `{"alias": "split", "url": "shop.example/a", "title": "=1+1", "track_conversions": true,
		"rules": [{"url": "shop.example/b", "percent": 100, "countries": ["DE"]}]}`)
	visit := func(code, country string, times int) (token string) {
		for range times {
			token = s.clickID("/"+code, "User-Agent", person, "Country", country)
		}
		return token
	}
	convert := func(token, event string, amount int64, currency string) {
		c := client.NewConversion{ClickID: token, Event: event, Amount: amount, Currency: currency}
		c.ID = fmt.Sprint(event, amount)
		testkit.Same(t, "the conversion", s.convert(c), "counted")
	}
	convert(visit("mail", "DE", 2), "sale", 5000, "EUR")
	s.stats("mail", 2, client.StatsQuery{})

	s.clock.Advance(31 * duration.Day)
	s = s.restart("--country-header=Country") // so that it has the new day's salt for visitors from the first click
	convert(visit("mail", "DE", 3), "sale", 12050, "EUR")
	convert(visit("mail", "JP", 1), "sale", 900, "JPY")
	convert(visit("post", "DE", 4), "sale", 1000, "EUR")
	convert(visit("post", "DE", 1), "signup", 0, "")
	visit("poster", "DE", 1)
	visit("split", "JP", 4)
	convert(visit("split", "DE", 2), "sale", 700, "EUR")
	s.stats("split", 6, client.StatsQuery{})
	return s
}

func TestAMarketerFindsTheChannelThatSoldMost(t *testing.T) {
	t.Parallel()
	s := startSpringCampaign(t)
	s.member(client.NewUser{Email: amy, Password: password, Role: "admin"})
	r := s.tour("campaign")
	r.signIn(amy, password)
	shows := func(selector, want string) {
		t.Helper()
		testkit.Same(t, selector, r.text(selector), want)
	}
	const names = "#groups tbody th"

	r.open("/-/tags")
	r.follow(".tags a[href*=stats]")
	shows("h1", "Statistics of spring")
	shows(".figure", "10 1 0 4 40.0% 130.50 EUR 900 JPY")
	testkit.Contains(t, r.text(".totals"), "+400% from 2", "−20% from 50.0%", "+161% from 50.00")
	shows(names, "post shop.example mail shop.example poster shop.example")
	r.follow("#groups a[href*=utm_source]")
	shows(names, "=social newsletter No source")
	r.follow("#groups a[href*='sort=EUR']")
	shows("#groups tbody tr:first-child", "newsletter 4 2 50.0% +141% 120.50 EUR 900 JPY")
	r.check("sources")

	r.follow("#events a[href*=signup]")
	shows("#groups tbody tr:first-child", "=social 5 1 20.0%")
	r.follow(".chip[href]:nth-of-type(2)")
	r.follow("#groups tbody tr:last-child a")
	shows(".chip[href] strong", "spring not set")
	shows(names, "poster shop.example")

	r.open("/-/stats?range=7d&country=JP")
	shows(names, "")
	r.click(".filters summary")
	r.submit("#filter-utm_campaign", "SALE")
	shows(names, "newsletter")
	r.follow("#groups a[href*='group_by=link']")
	r.follow("#groups tbody a")
	shows("h1, .chip strong, .segments [aria-current]", "sho.rt/mail Japan 7 days")
	r.follow(".related a[href*=utm_campaign]")
	shows("h1", "Statistics of sale")

	r.open("/-/stats?group_by=domain")
	r.follow("#groups tbody a")
	testkit.Contains(t, r.text(".filters"), "Domain is sho.rt", "4 links")
	r.open("/-/stats?tag=autumn")
	shows(".empty h2", "No links match")

	r.open("/-/links/split?sort=rate")
	shows("#groups tbody tr", "shop.example/b 2 1 50.0% 7.00 EUR shop.example/a 4 0 0% –")
	r.check("split")

	r.open("/-/domains")
	r.follow(".rows a[href*=stats]")
	testkit.Contains(t, r.text(".totals"), "Clicks 16")
}

func TestEveryTableOfAReportDownloads(t *testing.T) {
	t.Parallel()
	v := startSpringCampaign(t).viewer(amy, "admin")
	files := map[string]string{}
	for _, page := range []string{"/-/stats", "/-/links/split", "/-/stats?tag=spring&group_by=utm_source&sort=EUR"} {
		for _, href := range v.see(page).attributes("href") {
			if !strings.Contains(href, "csv=") {
				continue
			}
			file := v.see(href)
			text, marked := strings.CutPrefix(file.body, "\ufeff")
			rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
			testkit.OK(t, err)
			testkit.Same(t, href, []any{file.status, marked, len(rows) > 1}, []any{200, true, true})
			files[strings.TrimPrefix(file.header.Get("Content-Disposition"), "attachment; filename=")] = text
		}
	}
	const days = "_2030-06-03_2030-07-02.csv"
	for name, want := range map[string]string{
		"spring_by-utm_source" + days: "\nnewsletter,4,2,0.500000,120.50,900,2,1,0.500000,50.00,0\n'=social,5,",
		"spring_total" + days:         ",10,1,0,4,0.400000,130.50,900\n",
		"spring_series" + days:        "\n2030-07-02T00:00:00Z,10,2030-06-02T00:00:00Z,0\n",
		"spring_conversions" + days:   "\nsale,EUR,2,",
		"spring_country" + days:       "\nDE,9\nJP,1\n",
		"spring_report" + days:        "\nrevenue,EUR,130.50\nrevenue,JPY,900\ngroup,newsletter,4\n",
		"statistics_device" + days:    "\ndesktop,16\n",
		"split_by-destination" + days: "\nhttps://shop.example/b,2,1,",
		"trending_day_2030-07-02.csv": "\nhttps://sho.rt/split,'=1+1,6\n",
	} {
		testkit.Contains(t, name+": "+files[name], want)
	}

	for _, bad := range []string{"csv=secrets", "csv=groups", "csv=series&from=soon", "csv=series&country=Narnia"} {
		r := v.see("/-/stats?" + bad)
		testkit.Same(t, bad, []any{r.status, r.header.Get("Content-Disposition")}, []any{422, ""})
	}
	refused := v.see("/-/stats?tag=spring&country=Narnia")
	testkit.Same(t, "a bad filter", refused.status, 422)
	testkit.Contains(t, refused.body, "two-letter code", `<a class="chip" href="/-/stats?tag=spring">`)
}

func TestAPageShowsTheFourCommonestCurrenciesAndItsFilesAll(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.must("POST /links", `{"alias": "shop", "url": "shop.example", "track_conversions": true}`)
	token := v.clickID("/shop", "User-Agent", person)
	for i, currency := range []string{"CHF", "EUR", "JPY", "KWD", "SEK", "USD", "USD"} {
		sale := client.NewConversion{ClickID: token, ID: fmt.Sprint(i), Event: "sale", Amount: 1250, Currency: currency}
		testkit.Same(t, "the conversion", v.convert(sale), "counted")
	}
	page := v.see("/-/links/shop").body
	testkit.Contains(t, page, "25.00 USD", "12.50 CHF", "12.50 EUR", "1,250 JPY", "revenue in 2 more currencies")
	testkit.Same(t, "columns of revenue", strings.Count(page, "Revenue, "), 4)
	testkit.Contains(t, v.see("/-/links/shop?csv=total").body, ",12.50,12.50,1250,1.250,12.50,25.00\n")
}
