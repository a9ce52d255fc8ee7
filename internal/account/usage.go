package account

import (
	"context"
	"time"

	"shortlist/internal/lib/clock"
)

// Usage is how much of a meter has been used in its current window.
type Usage struct {
	Meter

	Used    int64
	Started time.Time
}

// At returns the usage at a time, which is none once its window is over.
func (u Usage) At(now time.Time) Usage {
	if u.windowIsOver(now) {
		return Usage{u.Meter, 0, now}
	}
	return u
}

// windowIsOver reports whether the next use opens a new window. One that starts in the future was opened under a wrong
// clock.
func (u Usage) windowIsOver(now time.Time) bool {
	age := now.Sub(u.Started)
	return u.Used == 0 || age >= u.Per || age < -clock.MaxSkew
}

// Left returns how much more the window allows.
func (u Usage) Left() int64 { return max(u.Limit-u.Used, 0) }

// ResetsAt returns when the window ends.
func (u Usage) ResetsAt() time.Time { return u.Started.Add(u.Per) }

// Tightest returns the usage of a resource that has the least left, or nil.
func Tightest(usages []Usage, r Resource) (tightest *Usage) {
	for i, u := range usages {
		if u.Resource == r && (tightest == nil || u.Left() < tightest.Left()) {
			tightest = &usages[i]
		}
	}
	return tightest
}

// QuotaOnCreates returns the caller's quota on new links that has the least left, or nil if the caller has none.
func (s *Service) QuotaOnCreates(ctx context.Context, caller Caller) (*Usage, error) {
	var usages []Usage
	for _, m := range caller.metersHere() {
		u, err := s.store.Usage(ctx, m)
		if err != nil {
			return nil, err
		}
		usages = append(usages, u.At(s.now()))
	}
	return Tightest(usages, Creates), nil
}

// Usages returns the state of every quota that a key is under.
func (s *Service) Usages(ctx context.Context, k *Key) (usages []Usage, _ error) {
	chain, err := s.quotaChain(ctx, k)
	if err != nil {
		return nil, err
	}
	for _, m := range s.allMeters(chain) {
		u, err := s.store.Usage(ctx, m)
		if err != nil {
			return nil, err
		}
		if c := s.restrictions.Load().counters[m.ID]; c != nil && m.Resource == Redirects {
			u = c.read() // which has what is yet to be saved
		}
		usages = append(usages, u.At(s.now()))
	}
	return usages, nil
}
