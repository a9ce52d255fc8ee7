package sqlstore

import (
	"context"
	"slices"

	"shortlist/internal/link"
)

// OwnersOfTag implements cassandrastore.SQLStore.
func (s *Store) OwnersOfTag(ctx context.Context, tag string) ([]int64, error) {
	return list(ctx, s, oneField[int64], `SELECT owner FROM tag_counts WHERE tag = ?`, tag)
}

// ownedBy selects the links or the events of a filter's owner.
func ownedBy(f link.Filter) conditions {
	if f.AllOwners {
		return conditions{}
	}
	return condition(`owner = ?`, f.Owner)
}

// scansTag reports whether the newest links of a filter are read from link_tags, which is in order of owner.
func scansTag(f link.Filter) bool { return len(f.Tags) > 0 && !f.AllOwners }

// linksWithTag returns the links of a filter's owner that have a tag.
func linksWithTag(f link.Filter, tag string) candidates {
	const query = `SELECT id AS candidate FROM link_tags WHERE tag = ? AND owner `
	if f.AllOwners {
		return candidates{query: query + `IN (SELECT owner FROM tag_counts WHERE tag = ?)`, args: []any{tag, tag}}
	}
	return candidates{query: query + `= ?`, args: []any{tag, f.Owner}}
}

// spareLinks is how many more of the most clicked links are read than are wanted, since some may not pass the filter.
const spareLinks = 200

// scanMostClickedOfAll is scanFirstLinks for the most clicked links of all workspaces.
func (s *Store) scanMostClickedOfAll(
	ctx context.Context, o order, f link.Filter, further conditions,
) (_ []link.Link, more bool, _ error) {
	places, err := s.mostClickedPlaces(ctx, link.Filter{After: f.After, Limit: f.Limit + spareLinks})
	if err != nil || len(places) == 0 {
		return nil, false, err
	}
	ids := make([]int64, len(places))
	for i, p := range places {
		ids[i] = p.ID
	}
	in, args := inList(ids)
	first := candidates{query: `SELECT subject AS candidate FROM click_heads WHERE subject IN ` + in, args: args}
	links, err := s.addCandidates(ctx, o, f, further, nil, first)
	return links, len(places) == f.Limit+spareLinks, err
}

// mostClickedPlaces returns a page of the places in that list.
//
// Links are indexed by their clicks only for each owner, because a second index would slow every round of aggregation.
// So this finds each owner's best link first, and reads an owner's others only if that one is on the page.
func (s *Store) mostClickedPlaces(ctx context.Context, f link.Filter) (page []link.Position, _ error) {
	const o = mostClickedFirst
	after := o.after(f.After)
	where := after.and(o.end())
	type best struct {
		link.Position

		owner int64
	}
	owners, err := list(ctx, s, func(b *best) []any { return []any{&b.owner, &b.Clicks, &b.ID} },
		`SELECT link_owner, clicks, subject FROM click_heads WHERE subject IN (
			SELECT (SELECT subject FROM click_heads WHERE link_owner = owners.id AND `+where.String()+o.orderBy()+` LIMIT 1)
			FROM (SELECT id FROM users UNION ALL SELECT id FROM workspaces) AS owners)`+o.orderBy()+` LIMIT ?`,
		append(where.args, f.Limit)...)
	for _, b := range owners {
		theirs := where.and(condition(`link_owner = ?`, b.owner))
		if len(page) == f.Limit {
			last := page[f.Limit-1]
			if o.comparePositions(last, b.Position) < 0 {
				break
			}
			theirs = after.and(o.compare(`>`, last.Clicks, last.ID), condition(`link_owner = ?`, b.owner))
		}
		more, err := list(ctx, s, func(p *link.Position) []any { return []any{&p.Clicks, &p.ID} },
			`SELECT clicks, subject FROM click_heads WHERE `+theirs.String()+o.orderBy()+` LIMIT ?`,
			append(theirs.args, f.Limit)...)
		if err != nil {
			return nil, err
		}
		page = append(page, more...)
		slices.SortFunc(page, o.comparePositions)
		page = page[:min(len(page), f.Limit)]
	}
	return page, err
}
