package sqlstore

import (
	"context"

	"shortlist/internal/link"
)

var (
	insertLink = `INSERT INTO links (` + writtenLinkColumns + `) VALUES (` + linkParameters + `) ON CONFLICT DO NOTHING`
	updateLink = `UPDATE links SET (` + writtenLinkColumns + `) = (` + linkParameters + `) WHERE id = ? AND version = ?`
)

// Receipt implements link.Store.
func (s *Store) Receipt(ctx context.Context, owner int64, key string) (*link.Receipt, error) {
	r := link.Receipt{Owner: owner, Key: key}
	found, err := s.lookup(ctx, `SELECT created_at, fingerprint, answer FROM receipts WHERE owner = ? AND key = ?`,
		[]any{owner, key}, (*storedTime)(&r.CreatedAt), &r.Fingerprint, &r.Answer)
	if !found {
		return nil, err
	}
	return &r, nil
}

// Apply implements link.Store.
func (s *Store) Apply(_ context.Context, changes []link.Change, receipt *link.Receipt) error {
	return s.write(func(tx session) error {
		if r := receipt; r != nil {
			n, err := tx.exec(`INSERT INTO receipts (owner, key, created_at, fingerprint, answer) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
				r.Owner, r.Key, micros(r.CreatedAt), r.Fingerprint, r.Answer)
			if err != nil {
				return err
			}
			if n == 0 {
				return &link.ConflictError{Change: -1}
			}
		}
		for i := range changes {
			applied, err := tx.applyChange(&changes[i])
			if err != nil {
				return err
			}
			if !applied {
				return &link.ConflictError{Change: i}
			}
		}
		return nil
	})
}

// applyChange reports false if a condition of the change does not hold.
func (s session) applyChange(c *link.Change) (bool, error) {
	if c.Rival != "" {
		taken, err := s.row(`SELECT 1 FROM links WHERE domain = ? AND key = ?`, []any{c.New.Domain, c.Rival}, new(int))
		if taken || err != nil {
			return false, err
		}
	}
	statement, args := insertLink, linkValues(&c.New)
	if c.Old != nil {
		statement, args = updateLink, append(args, c.Old.ID, c.Old.Version)
	}
	if n, err := s.exec(statement, args...); n == 0 {
		return false, err
	}
	if c.Old != nil {
		if err := s.eachTag(c.Old, `DELETE FROM link_tags WHERE owner = ? AND tag = ? AND created_at = ? AND id = ?`); err != nil {
			return false, err
		}
	}
	if c.New.Removed() {
		return true, s.dropStatistics(c.New.ID)
	}
	return true, s.eachTag(&c.New, `INSERT INTO link_tags (owner, tag, created_at, id) VALUES (?, ?, ?, ?)`)
}

func (s session) eachTag(l *link.Link, statement string) error {
	for _, tag := range l.Tags {
		if _, err := s.exec(statement, l.Owner, link.Fold(tag), micros(l.CreatedAt), l.ID); err != nil {
			return err
		}
	}
	return nil
}
