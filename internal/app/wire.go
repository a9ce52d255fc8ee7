package app

import (
	"cmp"
	"context"
	"encoding/binary"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/demo"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/images"
	"shortlist/internal/lib/shortcode"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/link/visit"
	"shortlist/internal/report"
	"shortlist/internal/server/requester"
	"shortlist/internal/share"
	"shortlist/internal/store/memindex"
	"shortlist/internal/webhook/payload"
)

// wire builds the features and the HTTP server, and sets up a new store.
func (a *App) wire(ctx context.Context, policy link.Policy, proxies requester.Proxies, locate geo.Locator) error {
	c := &a.config
	policy.Clock = a.clock
	demoClock := demo.NewClock(policy.Now)
	if c.Sample {
		policy.Now = demoClock.Now
	}
	if a.cache != nil {
		policy.Limits = a.cache
	}
	a.feed, policy.ImportBatchSize, policy.Searcher = event.NewFeed(a.store), a.importBatchSize, a.searcher
	a.accounts = account.NewService(account.Policy{
		SignUp: c.SignUp, CreatesADay: int64(c.CreateQuota), Limits: policy.Limits, Now: policy.Now,
		SSO: c.OIDCIssuer != "", NoPasswords: c.NoPasswords, SSODomains: c.ssoDomains(),
		RequireTwoFactor: c.RequireTwoFactor,
	}, a.store, a.feed)
	a.factors = twofactor.NewService(a.accounts, a.store)
	a.wireSSO()
	a.blocklist = moderation.NewBlocklist(a.store, a.feed, policy.Now)
	policy.Accounts, policy.Blocklist, policy.Images = a.accounts, a.blocklist, images.NewService(a.store)
	a.wireCertificates(policy.Domains)
	if err := a.wireLinks(ctx, policy, locate); err != nil {
		return err
	}
	a.abuseReports = moderation.NewReports(a.store, a.links)
	a.wireClicks(locate)
	if err := a.wireCampaigns(ctx); err != nil {
		return err
	}
	a.wireBoards()
	// No request is answered before the disabled users and the blocklist are known.
	if err := a.feed.Sync(ctx); err != nil {
		return err
	}
	a.accounts.OwnedResources = []account.OwnedResources{a.links, a.boards}
	a.accounts.CountLinks = a.links.CountForOverview
	a.LocalKey = a.accounts.LocalKey()
	a.wireJobs()
	a.wireMail()
	a.wireWebhooks()
	a.wireWorkerLeases()
	a.wireServer(ctx, proxies)
	return a.bootstrap(ctx, demoClock)
}

// bootstrap makes the administrator's key, and the set-up link or the demo's data. A key from a start that then failed
// would never be shown. So this comes last, and except in a demo nothing after the key can fail.
func (a *App) bootstrap(ctx context.Context, demoClock *demo.Clock) (err error) {
	c := &a.config
	if a.NewAdminKey, err = a.accounts.Bootstrap(ctx, strings.TrimSpace(c.AdminKey)); err != nil {
		return err
	}
	if !c.hasRole(roleAPI) { // a new set-up link would replace that of a node which can show the dashboard
		return nil
	}
	if c.Sample {
		a.sample = &demo.Data{
			Clock: demoClock, Accounts: a.accounts, Links: a.links, Domains: a.domains, Blocklist: a.blocklist,
			AbuseReports: a.abuseReports, Boards: a.boards, Recorder: a.recorder, Aggregator: a.aggregator,
			Conversions: a.conversions, Presets: a.presets, Shares: a.shares,
		}
		err := a.sample.Fill(ctx)
		a.SampleReportURL = a.sample.SharedReport
		return err
	}
	if setUp, err := a.accounts.NewSetUp(ctx); err != nil {
		a.log.Warn("there is no set-up link; the next start tries again", "error", err)
	} else if setUp != nil {
		a.SetUpURL = setUp.URL(a.BaseURL, account.SetUpPath)
	}
	return nil
}

