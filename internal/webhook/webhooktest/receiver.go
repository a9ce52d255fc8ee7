// Package webhooktest receives webhooks in tests, on loopback.
package webhooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"shortlist/internal/webhook"
)

// Flag lets a server call a Receiver.
const Flag = "--webhook-networks=127.0.0.1"

// Hang is the status of a Receiver that answers no request until its sender gives up.
const Hang = 0

// Receiver is a server that keeps the requests that it gets.
type Receiver struct {
	URL string
	// Secret is the webhook's. Set it before calling Next.
	Secret string

	t        *testing.T
	status   atomic.Int64
	requests chan Request
}

// Request is what a Receiver has got. Its Message is empty for a chat message.
type Request struct {
	webhook.Message

	ID     string // the header webhook-id
	Header http.Header
	Body   []byte
}

// NewReceiver starts a receiver that answers 200.
func NewReceiver(t *testing.T) *Receiver {
	r := &Receiver{t: t, requests: make(chan Request, 10_000)}
	r.Answer(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook"
	return r
}

// Answer sets the status for the requests that arrive from now on.
func (r *Receiver) Answer(status int) { r.status.Store(int64(status)) }

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	status := int(r.status.Load())
	body, err := io.ReadAll(request.Body)
	if err != nil { // the sender has been killed
		return
	}
	r.requests <- Request{ID: request.Header.Get("Webhook-Id"), Header: request.Header, Body: body}
	if status == Hang {
		select {
		case <-request.Context().Done():
		case <-r.t.Context().Done():
		}
		return
	}
	http.Error(w, http.StatusText(status), status)
}

// Next waits for a request, and checks its signature with the Standard Webhooks project's own library.
func (r *Receiver) Next() (request Request) {
	r.t.Helper()
	select {
	case request = <-r.requests:
	case <-time.After(time.Minute):
		r.t.Fatal("no webhook has arrived")
	}
	verifier, err := standardwebhooks.NewWebhook(r.Secret)
	if err == nil {
		err = verifier.Verify(request.Body, request.Header)
	}
	if err == nil {
		err = json.Unmarshal(request.Body, &request.Message)
	}
	if err != nil {
		r.t.Fatalf("%v, in the webhook %.500s", err, request.Body)
	}
	return request
}

// Untaken returns how many requests Next has yet to return.
func (r *Receiver) Untaken() int { return len(r.requests) }
