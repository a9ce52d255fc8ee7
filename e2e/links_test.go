package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

func TestALinkFromCreationToEdit(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		want := map[string]any{
			"code": "Docs", "domain": "sho.rt", "short_url": "https://sho.rt/Docs", "url": "https://example.com/ü",
			"title": "<b>Docs</b>",
			"tags":  []any{"Team", "b"}, "state": "active", "created_at": "2030-06-01T12:00:00Z",
			"starts_at":  "2030-01-01T00:00:00Z",
			"expires_at": "2030-06-08T12:00:00Z", "renews": false, "redirect_status": 301.0, "forward_query": true,
			"forward_path": false, "template": false, "query_precedence": "both", "expired_url": "", "preview": nil,
			"track_conversions": false,
			"disabled":          false, "clicks": 0.0, "bots": 0.0, "imported_clicks": 0.0,
			"owner_id": 1.0, "key_id": 1.0, "visibility": "public", "allow": map[string]any{"users": []any{}, "groups": []any{}},
			"has_password": false, "max_clicks": nil, "clicks_left": nil, "rules": []any{},
			"workspace": "personal", "made_by": nil,
		}
		created := s.api(http.MethodPost, "/links", `{"url": " example.com/ü ", "alias": "Docs",
			"title": "<b>Docs</b>", "tags": ["Team", " team", "b"],
			"starts_at": "2030-01-01T01:00:00+01:00", "expires_in": "7d", "redirect_status": 301, "forward_query": true}`)
		testkit.Same(t, "created", decode[map[string]any](t, created, 201), want)
		testkit.Same(t, "read", s.api(http.MethodGet, "/links/docs", "").body, created.body)
		testkit.Same(t, "an empty patch", s.api(http.MethodPatch, "/links/docs", "{}").body, created.body)

		patched := s.api(http.MethodPatch, "/links/docs",
			`{"url": "https://example.org/", "title": null, "tags": null, "starts_at": null, "redirect_status": null}`,
			"Content-Type", "application/merge-patch+json")
		want["url"], want["title"], want["tags"] = "https://example.org/", "", []any{}
		want["starts_at"], want["redirect_status"] = nil, 302.0
		testkit.Same(t, "patched", decode[map[string]any](t, patched, 200), want)
		leadsTo(t, s.visit("/Docs"), "https://example.org/")
	})
}

func TestCodesAndReuse(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		code := func(link client.NewLink) string {
			link.URL = example
			return s.shorten(link).Code
		}
		first, second := code(client.NewLink{}), code(client.NewLink{ExpiresIn: "1h"})
		if short := regexp.MustCompile(`^[0-9A-Za-z]{7}$`); first == second || !short.MatchString(first) {
			t.Fatalf("the same URL twice gave %q and %q", first, second)
		}
		testkit.Same(t, "reuse takes the newest", code(client.NewLink{Reuse: true}), second)
		s.clock.Advance(time.Hour)
		testkit.Same(t, "reuse passes over an expired link", code(client.NewLink{Reuse: true}), first)

		long := code(client.NewLink{Reuse: true, LongCode: true})
		testkit.Same(t, "a long code's length", len(long), 22)
		testkit.Same(t, "reuse of a long code", code(client.NewLink{Reuse: true, LongCode: true}), long)
		for range 2 {
			testkit.Same(t, "reuse with an alias", code(client.NewLink{Reuse: true, Alias: "mine"}), "mine")
		}
		if near := s.shorten(client.NewLink{URL: example + "?", Reuse: true}); near.URL != example+"?" {
			t.Errorf("reuse gave a link to %s", near.URL)
		}
	})
}

func TestFiftyRequestsForOneAlias(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		statuses := testkit.Race(50, func(i int) int {
			return s.api(http.MethodPost, "/links",
				fmt.Sprintf(`{"url": "example.com/%d", "alias": %q}`, i, []string{"hot", "HOT"}[i%2])).status
		})
		testkit.Same(t, "the statuses", statuses, map[int]int{201: 1, 409: 49})
	})
}

