package link

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/fastcache"
	"golang.org/x/sync/singleflight"

	"shortlist/internal/fault"
	"shortlist/internal/shortcode"
)

// Resolver finds the target of a visit, through a cache that is bounded in
// bytes and never holds absence.
type Resolver struct {
	store  Getter
	cache  cache
	loads  singleflight.Group
	misses atomic.Uint64

	// version counts the changes to links. A fill names the version from before
	// it read or wrote the store, and is dropped if there has been a change
	// since: otherwise a slow fill could put back what an edit had replaced.
	// Holding mu makes that check and the fill one step.
	mu      sync.Mutex
	version atomic.Uint64
}

// NewResolver returns a resolver whose cache holds at most maxBytes.
func NewResolver(store Getter, maxBytes uint64) *Resolver {
	return &Resolver{store: store, cache: cache{fastcache.New(int(maxBytes))}}
}

// Close hands the cache's memory back.
func (r *Resolver) Close() { r.cache.entries.Reset() }

// Resolve returns the target of the link with this code, or ErrNotFound. The
// target is valid until scratch is used again. Resolve keeps no reference to
// code, and a cached link costs no allocation.
func (r *Resolver) Resolve(ctx context.Context, domain, code string, scratch *Scratch) (Target, error) {
	if t, ok := r.cache.get(domain, code, scratch); ok {
		return t, nil
	}
	r.misses.Add(1)
	t, err := r.load(ctx, domain, strings.Clone(code))
	if fault.Is(err, fault.Unavailable) {
		if alias, ok := r.cachedAlias(domain, code, scratch); ok {
			return alias, nil
		}
	}
	return t, err
}

// Cached is Resolve without the store.
func (r *Resolver) Cached(domain, code string, scratch *Scratch) (Target, bool) {
	return r.cache.get(domain, code, scratch)
}

// cachedAlias stands in for the store where it is sure of the answer: only a
// generated code could come before an alias in another case.
func (r *Resolver) cachedAlias(domain, code string, scratch *Scratch) (Target, bool) {
	if !couldBeCode(code) || shortcode.Fits(Fold(code)) {
		return Target{}, false
	}
	return r.cache.get(domain, Fold(code), scratch)
}

// load reads a link once for all who miss it at the same time. A visit never
// joins a read that began before the latest change.
func (r *Resolver) load(ctx context.Context, domain, code string) (Target, error) {
	version := r.version.Load()
	shared, err, _ := r.loads.Do(strconv.FormatUint(version, 36)+"/"+domain+"/"+code, func() (any, error) {
		l, err := find(ctx, r.store, domain, code)
		if err != nil {
			return nil, err
		}
		r.fill(version, &l)
		return l.target(), nil
	})
	target, _ := shared.(Target)
	return target, err
}

// fill caches l under its code, and an alias under its folded form too. No other
// link can have either, so a hit needs neither folding nor the store.
func (r *Resolver) fill(version uint64, l *Link) {
	target, key := l.target(), l.Ref().Key
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.version.Load() != version {
		return
	}
	if r.cache.set(l.Domain, l.Code, &target); key != l.Code {
		r.cache.set(l.Domain, key, &target)
	}
}

// forget is called after a change to l, or an attempt whose outcome is unknown.
func (r *Resolver) forget(l *Link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version.Add(1)
	r.cache.drop(l.Domain, l.Code)
	r.cache.drop(l.Domain, l.Ref().Key)
}

// CacheStats describes the cache.
type CacheStats struct {
	Bytes, Misses uint64
}

// Stats returns the cache's present size, and its misses since the start.
func (r *Resolver) Stats() CacheStats {
	var stats fastcache.Stats
	r.cache.entries.UpdateStats(&stats)
	return CacheStats{Bytes: stats.BytesSize, Misses: r.misses.Load()}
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
