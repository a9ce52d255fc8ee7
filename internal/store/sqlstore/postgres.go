package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
)

// The sizes of a node's pools, which have 20 connections together. The hostMonitor has one more.
const (
	postgresLookups = 12
	postgresScans   = 4
	postgresWrites  = 4
)

// OpenPostgres opens the store in the database that a postgres:// URL names. If the URL has several hosts, it uses the
// one that takes writes, and while none does, one that can be read.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	s, err := openPostgres(ctx, url)
	if err != nil {
		return nil, err
	}
	if copying, err := s.isBeingCopied(ctx); copying || err != nil {
		unfinished := errors.New("the database holds half of a migration; run shortlist migrate again to finish it")
		return nil, errors.Join(cmp.Or(err, unfinished), s.Close())
	}
	return s, nil
}

func openPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	monitor, err := newHostMonitor(ctx, config)
	if err != nil {
		return nil, explainConnectError(err)
	}
	s := &Store{dialect: postgresDialect{monitor}, monitor: monitor}
	pool := func(size int, writes bool) *sql.DB {
		db := sql.OpenDB(connector{monitor, writes})
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(5 * time.Minute)
		s.closers = append(s.closers, db)
		return db
	}
	s.lookups, s.scans, s.writes = pool(postgresLookups, false), pool(postgresScans, false), pool(postgresWrites, true)
	monitor.start(s.writes, s.lookups, s.scans)
	s.closers = append(s.closers, monitor)
	m := migrator{dialect: goose.DialectPostgres, folder: "postgres", translate: strings.Clone, shared: true}
	return s.start(ctx, m)
}

// explainConnectError picks the server's own answer, if it gave one, from the errors of all attempts.
func explainConnectError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Errorf("PostgreSQL refuses the connection (check --database): %w", refusal)
	}
	return fmt.Errorf("cannot reach PostgreSQL (check --database): %w", err)
}

func postgresConfig(url string) (*pgx.ConnConfig, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("--database must be a URL such as postgres://user:password@host/name; " +
			"for SQLite, leave it out")
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, writeTimeout)
	return config, nil
}

// awaitReplication returns once all that can be read now would survive a failover. It is needed because a primary that
// has been restarted shows commits which its standby does not have yet.
func (s *Store) awaitReplication() error {
	if s.monitor == nil {
		return nil
	}
	return s.write(func(tx executor) error {
		_, err := tx.exec(`UPDATE counters SET value = value WHERE name = 'changes'`)
		return err
	})
}

// MayLoseWrites reports whether the URL has further hosts to fail over to, although no commit waits for a standby.
func (s *Store) MayLoseWrites(ctx context.Context) (bool, error) {
	if s.monitor == nil || len(s.monitor.hosts) == 1 {
		return false, nil
	}
	return s.lookup(ctx, `SELECT 1 WHERE current_setting('synchronous_standby_names') = ''
		OR current_setting('synchronous_commit') IN ('off', 'local')`, nil, new(int))
}

type postgresDialect struct{ monitor *hostMonitor }

// translate numbers the parameters. No statement has a ? for anything else.
func (postgresDialect) translate(statement string) string {
	var out strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(statement, "?")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("$" + strconv.Itoa(n))
		statement = after
	}
}

// execAll sends the statements in one round trip.
func (postgresDialect) execAll(tx executor, statements []string) error {
	_, err := tx.exec(strings.Join(statements, "; "))
	return err
}

func (d postgresDialect) shortTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= writeTimeout {
		return d.monitor.withTimeout(ctx, writeTimeout)
	}
	return d.monitor.withTimeout(ctx, lookupTimeout)
}

// joinByKey leaves the planner no choice. It underestimates how many rows match, and would often read the whole table.
func (postgresDialect) joinByKey(table, match string) string {
	return ` JOIN LATERAL (SELECT * FROM ` + table + ` WHERE ` + match + ` OFFSET 0) AS ` + table
}

// groupLock takes an advisory lock whose number belongs to this store alone, since a database may hold several stores.
func (postgresDialect) groupLock() string {
	return `SELECT pg_advisory_xact_lock('counters'::regclass::oid::bigint)`
}

func (postgresDialect) isRetryable(err error) bool {
	const deadlockCode = "40P01"
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == deadlockCode
}

func (d postgresDialect) explain(err error) string {
	const diskFullCode, readOnlyCode = "53100", "25006"
	e, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case answered && e.Code == diskFullCode:
		return diskFull
	case answered && e.Code == readOnlyCode:
		d.monitor.writeRefused.Store(true)
		return cmp.Or(d.readOnly(), "the database is read-only; try again shortly")
	case d.monitor.standbyBehind.Load():
		return errStandbyBehind.Error()
	default:
		return ""
	}
}

func (d postgresDialect) readOnly() string {
	switch d.monitor.route.Load().role {
	case roleStandby:
		return "the database is read-only, since only a standby answers; changes must wait for a primary"
	case roleReadOnly:
		return "the database is read-only; changes must wait until its default_transaction_read_only is off"
	default:
		return ""
	}
}
