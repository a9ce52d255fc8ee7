package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/link"
)

const (
	// rollupLock names the lock that every writer of roll-ups takes. Nodes of all releases must agree on it.
	rollupLock = "folds"
	// rollupChunk is how many open roll-ups one statement reads or writes.
	rollupChunk = 32
	// Limits on one transaction of UpdateOpenRollups.
	maxAggregateTime  = 250 * time.Millisecond
	maxAggregateBytes = 1 << 20
	// orphanChunk is how many pages of removed links one transaction deletes.
	orphanChunk = 200
)

// VisitorSalt implements click.SaltStore.
func (s *Store) VisitorSalt(ctx context.Context, day uint32) ([]byte, error) {
	return s.sharedSecret(ctx, `INSERT INTO visitor_salts (day, salt) VALUES (?, ?) ON CONFLICT DO NOTHING`,
		`SELECT salt FROM visitor_salts WHERE day = ?`, int64(day))
}

// DropVisitorSalts implements click.SaltStore.
func (s *Store) DropVisitorSalts(ctx context.Context, before uint32) error {
	// The salts are overwritten first, since SQLite leaves a deleted row's bytes in the file.
	return s.transact(ctx, func(tx executor) error {
		zeros := make([]byte, secretBytes)
		if _, err := tx.exec(`UPDATE visitor_salts SET salt = ? WHERE day < ?`, zeros, int64(before)); err != nil {
			return err
		}
		_, err := tx.exec(`DELETE FROM visitor_salts WHERE day < ?`, int64(before))
		return err
	})
}

// UpdateOpenRollups implements click.AggregateStore.
func (s *Store) UpdateOpenRollups(
	ctx context.Context, subjects []click.Subject, update func(int, *click.OpenRollup) (*click.Page, error),
) (done int, err error) {
	err = s.transact(ctx, func(tx executor) error {
		if err := tx.lockCounter(rollupLock); err != nil {
			return err
		}
		// Every commit empties the caches of SQLite's readers, so the transaction goes on for longer while no other write is
		// waiting.
		start, written := time.Now(), 0
		mayGoOn := func() bool {
			took := time.Since(start)
			return written < maxAggregateBytes && (took < groupTime || took < maxAggregateTime && s.waiting.Load() == 0)
		}
		for done < len(subjects) && mayGoOn() {
			chunk := subjects[done:min(done+rollupChunk, len(subjects))]
			err := tx.updateOpenRollups(chunk, func(i int, open *click.OpenRollup) (*click.Page, error) {
				page, err := update(done+i, open)
				written += len(open.Data)
				return page, err
			})
			if err != nil {
				return err
			}
			done += len(chunk)
		}
		return nil
	})
	return done, err
}

func (s executor) updateOpenRollups(
	subjects []click.Subject, update func(int, *click.OpenRollup) (*click.Page, error),
) error {
	rollups, err := s.lockOpenRollups(subjects)
	if err != nil {
		return err
	}
	values := make([]any, 0, 6*len(subjects))
	for i, subject := range subjects {
		open := rollups[subject]
		if open == nil {
			continue
		}
		before := open.Position
		page, err := update(i, open)
		if err == nil && page != nil {
			_, err = s.exec(`INSERT INTO click_pages (subject, last_quarter, position, first_quarter, data)
				VALUES (?, ?, ?, ?, ?)`,
				int64(subject), int64(page.Last), open.Position, int64(page.First), page.Data)
		}
		if err != nil {
			return err
		}
		if open.Position != before {
			values = append(values, int64(subject), open.Owner, open.Clicks, open.Bots, open.Position, open.Data)
		}
	}
	_, err = s.insert(`click_heads`, `subject, link_owner, clicks, bots, position, data`, `ON CONFLICT (subject) DO UPDATE
		SET clicks = excluded.clicks, bots = excluded.bots, position = excluded.position, data = excluded.data`, values)
	return err
}

