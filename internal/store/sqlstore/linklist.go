package sqlstore

import (
	"context"
	"slices"
	"strings"

	"shortlist/internal/link"
)

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// containing returns the LIKE pattern for any text with a word in it. No character of the word acts as a wildcard.
func containing(word string) string { return "%" + likeEscaper.Replace(word) + "%" }

// conditions builds a WHERE clause with its arguments.
type conditions struct {
	clauses []string
	args    []any
}

func condition(clause string, args ...any) conditions { return conditions{[]string{clause}, args} }

func (c *conditions) add(clause string, args ...any) {
	c.clauses = append(c.clauses, clause)
	c.args = append(c.args, args...)
}

// and returns these conditions followed by others, and leaves them as they are.
func (c *conditions) and(others ...conditions) conditions {
	all := conditions{slices.Clone(c.clauses), slices.Clone(c.args)}
	for _, other := range others {
		all.clauses, all.args = append(all.clauses, other.clauses...), append(all.args, other.args...)
	}
	return all
}

func (c *conditions) String() string { return strings.Join(c.clauses, " AND ") }

// withTotals joins the links with their open roll-ups, which have the click totals.
const withTotals = `links LEFT JOIN click_heads ON subject = id`

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, f link.Filter) ([]link.Link, error) {
	return s.scanInOrder(ctx, newestFirst, f, conditions{})
}

// addFilters adds the conditions that are checked on each link in turn.
func (c *conditions) addFilters(f link.Filter) {
	c.add(`removed_at IS NULL`)
	if f.URL != "" {
		c.add(`url = ?`, f.URL)
	}
	for _, tag := range f.Tags {
		// The OFFSET keeps PostgreSQL from making this a join, which may compare each link with all that have the tag.
		c.add(`EXISTS (SELECT 1 FROM link_tags t WHERE t.owner = links.owner AND t.tag = ?
			AND t.created_at = links.created_at AND t.id = links.id LIMIT 1 OFFSET 0)`, tag)
	}
	c.addWords(f.Words)
	if !f.ExpiresBy.IsZero() {
		c.add(`expires_at <= ?`, micros(f.ExpiresBy))
	}
	c.addState(f.State, f.Now.UnixMicro())
}

// addWords selects the links that have all of some words.
func (c *conditions) addWords(words []string) {
	var each conditions
	for _, word := range words {
		each.add(`(search LIKE ? ESCAPE '\' OR url ILIKE ? ESCAPE '\')`, containing(word), containing(word))
	}
	if len(words) > 0 {
		// The CASE hides the words from PostgreSQL's planner, which would read the whole table for one that it thinks rare.
		c.add(`CASE WHEN `+each.String()+` THEN TRUE ELSE FALSE END`, each.args...)
	}
}

// addState selects the links for which link.Link.State gives state.
func (c *conditions) addState(state link.State, now int64) {
	const unexpired = `NOT disabled AND (expires_at IS NULL OR expires_at > ?)`
	const unspent = unexpired + ` AND (max_clicks = 0 OR used < max_clicks)`
	switch state {
	case link.Disabled:
		c.add(`disabled`)
	case link.Expired:
		c.add(`NOT disabled AND expires_at <= ?`, now)
	case link.Exhausted:
		c.add(unexpired+` AND max_clicks > 0 AND used >= max_clicks`, now)
	case link.Scheduled:
		c.add(unspent+` AND starts_at > ?`, now, now)
	case link.Active:
		c.add(unspent+` AND (starts_at IS NULL OR starts_at <= ?)`, now, now)
	case link.InBin: // DeletedLinks lists those
	}
}

// Count implements link.Store.
func (s *Store) Count(ctx context.Context, owner int64) (link.Count, error) {
	where := ownedBy(link.Filter{}.In(owner))
	where.add(`removed_at IS NULL`)
	rows, err := list(ctx, s, func(t *link.Count) []any { return []any{&t.Links, &t.Clicks} },
		`SELECT count(*), CAST(coalesce(sum(imported_clicks + coalesce(clicks, 0)), 0) AS BIGINT)
		FROM `+withTotals+` WHERE `+where.String(), where.args...)
	if err != nil {
		return link.Count{}, err
	}
	return rows[0], nil
}

// LinksByID implements link.Store.
func (s *Store) LinksByID(ctx context.Context, ids []int64) ([]link.Link, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list, args := inList(ids)
	return s.scanLinks(ctx, withTotals+` WHERE id IN `+list+` AND removed_at IS NULL`, args...)
}

// scanLinks reads links with their totals, given what follows FROM in the query.
func (s *Store) scanLinks(ctx context.Context, from string, args ...any) ([]link.Link, error) {
	return s.scanLinksUpTo(ctx, 0, from, args...)
}

func (s *Store) scanLinksUpTo(ctx context.Context, maxBytes int, from string, args ...any) ([]link.Link, error) {
	ctx, cancel := s.withTimeout(ctx, scanTimeout)
	defer cancel()
	return executor{ctx, s, s.scans}.linksUpTo(maxBytes, true, from, args...)
}
