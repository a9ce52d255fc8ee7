package cassandrastore

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Each of summedTables has one row for each row of the SQL store, and is read whole and compared by a checksum. In
// sharedRowTables many links share a row, so the comparison only checks that the row exists.
var (
	summedTables    = []*table{slotTable, entryTable, linkByIDTable, openRollupTable, pageTable}
	sharedRowTables = []*table{blockTable, hourTable, urlTable, domainTable, pageDayTable}
)

// checksum is a checksum of rows that does not depend on their order.
type checksum struct{ rows, sum uint64 }

func (c *checksum) add(values []any) {
	if links, isSlot := values[len(values)-1].(map[string]string); isSlot {
		for key, text := range links {
			c.add([]any{values[0], values[1], key, text})
		}
		return
	}
	var text []byte
	for _, value := range values {
		text = fmt.Appendf(text, "%x ", value)
	}
	c.rows, c.sum = c.rows+1, c.sum+xxhash.Sum64(text)
}

// compare returns an error unless the keyspace has all the rows that it should have for the SQL store's.
func (s *Store) compare(ctx context.Context, progress func(done int64)) error {
	sums, state := make([]checksum, len(summedTables)), copyState{After: fromTheStart}
	if err := s.eachChunk(ctx, &state, func(rows []row) error {
		var required []*row
		asked := map[string]bool{}
		for i := range rows {
			if at := slices.Index(summedTables, rows[i].table); at >= 0 {
				sums[at].add(rows[i].values)
			} else if id := rows[i].id(); !asked[id] {
				asked[id], required = true, append(required, &rows[i])
			}
		}
		defer progress(state.Done)
		return inParallel(len(required), func(i int) error { return s.requireRow(ctx, required[i]) })
	}); err != nil {
		return err
	}
	return inParallel(len(summedTables), func(i int) error {
		got, err := s.sum(ctx, summedTables[i])
		if err == nil && got != sums[i] {
			return fmt.Errorf("the table %s differs from the database: it has %d rows, and should have %d; "+
				"drop the keyspace, and migrate again", summedTables[i].name, got.rows, sums[i].rows)
		}
		return err
	})
}

func (s *Store) requireRow(ctx context.Context, r *row) error {
	query := s.session.Query(`SELECT count(*) FROM `+r.name+r.where(), r.values[:r.primary]...)
	n, err := queryFirst(ctx, query, oneField[int64])
	if err == nil && n == 0 {
		return fmt.Errorf("the table %s lacks the row %v; drop the keyspace, and migrate again", r.name, r.values[:r.primary])
	}
	return err
}

func (s *Store) sum(ctx context.Context, t *table) (sum checksum, _ error) {
	query := s.session.Query(`SELECT ` + strings.Join(t.columns, ", ") + ` FROM ` + t.name)
	if t == pageTable {
		query = query.PageSize(pagesPerFetch)
	}
	rows, values := query.IterContext(ctx), make([]any, len(t.columns))
	for stored := (map[string]any{}); rows.MapScan(stored); clear(stored) {
		for i, column := range t.columns {
			values[i] = stored[column]
		}
		if last := values[len(values)-1]; last != nil && !reflect.ValueOf(last).IsZero() {
			sum.add(values)
		}
	}
	return sum, unavailable(rows.Close())
}
