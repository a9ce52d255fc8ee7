package link

import (
	"cmp"
	"context"

	"shortlist/internal/account"
)

const (
	// MaxCount is where counting the links that match a query stops.
	MaxCount = 10_000
	// quickListedCount is where a quick count stops if it has to read the links.
	quickListedCount = 100
)

// Matches is how many links match a query. Unless it is Exact, there may be more.
type Matches struct {
	Count int64
	Exact bool
}

// CountMatches counts the links that List gives for a query, on all of its pages. It stops at MaxCount, or at MaxPage
// on a server without a Searcher.
func (s *Service) CountMatches(ctx context.Context, caller account.Caller, q Query) (Matches, error) {
	return s.countMatches(ctx, caller, q, false)
}

// CountMatchesQuickly is CountMatches for a page that someone is waiting for. It looks only at the newest links.
func (s *Service) CountMatchesQuickly(ctx context.Context, caller account.Caller, q Query) (Matches, error) {
	return s.countMatches(ctx, caller, q, true)
}

// CountForOverview is an account.LinkCounter. Where counting means reading the links, it is quick.
func (s *Service) CountForOverview(ctx context.Context, caller account.Caller) (count int64, exact bool, _ error) {
	m, err := s.countMatches(ctx, caller, Query{}, !s.CanSearch())
	return m.Count, m.Exact, err
}

func (s *Service) countMatches(ctx context.Context, caller account.Caller, q Query, quick bool) (Matches, error) {
	q.Cursor, q.ByClicks, q.Limit = "", false, MaxPage
	f, err := s.filter(q)
	if err = cmp.Or(caller.RequireHere(account.ReadLinks), err); err != nil {
		return Matches{}, err
	}
	owner, err := s.owner(ctx, caller, q.User)
	if err != nil {
		return Matches{}, err
	}
	f = f.In(owner.ID)
	switch restricted := s.restrictionsMatter(&f); {
	case f.State == InBin && quick:
		return s.countListed(ctx, caller, q, quickListedCount)
	case f.State == InBin && s.CanSearch():
		return s.countListed(ctx, caller, q, MaxCount)
	case f.State == InBin:
		return s.countListed(ctx, caller, q, MaxPage)
	case restricted && quick: // even one page may read maxFilteredByState links
		return Matches{}, nil
	case restricted:
		return s.countListed(ctx, caller, q, MaxCount)
	case !s.CanSearch() && quick:
		return s.countListed(ctx, caller, q, quickListedCount)
	case !s.CanSearch():
		return s.countListed(ctx, caller, q, MaxPage)
	case !quick:
		f.Limit = MaxCount + 1
	}
	m, err := s.Searcher.CountMatches(ctx, f, quick)
	m.Count = min(m.Count, int64(f.Limit-1))
	return m, err
}

// countListed counts by reading pages. It stops at a short one, which has reached a bound on its size or its work.
func (s *Service) countListed(ctx context.Context, caller account.Caller, q Query, limit int) (m Matches, _ error) {
	for q.Limit = min(limit, MaxPage); ; {
		page, err := s.List(ctx, caller, q)
		m.Count, m.Exact, q.Cursor = m.Count+int64(len(page.Links)), page.Next == "", page.Next
		if err != nil || m.Exact || len(page.Links) < q.Limit || m.Count >= int64(limit) {
			return m, err
		}
	}
}
