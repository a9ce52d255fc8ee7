package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"

	"shortlist/internal/webhook"
)

func webhookPath(id int64) string { return fmt.Sprint("/-/webhooks/", id) }

// MayManageWebhooks reports whether the user may see the webhooks of the page's workspace.
func (v *viewContext) MayManageWebhooks() bool { return v.IsOwner() && !v.Workspace.All() }

// StoppedWebhooks returns those of the page's workspace that the server has turned off, if the user may see them.
func (v *viewContext) StoppedWebhooks() []webhook.Webhook {
	webhooks, _ := v.Webhooks.List(v.Context(), v.Caller) // the page does not depend on it
	return slices.DeleteFunc(webhooks, func(w webhook.Webhook) bool { return w.DisabledReason == "" })
}

func webhooksPage(v *viewContext) (*view, error) {
	if v.Workspace.All() {
		return settingsView("webhooks", "Webhooks", nil), nil
	}
	webhooks, err := v.Webhooks.List(v.Context(), v.Caller)
	list := listPage[webhook.Webhook]{Form: v.form("create", nil), Items: webhooks}
	return settingsView("webhooks", "Webhooks", list), err
}

func createWebhook(v *viewContext) error {
	in := v.input(nil)
	w, err := v.Webhooks.Create(v.Context(), v.Caller,
		webhook.Fields{URL: in.text("url"), Events: new(v.PostForm["events"]), Format: in.text("format")})
	if err != nil {
		return err
	}
	text := "Your receiver checks each delivery's signature with this secret. Copy it now: it is shown only once."
	if w.Format != webhook.JSONFormat {
		text = "A chat does not need this secret, which signs each delivery. It is shown only once."
	}
	v.showSecret("Your new webhook", secret{
		Text: text, Value: w.Secret,
		Next: template.URL(v.Site.Path + webhookPath(w.ID)), //nolint:gosec // No user has written any of it.
	})
	return nil
}

// webhook reads the webhook that the page's path names, and makes its workspace the page's.
func (v *viewContext) webhook() (*webhook.Webhook, error) {
	id, _ := parseNumber(v.PathValue("id")) // no webhook has the ID 0
	w, err := v.Webhooks.Get(v.Context(), v.Caller, id)
	if err == nil {
		err = v.enterWorkspaceOf(w.Workspace)
	}
	return &w, err
}

// ofWebhook makes a form's handler of a function that needs the page's webhook.
func ofWebhook(do func(*viewContext, *webhook.Webhook) error) func(*viewContext) error {
	return func(v *viewContext) error {
		w, err := v.webhook()
		if err != nil {
			return err
		}
		return do(v, w)
	}
}

// webhookData is the data of the pages of one webhook. Each page has only the fields that it shows.
type webhookData struct {
	Webhook    *webhook.Webhook
	Form       *form
	Deliveries []webhook.Delivery
	Next       string
	Delivery   *webhook.Delivery
	Body       string // of Delivery
}

func webhookView(template string, data webhookData) *view {
	return settingsView(template, "Webhook to "+data.Webhook.Host(), data)
}

func webhookValues(w *webhook.Webhook) url.Values {
	return url.Values{"url": {w.URL}, "format": {w.Format}, "events": w.Events}
}

func webhookSettingsPage(v *viewContext) (*view, error) {
	w, err := v.webhook()
	return webhookView("webhook-settings", webhookData{Webhook: w, Form: v.form("edit", webhookValues(w))}), err
}

func editWebhook(v *viewContext, w *webhook.Webhook) error {
	if err := v.mergeEdits(webhookValues(w)); err != nil {
		return err
	}
	in := v.input(webhookValues(w))
	f := webhook.Fields{URL: in.text("url"), Format: in.text("format")}
	if events := slices.Sorted(slices.Values(v.PostForm["events"])); !slices.Equal(events, w.Events) {
		f.Events, in.changed = &events, true
	}
	var err error
	if in.changed {
		_, err = v.Webhooks.Edit(v.Context(), v.Caller, w.ID, f)
	}
	return v.saved(err, in)
}

func switchWebhook(v *viewContext, w *webhook.Webhook) error {
	on, notice := v.PostFormValue("enabled") == "on", "Turned off. What happens while it is off is never sent."
	if on {
		notice = "Turned on. It gets the events from now on."
	}
	_, err := v.Webhooks.Edit(v.Context(), v.Caller, w.ID, webhook.Fields{Enabled: &on})
	return v.reloadAfter(err, notice)
}

func deleteWebhook(v *viewContext, w *webhook.Webhook) error {
	if err := v.confirm("Delete the webhook to "+w.Host()+"?",
		"Its secret and its log are lost, and the deliveries that are pending are never sent.", "Delete the webhook",
	); err != nil {
		return err
	}
	return v.redirectAfter(v.Webhooks.Delete(v.Context(), v.Caller, w.ID), "/-/webhooks", "Deleted the webhook.")
}
