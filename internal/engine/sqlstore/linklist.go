package sqlstore

import (
	"context"
	"strings"

	"shortlist/internal/link"
)

// likeEscaper keeps users' text from acting as a pattern.
var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// conditions builds a WHERE clause with its arguments.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) add(clause string, args ...any) {
	c.clauses = append(c.clauses, clause)
	c.args = append(c.args, args...)
}

func (c *conditions) String() string { return strings.Join(c.clauses, " AND ") }

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, f link.Filter) ([]link.Link, error) {
	// Each way in is an index that ends in (created_at, id), so a page is read
	// in order and stops at its limit.
	from := `links`
	var where conditions
	switch {
	case f.URL != "":
		// Adding 0 keeps the planners off the owner's index.
		where.add(`url_hash = ? AND url = ? AND owner + 0 = ?`, urlHash(f.Owner, f.URL), f.URL, f.Owner)
	case len(f.Tags) > 0:
		from = `link_tags JOIN links USING (owner, created_at, id)`
		where.add(`owner = ? AND tag = ?`, f.Owner, f.Tags[0])
		f.Tags = f.Tags[1:]
	default:
		where.add(`owner = ?`, f.Owner)
	}
	where.add(`removed_at IS NULL`)
	if f.After != nil {
		where.add(`(created_at, id) < (?, ?)`, f.After.CreatedAt.UnixMicro(), f.After.ID)
	}
	for _, tag := range f.Tags {
		where.add(`EXISTS (SELECT 1 FROM link_tags t
			WHERE t.owner = links.owner AND t.tag = ? AND t.created_at = links.created_at AND t.id = links.id)`, tag)
	}
	for _, word := range f.Words {
		pattern := "%" + likeEscaper.Replace(word) + "%"
		where.add(`(search LIKE ? ESCAPE '\' OR url ILIKE ? ESCAPE '\')`, pattern, pattern)
	}
	where.addState(f.State, f.Now.UnixMicro())
	return s.scanLinks(ctx, from+` WHERE `+where.String()+` ORDER BY created_at DESC, id DESC LIMIT ?`, append(where.args, f.Limit)...)
}

// addState selects the links for which link.Link.State gives state.
func (c *conditions) addState(state link.State, now int64) {
	const unexpired = `NOT disabled AND (expires_at IS NULL OR expires_at > ?)`
	switch state {
	case link.Disabled:
		c.add(`disabled`)
	case link.Expired:
		c.add(`NOT disabled AND expires_at <= ?`, now)
	case link.Scheduled:
		c.add(unexpired+` AND starts_at > ?`, now, now)
	case link.Active:
		c.add(unexpired+` AND (starts_at IS NULL OR starts_at <= ?)`, now, now)
	}
}

// scanLinks reads any number of links, given what follows FROM in the query.
func (s *Store) scanLinks(ctx context.Context, from string, args ...any) ([]link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	return session{ctx, s, s.scans}.links(from, args...)
}
