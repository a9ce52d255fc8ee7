package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

func TestAnOwnerRunsAWebhookFromItsPages(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	ads, r := s.team("ads"), webhooktest.NewReceiver(t)
	owner, editor := ads.signedInAs(amy, "owner"), ads.signedInAs(zed, "editor")
	const list, log, home = "/-/webhooks?workspace=ads", "/-/webhooks/1", "/-/?workspace=ads"
	refused := owner.change(list, "create", "url", r.URL)
	testkit.Same(t, "without events", []any{refused.status, refused.form("create").Get("url")}, []any{422, r.URL})
	testkit.Same(t, "without a URL", owner.change(list, "create", "events", "clicks").invalidFields(), "url")
	r.Secret = owner.follow(owner.change(list, "create", "url", r.URL, "events", "link.created")).secret()
	testkit.Contains(t, owner.follow(owner.post(log, "do", "test")).body, "The test has arrived", "webhook.test")
	testkit.Same(t, "the test, under the secret that was shown", r.Next().Type, "webhook.test")

	r.Answer(http.StatusGone)
	s.in("ads").shorten(client.NewLink{URL: example, Alias: "spring"})
	sent := r.Next()
	const warning = "has been turned off, because its receiver answered 410"
	testkit.Eventually(t, "the owner is told", func() bool { return strings.Contains(owner.see(home).body, warning) })
	testkit.Same(t, "an editor is told, or is shown the way", strings.Contains(editor.see(home).body, warning) ||
		strings.Contains(editor.see("/-/jobs?workspace=ads").body, "Webhooks"), false)
	testkit.Contains(t, owner.see(log+"/deliveries/2").body, sent.ID, "https://sho.rt/spring", "Gone")
	testkit.Contains(t, owner.follow(owner.post(log, "do", "test")).body, "The test has failed")
	r.Next()
	owner.post(log, "do", "switch", "enabled", "off")
	testkit.Same(t, "the warning, once it is kept off", strings.Contains(owner.see(home).body, warning), false)

	r.Answer(http.StatusOK)
	owner.change(log+"/settings", "edit", "events", "link.deleted")
	owner.post(log, "do", "switch", "enabled", "on")
	testkit.Same(t, "what was pending", r.Next().ID, sent.ID)
	testkit.Eventually(t, "it is in the log", func() bool {
		return strings.Contains(owner.see(log+"?state=delivered&part=deliveries").body, "link.created")
	})
	owner.post(log+"/deliveries/2", "do", "resend")
	testkit.Same(t, "what was sent again", r.Next().ID, sent.ID)
	w := decode[client.Webhook](t, s.must("GET /webhooks/1", ""), 200)
	testkit.Same(t, "the webhook", []any{w.Workspace, w.URL, w.Events}, []any{"ads", r.URL, []string{"link.deleted"}})
	deleted := owner.post(log+"/settings", "do", "delete", "confirmed", "yes")
	testkit.Same(t, "the way back", deleted.header.Get("Location"), list)
}

func TestEveryPageOfAWebhook(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	s.viewer(amy, "admin")
	working, gone := s.subscribe("link.created", "link.updated", "board.final"), s.subscribe("link.created")
	gone.Answer(http.StatusGone)
	s.shorten(client.NewLink{URL: example + strings.Repeat("W", 32_000), Title: `"'></pre><b id=injected>`})
	testkit.Eventually(t, "one is turned off", func() bool {
		return !decode[client.Webhook](t, s.must("GET "+gone.path(), ""), 200).Enabled
	})
	working.Next()
	s.must("POST "+working.path()+"/test", "")
	r := s.tour("webhook")
	r.signIn(amy, password)
	log := fmt.Sprint("/-", working.path())
	r.see("warning", "/-/", "list", "/-/webhooks", "deliveries", log, "settings", log+"/settings",
		"delivery", "/-"+gone.path()+"/deliveries/1")
}
