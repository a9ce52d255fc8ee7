package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestOnlyTheListedOriginsMayCallTheAPI(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), "--cors-origins=HTTPS://App.example.com:443/, https://*.preview.example.com")
	s.board(client.NewBoard{Name: "open", Public: true})
	allowed := func(origin, method, path string) string {
		r := s.send(method, path, "", "Origin", origin, "Access-Control-Request-Method", http.MethodPatch)
		testkit.Same(t, "cookies allowed", r.header.Get("Access-Control-Allow-Credentials"), "")
		return r.header.Get("Access-Control-Allow-Origin")
	}
	for origin, listed := range map[string]bool{
		"https://app.example.com": true, "https://pr-7.preview.example.com": true,
		"http://app.example.com": false, "https://app.example.com:8443": false, "https://app.example.com.test": false,
		"https://notpreview.example.com": false, "null": false,
	} {
		want := map[bool]string{true: origin}[listed]
		testkit.Same(t, origin+", asking first", allowed(origin, http.MethodOptions, "/api/v1/links/a"), want)
		testkit.Same(t, origin+", without a key", allowed(origin, http.MethodGet, "/api/v1/links"), want)
		testkit.Same(t, origin+", on a page", allowed(origin, http.MethodGet, "/-/sign-in"), "")
		testkit.Same(t, origin+", on a public board", allowed(origin, http.MethodGet, "/api/v1/boards/open/top"), "*")
	}
	testkit.Same(t, "asking first about a public board",
		allowed("https://other.example", http.MethodOptions, "/api/v1/boards/open/lookup"), "*")
}

func TestAnOriginIsOnlyASchemeAHostAndAPort(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"app.example.com", "https://example.com/app", "https://*example.com", "null"} {
		_, err := kong.Must(&app.Config{}).Parse([]string{"--cors-origins=" + text})
		if !strings.Contains(fmt.Sprint(err), fmt.Sprintf("--cors-origins: %q is not an origin", text)) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAPageOfAListedOriginCallsTheAPI(t *testing.T) {
	t.Parallel()
	site := func() string {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, "<!doctype html><title>A site</title>")
		}))
		t.Cleanup(site.Close)
		return site.URL
	}
	listed, other := site(), site()
	s := start(t, enginetest.SQLite(t), "--cors-origins="+listed)
	b := s.browse()
	b.allowFailedRequests()
	b.policyMayBlock.Store(true)
	create := func(from, alias string) string {
		b.url = from
		b.open("/")
		return evaluate[string](b, `fetch(%q, {
			method: "POST", body: JSON.stringify({url: "https://example.com/", alias: %q}),
			headers: {Authorization: %q, "Content-Type": "application/json", "Idempotency-Key": crypto.randomUUID()},
		}).then(async r => [r.status, (await r.json()).code, r.headers.get("X-Content-Type-Options")].join(" "), String)`,
			s.url+"/api/v1/links", alias, "Bearer "+adminKey)
	}
	testkit.Same(t, "from the listed origin", create(listed, "made"), "201 made nosniff")
	testkit.Same(t, "an error", create(listed, "made"), "409 alias_taken nosniff")
	testkit.Same(t, "from another origin", create(other, "refused"), "TypeError: Failed to fetch")
	testkit.Same(t, "its link", s.visit("/refused").status, http.StatusNotFound)
}
