package account

import (
	"context"
	"slices"
	"sync"
	"time"

	"shortlist/internal/lib/fault"
)

// restrictions is what a visit needs to know of accounts. It is replaced, never changed.
type restrictions struct {
	disabled map[int64]bool
	counters map[int64]*redirectCounter   // by the ID of the API key that has the quota
	chains   map[int64][]*redirectCounter // all the counters that a key is charged to, by its ID
}

// redirectCounter counts redirects in memory, so that a visit never waits for the store.
type redirectCounter struct {
	mu      sync.Mutex
	usage   Usage
	unsaved int64 // of usage.Used
}

func (c *redirectCounter) read() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

// add counts a redirect, or takes one back, and reports whether there was room.
func (c *redirectCounter) add(n int64, now time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.usage.windowIsOver(now) {
		c.usage.Used, c.usage.Started, c.unsaved = 0, now, 0
	}
	if n > 0 && c.usage.Used >= c.usage.Limit || c.usage.Used+n < 0 {
		return false
	}
	c.usage.Used, c.unsaved = c.usage.Used+n, c.unsaved+n
	return true
}

// Disabled reports whether an administrator has disabled a user.
func (s *Service) Disabled(user int64) bool { return s.restrictions.Load().disabled[user] }

// AnyDisabled reports whether any user is Disabled.
func (s *Service) AnyDisabled() bool { return len(s.restrictions.Load().disabled) > 0 }

// ChargeRedirect counts a redirect of a link that a key has made, or returns a *QuotaError. It never waits for the
// store.
func (s *Service) ChargeRedirect(keyID int64, now time.Time) error {
	chain := s.restrictions.Load().chains[keyID]
	for i, c := range chain {
		if c.add(1, now) {
			continue
		}
		for _, taken := range chain[:i] {
			taken.add(-1, now)
		}
		u := c.read()
		return &QuotaError{
			u, fault.QuotaExceeded.New("the link's quota of redirects is used up").WithRetryAfter(u.ResetsAt().Sub(now)),
		}
	}
	return nil
}

// RefundRedirect undoes ChargeRedirect, for a visit that is refused after all.
func (s *Service) RefundRedirect(keyID int64, now time.Time) {
	for _, c := range s.restrictions.Load().chains[keyID] {
		c.add(-1, now)
	}
}

// reload forgets all callers, and reads the disabled users and the quotas on redirects.
func (s *Service) reload(ctx context.Context) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	old := s.restrictions.Load()
	s.forget()
	disabled, keys, err := s.store.Restrictions(ctx)
	if err != nil {
		return err
	}
	next := &restrictions{map[int64]bool{}, map[int64]*redirectCounter{}, map[int64][]*redirectCounter{}}
	for _, user := range disabled {
		next.disabled[user] = true
	}
	for i := range keys {
		if m, limited := keys[i].ownMeter(Redirects); limited {
			if next.counters[m.ID], err = s.counterFor(ctx, m, old.counters[m.ID]); err != nil {
				return err
			}
		}
	}
	for _, k := range keys {
		for _, id := range append(slices.Clip(k.QuotaParents), k.ID) {
			if c := next.counters[id]; c != nil {
				next.chains[k.ID] = append(next.chains[k.ID], c)
			}
		}
	}
	s.restrictions.Store(next)
	return nil
}

func (s *Service) counterFor(ctx context.Context, m Meter, existing *redirectCounter) (*redirectCounter, error) {
	if existing == nil {
		u, err := s.store.Usage(ctx, m)
		return &redirectCounter{usage: u}, err
	}
	existing.mu.Lock()
	defer existing.mu.Unlock()
	existing.usage.Meter = m
	return existing, nil
}

// saveRedirects adds this node's redirects to the stored counts, and so learns of other nodes'.
func (s *Service) saveRedirects(ctx context.Context) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var (
		counters []*redirectCounter
		sent     []Usage
	)
	for _, c := range s.restrictions.Load().counters {
		c.mu.Lock()
		if c.unsaved != 0 {
			counters, sent = append(counters, c), append(sent, Usage{c.usage.Meter, c.unsaved, c.usage.Started})
		}
		c.mu.Unlock()
	}
	if len(sent) == 0 {
		return nil
	}
	stored, err := s.store.AddUsage(ctx, sent)
	if err != nil {
		return err
	}
	for i, c := range counters {
		c.mu.Lock()
		if c.usage.Started.Equal(sent[i].Started) { // or else its window has ended meanwhile
			c.unsaved -= sent[i].Used
			c.usage.Used, c.usage.Started = stored[i].Used+c.unsaved, stored[i].Started
		}
		c.mu.Unlock()
	}
	return nil
}
