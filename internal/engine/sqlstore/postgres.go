package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// A node holds at most 20 connections.
const (
	postgresLookups = 12
	postgresScans   = 4
	postgresWrites  = 4
)

// OpenPostgres opens the store in the database that a postgres:// URL names.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("--database must be a URL such as postgres://user:password@host/name; for SQLite, leave it out")
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = writeTimeout
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return nil, err
	}

	s := &Store{dialect: postgresDialect{}}
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(5 * time.Minute)
		s.closers = append(s.closers, db)
		return db
	}
	s.writes, s.lookups, s.scans = pool(postgresWrites), pool(postgresLookups), pool(postgresScans)
	if err := s.writes.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach PostgreSQL (check --database): %w", err), s.Close())
	}
	return s.start(ctx, migrator{dialect: goose.DialectPostgres, translate: strings.Clone, locker: locker})
}

type postgresDialect struct{}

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

func (postgresDialect) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= writeTimeout {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, lookupTimeout)
}

func (postgresDialect) explain(err error) string {
	const diskFullCode = "53100"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == diskFullCode {
		return diskFull
	}
	return ""
}
