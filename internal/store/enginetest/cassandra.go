package enginetest

import (
	"log/slog"
	"net/url"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"shortlist/internal/click"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/cassandrastore"
	"shortlist/internal/store/sqlstore"
)

// Links is a store of links and their roll-ups.
type Links interface {
	link.Store
	link.CleanupStore
	link.ExpiryLister
	click.AggregateStore
	click.CodeStore
	click.ReadStore
}

// EachForLinks is Each with Cassandra too.
func EachForLinks(t *testing.T, test func(*testing.T, Place)) {
	t.Helper()
	Each(t, test)
	t.Run("cassandra", func(t *testing.T) { test(t, ReusedCassandra(t)) })
}

// OpenLinks returns where the links are, given the place's open store.
func (p Place) OpenLinks(t *testing.T, store *sqlstore.Store) Links {
	t.Helper()
	if p.Cassandra == "" {
		return store
	}
	links, err := cassandrastore.Open(t.Context(), p.Cassandra, store, slog.New(slog.NewTextHandler(t.Output(), nil)))
	testkit.OK(t, err)
	t.Cleanup(func() { testkit.OK(t, links.Close()) })
	return links
}

// CountEither is Count for rows that are in SQL, or else on Cassandra.
func (p Place) CountEither(t *testing.T, inSQL, onCassandra string) (n int) {
	t.Helper()
	if p.Cassandra == "" {
		return p.Count(t, inSQL)
	}
	p.CQL(t, "SELECT count(*) FROM "+onCassandra+" ALLOW FILTERING", &n)
	return n
}

// CQL runs a statement behind the store's back, and reads any first row.
func (p Place) CQL(t *testing.T, statement string, row ...any) {
	t.Helper()
	session := p.cassandraSession(t)
	defer session.Close()
	rows := session.Query(statement).Iter()
	rows.Scan(row...)
	testkit.OK(t, rows.Close())
}

func (p Place) cassandraSession(t *testing.T) *gocql.Session {
	t.Helper()
	u, err := url.Parse(p.Cassandra)
	testkit.OK(t, err)
	cluster := gocql.NewCluster(u.Host)
	password, _ := u.User.Password()
	cluster.Authenticator = gocql.PasswordAuthenticator{Username: u.User.Username(), Password: password}
	cluster.Keyspace, cluster.NumConns, cluster.Timeout = u.Path[1:], 1, time.Minute
	session, err := cluster.CreateSession()
	testkit.OK(t, err)
	return session
}
