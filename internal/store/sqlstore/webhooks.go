package sqlstore

import (
	"context"
	"encoding/json"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
	"shortlist/internal/webhook"
)

const (
	// webhookCursor exists only while some webhook is enabled. Whoever moves it, or compares a webhook's position with
	// it, holds lockWebhooks.
	webhookCursor = `event_cursors WHERE name = 'webhooks'`
	// advancePositions is how many events the cursor passes in one transaction.
	advancePositions = 50_000

	isSuspended = `EXISTS (SELECT 1 FROM users WHERE users.id = workspace AND (locked OR disabled OR leaving))`
	itsPending  = `webhook_deliveries WHERE webhook = webhooks.id AND state = 'pending'`

	selectWebhooks = `SELECT id, version, workspace, creator, created_by, created_at, secret, url, events, format, enabled,
		disabled_reason, failing_since, subscriptions, job,
		CASE WHEN behind THEN position ELSE coalesce((SELECT position FROM ` + webhookCursor + `), 0) END,
		` + isSuspended + `, (SELECT count(*) FROM ` + itsPending + `),
		(SELECT CAST(coalesce(sum(size), 0) AS BIGINT) FROM ` + itsPending + `) FROM webhooks `
)

func webhookFields(w *webhook.Webhook) []any {
	return []any{
		&w.ID, &w.Version, &w.Workspace, &w.Creator, &w.CreatedBy, (*storedTime)(&w.CreatedAt), &w.Secret, &w.URL,
		storedJSON{&w.Events},
		&w.Format, &w.Enabled, &w.DisabledReason, (*storedTime)(&w.FailingSince),
		storedJSON{&w.Subscriptions},
		&w.Job, &w.Position, &w.Suspended, &w.Pending, &w.PendingSize,
	}
}

func (s executor) lockWebhooks() error { return s.lockCounter("webhooks") }

func (s executor) addWebhook(add webhook.Add) (err error) {
	w := add.Webhook
	if w.ID, err = s.incrementCounter("webhooks"); err != nil {
		return err
	}
	var inWorkspace, ofCreator, deleted int
	if _, err := s.row(`SELECT (SELECT count(*) FROM webhooks WHERE workspace = ?),
		(SELECT count(*) FROM webhooks WHERE creator = ?), (SELECT count(*) FROM deleted_users WHERE id = ?)`,
		[]any{w.Workspace, w.Creator, w.Workspace}, &inWorkspace, &ofCreator, &deleted); err != nil {
		return err
	}
	if deleted > 0 {
		return account.ErrWorkspaceNotFound
	}
	if err := add.CheckRoom(inWorkspace, ofCreator); err != nil {
		return err
	}
	if _, err := s.insert(`webhooks`, `id, version, workspace, creator, created_by, created_at, secret`, ``,
		[]any{w.ID, w.Version, w.Workspace, w.Creator, w.CreatedBy, micros(w.CreatedAt), w.Secret}); err != nil {
		return err
	}
	return s.saveWebhook(webhook.Save{Webhook: w})
}

func (s executor) saveWebhook(save webhook.Save) error {
	w := save.Webhook
	err := s.lockWebhooks()
	if err == nil && w.Enabled {
		_, err = s.insert(`event_cursors`, `name, position`, `ON CONFLICT DO NOTHING`, []any{"webhooks", w.Position})
	}
	if err != nil {
		return err
	}
	subscriptions, _ := json.Marshal(w.Subscriptions) // they always encode
	n, err := s.exec(`UPDATE webhooks SET version = version + 1, url = ?, events = ?, format = ?, enabled = ?,
			disabled_reason = ?, failing_since = ?, subscriptions = ?, position = ?,
			behind = ? AND NOT EXISTS (SELECT 1 FROM `+webhookCursor+` AND event_cursors.position = ?)
		WHERE id = ? AND version = ?`,
		w.URL, jsonList(w.Events), w.Format, w.Enabled, w.DisabledReason, micros(w.FailingSince), string(subscriptions),
		w.Position, w.Enabled, w.Position, w.ID, w.Version)
	if err := unlessChanged(n, err, unit.ErrConflict); err != nil || w.Enabled {
		return err
	}
	return s.dropUnusedWebhookCursor()
}