func (a *App) wireClicks(locate geo.Locator) {
	a.recorder = click.NewRecorder(a.store, a.store, locate, a.clock, click.MaxWaitingBytes)
	a.aggregator = click.NewAggregator(click.AggregatorConfig{
		Ledger: a.store, Store: a.linkStore, Owners: a.store, Renew: a.links.Renew, ClickedLinks: a.links.ClickedLinks,
		Clock: a.clock, Log: a.log,
	})
	a.rawClicks = &click.RawClicks{
		Index: click.NewIndex(a.store, a.clock, time.Duration(a.config.KeepClicks), int64(a.config.KeepClicksSize)),
		Links: a.linkStore, DomainName: a.links.Domains.Name, Log: a.log,
	}
	if a.queue != nil {
		a.recorder.Queue = a.queue
	}
}

// wireCampaigns builds conversions, reports, shares and UTM presets.
func (a *App) wireCampaigns(ctx context.Context) error {
	secret, err := a.store.Secret(ctx, "conversions")
	if err != nil {
		return err
	}
	tokens, err := conversion.NewTokens(secret)
	a.conversions = conversion.NewService(a.store, tokens, a.links.Now)
	a.reports = &report.Service{
		Clicks: click.Reports{Store: a.linkStore, Now: a.links.Now}, Links: a.links, Conversions: a.conversions,
		Resets: a.store, ResetLimit: report.NewResetLimit(a.links.Limits), Limits: report.DefaultLimits,
	}
	a.shares = share.NewService(a.store, a.links, a.reports)
	a.presets = &utm.Service{Store: a.store, Links: a.links}
	return err
}

func (a *App) wireBoards() {
	c := &a.config
	defaultQuotas := account.BoardQuotas{Boards: int64(c.BoardQuota), Members: int64(c.MemberQuota)}
	boards := board.Config{
		Store: a.store, Histories: a.store, Feed: a.feed, Now: a.links.Now, Clock: a.clock, Log: a.log,
		Indexes: board.LocalIndexes(memindex.Open), Intake: board.Direct{}, Peers: board.SingleNode{},
		KeepPeriods: time.Duration(c.KeepPeriods), VerifyEvery: time.Duration(c.VerifyEvery),
		PastMembers: int64(c.PastMembers),
		Quotas: func(ctx context.Context, owner int64) (account.BoardQuotas, error) {
			return a.accounts.BoardQuotas(ctx, owner, defaultQuotas)
		},
		MoveTarget: a.accounts.MoveTarget, MaxBans: board.MaxBans,
		FinalSubscribers: func(ctx context.Context) (board.Subscribers, error) {
			return a.webhooks.Subscribers(ctx, payload.BoardFinal)
		},
	}
	if c.Database != "" {
		boards.Peers = board.Cluster{}
	}
	if a.ranks != nil {
		boards.Indexes = board.SharedIndexes(a.ranks.Open)
	}
	if a.queue != nil {
		boards.Intake = board.Queued(a.queue)
	}
	a.boards = board.NewService(boards)
}

func (a *App) wireLinks(ctx context.Context, policy link.Policy, locate geo.Locator) error {
	codeSecret, codeErr := a.store.Secret(ctx, "codes")
	splitSecret, splitErr := a.store.Secret(ctx, "splits")
	if err := cmp.Or(codeErr, splitErr, a.store.LoadFormerTTL(ctx, &policy.DefaultTTL)); err != nil {
		return err
	}
	space, err := shortcode.NewSpace(codeSecret)
	if err != nil {
		return err
	}
	var shared visit.SharedCache
	if a.cache != nil {
		shared = a.cache
	}
	a.resolver = visit.NewResolver(a.linkStore, a.feed, uint64(a.config.CacheSize), shared)
	codes := shortcode.NewAllocator(space, a.store, policy.RecycleAfter > 0)
	a.links = link.NewService(policy, a.linkStore, codes, a.resolver)
	a.cleaner = link.NewCleaner(a.links, a.linkStore, a.config.CleanupWindow)
	a.visits = visit.NewService(visit.Config{
		Resolver: a.resolver, Store: a.linkStore, Accounts: a.accounts, Blocklist: a.blocklist, Locate: locate,
		SplitSeed: binary.LittleEndian.Uint64(splitSecret), MissLimit: int(a.config.MissLimit),
		Changes: a.pools.Changes, DefaultTTL: policy.DefaultTTL, Now: policy.Now,
	})
	a.domains = domain.NewService(a.store, a.linkStore, a.links, a.feed)
	a.domains.Certificate, a.domains.CheckHost = a.certificateStatus, a.config.checkFurtherDomain
	return a.domains.Start(ctx, a.log)
}
