package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// table is a table that is to be copied. Its description comes from the two databases' catalogues, so a migration
// cannot add one that a copy leaves out.
type table struct {
	name           string
	columns, types []string // as PostgreSQL has them
	primaryKey     []string
}

// findTables lists the tables to copy, and counts their rows.
func (c *copier) findTables(ctx context.Context) error {
	// In the order of creation, a table comes before those that refer to it. The search index is left out, since the two
	// databases store it differently.
	var names string
	if err := c.source.QueryRowContext(ctx, `SELECT group_concat(name, ' ' ORDER BY rowid) FROM sqlite_schema
		WHERE type = 'table' AND name <> 'schema_versions' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'link_search%'`,
	).Scan(&names); err != nil {
		return err
	}
	for name := range strings.FieldsSeq(names) {
		var (
			t           = table{name: name}
			key         string
			count       int64
			column, typ string
		)
		if err := c.source.QueryRowContext(ctx, `SELECT group_concat(name, ' ' ORDER BY pk), (SELECT count(*) FROM `+name+`)
			FROM pragma_table_info(?) WHERE pk > 0`, name).Scan(&key, &count); err != nil {
			return err
		}
		// The query's error is also returned by its rows.
		rows, _ := c.target.Query(ctx, `SELECT attname, atttypid::regtype::text FROM pg_attribute
			WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, name)
		if _, err := pgx.ForEachRow(rows, []any{&column, &typ}, func() error {
			t.columns, t.types = append(t.columns, column), append(t.types, typ)
			return nil
		}); err != nil {
			return err
		}
		t.primaryKey = strings.Fields(key)
		c.tables, c.total = append(c.tables, t), c.total+count
	}
	return nil
}

// selectAll returns the query that reads the table in the byte order of its primary key.
func (t *table) selectAll(postgres bool) string {
	key := slices.Clone(t.primaryKey)
	for i, column := range key {
		if postgres && t.types[slices.Index(t.columns, column)] == "text" {
			key[i] += ` COLLATE "C"`
		}
	}
	return `SELECT ` + strings.Join(t.columns, ", ") + ` FROM ` + t.name + ` ORDER BY ` + strings.Join(key, ", ")
}

// rows yields the table's rows in SQLite, without the first skip, converted to PostgreSQL's types.
func (t *table) rows(ctx context.Context, source *sql.DB, skip int64) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		rows, err := source.QueryContext(ctx, t.selectAll(false)+` LIMIT -1 OFFSET ?`, skip)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			row, fields := make([]any, len(t.columns)), make([]any, len(t.columns))
			for i := range row {
				fields[i] = &row[i]
			}
			err := rows.Scan(fields...)
			for i, value := range row {
				row[i] = convert(value, t.types[i])
			}
			if !yield(row, err) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

func convert(value any, to string) any {
	switch v := value.(type) {
	case int64:
		switch to {
		case "boolean":
			return v != 0
		case "smallint":
			return int16(v)
		}
	case []byte:
		return append([]byte{}, v...) // nil would be NULL
	}
	return value
}

func sameValue(a, b any) bool {
	if data, ok := a.([]byte); ok {
		other, ok := b.([]byte)
		return ok && bytes.Equal(data, other)
	}
	return a == b
}

func sizeOf(row []any) (size int) {
	for _, value := range row {
		switch v := value.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
		}
	}
	return size
}
