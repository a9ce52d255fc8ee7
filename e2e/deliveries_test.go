package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/job"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook"
	"shortlist/internal/webhook/webhooktest"
)

// awaitDelivery waits until a delivery has a state, after some attempts.
func (r *receiver) awaitDelivery(id int64, state string, attempts int) (d client.Delivery) {
	t := r.owner.t
	t.Helper()
	testkit.Eventually(t, fmt.Sprint("delivery ", id, " is ", state, " after attempt ", attempts), func() bool {
		d, _ = r.owner.Delivery(t.Context(), r.id, id)
		return d.State == state && d.Attempts == attempts
	})
	return d
}

// skipToLastAttempt lets a day pass, as if all attempts but the last had failed meanwhile.
func (s *server) skipToLastAttempt() {
	s.place.Exec(s.t,
		fmt.Sprintf("UPDATE webhook_deliveries SET attempts = %d WHERE state = 'pending'", webhook.MaxAttempts-1))
	s.clock.Advance(25 * time.Hour)
}

func TestADeliveryIsRetriedAndCanBeSentAgain(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place, webhooktest.Flag)
		r, began := s.subscribe("link.created"), s.clock.Now()
		r.Answer(http.StatusBadGateway)
		s.shortenAs("one")
		first, d := r.Next(), r.awaitDelivery(1, "pending", 1)
		d.LastAttempt.DurationMS = 0
		testkit.Same(t, "the log's entry", []any{d.MessageID, d.Type, *d.NextAttemptAt, *d.LastAttempt}, []any{
			first.ID, "link.created", began.Add(2 * time.Second),
			client.DeliveryAttempt{
				At: began, Status: new(502), Response: "Bad Gateway\n", Error: new("the receiver answered 502"),
			},
		})
		w := r.webhook()
		testkit.Same(t, "the webhook", []any{w.FailingSince, w.Pending}, []any{&began, int64(1)})
		sentAgain := func(why string) {
			again := r.Next()
			testkit.Same(t, "the request "+why, []any{again.ID, again.Body}, []any{first.ID, first.Body})
		}
		s.clock.Advance(2 * time.Second)
		sentAgain("after the wait")
		r.awaitDelivery(1, "pending", 2)
		s.clock.Jump(-48 * time.Hour)
		sentAgain("after the clock is put back")
		r.awaitDelivery(1, "pending", 3)
		s.must("PATCH "+r.path(), `{"format": "json"}`)
		sentAgain("after an edit")
		r.awaitDelivery(1, "pending", 4)

		// It holds up no later one. Since that gets through, its own end does not turn the webhook off.
		r.Answer(http.StatusOK)
		s.shortenAs("two")
		r.expect("link.created", "two")
		r.awaitDelivery(2, "delivered", 1)
		r.Answer(http.StatusBadRequest)
		s.skipToLastAttempt()
		sentAgain("that is the last")
		r.awaitDelivery(1, "failed", webhook.MaxAttempts)
		for query, want := range map[string]int64{"state=failed": 1, "limit=1": 2, "cursor=2": 1} {
			page := decode[client.DeliveryPage](t, s.must("GET "+r.path()+"/deliveries?"+query, ""), 200)
			testkit.Same(t, "the log with "+query, []any{len(page.Items), page.Items[0].ID}, []any{1, want})
		}

		r.Answer(http.StatusAccepted)
		_, err := s.ResendDelivery(t.Context(), r.id, 1)
		testkit.OK(t, err)
		sentAgain("that was asked for")
		r.awaitDelivery(1, "delivered", 1)
		testkit.Same(t, "whether it is failing", r.webhook().FailingSince, nil)
		testkit.Contains(t, s.metrics(), "webhook_deliveries_total 2", "webhook_failures_total 5")

		s.clock.Advance(2 * webhook.KeepFinished)
		testkit.Eventually(t, "the log is empty", func() bool { return place.Count(t, "webhook_deliveries") == 0 })
	})
}

