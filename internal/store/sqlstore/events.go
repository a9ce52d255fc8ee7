package sqlstore

import (
	"context"
	"sync"

	"shortlist/internal/lib/event"
)

const eventColumns = `position, type, at, owner, subject, data`

func eventFields(e *event.Event) []any {
	return []any{&e.Position, &e.Type, (*storedTime)(&e.At), &e.Owner, &e.Subject, &e.Data}
}

// publish returns the step that adds events to the write. appendEvents stores them at the end of the group.
func (m *queuedWrite) publish(events []event.Event) step {
	return func(executor) error {
		m.events = append(m.events, events...)
		return nil
	}
}

// appendEvents stores the events of a whole group, which takes fewer statements than storing each write's separately.
// The counter stays locked until the commit, so positions have no gaps and become visible in order.
func (s executor) appendEvents(events []event.Event) error {
	if len(events) == 0 {
		return nil
	}
	var last int64
	if _, err := s.row(`UPDATE counters SET value = value + ? WHERE name = 'changes' RETURNING value`,
		[]any{len(events)}, &last); err != nil {
		return err
	}
	first := last - int64(len(events)) + 1
	values := make([]any, 0, 6*len(events))
	for i, e := range events {
		values = append(values, first+int64(i), e.Type, e.At.UnixMicro(), e.Owner, e.Subject, e.Data)
	}
	_, err := s.insert(`events`, eventColumns, ``, values)
	return err
}

// EventRange implements event.Store.
func (s *Store) EventRange(ctx context.Context) (first, last int64, err error) {
	_, err = s.lookup(ctx, `SELECT coalesce((SELECT min(position) FROM events), value + 1), value
		FROM counters WHERE name = 'changes'`, nil, &first, &last)
	if err == nil && s.monitor != nil {
		s.monitor.seenEvents.noteLatest(last)
	}
	return first, last, err
}

// Events implements event.Store. It uses the pool for lookups, since searches may fill the one for scans.
func (s *Store) Events(ctx context.Context, types []string, after, through int64) ([]event.Event, error) {
	ctx, cancel := s.withTimeout(ctx, lookupTimeout)
	defer cancel()
	in, args := inList(types)
	events, err := listIn(executor{ctx, s, s.lookups}, eventFields, `SELECT `+eventColumns+` FROM events
		WHERE type IN `+in+` AND position > ? AND position <= ? ORDER BY position`, append(args, after, through)...)
	if len(events) > 0 && s.monitor != nil {
		s.monitor.seenEvents.noteRead(events[len(events)-1].Position)
	}
	return events, err
}

// OwnerEvents implements webhook.Store.
func (s *Store) OwnerEvents(
	ctx context.Context, owner int64, types []string, after, through int64, limit int,
) ([]event.Event, error) {
	if len(types) == 0 {
		return nil, nil
	}
	in, args := inList(types)
	return quickList(ctx, s, eventFields, `SELECT `+eventColumns+` FROM events
		WHERE type IN `+in+` AND owner = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?`,
		append(args, owner, after, through, limit)...)
}

// DropEvents drops the oldest events, at most limit, and reports whether there may be more. It leaves the latest
// event.Kept, and all that a cursor or a webhook has yet to pass.
func (s *Store) DropEvents(ctx context.Context, limit int) (more bool, _ error) {
	first, last, err := s.EventRange(ctx)
	through := min(last-event.Kept, first+int64(limit)-1)
	if err != nil || through < first {
		return false, err
	}
	dropped, err := s.execAlone(ctx, `DELETE FROM events WHERE position <= ?
		AND NOT EXISTS (SELECT 1 FROM event_cursors c WHERE c.position < events.position)
		AND NOT EXISTS (SELECT 1 FROM webhooks w WHERE behind AND w.position < events.position)`, through)
	return dropped == limit, err
}

// seenEvents is the position in the event feed that a standby must have reached before this node reads from it.
// Otherwise the node could undo a change that it has acted on, and for example serve a link that has been deleted.
// Only events that a cache follows count: a standby that lacks just the newest links is still better than none.
type seenEvents struct {
	mu       sync.Mutex
	started  bool
	position int64
}

// noteLatest is given the feed's last position. All events from before the node started count as seen. If the store has
// gone back in time, the events beyond its new end no longer do.
func (s *seenEvents) noteLatest(last int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started || last < s.position {
		s.started, s.position = true, last
	}
}

func (s *seenEvents) noteRead(position int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position = max(s.position, position)
}

func (s *seenEvents) load() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.position
}
