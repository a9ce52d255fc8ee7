package webhook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// FollowInterval is how often to call Follow.
	FollowInterval = 250 * time.Millisecond
	// PollInterval is how often to call PollSources.
	PollInterval = 2 * time.Second

	// MaxBehind bounds how much of the feed is kept for a webhook whose queue is full. It counts everyone's events.
	MaxBehind = 10_000_000

	// One turn of a webhook looks at this much of the feed, and queues this many events or reads a Source this often.
	turnPositions = 50_000
	turnEvents    = 200
	turnReads     = 20
	// sourceQueueSize is how far a Source may fill a queue. One that always has more would otherwise keep the queue too
	// full for the feed's events.
	sourceQueueSize = MaxQueueSize / 2
	// turnsAtOnce lets the commits of several webhooks share a transaction.
	turnsAtOnce = 4
)

// Follow gives each webhook with new events in the feed one turn to queue them, and starts the jobs that send.
func (s *Service) Follow(ctx context.Context) error {
	end, inUse, err := s.Store.AdvanceWebhooks(ctx)
	if !inUse || err != nil {
		return err
	}
	behind, err := s.Store.WebhooksBehind(ctx)
	if len(behind) > 0 && err == nil {
		err = s.Store.AwaitLinkLists(ctx)
	}
	if err == nil {
		err = takeTurns(behind, func(w *Webhook) error { return s.queueEvents(ctx, w, end) })
	}
	return errors.Join(err, s.startJobs(ctx))
}

// PollSources gives each webhook one turn to queue what is new in each of its Sources.
func (s *Service) PollSources(ctx context.Context) (err error) {
	for _, t := range s.Types {
		if t.Source != nil {
			webhooks, listErr := s.Store.WebhooksOfType(ctx, t.Name)
			err = errors.Join(err, listErr, takeTurns(webhooks, func(w *Webhook) error { return s.queueSource(ctx, w, t) }))
		}
	}
	return err
}

// takeTurns calls turn for every webhook, whatever happens to the others. One that has changed meanwhile is no error,
// since it will have another turn.
func takeTurns(webhooks []Webhook, turn func(*Webhook) error) error {
	var turns errgroup.Group
	turns.SetLimit(turnsAtOnce)
	for i := range webhooks {
		turns.Go(func() error {
			if err := turn(&webhooks[i]); err != nil && !unit.IsConflict(err) && !errors.Is(err, ErrNotFound) {
				return fmt.Errorf("webhook %d: %w", webhooks[i].ID, err)
			}
			return nil
		})
	}
	return turns.Wait()
}

// isBusy reports whether a queue has too little room to be worth a turn.
func (w *Webhook) isBusy() bool {
	return !w.Suspended && w.PendingSize > MaxQueueSize-turnEvents*minSize
}

// queueEvents queues some of a webhook's events up to a position. A suspended webhook skips them.
func (s *Service) queueEvents(ctx context.Context, w *Webhook, end int64) error {
	switch {
	case end < w.Position:
		return nil
	case w.Suspended:
		w.Position = end
		return s.Store.Commit(ctx, Save{w})
	case end-w.Position > MaxBehind:
		return s.turnOff(ctx, w, "its receiver was too slow to keep up with the events")
	case w.isBusy():
		return nil
	}
	through, types := min(end, w.Position+turnPositions), s.typesNamed(w.Events)
	var names []string
	for _, t := range types {
		names = append(names, t.Feed...)
	}
	events, err := s.Store.OwnerEvents(ctx, w.Workspace, names, w.Position, through, turnEvents)
	if err != nil {
		return err
	}
	if len(events) == turnEvents {
		through = events[turnEvents-1].Position
	}
	byPosition, through, err := s.deliveriesFor(ctx, w.ID, types, events, through)
	if err != nil {
		return err
	}
	var queued AddDeliveries
	for i := 0; i < len(events) && events[i].Position <= through; i++ {
		for _, d := range byPosition[events[i].Position] {
			queued, w.PendingSize = append(queued, d), w.PendingSize+d.Size()
		}
		if w.PendingSize >= MaxQueueSize {
			through = events[i].Position
			break
		}
	}
	w.Position = through
	return s.Store.Commit(ctx, Save{w}, queued)
}

// deliveriesFor returns the deliveries that some events lead to, by the position of each. It lowers through to the
// position up to which they are complete.
func (s *Service) deliveriesFor(
	ctx context.Context, webhook int64, types []Type, events []event.Event, through int64,
) (map[int64][]Delivery, int64, error) {
	byPosition, now := map[int64][]Delivery{}, s.now()
	for _, t := range types {
		isOther := func(e event.Event) bool { return !slices.Contains(t.Feed, e.Type) }
		ofType := slices.DeleteFunc(slices.Clone(events), isOther)
		if len(ofType) == 0 {
			continue
		}
		data, err := t.Data(ctx, ofType)
		if err != nil {
			return nil, 0, err
		}
		if len(data) < len(ofType) {
			through = min(through, ofType[len(data)].Position-1)
		}
		for i, e := range ofType[:len(data)] {
			if data[i] == nil {
				continue
			}
			d, err := newDelivery(webhook, t.Name, e.At, data[i], now)
			if err != nil {
				return nil, 0, err
			}
			byPosition[e.Position] = append(byPosition[e.Position], d)
		}
	}
	return byPosition, through, nil
}

// queueSource queues some of what a Source has for a webhook. A suspended webhook skips it.
func (s *Service) queueSource(ctx context.Context, w *Webhook, t Type) error {
	from := w.Subscriptions[t.Name].Cursor
	queued, next, err := s.readSource(ctx, w, t)
	switch {
	case fault.Is(err, fault.Unavailable), fault.Is(err, fault.Internal):
		return err
	case err != nil:
		return s.turnOff(ctx, w, fmt.Sprintf("it can no longer read %s (%s)", t.Name, fault.From(err).Message))
	case next == from:
		return nil
	}
	// Follow may well have saved the webhook meanwhile, which must not undo this turn.
	return unit.Retry("webhook", func() error {
		w, err := s.Store.Webhook(ctx, w.ID)
		subscription, ok := w.Subscriptions[t.Name]
		if !ok || subscription.Cursor != from || !w.Enabled {
			return err
		}
		w.Subscriptions[t.Name] = Subscription{subscription.Since, next}
		return s.Store.Commit(ctx, Save{&w}, queued)
	})
}

// readSource returns some deliveries, and the cursor after them.
func (s *Service) readSource(ctx context.Context, w *Webhook, t Type) (queued AddDeliveries, cursor string, _ error) {
	cursor = w.Subscriptions[t.Name].Cursor
	if w.Suspended {
		present, err := t.Source.Start(ctx, w.Workspace)
		return nil, present, err
	}
	for reads, size := 0, w.PendingSize; reads < turnReads && size < sourceQueueSize; reads++ {
		data, next, more, err := t.Source.Read(ctx, w.Workspace, cursor)
		if err == nil && data != nil {
			var d Delivery
			d, err = newDelivery(w.ID, t.Name, s.now(), data, s.now())
			queued, size = append(queued, d), size+d.Size()
		}
		if err != nil {
			return nil, "", err
		}
		if cursor = next; !more {
			break
		}
	}
	return queued, cursor, nil
}
