package cassandrastore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// How many links or open roll-ups, and how many pages of roll-ups, a copy reads at a time.
const (
	copyRows  = 2000
	copyPages = 100
)

// CopySource is the part of the SQL store that is needed to move its links to Cassandra.
type CopySource interface {
	// WithKeyspaceLock calls f while no other node or command is in such a call.
	WithKeyspaceLock(ctx context.Context, f func() error) error
	// Identity returns a string that no other store has.
	Identity(ctx context.Context) (string, error)
	// MarkLinksMoved records for good that the links are in the keyspace that has the token, and that the SQL store's own
	// no longer count. LinksMovedTo returns that token, or 0 if the links have not moved.
	MarkLinksMoved(ctx context.Context, token int64) error
	LinksMovedTo(ctx context.Context) (token int64, err error)

	// DescribeLinks returns a string that changes whenever a link or roll-up does, and how many rows those have.
	DescribeLinks(ctx context.Context) (state string, rows int64, err error)
	// These read the links, tombstones included, and the roll-ups, in order after the given one. Pages are ordered by
	// their subject, their Last and their position.
	LinksAfter(ctx context.Context, id int64, limit int) ([]link.Link, error)
	OpenRollupsAfter(ctx context.Context, subject int64, limit int, each func(click.Subject, *click.OpenRollup)) error
	PagesAfter(
		ctx context.Context, after [3]int64, limit int, each func(subject click.Subject, position int64, p *click.Page),
	) error
}

// copyState is how far a copy has got. It is stored as JSON.
type copyState struct {
	Source   string   `json:"source"` // what DescribeLinks returned at the start
	Part     int      `json:"part"`   // 0 for links, 1 for open roll-ups, 2 for pages
	After    [3]int64 `json:"after"`
	Done     int64    `json:"done"`
	Compared bool     `json:"compared"`
}

var fromTheStart = [3]int64{math.MinInt64}

func (s *Store) copyState(ctx context.Context) (state copyState, _ error) {
	text, err := s.readMetadata(ctx, metaCopy)
	if text == "" {
		return state, err
	}
	return state, json.Unmarshal([]byte(text), &state)
}

func (s *Store) saveCopyState(ctx context.Context, state *copyState) error {
	text, _ := json.Marshal(state) // it always encodes
	return s.setMetadata(ctx, metaCopy, string(text))
}

// Copy copies a SQL store's links and roll-ups into a keyspace, compares the two, and returns how many rows it has
// read. It changes nothing in the SQL store. If it is interrupted, no server accepts the keyspace, and calling it again
// continues from there.
func Copy(
	ctx context.Context, url string, sqlStore SQLStore, log *slog.Logger, progress func(stage string, done, total int64),
) (total int64, _ error) {
	if token, err := sqlStore.LinksMovedTo(ctx); token != 0 || err != nil {
		return 0, cmp.Or(err, errors.New("the database has been served with --cassandra, and its links are there already"))
	}
	source, total, err := sqlStore.DescribeLinks(ctx)
	if err != nil || total == 0 { // an empty database stays usable for a migration from SQLite
		return 0, err
	}
	_, err = setUp(ctx, url, sqlStore, log, func(s *Store) error {
		return s.copy(ctx, source, func(stage string, done int64) { progress(stage, done, total) })
	})
	if err != nil {
		return 0, fmt.Errorf("--cassandra: %w", err)
	}
	return total, nil
}

func (s *Store) copy(ctx context.Context, source string, progress func(stage string, done int64)) error {
	state, err := s.copyState(ctx)
	if err == nil && state.Source != source {
		if state.Source != "" {
			err = s.truncate(ctx)
		}
		state = copyState{Source: source, After: fromTheStart}
	}
	if state.Compared = false; err == nil {
		err = s.saveCopyState(ctx, &state)
	}
	if err != nil {
		return err
	}
	if err := s.eachChunk(ctx, &state, func(rows []row) error {
		if err := s.write(ctx, rows); err != nil {
			return err
		}
		progress("copying", state.Done)
		return s.saveCopyState(ctx, &state)
	}); err != nil {
		return err
	}
	difference := s.compare(ctx, func(done int64) { progress("comparing", done) })
	if now, _, err := s.sql.DescribeLinks(ctx); err != nil || now != source {
		return cmp.Or(err, errors.New("the database's links have changed meanwhile; stop all nodes, and migrate again"))
	}
	if difference != nil {
		return difference
	}
	if err := s.setMetadata(ctx, metaAllLinks, allLinksListed); err != nil {
		return err
	}
	state.Compared = true
	return s.saveCopyState(ctx, &state)
}

// truncate drops an outdated copy, made before the SQL store's links changed.
func (s *Store) truncate(ctx context.Context) error {
	if err := s.saveCopyState(ctx, &copyState{Source: "none"}); err != nil {
		return err
	}
	for _, t := range slices.Concat(summedTables, sharedRowTables) {
		if err := s.session.Query(`TRUNCATE ` + t.name).ExecContext(ctx); err != nil {
			return fmt.Errorf("empty %s, for which all servers must be up: %w", t.name, err)
		}
	}
	return nil
}

// eachChunk reads the SQL store's rows from where a state says, a chunk at a time. For each chunk it advances the
// state, and calls f with the rows that Cassandra should have for it.
func (s *Store) eachChunk(ctx context.Context, state *copyState, f func([]row) error) error {
	var rows []row
	add := func(after [3]int64, more ...row) {
		rows, state.After, state.Done = append(rows, more...), after, state.Done+1
	}
	parts := []func() error{
		func() error {
			links, err := s.sql.LinksAfter(ctx, state.After[0], copyRows)
			for _, l := range links {
				id := slotOf(l.Ref())
				values := []any{id.domain, id.folded, map[string]string{l.Ref().Key: encodeLink(l)}}
				add([3]int64{l.ID}, append(rowsOf(&l), row{table: slotTable, timestamp: 1, values: values})...)
			}
			return err
		},
		func() error {
			return s.sql.OpenRollupsAfter(ctx, state.After[0], copyRows, func(subject click.Subject, h *click.OpenRollup) {
				add([3]int64{int64(subject)}, openRollupRow(subject, h))
			})
		},
		func() error {
			return s.sql.PagesAfter(ctx, state.After, copyPages, func(subject click.Subject, position int64, p *click.Page) {
				add([3]int64{int64(subject), int64(p.Last), position}, pageRows(subject, position, p)...)
			})
		},
	}
	for ; state.Part < len(parts); rows = nil {
		if err := parts[state.Part](); err != nil {
			return err
		}
		if len(rows) == 0 {
			state.Part, state.After = state.Part+1, fromTheStart
		} else if err := f(rows); err != nil {
			return err
		}
	}
	return nil
}