func TestAWebhookThatKeepsFailingIsTurnedOffAndItsOwnersAreTold(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t, webhooktest.Flag)
	s.member(client.NewUser{Email: amy, Groups: []string{"staff"}})
	inbox.Take(amy)
	s.must("PUT "+s.team("acme").path("groups", "staff"), `{"role": "owner"}`)
	acme := s.withKey(client.NewKey{User: amy}).in("acme")
	r := acme.subscribe("link.created")
	r.Answer(http.StatusInternalServerError)
	acme.shortenAs("one", "two")
	r.expect("link.created", "one", "two")
	r.awaitDelivery(2, "pending", 1)
	s.skipToLastAttempt()
	r.expect("link.created", "one")

	const reason = "every attempt failed for a day, and at the last the receiver answered 500"
	mail := inbox.Take(amy)
	testkit.Contains(t, mail.Subject+mail.Text, "has been turned off", reason,
		"https://sho.rt/-"+r.path()+"?workspace=acme")
	w := r.webhook()
	testkit.Same(t, "the webhook", []any{w.Enabled, *w.DisabledReason, w.Pending}, []any{false, reason, int64(1)})
	testkit.Contains(t, s.must("GET /audit?action=webhook.disable", "").body, reason)
	refused(t, acme.api(http.MethodPost, r.path()+"/deliveries/1/resend", ""), 409, "turn it on first")

	r.Answer(http.StatusOK)
	acme.must("POST "+r.path()+"/test", "")
	testkit.Same(t, "the test's data", nextData[map[string]int64](t, r, "webhook.test"), map[string]int64{"webhook": r.id})
	acme.must("PATCH "+r.path(), `{"enabled": true}`)
	r.expect("link.created", "two")
	testkit.Same(t, "the reason", r.webhook().DisabledReason, nil)
	s.noMoreMail(inbox)
}

func TestOneRefusedMessageDoesNotTurnAQuietWebhookOff(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	r := s.subscribe("link.created")
	r.Answer(http.StatusBadRequest)
	for i, alias := range []string{"one", "two"} {
		s.shortenAs(alias)
		r.awaitDelivery(int64(i+1), "pending", 1)
		s.skipToLastAttempt()
		r.awaitDelivery(int64(i+1), "failed", webhook.MaxAttempts)
		testkit.Same(t, "whether it is on after "+alias, r.webhook().Enabled, i == 0)
	}
}

func TestAWebhookIsTurnedOffAt410OrWhenItCannotCatchUp(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	gone, slow, lost := s.subscribe("link.created"), s.subscribe("link.deleted"), s.subscribe("clicks")
	s.place.Exec(t, fmt.Sprint(`UPDATE webhooks SET version = version + 1, subscriptions = '{"clicks": {"cursor": "?"}}'
		WHERE id = `, lost.id))
	gone.Answer(http.StatusGone)
	s.shortenAs("one")
	s.place.Exec(t, fmt.Sprintf("UPDATE webhooks SET version = version + 1, behind = TRUE, position = %d WHERE id = %d",
		-webhook.MaxBehind, slow.id))
	for r, reason := range map[*receiver]string{gone: "410 Gone", slow: "too slow", lost: "no longer read clicks"} {
		testkit.Eventually(t, "it is off", func() bool { return !r.webhook().Enabled })
		testkit.Contains(t, *r.webhook().DisabledReason, reason)
	}
	testkit.Same(t, "cursors that keep the feed", s.place.Count(t, "event_cursors WHERE name = 'webhooks'"), 0)
}

func TestSlowReceiversHoldUpNoOther(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	var receivers []*receiver
	for range webhook.MaxPerWorkspace - 1 {
		r := s.subscribe("link.created")
		r.Answer(webhooktest.Hang)
		receivers = append(receivers, r)
	}
	quick := s.subscribe("link.created")
	s.shortenAs("one")
	for _, r := range append(receivers, quick) {
		r.expect("link.created", "one")
	}
	s.shortenAs("two")
	quick.expect("link.created", "two")
	leadsTo(t, s.visit("/two"), example)
	testkit.Same(t, "attempts that have timed out", s.place.Count(t, "webhook_deliveries WHERE error <> ''"), 0)
}

