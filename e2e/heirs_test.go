package e2e

import (
	"fmt"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

func TestAnHeirsOverviewGetsTheClicks(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const third = "third@example.com"
		users := map[string]*server{}
		for _, email := range []string{amy, zed, third, "loner@example.com"} {
			users[email] = s.member(client.NewUser{Email: email})
			users[email].shorten(client.NewLink{URL: example, Alias: email[:3]})
		}
		click := func(code string, n int) {
			for i := range n { // from so many sites that the roll-up turns pages
				s.visit("/"+code, "User-Agent", firefox, "Referer", fmt.Sprint("https://site", i, ".example"))
			}
		}
		for round := range int64(3) {
			click("lon", 110)
			click("amy", 110)
			s.stats("amy", 110*(round+1), client.StatsQuery{})
			s.clock.Advance(time.Hour)
		}
		click("zed", 5)
		click("amy", 7) // which are still on their way
		s.must("DELETE /users/"+amy+"?transfer_to="+zed, "")
		s.must("DELETE /users/"+zed+"?transfer_to="+third, "") // who has had no click yet
		s.must("DELETE /links/lon?erase=true", "")
		s.must("DELETE /users/loner@example.com", "")

		heir := users[third]
		testkit.Eventually(t, "only the heir has statistics", func() bool {
			return decode[client.Stats](t, heir.must("GET /stats", ""), 200).Clicks == 342 &&
				s.place.CountEither(t, "click_heads WHERE subject < 0", "heads WHERE subject < 0") == 1 &&
				s.place.Count(t, "click_leaders WHERE owner > 0") == 1
		})
		click("thi", 1)
		testkit.Eventually(t, "the heir's own click is added", func() bool {
			stats := decode[client.Stats](t, heir.must("GET /stats", ""), 200)
			return stats.Clicks == 343 && *stats.Visitors == 1 && stats.Referrers[0].Clicks == 6
		})
		testkit.Contains(t, heir.must("GET /trending", "").body, `"rank":1,"clicks":337`, `"rank":2,"clicks":5`)
	})
}
