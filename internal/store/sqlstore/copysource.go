package sqlstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

// keyspaceLockTimeout is longer than a node takes to make a keyspace.
const keyspaceLockTimeout = 2 * time.Minute

// WithKeyspaceLock implements cassandrastore.CopySource.
func (s *Store) WithKeyspaceLock(ctx context.Context, f func() error) error {
	err := s.withLock(ctx, lockKeyspace, keyspaceLockTimeout, f)
	if errors.Is(err, errLocked) {
		return errors.New("a migration is under way, or another node is still starting")
	}
	return err
}

// Identity implements cassandrastore.CopySource.
func (s *Store) Identity(ctx context.Context) (string, error) {
	created, err := s.creationTime(ctx)
	if err != nil {
		return "", err
	}
	secret, err := s.Secret(ctx, "codes")
	return fmt.Sprintf("%x", sha256.Sum256(append(secret, created...))), err
}

// LinksMovedTo implements cassandrastore.CopySource.
func (s *Store) LinksMovedTo(ctx context.Context) (token int64, _ error) {
	return s.counter(ctx, "handed_over")
}

// MarkLinksMoved implements cassandrastore.CopySource. It reads every link, and so has no timeout. The constraints make
// the writes of a node that was left running fail, since they would otherwise be lost. The search index goes, and so
// does its cursor, which would keep the event feed from being trimmed.
func (s *Store) MarkLinksMoved(ctx context.Context, token int64) error {
	tx, err := s.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // The error that led here says more.
	_, err = tx.ExecContext(ctx, fmt.Sprintf(`
		ALTER TABLE links ADD CONSTRAINT links_are_on_cassandra CHECK (false) NOT VALID;
		ALTER TABLE click_heads ADD CONSTRAINT links_are_on_cassandra CHECK (false) NOT VALID;
		UPDATE counters SET value = %d WHERE name = 'handed_over';
		DELETE FROM `+searchCursor+`;
		TRUNCATE link_search, link_search_backfill;
		INSERT INTO link_limits (id, version, used) SELECT id, version, used FROM links
			WHERE `+notErased+` AND (max_clicks > 0 OR used > 0)`, token))
	if err != nil {
		return err
	}
	return tx.Commit()
}

// livePages selects the pages of roll-ups, without those of removed links.
const livePages = `click_pages p WHERE EXISTS (SELECT 1 FROM click_heads h WHERE h.subject = p.subject)`

// DescribeLinks implements cassandrastore.CopySource. It reads every link, and so has no timeout.
func (s *Store) DescribeLinks(ctx context.Context) (state string, rows int64, err error) {
	_, err = executor{ctx, s, s.scans}.row(`SELECT concat_ws(' ', l.n, ids, versions, h.n, positions, p.n),
		l.n + h.n + p.n FROM
		(SELECT count(*) AS n, sum(id) AS ids, sum(version) AS versions FROM links) AS l,
		(SELECT count(*) AS n, sum(position) AS positions FROM click_heads) AS h,
		(SELECT count(*) AS n FROM `+livePages+`) AS p`, nil, &state, &rows)
	return state, rows, err
}

// LinksAfter implements cassandrastore.CopySource.
func (s *Store) LinksAfter(ctx context.Context, id int64, limit int) ([]link.Link, error) {
	ctx, cancel := s.withTimeout(ctx, scanTimeout)
	defer cancel()
	return executor{ctx, s, s.scans}.links(false, `links WHERE id > ? ORDER BY id LIMIT ?`, id, limit)
}

// OpenRollupsAfter implements cassandrastore.CopySource.
func (s *Store) OpenRollupsAfter(
	ctx context.Context, subject int64, limit int, each func(click.Subject, *click.OpenRollup),
) error {
	return s.scan(ctx, `SELECT subject, clicks, bots, position, data FROM click_heads
		WHERE subject > ? ORDER BY subject LIMIT ?`, []any{subject, limit}, func(rows *sql.Rows) error {
		var h click.OpenRollup
		err := rows.Scan(&subject, &h.Clicks, &h.Bots, &h.Position, &h.Data)
		each(click.Subject(subject), &h)
		return err
	})
}

// PagesAfter implements cassandrastore.CopySource.
func (s *Store) PagesAfter(
	ctx context.Context, after [3]int64, limit int, each func(click.Subject, int64, *click.Page),
) error {
	return s.scan(ctx, `SELECT subject, last_quarter, position, first_quarter, data FROM `+livePages+`
		AND (subject, last_quarter, position) > (?, ?, ?) ORDER BY subject, last_quarter, position LIMIT ?`,
		[]any{after[0], after[1], after[2], limit}, func(rows *sql.Rows) error {
			var p click.Page
			err := rows.Scan(&after[0], &p.Last, &after[2], &p.First, &p.Data)
			each(click.Subject(after[0]), after[2], &p)
			return err
		})
}
