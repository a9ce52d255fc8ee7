package account

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

// lastUsePrecision is how often the UsedAt of a key or a session is written, at most.
const lastUsePrecision = time.Minute

// credential is a key or a session.
type credential[ID comparable] interface {
	use() (id ID, usedAt *time.Time, expiresAt time.Time)
}

func (k *Key) use() (int64, *time.Time, time.Time) { return k.ID, &k.UsedAt, k.ExpiresAt }

func (s *Session) use() (string, *time.Time, time.Time) {
	return string(s.Hash), &s.UsedAt, s.ExpiresAt
}

// lastUses has the times at which keys or sessions were used on this node, until they are stored. Were they stored on
// the spot, a database that is slow to take writes would hold up every request, even one that only reads.
type lastUses[ID comparable] struct {
	mu      sync.Mutex
	unsaved map[ID]time.Time
}

// note records that a credential is being used, unless its stored time is recent enough.
func (u *lastUses[ID]) note(c credential[ID], now time.Time) {
	id, usedAt, expiresAt := c.use()
	if now.Sub(*usedAt).Abs() < lastUsePrecision || hasExpired(expiresAt, now) {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.unsaved == nil {
		u.unsaved = map[ID]time.Time{}
	}
	u.unsaved[id] = now
}

// apply brings the UsedAt of a credential that was read from the store up to date.
func (u *lastUses[ID]) apply(c credential[ID]) {
	id, usedAt, _ := c.use()
	u.mu.Lock()
	defer u.mu.Unlock()
	if at, found := u.unsaved[id]; found {
		*usedAt = at
	}
}

// save passes the unsaved times to store, and forgets them if that succeeds.
func (u *lastUses[ID]) save(store func(map[ID]time.Time) error) error {
	u.mu.Lock()
	sent := maps.Clone(u.unsaved)
	u.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}
	if err := store(sent); err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.unsaved, func(id ID, at time.Time) bool { return at.Equal(sent[id]) })
	return nil
}

// saveLastUses stores when keys and sessions were last used on this node.
func (s *Service) saveLastUses(ctx context.Context) error {
	return errors.Join(
		s.lastUses.save(func(times map[int64]time.Time) error { return s.store.Commit(ctx, TouchKeys(times)) }),
		s.sessionUses.save(func(times map[string]time.Time) error { return s.store.Commit(ctx, TouchSessions(times)) }))
}
