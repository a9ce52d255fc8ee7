package board

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/unit"
)

const (
	// maxSettingsAge bounds how soon another node's change to a board takes effect here, which Delete and private boards
	// rely on. The event feed is usually quicker. While it lags by more than this, boards are read from the store.
	maxSettingsAge  = 500 * time.Millisecond
	maxCachedBoards = 100_000
	cacheIdleTime   = account.KeyGracePeriod
	// closeTimeout is how long closing a period waits for the queue. After that the period stays open for now.
	closeTimeout = time.Second
)

// cachedBoard is this node's cache entry for a board's name. It has the board's settings, bans and next timestamp.
type cachedBoard struct {
	latest    atomic.Pointer[settings]
	timestamp atomic.Int64
	// read is when the last successful read of the board from the store began. latest is valid only if that was after
	// invalidated.
	read, invalidated instant

	changing sync.Mutex // held throughout a change to the board, so that changes run one at a time
	// mu guards bans, and writes to latest. A post holds it for reading while it commits, and a change for writing, so
	// that on one node neither causes a conflict for the other.
	mu   sync.RWMutex
	bans map[string]struct{}
}

// instant is a reading of the monotonic clock that only moves forward, and is safe for concurrent use.
type instant struct{ atomic.Int64 }

var processStart = time.Now()

// uptime returns the monotonic clock's reading, in nanoseconds.
func uptime() int64 { return int64(time.Since(processStart)) }

func (i *instant) advance(to int64) {
	for old := i.Load(); old < to && !i.CompareAndSwap(old, to); {
		old = i.Load()
	}
}

// settings is one version of a board.
type settings struct {
	Board

	// closedSince is when this node learned of ClosedBefore. An index that has caught up with the ledger since then has
	// every event that a closed period will ever get.
	closedSince time.Time
}

// followFeed keeps the cache up to date with the changes that other nodes make to boards.
func (s *Service) followFeed(feed *event.Feed) {
	feed.Follow(event.Subscription{
		Name:  "boards",
		Types: []string{Updated.Name, Deleted.Name},
		Apply: func(_ context.Context, events []event.Event) error {
			for i := range events {
				data, err := Updated.Decode(&events[i])
				if err != nil {
					return err
				}
				if cached, found := s.cache.GetIfPresent(data.Name); found {
					cached.invalidate()
				}
			}
			return nil
		},
		Reset: func(context.Context, int64) error {
			s.cache.InvalidateAll()
			return nil
		},
		CaughtUp: func(before time.Time) { s.caughtUp.advance(int64(before.Sub(processStart))) },
	})
}

// find returns a board from the cache or the store. It does not check who may see it.
func (s *Service) find(ctx context.Context, name string) (*cachedBoard, *settings, error) {
	if !validName.MatchString(name) {
		return nil, nil, ErrNotFound
	}
	cached, found := s.cache.GetIfPresent(name)
	if found {
		read := cached.read.Load()
		if uptime()-max(read, s.caughtUp.Load()) < int64(maxSettingsAge) && read > cached.invalidated.Load() {
			return cached, cached.latest.Load(), nil
		}
	}
	asked := uptime()
	b, err := s.Store.Board(ctx, name)
	if errors.Is(err, ErrNotFound) && found {
		s.cache.Invalidate(name)
	}
	if err != nil {
		return nil, nil, err
	}
	if !found {
		// A change since the read has found no entry to invalidate, so the next find reads the board once more.
		cached, _ = s.cache.SetIfAbsent(name, &cachedBoard{})
		asked = 0
	}
	if old := cached.latest.Load(); old == nil || old.ID != b.ID || old.Version != b.Version {
		if err := s.updateCache(ctx, cached, &b); err != nil {
			return nil, nil, err
		}
	}
	cached.read.advance(asked)
	return cached, cached.latest.Load(), nil
}

// updateCache makes b the latest version and loads its new bans, unless the cache has a later version.
func (s *Service) updateCache(ctx context.Context, cached *cachedBoard, b *Board) error {
	cached.mu.Lock()
	defer cached.mu.Unlock()
	old := cached.latest.Load()
	if old != nil && (old.ID > b.ID || old.ID == b.ID && old.Version >= b.Version) {
		return nil
	}
	next, bans, since := &settings{*b, time.Now()}, map[string]struct{}{}, int64(1) // a new board has no bans
	if old != nil && old.ID == b.ID {
		if bans, since = cached.bans, old.Version; old.ClosedBefore == b.ClosedBefore {
			next.closedSince = old.closedSince
		}
	}
	if b.Version > since {
		err := s.Store.BanChanges(ctx, b.ID, since, func(member string, banned bool) {
			if delete(bans, member); banned {
				bans[member] = struct{}{}
			}
		})
		if err != nil {
			return err
		}
	}
	cached.bans = bans
	if b.NextTimestamp <= EventTime(s.Now().Add(MaxAhead)) {
		cached.reserveTimestamps(0, b.NextTimestamp, math.MaxInt64)
	}
	cached.latest.Store(next)
	return nil
}

