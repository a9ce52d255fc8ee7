package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// NewWebhook is a request to post a workspace's events to a URL.
type NewWebhook struct {
	URL    string   `json:"url" doc:"An http or https URL at a public address."`
	Events []string `json:"events" nullable:"false" doc:"The types of event to send, such as link.created or clicks."`
	Format string   `json:"format,omitempty" doc:"json, which is the default, or slack or discord for a chat message."`
}

// WebhookPatch changes a webhook. A field that is not set is left alone.
type WebhookPatch struct {
	URL     Optional[string]   `json:"url,omitzero"`
	Events  Optional[[]string] `json:"events,omitzero"`
	Format  Optional[string]   `json:"format,omitzero" doc:"json, slack or discord."`
	Enabled Optional[bool]     `json:"enabled,omitzero" doc:"What happens while it is off is never sent."`
}

// Webhook is a URL to which a workspace's events are posted.
type Webhook struct {
	ID        int64    `json:"id"`
	Workspace string   `json:"workspace"`
	URL       string   `json:"url"`
	Events    []string `json:"events" nullable:"false"`
	Format    string   `json:"format" doc:"json, slack or discord."`
	Enabled   bool     `json:"enabled"`

	DisabledReason *string    `json:"disabled_reason" doc:"Null, or why the server has turned it off."`
	FailingSince   *time.Time `json:"failing_since" doc:"Null, or since when every attempt has failed."`
	Pending        int64      `json:"pending" doc:"How many deliveries are waiting. Beyond about 1,000, events wait uncounted."`

	CreatedBy string    `json:"created_by" doc:"The email of the user who made it."`
	CreatedAt time.Time `json:"created_at"`
}

// CreatedWebhook is a new webhook with its secret.
type CreatedWebhook struct {
	Webhook

	Secret string `json:"secret" doc:"Verifies the signatures of deliveries. It is shown only this once."`
}

// WebhookList is all of a workspace's webhooks.
type WebhookList struct {
	Items      []Webhook `json:"items" nullable:"false"`
	NextCursor *string   `json:"next_cursor" doc:"Always null, since they fit on one page."`
}

// Delivery is one message for a webhook, and what has become of it.
type Delivery struct {
	ID        int64           `json:"id"`
	MessageID string          `json:"message_id" doc:"The header webhook-id, which is the same in every attempt."`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp" doc:"When the event happened."`
	Data      json.RawMessage `json:"data,omitempty" doc:"The event's data. Lists leave it out."`

	State         string           `json:"state" enum:"pending,delivered,failed"`
	Attempts      int              `json:"attempts" doc:"Since it was queued, or last sent again."`
	NextAttemptAt *time.Time       `json:"next_attempt_at" doc:"Null unless it is pending."`
	LastAttempt   *DeliveryAttempt `json:"last_attempt,omitempty" doc:"Left out before the first."`
}

// DeliveryAttempt is the outcome of one request to a webhook's receiver.
type DeliveryAttempt struct {
	At         time.Time `json:"at"`
	DurationMS int64     `json:"duration_ms"`
	Status     *int      `json:"status" doc:"The answer's HTTP status, or null if there was no answer."`
	Response   string    `json:"response" doc:"The first KiB of the answer's body."`
	Error      *string   `json:"error" doc:"Null, or why it has failed."`
}

// DeliveryPage is a page of a webhook's log.
type DeliveryPage struct {
	Items      []Delivery `json:"items" nullable:"false"`
	NextCursor *string    `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

func webhookPath(id int64) string { return "/webhooks/" + strconv.FormatInt(id, 10) }

func deliveryPath(webhook, id int64) string {
	return webhookPath(webhook) + "/deliveries/" + strconv.FormatInt(id, 10)
}

// CreateWebhook adds a webhook to the client's workspace.
func (c *Client) CreateWebhook(ctx context.Context, w NewWebhook) (CreatedWebhook, error) {
	return call[CreatedWebhook](ctx, c,
		request{method: http.MethodPost, path: "/webhooks", query: c.withWorkspace(nil), body: w})
}

// Webhooks returns those of the client's workspace, oldest first.
func (c *Client) Webhooks(ctx context.Context) ([]Webhook, error) {
	list, err := call[WebhookList](ctx, c, request{method: http.MethodGet, path: "/webhooks", query: c.withWorkspace(nil)})
	return list.Items, err
}

// Webhook returns one webhook.
func (c *Client) Webhook(ctx context.Context, id int64) (Webhook, error) {
	return call[Webhook](ctx, c, request{method: http.MethodGet, path: webhookPath(id)})
}

// EditWebhook changes a webhook. Its pending deliveries are then tried at once.
func (c *Client) EditWebhook(ctx context.Context, id int64, patch WebhookPatch) (Webhook, error) {
	return call[Webhook](ctx, c, request{method: http.MethodPatch, path: webhookPath(id), body: patch})
}

// DeleteWebhook deletes a webhook with its deliveries.
func (c *Client) DeleteWebhook(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: webhookPath(id)})
}

// TestWebhook sends a test message, and waits for the answer. That it has failed is no error; see its State.
func (c *Client) TestWebhook(ctx context.Context, id int64) (Delivery, error) {
	return call[Delivery](ctx, c, request{method: http.MethodPost, path: webhookPath(id) + "/test"})
}

// AllDeliveries yields a webhook's deliveries without their Data, newest first: those in one state, or for "" all. An
// error is the last thing that it yields.
func (c *Client) AllDeliveries(ctx context.Context, webhook int64, state string) iter.Seq2[Delivery, error] {
	query := url.Values{}
	if state != "" {
		query.Set("state", state)
	}
	return allItems[Delivery](ctx, c, webhookPath(webhook)+"/deliveries", query)
}

// Delivery returns one delivery, with its Data.
func (c *Client) Delivery(ctx context.Context, webhook, id int64) (Delivery, error) {
	return call[Delivery](ctx, c, request{method: http.MethodGet, path: deliveryPath(webhook, id)})
}

// ResendDelivery queues a delivery again.
func (c *Client) ResendDelivery(ctx context.Context, webhook, id int64) (Delivery, error) {
	return call[Delivery](ctx, c, request{method: http.MethodPost, path: deliveryPath(webhook, id) + "/resend"})
}
