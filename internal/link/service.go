package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/fault"
	"shortlist/internal/shortcode"
)

// maxAttempts bounds how often a change is tried again after losing a race.
const maxAttempts = 100

var errContended = fault.New(fault.Unavailable, "too many requests are changing the same link; try again")

// Policy is what an operator decides about links.
type Policy struct {
	Domains        *Domains
	Schemes        []string      // allowed beside http and https
	MaxAliasLength int           // in characters
	DefaultTTL     time.Duration // 0 is for ever
	KeepExpired    time.Duration // how long an expired link can be revived
	RecycleAfter   time.Duration // a removed code's quarantine; 0 is for ever
	Now            func() time.Time
}

// Service makes, finds and changes links on behalf of callers.
type Service struct {
	Policy

	store    Store
	codes    *shortcode.Allocator
	resolver *Resolver
	reusing  [256]sync.Mutex // by a hash of the URL; see lockReuse
}

// NewService returns a service that keeps resolver's cache true to the store.
func NewService(policy Policy, store Store, codes *shortcode.Allocator, resolver *Resolver) *Service {
	return &Service{Policy: policy, store: store, codes: codes, resolver: resolver}
}

// CheckDomains refuses a main domain that has links from when it was a further
// one. They would stop working, and their codes could be given out again.
func (s *Service) CheckDomains(ctx context.Context) error {
	name := s.Domains.Name("")
	clash, err := s.store.HasLinks(ctx, name)
	if clash {
		return fmt.Errorf("--base-url: %s has links of its own, from when it was in --domains; keep it there, and choose another main domain", name)
	}
	return err
}

// Get returns a link that the caller may manage.
func (s *Service) Get(ctx context.Context, caller account.Caller, domain, code string) (Link, error) {
	domain, unserved := s.Domains.parse(domain)
	if unserved != nil && domain == "" {
		return Link{}, unserved
	}
	l, err := find(ctx, s.store, domain, code)
	if errors.Is(err, ErrNotFound) || err == nil && !caller.MayManage(l.Owner) {
		return Link{}, cmp.Or[error](unserved, ErrNotFound)
	}
	if err != nil {
		return Link{}, err
	}
	l.Totals, err = s.store.Totals(ctx, l.ID)
	return l, err
}

// ByID returns those of the links with these IDs that the caller may manage.
func (s *Service) ByID(ctx context.Context, caller account.Caller, ids []int64) (map[int64]*Link, error) {
	links, err := s.store.LinksByID(ctx, ids)
	byID := make(map[int64]*Link, len(links))
	for i := range links {
		if caller.MayManage(links[i].Owner) {
			byID[links[i].ID] = &links[i]
		}
	}
	return byID, err
}

// Edit sets fields of a link. Giving an expired link a new expiry revives it.
func (s *Service) Edit(ctx context.Context, caller account.Caller, domain, code string, fields Fields) (Link, error) {
	return s.change(ctx, caller, domain, code, func(l Link, now time.Time) (Link, error) {
		if at := fields.ExpiresAt; at != nil && !at.IsZero() && at.Before(now.Add(-s.KeepExpired)) {
			// A mistyped year must not hand the link to the clean-up.
			return Link{}, fault.Field("expires_at", "is so far in the past that the link would be removed at once; delete it instead")
		}
		l.Version++
		err := s.set(&l, fields, now)
		return l, err
	})
}

// Delete removes a link, and leaves a tombstone in its place.
func (s *Service) Delete(ctx context.Context, caller account.Caller, domain, code string) error {
	_, err := s.change(ctx, caller, domain, code, func(l Link, now time.Time) (Link, error) {
		return l.tombstone(now), nil
	})
	return err
}

// change replaces a link with what next makes of it, starting over if another
// change comes first.
func (s *Service) change(ctx context.Context, caller account.Caller, domain, code string, next func(Link, time.Time) (Link, error)) (Link, error) {
	for range maxAttempts {
		old, err := s.Get(ctx, caller, domain, code)
		if err != nil {
			return Link{}, err
		}
		changed, err := next(old, instant(s.Now()))
		if err != nil {
			return Link{}, err
		}
		if err := s.replace(ctx, []Change{{Old: &old, New: changed}}); !isConflict(err) {
			return changed, err
		}
	}
	return Link{}, errContended
}

// replace applies changes to existing links. It drops them from the cache even
// on an error, since a commit that timed out may still have happened.
func (s *Service) replace(ctx context.Context, changes []Change) error {
	err := s.store.Apply(ctx, changes, nil)
	for _, c := range changes {
		s.resolver.forget(c.Old)
	}
	return err
}

func isConflict(err error) bool {
	_, ok := errors.AsType[*ConflictError](err)
	return ok
}
