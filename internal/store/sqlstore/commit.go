package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/retry"
)

const (
	// maxQueuedWrites bounds the writes that wait for a commit.
	maxQueuedWrites = 4096
	// groupTime is how long a transaction goes on taking in waiting writes.
	groupTime = 10 * time.Millisecond
	// maxWaitAfterFailure is how long a write may have waited behind a failed commit and still be tried. Its own commit
	// would probably take as long to fail.
	maxWaitAfterFailure = 2 * time.Second
	// maxWriteTime bounds a write's wait and its commit together. The group before it may have been slow without failing.
	maxWriteTime = maxWaitAfterFailure + writeTimeout
)

var (
	errOverloaded = fault.Overloaded.New("the store cannot keep up with writes; try again shortly")
	errClosed     = fault.ShuttingDown.New("the server is stopping; try again shortly")
)

// committer runs the group commit. The writes that arrive while one transaction is being synced to disk share the next
// transaction, and so need only one sync together.
type committer struct {
	store   *Store
	queue   chan *queuedWrite
	stopped chan struct{}
	held    *queuedWrite // a large write that has left the queue, and begins the next group

	mu     sync.RWMutex // keeps queue from being closed during a send
	closed bool
}

// queuedWrite is one caller's part of a group commit.
type queuedWrite struct {
	do      func(executor) error
	large   bool // it writes so many pages that it should run without a savepoint; see runGroup
	queued  time.Time
	refusal error         // what do last returned
	events  []event.Event // what do last published
	done    chan error
}

func newCommitter(s *Store) *committer {
	c := &committer{store: s, queue: make(chan *queuedWrite, maxQueuedWrites), stopped: make(chan struct{})}
	go c.run()
	return c
}

// write runs do in the group commit, and returns once that is durable or has failed. do may run more than once, so it
// must reset its results each time. The wait is bounded, but cannot be cancelled: a caller that left early would not
// know whether its change might still happen.
func (s *Store) write(do func(executor) error) error {
	return s.commits.submit(&queuedWrite{do: do})
}

// submit queues a write, and waits for its group to commit.
func (c *committer) submit(m *queuedWrite) error {
	m.queued, m.done = time.Now(), make(chan error, 1)
	if err := c.enqueue(m); err != nil {
		return err
	}
	return <-m.done
}

// transact runs do in a transaction of its own. Background work uses it, so that it runs between group commits and not
// within them.
func (s *Store) transact(ctx context.Context, do func(executor) error) error {
	ctx, cancel := s.withTimeout(ctx, writeTimeout)
	defer cancel()
	s.waiting.Add(1)
	tx, err := s.writes.BeginTx(ctx, nil)
	s.waiting.Add(-1)
	if err != nil {
		return s.unavailable(err)
	}
	defer tx.Rollback() //nolint:errcheck // The error that led here says more.
	statements, release := s.dialect.shortTimeout(ctx)
	defer release()
	if err := do(executor{statements, s, tx}); err != nil {
		return err
	}
	return s.unavailable(tx.Commit())
}

// execAlone runs one statement in a transaction of its own, and returns how many rows it changed.
func (s *Store) execAlone(ctx context.Context, statement string, args ...any) (changed int, err error) {
	err = s.transact(ctx, func(tx executor) (err error) {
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

func (c *committer) enqueue(w *queuedWrite) error {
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
	maxWait := writeTimeout
	for first := c.next(); first != nil; first = c.next() {
		if time.Since(first.queued) > maxWait {
			first.done <- errOverloaded
			continue
		}
		group, err := c.commit(first)
		for _, w := range group {
			w.done <- cmp.Or(err, w.refusal)
		}
		if maxWait = writeTimeout; err != nil {
			maxWait = maxWaitAfterFailure
		}
	}
}

// next waits for the write that begins the next group. It returns nil once the queue is closed and empty.
func (c *committer) next() *queuedWrite {
	if w := c.held; w != nil {
		c.held = nil
		return w
	}
	return <-c.queue
}

// commit runs a write, and those that join it, in one transaction. Nodes take turns, as SQLite's writers do, since two
// groups would lock the same rows in any order. A group can still deadlock with background work, and is then run again.
func (c *committer) commit(first *queuedWrite) (group []*queuedWrite, err error) {
	const attempts = 3
	ctx, cancel := context.WithDeadline(context.Background(), first.queued.Add(maxWriteTime))
	defer cancel()
	group = []*queuedWrite{first}
	err = retry.Do(attempts, c.store.dialect.isRetryable, func() error {
		return c.store.transact(ctx, func(tx executor) (err error) {
			if turn := c.store.dialect.groupLock(); turn != "" {
				if _, err := tx.exec(turn); err != nil {
					return err
				}
			}
			group, err = c.runGroup(tx, group)
			return err
		})
	})
	if errors.Is(err, errOnlyWriteRefused) {
		return group, nil
	}
	return group, err
}

// errOnlyWriteRefused rolls back a transaction whose one write has been refused.
var errOnlyWriteRefused = errors.New("the group's only write was refused")

var nextSavepoint = []string{`RELEASE member`, `SAVEPOINT member`}

// runGroup runs each write after a savepoint, so that one which is refused, as for a conflict, undoes only itself. It
// adds waiting writes to the group for groupTime. It returns an error only if the database fails, which fails them all.
//
// A write that is still alone needs no savepoint, since the whole transaction can be rolled back. That matters for a
// large one: under a savepoint SQLite keeps a copy of every page that is changed, which halves an import's speed.
func (c *committer) runGroup(tx executor, group []*queuedWrite) ([]*queuedWrite, error) {
	start, savepoint := time.Now(), []string{`SAVEPOINT member`}
	var events []event.Event
	for i := 0; i < len(group); i++ {
		w, alone := group[i], len(group) == 1
		if !alone {
			if err := c.store.dialect.execAll(tx, savepoint); err != nil {
				return group, err
			}
			savepoint = nextSavepoint
		}
		switch w.refusal = w.do(tx); {
		case w.refusal == nil:
			events = append(events, w.events...)
		case isDatabaseError(w.refusal):
			return group, w.refusal
		case alone:
			return group, errOnlyWriteRefused
		default:
			if _, err := tx.exec(`ROLLBACK TO member`); err != nil {
				return group, err
			}
		}
		if time.Since(start) < groupTime {
			group = c.grow(group)
		}
	}
	return group, tx.appendEvents(events)
}

// isDatabaseError reports whether the database has failed, as opposed to a write having been refused.
func isDatabaseError(err error) bool {
	return fault.Is(err, fault.Unavailable) && fault.From(err).Cause != nil
}

// grow adds a waiting write to the group, if there is one. It holds a large one back for the next group.
func (c *committer) grow(group []*queuedWrite) []*queuedWrite {
	if len(c.queue) == 0 {
		// On a busy core the next writes are in handlers that have yet to run.
		runtime.Gosched()
	}
	if len(c.queue) == 0 || c.held != nil {
		return group
	}
	w := <-c.queue
	if w.large {
		c.held = w
		return group
	}
	return append(group, w)
}

func (c *committer) Close() error {
	c.mu.Lock()
	c.closed = true
	close(c.queue)
	c.mu.Unlock()
	<-c.stopped
	return nil
}
