// Package enginetest gives tests empty stores on real engines.
package enginetest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/sqlstore"
)

// Place is where a store lives: in Data, or else in Database.
type Place struct {
	Data      string // a folder, for SQLite
	Database  string // a URL, for PostgreSQL
	Cassandra string // a URL, if the links are there
}

// Each runs a test on an empty place in each SQL engine.
func Each(t *testing.T, test func(*testing.T, Place)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns an empty folder.
func SQLite(t *testing.T) Place { return Place{Data: t.TempDir()} }

// Running returns the value of an engine's variable, such as SHORTLIST_REDIS. Without it, it
// skips the test, or fails it if $REQUIRE_ENGINES is set.
func Running(t *testing.T, engine, variable string) string {
	t.Helper()
	return require(t, variable, engine+" is not running; first: export $(scripts/engines up "+engine+")")
}

// Release1 returns the folder that scripts/release-1 has filled. Without one, it does as Running does.
func Release1(t *testing.T) string {
	t.Helper()
	return require(t, "SHORTLIST_TEST_RELEASE_1", "release 1 is not built; first: export $(scripts/release-1)")
}

func require(t *testing.T, variable, advice string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		if os.Getenv("REQUIRE_ENGINES") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	return value
}

// Redis returns the URL of a server that evicts.
func Redis(t *testing.T) string { return Running(t, "redis", "SHORTLIST_REDIS") }

// RankRedis returns the URL of a cluster that does not.
func RankRedis(t *testing.T) string { return Running(t, "rank-redis", "SHORTLIST_RANK_REDIS") }

// Kafka returns a broker.
func Kafka(t *testing.T) string { return Running(t, "kafka", "SHORTLIST_KAFKA") }

// Postgres returns a new schema in the database at $SHORTLIST_DATABASE.
func Postgres(t *testing.T) Place {
	t.Helper()
	server := Place{Database: Running(t, "postgres", "SHORTLIST_DATABASE")}
	schema := "test_" + strings.ToLower(rand.Text())
	place := server.InSchema(t, schema)
	t.Cleanup(func() { server.Exec(t, "DROP SCHEMA "+schema+" CASCADE") })
	return place
}

// TryOpen opens the store, and closes it when the test ends.
func (p Place) TryOpen(t *testing.T) (*sqlstore.Store, error) {
	t.Helper()
	open, where := sqlstore.OpenSQLite, p.Data
	if p.Database != "" {
		open, where = sqlstore.OpenPostgres, p.Database
	}
	store, err := open(t.Context(), where)
	if err == nil {
		t.Cleanup(func() { testkit.OK(t, store.Close()) })
	}
	return store, err
}

// Open is TryOpen for a store that must open.
func (p Place) Open(t *testing.T) *sqlstore.Store {
	t.Helper()
	store, err := p.TryOpen(t)
	testkit.OK(t, err)
	return store
}

// Exec runs a statement behind the store's back.
func (p Place) Exec(t *testing.T, statement string) {
	t.Helper()
	db := p.connect(t)
	defer db.Close()
	_, err := db.Exec(statement)
	testkit.OK(t, err)
}

// Count returns the number of rows in a table, which a WHERE clause may follow.
func (p Place) Count(t *testing.T, from string) (n int) {
	t.Helper()
	db := p.connect(t)
	defer db.Close()
	testkit.OK(t, db.QueryRow("SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// Rows returns each row of a query's result as text, in a form that is the same on SQLite and PostgreSQL.
func (p Place) Rows(t *testing.T, query string) (found [][]string) {
	t.Helper()
	db := p.connect(t)
	defer db.Close()
	rows, err := db.Query(query)
	testkit.OK(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	testkit.OK(t, err)
	for rows.Next() {
		row, fields := make([]string, len(columns)), make([]any, len(columns))
		for i := range fields {
			fields[i] = new(any)
		}
		testkit.OK(t, rows.Scan(fields...))
		for i, field := range fields {
			switch value := *field.(*any); value { //nolint:forcetypeassert // It was made above.
			case true:
				row[i] = "1"
			case false:
				row[i] = "0"
			default:
				row[i] = fmt.Sprint(value)
			}
		}
		found = append(found, row)
	}
	testkit.OK(t, rows.Err())
	return found
}

// BlockWrites keeps a store on SQLite from committing until release is called. A write gives up after five seconds.
func (p Place) BlockWrites(t *testing.T) (release func()) {
	t.Helper()
	return p.hold(t, "BEGIN IMMEDIATE")
}

// BlockTable keeps a store on PostgreSQL from reading or writing a table until release is called.
func (p Place) BlockTable(t *testing.T, table string) (release func()) {
	t.Helper()
	return p.hold(t, "BEGIN; LOCK "+table)
}

// hold runs statements that begin a transaction, and leaves that open.
func (p Place) hold(t *testing.T, statements string) (release func()) {
	t.Helper()
	db := p.connect(t)
	db.SetMaxOpenConns(1)
	_, err := db.Exec(statements)
	testkit.OK(t, err)
	return func() { testkit.OK(t, db.Close()) }
}

func (p Place) connect(t *testing.T) *sql.DB {
	t.Helper()
	driver, source := "sqlite", "file:"+p.Data+"/shortlist.db?_pragma=busy_timeout(5000)"
	if p.Database != "" {
		driver, source = "pgx", p.Database
	}
	db, err := sql.Open(driver, source)
	testkit.OK(t, err)
	return db
}
