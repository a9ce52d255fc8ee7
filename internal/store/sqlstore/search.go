package sqlstore

import (
	"context"
	"slices"
	"strings"
	"time"

	"shortlist/internal/link"
)

const (
	// scanFactor is how many links a search reads in the list's order for each one that it wants, before it turns to
	// an index. That is quickest for frequent words and for owners of few links.
	scanFactor = 100
	// fewCandidates is how many links the index of expiries or of tags may give, for a search to prefer it to the search
	// index.
	fewCandidates = 20_000
)

// candidates is a subquery for the IDs of links that may pass a filter, once each, in a column named candidate.
type candidates struct {
	query string
	args  []any
	// likeliestFirst may be added to the query, to start with the links that are most likely to be on the page.
	likeliestFirst string
}

// Search implements link.Searcher.
func (s *Store) Search(ctx context.Context, f link.Filter) ([]link.Link, error) {
	if !f.ByClicks {
		return s.searchInOrder(ctx, newestFirst, f, conditions{})
	}
	var clicked []link.Link
	if f.After == nil || f.After.Clicks > 0 {
		var err error
		if clicked, err = s.searchInOrder(ctx, mostClickedFirst, f, conditions{}); err != nil || f.Full(clicked) {
			return clicked, err
		}
		f.After = nil
		f.Deduct(clicked)
	}
	unclicked, err := s.searchInOrder(ctx, newestFirst, f, condition(`coalesce(clicks, 0) = 0`))
	return append(clicked, unclicked...), err
}

