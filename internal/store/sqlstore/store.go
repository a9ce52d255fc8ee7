// Package sqlstore keeps everything in SQLite or PostgreSQL. Each query is written once, in PostgreSQL's dialect with ?
// for parameters. The dialect interface has the little that differs between the two databases.
//
// Some stored names differ from those in the code:
//
//	head            the last position of a stream
//	click_heads     open roll-ups
//	click_leaders   trending lists
//	complaints      abuse reports
//	board_sweeps    board.Garbage
//	stamp, lane     board.Board's NextTimestamp and Partition
//	tail_weight     board.History's TailBytes; due_weight is its CompactAtBytes
//	leaving         account.User's Deleting
//	changes         the counter of the event feed's last position
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/fault"
)

// The timeouts of reading one row, of a transaction, and of reading many rows. A call that exceeds its timeout returns
// an error of kind Unavailable.
const (
	lookupTimeout = 2 * time.Second
	writeTimeout  = 5 * time.Second
	scanTimeout   = 15 * time.Second
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	// Reads of single rows have connections of their own, so that no search or write keeps a visit waiting.
	lookups, scans, writes *sql.DB

	formerTTL time.Duration // see LoadFormerTTL

	dialect  dialect
	monitor  *hostMonitor // nil on SQLite
	commits  *committer
	reads    sharedReads
	waiting  atomic.Int32              // transactions that have yet to get a connection
	lastFull atomic.Pointer[time.Time] // when a statement last failed on a full disk
	closers  []io.Closer               // in the order of opening
}

// dialect is what differs between SQLite and PostgreSQL.
type dialect interface {
	// translate rewrites a statement for this database.
	translate(statement string) string
	// execAll runs statements that have no parameters, in the way that is quickest.
	execAll(tx executor, statements []string) error
	// shortTimeout limits a statement that is quick unless the database is in trouble.
	shortTimeout(ctx context.Context) (context.Context, context.CancelFunc)
	// groupLock returns a statement that makes the group commits of all nodes take turns, or "" if none is needed.
	groupLock() string
	// isRetryable reports whether a transaction that failed is likely to work if it is run again at once.
	isRetryable(err error) bool
	// explain returns a message for users that names the cause of a driver's error, or "" if it has none.
	explain(err error) string
	// readOnly says why the database takes no writes, or returns "" if it is not known to refuse them.
	readOnly() string
	// matchDocuments selects an owner's links whose documents in the search index may have all of some words. The
	// query is empty if the index cannot help.
	matchDocuments(ctx context.Context, s *Store, owner int64, words []string) (candidates, error)
	// joinByKey returns a join that reaches a table only by looking up its primary key, which match compares with a column
	// of an earlier table. The join's ON or USING must follow.
	joinByKey(table, match string) string
	// encodeDocument returns a document as the search index stores it.
	encodeDocument(document string) string
	// mergeIndex does the upkeep of the search index that is due after a batch of documents.
	mergeIndex(tx executor) error
}

const diskFull = "the store's disk is full; free some space and try again"

// start migrates a store and starts its group commit. It closes the store if that fails.
func (s *Store) start(ctx context.Context, m migrator) (*Store, error) {
	if err := m.migrate(ctx, s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.commits, s.reads.open = newCommitter(s), map[string]*sharedRead{}
	s.closers = append(s.closers, s.commits)
	return s, nil
}

// Close finishes the writes under way and closes the database.
func (s *Store) Close() error {
	var errs []error
	for _, c := range slices.Backward(s.closers) {
		errs = append(errs, c.Close())
	}
	s.closers = nil
	return errors.Join(errs...)
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.lookup(ctx, `SELECT 1`, nil, new(int))
	return err
}

// diskFullPeriod is how long a disk counts as full after a statement has failed on it.
const diskFullPeriod = 10 * time.Second

// ReadOnly says why the store takes no writes, or returns "" if it is not known to refuse them.
func (s *Store) ReadOnly() string {
	if at := s.lastFull.Load(); at != nil && time.Since(*at) < diskFullPeriod {
		return diskFull
	}
	return s.dialect.readOnly()
}

// withTimeout is context.WithTimeout. On PostgreSQL the context also ends when the host stops answering.
func (s *Store) withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if s.monitor == nil {
		return context.WithTimeout(ctx, limit)
	}
	return s.monitor.withTimeout(ctx, limit)
}

// lookup reads at most one row, by a unique index.
func (s *Store) lookup(ctx context.Context, query string, args []any, dest ...any) (found bool, err error) {
	ctx, cancel := s.dialect.shortTimeout(ctx)
	defer cancel()
	return executor{ctx, s, s.lookups}.row(query, args, dest...)
}

// scan reads any number of rows.
func (s *Store) scan(ctx context.Context, query string, args []any, each func(*sql.Rows) error) error {
	ctx, cancel := s.withTimeout(ctx, scanTimeout)
	defer cancel()
	return executor{ctx, s, s.scans}.rows(query, args, each)
}

// unavailable wraps a driver's error in one of kind Unavailable, with a message for users.
func (s *Store) unavailable(err error) error {
	if err == nil {
		return nil
	}
	message := s.dialect.explain(err)
	switch {
	case message == diskFull:
		s.lastFull.Store(new(time.Now()))
	case message != "":
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, sql.ErrTxDone): // a timeout ended the transaction
		message = "the store did not answer in time; try again shortly"
	default:
		message = "the store is not available; try again shortly"
	}
	return fault.StoreUnavailable.New("%s", message).WithCause(err)
}
