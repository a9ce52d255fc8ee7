package board

import (
	"context"
	"errors"
	"slices"

	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/unit"
)

// Receive appends a partition's next messages to the ledger, in one unit of work with their offset commit. It skips the
// messages that it has received before.
func (s *Service) Receive(ctx context.Context, records [][]byte, offset ledger.OffsetCommit) error {
	byBoard := map[int64][]queueMessage{}
	for _, record := range records {
		switch m, err := readQueueMessage(record); {
		case errors.Is(err, ledger.ErrDamaged): // it cannot be repaired, and must not hold up the rest
			s.damaged.Add(1)
			s.Log.Error("some scores are lost to damage in the queue", "source", offset.Source, "error", err)
		case err != nil:
			return err
		default:
			byBoard[m.board] = append(byBoard[m.board], m)
		}
	}
	err := unit.Retry("board", func() error {
		var d delivery
		for _, messages := range byBoard {
			if err := s.addMessages(ctx, &d, messages); err != nil {
				return err
			}
		}
		err := s.Store.Commit(ctx, append([]unit.Write{offset, d.records}, d.appends...)...)
		for _, cached := range d.boards {
			err = cached.invalidateOnConflict(err)
		}
		return err
	})
	if err == nil {
		// A busy consumer adds idempotency records faster than idempotency.Trim can delete them, so it deletes as many
		// expired ones as it adds. If that keeps failing, idempotency.Trim reports it.
		_, _ = s.Store.DropIdempotencyRecords(ctx, s.Clock.Trusted(), len(records))
	}
	return err
}

// delivery is what one call of Receive commits, and the cache entries that it was planned from.
type delivery struct {
	appends []unit.Write
	records []idempotency.Record
	boards  []*cachedBoard
}

// addMessages adds one board's messages to a delivery. Small ones share a batch.
func (s *Service) addMessages(ctx context.Context, d *delivery, messages []queueMessage) error {
	cached, b, err := s.boardOfMessage(ctx, &messages[0])
	if b == nil {
		return err
	}
	d.boards = append(d.boards, cached)
	scope, expiry := idempotencyScope(b.ID), s.Clock.Latest().Add(idempotency.Life)
	idempotencyKeys := make([]string, len(messages))
	for i := range messages {
		idempotencyKeys[i] = messages[i].idempotencyKey
	}
	seen, err := idempotency.UsedKeys(ctx, s.Store, scope, idempotencyKeys)
	if err != nil {
		return err
	}

	// If the cached bans are newer than b, the Append is a conflict because of b's version.
	cached.mu.RLock()
	defer cached.mu.RUnlock()
	var next pendingAppend
	flush := func() {
		d.appends = append(d.appends, Append{&b.Board, encodeBatches(next.periods, cached.bans), next.timestamp})
		next = pendingAppend{}
	}
	for _, m := range messages {
		// The sender of a message for a closed period learns in confirmLateEvents that it was dropped.
		if seen[m.idempotencyKey] || len(m.batches) > 0 && m.batches[0].Period < b.ClosedBefore {
			continue
		}
		seen[m.idempotencyKey] = true
		d.records = append(d.records,
			idempotency.Record{Scope: scope, Key: m.idempotencyKey, Fingerprint: m.fingerprint, ExpiresAt: expiry})
		if err := next.add(&m); err != nil {
			return err
		}
		if next.ops >= opsPerApply {
			flush()
		}
	}
	if next.ops > 0 {
		flush()
	}
	return nil
}

// boardOfMessage returns the board that a message was sent to, or nil if that has been deleted.
func (s *Service) boardOfMessage(ctx context.Context, m *queueMessage) (*cachedBoard, *settings, error) {
	cached, b, err := s.find(ctx, m.name)
	if err == nil && b.ID < m.board { // the cache still has a deleted board of the same name
		cached.invalidate()
		cached, b, err = s.find(ctx, m.name)
	}
	if errors.Is(err, ErrNotFound) || err == nil && b.ID != m.board {
		return nil, nil, nil
	}
	return cached, b, err
}

// pendingAppend collects the events of several messages for one Append.
type pendingAppend struct {
	periods   []periodEvents
	timestamp int64
	ops       int
}

func (a *pendingAppend) add(m *queueMessage) (err error) {
	a.timestamp = max(a.timestamp, m.timestamp)
	for _, batch := range m.batches {
		i := slices.IndexFunc(a.periods, func(p periodEvents) bool { return p.period == batch.Period })
		if i < 0 {
			i, a.periods = len(a.periods), append(a.periods, periodEvents{period: batch.Period})
		}
		before := len(a.periods[i].events)
		if a.periods[i].events, err = readBatch(a.periods[i].events, batch.Data); err != nil {
			return err
		}
		a.ops += len(a.periods[i].events) - before
	}
	return nil
}
