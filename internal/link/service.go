package link

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/images"
	"shortlist/internal/lib/shortcode"
	"shortlist/internal/lib/throttle"
)

// Policy is the operator's settings for links, together with a Service's dependencies.
type Policy struct {
	Domains        *Domains
	Schemes        []string      // allowed beside http and https
	MaxAliasLength int           // in characters
	DefaultTTL     time.Duration // 0 is for ever
	KeepExpired    time.Duration // how long an expired link is kept, and can be given a new expiry
	KeepDeleted    time.Duration // how long a deleted link stays in the bin; 0 is no bin
	RecycleAfter   time.Duration // how long a removed link's code stays out of use (its quarantine); 0 is for ever
	// ImportBatchSize is how many links an import commits at once, which depends on the store.
	ImportBatchSize int
	// Searcher is nil on a server whose links cannot be searched.
	Searcher Searcher
	// AnonymousLimit is the links an hour that an address may make without a key; 0 is none.
	AnonymousLimit int
	Limits         throttle.Shared // may be nil
	Now            func() time.Time
	Clock          *clock.Clock // for decisions that a jump of the system clock must not affect

	Accounts  *account.Service
	Blocklist Blocklist
	Images    *images.Service
}

// Blocklist is the domains that no link may lead to.
type Blocklist interface {
	// Match returns the blocked domain that a location leads to, or "".
	Match(location string) string
	// Len returns how many domains are blocked.
	Len() int
}

// Cache is this node's cache of links for visits. It learns of other nodes' changes from the event feed.
type Cache interface {
	// BeginFill is called before links are committed. The function that it returns caches one of them afterwards, unless
	// a link may have been edited in between.
	BeginFill() func(*Link)
	// Invalidate drops a link that has been changed, or may have been.
	Invalidate(l *Link)
	// InvalidateNested is called when a key with a slash has come into use, or may have. It is given the first part.
	InvalidateNested(under Ref)
}

// Service makes, finds and changes links on behalf of callers.
type Service struct {
	Policy

	store     Store
	codes     *shortcode.Allocator
	cache     Cache
	anonymous *throttle.Limiter // nil unless there is an AnonymousLimit
}

// NewService returns a service that updates cache after each of its own changes.
func NewService(policy Policy, store Store, codes *shortcode.Allocator, cache Cache) *Service {
	s := &Service{Policy: policy, store: store, codes: codes, cache: cache}
	if policy.AnonymousLimit > 0 {
		s.anonymous = throttle.New(policy.AnonymousLimit, time.Hour).Sharing(policy.Limits, "anonymous")
	}
	return s
}

// Get returns a link that the caller may read.
func (s *Service) Get(ctx context.Context, caller account.Caller, domain, code string) (Link, error) {
	l, err := s.findManaged(ctx, &caller, account.ReadLinks, domain, code)
	if err != nil {
		return Link{}, err
	}
	return s.withTotals(ctx, l)
}

// GetForReport returns a link whose statistics the caller may read, as it is stored. The caller may lack the scope to
// be shown any more of it than its code.
func (s *Service) GetForReport(ctx context.Context, caller account.Caller, domain, code string) (Link, error) {
	return s.findManaged(ctx, &caller, account.ReadStats, domain, code)
}

// GetForReset returns a link whose statistics the caller may reset, with its totals.
func (s *Service) GetForReset(ctx context.Context, caller account.Caller, domain, code string) (Link, error) {
	l, err := s.findManaged(ctx, &caller, account.WriteLinks, domain, code)
	if err == nil {
		l.Totals, err = s.store.Totals(ctx, l.ID)
	}
	return l, err
}

// Find returns the link with exactly this code, or else the alias or readable code that differs from it only in letter
// case, or ErrNotFound. The code of a removed link does not fall through to an alias.
func Find(ctx context.Context, store Reader, domain, code string) (Link, error) {
	l, err := findHolder(ctx, store, domain, code)
	if err == nil && l.Removed() {
		err = ErrNotFound
	}
	return l, err
}