func (s executor) deleteWebhook(w webhook.Delete) error {
	n, err := s.dropWebhooks(`id = ? AND version = ?`, w.ID, w.Version)
	return unlessChanged(n, err, unit.ErrConflict)
}

// dropWebhooks deletes the webhooks that meet a condition, with their deliveries.
func (s executor) dropWebhooks(where string, args ...any) (int, error) {
	if err := s.lockWebhooks(); err != nil {
		return 0, err
	}
	n, err := s.exec(`DELETE FROM webhooks WHERE `+where, args...)
	if err != nil {
		return 0, err
	}
	return n, s.dropUnusedWebhookCursor()
}

func (s executor) dropUnusedWebhookCursor() error {
	_, err := s.exec(`DELETE FROM ` + webhookCursor + ` AND NOT EXISTS (SELECT 1 FROM webhooks WHERE enabled)`)
	return err
}

func (s executor) setWebhookJob(w webhook.SetJob) error {
	n, err := s.exec(`UPDATE webhooks SET job = ? WHERE id = ? AND job = ?`, w.New, w.Webhook, w.Old)
	return unlessChanged(n, err, unit.ErrConflict)
}

// Webhook implements webhook.Store.
func (s *Store) Webhook(ctx context.Context, id int64) (w webhook.Webhook, _ error) {
	found, err := s.lookup(ctx, selectWebhooks+`WHERE id = ?`, []any{id}, webhookFields(&w)...)
	return w, unlessFound(found, err, webhook.ErrNotFound)
}

// Webhooks implements webhook.Store.
func (s *Store) Webhooks(ctx context.Context, workspace int64) ([]webhook.Webhook, error) {
	return quickList(ctx, s, webhookFields, selectWebhooks+`WHERE workspace = ? ORDER BY id`, workspace)
}

// WebhooksOfType implements webhook.Store. It is polled, so it first asks cheaply whether any webhook is enabled.
func (s *Store) WebhooksOfType(ctx context.Context, name string) ([]webhook.Webhook, error) {
	if inUse, err := s.lookup(ctx, `SELECT 1 FROM `+webhookCursor, nil, new(int)); !inUse {
		return nil, err
	}
	return quickList(ctx, s, webhookFields, selectWebhooks+`WHERE enabled AND events LIKE ?`, `%"`+name+`"%`)
}

// WebhooksBehind implements webhook.Store.
func (s *Store) WebhooksBehind(ctx context.Context) ([]webhook.Webhook, error) {
	return quickList(ctx, s, webhookFields, selectWebhooks+`WHERE behind`)
}

// WebhooksDue implements webhook.Store.
func (s *Store) WebhooksDue(ctx context.Context, now time.Time) ([]webhook.Webhook, error) {
	return quickList(ctx, s, webhookFields, selectWebhooks+`WHERE enabled
		AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = job AND finished_at IS NULL)
		AND EXISTS (SELECT 1 FROM `+itsPending+` AND `+isDue+`) AND NOT `+isSuspended+` ORDER BY job`, dueArgs(now)...)
}

// AdvanceWebhooks implements webhook.Store. It looks first, which spares an idle store a transaction.
func (s *Store) AdvanceWebhooks(ctx context.Context) (position int64, inUse bool, err error) {
	const positions = `SELECT position, (SELECT value FROM counters WHERE name = 'changes') FROM ` + webhookCursor
	var last int64
	if inUse, err = s.lookup(ctx, positions, nil, &position, &last); !inUse || position >= last {
		return position, inUse, err
	}
	err = s.transact(ctx, func(tx executor) (err error) {
		if err := tx.lockWebhooks(); err != nil {
			return err
		}
		var after int64
		if inUse, err = tx.row(positions, nil, &after, &last); !inUse {
			return err
		}
		position = min(last, after+advancePositions)
		if _, err := tx.exec(`UPDATE webhooks SET version = version + 1, behind = TRUE, position = ?
			WHERE enabled AND NOT behind
			AND workspace IN (SELECT owner FROM events WHERE events.position > ? AND events.position <= ?)`,
			after, after, position); err != nil {
			return err
		}
		_, err = tx.exec(`UPDATE event_cursors SET position = ? WHERE name = 'webhooks'`, position)
		return err
	})
	return position, inUse, err
}
