//go:build linux

package main

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	_ "github.com/jackc/pgx/v5/stdlib"
)

// keyspace is some links on Cassandra, with a node of their own.
type keyspace struct {
	name    string
	node    *server
	codes   codeList
	visited int // each code is visited once, so that no cache has it

	first, again, creates cost
}

// cost is what one kind of request took in each round.
type cost struct {
	p50, p99 series
	micros   [len(costParts)]series
}

var costParts = [...]string{"the node", "Cassandra", "PostgreSQL"}

// cassandra runs everything on both cores, and measures a small and a large keyspace in alternating rounds.
func cassandra(l *lab) error {
	if err := l.up(bothCores, "postgres", "cassandra"); err != nil {
		return err
	}
	var spaces []*keyspace
	for _, count := range []int{l.rows / 10, l.rows} {
		k, err := l.newKeyspace(count)
		if err != nil {
			return err
		}
		spaces = append(spaces, k)
	}
	inTurns := func(turn func(*keyspace) error) error {
		for range 2 + l.rounds { // two let Java compile the path
			for _, k := range spaces {
				if err := turn(k); err != nil {
					return err
				}
			}
			slices.Reverse(spaces)
		}
		slices.SortFunc(spaces, func(a, b *keyspace) int { return a.codes.len() - b.codes.len() })
		return nil
	}
	if err := inTurns(l.visitTwice); err != nil {
		return err
	}
	for _, k := range spaces {
		fmt.Printf("  %s links\n", figure(float64(k.codes.len())))
		k.first.report("an uncached visit, at 1,000 a second", under(20))
		k.again.report("the same again, cached")
	}
	if err := inTurns(func(k *keyspace) error {
		return l.measureCost(&k.creates, k.node, fixedLoad{rate: 200, status: http.StatusCreated, request: createRequest})
	}); err != nil {
		return err
	}
	for _, k := range spaces {
		k.creates.report("a create at 200 a second, " + figure(float64(k.codes.len())) + " links")
	}
	return nil
}

// newKeyspace migrates count links from SQLite, and serves them.
func (l *lab) newKeyspace(count int) (*keyspace, error) {
	data, codes, err := l.cachedStore(count)
	if err != nil {
		return nil, err
	}
	k := &keyspace{name: fmt.Sprint("links_", count), codes: codes}
	start := time.Now()
	flags, err := l.migrate(data, k.name)
	if err != nil {
		return nil, err
	}
	report(fmt.Sprintf("s to migrate %s links from SQLite", figure(float64(count))), series{time.Since(start).Seconds()})
	size, err := l.flushedBytes(k.name)
	if err != nil {
		return nil, err
	}
	report("  bytes on disk a link", series{size / float64(count)})
	k.node, err = l.shortlistOn(bothCores, "", flags...)
	return k, err
}

// migrate copies a SQLite store to a new database, and to a new keyspace if Cassandra is up. It returns their flags.
func (l *lab) migrate(data, name string) ([]string, error) {
	db, err := sql.Open("pgx", l.engines.Variables["DATABASE"])
	if err == nil {
		_, err = db.ExecContext(l.ctx, "CREATE DATABASE "+name)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		return nil, err
	}
	flags := []string{"--database=" + l.engineURL("DATABASE", name).String()}
	if l.engines.Variables["CASSANDRA"] != "" {
		flags = append(flags, "--cassandra="+l.engineURL("CASSANDRA", name).String())
	}
	migrate := exec.CommandContext(l.ctx, "taskset",
		append([]string{"-c", bothCores, l.binary, "migrate", "--data", data}, flags...)...)
	if out, err := migrate.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return flags, nil
}

func (l *lab) engineURL(variable, path string) *url.URL {
	u, err := url.Parse(l.engines.Variables[variable])
	if err != nil {
		panic(err)
	}
	u.Path = "/" + path
	return u
}

