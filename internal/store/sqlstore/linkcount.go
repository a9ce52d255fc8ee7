package sqlstore

import (
	"context"
	"slices"

	"shortlist/internal/link"
)

// CountMatches implements link.Searcher. Like a search, it scans the newest links first, and turns to an index only if
// too few of those match.
func (s *Store) CountMatches(ctx context.Context, f link.Filter, quick bool) (link.Matches, error) {
	ctx, cancel := s.withTimeout(ctx, scanTimeout)
	defer cancel()
	if len(f.Words)+len(f.Tags) == 0 && f.State == "" && f.ExpiresBy.IsZero() { // all match, so the limit ends the scan
		count, err := s.countByScan(ctx, f, conditions{})
		return link.Matches{Count: int64(count), Exact: count < f.Limit}, err
	}
	newest, more, err := s.limitScan(ctx, newestFirst, f, 2*f.Limit)
	if err != nil {
		return link.Matches{}, err
	}
	count, err := s.countByScan(ctx, f, newest)
	if err == nil && more && count < f.Limit && !quick {
		count, err = s.countAll(ctx, f)
		more = false
	}
	return link.Matches{Count: int64(count), Exact: !more && count < f.Limit}, err
}

// countByScan counts the links that pass a filter and further conditions, up to the filter's limit.
func (s *Store) countByScan(ctx context.Context, f link.Filter, further conditions) (count int, _ error) {
	from, where := newestFirst.index(f)
	if from == `link_tags` {
		from += s.dialect.joinByKey(`links`, `id = link_tags.id`) + ` USING (owner, created_at, id)`
		f.Tags = f.Tags[1:]
	}
	where = where.and(further)
	where.addFilters(f)
	_, err := executor{ctx, s, s.scans}.row(`SELECT count(*) FROM (SELECT id FROM `+from+` WHERE `+where.String()+
		newestFirst.orderBy()+` LIMIT ?) AS matches`, append(where.args, f.Limit), &count)
	return count, err
}

// countAll counts the links that pass a filter, up to its limit, with an index if one can help.
func (s *Store) countAll(ctx context.Context, f link.Filter) (_ int, err error) {
	var sources []candidates
	if mayNeedIndex(newestFirst, f) {
		if sources, err = s.chooseCandidates(ctx, f); err != nil {
			return 0, err
		}
	}
	if sources == nil {
		return s.countByScan(ctx, f, conditions{})
	}
	where := ownedBy(f)
	where.addFilters(f)
	var found []int64 // a link may come from two sources
	for _, source := range sources {
		ids, err := listIn(executor{ctx, s, s.scans}, oneField[int64], `SELECT id FROM (`+source.query+`) AS candidates`+
			s.dialect.joinByKey(`links`, `id = candidate`)+` ON id = candidate WHERE `+where.String()+` LIMIT ?`,
			slices.Concat(source.args, where.args, []any{f.Limit})...)
		if err != nil {
			return 0, err
		}
		found = append(found, ids...)
	}
	slices.Sort(found)
	return min(len(slices.Compact(found)), f.Limit), nil
}
