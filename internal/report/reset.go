package report

import (
	"context"
	"strconv"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
)

const (
	// resetWait is the longest that Reset waits for reports to show it.
	resetWait = 3 * time.Second
	// resetPoll is well above the precision with which a click's time is compared with a reset's. So a click that is made
	// after Reset has returned counts.
	resetPoll = 100 * time.Millisecond
	// resetsADay bounds one user's resets, since each has the visitors of all workspaces counted again.
	resetsADay = 1000
)

// NewResetLimit returns a Service's ResetLimit. Shared may be nil.
func NewResetLimit(shared throttle.Shared) *throttle.Limiter {
	return throttle.New(resetsADay, duration.Day).Sharing(shared, "resets of statistics")
}

// ResetStore is what resetting statistics needs of a store.
type ResetStore interface {
	unit.Committer
	// ClickProgress returns the last position in the ledger of clicks, and the last that has been counted. That is 0
	// while a copy of the link's statistics is pending.
	ClickProgress(ctx context.Context, link int64) (appended, counted int64, err error)
}

// Reset starts a link's statistics afresh, and takes its clicks and conversions out of its workspace's. Unless the
// aggregator is behind or the link has very many clicks, reports show that by the time it returns.
func (s *Service) Reset(ctx context.Context, caller account.Caller, domain, code string) error {
	l, err := s.Links.GetForReset(ctx, caller, domain, code)
	if err != nil {
		return err
	}
	now := clock.Storable(s.Links.Now())
	if wait := s.ResetLimit.Take(throttle.Key{}.At(strconv.FormatInt(caller.User, 10)), now); wait > 0 {
		return fault.Throttle(wait, "you have reset too many links' statistics")
	}
	var d account.AuditDetails
	d.Add(true, "clicks", l.Clicks)
	d.Add(true, "bots", l.Bots)
	err = s.Resets.Commit(ctx,
		click.AppendReset(click.Reset{Link: l.ID, Owner: l.Owner, At: now}), conversion.Forget{Link: l.ID},
		caller.Audit(now, "link.reset_stats", s.Links.Domains.ShortURL(&l), d.String()))
	if err == nil {
		s.awaitAggregator(ctx, l.ID)
	}
	return err
}

// awaitAggregator waits for what is in the ledger now to be counted. If it gives up, that only happens later.
func (s *Service) awaitAggregator(ctx context.Context, link int64) {
	ctx, cancel := context.WithTimeout(ctx, resetWait)
	defer cancel()
	wanted, counted, err := s.Resets.ClickProgress(ctx, link)
	for pace.Wait(ctx, resetPoll) && err == nil && counted < wanted {
		_, counted, err = s.Resets.ClickProgress(ctx, link)
	}
}
