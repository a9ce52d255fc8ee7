package visit

import (
	"context"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"shortlist/internal/lib/bytecache"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/shortcode"
	"shortlist/internal/link"
)

// MinCacheBytes is the least that the cache can be given.
const MinCacheBytes = 32 << 20

// Scratch is a buffer that one visit at a time uses, so as to allocate nothing.
type Scratch struct{ cacheKey, entry, clickID, locations []byte }

// Resolver finds the target of a code: in this node's cache, then in the shared cache, then in the store. The caches
// never give a 404, so a new link works at once. It implements link.Cache.
type Resolver struct {
	store link.Reader
	// cache keeps targets as bytes. As objects they take three times the memory, and the garbage collector's scans of them
	// cause the slowest 1% of redirects. An entry of more than 64 KiB is not cached.
	cache    *bytecache.Cache
	shared   *sharedCache // nil if there is none
	follower *event.Follower
	loads    singleflight.Group
	paths    pathCache
	seed     maphash.Seed

	misses, sharedHits atomic.Uint64

	// generation prevents this race: a visit reads a link from the store, an edit commits and drops the link from the
	// cache, and only then does the visit cache what it read. Every invalidation advances the generation. Whoever fills
	// the cache notes it before going to the store, and gives up if it has moved. Holding mu makes that check and the
	// fill one step. The generation advances after the links are dropped, so whoever sees it finds none of them cached.
	mu         sync.Mutex
	generation atomic.Uint64
	// additions is like generation, for the nested codes that this node makes or restores. Those outdate no cached link,
	// but only what is known to be absent.
	additions atomic.Uint64
}

// fillStart is the Resolver's state from just before a link was read from the store, or written to it.
type fillStart struct {
	generation, additions uint64
	position              int64 // in the event feed
}

func (r *Resolver) startFill() fillStart {
	return fillStart{r.generation.Load(), r.additions.Load(), r.follower.Position()}
}

// NewResolver returns a resolver whose cache holds at most maxBytes, and follows the feed. The shared cache may be nil.
func NewResolver(store link.Reader, feed *event.Feed, maxBytes uint64, shared SharedCache) *Resolver {
	r := &Resolver{store: store, cache: bytecache.New(int(maxBytes)), shared: newSharedCache(shared)}
	r.seed = maphash.MakeSeed()
	r.follower = feed.Follow(event.Subscription{
		Name: "links", Types: []string{link.Updated.Name, link.Deleted.Name, link.Nested.Name},
		Apply: r.applyEvents, Reset: r.reset, CaughtUp: r.caughtUp,
		FromOldest: shared != nil, // only the shared cache can hold entries from before this node started
	})
	return r
}

// Close frees the cache's memory.
func (r *Resolver) Close() { r.cache.Reset() }

// cacheKey is what a link is cached under, here and in the shared cache. Every variable named key holds one.
func cacheKey(domain, code string) string { return domain + "/" + code }

// Cached returns the target of a code, if this node's cache has it. The target is valid until scratch is used again.
func (r *Resolver) Cached(domain, code string, s *Scratch) (_ Target, found bool) {
	s.cacheKey = append(append(append(s.cacheKey[:0], domain...), '/'), code...) // without allocating
	if s.entry, found = r.cache.Get(s.entry[:0], s.cacheKey); !found {
		return Target{}, false
	}
	return decodeTarget(s.entry), true
}

// Resolve is Cached, but goes on to the shared cache and the store, and may return link.ErrNotFound. It keeps no
// reference to code.
func (r *Resolver) Resolve(ctx context.Context, domain, code string, scratch *Scratch) (Target, error) {
	if t, ok := r.Cached(domain, code, scratch); ok {
		return t, nil
	}
	r.misses.Add(1)
	return r.load(ctx, domain, strings.Clone(code))
}

// cachedWithoutStore returns the first of a path's readings that is cached, for when the store cannot be asked. It also
// finds an alias that was typed in another letter case, unless that reading or a later one could be a generated code,
// since a link with exactly that code would come first.
func (r *Resolver) cachedWithoutStore(
	domain string, readings []link.Reading, scratch *Scratch,
) (_ Target, _ link.Reading, found bool) {
	passedOver := false // a cached alias, which comes before any shorter one
	for i, reading := range readings {
		t, ok := r.Cached(domain, reading.Code, scratch)
		mayBeHidden := false
		if !ok {
			folded := link.FoldCase(reading.Code)
			t, ok = r.Cached(domain, folded, scratch)
			ok = ok && t.alias
			mayBeHidden = shortcode.LooksGenerated(folded) || slices.ContainsFunc(readings[i+1:], link.Reading.LooksGenerated)
		}
		switch {
		case !ok || !reading.Fits(t.forwarding()):
		case mayBeHidden:
			passedOver = true
		case !passedOver || !t.alias:
			return t, reading, true
		}
	}
	return Target{}, link.Reading{}, false
}

