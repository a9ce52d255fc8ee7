package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/webhook/webhooktest"
)

// receiver is a webhook with the server that it calls. The test's server needs webhooktest.Flag.
type receiver struct {
	*webhooktest.Receiver

	owner *server
	id    int64
}

// subscribe makes a webhook for some types of event, with a new receiver.
func (s *server) subscribe(events ...string) *receiver {
	s.t.Helper()
	r := webhooktest.NewReceiver(s.t)
	made, err := s.CreateWebhook(s.t.Context(), client.NewWebhook{URL: r.URL, Events: events})
	testkit.OK(s.t, err)
	r.Secret = made.Secret
	return &receiver{r, s, made.ID}
}

// path returns the webhook's path in the API.
func (r *receiver) path() string { return fmt.Sprint("/webhooks/", r.id) }

// nextData returns the data of the next request, which must be of a type.
func nextData[T any](t *testing.T, r *receiver, wantType string) (data T) {
	t.Helper()
	request := r.Next()
	testkit.Same(t, "the type of "+string(request.Body), request.Type, wantType)
	testkit.OK(t, json.Unmarshal(request.Data, &data))
	return data
}
