package board

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
)

const (
	// MinPartitions is how many partitions a Queue is created with.
	MinPartitions = 8
	// drainTimeout is how long a change waits for the queued events that came before it.
	drainTimeout = 3 * time.Second
	// maxSkew is how far apart two nodes' clocks may be.
	maxSkew = 2 * time.Second
)

// Queue carries messages to whoever calls Service.Receive, durably, and in order within a partition. A board keeps the
// partition that it was created with, so partitions can be added at any time.
type Queue interface {
	Partitions() int
	// Send returns once a record is durable. After an error it may still arrive.
	Send(ctx context.Context, partition int, record []byte) error
	// Drain returns once everything that was sent to a partition before the call has been received.
	Drain(ctx context.Context, partition int) error
}

// Queued returns the Intake that acknowledges events once they are in a queue. It goes on while the store is
// unavailable.
func Queued(q Queue) Intake { return &queued{queue: q} }

type queued struct {
	queue Queue
	// draining has the ID of each board for which a reader is in tryDrain.
	draining sync.Map
}

func (*queued) toleratesError(err error) bool { return fault.Is(err, fault.Unavailable) }
func (q *queued) partitions() int             { return q.queue.Partitions() }

func (q *queued) drain(ctx context.Context, partition int, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return q.queue.Drain(ctx, partition)
}

func (q *queued) tryDrain(ctx context.Context, b *Board) bool {
	if _, busy := q.draining.LoadOrStore(b.ID, nil); busy {
		return false
	}
	defer q.draining.Delete(b.ID)
	return q.drain(ctx, b.Partition, closeTimeout) == nil
}

// awaitDeletion waits until the other nodes know of the deletion. Until then they could queue score events for the
// deleted board that are meant for a new one of the same name.
func (*queued) awaitDeletion(ctx context.Context, peers Peers) {
	peers.await(ctx, time.Now().Add(maxSettingsAge))
}

// write also queues the events of banned members. Receive drops those, since it knows the latest bans.
func (q *queued) write(ctx context.Context, s *Service, post *acceptedPost) error {
	b := &post.board.Board
	for _, p := range post.periods {
		if v := s.viewFor(b, p.period, post.now); v != nil {
			if _, err := v.reserveBacklog(ctx, 0); err != nil {
				return err
			}
			v.wake()
		}
	}
	m := queueMessage{board: b.ID, name: b.Name, timestamp: post.nextTimestamp, batches: encodeBatches(post.periods, nil)}
	if post.record != nil {
		m.idempotencyKey, m.fingerprint = post.record.Key, post.record.Fingerprint
	} else {
		m.idempotencyKey = rand.Text() // every message needs one, because the queue may deliver it twice
	}
	if err := q.queue.Send(ctx, b.Partition, m.seal()); err != nil {
		return err
	}
	return s.confirmLateEvents(ctx, b, &m)
}

// confirmLateEvents waits to learn whether events for a period that has ended reach the ledger before the period is
// closed. Events for other periods need no such check, because whoever closes a period drains the partition first.
func (s *Service) confirmLateEvents(ctx context.Context, b *Board, m *queueMessage) error {
	soon := s.Now().Add(maxSkew)
	if len(m.batches) == 0 || m.batches[0].Period >= b.periodOf(soon) {
		return nil
	}
	var stored []idempotency.Record
	err := s.Intake.drain(ctx, b.Partition, drainTimeout)
	if err == nil {
		stored, err = s.Store.IdempotencyRecords(ctx, idempotencyScope(b.ID), m.idempotencyKey)
	}
	switch earliest := m.batches[0].Period; {
	case len(stored) > 0, err != nil && earliest >= b.closedBefore(soon): // it has arrived, or still has time to
		return nil
	case err != nil:
		return err
	default:
		return fault.PeriodClosed.Field("events",
			"has events in the period %s, which has just closed for good", b.name(earliest))
	}
}
