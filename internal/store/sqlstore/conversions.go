package sqlstore

import (
	"context"
	"database/sql"
	"slices"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/unit"
	"shortlist/internal/lib/useragent"
	"shortlist/internal/link"
)

// trackLinks is part of changing links. It adds those that begin to track conversions to tracked_links, and has the
// conversions of those that get another owner follow them.
func (s executor) trackLinks(changes link.Changes) error {
	var added []any
	moved := map[int64][]int64{} // by their new owner
	for i := range changes {
		c := &changes[i]
		if c.New.TrackConversions && (c.Old == nil || !c.Old.TrackConversions) {
			added = append(added, c.New.ID, c.New.Owner)
		}
		if c.Moves() {
			moved[c.New.Owner] = append(moved[c.New.Owner], c.New.ID)
		}
	}
	for owner, links := range moved {
		for some := range slices.Chunk(links, maxInsertRows) {
			in, ids := inList(some)
			_, err := s.exec(`UPDATE tracked_links SET owner = ? WHERE link IN `+in, append([]any{owner}, ids...)...)
			if err != nil {
				return err
			}
		}
	}
	_, err := s.insert(`tracked_links`, `link, owner`, `ON CONFLICT DO NOTHING`, added)
	return err
}

// TrackedLinkOwner implements conversion.Store.
func (s *Store) TrackedLinkOwner(ctx context.Context, id int64) (owner int64, err error) {
	_, err = s.lookup(ctx, `SELECT owner FROM tracked_links WHERE link = ?`, []any{id}, &owner)
	return owner, err
}

// addConversion writes the link's row even for a duplicate, so that its commit too waits for any standby.
func (s executor) addConversion(w *conversion.Add) error {
	var resets int64
	at, c := micros(w.At), &w.Click
	found, err := s.row(`UPDATE tracked_links SET converted_at = CASE WHEN converted_at < ? THEN ? ELSE converted_at END
		WHERE link = ? AND owner = ? RETURNING resets`, []any{at, at, c.Link, w.Workspace}, &resets)
	if !found {
		return unlessFound(found, err, unit.ErrConflict)
	}
	// A conversion from before its link's latest reset gives its ID up.
	if _, err := s.exec(`DELETE FROM conversions WHERE id = ? AND workspace = ?
		AND resets < (SELECT resets FROM tracked_links t WHERE t.link = conversions.link)`, w.ID, w.Workspace); err != nil {
		return err
	}
	// The + 0 keeps the database from going through all of the link's rows by the primary key.
	w.Duplicate, err = s.row(`SELECT 1 FROM conversions WHERE id = ? AND (workspace = ? OR link + 0 = ? AND resets = ?)
		LIMIT 1`, []any{w.ID, w.Workspace, c.Link, resets}, new(int))
	if w.Duplicate || err != nil {
		return err
	}
	if err := s.useConversionKind(w); err != nil {
		return err
	}
	_, err = s.insert(`conversions`,
		`link, resets, at, id, workspace, event, currency, amount, destination, country, agent, referrer`, ``, []any{
			c.Link, resets, at, w.ID, w.Workspace, w.Event, w.Currency, w.Amount,
			int64(c.Destination), int64(c.Country), int64(c.Agent), c.Referrer,
		})
	return err
}

// useConversionKind notes that a conversion's event and currency are in use, unless that makes too many.
func (s executor) useConversionKind(w *conversion.Add) error {
	row := []any{micros(w.At), w.Workspace, w.Event, w.Currency}
	n, err := s.exec(`UPDATE conversion_kinds SET used_at = ? WHERE workspace = ? AND event = ? AND currency = ?`, row...)
	if n > 0 || err != nil {
		return err
	}
	if _, err := s.exec(`DELETE FROM conversion_kinds WHERE workspace = ? AND used_at < ?`,
		w.Workspace, micros(w.At.Add(-conversion.KindLife))); err != nil {
		return err
	}
	if _, err := s.row(`SELECT count(*) FROM conversion_kinds WHERE workspace = ?`, []any{w.Workspace}, &n); err != nil {
		return err
	}
	if n >= conversion.MaxKinds {
		return conversion.ErrTooManyKinds
	}
	_, err = s.insert(`conversion_kinds`, `used_at, workspace, event, currency`, ``, row)
	return err
}

func (s executor) forgetConversions(w conversion.Forget) error {
	_, err := s.exec(`UPDATE tracked_links SET resets = resets + 1, converted_at = 0 WHERE link = ?`, w.Link)
	return err
}

// SumConversions implements conversion.Store.
func (s *Store) SumConversions(
	ctx context.Context, of conversion.Selection, f click.SourceFilter, each func(conversion.Sum),
) error {
	where, args := `converted_at >= ? AND at >= ? AND at < ?`, []any{micros(of.From), micros(of.From), micros(of.To)}
	and := func(needed bool, condition string, values ...any) {
		if needed {
			where, args = where+` AND `+condition, append(args, values...)
		}
	}
	and(of.Link != 0, `t.link = ?`, of.Link)
	and(of.Link == 0 && of.Owner != click.AllOwners, `owner = ?`, of.Owner)
	and(f.Country != 0, `country = ?`, int64(f.Country))
	and(f.Referrer != "", `referrer = ?`, f.Referrer)
	and(f.AgentMask != 0, `agent & ? = ? AND agent <> ?`, int64(f.AgentMask), int64(f.Agent), int64(useragent.Bot))
	// CROSS JOIN makes SQLite start from the links.
	return s.scan(ctx, `SELECT t.link, destination, event, currency, count(*), CAST(sum(amount) AS BIGINT)
		FROM tracked_links t CROSS JOIN conversions c WHERE c.link = t.link AND c.resets = t.resets AND `+where+`
		GROUP BY t.link, destination, event, currency`, args, func(rows *sql.Rows) error {
		var sum conversion.Sum
		err := rows.Scan(&sum.Link, &sum.Destination, &sum.Event, &sum.Currency, &sum.Count, &sum.Amount)
		if err == nil {
			each(sum)
		}
		return err
	})
}
