package app

import (
	"context"
	"net/http"
	"strings"

	"shortlist/internal/click"
	"shortlist/internal/demo"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link/utm"
	"shortlist/internal/report"
	"shortlist/internal/server/api"
	"shortlist/internal/server/dashboard"
	"shortlist/internal/server/health"
	"shortlist/internal/server/httpserver"
	"shortlist/internal/server/public"
	"shortlist/internal/server/redirect"
	"shortlist/internal/server/requester"
	"shortlist/internal/server/yourls"
	"shortlist/internal/share"
)

// wireServer builds the HTTP handlers, and the server that has them.
func (a *App) wireServer(ctx context.Context, proxies requester.Proxies) {
	c, links := &a.config, a.links
	var serving context.Context
	serving, a.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	reports := &report.Service{
		Clicks: click.Reports{Store: a.linkStore, Now: links.Now}, Links: links, Conversions: a.conversions,
		Resets: a.store, ResetLimit: report.NewResetLimit(links.Limits), Limits: report.DefaultLimits,
	}
	a.shares = share.NewService(a.store, links, reports)
	a.presets = &utm.Service{Store: a.store, Links: links}
	metrics := a.newMetrics()
	metrics.Pools(a.shares.Visitors, a.shares.Reports)
	metrics.Pools(append(a.pools.All(), a.imports.Slots, a.accounts.Passwords.Hashers)...)
	metrics.Pools(links.Images.Decoders, links.Images.Reads)
	if a.provider != nil {
		metrics.Pools(a.provider.Calls)
	}

	apiHandler, description := api.New(api.Services{
		Accounts: a.accounts, Handovers: a.handovers, Links: links, Blocklist: a.blocklist, AbuseReports: a.abuseReports,
		Conversions:   a.conversions,
		SecondFactors: a.factors,
		RawClicks:     a.rawClicks,
		Shares:        a.shares,
		UTM:           a.presets,
		Imports:       a.imports, Statistics: reports, Boards: a.boards, Rebuilds: a.rebuilds, Jobs: a.jobs,
		BulkChanges: a.bulkChanges, Streams: &a.streams, Pools: a.pools, Proxies: proxies, Serving: serving,
		Mail: a.mail, Domains: a.domains, Webhooks: a.webhooks,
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
			SecondFactors: a.factors,
			RawClicks:     a.rawClicks,
			Shares:        a.shares,
			UTM:           a.presets,
			Imports:       a.imports, Statistics: reports, Boards: a.boards, Jobs: a.jobs, API: description,
			Pools: a.pools, Proxies: proxies, Log: a.log, Serving: serving, Mail: a.mail,
			BulkChanges: a.bulkChanges, Sample: c.Sample, BuiltInCountries: c.GeoIP == "", Domains: a.domains,
			Webhooks: a.webhooks,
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
