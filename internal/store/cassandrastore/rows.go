package cassandrastore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
)

const (
	// A directory's row is written along with every row that it lists, unless this node has written it within
	// directoryCacheTTL.
	directoryCacheTTL  = time.Minute
	directoryCacheSize = 20_000
	// batchRows is how many entries of one partition share a statement.
	batchRows = 64
)

// table describes the columns of a table that are written together without a condition, with the primary key first. The
// last column is never empty in a row that has been written.
type table struct {
	name    string
	columns []string
	primary int // how many of the columns make the primary key
	// A directory is a table that only lists which partitions another table has.
	directory bool
}

var (
	entryTable  = newTable("listings", "list hour block at id", "domain key")
	blockTable  = newDirectory("blocks", "list hour block")
	hourTable   = newDirectory("hours", "list hour")
	urlTable    = newTable("urls", "hash seat", "at id domain key")
	domainTable = newDirectory("domains", "domain")
	// The table heads has both the open roll-ups and, in a link's own row, the Ref of the link with that ID.
	linkByIDTable   = newTable("heads", "family subject", "owner domain key")
	openRollupTable = newTable("heads", "family subject", "clicks bots data position")
	pageTable       = newTable("pages", "subject last_day first_day last position", "first data")
	pageDayTable    = newDirectory("page_days", "family subject last_day first_day")
	// Only Copy writes slots without a condition, before any node uses the keyspace.
	slotTable = newTable("slots", "domain folded", "links")
)

func newTable(name, keyColumns, otherColumns string) *table {
	primary := strings.Fields(keyColumns)
	return &table{name: name, columns: slices.Concat(primary, strings.Fields(otherColumns)), primary: len(primary)}
}

func newDirectory(name, keyColumns string) *table {
	t := newTable(name, keyColumns, "")
	t.directory = true
	return t
}

func (t *table) where() string {
	return ` WHERE ` + strings.Join(t.columns[:t.primary], ` = ? AND `) + ` = ?`
}

// row is the write or deletion of one row. Its timestamp is a link's version or a position in the ledger, and not a
// clock's time, so a write that is repeated or late cannot undo a later one. A deletion beats a write with the same
// timestamp.
type row struct {
	*table

	timestamp int64 // in a directory, it is the time of writing; see prune
	values    []any
	deleted   bool
}

func (r *row) id() string { return fmt.Sprintf("%s%#v", r.name, r.values[:r.primary]) }

func (r *row) statement() (string, []any) {
	switch {
	case r.deleted:
		return `DELETE FROM ` + r.name + ` USING TIMESTAMP ?` + r.where(),
			append([]any{r.timestamp}, r.values[:r.primary]...)
	case r.table == slotTable:
		return `UPDATE slots USING TIMESTAMP ? SET links = links + ?` + r.where(),
			[]any{r.timestamp, r.values[2], r.values[0], r.values[1]}
	}
	columns, parameters := strings.Join(r.columns, ", "), "?"+strings.Repeat(", ?", len(r.columns)-1)
	return `INSERT INTO ` + r.name + ` (` + columns + `) VALUES (` + parameters + `) USING TIMESTAMP ?`,
		append(slices.Clip(r.values), r.timestamp)
}

// difference returns the writes that turn some rows into others.
func difference(before, after []row) (writes []row) {
	for _, old := range before {
		sameKey := func(r row) bool {
			return r.table == old.table && slices.Equal(r.values[:r.primary], old.values[:r.primary])
		}
		if !old.directory && !slices.ContainsFunc(after, sameKey) {
			old.deleted = true
			writes = append(writes, old)
		}
	}
	for _, next := range after {
		same := func(r row) bool { return r.table == next.table && slices.Equal(r.values, next.values) }
		if next.directory || !slices.ContainsFunc(before, same) {
			writes = append(writes, next)
		}
	}
	return writes
}

// write writes and deletes rows, in any order.
func (s *Store) write(ctx context.Context, rows []row) error {
	var (
		batches     [][]*row
		partitions  = map[[3]any]int{} // the index of each one's latest batch
		directories = map[string]bool{}
	)
	for i := range rows {
		r := &rows[i]
		if r.directory {
			id := r.id()
			if _, fresh := s.directoryCache.GetIfPresent(id); fresh || directories[id] {
				continue
			}
			directories[id], r.timestamp = true, s.Clock.Latest().UnixMicro()
		}
		if r.table == entryTable {
			if at, found := partitions[[3]any(r.values)]; found && len(batches[at]) < batchRows {
				batches[at] = append(batches[at], r)
				continue
			}
			partitions[[3]any(r.values)] = len(batches)
		}
		batches = append(batches, []*row{r})
	}
	if err := inParallel(len(batches), func(i int) error { return s.send(ctx, batches[i]) }); err != nil {
		return unavailable(err)
	}
	for id := range directories {
		s.directoryCache.Set(id, struct{}{})
	}
	return nil
}

func (s *Store) send(ctx context.Context, rows []*row) error {
	if len(rows) == 1 {
		statement, args := rows[0].statement()
		return s.session.Query(statement, args...).ExecContext(ctx)
	}
	batch := s.session.Batch(gocql.UnloggedBatch)
	for _, r := range rows {
		statement, args := r.statement()
		batch.Entries = append(batch.Entries, gocql.BatchEntry{Stmt: statement, Args: args, Idempotent: true})
	}
	return batch.ExecContext(ctx)
}
