package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook"
	"shortlist/internal/webhook/webhooktest"
)

func (r *receiver) webhook() client.Webhook {
	r.owner.t.Helper()
	return decode[client.Webhook](r.owner.t, r.owner.must("GET "+r.path(), ""), 200)
}

// expect checks that the next requests are about the links with these codes.
func (r *receiver) expect(wantType string, codes ...string) {
	r.owner.t.Helper()
	for _, code := range codes {
		testkit.Same(r.owner.t, "the link that was sent", nextData[client.Link](r.owner.t, r, wantType).Code, code)
	}
}

func (s *server) shortenAs(aliases ...string) {
	s.t.Helper()
	for _, alias := range aliases {
		s.shorten(client.NewLink{URL: example, Alias: alias})
	}
}

// awaitWebhooks waits until all events have been queued or skipped, and no job is sending any.
func (s *server) awaitWebhooks() {
	s.t.Helper()
	testkit.Eventually(s.t, "the webhooks are idle", func() bool {
		return s.place.Count(s.t, `counters WHERE name = 'changes' AND (
			EXISTS (SELECT 1 FROM event_cursors c WHERE c.name = 'webhooks' AND position < value)
			OR EXISTS (SELECT 1 FROM webhooks WHERE behind) OR EXISTS (SELECT 1 FROM jobs WHERE finished_at IS NULL))`) == 0
	})
}

func TestAWebhookGetsItsWorkspacesEventsWhileItIsOn(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		acme := s.team("acme").add(amy, "owner")
		owner := acme.in("personal")
		acme.shortenAs("before")
		r, own := acme.subscribe("link.created", "job.finished"), owner.subscribe("link.created")
		owner.shortenAs("personal")
		acme.shortenAs("one", "two")
		acme.must("PATCH /links/one", `{"title": "not asked for"}`)
		r.expect("link.created", "one", "two")
		own.expect("link.created", "personal")

		acme.must("PATCH "+r.path(), `{"enabled": false}`)
		acme.shortenAs("while-off")
		acme.must("PATCH "+r.path(), `{"enabled": true, "events": ["link.updated", "link.created", "link.updated"]}`)
		acme.must("PATCH /links/two", `{"title": "asked for"}`)
		r.expect("link.updated", "two")
		s.awaitWebhooks()
		testkit.Same(t, "further requests", r.Untaken()+own.Untaken(), 0)

		list, err := acme.Webhooks(t.Context())
		testkit.OK(t, err)
		testkit.Same(t, "the list", list, []client.Webhook{{
			ID: r.id, Workspace: "acme", URL: r.URL, Events: []string{"link.created", "link.updated"}, Format: "json",
			Enabled: true, CreatedBy: amy, CreatedAt: s.clock.Now(),
		}})
		audit := s.must("GET /audit?action=webhook", "").body
		testkit.Contains(t, audit, "webhook.create", "webhook.edit", "events: link.created, link.updated")
		testkit.Same(t, "the jobs that are listed", len(decode[client.JobPage](t, s.must("GET /jobs", ""), 200).Items), 0)
		shown := audit + fmt.Sprint(s.place.Rows(t, "SELECT subject, args FROM jobs"))
		testkit.Same(t, "whether the secret or the URL's path is shown", []bool{
			strings.Contains(shown+acme.must("GET "+r.path(), "").body, "whsec_"), strings.Contains(shown, "/hook"),
		}, []bool{false, false})

		testkit.OK(t, acme.DeleteWebhook(t.Context(), r.id))
		refused(t, acme.api(http.MethodGet, r.path(), ""), 404, "no such webhook")
		s.must("DELETE /users/"+amy+"?transfer_to="+s.heir(), "")
		testkit.Same(t, "what is left of them", []int{
			s.place.Count(t, "webhooks"), s.place.Count(t, "webhook_deliveries"),
			s.place.Count(t, "event_cursors WHERE name = 'webhooks'"),
		}, []int{0, 0, 0})
	}, webhooktest.Flag)
}

// heir makes another owner of the workspace acme, and returns their email.
func (s *server) heir() string {
	s.member(client.NewUser{Email: "heir@example.com"})
	s.must("PUT /workspaces/acme/members/heir@example.com", `{"role": "owner"}`)
	return "heir@example.com"
}

func TestWrongWebhooksAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	r := s.subscribe("link.created")
	for fields, cause := range map[string]string{
		`"events": []`:                          "events: needs at least one of link.created",
		`"events": ["link.made"]`:               `events: "link.made" is not one of link.created`,
		`"events": ["clicks"], "format": "xml"`: `format: "xml" is not one of json, discord, slack`,
	} {
		refused(t, s.api(http.MethodPost, "/webhooks", `{"url": "`+r.URL+`", `+fields+`}`), 422, cause)
		refused(t, s.api(http.MethodPatch, r.path(), `{`+fields+`}`), 422, cause)
	}
	refused(t, s.api(http.MethodPatch, r.path(), `{"url": ""}`), 422, "url: is required")
	body := `{"url": "` + r.URL + `", "events": ["link.created"]}`
	refused(t, s.api(http.MethodPost, "/webhooks?workspace=all", body), 422, "name one workspace")

	// What was allowed when the webhook was made is checked again at each connection.
	s = s.restart()
	refused(t, s.api(http.MethodPost, "/webhooks", body), 422, "--webhook-networks")
	d, err := s.TestWebhook(t.Context(), r.id)
	testkit.OK(t, err)
	testkit.Contains(t, *d.LastAttempt.Error, "not public")
	testkit.Same(t, "the test's state, and the requests", []any{d.State, r.Untaken()}, []any{"failed", 0})
}

func TestAKeyNeedsTheScopesThatReadWhatAWebhookSends(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	boards := s.subscribe("board.final")
	key := s.withKey(client.NewKey{Scopes: []string{"links:read", "links:write"}})
	links := key.subscribe("link.created")
	refused(t, key.api(http.MethodPatch, links.path(), `{"events": ["board.final"]}`), 403, "boards:read")
	refused(t, key.api(http.MethodPatch, boards.path(), `{"events": ["link.created"]}`), 403, "boards:read")
	refused(t, key.api(http.MethodGet, boards.path()+"/deliveries", ""), 403, "boards:read")
	list, err := key.Webhooks(t.Context())
	testkit.OK(t, err)
	testkit.Same(t, "the list", list, []client.Webhook{links.webhook()})

	// The log outlasts a change of the events.
	s.must("PATCH "+boards.path(), `{"events": ["board.leader_changed"]}`)
	s.must("POST /boards", `{"name": "arcade"}`)
	s.must("POST /boards/arcade/events", `{"events": [{"member": "amy", "value": 1}]}`)
	boards.Next()
	s.must("PATCH "+boards.path(), `{"events": ["link.created"]}`)
	refused(t, key.api(http.MethodGet, boards.path()+"/deliveries/1", ""), 403, "boards:read")
	refused(t, key.api(http.MethodPost, boards.path()+"/deliveries/1/resend", ""), 403, "boards:read")
}

func TestAWebhookStaysWithItsWorkspaceWhenItsMakerLeaves(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	maker := s.team("acme").add(amy, "owner")
	r := maker.subscribe("link.created")
	s.heir()
	s.must("DELETE /workspaces/acme/members/"+amy, "")
	refused(t, maker.in("personal").api(http.MethodGet, r.path()+"/deliveries", ""), 404, "no such webhook")
	s.in("acme").shortenAs("one")
	r.expect("link.created", "one")
}

func TestWebhooksAndTestsAreBounded(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	owner := s.member(client.NewUser{Email: amy})
	r := owner.subscribe("link.created")
	body := `{"url": "` + r.URL + `", "events": ["link.created"]}`
	create := func(query string) map[int]int {
		return testkit.Race(webhook.MaxPerWorkspace+1, func(int) int { return owner.statusOf("POST /webhooks"+query, body) })
	}
	testkit.Same(t, "the statuses", create(""), map[int]int{201: webhook.MaxPerWorkspace - 1, 422: 2})
	for i := 1; i < webhook.MaxPerCreator/webhook.MaxPerWorkspace; i++ {
		s.team(fmt.Sprint("team", i)).give(amy, "owner")
		testkit.Same(t, "the statuses", create(fmt.Sprint("?workspace=team", i))[201], webhook.MaxPerWorkspace)
	}
	s.team("last").give(amy, "owner")
	refused(t, owner.api(http.MethodPost, "/webhooks?workspace=last", body), 422, "100 webhooks in all workspaces")
	s.must("DELETE /workspaces/team1", "")
	owner.must("POST /webhooks?workspace=last", body)

	testkit.Same(t, "the statuses of tests",
		testkit.Race(31, func(int) int { return owner.statusOf("POST "+r.path()+"/test", "") }), map[int]int{200: 30, 429: 1})
}

func TestALockedUsersWebhooksStop(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	owner := s.member(client.NewUser{Email: amy})
	owner.shortenAs("one", "two")
	r := owner.subscribe("link.updated")
	s.must("PATCH /users/"+amy, `{"locked": true}`)
	s.must("PATCH /links/one", `{"title": "while locked"}`)
	s.awaitWebhooks()
	s.must("PATCH /users/"+amy, `{"locked": false}`)
	s.must("PATCH /links/two", `{"title": "afterwards"}`)
	r.expect("link.updated", "two")
}