// searchInOrder returns the first links in an order that pass a filter and further conditions.
func (s *Store) searchInOrder(ctx context.Context, o order, f link.Filter, further conditions) ([]link.Link, error) {
	whole := further.and(o.end())
	scanFirst := s.scanFirstLinks
	if o == mostClickedFirst && f.AllOwners {
		scanFirst = s.scanMostClickedOfAll
	} else if !mayNeedIndex(o, f) {
		return s.scanInOrder(ctx, o, f, whole)
	}
	if links, more, err := scanFirst(ctx, o, f, further); err != nil || !more || f.Full(links) {
		return links, err
	}
	sources, err := s.chooseCandidates(ctx, f)
	if err != nil {
		return nil, err
	}
	if sources == nil {
		return s.scanInOrder(ctx, o, f, whole)
	}
	var found []link.Link
	for _, source := range sources {
		if found, err = s.addCandidates(ctx, o, f, whole, found, source); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// scanFirstLinks is scanInOrder for only the start of the list. It reports whether the list has more.
func (s *Store) scanFirstLinks(
	ctx context.Context, o order, f link.Filter, further conditions,
) (_ []link.Link, more bool, _ error) {
	limit, more, err := s.limitScan(ctx, o, f, scanFactor*f.Limit)
	if err != nil {
		return nil, false, err
	}
	links, err := s.scanInOrder(ctx, o, f, limit.and(further))
	return links, more, err
}

// mayNeedIndex reports whether an index could rule out links that a scan in this order would have to read.
func mayNeedIndex(o order, f link.Filter) bool {
	if o == newestFirst && scansTag(f) {
		f.Tags = f.Tags[1:] // the scan reads only links with the first tag
	}
	return f.URL == "" && (len(indexedWords(f)) > 0 || !expiryBound(f).IsZero())
}

// indexedWords returns what the search index has in the document of every link that passes a filter.
func indexedWords(f link.Filter) []string {
	words := slices.Concat(f.Words, f.Tags)
	for i := range words {
		words[i] = strings.ToLower(words[i]) // as documents are; Cherokee's folded form is in upper case
	}
	if marker, ok := stateMarkers[f.State]; ok {
		words = append(words, marker)
	}
	return words
}

// expiryBound returns a time by which every link that passes a filter expires, or the zero time.
func expiryBound(f link.Filter) time.Time {
	if f.State == link.Expired {
		return f.Now
	}
	return f.ExpiresBy
}

// chooseCandidates returns subqueries that, if they are run in order, miss no link that passes a filter. It returns
// nil if no index can help.
func (s *Store) chooseCandidates(ctx context.Context, f link.Filter) ([]candidates, error) {
	var exact []candidates // from the ordinary indexes, which are never behind
	if by := expiryBound(f); !by.IsZero() {
		exact = append(exact, candidates{
			query: `SELECT id AS candidate FROM links WHERE expires_at <= ? AND removed_at IS NULL`, args: []any{micros(by)},
		})
	}
	words := indexedWords(f)
	if len(words) == 0 {
		return exact, nil
	}
	for _, tag := range f.Tags {
		exact = append(exact, linksWithTag(f, tag))
	}
	for _, source := range exact {
		beyond, err := list(ctx, s, oneField[int64], source.query+` LIMIT 1 OFFSET ?`, append(source.args, fewCandidates)...)
		if len(beyond) == 0 {
			return []candidates{source}, err
		}
	}
	var cursor int64
	if usable, err := s.lookup(ctx, `SELECT position FROM `+searchCursor+`
		AND NOT EXISTS (SELECT 1 FROM link_search_backfill)`, nil, &cursor); !usable {
		return nil, err
	}
	indexed, err := s.dialect.matchDocuments(ctx, s, f.Owner, words)
	if indexed.query == "" {
		return nil, err
	}
	// The events come first, because one may be dropped as soon as its link is in the index.
	events := ownedBy(f)
	events.add(`position > ? AND `+isLinkEvent, cursor)
	changed := candidates{
		query: `SELECT DISTINCT subject AS candidate FROM events WHERE ` + events.String(), args: events.args,
	}
	return []candidates{changed, indexed}, nil
}

// addCandidates merges the candidates that pass a filter into the links found so far, and returns the first page.
//
// Checking and sorting a link costs three times as much as passing it over for its place in the order. So this first
// takes any page of matches, and then sorts only the candidates that come before the last of those.
func (s *Store) addCandidates(
	ctx context.Context, o order, f link.Filter, further conditions, found []link.Link, source candidates,
) ([]link.Link, error) {
	// The table with the order's key is joined first.
	joinLinks := s.dialect.joinByKey(`links`, `id = candidate`) + ` ON id = candidate`
	join := joinLinks + ` LEFT JOIN click_heads ON subject = id`
	if o == mostClickedFirst {
		join = s.dialect.joinByKey(`click_heads`, `subject = candidate`) + ` ON subject = candidate` + joinLinks
	}
	samples := `(` + source.query + source.likeliestFirst + `) AS candidates` + join
	all := `(` + source.query + `) AS candidates` + join
	for _, pass := range []struct{ from, orderBy string }{{samples, ``}, {all, o.orderBy()}} {
		var where conditions
		if f.Full(found) {
			last := found[len(found)-1].Position()
			where = o.compare(`>`, o.key(last), last.ID)
		}
		where = where.and(o.after(f.After), further, ownedBy(f))
		where.addFilters(f)
		links, err := s.scanLinksUpTo(ctx, f.MaxBytes, pass.from+` WHERE `+where.String()+pass.orderBy+` LIMIT ?`,
			slices.Concat(source.args, where.args, []any{f.Limit})...)
		if err != nil {
			return nil, err
		}
		if found = firstPage(o, f, append(found, links...)); !f.Full(links) {
			break
		}
	}
	return found, nil
}

// firstPage sorts links, and returns as many as a filter takes, once each.
func firstPage(o order, f link.Filter, links []link.Link) []link.Link {
	slices.SortStableFunc(links, func(a, b link.Link) int { return o.comparePositions(*a.Position(), *b.Position()) })
	seen := map[int64]bool{}
	page, _ := f.Cut(slices.DeleteFunc(links, func(l link.Link) bool {
		repeated := seen[l.ID]
		seen[l.ID] = true
		return repeated
	}))
	return page
}
