package link

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"shortlist/internal/fault"
	"shortlist/internal/shortcode"
)

// entryOverhead is what a cached link takes in memory beside its strings.
const entryOverhead = 210

// Resolver finds the target of a visit, through a cache that is bounded in
// bytes and never holds absence.
type Resolver struct {
	store  Getter
	cache  *otter.Cache[spelling, *Target]
	loads  singleflight.Group
	misses atomic.Uint64

	// version counts the changes to links. A fill names the version from before
	// it read or wrote the store, and is dropped if there has been a change
	// since: otherwise a slow fill could put back what an edit had replaced.
	// Holding mu makes that check and the fill one step.
	mu      sync.Mutex
	version atomic.Uint64
}

// spelling is a link's code as it was made, or an alias's folded form. No other
// link can have either, so a hit needs neither folding nor the store.
type spelling struct{ domain, code string }

// NewResolver returns a resolver whose cache holds about maxBytes.
func NewResolver(store Getter, maxBytes uint64) *Resolver {
	return &Resolver{store: store, cache: otter.Must(&otter.Options[spelling, *Target]{
		MaximumWeight: maxBytes,
		Executor:      func(upkeep func()) { upkeep() }, // quicker than the goroutine that it would start
		Weigher: func(key spelling, t *Target) uint32 {
			return uint32(entryOverhead + len(key.code) + len(t.Location))
		},
	})}
}

// Resolve returns the target of the link with this code, or ErrNotFound. It
// keeps no reference to code, and a cached link costs no allocation.
func (r *Resolver) Resolve(ctx context.Context, domain, code string) (*Target, error) {
	if t, ok := r.cache.GetIfPresent(spelling{domain, code}); ok {
		return t, nil
	}
	r.misses.Add(1)
	t, err := r.load(ctx, domain, strings.Clone(code))
	if fault.Is(err, fault.Unavailable) && !shortcode.Fits(code) {
		// Only a generated code could have come before the alias.
		if alias, ok := r.cache.GetIfPresent(spelling{domain, Fold(code)}); ok && !shortcode.Fits(Fold(code)) {
			return alias, nil
		}
	}
	return t, err
}

// load reads a link once for all who miss it at the same time. A visit never
// joins a read that began before the latest change.
func (r *Resolver) load(ctx context.Context, domain, code string) (*Target, error) {
	version := r.version.Load()
	shared, err, _ := r.loads.Do(strconv.FormatUint(version, 36)+"/"+domain+"/"+code, func() (any, error) {
		l, err := find(ctx, r.store, domain, code)
		if err != nil {
			return nil, err
		}
		return r.fill(version, &l), nil
	})
	target, _ := shared.(*Target)
	return target, err
}

func (r *Resolver) fill(version uint64, l *Link) *Target {
	target := l.target()
	// Side by side, a visit fetches the two strings from memory as one.
	both := l.Code + l.Location
	code := both[:len(l.Code)]
	target.Location = both[len(code):]

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.version.Load() == version {
		r.cache.Set(spelling{l.Domain, code}, &target)
		if key := l.Ref().Key; key != code {
			r.cache.Set(spelling{l.Domain, key}, &target)
		}
	}
	return &target
}

// forget is called after a change to l, or an attempt whose outcome is unknown.
func (r *Resolver) forget(l *Link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version.Add(1)
	r.cache.Invalidate(spelling{l.Domain, l.Code})
	r.cache.Invalidate(spelling{l.Domain, l.Ref().Key})
}

// CacheStats describes the cache.
type CacheStats struct {
	Links, Bytes, Misses uint64
}

// Stats returns the cache's present size, and its misses since the start.
func (r *Resolver) Stats() CacheStats {
	return CacheStats{Links: uint64(r.cache.EstimatedSize()), Bytes: r.cache.WeightedSize(), Misses: r.misses.Load()}
}

// find returns the link with exactly this code, or else the alias that differs
// from it only in case. A removed code does not fall through to an alias.
func find(ctx context.Context, store Getter, domain, code string) (Link, error) {
	if !couldBeCode(code) {
		return Link{}, ErrNotFound
	}
	l, err := store.Link(ctx, Ref{domain, code})
	if errors.Is(err, ErrNotFound) {
		if folded := Fold(code); folded != code {
			if l, err = store.Link(ctx, Ref{domain, folded}); err == nil && l.Kind != Alias {
				err = ErrNotFound
			}
		}
	}
	if err == nil && l.Removed() {
		err = ErrNotFound
	}
	return l, err
}
