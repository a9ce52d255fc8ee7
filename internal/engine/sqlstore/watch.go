package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"shortlist/internal/pace"
)

const probeEvery = 250 * time.Millisecond

// watch notices when PostgreSQL has gone silent. Calls then fail at once, where each would
// wait out its own time limit, and the URL's next host is tried first. A server that
// refuses connections needs none of this.
type watch struct {
	// answering holds a context that ends when the silence begins.
	answering atomic.Pointer[context.Context]
	hosts     atomic.Pointer[[]*pgconn.FallbackConfig]

	stop    context.CancelFunc
	running sync.WaitGroup
}

func newWatch(c *pgx.ConnConfig) *watch {
	w := &watch{stop: func() {}}
	w.answering.Store(new(context.Background()))
	w.hosts.Store(new(append([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks...)))
	return w
}

// nextHost returns where the second host's entries begin, or 0. A host may have two, with
// TLS and without.
func (w *watch) nextHost() int {
	hosts := *w.hosts.Load()
	return max(0, slices.IndexFunc(hosts, func(h *pgconn.FallbackConfig) bool { return h.Host != hosts[0].Host || h.Port != hosts[0].Port }))
}

func (w *watch) chooseHosts(_ context.Context, c *pgx.ConnConfig) error {
	hosts := *w.hosts.Load()
	c.Host, c.Port, c.TLSConfig, c.Fallbacks = hosts[0].Host, hosts[0].Port, hosts[0].TLSConfig, hosts[1:]
	return nil
}

// start probes on a connection of its own. The pools lose theirs when the silence begins.
func (w *watch) start(probe *sql.DB, pools ...*sql.DB) {
	life, stop := context.WithCancel(context.Background())
	answering, fallSilent := context.WithCancel(context.Background())
	w.stop = stop
	w.answering.Store(new(answering))
	w.running.Go(func() {
		defer func() { fallSilent() }()
		for pace.Wait(life, probeEvery) {
			ctx, cancel := context.WithTimeout(life, lookupTimeout)
			err := probe.PingContext(ctx)
			silent := err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded)
			if cancel(); err == nil && answering.Err() != nil {
				answering, fallSilent = context.WithCancel(context.Background())
				w.answering.Store(new(answering))
			}
			if silent {
				fallSilent()
				hosts, next := *w.hosts.Load(), w.nextHost()
				w.hosts.Store(new(slices.Concat(hosts[next:], hosts[:next])))
				dropIdle(pools)
			}
		}
	})
}

func dropIdle(pools []*sql.DB) {
	for _, db := range pools {
		db.SetMaxIdleConns(0)
		db.SetMaxIdleConns(db.Stats().MaxOpenConnections)
	}
}

// within is context.WithTimeout, for a context that also ends with the silence.
func (w *watch) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	answering := *w.answering.Load()
	if answering.Err() != nil {
		cancel()
	}
	release := context.AfterFunc(answering, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

func (w *watch) Close() error {
	w.stop()
	w.running.Wait()
	return nil
}
