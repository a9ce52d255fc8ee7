package app

import (
	"shortlist/internal/job"
	"shortlist/internal/lib/lease"
	"shortlist/internal/server/health"
)

// newMetrics lists the metrics. docs/reference/metrics.md is generated from them.
func (a *App) newMetrics() health.Metrics {
	m := health.NewMetrics()

	m.Gauge("cache_bytes", "Size of the local cache.", func() uint64 { return a.resolver.Stats().Bytes })
	m.Gauge("cache_limit_bytes", "Bound of the local cache.", func() uint64 { return uint64(a.config.CacheSize) })
	m.Counter("cache_misses_total", "Visits whose link was not in the local cache.",
		func() uint64 { return a.resolver.Stats().Misses })
	m.Gauge("store_queued_writes", "Writes waiting for a commit.",
		func() uint64 { return uint64(a.store.QueuedWrites()) })
	m.Counter("links_cleaned_total", "Expired links that the clean-up has removed.", a.cleaner.Removed)

	m.Counter("clicks_recorded_total", "Clicks and bots' visits that were kept.",
		func() uint64 { return a.recorder.Stats().Recorded })
	m.Counter("clicks_dropped_total", "Clicks lost because their buffer was full.",
		func() uint64 { return a.recorder.Stats().Dropped })
	m.Gauge("clicks_waiting_bytes", "Clicks waiting for the store.",
		func() uint64 { return a.recorder.Stats().WaitingBytes })
	m.Counter("clicks_folded_total", "Clicks aggregated into statistics.",
		func() uint64 { return a.aggregator.Stats().Aggregated })
	m.Counter("clicks_damaged_total", "Stored batches and roll-ups that were found damaged.",
		func() uint64 { return a.aggregator.Stats().Damaged })
	m.Gauge("clicks_fold_lag_seconds", "How far statistics are behind the ledger.",
		func() uint64 { return uint64(a.aggregator.Stats().Lag.Seconds()) })

	m.Counter("board_events_accepted_total", "Score events that were acknowledged.",
		func() uint64 { return a.boards.Stats().Accepted })
	m.Counter("board_events_throttled_total", "Score events refused because an index was behind.",
		func() uint64 { return a.boards.Stats().Throttled })
	m.Counter("board_events_applied_total", "Score events and removals applied to an index after its loading.",
		func() uint64 { return a.boards.Stats().Applied })
	m.Gauge("board_backlog_events", "Score events waiting for an index.",
		func() uint64 { return a.boards.IndexStats().Backlog })
	m.Gauge("board_periods", "Boards' periods in memory.", func() uint64 { return a.boards.IndexStats().Periods })
	m.Gauge("board_members", "Members of the periods in memory.", func() uint64 { return a.boards.IndexStats().Members })
	m.Counter("board_snapshots_total", "Snapshots that were made.",
		func() uint64 { return a.boards.Stats().Snapshots })
	m.Counter("board_mismatches_total", "Errors that were found in an index, and repaired.",
		func() uint64 { return a.boards.Stats().Mismatches })
	m.Counter("board_damaged_total", "Times that a board's batch or snapshot was found damaged.",
		func() uint64 { return a.boards.Stats().Damaged })
	m.Counter("board_over_quota_total", "Requests that were refused for a quota on boards or members.",
		func() uint64 { return a.boards.Stats().OverQuota })
	m.Gauge("board_streams", "Open streams of a board's top.",
		func() uint64 { return uint64(a.pools.Streams.Used()) })
	m.Counter("board_streams_dropped_total", "Streams that were ended because their reader was slow.",
		a.streams.Dropped.Load)

	a.addBackgroundMetrics(m)
	m.Counter("webhook_deliveries_total", "Attempts that a webhook's receiver has accepted.", a.webhooks.Delivered.Load)
	m.Counter("webhook_failures_total", "Attempts to call a webhook that have failed.", a.webhooks.Failures.Load)
	m.Counter("webhooks_turned_off_total", "Webhooks that the server has turned off.", a.webhooks.TurnedOff.Load)
	if a.mail != nil {
		m.Counter("mails_sent_total", "Mails that the mail server has accepted.", a.mail.Sent)
		m.Counter("mail_failures_total", "Attempts to send a mail that have failed.", a.mail.Failures)
	}
	if a.certificates != nil {
		m.Gauge("certificates_failing", "Names whose last attempt to get a certificate failed.",
			func() uint64 { return a.certificates.Stats().Failing })
		m.Gauge("certificates_first_expiry_timestamp_seconds", "When the first of the certificates in use expires.",
			func() uint64 { return a.certificates.Stats().FirstExpiry })
	}
	if a.cache != nil {
		m.Counter("redis_hits_total", "Misses of the local cache that the shared one answered.",
			func() uint64 { return a.resolver.Stats().SharedHits })
		m.Counter("redis_failures_total", "Calls to the shared cache that failed.", a.cache.Failures)
		m.Counter("redis_dropped_total", "Links that were not written to the shared cache.", a.cache.Dropped)
	}
	if a.cassandra != nil {
		m.Counter("cassandra_takeovers_total", "Changes to links that this node has set out to finish for whoever made them.",
			a.cassandra.Takeovers)
	}
	if a.queue != nil {
		m.Gauge("kafka_lag_records", "Records that have yet to reach the ledger, on the node with the lease kafka.",
			func() uint64 { return a.queue.Stats().Lag })
		m.Counter("kafka_received_total", "Records that this node has taken into the ledger.",
			func() uint64 { return a.queue.Stats().Received })
		m.Counter("kafka_lost_total", "Records that Kafka dropped before they were taken.",
			func() uint64 { return a.queue.Stats().Lost })
	}
	return m
}

func (a *App) addBackgroundMetrics(m health.Metrics) {
	held := func(l *lease.Lease) func() uint64 {
		return func() uint64 {
			if l.Held() {
				return 1
			}
			return 0
		}
	}
	m.Gauge("worker", "1 on the node that aggregates clicks, which is one of the workers.", held(a.workerLeases[0]))
	for _, l := range a.workerLeases {
		m.With("lease", l.Name).Gauge("lease_held", "1 on the node that does this kind of background work.", held(l))
	}
	stats := a.jobs.Stats
	m.Gauge("jobs_queued", "Jobs that are waiting, on all nodes together.",
		func() uint64 { return stats().Queued })
	m.Gauge("jobs_running", "Jobs that this node is running.", func() uint64 { return stats().Running })
	m.Counter("jobs_retried_total", "Failed attempts whose job was queued again.",
		func() uint64 { return stats().Retries })
	for _, state := range []job.State{job.Done, job.Failed, job.Cancelled} {
		m.With("state", string(state)).Counter("jobs_finished_total", "Jobs that this node has brought to an end.",
			func() uint64 { return a.jobs.Finished(state) })
	}
	m.Counter("periodic_failures_total", "Runs of clean-ups and other periodic work that failed.",
		a.periodic.Failures)
}
