package api

import (
	"context"
	"net/http"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/webhook"
)

const webhooksScope = "links:write or boards:write, and those that read the webhook's events"

func (s *server) webhookRoutes() {
	op := operations("Webhooks", webhooksScope, webhooksScope)
	route(s, s.createWebhook, op("create-webhook", "POST /webhooks", "Create a webhook").inWorkspace().
		creating(maxAccountBytes))
	route(s, s.listWebhooks, op("list-webhooks", "GET /webhooks", "List a workspace's webhooks").inWorkspace())
	route(s, s.getWebhook, op("get-webhook", "GET /webhooks/{id}", "Get a webhook", notFound))
	route(s, s.editWebhook, op("edit-webhook", "PATCH /webhooks/{id}", "Change a webhook, or turn it on or off", notFound).
		withBody(maxAccountBytes))
	route(s, s.deleteWebhook, op("delete-webhook", "DELETE /webhooks/{id}", "Delete a webhook", notFound))
	route(s, s.testWebhook, op("test-webhook", "POST /webhooks/{id}/test",
		"Send a test message, and wait for the receiver's answer", notFound))
	route(s, s.listDeliveries, op("list-deliveries", "GET /webhooks/{id}/deliveries",
		"List a webhook's deliveries, newest first", notFound))
	route(s, s.getDelivery, op("get-delivery", "GET /webhooks/{id}/deliveries/{delivery}",
		"Get a delivery, with its data", notFound))
	resend := op("resend-delivery", "POST /webhooks/{id}/deliveries/{delivery}/resend", "Send a delivery again",
		notFound, conflict)
	resend.DefaultStatus = http.StatusAccepted
	route(s, s.resendDelivery, resend)
}

// WebhookRef names a webhook in a request.
type WebhookRef struct {
	ID int64 `path:"id"`
}

func (s *server) createWebhook(
	ctx context.Context, caller account.Caller, in *body[client.NewWebhook],
) (*body[client.CreatedWebhook], error) {
	n := &in.Body
	w, err := s.Webhooks.Create(ctx, caller, webhook.Fields{URL: &n.URL, Events: &n.Events, Format: &n.Format})
	if err != nil {
		return nil, err
	}
	shown, _ := s.presentWebhook(ctx, &w) // it is stored, so a failure here must not lose its secret
	return &body[client.CreatedWebhook]{client.CreatedWebhook{Webhook: shown, Secret: w.Secret}}, nil
}

func (s *server) listWebhooks(
	ctx context.Context, caller account.Caller, _ *struct{},
) (*body[client.WebhookList], error) {
	webhooks, err := s.Webhooks.List(ctx, caller)
	items := make([]client.Webhook, len(webhooks))
	for i := 0; i < len(webhooks) && err == nil; i++ {
		items[i], err = s.presentWebhook(ctx, &webhooks[i])
	}
	return &body[client.WebhookList]{client.WebhookList{Items: items}}, err
}

func (s *server) getWebhook(ctx context.Context, caller account.Caller, in *WebhookRef) (*body[client.Webhook], error) {
	w, err := s.Webhooks.Get(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	shown, err := s.presentWebhook(ctx, &w)
	return &body[client.Webhook]{shown}, err
}

type editWebhookRequest struct {
	WebhookRef

	Body client.WebhookPatch
}

func (s *server) editWebhook(
	ctx context.Context, caller account.Caller, in *editWebhookRequest,
) (*body[client.Webhook], error) {
	p := &in.Body
	w, err := s.Webhooks.Edit(ctx, caller, in.ID, webhook.Fields{
		URL: p.URL.Pointer(), Events: p.Events.Pointer(), Format: p.Format.Pointer(), Enabled: p.Enabled.Pointer(),
	})
	if err != nil {
		return nil, err
	}
	shown, err := s.presentWebhook(ctx, &w)
	return &body[client.Webhook]{shown}, err
}

func (s *server) deleteWebhook(ctx context.Context, caller account.Caller, in *WebhookRef) (*struct{}, error) {
	return nil, s.Webhooks.Delete(ctx, caller, in.ID)
}

func (s *server) testWebhook(
	ctx context.Context, caller account.Caller, in *WebhookRef,
) (*body[client.Delivery], error) {
	d, err := s.Webhooks.Test(ctx, caller, in.ID)
	return &body[client.Delivery]{presentDelivery(d)}, err
}

type listDeliveriesRequest struct {
	WebhookRef
	Paging

	State string `query:"state" enum:"pending,delivered,failed" doc:"Only the deliveries in this state."`
}

func (s *server) listDeliveries(
	ctx context.Context, caller account.Caller, in *listDeliveriesRequest,
) (*body[client.DeliveryPage], error) {
	deliveries, next, err := s.Webhooks.Deliveries(ctx, caller, in.ID, webhook.State(in.State), in.Cursor, in.Limit)
	page := client.DeliveryPage{Items: mapSlice(deliveries, presentDelivery), NextCursor: nilIfZero(next)}
	return &body[client.DeliveryPage]{page}, err
}

type deliveryRef struct {
	WebhookRef

	Delivery int64 `path:"delivery"`
}

func (s *server) getDelivery(
	ctx context.Context, caller account.Caller, in *deliveryRef,
) (*body[client.Delivery], error) {
	d, err := s.Webhooks.Delivery(ctx, caller, in.ID, in.Delivery)
	return &body[client.Delivery]{presentDelivery(d)}, err
}

func (s *server) resendDelivery(
	ctx context.Context, caller account.Caller, in *deliveryRef,
) (*body[client.Delivery], error) {
	d, err := s.Webhooks.Resend(ctx, caller, in.ID, in.Delivery)
	return &body[client.Delivery]{presentDelivery(d)}, err
}

func (s *server) presentWebhook(ctx context.Context, w *webhook.Webhook) (client.Webhook, error) {
	workspace, err := s.Accounts.WorkspaceByID(ctx, w.Workspace)
	return client.Webhook{
		ID: w.ID, Workspace: workspace.Slug, URL: w.URL, Events: w.Events, Format: w.Format, Enabled: w.Enabled,
		DisabledReason: nilIfZero(w.DisabledReason), FailingSince: nilIfZero(w.FailingSince), Pending: w.Pending,
		CreatedBy: w.CreatedBy, CreatedAt: w.CreatedAt,
	}, err
}

func presentDelivery(d webhook.Delivery) client.Delivery {
	shown := client.Delivery{
		ID: d.ID, MessageID: d.MessageID, Type: d.Type, Timestamp: d.Timestamp, Data: d.Data,
		State: string(d.State), Attempts: d.Attempts, NextAttemptAt: nilIfZero(d.DueAt),
	}
	if a := d.Last; !a.At.IsZero() {
		shown.LastAttempt = &client.DeliveryAttempt{
			At: a.At, DurationMS: a.Duration.Milliseconds(), Status: nilIfZero(a.Status), Response: a.Response,
			Error: nilIfZero(a.Error),
		}
	}
	return shown
}