func TestWebhooksTakeTurnsAtTheLastPlaceAndCrowdOutNoOtherJob(t *testing.T) {
	t.Parallel()
	s, inbox := startWithMail(t, webhooktest.Flag)
	first, second := s.subscribe("link.created"), s.subscribe("link.created")
	s.shortenAs("one")
	first.expect("link.created", "one")
	second.expect("link.created", "one")
	s.awaitWebhooks()
	// No node knows these jobs' kind, so they keep their places as slow receivers would.
	s.place.Exec(t, fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO jobs (id, kind, subject, owner, api_key, email, scope, input_bytes, state, node, created_at, args)
		SELECT -i, 'slow', '', (SELECT owner FROM jobs WHERE kind = '%s'), 0, '', 0, 0, 'queued', '', 0, '' FROM n`,
		job.MaxUnfinishedInServerQueue, webhook.SendJob))
	s.awaitJob(s.startImport("", "example.com").ID, "done")
	s.member(client.NewUser{Email: amy})
	inbox.Take(amy)
	testkit.Eventually(t, "both wait", func() bool {
		return s.place.Count(t, "webhook_deliveries WHERE attempts = 0") == 2
	})

	s.place.Exec(t, "DELETE FROM jobs WHERE id = -1")
	testkit.Same(t, "the types", []string{first.Next().Type, second.Next().Type}, []string{"link.created", "link.created"})
}

func TestClicksLeaveRoomInTheQueueForOtherEvents(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	s.shortenAs("one")
	r, idle := s.subscribe("clicks", "link.created"), s.subscribe("clicks")
	r.Answer(http.StatusRequestEntityTooLarge)
	s.visit("/one")
	idle.Next()
	r.awaitDelivery(1, "pending", 1)
	s.place.Exec(t, fmt.Sprint("UPDATE webhook_deliveries SET size = ", webhook.MaxQueueSize/2, " WHERE webhook = ", r.id))
	for range 2 { // so that a whole round has passed r over
		s.visit("/one")
		idle.Next()
	}
	s.shortenAs("two")
	testkit.Same(t, "the next delivery", r.awaitDelivery(2, "pending", 1).Type, "link.created")
}

func TestALargeImportWaitsInTheFeedAndArrivesInOrder(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		const links = 1100
		s := start(t, place, webhooktest.Flag)
		r, other := s.subscribe("link.created"), s.subscribe("link.updated")
		r.Answer(webhooktest.Hang)
		_, err := s.Import(t.Context(), strings.NewReader(numberedLinks(links)), client.ImportOptions{})
		testkit.OK(t, err)
		s.must("PATCH /links/link0", `{"title": "after the import"}`)
		other.expect("link.updated", "link0")
		testkit.Eventually(t, "the queue is full", func() bool { return r.webhook().Pending == 1000 })

		s.stop()
		r.Answer(http.StatusOK)
		for r.Untaken() > 0 { // these have had no answer
			r.Next()
		}
		s = s.restart(webhooktest.Flag)
		for i := range links {
			r.expect("link.created", fmt.Sprint("link", i))
		}
		s.awaitWebhooks()
		kept := place.Count(t, fmt.Sprint("webhook_deliveries WHERE webhook = ", r.id))
		testkit.Same(t, "further requests, and whether the log is trimmed",
			[]any{r.Untaken(), 1000 <= kept && kept <= 1032}, []any{0, true})
	})
}

func TestTwoNodesSendEachEventOnce(t *testing.T) {
	t.Parallel()
	a := start(t, enginetest.Postgres(t), webhooktest.Flag)
	b := startAt(t, a.clock, a.place, webhooktest.Flag)
	r := a.subscribe("link.created")
	for i := range 10 {
		one, other := fmt.Sprint("a", i), fmt.Sprint("b", i)
		if a.shortenAs(one); i == 5 {
			r.expect("link.created", one)
			a.awaitWebhooks()
			a.stop()
			a = b
			continue
		}
		b.shortenAs(other)
		r.expect("link.created", one, other)
	}
	b.awaitWebhooks()
	testkit.Same(t, "further requests", r.Untaken(), 0)
}
