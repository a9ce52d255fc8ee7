package sqlstore

import (
	"cmp"
	"context"
	"math"
	"time"

	"shortlist/internal/webhook"
)

const (
	deliverySummaryColumns = `webhook, id, message_id, type, happened_at, state, due_at, attempts, attempted_at,
		nanoseconds, status, error, response`
	selectDelivery = `SELECT ` + deliverySummaryColumns + `, data FROM webhook_deliveries WHERE webhook = ? AND `

	// isDue takes dueArgs.
	isDue = `(due_at <= ? OR due_at > ?)`
	// trimEvery is after how many of a webhook's deliveries its log is trimmed.
	trimEvery = 32
)

func dueArgs(now time.Time) []any { return []any{micros(now), micros(now.Add(2 * webhook.MaxBackoff))} }

func deliverySummaryFields(d *webhook.Delivery) []any {
	return []any{
		&d.Webhook, &d.ID, &d.MessageID, &d.Type, (*storedTime)(&d.Timestamp), &d.State, (*storedTime)(&d.DueAt),
		&d.Attempts, (*storedTime)(&d.Last.At), &d.Last.Duration, &d.Last.Status, &d.Last.Error, &d.Last.Response,
	}
}

func (s executor) addDeliveries(deliveries webhook.AddDeliveries) error {
	if len(deliveries) == 0 {
		return nil
	}
	var last int64
	if found, err := s.row(`UPDATE webhooks SET deliveries = deliveries + ? WHERE id = ? RETURNING deliveries`,
		[]any{len(deliveries), deliveries[0].Webhook}, &last); !found {
		return unlessFound(found, err, webhook.ErrNotFound)
	}
	var values []any
	for i := range deliveries {
		d := &deliveries[i]
		d.ID = last - int64(len(deliveries)-1-i)
		values = append(values, d.Webhook, d.ID, d.MessageID, d.Type, micros(d.Timestamp), d.Size(),
			string(d.State), micros(d.DueAt), string(d.Data))
	}
	_, err := s.insert(`webhook_deliveries`, `webhook, id, message_id, type, happened_at, size, state, due_at, data`, ``,
		values)
	return err
}

func (s executor) saveDelivery(save webhook.SaveDelivery) error {
	d, a := save.Delivery, &save.Delivery.Last
	var finishedAt time.Time
	if d.State != webhook.Pending {
		finishedAt = a.At
	}
	n, err := s.exec(`UPDATE webhook_deliveries SET state = ?, due_at = ?, finished_at = ?, attempts = ?, attempted_at = ?,
			nanoseconds = ?, status = ?, error = ?, response = ? WHERE webhook = ? AND id = ?`,
		string(d.State), micros(d.DueAt), micros(finishedAt), d.Attempts, micros(a.At),
		int64(a.Duration), a.Status, a.Error, a.Response, d.Webhook, d.ID)
	err = unlessChanged(n, err, webhook.ErrDeliveryNotFound)
	if err != nil || finishedAt.IsZero() || d.ID%trimEvery != 0 {
		return err
	}
	// It spares this delivery, which may be an old one that someone has just sent again.
	_, err = s.exec(`DELETE FROM webhook_deliveries WHERE webhook = ? AND id <> ? AND id IN (SELECT id FROM (
			SELECT id, sum(size) OVER (PARTITION BY state ORDER BY id DESC) AS total FROM webhook_deliveries
			WHERE webhook = ? AND state IN ('delivered', 'failed')) AS log WHERE total > ?)`,
		d.Webhook, d.ID, d.Webhook, webhook.MaxQueueSize)
	return err
}

func (s executor) retryDeliveriesNow(w webhook.RetryNow) error {
	_, err := s.exec(`UPDATE webhook_deliveries SET due_at = ? WHERE webhook = ? AND state = 'pending' AND due_at > ?`,
		micros(w.Now), w.Webhook, micros(w.Now))
	return err
}

// Delivery implements webhook.Store.
func (s *Store) Delivery(ctx context.Context, hook, id int64) (webhook.Delivery, error) {
	return s.delivery(ctx, `id = ?`, hook, id)
}

// NextDelivery implements webhook.Store.
func (s *Store) NextDelivery(ctx context.Context, hook int64, now time.Time) (webhook.Delivery, error) {
	return s.delivery(ctx, `state = 'pending' AND `+isDue+` ORDER BY id LIMIT 1`, append([]any{hook}, dueArgs(now)...)...)
}

func (s *Store) delivery(ctx context.Context, where string, args ...any) (d webhook.Delivery, _ error) {
	found, err := s.lookup(ctx, selectDelivery+where, args, append(deliverySummaryFields(&d), (*rawJSON)(&d.Data))...)
	return d, unlessFound(found, err, webhook.ErrDeliveryNotFound)
}

// Deliveries implements webhook.Store.
func (s *Store) Deliveries(ctx context.Context, hook int64, f webhook.Filter) ([]webhook.Delivery, error) {
	where, args := `webhook = ? AND id < ?`, []any{hook, cmp.Or(f.Before, math.MaxInt64)}
	if f.State != "" {
		where, args = where+` AND state = ?`, append(args, string(f.State))
	}
	return list(ctx, s, deliverySummaryFields,
		`SELECT `+deliverySummaryColumns+` FROM webhook_deliveries WHERE `+where+` ORDER BY id DESC LIMIT ?`,
		append(args, f.Limit)...)
}

// DropDeliveries deletes at most limit deliveries that were finished before a time.
func (s *Store) DropDeliveries(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `webhook_deliveries`, `webhook, id`, `finished_at`, before, limit)
}
