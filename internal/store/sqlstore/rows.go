package sqlstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/netip"
)

// storedJSON scans what jsonList stored.
type storedJSON struct{ into any }

func (j storedJSON) Scan(value any) error {
	if text := fmt.Sprintf("%s", value); text != "" {
		return json.Unmarshal([]byte(text), j.into)
	}
	return nil
}

// jsonList returns the stored form of a list, which is empty for none.
func jsonList[T string | int64 | netip.Prefix](list []T) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // these always encode
	return string(text)
}

// unlessFound returns a look-up's error, or notFound if it found no row.
func unlessFound(found bool, err, notFound error) error {
	if !found && err == nil {
		return notFound
	}
	return err
}

// list reads each row of a query into a new T, whose destinations fields returns.
func list[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	ctx, cancel := s.withTimeout(ctx, scanTimeout)
	defer cancel()
	return listIn(executor{ctx, s, s.scans}, fields, query, args...)
}

// quickList is list for a query that reads few rows. It uses the pool for lookups, since searches may fill the other.
func quickList[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	ctx, cancel := s.withTimeout(ctx, lookupTimeout)
	defer cancel()
	return listIn(executor{ctx, s, s.lookups}, fields, query, args...)
}

// listIn is list on a given connection or transaction.
func listIn[T any](s executor, fields func(*T) []any, query string, args ...any) (items []T, err error) {
	err = s.rows(query, args, func(rows *sql.Rows) error {
		items = append(items, *new(T))
		return rows.Scan(fields(&items[len(items)-1])...)
	})
	return items, err
}

// oneField is the fields function of list for rows that have a single column.
func oneField[T any](value *T) []any { return []any{value} }

// incrementCounter adds one to a counter and returns it. The counter stays locked until the transaction ends.
func (s executor) incrementCounter(counter string) (value int64, err error) {
	_, err = s.row(`UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value`, []any{counter}, &value)
	return value, err
}

// lockCounter locks a counter's row until the transaction ends. Transactions that lock the same counter take turns,
// even on different nodes, which also protects rows that do not exist yet.
func (s executor) lockCounter(counter string) error {
	_, err := s.row(`SELECT 1 FROM counters WHERE name = ? FOR UPDATE`, []any{counter}, new(int))
	return err
}

func (s *Store) counter(ctx context.Context, name string) (value int64, err error) {
	_, err = s.lookup(ctx, `SELECT value FROM counters WHERE name = ?`, []any{name}, &value)
	return value, err
}

// unlessChanged returns a statement's error, or refusal if it changed no row.
func unlessChanged(rows int, err, refusal error) error { return unlessFound(rows > 0, err, refusal) }
