package sqlstore

import (
	"cmp"
	"context"

	"shortlist/internal/link"
)

// order is one of the two orders of a list of links. Each goes by a key and then by ID, the highest first.
type order int

const (
	newestFirst      order = iota
	mostClickedFirst       // which has only the links that have clicks
)

func (o order) key(p *link.Position) int64 {
	if o == mostClickedFirst {
		return p.Clicks
	}
	return p.CreatedAt.UnixMicro()
}

// comparePositions returns a negative number if a comes earlier in the list than b.
func (o order) comparePositions(a, b link.Position) int {
	return cmp.Or(cmp.Compare(o.key(&b), o.key(&a)), cmp.Compare(b.ID, a.ID))
}

func (o order) columns() (key, id string) {
	if o == mostClickedFirst {
		return `clicks`, `subject`
	}
	return `created_at`, `id`
}

func (o order) orderBy() string {
	key, id := o.columns()
	return ` ORDER BY ` + key + ` DESC, ` + id + ` DESC`
}

// compare selects the links whose key and ID compare with those given as the operator says. So > selects the links
// that come earlier in the list.
func (o order) compare(operator string, key, id int64) conditions {
	keyColumn, idColumn := o.columns()
	return condition(`(`+keyColumn+`, `+idColumn+`) `+operator+` `+seekPair, key, id)
}

// after selects the links that come after a position, or all if that is nil.
func (o order) after(p *link.Position) conditions {
	if p == nil {
		return conditions{}
	}
	return o.compare(`<`, o.key(p), p.ID)
}

// end is the condition that ends the list. A scan must have no other such bound, since SQLite seeks by only one.
func (o order) end() conditions {
	if o == mostClickedFirst {
		return condition(`clicks > 0`)
	}
	return conditions{}
}

// index returns a table that is indexed in this order, and the conditions by which that index reaches a filter's
// links.
func (o order) index(f link.Filter) (table string, where conditions) {
	switch {
	case o == mostClickedFirst && f.AllOwners:
		table, where = `click_heads`, condition(`link_owner > 0`)
	case o == mostClickedFirst:
		table, where = `click_heads`, condition(`link_owner = ?`, f.Owner)
	case f.URL != "": // adding 0 keeps the planners off the owner's index
		table, where = `links`, condition(`url_hash = ? AND owner + 0 = ?`, urlHash(f.Owner, f.URL), f.Owner)
	case scansTag(f):
		table, where = `link_tags`, condition(`owner = ? AND tag = ?`, f.Owner, f.Tags[0])
	default:
		table, where = `links`, ownedBy(f)
		where.add(`removed_at IS NULL`)
	}
	return table, where.and(o.after(f.After))
}

// scanInOrder checks links one by one, in an order, until it has the first that pass a filter and further conditions.
// Those must include the order's end, or an earlier one.
func (s *Store) scanInOrder(ctx context.Context, o order, f link.Filter, further conditions) ([]link.Link, error) {
	table, where := o.index(f)
	from := withTotals
	switch table {
	case `click_heads`:
		from = table + s.dialect.joinByKey(`links`, `id = subject`) + ` ON id = subject`
	case `link_tags`:
		from = table + s.dialect.joinByKey(`links`, `id = link_tags.id`) + ` USING (owner, created_at, id)
			LEFT JOIN click_heads ON subject = id`
		f.Tags = f.Tags[1:]
	}
	where = where.and(further)
	where.addFilters(f)
	return s.scanLinksUpTo(ctx, f.MaxBytes, from+` WHERE `+where.String()+o.orderBy()+` LIMIT ?`,
		append(where.args, f.Limit)...)
}

// limitScan returns a condition that ends scanInOrder after count links or at the end of the list, and whether the list
// has more links than that.
func (s *Store) limitScan(ctx context.Context, o order, f link.Filter, count int) (_ conditions, more bool, _ error) {
	table, where := o.index(f)
	where = where.and(o.end())
	key, id := o.columns()
	last, err := list(ctx, s, func(place *[2]int64) []any { return []any{&place[0], &place[1]} },
		`SELECT `+key+`, `+id+` FROM `+table+` WHERE `+where.String()+o.orderBy()+` LIMIT 1 OFFSET ?`,
		append(where.args, count)...)
	if err != nil || len(last) == 0 {
		return o.end(), false, err
	}
	return o.compare(`>`, last[0][0], last[0][1]), true, nil
}
