package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/link"
)

// isOfAll reports whether a filter is for the links of all workspaces.
func isOfAll(f link.Filter) bool { return f.Owner == account.AllWorkspaces }

// ownedBy selects the links or the events of a filter's owner.
func ownedBy(f link.Filter) conditions {
	if isOfAll(f) {
		return conditions{}
	}
	return condition(`owner = ?`, f.Owner)
}

// scansTag reports whether the newest links of a filter are read from link_tags, which is in order of owner.
func scansTag(f link.Filter) bool { return len(f.Tags) > 0 && !isOfAll(f) }

// mostClickedOfAll returns the most clicked links of all workspaces, for a filter that has no conditions.
//
// Links are indexed by their clicks only for each owner, because a second index would slow every round of aggregation.
// So this finds each owner's best link. A page of links is among those of the owners who have the best page of these.
func (s *Store) mostClickedOfAll(ctx context.Context, f link.Filter) (links []link.Link, _ error) {
	for {
		places, err := s.mostClickedPlaces(ctx, f)
		for some := range slices.Chunk(places, link.ReadChunkSize) {
			ids := make([]int64, len(some))
			for i, p := range some {
				ids[i] = p.ID
			}
			found, err := s.LinksByID(ctx, ids) // which leaves out those in the bin
			if err != nil {
				return nil, err
			}
			for _, p := range some {
				if i := slices.IndexFunc(found, func(l link.Link) bool { return l.ID == p.ID }); i >= 0 {
					found[i].Clicks = p.Clicks // as they were sorted
					links = append(links, found[i])
				}
			}
			if page, full := f.Cut(links); full {
				return page, nil
			}
		}
		if err != nil || len(places) < f.Limit {
			return links, err
		}
		f.After = &places[len(places)-1]
	}
}

func (s *Store) mostClickedPlaces(ctx context.Context, f link.Filter) (page []link.Position, _ error) {
	const o = mostClickedFirst
	after := o.after(f.After)
	where := after.and(o.end())
	type best struct{ owner, clicks int64 }
	owners, err := list(ctx, s, func(b *best) []any { return []any{&b.owner, &b.clicks} }, `SELECT id, coalesce((
			SELECT clicks FROM click_heads WHERE link_owner = owners.id AND `+where.String()+o.orderBy()+` LIMIT 1), 0) AS best
		FROM (SELECT id FROM users UNION ALL SELECT id FROM workspaces) AS owners ORDER BY best DESC`, where.args...)
	for _, b := range owners {
		theirs := where.and(condition(`link_owner = ?`, b.owner))
		if full := len(page) == f.Limit; b.clicks == 0 || full && b.clicks < page[f.Limit-1].Clicks {
			break
		} else if full {
			theirs = after.and(o.compare(`>`, page[f.Limit-1].Clicks, page[f.Limit-1].ID), condition(`link_owner = ?`, b.owner))
		}
		more, err := list(ctx, s, func(p *link.Position) []any { return []any{&p.Clicks, &p.ID} },
			`SELECT clicks, subject FROM click_heads WHERE `+theirs.String()+o.orderBy()+` LIMIT ?`,
			append(theirs.args, f.Limit)...)
		if err != nil {
			return nil, err
		}
		page = append(page, more...)
		slices.SortFunc(page, func(a, b link.Position) int {
			return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.ID, a.ID))
		})
		page = page[:min(len(page), f.Limit)]
	}
	return page, err
}
