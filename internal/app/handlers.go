package app

import (
	"context"
	"net/http"
	"strings"

	"shortlist/internal/demo"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/api"
	"shortlist/internal/server/dashboard"
	"shortlist/internal/server/health"
	"shortlist/internal/server/httpserver"
	"shortlist/internal/server/public"
	"shortlist/internal/server/redirect"
	"shortlist/internal/server/requester"
	"shortlist/internal/server/yourls"
)

// wireServer builds the HTTP handlers, and the server that has them.
func (a *App) wireServer(ctx context.Context, proxies requester.Proxies) {
	c, links := &a.config, a.links
	var serving context.Context
	serving, a.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	metrics := a.newMetrics()
	metrics.Pools(a.shares.Visitors, a.shares.Reports)
	metrics.Pools(append(a.pools.All(), a.imports.Slots, a.accounts.Passwords.Hashers)...)
	metrics.Pools(links.Images.Decoders, links.Images.Reads)
	if a.provider != nil {
		metrics.Pools(a.provider.Calls)
	}

	apiHandler, description := api.New(api.Services{
		Accounts: a.accounts, Handovers: a.handovers, Links: links, Blocklist: a.blocklist, AbuseReports: a.abuseReports,
		SecondFactors: a.factors, Domains: a.domains, BulkChanges: a.bulkChanges, Imports: a.imports, UTM: a.presets,
		Statistics: a.reports, RawClicks: a.rawClicks, Conversions: a.conversions, Shares: a.shares,
		Boards: a.boards, Rebuilds: a.rebuilds, Jobs: a.jobs, Mail: a.mail, Webhooks: a.webhooks,
		Streams: &a.streams, Pools: a.pools, Proxies: proxies, Serving: serving,
	}, a.log)

	pages := http.NewServeMux()
	health.Register(pages, health.Config{
		Accounts: a.accounts, Proxies: proxies, Probes: a.probes, Draining: a.draining.Load, Metrics: metrics.Handler(),
		MetricsKey: strings.TrimSpace(c.MetricsKey), PublicMetrics: c.PublicMetrics,
	})
	publicPages := public.Config{
		Accounts: a.accounts, Links: links, AbuseReports: a.abuseReports, Proxies: proxies, Log: a.log,
		SecondFactors: a.factors,
		Provider:      a.provider,
		Languages:     a.languages,
		AppFile:       a.domains.AppFile,
	}
	if c.Sample {
		publicPages.Sample = &public.Credentials{Email: demo.Email, Password: demo.Password}
	}
	if c.hasRole(roleAPI) {
		publicPages.Home = dashboard.Home(links.AnonymousLimit > 0)
	}
	public.Register(pages, publicPages)
	if c.hasRole(roleAPI) {
		dashboard.Register(pages, dashboard.Config{
			Accounts: a.accounts, Handovers: a.handovers, Links: links, Blocklist: a.blocklist, AbuseReports: a.abuseReports,
			SecondFactors: a.factors, Domains: a.domains, BulkChanges: a.bulkChanges, Imports: a.imports, UTM: a.presets,
			Statistics: a.reports, RawClicks: a.rawClicks, Shares: a.shares,
			Boards: a.boards, Jobs: a.jobs, Mail: a.mail, Webhooks: a.webhooks,
			API: description, Pools: a.pools, Proxies: proxies, Log: a.log, Serving: serving,
			Sample: c.Sample, BuiltInCountries: c.GeoIP == "",
		})
		pages.Handle(yourls.Path, &yourls.Handler{
			Accounts: a.accounts, Links: links, Pools: a.pools, Proxies: proxies, Log: a.log,
		})
	} else {
		apiHandler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			api.WriteError(w, fault.WrongNode.New("this node does not have the role api; send the request to one that has"))
		})
		pages.Handle(yourls.Path, apiHandler)
	}
	apiHandler = api.AllowOrigins(c.CORSOrigins, apiHandler)
	pageHandler := a.pools.LimitForms(pages)

	var challenges http.Handler
	if a.certificates != nil {
		challenges = a.certificates
	}
	a.server = httpserver.New(httpserver.Config{
		Visits: redirect.New(redirect.Config{
			Domains: links.Domains, Visits: a.visits, Clicks: a.recorder, Off: !c.hasRole(roleRedirect),
			Links: links, Queries: a.pools.Queries, Tokens: a.conversions.Tokens,
			Proxies: proxies, CountryHeader: c.CountryHeader, Now: links.Now, Log: a.log, Languages: a.languages,
		}),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, api.Prefix) {
				apiHandler.ServeHTTP(w, r)
			} else {
				pageHandler.ServeHTTP(w, r)
			}
		}),
		HTTPS: c.HasTLS(), LocalHost: hostOf(a.URL), Challenges: challenges,
		WriteError: api.WriteError, ClientTimeout: httpserver.ClientTimeout, Metrics: metrics, Log: a.log,
	})
}
