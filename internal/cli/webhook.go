package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shortlist/client"
	"shortlist/internal/webhook"
)

type webhookCommand struct {
	remote

	Add    webhookAdd    `cmd:"" help:"Post events to a URL, and print the webhook's secret this once."`
	List   webhookList   `cmd:"" aliases:"ls" help:"List webhooks."`
	Edit   webhookEdit   `cmd:"" help:"Change a webhook, or turn it on or off."`
	Rm     webhookRemove `cmd:"" help:"Delete webhooks, with their deliveries."`
	Test   webhookTest   `cmd:"" help:"Send a test message, and fail unless the receiver accepts it."`
	Log    webhookLog    `cmd:"" aliases:"deliveries" help:"List a webhook's deliveries, newest first, or show one with its data."`
	Resend webhookResend `cmd:"" help:"Send deliveries again."`
}

// WebhookArg names a webhook in a command.
type WebhookArg struct {
	ID int64 `arg:"" help:"The webhook's ID, as webhook list shows it."`
}

type webhookAdd struct {
	URL    string   `arg:"" help:"Where to post."`
	Events []string `name:"event" short:"e" required:"" placeholder:"TYPE" help:"The types to send, such as link.created or clicks."`
	Format string   `help:"json, which is the default, or slack or discord for a chat message."`
	InWorkspace
}

func (a *webhookAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	made, err := server.CreateWebhook(ctx, client.NewWebhook{URL: a.URL, Events: a.Events, Format: a.Format})
	if err != nil {
		return err
	}
	if !r.JSON {
		defer fmt.Fprintf(c.err, "That is the secret of webhook %d. Keep it: it is shown only once.\n", made.ID)
	}
	return r.printLine(c, made, "%s", made.Secret)
}

type webhookList struct{ InWorkspace }

func (*webhookList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	webhooks, err := server.Webhooks(ctx)
	if err != nil {
		return err
	}
	return r.print(c, webhooks, webhookRows(webhooks...))
}

func webhookRows(webhooks ...client.Webhook) [][]string {
	rows := [][]string{{"ID", "URL", "FORMAT", "PENDING", "STATE", "EVENTS"}}
	for _, w := range webhooks {
		state := "on"
		switch {
		case w.DisabledReason != nil:
			state = "off, because " + *w.DisabledReason
		case !w.Enabled:
			state = "off"
		case w.FailingSince != nil:
			state = "failing since " + formatTime(w.FailingSince, "")
		}
		rows = append(rows, []string{
			strconv.FormatInt(w.ID, 10), truncate(w.URL, 50), w.Format, strconv.FormatInt(w.Pending, 10), state,
			strings.Join(w.Events, ","),
		})
	}
	return rows
}

type webhookEdit struct {
	WebhookArg

	URL     *string   `help:"Where to post."`
	Events  *[]string `name:"event" short:"e" placeholder:"TYPE" help:"The types to send, in place of those that it has."`
	Format  *string   `help:"json, slack or discord."`
	Enabled *bool     `negatable:"disabled" help:"Turn it on, or off. What happens while it is off is never sent."`
}

func (e *webhookEdit) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	patch := client.WebhookPatch{
		URL: ifGiven(e.URL), Events: listFlag(e.Events), Format: ifGiven(e.Format), Enabled: ifGiven(e.Enabled),
	}
	if patch == (client.WebhookPatch{}) {
		return failWith(exitUsage, "nothing to change; give a flag such as --url or --enabled (see --help)")
	}
	w, err := server.EditWebhook(ctx, e.ID, patch)
	if err != nil {
		return err
	}
	return r.print(c, w, webhookRows(w))
}

type webhookRemove struct {
	IDs []string `arg:"" name:"id" help:"The webhooks' IDs."`
}

func (w *webhookRemove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Deleted", w.IDs, byID(ctx, server.DeleteWebhook))
}

type webhookTest struct{ WebhookArg }

func (t *webhookTest) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	d, err := server.TestWebhook(ctx, t.ID)
	if err != nil {
		return err
	}
	if err = r.print(c, d, deliveryRows(d)); d.State != string(webhook.Delivered) {
		return cmp.Or(err, failWith(exitFailed, "the test message was not delivered"))
	}
	return err
}

type webhookLog struct {
	WebhookArg

	Delivery int64  `arg:"" optional:"" help:"A delivery's ID."`
	State    string `help:"Only those that are pending, delivered or failed."`
	Limit    uint   `short:"n" default:"50" help:"The most to list; 0 is all."`
}

func (l *webhookLog) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if l.Delivery != 0 {
		d, err := server.Delivery(ctx, l.ID, l.Delivery)
		if err != nil {
			return err
		}
		if err := r.print(c, d, deliveryRows(d)); err != nil || r.JSON {
			return err
		}
		_, err = fmt.Fprintln(c.out, printable(string(d.Data)))
		return err
	}
	deliveries, err := collectUpTo(l.Limit, server.AllDeliveries(ctx, l.ID, l.State))
	if err != nil {
		return err
	}
	return r.print(c, deliveries, deliveryRows(deliveries...))
}

func deliveryRows(deliveries ...client.Delivery) [][]string {
	rows := [][]string{{"ID", "TYPE", "HAPPENED", "STATE", "ATTEMPTS", "NEXT", "LAST ATTEMPT"}}
	for _, d := range deliveries {
		var outcome string
		switch a := d.LastAttempt; {
		case a == nil:
		case a.Error != nil:
			outcome = strings.TrimSuffix(*a.Error+": "+truncate(strings.TrimSpace(a.Response), 100), ": ")
		default:
			outcome = fmt.Sprintf("%d in %d ms", *a.Status, a.DurationMS)
		}
		rows = append(rows, []string{
			strconv.FormatInt(d.ID, 10), d.Type, formatTime(&d.Timestamp, ""), d.State, strconv.Itoa(d.Attempts),
			formatTime(d.NextAttemptAt, ""), outcome,
		})
	}
	return rows
}

type webhookResend struct {
	WebhookArg

	Deliveries []int64 `arg:"" optional:"" name:"delivery" help:"The deliveries' IDs, as webhook log shows them."`
	Failed     bool    `help:"Send all that have failed, except for tests."`
}

func (s *webhookResend) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if s.Failed == (len(s.Deliveries) > 0) {
		return failWith(exitUsage, "give either deliveries' IDs or --failed")
	}
	if s.Failed {
		failed, err := collect(server.AllDeliveries(ctx, s.ID, string(webhook.Failed)))
		if err != nil {
			return err
		}
		for _, d := range slices.Backward(failed) {
			if d.Type != webhook.TestType {
				s.Deliveries = append(s.Deliveries, d.ID)
			}
		}
	}
	if len(s.Deliveries) == 0 && !r.JSON {
		_, err := fmt.Fprintln(c.out, "None has failed for good. Pending ones are retried while the webhook is on.")
		return err
	}
	queued := []client.Delivery{}
	for _, id := range s.Deliveries {
		d, err := server.ResendDelivery(ctx, s.ID, id)
		if err != nil {
			return reword(err, "stopped at delivery %d, with %d queued: %v", id, len(queued), err)
		}
		queued = append(queued, d)
	}
	return r.print(c, queued, deliveryRows(queued...))
}