// findHolder is like Find, but also finds a link that has been removed.
func findHolder(ctx context.Context, store Reader, domain, code string) (Link, error) {
	if !CouldBeCode(code) {
		return Link{}, ErrNotFound
	}
	l, err := store.Link(ctx, slices.Compact([]Ref{{domain, code}, {domain, FoldCase(code)}})...)
	if err == nil && l.Code != code && !l.WorksInAnyCase() {
		err = ErrNotFound
	}
	return l, err
}

// FindByShortURL is Find for what somebody has pasted: a short URL, or a code on the given domain. It reads either as
// a visit would, and checks no access.
func (s *Service) FindByShortURL(ctx context.Context, domain, address string) (Link, error) {
	path := EscapeCode(strings.TrimSpace(address))
	if dest, err := parseDestination(address, nil); err == nil {
		if escaped, ours := s.Domains.shortCodeIn(dest); ours {
			domain = s.Domains.table.Load().forHost(dest.host + ":" + dest.port).key()
			path = escaped
		}
	}
	var formerOwners []int64
	l, reading, err := ChooseReading(PathReadings("/"+path), func(r Reading) (Link, Match, error) {
		l, err := Find(ctx, s.store, domain, r.Code)
		if l.Removed() {
			formerOwners = append(formerOwners, l.Owner)
		}
		if err == nil && !r.Fits(l.Forwarding) {
			err = ErrNotFound
		}
		return l, l.Match(r.Code), err
	})
	if err == nil && !reading.MayPassTo(l.Owner, formerOwners) {
		return Link{}, ErrNotFound
	}
	return l, err
}

// findManaged returns a link as it is stored, if the caller may use the scope in its workspace.
func (s *Service) findManaged(
	ctx context.Context, caller *account.Caller, scope account.Scopes, domain, code string,
) (Link, error) {
	return s.findManagedBy(ctx, Find, caller, scope, domain, code)
}

// finder is Find, or a function like it.
type finder func(ctx context.Context, store Reader, domain, code string) (Link, error)

// findManagedBy is findManaged with another function in place of Find.
func (s *Service) findManagedBy(
	ctx context.Context, find finder, caller *account.Caller, scope account.Scopes, domain, code string,
) (Link, error) {
	if err := caller.Require(scope); err != nil {
		return Link{}, err
	}
	// A domain that is no longer served may still have links.
	domain, unserved := s.Domains.Parse(domain)
	if unserved != nil && domain == "" {
		return Link{}, unserved
	}
	l, err := find(ctx, s.store, domain, code)
	if err == nil {
		err = caller.RequireIn(l.Owner, scope, ErrNotFound)
	}
	if errors.Is(err, ErrNotFound) {
		return Link{}, cmp.Or(unserved, s.explainMissing(ctx, caller, domain, code))
	}
	return l, err
}

// withTotals returns a stored link with its totals of clicks, and with what addDetails adds.
func (s *Service) withTotals(ctx context.Context, l Link) (_ Link, err error) {
	links := []Link{l}
	links[0].Totals, err = s.store.Totals(ctx, l.ID)
	err = cmp.Or(err, s.addDetails(ctx, links))
	return links[0], err
}

// addDetails gives stored links their Restriction and Names, and their allowed users' current emails.
func (s *Service) addDetails(ctx context.Context, links []Link) error {
	emails, named := map[int64]string{}, make([]*Link, len(links))
	for i := range links {
		links[i].Restriction, named[i] = s.restrictionOn(&links[i]), &links[i]
		if err := s.refreshAllowedUsers(ctx, &links[i], emails); err != nil {
			return err
		}
	}
	return s.addNames(ctx, &account.Anonymous, named)
}

// ByID returns those of the links with these IDs that the caller may read.
func (s *Service) ByID(ctx context.Context, caller account.Caller, ids []int64) (map[int64]*Link, error) {
	if err := caller.Require(account.ReadLinks); err != nil {
		return nil, err
	}
	links, err := s.store.LinksByID(ctx, ids)
	byID := make(map[int64]*Link, len(links))
	for i := range links {
		if caller.RoleIn(links[i].Owner) >= account.Viewer {
			byID[links[i].ID] = &links[i]
		}
	}
	return byID, cmp.Or(err, s.addDetails(ctx, links))
}
