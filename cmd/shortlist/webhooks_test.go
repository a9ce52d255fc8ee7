package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

func TestWebhooksSurviveAKill(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		const links = 30
		command := append(serveOn(place), webhooktest.Flag)
		server := spawn(t, command...)
		subscribe := func(event string) *webhooktest.Receiver {
			r := webhooktest.NewReceiver(t)
			made, err := server.CreateWebhook(t.Context(), client.NewWebhook{URL: r.URL, Events: []string{event}})
			testkit.OK(t, err)
			r.Secret = made.Secret
			return r
		}
		r, leaders := subscribe("link.created"), subscribe("board.leader_changed")
		r.Answer(webhooktest.Hang)
		_, err := server.CreateBoard(t.Context(), client.NewBoard{Name: "arcade"})
		testkit.OK(t, err)

		// At the kill one delivery awaits its answer, some are queued, and the last events are only in the feed.
		var unanswered webhooktest.Request
		for i := range links {
			if i == links/2 {
				unanswered = r.Next()
			}
			_, err := server.CreateLink(t.Context(), client.NewLink{URL: "https://example.com/", Alias: fmt.Sprint("link", i)})
			testkit.OK(t, err)
		}
		_, err = server.PostEvents(t.Context(), "arcade", []client.Event{{Member: "amy", Value: 1}}) // not yet announced
		testkit.OK(t, err)
		server.kill()
		r.Answer(http.StatusOK)
		server = spawn(t, command...)

		for i := range links {
			request := r.Next()
			var link client.Link
			testkit.OK(t, json.Unmarshal(request.Data, &link))
			testkit.Same(t, "the link, and whether it has the ID of the unanswered request",
				[]any{link.Code, request.ID == unanswered.ID}, []any{fmt.Sprint("link", i), i == 0})
		}
		testkit.Contains(t, string(leaders.Next().Data), `"member":"amy"`)
		testkit.Eventually(t, "nothing is pending", func() bool {
			return place.Count(t, "webhook_deliveries WHERE state = 'pending'") == 0
		})
		testkit.Same(t, "the deliveries", place.Count(t, "webhook_deliveries"), links+1)
	})
}