func TestABadLinkInABatchFailsAlone(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		r := s.api(http.MethodPost, "/links/batch", `{"links": [
			{"url": "example.com/0", "alias": "one"}, {"url": "javascript:x"}, {"url": "example.com/2", "alias": "ONE"},
			{"url": "example.com/3", "colour": "red"}, {"url": 4}, null,
			{"url": "example.com/0", "reuse": true}, {"url": "example.com/7", "alias": "two"}]}`)
		var got []string
		for _, result := range decode[client.LinkResults](t, r, 200).Results {
			if result.Error != nil {
				got = append(got, fmt.Sprint(result.Error.Status, " ", result.Error.Errors[0].Field))
			} else {
				got = append(got, result.Link.Code)
			}
		}
		testkit.Same(t, "the results", got,
			[]string{"one", "422 url", "409 alias", "422 colour", "422 url", "422 link", "one", "two"})
		leadsTo(t, s.visit("/two"), example+"7")
		testkit.Same(t, "an empty batch", s.api(http.MethodPost, "/links/batch", `{"links": []}`).body, `{"results":[]}`+"\n")
	})
}

func TestARepeatedRequestTakesEffectOnce(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		one := `{"url": "example.com", "expires_in": "1m"}`
		batch := `{"links": [{"url": "example.com", "alias": "a"}, {"url": ""}]}`
		refused(t, s.api(http.MethodPost, "/links", `{"url": "nonsense"}`, "Idempotency-Key", "one"), 422, "url")
		send := func() []any {
			a, b := s.api(http.MethodPost, "/links", one, "Idempotency-Key", "one"), s.api(http.MethodPost, "/links/batch",
				batch, "Idempotency-Key", "batch")
			testkit.Same(t, "the statuses", []int{a.status, b.status}, []int{201, 200})
			return []any{a.body, b.body}
		}
		first := send()
		s.clock.Advance(time.Hour)
		s = s.restart()
		testkit.Same(t, "the repeats", send(), first)
		refused(t, s.api(http.MethodPost, "/links", `{"url": "example.org"}`, "Idempotency-Key", "one"), 422,
			"Idempotency-Key: was used before")
		testkit.Same(t, "links", len(decode[client.LinkPage](t, s.api(http.MethodGet, "/links", ""), 200).Items), 2)
	})
}

func TestListing(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		testkit.Same(t, "an empty list", s.api(http.MethodGet, "/links", "").body, `{"items":[],"next_cursor":null}`+"\n")
		var links []client.NewLink
		var newestFirst []string
		for i := range 1000 {
			links = append(links, client.NewLink{URL: example, Alias: fmt.Sprint("n", i)})
			newestFirst = slices.Insert(newestFirst, 0, links[i].Alias)
		}
		links[1].Title, links[1].Tags = "Große Straße", []string{"a,b", "Red"}
		links[2].URL, links[2].Tags, links[2].Disabled = example+"Strasse", []string{"red"}, true
		_, err := s.CreateLinks(t.Context(), links)
		testkit.OK(t, err)

		for _, c := range []struct {
			query client.LinkQuery
			want  []string
		}{
			{client.LinkQuery{Limit: 250}, newestFirst},
			{client.LinkQuery{Search: "STRASSE"}, []string{"n2", "n1"}},
			{client.LinkQuery{Search: "straße große"}, []string{"n1"}},
			{client.LinkQuery{Search: "https://sho.rt/n999"}, []string{"n999"}},
			{client.LinkQuery{Search: "%"}, nil},
			{client.LinkQuery{Tags: []string{"RED"}, Limit: 1}, []string{"n2", "n1"}},
			{client.LinkQuery{Tags: []string{"red", "a,b"}}, []string{"n1"}},
			{client.LinkQuery{State: "disabled"}, []string{"n2"}},
		} {
			if q := c.query; !s.canSearch() && (q.Search+q.State != "" || len(q.Tags) > 1) {
				continue
			}
			var got []string
			for link, err := range s.AllLinks(t.Context(), c.query) {
				testkit.OK(t, err)
				got = append(got, link.Code)
			}
			testkit.Same(t, fmt.Sprintf("%+v", c.query), got, c.want)
		}
	})
}
