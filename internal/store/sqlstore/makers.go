package sqlstore

import (
	"context"
	"database/sql"
	"slices"
)

// UserEmails implements account.MakerStore.
func (s *Store) UserEmails(ctx context.Context, ids []int64) (map[int64]string, error) {
	return s.textsByID(ctx, `SELECT id, email FROM users`, ids)
}

// KeyNames implements account.MakerStore.
func (s *Store) KeyNames(ctx context.Context, ids []int64) (map[int64]string, error) {
	return s.textsByID(ctx, `SELECT id, CASE WHEN name = '' THEN hint ELSE name END FROM api_keys`, ids)
}

// textsByID runs a query for an ID and a text on the rows with some IDs.
func (s *Store) textsByID(ctx context.Context, query string, ids []int64) (map[int64]string, error) {
	ctx, cancel := s.dialect.shortTimeout(ctx)
	defer cancel()
	texts := make(map[int64]string, len(ids))
	for some := range slices.Chunk(ids, keysPerQuery) {
		in, args := inList(some)
		if err := (executor{ctx, s, s.lookups}).rows(query+` WHERE id IN `+in, args, func(rows *sql.Rows) error {
			var id int64
			var text string
			err := rows.Scan(&id, &text)
			texts[id] = text
			return err
		}); err != nil {
			return nil, err
		}
	}
	return texts, nil
}
