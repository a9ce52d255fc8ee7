package webhook

import (
	"context"
	"time"

	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// Errors of a Store.
var (
	ErrNotFound         = fault.WebhookNotFound.New("there is no such webhook")
	ErrDeliveryNotFound = fault.DeliveryNotFound.New("there is no such delivery, or the log no longer has it")
)

// Store keeps webhooks and their deliveries. Deleting a workspace or a user deletes theirs.
//
// So that idle webhooks cost nothing, those that have queued all their events share one cursor in the feed.
type Store interface {
	unit.Committer
	event.Store
	// OwnerEvents is Events for one owner, and returns at most limit.
	OwnerEvents(ctx context.Context, owner int64, types []string, after, through int64, limit int) ([]event.Event, error)
	// AwaitLinkLists returns once every change whose event is in the feed can be read. On Cassandra a link can be found by
	// its ID only a moment after its event, and until then a Type would take it for erased.
	AwaitLinkLists(ctx context.Context) error

	// Webhook returns a webhook, or ErrNotFound.
	Webhook(ctx context.Context, id int64) (Webhook, error)
	// Webhooks returns all of a workspace's, oldest first.
	Webhooks(ctx context.Context, workspace int64) ([]Webhook, error)
	// WebhooksOfType returns the enabled webhooks that ask for a type of event.
	WebhooksOfType(ctx context.Context, name string) ([]Webhook, error)
	// AdvanceWebhooks moves the shared cursor towards the feed's end, and returns where it is. It leaves behind the
	// webhooks of every workspace whose events it passes. It returns false, and costs one read, if none is enabled.
	AdvanceWebhooks(ctx context.Context) (position int64, inUse bool, err error)
	// WebhooksBehind returns the enabled webhooks that are not at the shared cursor.
	WebhooksBehind(ctx context.Context) ([]Webhook, error)
	// WebhooksDue returns the webhooks that are enabled and not suspended, have a NextDelivery, and have no unfinished
	// job. Those whose last job is oldest come first.
	WebhooksDue(ctx context.Context, now time.Time) ([]Webhook, error)

	// Delivery returns a delivery, or ErrDeliveryNotFound.
	Delivery(ctx context.Context, webhook, id int64) (Delivery, error)
	// NextDelivery returns the oldest delivery that is due, or ErrDeliveryNotFound. One that seems to be due in much more
	// than MaxBackoff was stored under a wrong clock, and is due now.
	NextDelivery(ctx context.Context, webhook int64, now time.Time) (Delivery, error)
	// Deliveries lists deliveries without their Data, newest first.
	Deliveries(ctx context.Context, webhook int64, f Filter) ([]Delivery, error)
}

// Filter selects deliveries for a list.
type Filter struct {
	State  State // or empty for all
	Before int64 // an ID, or 0 for the newest
	Limit  int
}

// Add is the write that adds a webhook, and sets its ID and Version. It fails with account.ErrWorkspaceNotFound if the
// workspace has been deleted.
type Add struct {
	Webhook *Webhook
	// CheckRoom is given how many webhooks the workspace has, and how many the same user has created. Its error refuses
	// the write.
	CheckRoom func(inWorkspace, ofCreator int) error
}

// Save is the write that stores a webhook with the next version. It is a conflict unless that is still at Version.
type Save struct{ Webhook *Webhook }

// Delete is the write that deletes a webhook with its deliveries. It is a conflict unless that is still at Version.
type Delete struct{ ID, Version int64 }

// SetJob is the write that changes a webhook's Job. It is a conflict unless that is still Old.
type SetJob struct{ Webhook, Old, New int64 }

// AddDeliveries is the write that adds deliveries of one webhook, and sets their IDs. It may fail with ErrNotFound.
type AddDeliveries []Delivery

// SaveDelivery is the write that stores a delivery's state and its last attempt. It may fail with ErrDeliveryNotFound.
// Now and then it also trims the webhook's log to MaxQueueSize.
type SaveDelivery struct{ Delivery *Delivery }

// RetryNow is the write that makes all of a webhook's pending deliveries due.
type RetryNow struct {
	Webhook int64
	Now     time.Time
}
