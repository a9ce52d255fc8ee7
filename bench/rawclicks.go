//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/geo"
	"shortlist/internal/store/sqlstore"
)

const (
	rawLinks = 100_000
	// clicksPerInterval is what a node takes at the design load between two batches.
	clicksPerInterval = 8000
)

// rawClicks streams five times -rows clicks. A small workspace has one click in each interval of the large one's.
// They are read from SQLite, or after a migration to some engines.
func rawClicks(l *lab, engines ...string) error {
	s, err := l.shortlist(filepath.Join(l.dir, "data"))
	if err != nil {
		return err
	}
	_, linksErr := l.makeLinks(s, rawLinks)
	_, smallErr := s.CreateWorkspace(l.ctx, client.NewWorkspace{Slug: "small"})
	_, err = s.InWorkspace("small").CreateLink(l.ctx, client.NewLink{URL: destination(0)})
	if err := cmp.Or(linksErr, smallErr, err, l.awaitIndex(s)); err != nil {
		return err
	}
	smallOwner, intervals := int64(s.query(`SELECT id FROM workspaces`)), 5*l.rows/clicksPerInterval
	s.stop()
	if err := l.writeLedger(s.data, intervals, smallOwner); err != nil {
		return err
	}
	clicks, size := intervals*clicksPerInterval, s.query(`SELECT sum(pgsize) FROM dbstat WHERE `+keptClicks)
	var flags []string
	if len(engines) > 0 {
		if err = l.up(loadCore, engines...); err == nil {
			flags, err = l.migrate(s.data, "clicks")
		}
	}
	if err == nil {
		s, err = l.shortlist(s.data, flags...)
	}
	if err != nil {
		return err
	}
	before, small := s.residentMB(), s.InWorkspace("small")
	for _, format := range []string{"jsonl", "csv"} {
		ms, err := l.time(s, func() error { return l.streamClicks(s.Client, format, clicks) })
		if err != nil {
			return err
		}
		var rates series
		for _, took := range ms {
			rates.add(float64(clicks) / took * 1000)
		}
		report(fmt.Sprintf("clicks a second as %s, of %s", format, figure(float64(clicks))), rates, atLeast(200_000))
	}
	report("MB resident before", series{before})
	report("  at the most", series{s.peakMB()})
	report("bytes a kept click in SQLite", series{size / float64(clicks)})
	ms, err := l.time(s, func() error { return l.streamClicks(small, "jsonl", intervals) })
	if err == nil {
		report(fmt.Sprintf("ms for a small workspace's %d clicks among those", intervals), ms)
	}
	return err
}

// streamClicks reads all of a workspace's clicks, and checks how many they are.
func (l *lab) streamClicks(c *client.Client, format string, want int) error {
	stream, _, err := c.ExportClicks(l.ctx, format, "")
	if err != nil {
		return err
	}
	defer stream.Close()
	var lines lineCounter
	if format == "csv" {
		lines-- // the header
	}
	if _, err = io.Copy(&lines, stream); err == nil && int(lines) != want {
		return fmt.Errorf("the stream has %d clicks, and not %d", lines, want)
	}
	return err
}

type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// writeLedger records clicks that are spread evenly over the large workspace's links, and counts and indexes them.
func (l *lab) writeLedger(data string, intervals int, smallOwner int64) error {
	store, err := sqlstore.OpenSQLite(l.ctx, data)
	if err != nil {
		return err
	}
	defer store.Close()
	people, present := newAudience(), clock.New(clock.System{}, clock.State{})
	recorder := click.NewRecorder(store, store, geo.BuiltIn, present, click.MaxWaitingBytes)
	index := click.NewIndex(store, present, time.Hour, 1<<30)
	record := func(link, owner int64) {
		v := people.visitor()
		recorder.Record(&click.Click{
			Link: link, Owner: owner, At: time.Now(), Addr: v.addr, UserAgent: v.agent, Referrer: v.referrer,
		})
	}
	for i := 0; i < intervals && err == nil; i++ {
		for range clicksPerInterval {
			record(1+rand.Int64N(rawLinks), account.Root.User)
		}
		record(rawLinks+1, smallOwner)
		if err = recorder.Flush(l.ctx); err == nil {
			_, err = index.Update(l.ctx)
		}
	}
	aggregator := click.NewAggregator(click.AggregatorConfig{
		Ledger: store, Store: store, Owners: store, Clock: present, Log: slog.Default(),
	})
	return cmp.Or(err, aggregator.Aggregate(l.ctx))
}
