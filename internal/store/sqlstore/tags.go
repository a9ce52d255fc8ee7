package sqlstore

import (
	"context"
	"iter"

	"shortlist/internal/account"
	"shortlist/internal/link"
)

const tagCountColumns = `owner, tag, name, links`

func tagCountValues(counts []link.TagCount) (values []any) {
	for _, c := range counts {
		values = append(values, c.Owner, c.Key, c.Name, c.Links)
	}
	return values
}

// addTagCounts adds to the counts of tags, and drops those that reach 0.
func (s executor) addTagCounts(counts []link.TagCount) error {
	if len(counts) == 0 {
		return nil
	}
	_, err := s.insert(`tag_counts`, tagCountColumns, `ON CONFLICT (owner, tag) DO UPDATE SET
		links = tag_counts.links + excluded.links, name = coalesce(nullif(excluded.name, ''), tag_counts.name)`,
		tagCountValues(counts))
	for i := 0; i < len(counts) && err == nil; i++ {
		if c := &counts[i]; c.Links <= 0 {
			_, err = s.exec(`DELETE FROM tag_counts WHERE owner = ? AND tag = ? AND links <= 0`, c.Owner, c.Key)
		}
	}
	return err
}

// Tags implements link.TagStore.
func (s *Store) Tags(ctx context.Context, owner int64, text, after string, limit int) ([]link.TagCount, error) {
	where := condition(`tag > ? AND tag LIKE ? ESCAPE '\'`, after, containing(text))
	if owner != account.AllWorkspaces {
		where.add(`owner = ?`, owner)
	}
	return list(ctx, s, func(c *link.TagCount) []any { return []any{&c.Owner, &c.Key, &c.Name, &c.Links} },
		`SELECT min(owner), tag, max(name), CAST(sum(links) AS BIGINT) FROM tag_counts WHERE `+where.String()+`
		GROUP BY tag ORDER BY tag LIMIT ?`, append(where.args, limit)...)
}

// FillTagCounts implements cassandrastore.SQLStore.
func (s *Store) FillTagCounts(ctx context.Context, counts iter.Seq2[link.TagCount, error]) error {
	if uncounted, err := s.counter(ctx, "uncounted_tags"); uncounted == 0 {
		return err
	}
	var some []link.TagCount
	save := func(tx executor) error { // an interrupted attempt may have stored them already
		_, err := tx.insert(`tag_counts`, tagCountColumns, `ON CONFLICT DO NOTHING`, tagCountValues(some))
		return err
	}
	for c, err := range counts {
		if some = append(some, c); err == nil && len(some) == maxInsertRows {
			err, some = s.transact(ctx, save), nil
		}
		if err != nil {
			return err
		}
	}
	if err := s.transact(ctx, save); err != nil {
		return err
	}
	_, err := s.execAlone(ctx, `UPDATE counters SET value = 0 WHERE name = 'uncounted_tags'`)
	return err
}
