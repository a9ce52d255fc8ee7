package app

import (
	"context"
	"sync"
	"time"

	"shortlist/internal/account/handover"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/job"
	"shortlist/internal/lib/certificate"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/lease"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/link"
	"shortlist/internal/share"
	"shortlist/internal/store/kafkaqueue"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
	"shortlist/internal/webhook/payload"
)

// runBackground does this node's background work until ctx ends.
func (a *App) runBackground(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { a.accounts.Run(ctx, a.log) })
	running.Go(func() { a.feed.Run(ctx, a.log) })
	running.Go(func() { a.domains.Run(ctx, a.log) })
	running.Go(func() { a.recorder.Run(ctx, a.log) })
	if a.config.hasRole(roleAPI) || a.config.hasRole(roleWorker) {
		running.Go(func() { a.jobs.Run(ctx) })
	}
	if a.config.hasRole(roleAPI) || a.config.hasRole(roleWorker) && a.ranks != nil {
		running.Go(func() { a.boards.Run(ctx) })
		if a.config.Database != "" || a.queue != nil {
			running.Go(func() { a.boards.FollowLargeViews(ctx) })
		}
	} else if a.config.hasRole(roleWorker) {
		running.Go(func() { a.boards.MaintainViews(ctx) })
	}
	if a.provider != nil {
		running.Go(func() { a.checkProvider(ctx) })
	}
	if a.sample != nil {
		running.Go(func() { a.sample.Run(ctx, a.log) })
	}
	switch {
	case a.config.Database == "": // the data folder's lock keeps other nodes out
		lease.HoldAll(ctx, a.workerLeases)
	case a.config.hasRole(roleWorker):
		lease.Share(ctx, a.store, a.workerLeases, a.log)
	}
}

// wireJobs builds the runner, and the services that register a kind of job with it.
func (a *App) wireJobs() {
	c := job.Config{
		Store: a.store, API: a.config.hasRole(roleAPI), Worker: a.config.hasRole(roleWorker),
		FirstBackoff: job.FirstBackoff, Now: a.clock.Now, Log: a.log,
	}
	if a.config.Database != "" {
		c.TakeOverAfter = job.TakeOverAfter
	}
	a.jobs, a.periodic = job.NewRunner(c), job.NewPeriodic(a.clock.Trusted, a.log)
	a.imports = transfer.NewImporter(a.links, a.boards, a.accounts, a.jobs)
	a.bulkChanges = link.NewBulkChanger(a.links, a.jobs)
	a.handovers = handover.NewService(a.accounts, a.jobs)
	a.rebuilds = board.NewRebuilder(a.boards, a.jobs)
}

// wireWorkerLeases lists the work that one node does for all. The node that holds a lease does its work. The metric
// "worker" reports on the first lease.
func (a *App) wireWorkerLeases() {
	p := a.periodic
	saveClock := func(ctx context.Context) { a.clock.KeepSaved(ctx, a.store, a.log) }
	add := func(name string, work ...func(context.Context)) {
		a.workerLeases = append(a.workerLeases, lease.New(name, work...))
	}
	add("clicks", a.aggregator.Run,
		p.Every("copy moved links' statistics", click.FollowUpInterval, a.aggregator.CopyPending),
		p.Every("hand over deleted users' statistics", click.FollowUpInterval, a.aggregator.HandOver),
		p.Every("recount visitors after moves", click.FollowUpInterval, a.aggregator.Recount))
	add("boards", a.boards.MaintainStore, p.Every("trim boards", board.TrimInterval, a.boards.Trim))
	add("cleanup", append(a.cleanups(), saveClock)...)
	if a.cassandra != nil {
		add("cassandra", a.cassandra.Run, p.InBatches("list the links of all workspaces", a.cassandra.ListOlderLinks))
	} else {
		add("search", func(ctx context.Context) { a.store.RunIndexer(ctx, a.log) })
	}
	add("webhooks", p.Every("queue and send webhooks' events", webhook.FollowInterval, a.webhooks.Follow),
		p.Every("queue webhooks' clicks", webhook.PollInterval, a.webhooks.PollSources),
		a.forSubscribers(payload.LeaderChanged, a.boards.AnnounceLeaders),
		a.forSubscribers(payload.BoardFinal, a.boards.AnnounceFinals),
		p.InBatches("find expiring links", a.findExpiringLinks))
	if a.mail != nil {
		add("digests", p.InBatches("queue digests", a.mail.QueueDigests))
	}
	if a.queue != nil {
		clicks := ledger.Stream{Store: a.store, Name: click.Stream, Now: a.clock.Latest}
		receivers := kafkaqueue.Receivers{Scores: a.boards.Receive, Clicks: clicks.Receive}
		add("kafka", func(ctx context.Context) { a.queue.Consume(ctx, receivers) })
	}
}

// cleanups lists the periodic work that deletes what is no longer needed.
func (a *App) cleanups() []func(context.Context) {
	p := a.periodic
	trimIdempotencyRecords := func(ctx context.Context, limit int) (bool, error) {
		return idempotency.Trim(ctx, a.store, a.clock, limit)
	}
	cleanups := []func(context.Context){
		p.Every("remove expired links", a.cleaner.Interval(), a.cleaner.Sweep),
		p.Expire("reuse claims", link.ReuseClaimLife, a.store.DropReuseClaims),
		p.Expire("expired sessions", 0, a.store.DropSessions),
		p.Expire("unfinished sign-ins", 0, a.store.DropPendingSignIns),
		p.Expire("finished jobs", job.KeepFinished, a.store.DropJobs),
		p.Expire("webhooks' deliveries", webhook.KeepFinished, a.store.DropDeliveries),
		p.Expire("invitations and reset links", 0, a.store.DropExpiredOneTimeLinks),
		p.Expire("expired shares", share.KeepExpired, a.store.DropExpiredShares),
		p.Expire("expiry warnings", 0, a.store.DropExpiryWarnings),
		p.Expire("unused certificates", certificate.KeepUnused, a.store.DropCertificates),
		p.Trim("idempotency records", trimIdempotencyRecords),
		p.InBatches("index clicks", a.rawClicks.Index.Update),
		p.Trim("clicks", a.rawClicks.Index.Trim),
		p.Trim("the event feed", a.store.DropEvents),
		p.InBatches("delete finished jobs' files", a.store.DropJobInputs),
		p.InBatches("delete erased links' roll-ups", a.aggregator.DropErased),
		p.InBatches("delete removed links' statistics", a.store.DropOrphanPages),
	}
	if keep := time.Duration(a.config.KeepAudit); keep > 0 {
		cleanups = append(cleanups, p.Expire("audit entries", keep, a.store.DropAuditEntries),
			p.Expire("closed abuse reports", keep, a.store.DropClosedReports))
	}
	return cleanups
}
