package sqlstore

import (
	"context"
	"runtime"
	"sync"
	"time"

	"shortlist/internal/fault"
)

const (
	// maxQueuedWrites bounds the writes that wait for a commit.
	maxQueuedWrites = 4096
	// groupTime is how long a transaction goes on taking in waiting writes.
	groupTime = 10 * time.Millisecond
)

var (
	errOverloaded = fault.New(fault.Unavailable, "the store cannot keep up with writes; try again shortly")
	errClosed     = fault.New(fault.Unavailable, "the server is stopping; try again shortly")
)

// committer is group commit: the writes that arrive while one transaction is
// being synced share the next, and its one sync.
type committer struct {
	store   *Store
	queue   chan *write
	stopped chan struct{}

	mu     sync.RWMutex // keeps sends to queue apart from its closing
	closed bool
}

type write struct {
	do     func(session) error
	queued time.Time
	done   chan error
}

func newCommitter(s *Store) *committer {
	c := &committer{store: s, queue: make(chan *write, maxQueuedWrites), stopped: make(chan struct{})}
	go c.run()
	return c
}

// write runs do in a transaction that others may share, and returns once that
// is durable or has failed. Since do may be run again, it must set its results
// afresh. The wait is bounded, and cannot be called off: a caller that left
// early would not know whether its change was yet to happen.
func (s *Store) write(do func(session) error) error {
	w := &write{do: do, queued: time.Now(), done: make(chan error, 1)}
	if err := s.commits.enqueue(w); err != nil {
		return err
	}
	return <-w.done
}

// transact runs do in a transaction of its own. Background work uses it, to
// take turns with the groups and not join them.
func (s *Store) transact(ctx context.Context, do func(session) error) error {
	ctx, cancel := s.within(ctx, writeTimeout)
	defer cancel()
	s.waiting.Add(1)
	tx, err := s.writes.BeginTx(ctx, nil)
	s.waiting.Add(-1)
	if err != nil {
		return s.unavailable(err)
	}
	defer tx.Rollback() //nolint:errcheck // The error that led here says more.
	statements, release := s.dialect.bound(ctx)
	defer release()
	if err := do(session{statements, s, tx}); err != nil {
		return err
	}
	return s.unavailable(tx.Commit())
}

// execAlone runs one statement of background work, and returns how many rows
// it changed.
func (s *Store) execAlone(ctx context.Context, statement string, args ...any) (changed int, err error) {
	err = s.transact(ctx, func(tx session) (err error) {
		changed, err = tx.exec(statement, args...)
		return err
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// QueuedWrites returns how many writes are waiting for a commit.
func (s *Store) QueuedWrites() int { return len(s.commits.queue) }

func (c *committer) enqueue(w *write) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.closed {
		return errClosed
	}
	select {
	case c.queue <- w:
		return nil
	default:
		return errOverloaded
	}
}

func (c *committer) run() {
	defer close(c.stopped)
	for first := range c.queue {
		if time.Since(first.queued) > writeTimeout {
			first.done <- errOverloaded
			continue
		}
		group := []*write{first}
		err := c.inTurn(func(tx session) error {
			start := time.Now()
			for i := 0; i < len(group); i++ {
				if err := group[i].do(tx); err != nil {
					return err
				}
				if time.Since(start) < groupTime {
					group = c.grow(group)
				}
			}
			return nil
		})
		// One write's conflict must not fail the others, so each gets a
		// transaction of its own. A fault of the engine is everyone's.
		alone := err != nil && len(group) > 1 && !fault.Is(err, fault.Unavailable)
		for _, w := range group {
			if alone {
				err = c.inTurn(w.do)
				alone = !fault.Is(err, fault.Unavailable)
			}
			w.done <- err
		}
	}
}

// inTurn runs one group. Nodes take turns, as SQLite's writers do, since two groups would
// lock the same rows in any order. A group can still meet background work that way, and is
// then run again.
func (c *committer) inTurn(do func(session) error) (err error) {
	const attempts = 3
	for range attempts {
		err = c.store.transact(context.Background(), func(tx session) error {
			if turn := c.store.dialect.takeTurn(); turn != "" {
				if _, err := tx.exec(turn); err != nil {
					return err
				}
			}
			return do(tx)
		})
		if !c.store.dialect.passing(err) {
			break
		}
	}
	return err
}

// grow adds a waiting write to the group, if there is one.
func (c *committer) grow(group []*write) []*write {
	if len(c.queue) == 0 {
		// On a busy core the next writes are in handlers that have yet to run.
		runtime.Gosched()
	}
	if len(c.queue) == 0 {
		return group
	}
	return append(group, <-c.queue)
}

func (c *committer) Close() error {
	c.mu.Lock()
	c.closed = true
	close(c.queue)
	c.mu.Unlock()
	<-c.stopped
	return nil
}
