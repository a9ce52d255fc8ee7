package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) visitFrom(address, path string) reply {
	return s.visit(path, "User-Agent", firefox, "X-Forwarded-For", address)
}

func TestALinksStatisticsStartAfresh(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		editor := s.team("sales").add(amy, "editor")
		editor.shorten(client.NewLink{URL: example, Alias: "kept"})
		editor.must("POST /links?workspace=sales", `{"url": "https://example.com/", "alias": "flyer", "max_clicks": 100,
			"track_conversions": true, "rules": [{"devices": ["desktop"], "url": "https://example.com/desk"}]}`)
		s.visit("/kept", "User-Agent", firefox)
		s.visit("/flyer", "User-Agent", firefox)
		landing, err := url.Parse(s.visit("/flyer", "User-Agent", firefox).header.Get("Location"))
		testkit.OK(t, err)
		editor.must("POST /conversions?workspace=sales",
			`{"click_id": "`+landing.Query().Get("sl_id")+`", "id": "1", "event": "sale"}`)
		editor.awaitTotals(3, "flyer", "kept")
		testkit.Contains(t, editor.must("GET /links/flyer/stats", "").body, `"sale"`)

		s.visit("/flyer", "User-Agent", firefox) // which is still on its way
		testkit.OK(t, editor.ResetStats(t.Context(), client.LinkRef{Code: "flyer"}))
		editor.awaitTotals(1, "kept")
		s.clock.Advance(time.Second)
		s.visit("/flyer", "User-Agent", firefox)
		editor.awaitTotals(2, "kept", "flyer")
		s.in("all").awaitTotals(2, "kept", "flyer")

		testkit.Same(t, "the arms", editor.stats("flyer", 1, client.StatsQuery{}).Destinations,
			[]client.Share{{Value: "https://example.com/desk", Clicks: 1}})
		for _, path := range []string{"/links/flyer/stats", "/stats?workspace=sales"} {
			testkit.Same(t, path+" has the sale", strings.Contains(editor.must("GET "+path, "").body, `"sale"`), false)
		}
		testkit.Contains(t, editor.must("GET /links/flyer", "").body, `"clicks":1,`, `"clicks_left":96`)
		testkit.Same(t, "raw clicks", strings.Count(editor.must("GET /clicks?workspace=sales", "").body, `"flyer"`), 4)
		testkit.Contains(t, s.must("GET /audit?limit=1", "").body, "link.reset_stats", "/flyer")
	})
}

func TestAWorkspaceLeavesOutItsOwnClicks(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		sales := s.team("sales")
		owner := sales.add(amy, "owner")
		personal := owner.in("")
		before := owner.shorten(client.NewLink{URL: example, Alias: "ours"})
		personal.shorten(client.NewLink{URL: example, Alias: "mine"})
		stored, err := owner.SetExcludedNetworks(t.Context(),
			"203.0.113.77/24", " 2001:DB8::/32", "::ffff:198.51.100.7", "203.0.113.0/24")
		testkit.OK(t, err)
		testkit.Same(t, "stored", stored.Networks, []string{"203.0.113.0/24", "2001:db8::/32", "198.51.100.7/32"})

		s = s.restart("--default-ttl", "30d")
		owner, personal = s.as(owner.key).in("sales"), s.as(owner.key)
		s.clock.Advance(20 * duration.Day)
		for _, address := range []string{"203.0.113.9", "2001:db8::1", "198.51.100.7"} {
			leadsTo(t, s.visitFrom(address, "/ours"), example)
			s.visitFrom(address, "/mine")
		}
		personal.awaitTotals(3, "mine")
		after := decode[client.Link](t, owner.must("GET /links/ours", ""), 200)
		testkit.Same(t, "counted, and renewed", []any{after.Clicks, after.ExpiresAt.After(*before.ExpiresAt)},
			[]any{int64(0), true})
		s.visitFrom("198.51.100.8", "/ours")
		owner.awaitTotals(1, "ours")
		testkit.Same(t, "raw clicks", strings.Count(owner.must("GET /clicks?workspace=sales", "").body, `"ours"`), 1)

		_, err = owner.SetExcludedNetworks(t.Context())
		testkit.OK(t, err)
		s.visitFrom("203.0.113.9", "/ours")
		owner.awaitTotals(2, "ours")

		personal.must("PUT /excluded-networks", `{"networks": ["203.0.113.9"]}`)
		sales.server = s
		sales.add(zed, "owner")
		s.must("DELETE /users/"+amy+"?transfer_to="+zed, "")
		testkit.Eventually(t, "the user's networks are deleted", func() bool {
			return s.place.Count(t, "excluded_networks") == 0
		})
	}, "--default-ttl", "30d")
}

func TestExcludedNetworksReachAnotherNode(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.Postgres(t))
	other := startAt(t, s.clock, s.place)
	s.must("POST /links", `{"url": "https://example.com/", "alias": "shop", "track_conversions": true}`)
	s.must("PUT /excluded-networks", `{"networks": ["203.0.113.9"]}`)
	orders := 0
	testkit.Eventually(t, "the other node leaves the click out", func() bool {
		_, token, _ := strings.Cut(other.visitFrom("203.0.113.9", "/shop").header.Get("Location"), "sl_id=")
		orders++
		order := fmt.Sprintf(`{"click_id": %q, "id": "%d", "event": "sale"}`, token, orders)
		return strings.Contains(s.must("POST /conversions", order).body, "excluded")
	})
}

func TestBadNetworksAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.must("PUT /excluded-networks", `{"networks": ["203.0.113.9"]}`)
	for body, cause := range map[string]string{
		`{"networks": ["10.0.0.1", "office"]}`:                        "office",
		`{"networks": ["10.0.0.0/33"]}`:                               "is not an address",
		`{"networks": ["::ffff:0:0/96"]}`:                             "everybody",
		`{"networks": [` + strings.Repeat(`"::1", `, 256) + `"::1"]}`: "at most 256",
		`{}`: "networks",
	} {
		refused(t, s.api(http.MethodPut, "/excluded-networks", body), 422, cause)
	}
	refused(t, s.api(http.MethodPut, "/excluded-networks?workspace=all", `{"networks": []}`), 422, "name one workspace")
	testkit.Contains(t, s.must("GET /excluded-networks", "").body, `["203.0.113.9/32"]`)
}

func TestThePageOfNetworksOffersTheViewersAddress(t *testing.T) {
	t.Parallel()
	const path = "/-/excluded-networks"
	v := start(t, enginetest.SQLite(t)).viewer(amy, "member")
	opened := v.see(path)
	testkit.Contains(t, opened.body, `name="networks" value="127.0.0.1/32"`)
	save := func(fields ...string) reply {
		return v.post(path, append(fields, "do", "edit", "version", opened.form("edit").Get("version"))...)
	}
	testkit.Contains(t, save("networks", "10.0.0.0/8\r\noffice").body, "is not an address", "10.0.0.0/8, office")
	testkit.Same(t, "adding it", save("networks", "10.0.0.0/8\r\n::1", "networks", "127.0.0.1/32").status, 303)
	testkit.Contains(t, v.see(path).body, "10.0.0.0/8, ::1/128, 127.0.0.1/32", "are left out")
	testkit.Contains(t, save("networks", "192.0.2.1").body, "someone else has changed this")
}
