package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"shortlist/internal/lib/workdir"
)

// The files of a data folder.
const (
	databaseFile = "shortlist.db"
	lockFile     = "lock"
)

var (
	// FULL syncs the log at every commit, and fullfsync makes that real on macOS.
	writerPragmas = []string{
		"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "foreign_keys(ON)",
		// The cache is small because a commit may walk all of it, and checkpoints are rare because one delays the next
		// commit.
		"cache_size(-16384)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)", "temp_store(MEMORY)",
		// An import's batch changes some 9,000 pages of a large store. A transaction that changes more than this many writes
		// pages early, and may have to write them again.
		"cache_spill(12000)",
	}
	readerPragmas = []string{"query_only(ON)", "cache_size(-8192)"}

	// sqliteSchema translates the migrations. Only a column of type INTEGER can be a table's row ID. Every index ends with
	// the row ID anyway, and naming it there would keep SQLite from seeking by a seekPair.
	sqliteSchema = strings.NewReplacer("BIGINT", "INTEGER", "BYTEA", "BLOB", ` COLLATE "C"`, "",
		"/* WITHOUT ROWID */", "WITHOUT ROWID", " /* ROWID */, id)", ")", " /* ROWID */, subject)", ")")
)

// seekPair is the two parameters with which a query compares an index's last column and the row ID. Unless the ID has a
// collation, SQLite seeks by the column alone, and then reads all the rows that tie on it.
const seekPair = `(?, ? /* ROWID */)`

// OpenSQLite opens the store in a data folder, making both if need be. The
// folder is locked until the store is closed or the process ends.
func OpenSQLite(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the data folder (choose another with --data): %w", err)
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	workdir.RemoveAbandoned(dir) // left by a restore that was killed

	_, _ = sqlite.Fdatasync(true) // as durable as fsync and quicker, where there is one

	s := &Store{dialect: sqliteDialect{}}
	s.closers = append(s.closers, lock)
	path := filepath.Join(dir, databaseFile)
	// SQLite would let everyone read the file, which holds secrets.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	readers := min(max(runtime.GOMAXPROCS(0), 4), 16)
	for _, pool := range []struct {
		db      **sql.DB
		size    int
		pragmas []string
	}{{&s.writes, 1, writerPragmas}, {&s.lookups, readers, readerPragmas}, {&s.scans, readers, readerPragmas}} {
		if *pool.db, err = sqlitePool(path, pool.size, pool.pragmas); err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.closers = append(s.closers, *pool.db)
	}
	migrations := migrator{dialect: goose.DialectSQLite3, folder: "sqlite", translate: sqliteSchema.Replace}
	if s, err = s.start(ctx, migrations); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func lockFolder(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot use the data folder (choose another with --data): %w", err)
	case !locked:
		return nil, fmt.Errorf("another server is using the data folder %s; stop it, or choose another with --data", dir)
	default:
		return lock, nil
	}
}

// existingStore returns the full path of a data folder's store.
func existingStore(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, databaseFile))
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("there is no store in %s; name the server's data folder with --data", dir)
	}
	return path, err
}

func sqliteURL(path string, options url.Values) string {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func sqlitePool(path string, size int, pragmas []string) (*sql.DB, error) {
	options := url.Values{"_pragma": append([]string{"busy_timeout(5000)"}, pragmas...), "_txlock": {"immediate"}}
	connector, err := sqlite.NewConnector(sqliteURL(path, options))
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(preparingConnector{connector})
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db, nil
}

type sqliteDialect struct{}

// translate relies on two things: SQLite's LIKE ignores the case of ASCII letters, and its one writer needs no locks.
func (sqliteDialect) translate(statement string) string {
	statement = strings.ReplaceAll(statement, seekPair, `(?, ? COLLATE BINARY)`)
	return strings.TrimSuffix(strings.ReplaceAll(statement, " ILIKE ", " LIKE "), " FOR UPDATE")
}

// execAll runs the statements one by one, since the driver parses a text with several of them anew each time.
func (sqliteDialect) execAll(tx executor, statements []string) (err error) {
	for i := 0; i < len(statements) && err == nil; i++ {
		_, err = tx.exec(statements[i])
	}
	return err
}

// shortTimeout sets no timeout. There is no network between us and SQLite, and a context that can end costs two
// goroutines for each statement.
func (sqliteDialect) shortTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithoutCancel(ctx), func() {}
}

func (sqliteDialect) joinByKey(table, _ string) string {
	return ` CROSS JOIN ` + table + ` NOT INDEXED`
}

func (sqliteDialect) groupLock() string { return "" }

func (sqliteDialect) isRetryable(error) bool { return false }

func (sqliteDialect) readOnly() string { return "" }

func (sqliteDialect) explain(err error) string {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return ""
	}
	switch e.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		return diskFull
	case sqlite3.SQLITE_IOERR:
		return "the store's disk is full or failing; check its space and quota"
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return "the store's file is damaged; restore it from a backup"
	default:
		return ""
	}
}
