package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/retry"
)

// quotaTimeout is how long a post waits to learn whether its new members fit in the quota.
const quotaTimeout = 3 * time.Second

var (
	errCounting = fault.BoardNotReady.New("the owner's members are being counted against their quota; try again shortly")
	// errCountAgain makes reserveExactly start over. It has errCounting's code and message, in case it reaches a caller.
	errCountAgain = errCounting.WithCause(nil)
)

// Usage is how many boards and members an owner has, and their quotas.
type Usage struct {
	Boards, Members int64
	Quotas          account.BoardQuotas
}

// Usage returns that of the caller's workspace. If counting takes long, Members is that of the previous count.
func (s *Service) Usage(ctx context.Context, caller account.Caller) (u Usage, err error) {
	if err := cmp.Or(caller.RequireHere(account.ReadBoards), caller.RequireOneWorkspace()); err != nil {
		return u, err
	}
	if u.Quotas, err = s.Quotas(ctx, caller.Workspace()); err != nil {
		return u, err
	}
	s.memberQuotaOf(caller.Workspace()).requestCount().waitBriefly(ctx)
	u.Boards, u.Members, err = s.Store.BoardUsage(ctx, caller.Workspace())
	return u, err
}

func tooManyBoards(quota int64) error {
	return overQuota(fmt.Sprintf("the quota is %d boards, and none is left of it; "+
		"delete one, or ask an administrator for more", quota))
}

func tooManyMembers(quota, counted int64, added []string) error {
	return overQuota(fmt.Sprintf("the quota is %d members over all of the owner's boards and kept periods, "+
		"and %d are left of it; the request has %d new ones, such as %q", quota, max(quota-counted, 0), len(added), added[0]))
}

// overQuota returns an error with a long Retry-After, since these quotas do not refill with time.
func overQuota(cause string) error {
	return fault.QuotaExceeded.New("%s", cause).WithRetryAfter(time.Hour)
}

// reserveMembers reserves room in the owner's quota for the members that some events may add, or refuses the events.
// The caller must call done once it has tried to write them.
//
// Only an index knows which members are new, and only a count knows how many there are. So there are three steps, each
// more costly and more exact than the one before, and only the last can refuse.
func (s *Service) reserveMembers(
	ctx context.Context, cached *cachedBoard, b *settings, periods []periodEvents,
) (done func(), _ error) {
	m, err := s.memberQuota(ctx, b.Owner)
	if m == nil {
		return func() {}, err
	}
	// Step 1, far from the quota: assume that every event adds a member.
	var n int64
	for _, p := range periods {
		n += int64(len(p.events))
	}
	if done := m.reserveEstimate(b.Partition, n); done != nil {
		return done, nil
	}
	// Step 2, nearer to it: ask the indexes that are open, although they may lack the latest members.
	added, _ := cached.newMembers(periods, func(p periodEvents) ([]string, error) {
		if v := s.views.get(PeriodKey{b.ID, p.period}); v != nil {
			if index := v.state.Load().index; index != nil {
				if absent, err := index.MissingMembers(ctx, p.events); err == nil {
					return absent, nil
				}
			}
		}
		return MembersOf(p.events), nil
	})
	if done := m.reserve(b.Partition, int64(len(added)), s.Peers.quotaMargin()); done != nil {
		return done, nil
	}
	// Step 3: count.
	if done, err = s.reserveExactly(ctx, m, cached, b, periods); fault.Is(err, fault.Unavailable) {
		// While an index is loading or the store is unavailable, refuse only what may not fit.
		if done := m.reserve(b.Partition, int64(len(added)), 0); done != nil {
			return done, nil
		}
	}
	return done, err
}

// reserveExactly counts the owner's members, and then asks indexes that have everything that was counted. In that
// order, no member is both counted and taken for a new one.
func (s *Service) reserveExactly(
	ctx context.Context, m *memberQuota, cached *cachedBoard, b *settings, periods []periodEvents,
) (done func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
	defer cancel()
	absent := func(p periodEvents) ([]string, error) { return s.missingFrom(ctx, b, p) }
	// If the index only had to be loaded, and has all of the members, no count is needed.
	if added, err := cached.newMembers(periods, absent); err == nil && len(added) == 0 {
		return func() {}, nil
	}
	// Each attempt waits for a count, so the timeout ends this before the bound does.
	const attempts = int(quotaTimeout/minCountInterval) + 1
	err = retry.Do(attempts, retry.On(errCountAgain), func() error {
		if err := s.Intake.drain(ctx, b.Partition, quotaTimeout); err != nil {
			return err
		}
		count, err := m.requestCount().wait(ctx)
		if err != nil {
			return err
		}
		if !s.awaitIndexes(ctx, b.ID) {
			return errBehind
		}
		added, err := cached.newMembers(periods, absent)
		if isIndexGone(err) {
			return errCountAgain
		} else if err != nil {
			return err
		}
		if done = m.reserve(b.Partition, int64(len(added)), 0); done != nil {
			return nil
		}
		if count.quota > 0 && count.members+int64(len(added)) > count.quota {
			s.overQuota.Add(1)
			return tooManyMembers(count.quota, count.members, added)
		}
		// Only the reservations of other posts are in the way, and the next count releases them.
		return errCountAgain
	})
	return done, err
}

// missingFrom calls Index.MissingMembers on a period's index, which it loads if necessary.
func (s *Service) missingFrom(ctx context.Context, b *settings, p periodEvents) ([]string, error) {
	absent := MembersOf(p.events) // an empty period has no index to ask
	_, err := s.query(ctx, b, p.period, func(state *viewState) (_ Page, err error) {
		absent, err = state.index.MissingMembers(ctx, p.events)
		return Page{}, err
	})
	return absent, err
}

// newMembers returns the members that the events would add, once for each period that lacks them. Banned members are
// left out.
func (cached *cachedBoard) newMembers(
	periods []periodEvents, absent func(periodEvents) ([]string, error),
) (added []string, _ error) {
	for _, p := range periods {
		some, err := absent(p)
		if err != nil {
			return nil, err
		}
		slices.Sort(some)
		added = append(added, slices.Compact(some)...)
	}
	cached.mu.RLock()
	defer cached.mu.RUnlock()
	return slices.DeleteFunc(added, func(member string) bool {
		_, banned := cached.bans[member]
		return banned
	}), nil
}
