package app_test

import (
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/engine/enginetest"
	"shortlist/internal/testkit"
)

func TestBadRequestsAreRefusedByName(t *testing.T) {
	s := start(t, enginetest.SQLite(t), "--max-alias-length=8")
	s.shorten(client.NewLink{URL: example, Alias: "here"})
	before := s.api(http.MethodGet, "/links", "").body
	with := func(fields string) string { return `{"url": "example.com", ` + fields + `}` }

	for _, c := range []struct {
		request, body string
		status        int
		cause         string
	}{
		{"POST /links", ``, 400, "body is required"},
		{"POST /links", `url=example.com`, 400, "body: cannot be read as JSON"},
		{"POST /links", `{"url": "example.com"} {}`, 400, "body: cannot be read as JSON"},
		{"POST /links", "{\"url\": \"example.com/\xe9\"}", 400, "not UTF-8"},
		{"POST /links", with(`"tags": ` + strings.Repeat("[", 100_000)), 400, "nested more than 16"},
		{"POST /links", with(`"title": "` + strings.Repeat("x", 8<<20) + `"`), 413, "1048576"},
		{"POST /links", `{}`, 422, "url: is required"},
		{"POST /links", `{"URL": "example.com"}`, 422, "URL: is not a field"},
		{"POST /links", `{"url": "https://sho.rt/here"}`, 422, "url: is one of this server's own"},
		{"POST /links", with(`"password": "x"`), 422, "password: is not a field"},
		{"POST /links", with(`"alias": "HERE"`), 409, `alias: "HERE" is taken`},
		{"POST /links", with(`"alias": "123456789"`), 422, "alias: has 9 characters; the limit is 8"},
		{"POST /links", with(`"alias": ".."`), 422, "alias"},
		{"POST /links", with(`"alias": "a", "long_code": true`), 422, "long_code"},
		{"POST /links", with(`"domain": "b.example"`), 422, "the domains are sho.rt"},
		{"POST /links", with(`"title": "a\u0000"`), 422, "title"},
		{"POST /links", with(`"title": "` + strings.Repeat("é", 1001) + `"`), 422, "title: has 1001 characters"},
		{"POST /links", with(`"tags": [" "]`), 422, "tags: has an empty tag"},
		{"POST /links", with(`"tags": ["x"` + strings.Repeat(`, "x"`, 50) + `]`), 422, "tags: has 51 tags"},
		{"POST /links", with(`"redirect_status": 303`), 422, "redirect_status"},
		{"POST /links", with(`"expires_at": "tomorrow"`), 422, "expires_at"},
		{"POST /links", with(`"expires_at": "2030-06-01T12:00:00Z"`), 422, "expires_at: is in the past"},
		{"POST /links", with(`"expires_at": "9999-12-31T23:59:59-10:00"`), 422, "expires_at: must be between"},
		{"POST /links", with(`"expires_in": "soon"`), 422, "expires_in"},
		{"POST /links", with(`"expires_in": "0"`), 422, "set expires_at to null"},
		{"POST /links", with(`"expires_in": "1d", "expires_at": null`), 422, "together"},
		{"POST /links", with(`"expires_in": "1d", "starts_at": "2031-01-01T00:00:00Z"`), 422, "starts_at: must be before"},
		{"POST /links/batch", `[]`, 422, "links: is required"},
		{"POST /links/batch", `{"links": null}`, 422, "links: is required"},
		{"POST /links/batch", `{"links": [`, 400, "body: cannot be read as JSON"},
		{"POST /links/batch", `{"links": [{"url": "example.com"}], "more": 1}`, 422, "more: is not a field"},
		{"POST /links/batch", `{"links": [` + strings.Repeat(`{"url": "example.com"}, `, 1000) + `{}]}`, 422, "limit of 1000"},
		{"PATCH /links/here", `{"code": "there"}`, 422, "code: is not a field"},
		{"PATCH /links/here", `{"url": null}`, 422, "url: is required"},
		{"PATCH /links/here", `{"title": "kept out", "url": "data:,"}`, 422, "url"},
		{"PATCH /links/here", `{"expires_at": "2003-06-01T12:00:00Z"}`, 422, "removed at once"},
		{"PATCH /links/here", `{"expires_at": "0001-01-01T00:00:00Z"}`, 422, "expires_at"},
		{"POST /links", with(`"expires_at": "0001-01-01T00:00:00Z"`), 422, "expires_at: must be between"},
		{"POST /links", with(`"expires_at": "2031-01-01T00:00:00+24:00"`), 422, "out of range"},
		{"POST /links", with(`"redirect_status": 301.0`), 422, "redirect_status cannot be the number 301.0"},
		{"GET ", ``, 404, "no such route"},
		{"PATCH /links/there", `{}`, 404, "no such link"},
		{"DELETE /links/%00", ``, 404, "no such link"},
		{"GET /links/%zz", ``, 400, "escape"},
		{"GET /links/here/qr?format=gif", ``, 422, "format"},
		{"GET /links/here/qr?size=100000", ``, 422, "size"},
		{"GET /links?limit=0", ``, 422, "limit"},
		{"GET /links?cursor=x", ``, 422, "cursor"},
		{"GET /links?state=gone", ``, 422, "state"},
		{"GET /links?q=%ff", ``, 422, "q"},
		{"GET /links?q=100%", ``, 400, "query"},
		{"GET /links?tags=x", ``, 422, "tags: unknown query parameter"},
		{"PUT /links/here", ``, 405, "GET, PATCH, DELETE"},
		{"GET /nothing", ``, 404, "no such route"},
	} {
		t.Run(c.request, func(t *testing.T) {
			method, path, _ := strings.Cut(c.request, " ")
			refused(t, s.api(method, path, c.body, "Idempotency-Key", "key"), c.status, c.cause)
		})
	}
	testkit.Same(t, "the links afterwards", s.api(http.MethodGet, "/links", "").body, before)
}

func TestEveryDescribedRouteNeedsAKey(t *testing.T) {
	s := start(t, enginetest.SQLite(t))
	description := decode[struct {
		OpenAPI string
		Paths   map[string]map[string]any
	}](t, s.visit("/api/v1/openapi.json"), 200)
	testkit.Contains(t, description.OpenAPI, "3.1")
	if description.Paths["/api/v1/links/{code}"]["patch"] == nil {
		t.Fatalf("the description has only %v", description.Paths)
	}
	for path, operations := range description.Paths {
		for method := range operations {
			for header, cause := range map[string]string{"": "Authorization: Bearer", "Basic " + adminKey: "Authorization: Bearer", "Bearer x": "not known"} { // there is no public board
				r := s.send(strings.ToUpper(method), strings.NewReplacer("{", "", "}", "").Replace(path), "{}", "Authorization", header)
				refused(t, r, 401, cause)
				testkit.Same(t, "the challenge", r.header.Get("WWW-Authenticate"), "Bearer")
			}
		}
	}
}
