// Package visit decides what happens when somebody opens a short link: which link a code means, whether it works,
// whether this visitor may open it, and where it leads for them. It knows nothing of HTTP.
//
// A visit to a cached link touches no disk and allocates nothing.
package visit

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

const (
	// An address regains its MissLimit over missPeriod. Once it has used that up, it can open only cached links for
	// missPause.
	missPeriod = 10 * time.Minute
	missPause  = throttle.MaxPause
)

// Store is what a visit to a protected link needs.
type Store interface {
	link.Reader
	unit.Committer
	idempotency.Store
}

// Config is a Service's dependencies and settings.
type Config struct {
	Resolver  *Resolver
	Store     Store
	Accounts  *account.Service
	Blocklist link.Blocklist
	Locate    geo.Locator
	// Changes bounds the commits that one caller has waiting. Using one of a link's MaxClicks takes a commit.
	Changes *throttle.Pool
	// SplitSeed is a secret that all nodes share. It decides which visitors fall into a rule's percent.
	SplitSeed uint64
	// MissLimit is how many unknown codes an address may try in quick succession; 0 is any number.
	MissLimit  int
	DefaultTTL time.Duration
	Now        func() time.Time
}

// Service decides visits.
type Service struct {
	Config

	misses *throttle.Limiter // nil without a MissLimit
}

// NewService returns a service that has counted no unknown codes yet.
func NewService(c Config) *Service {
	s := &Service{Config: c}
	if c.MissLimit > 0 {
		s.misses = throttle.New(c.MissLimit, missPeriod)
	}
	return s
}

// Lookup resolves a path as link.ChooseReading does, and returns the reading too.
//
// It limits guessing. An address that keeps asking for unknown codes is refused every code that is not cached, so that
// it cannot tell which exist.
func (s *Service) Lookup(
	ctx context.Context, from netip.Addr, domain, path string, scratch *Scratch,
) (Target, link.Reading, error) {
	readings := link.Readings(path)
	t, reading, err := s.resolveWithinLimit(ctx, from, domain, readings, scratch)
	if fault.Is(err, fault.Throttled) || fault.Is(err, fault.Unavailable) {
		if t, reading, ok := s.Resolver.cachedWithoutStore(domain, readings, scratch); ok {
			return t, reading, nil
		}
	}
	return t, reading, err
}

func (s *Service) resolveWithinLimit(
	ctx context.Context, from netip.Addr, domain string, readings []link.Reading, scratch *Scratch,
) (Target, link.Reading, error) {
	address, now := throttle.AddressKey(from), s.Now()
	if s.misses != nil {
		if wait := s.misses.Wait(address, now); wait > 0 {
			return Target{}, link.Reading{}, fault.Throttle(wait, "this address has asked for too many links that do not exist")
		}
	}
	t, reading, err := link.ChooseReading(readings, func(code string) (Target, link.Match, error) {
		t, err := s.Resolver.Resolve(ctx, domain, code, scratch)
		return t, t.match(), err
	})
	if s.misses != nil && errors.Is(err, link.ErrNotFound) {
		if s.misses.Take(address, now); s.misses.Wait(address, now) > 0 {
			s.misses.Pause(address, now, missPause)
		}
	}
	return t, reading, err
}

// State returns the target's state, which is link.Disabled while it is under a link.Restriction.
func (s *Service) State(t *Target, now time.Time) link.State {
	if s.Accounts.Disabled(t.Owner) || s.isBlocked(t) {
		return link.Disabled
	}
	return t.State(now)
}

func (s *Service) isBlocked(t *Target) bool {
	if s.Blocklist.Match(t.Location) != "" {
		return true
	}
	for r := range decodeRules(t.rules) {
		if s.Blocklist.Match(r.location) != "" {
			return true
		}
	}
	return false
}

// ChargeQuota counts a redirect against the quotas of the key that made the link, or returns a *account.QuotaError.
func (s *Service) ChargeQuota(t *Target, now time.Time) error {
	return s.Accounts.ChargeRedirect(t.apiKey, now)
}