// invalidate makes the next find ask the store. A find that is already under way does not undo that.
func (cached *cachedBoard) invalidate() { cached.invalidated.advance(uptime()) }

// invalidateOnConflict passes on the error of a unit of work that was planned from this entry. After a conflict, the
// next attempt will read the board from the store.
func (cached *cachedBoard) invalidateOnConflict(err error) error {
	if unit.IsConflict(err) {
		cached.invalidate()
	}
	return err
}

// timestampStep is the gap between the times that the server gives to score events. Many clients cannot tell finer ones
// apart.
const timestampStep = int64(time.Microsecond)

// reserveTimestamps reserves n timestamps, timestampStep apart, and returns the first, which is not before earliest.
// They come after all that were reserved before, unless those are after latest, which means that the clock was wrong.
func (cached *cachedBoard) reserveTimestamps(n int, earliest, latest int64) int64 {
	for {
		taken := cached.timestamp.Load()
		first := max(taken, earliest)
		if taken > latest {
			first = earliest
		}
		if cached.timestamp.CompareAndSwap(taken, first+int64(n)*timestampStep) {
			return first
		}
	}
}

// findManaged returns a board in whose workspace the caller may use the scope.
func (s *Service) findManaged(
	ctx context.Context, caller account.Caller, scope account.Scopes, name string,
) (*cachedBoard, *settings, error) {
	if err := caller.Require(scope); err != nil {
		return nil, nil, err
	}
	cached, b, err := s.find(ctx, name)
	if err == nil {
		err = caller.RequireIn(b.Owner, scope, ErrNotFound)
	}
	if err != nil {
		return nil, nil, err
	}
	return cached, b, nil
}

// findReadable returns a board whose ranking the caller may read.
func (s *Service) findReadable(
	ctx context.Context, caller account.Caller, name string,
) (*cachedBoard, *settings, error) {
	cached, b, err := s.find(ctx, name)
	if errors.Is(err, ErrNotFound) || err == nil && !b.Public {
		return s.findManaged(ctx, caller, account.ReadBoards, name)
	}
	return cached, b, err
}

// findForPost is findManaged for a post. If the store is unavailable and the intake tolerates that, it uses the cached
// board, however old.
func (s *Service) findForPost(
	ctx context.Context, caller account.Caller, name string,
) (*cachedBoard, *settings, error) {
	cached, b, err := s.findManaged(ctx, caller, account.WriteScores, name)
	if s.Intake.toleratesError(err) {
		if cached, found := s.cache.GetIfPresent(name); found {
			if b := cached.latest.Load(); b != nil && caller.RequireIn(b.Owner, account.WriteScores, ErrNotFound) == nil {
				return cached, b, nil
			}
		}
	}
	return cached, b, err
}

// changeFunc edits a copy of a board, and stores it.
type changeFunc func(cached *cachedBoard, b *Board) error

// change calls write with a copy of a board, in which the periods that are due have been closed. They stay open if
// the intake still has score events for them.
func (s *Service) change(ctx context.Context, caller account.Caller, name string, write changeFunc) error {
	return s.closeAndChange(ctx, caller, name, func(b *Board) Period {
		due := b.closedBefore(s.closingTime())
		if due > b.ClosedBefore && s.Intake.drain(ctx, b.Partition, closeTimeout) != nil {
			return b.ClosedBefore
		}
		return due
	}, write)
}

// closeAndChange calls write with a copy of a board whose ClosedBefore is what firstOpen returns. It starts over if
// another node has changed the board first.
func (s *Service) closeAndChange(
	ctx context.Context, caller account.Caller, name string, firstOpen func(*Board) Period, write changeFunc,
) error {
	first, _, err := s.findManaged(ctx, caller, account.WriteBoards, name)
	if err != nil {
		return err
	}
	first.changing.Lock()
	defer first.changing.Unlock()
	return unit.Retry("board", func() error {
		cached, seen, err := s.findManaged(ctx, caller, account.WriteBoards, name)
		if err != nil {
			return err
		}
		b := seen.Board
		b.ClosedBefore = firstOpen(&b)
		cached.mu.Lock()
		defer cached.mu.Unlock()
		defer cached.invalidate()
		return write(cached, &b)
	})
}

// update commits the next version of a board, with its feed event and any further writes.
func (s *Service) update(ctx context.Context, b *Board, writes ...unit.Write) error {
	return s.Store.Commit(ctx, append([]unit.Write{UpdateBoard{b}, s.feedEvent(Updated, b)}, writes...)...)
}
