// Package webhook posts what happens in a workspace to the URLs that its owners have given.
//
//	event feed, or a Source ─queue─▶ deliveries, in the store ─job─▶ receiver
//
// Each webhook has its own position in the feed, which is committed with the deliveries that it leads to. So an event
// is queued exactly once. A webhook's queue is short: while that is full its position stays, and the feed keeps the
// events. One job at a time sends a webhook's deliveries, and stores each outcome, so each arrives at least once.
//
// The package knows nothing of links or boards. A Type says what is sent.
package webhook

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
)

// Webhook is a URL, and the types of event that a workspace has posted to it.
type Webhook struct {
	ID, Version int64
	Workspace   int64
	URL         string
	Events      []string // the names of types, sorted
	Format      string
	// Secret signs the deliveries. Show it only when the webhook is created.
	Secret  string
	Enabled bool
	// DisabledReason says why the server has turned the webhook off. It is empty if one of its owners has.
	DisabledReason string
	// FailingSince is the time of the first attempt that has failed since the last success, or zero.
	FailingSince time.Time
	Creator      int64  // a user's ID
	CreatedBy    string // their email at that time
	CreatedAt    time.Time

	// Position is how far the feed's events have been queued.
	Position int64
	// Subscriptions has an entry for each of Events.
	Subscriptions map[string]Subscription

	// Saving a webhook ignores the rest.

	// Suspended says that the workspace is the personal one of a user who is locked or disabled.
	Suspended bool
	// Pending counts the deliveries that wait for an attempt, and PendingSize adds up their Size.
	Pending, PendingSize int64
	// Job is the ID of the latest job that was started for it.
	Job int64
}

// Subscription is what a webhook keeps for one type of event.
type Subscription struct {
	// Since is when the type was added, or the webhook was last turned on.
	Since time.Time `json:"since"`
	// Cursor is how far the events of its Source have been queued.
	Cursor string `json:"cursor,omitempty"`
}

// Host returns the host of the URL. It names the webhook in logs and mails, since the rest of a URL is often a secret.
func (w *Webhook) Host() string {
	u, _ := url.Parse(w.URL) // it has been checked
	return u.Host
}

// Message is what a delivery says. As JSON, it is the body in the format "json".
type Message struct {
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Data      json.RawMessage `json:"data"`
}

// TestType is the type of the message that Service.Test sends. Its data is {"webhook": ID}.
const TestType = "webhook.test"

// JSONFormat is the name of the format that sends a Message as it is.
const JSONFormat = "json"

// Format returns the JSON body that is sent in place of a message. It is called for each attempt.
type Format func(Message) ([]byte, error)

// Type is a type of event that a webhook can ask for. It has either Feed and Data, or a Source.
type Type struct {
	Name        string
	Description string
	// Scopes are what an API key would need to read the data by other means.
	Scopes account.Scopes
	// Shapes has a value of each Go type that the data may have, for the OpenAPI description.
	Shapes []any

	// Feed names the feed's events that lead to it. Each goes to the webhooks of the workspace that is its Owner.
	Feed []string
	// Data returns the data for each of some events, all of which have the same Owner. An event whose data is nil is not
	// sent. After an error it gets the events again. For a webhook that is behind, it may be called hours after them.
	// If the data is large, it may stop after any event, and gets the rest in the next turn.
	Data func(ctx context.Context, events []event.Event) ([]any, error)

	Source Source
}

// Source gives the events of a type that is not in the feed. Each webhook keeps its own cursor.
type Source interface {
	// Start returns the cursor of the present moment.
	Start(ctx context.Context, workspace int64) (cursor string, err error)
	// Read returns the data of the next message, or nil if it has found none, and whether there is more to read at once.
	// An error that is neither fault.Unavailable nor fault.Internal turns the webhook off, and is shown to its owners.
	Read(ctx context.Context, workspace int64, cursor string) (data any, next string, more bool, err error)
}
