//go:build linux

// Bench measures a built server against its speed targets. Run it with make bench.
//
// The server has core 0, and everything that loads it has core 1. All traffic
// stays on loopback, and no redirect is followed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"shortlist/internal/store/engineset"
)

const (
	serverCore  = "0"
	loadCore    = "1"
	bothCores   = "0,1"
	connections = 64
)

type benchmark struct {
	name, about string
	run         func(*lab) error
}

var benchmarks = []benchmark{
	{"idle", "time to start, and memory at rest", idle},
	{"cached", "redirects over 10,000 links, beside nginx", cached},
	{"tls", "the same over TLS, on connections that are kept alive", cachedOverTLS},
	{"domains", "cached redirects on 10,000 domains, beside a server with one", manyDomains},
	{"quota", "the cost of a quota on redirects", quota},
	{"creates", "durable creates, one link a request", creates},
	{"conflicts", "creates beside a caller who gets only 409s", conflicts},
	{"uncached", "redirects over 10 million links (the first run makes them, in .cache)", uncached},
	{"tracked", "redirects for a varied audience, with click aggregation, beside nginx", tracked},
	{"conversions", "the cost of track_conversions, for that audience", conversions},
	{"sustained", "20,000 clicks and 200 creates a second, over a million links", func(l *lab) error {
		return sustained(l, serverCore)
	}},
	{"sustained2", "the same, with the server also on the load's core", func(l *lab) error {
		return sustained(l, bothCores)
	}},
	{"reports", "statistics over 90 days and 11 million clicks", reports},
	{"tag", "reports on a tag of 10,000 links over 90 days", tagReports()},
	{"tag-pg", "the same on PostgreSQL", tagReports("postgres")},
	{"tag-wide", "the same on Cassandra", tagReports("postgres", "cassandra")},
	{"clicks", "streaming five times -rows single clicks, and a small workspace's among them", func(l *lab) error {
		return rawClicks(l)
	}},
	{"clicks-pg", "the same on PostgreSQL", func(l *lab) error { return rawClicks(l, "postgres") }},
	{"clicks-wide", "the same on Cassandra", func(l *lab) error { return rawClicks(l, "postgres", "cassandra") }},
	{"pages", "the dashboard's list and search, over a million links", pages},
	{"teams", "the dashboard's pages with 1,000 workspaces, 10,000 users and a million links", teams},
	{"imports", "a million rows of CSV, while redirects go on", imports},
	{"events", "score events on 5 million members, beside Valkey", events},
	{"boards", "10,000 boards of 10 members", manyBoards},
	{"node", "cached redirects on a node with every engine, beside the embedded server", clusterNode},
	{"stack", "20,000 clicks and 200 creates a second, with every engine on this machine", stack},
	{"intake", "10 million members through Kafka, and their ranks on Redis", intake},
	{"wide", "visits and creates on Cassandra, with 100,000 links and with a million", cassandra},
	{"hits", "the cache's share of an 80/20 load on a million links", hits},
	{"soak", "every part in use for four times -long, while memory, goroutines and files are watched", soak},
}

// large runs only when it is named: it needs 10 GB of memory, and as much disk.
var large = benchmark{"large", "a board of 100 million members under the design load, and after kill -9", largeBoard}

// lab holds what one benchmark runs in: its options, its folder, and the processes to stop when it ends.
type lab struct {
	options

	ctx       context.Context
	dir       string
	processes []*process
	engines   *engineset.Set
}

type options struct {
	binary  string
	rounds  int
	round   time.Duration
	long    time.Duration
	members int
	rows    int
	store   string
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "bin/shortlist", "the server to measure")
	flag.IntVar(&o.rounds, "rounds", 7, "rounds to take the median of")
	flag.DurationVar(&o.round, "round", 5*time.Second, "length of a round")
	flag.DurationVar(&o.long, "long", 5*time.Minute, "length of a sustained load")
	flag.IntVar(&o.members, "members", 100_000_000, "of the large board")
	flag.IntVar(&o.rows, "rows", 1_000_000, "of the import and the larger keyspace; the tag has a hundredth as many")
	flag.StringVar(&o.store, "store", "", "a folder in which pages or teams keeps its million links from run to run")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [benchmark...]")
		flag.PrintDefaults()
		for _, b := range append(benchmarks, large) {
			fmt.Fprintf(os.Stderr, "  %-10s %s\n", b.name, b.about)
		}
	}
	flag.Parse()
	if err := runAll(o, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAll(o options, names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	chosen, all := benchmarks, append(slices.Clip(benchmarks), large)
	if len(names) > 0 {
		chosen = nil
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			return fmt.Errorf("there is no benchmark %q; -h lists them", name)
		}
		chosen = append(chosen, all[i])
	}
	for _, b := range chosen {
		fmt.Printf("\n%s: %s\n", b.name, b.about)
		if err := b.runIn(&lab{options: o, ctx: ctx}); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}

// cacheDir is on the checkout's disk, since a sync in /tmp may cost nothing.
const cacheDir = ".cache/bench"

func (b benchmark) runIn(l *lab) (err error) {
	if err := os.MkdirAll(cacheDir, 0o700); err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp(cacheDir, "run-"); err != nil {
		return err
	}
	defer os.RemoveAll(l.dir)
	defer func() {
		for _, p := range l.processes {
			p.stop()
		}
		if l.engines != nil {
			_, _ = l.engines.Do("down") // it has said what went wrong
		}
	}()
	return watchingHost(func() error { return b.run(l) })
}