// visitTwice visits links that are in no cache, and then the same links again. The second round costs only the counting
// of clicks, so the difference is the cost of reading a link.
func (l *lab) visitTwice(k *keyspace) error {
	var next atomic.Int64
	visits := fixedLoad{rate: 1000, status: http.StatusFound, request: func(buffer []byte) []byte {
		return fmt.Appendf(buffer, "GET /%s HTTP/1.1\r\nHost: sho.rt\r\nUser-Agent: %s\r\n\r\n",
			k.codes.at(int(next.Add(1))-1), fmt.Sprintf(agentForms[0], 1))
	}}
	if k.visited+visits.rate*int(l.round.Seconds()+1) > k.codes.len() {
		return errors.New("the rounds need more links than there are")
	}
	for _, c := range []*cost{&k.first, &k.again} {
		next.Store(int64(k.visited))
		if err := l.measureCost(c, k.node, visits); err != nil {
			return err
		}
	}
	k.visited = int(next.Load())
	if missed := k.node.metric("cache_misses_total"); missed != float64(k.visited) {
		return fmt.Errorf("%d links were visited, and %.0f missed the cache", k.visited, missed)
	}
	return nil
}

// measureCost runs a load for a round, and adds the processor time that is used until its clicks are counted.
func (l *lab) measureCost(c *cost, s *server, load fixedLoad) error {
	cassandra, cassandraErr := l.engines.Do("pid", "cassandra")
	postgres, err := l.engines.Do("pid", "postgres")
	if err = cmp.Or(cassandraErr, err); err != nil {
		return err
	}
	used := func() [len(costParts)]float64 {
		return [...]float64{s.cpu(), cpuOf(int(number(cassandra))), cpuWithChildren(int(number(postgres)))}
	}
	load.address, load.connections, load.length = s.address, connections, l.round
	before := used()
	latencies, err := load.run(l.ctx)
	if err = cmp.Or(err, l.awaitAggregation(s, &throughput{})); err != nil {
		return err
	}
	c.p50.add(latencies.median())
	c.p99.add(latencies.quantile(0.99))
	for i, after := range used() {
		c.micros[i].add((after - before[i]) * 1e6 / float64(len(latencies)))
	}
	return nil
}

// report leaves out the first two rounds.
func (c *cost) report(what string, p99 ...target) {
	report(what+": p99 in ms", c.p99[2:], p99...)
	report("  p50 in ms", c.p50[2:])
	for i, part := range costParts {
		report("  µs of CPU in "+part, c.micros[i][2:])
	}
}

// flushedBytes has Cassandra write out and compact what a keyspace holds, and sums its files.
func (l *lab) flushedBytes(name string) (size float64, err error) {
	u := l.engineURL("CASSANDRA", name)
	cluster := gocql.NewCluster(u.Host)
	password, _ := u.User.Password()
	cluster.Authenticator, cluster.Timeout = gocql.PasswordAuthenticator{Username: u.User.Username(), Password: password},
		time.Minute
	session, err := cluster.CreateSession()
	if err != nil {
		return 0, err
	}
	defer session.Close()
	tables, err := session.KeyspaceMetadata(name)
	if err != nil {
		return 0, err
	}
	for _, period := range []int{1000, 0} {
		for table := range tables.Tables {
			err = cmp.Or(err, session.Query(fmt.Sprintf("ALTER TABLE %s.%s WITH memtable_flush_period_in_ms = %d", name, table,
				period)).ExecContext(l.ctx))
		}
		time.Sleep(5 * time.Second)
		err = cmp.Or(err, l.await("Cassandra has compacted", 10*time.Minute, func() bool {
			tasks := 1
			return session.Query("SELECT count(*) FROM system_views.sstable_tasks").Scan(&tasks) == nil && tasks == 0
		}))
	}
	folder, folderErr := l.engines.Do("folder", "cassandra")
	walkErr := filepath.Walk(filepath.Join(folder, "data", name), func(_ string, file fs.FileInfo, err error) error {
		if err == nil && file.Mode().IsRegular() {
			size += float64(file.Size())
		}
		return err
	})
	return size, cmp.Or(err, folderErr, walkErr)
}
