package cassandrastore

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"shortlist/internal/link"
)

// OpenWithDialer opens a keyspace that is already set up, through a test's own connections.
func OpenWithDialer(url string, sqlStore SQLStore, dialer gocql.Dialer, timeout time.Duration) (*Store, error) {
	t, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	cluster := t.cluster(t.keyspace, timeout, newHostPolicy())
	cluster.Dialer = dialer
	session, err := cluster.CreateSession()
	return newStore(session, sqlStore, slog.New(slog.DiscardHandler)), err
}

// WriteDeletedEntries leaves in the lists what making and removing links would, in a fraction of the time.
func (s *Store) WriteDeletedEntries(ctx context.Context, links []link.Link) error {
	var rows []row
	for i := range links {
		for _, r := range rowsOf(&links[i]) {
			r.deleted = !r.directory
			rows = append(rows, r)
		}
	}
	return s.write(ctx, slices.DeleteFunc(rows, func(r row) bool { return r.deleted && r.table != entryTable }))
}

// RecoverIntents does one round of Run, as if every intent were overdue.
func (s *Store) RecoverIntents(ctx context.Context) error {
	return s.recoverIntents(ctx, time.Now().Add(time.Second), anyChange)
}

// ReadCountingAttempts reads one partition, and returns how often the statement was sent.
func (s *Store) ReadCountingAttempts(ctx context.Context) (int, error) {
	rows := s.session.Query(`SELECT value FROM facts WHERE name = ?`, metaFormat).IterContext(ctx)
	return rows.Attempts(), rows.Close()
}

// UnresponsiveServers probes the servers once, and counts those that do not answer.
func (s *Store) UnresponsiveServers(ctx context.Context) int {
	return len(unresponsiveServers(ctx, s.session))
}

// HostPolicyOver returns a hostPolicy over another policy, for which the server with this ID is unresponsive.
func HostPolicyOver(policy gocql.HostSelectionPolicy, unresponsive string) gocql.HostSelectionPolicy {
	p := &hostPolicy{HostSelectionPolicy: policy}
	p.unresponsive.Store(&map[string]bool{unresponsive: true})
	return p
}

// WriteAsRelease1 writes the slots of some links, in a keyspace that has no list of all.
func (s *Store) WriteAsRelease1(ctx context.Context, links []link.Link) error {
	var rows []row
	for _, l := range links {
		values := []any{l.Domain, l.Ref().Key, map[string]string{l.Ref().Key: encodeLink(l)}}
		rows = append(rows, row{table: slotTable, timestamp: 1, values: values})
	}
	return errors.Join(s.write(ctx, rows), s.setMetadata(ctx, metaAllLinks, ""))
}