// lockOpenRollups returns the open roll-up of each subject, or an empty one if it has none yet. It leaves out erased
// links that no round needs. Its row locks keep a link from being changed until its roll-up is written.
func (s executor) lockOpenRollups(subjects []click.Subject) (map[click.Subject]*click.OpenRollup, error) {
	ids := make([]any, len(subjects))
	for i, subject := range subjects {
		ids[i] = int64(subject)
	}
	rollups := make(map[click.Subject]*click.OpenRollup, len(subjects))
	list, args := inList(ids)
	err := s.rows(`SELECT subject, link_owner, clicks, bots, position, data FROM click_heads
		WHERE subject IN `+list+` FOR UPDATE`, args,
		func(rows *sql.Rows) error {
			var subject int64
			var open click.OpenRollup
			err := rows.Scan(&subject, &open.Owner, &open.Clicks, &open.Bots, &open.Position, &open.Data)
			rollups[click.Subject(subject)] = &open
			return err
		})
	ids = ids[:0]
	missing := map[int64][]click.Subject{} // by link
	for _, subject := range subjects {
		switch {
		case rollups[subject] != nil:
		case subject.Link() != 0:
			ids, missing[subject.Link()] = append(ids, subject.Link()), append(missing[subject.Link()], subject)
		default:
			rollups[subject] = &click.OpenRollup{}
		}
	}
	if err != nil || len(ids) == 0 {
		return rollups, err
	}
	list, args = inList(ids)
	addEmpty := func(rows *sql.Rows) error {
		var id, owner int64
		err := rows.Scan(&id, &owner)
		for _, subject := range missing[id] {
			if rollups[subject] = (&click.OpenRollup{}); subject.IsLink() {
				rollups[subject].Owner = owner
			}
		}
		delete(missing, id)
		return err
	}
	err = s.rows(`SELECT id, CASE WHEN removed_at IS NULL THEN owner ELSE 0 END FROM links
		WHERE id IN `+list+` AND `+notErased+` FOR UPDATE`, args, addEmpty)
	if err != nil || len(missing) == 0 {
		return rollups, err
	}
	return rollups, s.rows(`SELECT link, 0 FROM click_erased_links
		WHERE link IN `+list+` AND position > `+finishedRound, args, addEmpty)
}

// dropStatistics deletes a link's open roll-ups, without which nothing reads its pages. The pages may be too many for
// one transaction, so they are left to DropOrphanPages.
func (s executor) dropStatistics(linkID int64) error {
	var subjects []any
	first, end := int64(click.OfDestination(linkID, 0)), int64(click.OfDestination(linkID+1, 0))
	err := s.rows(`DELETE FROM click_heads WHERE subject = ? OR subject >= ? AND subject < ? RETURNING subject`,
		[]any{linkID, first, end}, func(rows *sql.Rows) error {
			var subject int64
			err := rows.Scan(&subject)
			subjects = append(subjects, subject)
			return err
		})
	if err == nil {
		_, err = s.insert(`click_orphans`, `subject`, ``, subjects)
	}
	return err
}

// DropOrphanPages drops a few pages of removed links, and reports whether there may be more.
func (s *Store) DropOrphanPages(ctx context.Context) (bool, error) {
	if found, err := s.lookup(ctx, `SELECT 1 FROM click_orphans LIMIT 1`, nil, new(int)); !found {
		return false, err
	}
	const some = `(SELECT subject FROM click_orphans ORDER BY subject LIMIT ?)`
	err := s.transact(ctx, func(tx executor) error {
		if _, err := tx.exec(`DELETE FROM click_pages WHERE (subject, last_quarter, position) IN (
			SELECT subject, last_quarter, position FROM click_pages WHERE subject IN `+some+` LIMIT ?)`,
			orphanChunk, orphanChunk); err != nil {
			return err
		}
		_, err := tx.exec(`DELETE FROM click_orphans WHERE subject IN `+some+`
			AND NOT EXISTS (SELECT 1 FROM click_pages p WHERE p.subject = click_orphans.subject)`, orphanChunk)
		return err
	})
	return err == nil, err
}

// Totals implements link.Store.
func (s *Store) Totals(ctx context.Context, linkID int64) (t link.Totals, err error) {
	_, err = s.lookup(ctx, `SELECT clicks, bots FROM click_heads WHERE subject = ?`, []any{linkID}, &t.Clicks, &t.Bots)
	return t, err
}
