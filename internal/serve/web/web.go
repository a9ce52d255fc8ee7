// Package web serves the server's own pages and probes.
package web

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"shortlist/internal/account"
	"shortlist/internal/fault"
	"shortlist/internal/link"
	"shortlist/internal/serve/page"
	"shortlist/internal/serve/protocol"
)

const description = "../api/v1/openapi.json"

// Config is what the pages and probes work with.
type Config struct {
	Accounts *account.Service
	Links    *link.Service
	Proxies  protocol.Proxies
	Log      *slog.Logger

	Metrics http.Handler
	// MetricsKey opens the metrics, and nothing else. It needs no store.
	MetricsKey    string
	PublicMetrics bool

	Ping     func(context.Context) error // of the store
	Draining func() bool
}

// New returns the handler of every path that is neither a link nor the API.
func New(c Config) http.Handler {
	home := page.Page{
		Title:   "Shortlist is running",
		Text:    "Shorten a link with your API key:",
		Literal: ExampleCommand(c.Links.Domains.BaseURL(), "YOUR_KEY"),
		Button:  "API description",
		Href:    description,
		Links:   []page.Link{{Label: "Sign in", Href: "sign-in"}, {Label: "Report a link", Href: "report"}},
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", leadTo("-/"))
	mux.Handle("GET /-/docs", leadTo(description))
	mux.Handle("GET /-/{$}", show(http.StatusOK, home))
	mux.Handle("GET /-/healthz", text("ok\n"))
	mux.HandleFunc("GET /-/readyz", c.ready)
	mux.HandleFunc("GET /-/metrics", c.metrics)
	c.form(mux, "/-/sign-in", c.signIn)
	c.form(mux, "/-/sign-up", c.signUp)
	c.form(mux, account.ResetPath, c.reset)
	c.form(mux, accountPath, c.account)
	c.form(mux, "/-/report", c.report)
	// Crawlers may follow links, so that previews and search ranking work.
	mux.Handle("GET /robots.txt", text("User-agent: *\nDisallow: /-/\nDisallow: /api/v1/\n"))
	mux.HandleFunc("GET /favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	mux.Handle("/", show(http.StatusNotFound, page.Page{Status: http.StatusNotFound, Title: "There is no such page"}))
	return mux
}

// ExampleCommand returns a shell command that shortens a link.
func ExampleCommand(server, key string) string {
	return fmt.Sprintf(`curl %s/api/v1/links -H "Authorization: Bearer %s" -d '{"url": "https://example.com/"}'`, server, key)
}

// ready fails only while the server drains. Without its store a server still
// answers for cached links, so a balancer should go on sending it visits.
func (c *Config) ready(w http.ResponseWriter, r *http.Request) {
	status, report := http.StatusOK, map[string]string{"status": "ready"}
	if c.Draining() {
		status, report["status"] = http.StatusServiceUnavailable, "draining"
	} else if c.Ping(r.Context()) != nil {
		report["status"], report["detail"] = "degraded", "the store is not available; only cached links work"
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(report) // fails only if the client has left
}

func (c *Config) metrics(w http.ResponseWriter, r *http.Request) {
	key := protocol.BearerKey(r.Header.Get("Authorization"))
	if !c.PublicMetrics && (key == "" || subtle.ConstantTimeCompare([]byte(key), []byte(c.MetricsKey)) == 0) {
		caller, err := c.Accounts.Authenticate(r.Context(), key)
		if err = cmp.Or(err, caller.Require(account.Admin)); err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "metrics need an administrator's key, or --metrics-key: "+fault.From(err).Message, protocol.Status(fault.From(err)))
			return
		}
	}
	c.Metrics.ServeHTTP(w, r)
}

func show(status int, p page.Page) http.HandlerFunc {
	html := p.Render()
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range page.Headers {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = w.Write(html)
	}
}

// leadTo keeps its location relative, for a proxy that adds a prefix.
func leadTo(location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(http.StatusFound)
	}
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, body)
	}
}
