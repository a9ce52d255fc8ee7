package webhook

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"shortlist/internal/lib/duration"
)

// State is where a delivery is in its life. Its values are stored.
type State string

// The states.
const (
	Pending   State = "pending"
	Delivered State = "delivered"
	Failed    State = "failed"
)

const (
	// MaxQueueSize bounds the Size of a webhook's pending deliveries. The log keeps as much again of those that were
	// delivered, and of those that have failed.
	MaxQueueSize = 1000 * minSize
	minSize      = 8 << 10
	// KeepFinished is how long the log keeps a delivery at most.
	KeepFinished = duration.Week

	// MaxAttempts with these backoffs take a little over a day.
	MaxAttempts = 31
	// MaxBackoff is the longest wait between two attempts.
	MaxBackoff = time.Hour
)

// backoffs are the waits after a delivery's first failures. Each later one is MaxBackoff.
var backoffs = []time.Duration{
	2 * time.Second, 8 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
}

// Delivery is one message for one webhook.
type Delivery struct {
	Webhook int64
	ID      int64 // counts the webhook's deliveries
	// MessageID is the header webhook-id, which is the same in every attempt.
	MessageID string
	Message

	State State
	// Attempts counts those since it was queued, or since someone has asked to send it again.
	Attempts int
	DueAt    time.Time // of the next attempt; zero unless it is Pending
	Last     Attempt   // zero before the first
}

// Attempt is the outcome of one request to a receiver.
type Attempt struct {
	At       time.Time
	Duration time.Duration
	Status   int    // 0 if there was no answer
	Response string // the start of the answer's body
	Error    string // why it has failed, or empty

	retryAfter time.Duration // how long the receiver has asked to be left alone
}

func newDelivery(webhook int64, typeName string, at time.Time, data any, now time.Time) (Delivery, error) {
	text, err := json.Marshal(data)
	if err != nil {
		return Delivery{}, fmt.Errorf("encode the data of %s: %w", typeName, err)
	}
	return Delivery{
		Webhook: webhook, MessageID: "msg_" + rand.Text(), Message: Message{typeName, at, text}, State: Pending, DueAt: now,
	}, nil
}

// Size is what a delivery counts against MaxQueueSize. It has a minimum, so that this also bounds their number.
func (d *Delivery) Size() int64 { return max(int64(len(d.Data)), minSize) }

// record notes an attempt, and decides on the next unless maxAttempts have been made.
func (d *Delivery) record(a Attempt, maxAttempts int) {
	d.Last, d.DueAt = a, time.Time{}
	switch d.Attempts++; {
	case a.Error == "":
		d.State = Delivered
	case d.Attempts >= maxAttempts:
		d.State = Failed
	case d.Attempts <= len(backoffs):
		d.DueAt = a.At.Add(max(backoffs[d.Attempts-1], a.retryAfter))
	default:
		d.DueAt = a.At.Add(MaxBackoff)
	}
}
