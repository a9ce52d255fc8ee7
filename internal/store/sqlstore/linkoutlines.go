package sqlstore

import (
	"context"
	"database/sql"
	"encoding/json"

	"shortlist/internal/link"
)

// Outlines implements link.Store.
func (s *Store) Outlines(ctx context.Context, f link.Filter) (outlines []link.Outline, _ error) {
	from, where := newestFirst.index(f)
	if from == `link_tags` {
		from += s.dialect.joinByKey(`links`, `id = link_tags.id`) + ` USING (owner, created_at, id)`
		f.Tags = f.Tags[1:]
	}
	where.addFilters(f)
	var (
		l            link.Link
		tags, extras sql.RawBytes
	)
	err := s.scan(ctx, `SELECT id, created_at, domain, code, kind, url, tags, max_clicks, extras FROM `+from+
		` WHERE `+where.String()+newestFirst.orderBy()+` LIMIT ?`, append(where.args, f.Limit), func(rows *sql.Rows) error {
		l.Tags, l.Protection = nil, link.Protection{}
		err := rows.Scan(&l.ID, (*storedTime)(&l.CreatedAt), &l.Domain, &l.Code, &l.Kind, &l.URL, &tags,
			&l.MaxClicks, &extras)
		if err == nil && len(tags) > 0 {
			err = json.Unmarshal(tags, &l.Tags)
		}
		if err == nil && len(extras) > 0 {
			err = json.Unmarshal(extras, &l.Protection)
		}
		outlines = append(outlines, l.Outline())
		return err
	})
	return outlines, err
}
