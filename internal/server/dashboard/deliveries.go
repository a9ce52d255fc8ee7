package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"

	"shortlist/internal/webhook"
)

func deliveriesPage(v *viewContext) (*view, error) {
	w, err := v.webhook()
	if err != nil {
		return nil, err
	}
	data := webhookData{Webhook: w}
	data.Deliveries, data.Next, err = v.Webhooks.Deliveries(v.Context(), v.Caller, w.ID,
		webhook.State(v.Query("state")), v.Query("cursor"), pageSize)
	shown := webhookView("deliveries", data)
	shown.Parts = []string{"deliveries"}
	return shown, err
}

// deliveryID returns 0, which no delivery has, for a path without a number.
func (v *viewContext) deliveryID() int64 {
	id, _ := parseNumber(v.PathValue("delivery"))
	return id
}

func deliveryPage(v *viewContext) (*view, error) {
	w, err := v.webhook()
	if err != nil {
		return nil, err
	}
	d, err := v.Webhooks.Delivery(v.Context(), v.Caller, w.ID, v.deliveryID())
	if err != nil {
		return nil, err
	}
	body, err := v.Webhooks.Body(w, &d)
	var indented bytes.Buffer
	if err == nil {
		err = json.Indent(&indented, body, "", "  ")
	}
	shown := webhookView("delivery", webhookData{Webhook: w, Delivery: &d, Body: indented.String()})
	shown.Parts = []string{"outcome"}
	return shown, err
}

func resendDelivery(v *viewContext, w *webhook.Webhook) error {
	_, err := v.Webhooks.Resend(v.Context(), v.Caller, w.ID, v.deliveryID())
	return v.reloadAfter(err, "It is being sent again.")
}

func testWebhook(v *viewContext, w *webhook.Webhook) error {
	v.releaseAll() // or slow receivers could hold up everyone's changes
	d, err := v.Webhooks.Test(v.Context(), v.Caller, w.ID)
	if err == nil && d.State != webhook.Delivered {
		return v.redirectWithWarning(webhookPath(w.ID), "The test has failed: "+d.Last.Error+".")
	}
	return v.redirectAfter(err, webhookPath(w.ID), fmt.Sprintf("The test has arrived. The answer was %d.", d.Last.Status))
}
