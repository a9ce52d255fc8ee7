package board

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

var (
	errTooManyLoading = fault.BoardNotReady.New("other past periods are being loaded; try again shortly")
	errUnranked       = fault.MemberNotFound.New("the member has no score in this period")
)

// Ranking is a part of a period's ranking, with the facts about the period.
type Ranking struct {
	Page

	Period           string
	StartsAt, EndsAt time.Time // zero on an AllTime board
	// Final says that the period is closed, and that all of its events are counted.
	Final  bool
	Public bool   // whether the board is public
	Next   string // the cursor of the next page of the top, if there is one
}

// Top returns a period's entries from the first, or from a cursor. A cursor stays in the period that it was made for,
// so that paging can go on past midnight.
func (s *Service) Top(
	ctx context.Context, caller account.Caller, name, period, cursor string, limit int,
) (Ranking, error) {
	var after *Entry
	if cursor != "" {
		var err error
		if period, after, err = parseCursor(cursor, period); err != nil {
			return Ranking{}, err
		}
	}
	r, err := s.read(ctx, caller, name, period, func(state *viewState) (Page, error) {
		if after != nil {
			return state.index.Page(ctx, after, limit)
		}
		top, err := state.top, error(nil)
		if limit > len(top.Entries) && top.More {
			top, err = state.largeTop()
		}
		n := min(limit, len(top.Entries))
		return Page{top.Entries[:n:n], top.Total, int64(n) < top.Total}, err
	})
	if err == nil && r.More {
		r.Next = newCursor(r.Period, &r.Entries[len(r.Entries)-1])
	}
	return r, err
}

// Member returns a member's entry, and the 2n+1 entries around it.
func (s *Service) Member(
	ctx context.Context, caller account.Caller, name, period, member string, n int,
) (Entry, Ranking, error) {
	r, err := s.read(ctx, caller, name, period, func(state *viewState) (Page, error) {
		return state.index.Around(ctx, member, n)
	})
	if err != nil {
		return Entry{}, r, err
	}
	i := slices.IndexFunc(r.Entries, func(e Entry) bool { return e.Member == member })
	if i < 0 {
		return Entry{}, r, errUnranked
	}
	return r.Entries[i], r, nil
}

// Percentile returns the percentage of a period's members who are ranked at or below an entry.
func (r *Ranking) Percentile(e Entry) float64 {
	return 100 * float64(r.Total-e.Rank+1) / float64(r.Total)
}

// Lookup returns the entries of those members who have a score, in rank order.
func (s *Service) Lookup(
	ctx context.Context, caller account.Caller, name, period string, members []string,
) (Ranking, error) {
	if len(members) > MaxPage {
		return Ranking{}, fault.TooManyItems.Field("members", "has more than the limit of %d", MaxPage)
	}
	for i, member := range members {
		if MemberProblem(member) != "" {
			return Ranking{}, CheckMember(fmt.Sprintf("members[%d]", i), member)
		}
	}
	return s.read(ctx, caller, name, period, func(state *viewState) (Page, error) {
		return state.index.Lookup(ctx, members)
	})
}

// indexQuery reads some entries from a view.
type indexQuery func(*viewState) (Page, error)

// read runs a query on a period's index, once that is recent enough. It first closes the period if that is due.
func (s *Service) read(
	ctx context.Context, caller account.Caller, name, period string, query indexQuery,
) (r Ranking, err error) {
	err = unit.Retry("board", func() error {
		cached, b, err := s.findReadable(ctx, caller, name)
		if err == nil {
			err = s.reopenIfClosedEarly(ctx, &b.Board)
		}
		if err != nil {
			return err
		}
		now := s.Now()
		p, err := b.keptPeriod(period, now)
		final := p < b.ClosedBefore
		if err == nil && !final && p < b.closedBefore(now) && p < b.closedBefore(s.closingTime()) {
			err = s.closeDuePeriods(ctx, &b.Board)
		}
		if err != nil {
			return err
		}
		r = Ranking{Period: b.name(p), Final: final, Public: b.Public}
		r.StartsAt, r.EndsAt = b.bounds(p)
		if r.Page, err = s.query(ctx, b, p, query); errors.Is(err, errViewClosed) || errors.Is(err, ErrIndexClosed) {
			err = unit.ErrConflict // the view was evicted, or the board deleted
		}
		return cached.invalidateOnConflict(err)
	})
	return r, err
}

// query runs a query on a period's view, which it opens if necessary.
func (s *Service) query(ctx context.Context, b *settings, p Period, query indexQuery) (Page, error) {
	var since time.Time
	if p < b.ClosedBefore {
		since = b.closedSince
	}
	return s.queryAsOf(ctx, b, p, since, query)
}

// queryAsOf is query on an index that has all that was in the ledger at a time.
func (s *Service) queryAsOf(
	ctx context.Context, b *settings, p Period, since time.Time, query indexQuery,
) (Page, error) {
	key := PeriodKey{b.ID, p}
	v := s.views.get(key)
	if v == nil && p != b.periodOf(s.Now()) {
		// An empty period gets no view, which could evict one that was slow to load.
		h, err := s.Histories.History(ctx, key)
		if h.LastPosition == 0 {
			return Page{}, err
		}
		if v = s.openPastView(&b.Board, &h); v == nil {
			return Page{}, errTooManyLoading
		}
	}
	if v == nil {
		v = s.openView(&b.Board, p)
	}
	state, err := v.awaitRecent(ctx, since)
	if err != nil {
		return Page{}, err
	}
	page, err := query(state)
	if err != nil {
		v.wake() // a shared index may need to be repaired
	}
	return page, err
}

// keptPeriod returns the period that a caller names, unless it has been dropped.
func (b *Board) keptPeriod(name string, now time.Time) (Period, error) {
	p, err := b.parse(name, now)
	if err == nil && p < b.KeptFrom {
		return p, fault.PeriodNotFound.New("the period %s is no longer kept", b.name(p))
	}
	return p, err
}

const cursorVersion = 1

// newCursor encodes a place in the order and not a rank, so that members who move past it push nobody else onto two
// pages.
func newCursor(period string, e *Entry) string {
	data := ledger.AppendString(ledger.AppendString(nil, period), e.Member)
	data = binary.AppendVarint(binary.AppendVarint(data, e.Score), e.ReachedAt)
	return base64.RawURLEncoding.EncodeToString(ledger.Seal(data, cursorVersion))
}

// parseCursor decodes a cursor. It refuses one that was made for another period than the given one.
func parseCursor(cursor, given string) (period string, after *Entry, err error) {
	sealed, _ := base64.RawURLEncoding.DecodeString(cursor) // an invalid cursor fails its checksum
	in, err := ledger.Unseal(sealed, cursorVersion)
	period, after = string(in.Field()), &Entry{Member: string(in.Field())}
	after.Standing = Standing{Score: in.Varint(), ReachedAt: in.Varint(), Ranked: true}
	if err != nil || in.Close() != nil || !slices.Contains([]string{"", "current", "previous", period}, given) {
		return "", nil, paging.ErrCursor
	}
	return period, after, nil
}
