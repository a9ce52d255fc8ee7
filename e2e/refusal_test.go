package e2e

import (
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestBadRequestsAreRefusedByName(t *testing.T) {
	t.Parallel()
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
		{"POST /links", with(`"secret": "x"`), 422, "secret: is not a field"},
		{"POST /links", with(`"password": ""`), 422, "password"},
		{"POST /links", with(`"password": "` + strings.Repeat("x", 1025) + `"`), 422, "password: is longer"},
		{"POST /links", with(`"max_clicks": 0`), 422, "max_clicks"},
		{
			"POST /links", with(`"allow": {"users": ["none@example.com"]}`), 422,
			`allow.users: "none@example.com" has no account`,
		},
		{"POST /links", with(`"visibility": "public", "allow": {"groups": ["a"]}`), 422, "allow: is only for"},
		{"POST /links", with(`"rules": [{"countries": ["DE"]}]`), 422, "rules[0].url: is required"},
		{"POST /links", with(`"rules": [{"url": "javascript:x"}]`), 422, "rules[0].url: has the scheme"},
		{"POST /links", with(`"rules": [{"url": "https://sho.rt/here"}]`), 422, "rules[0].url: is one of"},
		{"POST /links", with(`"rules": [{"url": "a.example", "countries": ["Germany"]}]`), 422, "rules[0].countries"},
		{"POST /links", with(`"rules": [{"url": "a.example", "systems": ["BeOS"]}]`), 422, "one of Other, Windows"},
		{"POST /links", with(`"rules": [{"url": "a.example", "languages": ["es,fr"]}]`), 422, "rules[0].languages"},
		{
			"POST /links", with(`"rules": [{"url": "a.example", "percent": 60}, {"url": "b.example", "percent": 41}]`), 422,
			"rules[1].percent",
		},
		{"POST /links", with(`"rules": [{"url": "a.example", "percent": 0}]`), 422, "rules[0].percent"},
		{"PATCH /links/here", `{"visibility": null, "allow": {"people": []}}`, 422, "allow.people: is not a field"},
		{"POST /links", with(`"rules": [{"url": "a.example", "countries": []}]`), 422, "rules[0]: has no condition"},
		{"POST /links", with(`"rules": [{"url": "a.example"}]`), 422, "rules[0]: has no condition"},
		{"POST /blocklist", `{"domains": ["spammer@mail.example"]}`, 422, "not a domain"},
		{"POST /users", `{"email": "Name <a@example.com>"}`, 422, "email"},
		{"POST /users", `{"email": "a@example.com", "password": "short"}`, 422, "password: must have at least 8"},
		{"POST /users", `{"email": "a@example.com", "groups": [" "]}`, 422, "groups: has an empty name"},
		{"GET /users/%00", ``, 404, "no such user"},
		{"GET /users?cursor=AA", ``, 422, "cursor"},
		{"PATCH /users/1", `{"role": "member"}`, 409, "the first account"},
		{"DELETE /users/1", ``, 409, "the first account"},
		{"POST /keys", `{"scopes": ["links"]}`, 422, "scopes[0]"},
		{"POST /keys", `{"user": "none@example.com"}`, 422, "user: "},
		{"POST /keys", `{"expires_at": "2030-06-01T12:00:00Z"}`, 422, "expires_at: must be in the future"},
		{"POST /keys", `{"quota": {"creates": -1}}`, 422, "quota.creates"},
		{"POST /keys", `{"quota": {"creates": 1, "per": "0"}}`, 422, "quota.per"},
		{"POST /keys", `{"quota": {"per": "1h"}}`, 422, "quota.per: needs"},
		{"POST /blocklist", `{"domains": ["example.com", "a b"]}`, 422, `domains: "a b"`},
		{"POST /blocklist", `{"domains": ["example.com/user"]}`, 422, "has a path"},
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
		{
			"POST /links/batch", `{"links": [` + strings.Repeat(`{"url": "example.com"}, `, 1000) + `{}]}`, 422, "limit of 1000",
		},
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
	testkit.Same(t, "the audit log", s.api(http.MethodGet, "/audit", "").body, `{"items":[],"next_cursor":null}`+"\n")
	testkit.Same(t, "the links afterwards", s.api(http.MethodGet, "/links", "").body, before)
}