// load reads a link once for all the visits that miss it at the same time. A visit never joins a read that began before
// the latest invalidation.
func (r *Resolver) load(ctx context.Context, domain, code string) (Target, error) {
	start := r.startFill()
	invalidations := strconv.FormatUint(start.generation+start.additions, 36)
	loaded, err, _ := r.loads.Do(invalidations+"/"+domain+"/"+code, func() (any, error) {
		if entry := r.getShared(ctx, start, domain, code); entry != nil {
			return decodeTarget(entry), nil
		}
		l, err := link.Find(ctx, r.store, domain, code)
		if err != nil {
			return Target{Owner: l.Owner, removed: l.Removed()}, err
		}
		target := r.fill(start, &l)
		target.otherCase = l.Match(code) == link.MatchesOtherCase
		return target, nil
	})
	target, _ := loaded.(Target)
	return target, err
}

// getShared returns the shared cache's entry for a code if that is up to date, and copies it to this node's cache.
func (r *Resolver) getShared(ctx context.Context, start fillStart, domain, code string) []byte {
	if r.shared == nil || !link.CouldBeCode(code) {
		return nil
	}
	key := cacheKey(domain, code)
	value := r.shared.Get(ctx, key)
	if value == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := r.shared.validate(key, value)
	if entry == nil {
		return nil
	}
	if r.sharedHits.Add(1); r.generation.Load() == start.generation {
		r.cache.Set(key, string(entry))
	}
	return entry
}

// cacheKeys returns the keys under which l is cached: that of its own code, and for an alias that of its FoldCase. No
// other link can have either, so a hit needs neither FoldCase nor the store.
func cacheKeys(l *link.Link) []string {
	keys := []string{cacheKey(l.Domain, l.Code)}
	if l.Kind == link.Alias {
		keys = append(keys, cacheKey(l.Domain, link.FoldCase(l.Code)))
	}
	return slices.Compact(keys)
}

// BeginFill implements link.Cache.
func (r *Resolver) BeginFill() func(*link.Link) {
	start := r.startFill()
	return func(l *link.Link) { r.fill(start, l) }
}

// fill caches a link, and returns its target.
func (r *Resolver) fill(start fillStart, l *link.Link) Target {
	target := publicTarget(l)
	entry := target.encode()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range cacheKeys(l) {
		if r.shared.put(key, start.position, entry); r.generation.Load() == start.generation {
			r.cache.Set(key, string(entry))
		}
	}
	return target
}

// Invalidate implements link.Cache.
func (r *Resolver) Invalidate(l *link.Link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.generation.Add(1)
	for _, key := range cacheKeys(l) {
		r.cache.Delete(key)
		r.shared.invalidateUntilEvent(key)
	}
}

// applyEvents drops the links that any node has edited or deleted, and the lists that lack a new nested key.
func (r *Resolver) applyEvents(_ context.Context, events []event.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.generation.Add(1)
	for i := range events {
		old, err := link.Updated.Decode(&events[i]) // the other types have the same data
		if err != nil {
			return err
		}
		if events[i].Type == link.Nested.Name {
			r.cache.Delete(listKey(old.Domain, old.Key))
			continue
		}
		for _, key := range []string{cacheKey(old.Domain, old.Code), cacheKey(old.Domain, old.Key)} {
			r.cache.Delete(key)
			r.shared.invalidateBefore(key, events[i].Position)
		}
	}
	return nil
}

// reset invalidates everything that was cached before a position in the feed.
func (r *Resolver) reset(_ context.Context, position int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.generation.Add(1)
	r.cache.Reset()
	r.shared.invalidateAllBefore(position)
	return nil
}

func (r *Resolver) caughtUp(before time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared.eventsArrived(before)
}

// CacheStats describes this node's cache.
type CacheStats struct {
	Bytes, Misses uint64
	SharedHits    uint64 // the misses that the shared cache has answered
}

// Stats returns the cache's present size, and its counts since the start.
func (r *Resolver) Stats() CacheStats {
	return CacheStats{Bytes: uint64(r.cache.Bytes()), Misses: r.misses.Load(), SharedHits: r.sharedHits.Load()}
}
