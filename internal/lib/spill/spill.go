// Package spill has a map that moves to the temporary folder when it outgrows its memory.
package spill

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"

	_ "modernc.org/sqlite" // the driver

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
)

const (
	// entryBytes is the memory that an entry takes, not counting its value.
	entryBytes = 80
	// filterBits is the size of Map.filter, which then takes 4 MiB.
	filterBits = 1 << 25
)

// digest stands for a key, however long that is.
type digest [16]byte

func digestOf(key string) digest {
	sum := sha256.Sum256([]byte(key))
	return digest(sum[:])
}

// Map maps strings to strings, and is safe for concurrent use. Its owner must call Close.
//
// The latest entries are in memory, and the others in a temporary SQLite database. If that fails, the Map gives wrong
// answers from then on, so its user must check Err before acting on any.
type Map struct {
	maxBytes int

	mu     sync.Mutex
	latest map[digest]string
	size   int
	err    error

	// These are nil until the first entries are moved to disk.
	db     *sql.DB
	lookup *sql.Stmt
	filter []byte // has a bit set for each key on disk, which saves most look-ups of absent keys
}

// New returns a map that keeps about maxBytes of entries in memory. Once it has more, it takes another 6 MiB.
func New(maxBytes int) *Map { return &Map{maxBytes: maxBytes, latest: map[digest]string{}} }

// Get returns the value of a key, or "".
func (m *Map) Get(key string) string {
	d := digestOf(key)
	m.mu.Lock()
	defer m.mu.Unlock()
	value, found := m.latest[d]
	if at, bit := d.filterBit(); found || m.err != nil || m.filter == nil || m.filter[at]&bit == 0 {
		return value
	}
	if err := m.lookup.QueryRowContext(context.Background(), d[:]).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		m.err = err
	}
	return value
}

// Set gives a key a value. It keeps the value itself, which should therefore be no part of a larger string.
func (m *Map) Set(key, value string) {
	d := digestOf(key)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return
	}
	if old, found := m.latest[d]; found {
		m.size -= entryBytes + len(old)
	}
	m.latest[d] = value
	if m.size += entryBytes + len(value); m.size > m.maxBytes {
		m.err = m.moveToDisk(context.Background())
	}
}

// Err returns the first failure of the temporary database, or nil.
func (m *Map) Err() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		return nil
	}
	return fault.StoreUnavailable.New("cannot use the temporary folder, which may be full").WithCause(m.err)
}

// Close removes the temporary database.
func (m *Map) Close() {
	if m.db != nil {
		_ = m.db.Close() // its content is no longer needed
	}
}

func (d digest) filterBit() (at uint32, bit byte) {
	n := binary.BigEndian.Uint32(d[:]) % filterBits
	return n / 8, 1 << (n % 8)
}

func (m *Map) open(ctx context.Context) (err error) {
	// A database without a name is private to its connection, and SQLite removes its file even if the process is killed.
	if m.db, err = sql.Open("sqlite", ""); err != nil {
		return err
	}
	m.db.SetMaxOpenConns(1)
	m.filter = make([]byte, filterBits/8)
	_, err = m.db.ExecContext(ctx, `PRAGMA journal_mode = OFF;
		CREATE TABLE entries (key BLOB PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID`)
	if err == nil {
		m.lookup, err = m.db.PrepareContext(ctx, `SELECT value FROM entries WHERE key = ?`)
	}
	return err
}

func (m *Map) moveToDisk(ctx context.Context) error {
	if m.db == nil {
		if err := m.open(ctx); err != nil {
			return err
		}
	}
	tx, err := m.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return cmp.Or(m.insertLatest(ctx, tx), tx.Commit())
}

// insertLatest goes in the order of the keys, so that it touches each page of the database once.
func (m *Map) insertLatest(ctx context.Context, tx *sql.Tx) error {
	insert, err := tx.PrepareContext(ctx, `REPLACE INTO entries VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	pacer := pace.Pacer{TimeSlice: pace.LongTimeSlice}
	for _, d := range slices.SortedFunc(maps.Keys(m.latest), func(a, b digest) int { return bytes.Compare(a[:], b[:]) }) {
		if _, err := insert.ExecContext(ctx, d[:], m.latest[d]); err != nil {
			return err
		}
		at, bit := d.filterBit()
		m.filter[at] |= bit
		pacer.Step()
	}
	clear(m.latest)
	m.size = 0
	return nil
}
