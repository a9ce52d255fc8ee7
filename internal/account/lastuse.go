package account

import (
	"context"
	"maps"
	"sync"
	"time"
)

// lastUsePrecision is how often a key's UsedAt is written, at most.
const lastUsePrecision = time.Minute

// lastUses has the times at which keys were used on this node, until they are stored. Were they stored on the spot, a
// database that is slow to take writes would hold up every request with that key, even one that only reads.
type lastUses struct {
	mu      sync.Mutex
	unsaved map[int64]time.Time // by the key's ID
}

// note records that a key is being used, unless its stored time is recent enough.
func (u *lastUses) note(k *Key, now time.Time) {
	if now.Sub(k.UsedAt).Abs() < lastUsePrecision || hasExpired(k.ExpiresAt, now) {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.unsaved == nil {
		u.unsaved = map[int64]time.Time{}
	}
	u.unsaved[k.ID] = now
}

// apply brings the UsedAt of a key that was read from the store up to date.
func (u *lastUses) apply(k *Key) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if at, found := u.unsaved[k.ID]; found {
		k.UsedAt = at
	}
}

// saveLastUses stores when keys were last used on this node.
func (s *Service) saveLastUses(ctx context.Context) error {
	u := &s.lastUses
	u.mu.Lock()
	sent := maps.Clone(u.unsaved)
	u.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}
	if err := s.store.Commit(ctx, TouchKeys(sent)); err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.unsaved, func(id int64, at time.Time) bool { return at.Equal(sent[id]) })
	return nil
}
