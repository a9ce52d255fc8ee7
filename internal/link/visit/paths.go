package visit

import (
	"hash/maphash"
	"sync/atomic"

	"shortlist/internal/link"
)

func (t *Target) forwarding() link.Forwarding {
	return link.Forwarding{
		QueryPrecedence: t.extra(extraQueryPrecedence),
		ForwardPath:     t.extra(extraForwardPath) != "", Template: t.extra(extraTemplate) != "",
	}
}

// TakesPath reports whether the link also answers the paths that continue its code.
func (t *Target) TakesPath() bool { return t.extras != "" && t.forwarding().TakesPath() }

// ApplyPath puts the Rest of a link.Reading into the target's Location and Fallback, or returns link.ErrNotFound if it
// cannot go there. It must follow ApplyRules.
func (t *Target) ApplyPath(rest string) (err error) {
	if t.TakesPath() {
		t.Location, err = t.forwarding().WithPath(t.Location, rest)
		if err == nil && t.Fallback != "" {
			t.Fallback, err = t.forwarding().WithPath(t.Fallback, rest)
		}
	} else if rest != "" { // the link has been edited since it was looked up
		err = link.ErrNotFound
	}
	return err
}

// WithQuery returns one of the target's locations, with a visit's raw query if the link passes that on, and with any
// token from SetClickID.
func (t *Target) WithQuery(location, query string) string {
	if t.ForwardQuery {
		location = t.forwarding().WithQuery(location, query)
	}
	if t.tracking != nil {
		location = t.tracking.withClickID(location)
	}
	return location
}

const (
	pathSlots = 1 << 14
	// readingMask has the bits of a slot that hold the index of a reading. A path has fewer readings than that.
	readingMask = 1<<5 - 1
)

// pathCache remembers which of a path's readings has won, for the paths that continue a link's code. A popular path
// then does not count as a guess, and needs no look-up even where the nested keys cannot be listed. A slot has the
// index of the reading, and the rest of a pathKey.
type pathCache [pathSlots]atomic.Uint64

// pathKey hashes a path together with what this node knows of changes. So any change that it makes, and any event in
// the feed, leaves all earlier entries behind. The key must be taken before the cache or the store is read.
func (r *Resolver) pathKey(domain, path string) uint64 {
	type key struct {
		domain, path string
		start        fillStart
	}
	return maphash.Comparable(r.seed, key{domain, path, r.startFill()})
}

func (c *pathCache) get(key uint64) (reading int, found bool) {
	slot := c[key%pathSlots].Load()
	return int(slot & readingMask), slot&^readingMask == key&^readingMask
}

func (c *pathCache) set(key uint64, reading int) {
	c[key%pathSlots].Store(key&^readingMask | uint64(reading))
}
