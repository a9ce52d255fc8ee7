// Package app wires a server together: it opens the stores that the flags name, gives them to the features, and gives
// the features to the HTTP handlers. It also owns the order of starting and stopping. It has no rules of its own.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"shortlist/internal/account"
	"shortlist/internal/account/handover"
	"shortlist/internal/account/sso"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/demo"
	"shortlist/internal/job"
	"shortlist/internal/lib/certificate"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/lease"
	"shortlist/internal/lib/pace"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/link/visit"
	"shortlist/internal/mail"
	"shortlist/internal/report"
	"shortlist/internal/server/api"
	"shortlist/internal/server/httpserver"
	"shortlist/internal/server/language"
	"shortlist/internal/server/limits"
	"shortlist/internal/share"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
)

// How long a server that is stopping waits for the requests under way, and then for the store to take its clicks.
const (
	drainTimeout = 20 * time.Second
	saveTimeout  = 10 * time.Second
)

// App is a server that has opened its ports and its stores.
type App struct {
	URL      string // where this machine reaches its plain port
	BaseURL  string
	DataDir  string // an absolute path; empty on PostgreSQL
	LocalKey string // see account.Service.LocalKey
	// NewAdminKey is the administrator's API key that this start made, if it was the first.
	NewAdminKey string
	// SetUpURL is the page on which to make the first account, or empty if there is one.
	SetUpURL string
	// SampleReportURL is the address of a demo's shared report.
	SampleReportURL string
	// TLSAddress is the HOST:PORT at which this machine reaches its port for HTTPS, or empty if it has none.
	TLSAddress string

	stores

	config       Config
	log          *slog.Logger
	listener     net.Listener
	clock        *clock.Clock
	accounts     *account.Service
	provider     *sso.Provider // nil without single sign-on
	feed         *event.Feed
	domains      *domain.Service
	blocklist    *moderation.Blocklist
	abuseReports *moderation.Reports
	resolver     *visit.Resolver
	links        *link.Service
	visits       *visit.Service
	cleaner      *link.Cleaner
	recorder     *click.Recorder
	aggregator   *click.Aggregator
	rawClicks    *click.RawClicks
	conversions  *conversion.Service
	reports      *report.Service
	shares       *share.Service
	presets      *utm.Service
	boards       *board.Service
	jobs         *job.Runner
	imports      *transfer.Importer
	handovers    *handover.Service
	factors      *twofactor.Service
	bulkChanges  *link.BulkChanger
	rebuilds     *board.Rebuilder
	mail         *mail.Service // nil without --smtp
	webhooks     *webhook.Service
	periodic     *job.Periodic
	workerLeases []*lease.Lease
	sample       *demo.Data // nil unless it is a demo
	streams      api.Streams
	languages    language.Set
	pools        *limits.Pools
	server       *httpserver.Server
	stopServing  context.CancelFunc
	draining     atomic.Bool

	tlsListener  net.Listener         // nil without HTTPS
	keyPair      *httpserver.KeyPair  // nil without --tls-cert
	certificates *certificate.Manager // nil unless the certificates come from an authority
}

// Open makes a server ready. Connections wait until Run, which must follow.
func Open(ctx context.Context, config Config, log *slog.Logger) (_ *App, err error) {
	config.Clock = cmp.Or[clock.Source](config.Clock, clock.System{})
	a := &App{config: config, log: log, pools: limits.NewPools(httpserver.ConnectionLimit())}
	if err := config.checkHTTPS(); err != nil {
		return nil, ConfigError{err}
	}
	// The ports come first, so that a start that cannot serve changes nothing.
	if err := a.openPorts(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.close())
		}
	}()
	policy, policyErr := config.linkPolicy(a.URL)
	proxies, locate, visitorsErr := config.visitorSettings()
	_, mailErr := config.mailSettings()
	_, acmeErr := config.acmeSettings()
	_, webhooksErr := config.webhookNetworks()
	if err := cmp.Or(
		policyErr, visitorsErr, mailErr, acmeErr, webhooksErr, a.loadLanguages(), config.checkScale(), config.checkSSO(),
	); err != nil {
		return nil, ConfigError{err}
	}
	a.BaseURL = policy.Domains.BaseURL()
	if err := cmp.Or(config.checkDomainsFlag(policy.Domains), a.loadKeyPair()); err != nil {
		return nil, ConfigError{err}
	}
	if err := a.openStores(ctx); err != nil {
		return nil, err
	}
	if a.clock, err = clock.Load(ctx, config.Clock, a.store); err != nil {
		return nil, err
	}
	if a.cassandra != nil {
		a.cassandra.Clock = a.clock
	}
	return a, a.wire(ctx, policy, proxies, locate)
}

// Run serves until ctx ends. It then stops taking requests, finishes those under way, stops the background work, saves
// the last clicks and closes the stores.
func (a *App) Run(ctx context.Context) error {
	pace.TuneCollector(ctx)
	pace.TuneScheduler()
	background, stopBackground := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { a.runBackground(background) })

	err := a.serve(ctx)

	stopBackground()
	workers.Wait()
	return errors.Join(err, a.saveMemory(context.WithoutCancel(ctx)), a.close())
}

// saveMemory stores the clicks and the use of keys that are still in memory. If the store refuses, it tries again until
// saveTimeout.
func (a *App) saveMemory(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	for {
		err := a.recorder.Flush(ctx)
		if err != nil {
			err = fmt.Errorf("the last clicks are lost: %w", err)
		} else {
			err = a.accounts.SaveUsage(ctx)
		}
		if err == nil || !pace.Wait(ctx, time.Second) {
			return err
		}
	}
}

func (a *App) serve(ctx context.Context) error {
	ports, running := errgroup.WithContext(ctx)
	ports.Go(func() error { return a.server.Serve(a.listener) })
	if a.tlsListener != nil {
		ports.Go(func() error { return a.server.ServeTLS(a.tlsListener, a.tlsConfig()) })
	}
	if a.certificates != nil { // an order needs the ports, so it ends before they close
		ports.Go(func() error { a.certificates.Run(running); return nil })
	}
	<-running.Done()

	a.log.Info("stopping")
	a.draining.Store(true)
	time.Sleep(time.Duration(a.config.DrainDelay))
	a.stopServing()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := a.server.Shutdown(drain); err != nil {
		a.log.Warn("some requests did not finish in time", "error", err)
	}
	a.closePorts() // in case Serve had yet to begin
	if err := ports.Wait(); err != nil {
		return fmt.Errorf("the listener failed: %w", err)
	}
	return nil
}

func (a *App) close() error {
	a.closePorts()
	if a.resolver != nil {
		a.resolver.Close()
	}
	if a.boards != nil {
		a.boards.Close()
	}
	if a.webhooks != nil {
		a.webhooks.Close()
	}
	var errs []error
	for _, c := range slices.Backward(a.closers) {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
