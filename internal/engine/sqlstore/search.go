package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"shortlist/internal/link"
)

const (
	// spanPage is how many spans one query reads.
	spanPage = 256
	// maxSorted is the most matches that are sorted by their clicks. With more, a page of
	// them is soon found among the most clicked.
	maxSorted = 2000
)

// spansHelp reports whether a filter could rule a span out.
func spansHelp(f *link.Filter) bool {
	return f.URL == "" && (len(f.Words) > 0 || f.State != "" && f.State != link.Active)
}

// searchLinks is newestLinks, but reads only the backlog and the spans that may match.
// The backlog comes first: a link that leaves it is in its span by then.
func (s *Store) searchLinks(ctx context.Context, f link.Filter, where conditions) ([]link.Link, error) {
	noted, err := s.linksInOrder(ctx, `link_backlog JOIN links USING (owner, created_at, id, version)`, f, where.and(ownedBy(f.Owner)))
	if err != nil {
		return nil, err
	}
	var found []link.Link
	end := lastPlace
	if f.After != nil {
		end = place{f.After.CreatedAt.UnixMicro(), f.After.ID}
	}
	for rest := f; end != firstPlace && rest.Limit > 0; {
		var stretches [][2]place
		if stretches, end, err = s.likelyStretches(ctx, &f, end); err != nil {
			return nil, err
		}
		for i := 0; i < len(stretches) && rest.Limit > 0; i++ {
			rest.After = nil // the stretch ends before it, and SQLite would seek by only one of the two
			links, err := s.newestLinks(ctx, rest, where.and(between(f.Owner, stretches[i][0], stretches[i][1])))
			if err != nil {
				return nil, err
			}
			found, rest.Limit = append(found, links...), rest.Limit-len(links)
		}
	}
	found = append(found, noted...)
	slices.SortStableFunc(found, func(a, b link.Link) int { return compareAge(a.Position(), b.Position()) })
	found = slices.CompactFunc(found, func(a, b link.Link) bool { return a.ID == b.ID })
	return found[:min(len(found), f.Limit)], nil
}

// likelyStretches looks at a page of the spans before a place. It returns where those that
// may match begin and end, the newest first, and the place from which to go on.
func (s *Store) likelyStretches(ctx context.Context, f *link.Filter, end place) (stretches [][2]place, next place, err error) {
	count := 0
	err = s.scan(ctx, `SELECT `+spanColumns+` FROM link_spans WHERE owner = ? AND (created_at, id) < (?, ?) ORDER BY created_at DESC, id DESC LIMIT ?`,
		[]any{f.Owner, end.at, end.id, spanPage}, func(rows *sql.Rows) error {
			var p span
			if err := rows.Scan(&p.start.at, &p.start.id, &p.traits, &p.firstExpiry, (*sql.RawBytes)(&p.words)); err != nil {
				return err
			}
			switch last := len(stretches) - 1; {
			case !p.mayMatch(f):
			case last >= 0 && stretches[last][0] == end:
				stretches[last][0] = p.start
			default:
				stretches = append(stretches, [2]place{p.start, end})
			}
			count, end = count+1, p.start
			return nil
		})
	if count < spanPage {
		end = firstPlace
	}
	return stretches, end, err
}

// searchByClicks lists a filter's matches by their clicks, unless they are too many.
func (s *Store) searchByClicks(ctx context.Context, f link.Filter) (links []link.Link, few bool, err error) {
	all := f
	all.After, all.Limit = nil, maxSorted+1
	if links, err = s.searchLinks(ctx, all, conditions{}); err != nil || len(links) > maxSorted {
		return nil, false, err
	}
	links = slices.DeleteFunc(links, func(l link.Link) bool { return f.After != nil && compareClicks(l.Position(), f.After) <= 0 })
	slices.SortFunc(links, func(a, b link.Link) int { return compareClicks(a.Position(), b.Position()) })
	return links[:min(len(links), f.Limit)], true, nil
}

// The two orders of a link.Filter.

func compareAge(a, b *link.Position) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID))
}

func compareClicks(a, b *link.Position) int {
	if a.Clicks == 0 && b.Clicks == 0 {
		return compareAge(a, b)
	}
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.ID, a.ID))
}
