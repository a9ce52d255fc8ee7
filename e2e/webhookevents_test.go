package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link/moderation"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/webhook/webhooktest"
)

// nextLink checks that the next request is of a type, and has a link with a code and a state.
func nextLink(t *testing.T, r *receiver, wantType, code, state string) client.Link {
	t.Helper()
	l := nextData[client.Link](t, r, wantType)
	testkit.Same(t, "the link of "+wantType, []string{l.ShortURL, l.State}, []string{"https://sho.rt/" + code, state})
	return l
}

func TestWebhooksFollowALinkThroughItsLife(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		types := []string{"link.created", "link.updated", "link.deleted"}
		r, team := s.subscribe(types...), s.in(s.team("ads").slug).subscribe(types...)
		s.shorten(client.NewLink{URL: example, Alias: "spring", Tags: []string{"sale"}, Password: "secret"})
		testkit.Same(t, "the data", nextLink(t, r, "link.created", "spring", "active"),
			decode[client.Link](t, s.must("GET /links/spring", ""), 200))
		s.must("DELETE /links/spring", "")
		binned := nextLink(t, r, "link.deleted", "spring", "deleted")
		testkit.Same(t, "in the bin", []any{binned.URL, binned.Deletion.ErasesAt.IsZero()}, []any{example, false})
		s.must("POST /links/spring/restore", "")
		nextLink(t, r, "link.updated", "spring", "active")

		const gone = `{"code":"spring","domain":"sho.rt","short_url":"https://sho.rt/spring","state":"deleted"}`
		s.must("PATCH /links/spring", `{"workspace": "ads", "title": "Theirs now"}`)
		testkit.Same(t, "moved away", string(nextData[json.RawMessage](t, r, "link.deleted")), gone)
		testkit.Same(t, "moved here", nextLink(t, team, "link.updated", "spring", "active").Workspace, "ads")
		s.must("DELETE /links/spring?erase=true", "")
		testkit.Same(t, "erased", string(nextData[json.RawMessage](t, team, "link.deleted")), gone)
	}, webhooktest.Flag)
}

func TestALinkThatIsGoneBeforeItsEventsAreQueuedIsSentAsItsAddress(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	r := s.subscribe("link.created", "link.exhausted", "link.deleted")
	s.team("ads")
	// The shared cursor cannot move back, so a webhook that is ahead of it has no turn.
	s.place.Exec(t, "UPDATE webhooks SET version = version + 1, behind = TRUE, position = 1000")
	s.shorten(client.NewLink{URL: example, Alias: "erased", MaxClicks: client.Set[int64](2)})
	for range 2 {
		leadsTo(t, s.visit("/erased", "User-Agent", person), example)
	}
	s.must("DELETE /links/erased?erase=true", "")
	s.shortenAs("moved")
	s.must("PATCH /links/moved", `{"workspace": "ads"}`)
	s.place.Exec(t, "UPDATE webhooks SET version = version + 1, position = 0")
	for _, want := range [][2]string{
		{"link.created", "erased"},
		{"link.exhausted", "erased"},
		{"link.deleted", "erased"},
		{"link.created", "moved"},
		{"link.deleted", "moved"},
	} {
		testkit.Same(t, "the destination", nextLink(t, r, want[0], want[1], "deleted").URL, "")
	}
}

func TestWebhooksHearOfTheLastVisitAndOfReports(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		r := s.subscribe("link.exhausted", "link.reported", "link.deleted")
		s.shorten(client.NewLink{URL: example, Alias: "few", MaxClicks: client.Set[int64](5)})
		visits := testkit.Race(8, func(int) int { return s.visit("/few", "User-Agent", person).status })
		testkit.Same(t, "the visits", visits, map[int]int{http.StatusFound: 5, http.StatusGone: 3})
		testkit.Same(t, "left", *nextLink(t, r, "link.exhausted", "few", "exhausted").ClicksLeft, 0)

		for range moderation.MaxReportsPerLink + 1 {
			s.clock.Advance(time.Hour) // for the limit on one address
			s.submit("/-/report", []string{"link", "few", "reason", "I am Zed, and this is spam"})
		}
		for range moderation.MaxReportsPerLink {
			report := r.Next()
			testkit.Same(t, "the type, and whether it has the reason",
				[]any{report.Type, strings.Contains(string(report.Body), "I am Zed")}, []any{"link.reported", false})
		}
		s.must("DELETE /links/few", "")
		nextLink(t, r, "link.deleted", "few", "deleted") // so nothing came of the report that was not stored
	}, webhooktest.Flag)
}

func TestWebhooksHearOfExpiringLinksWithoutAMailServer(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "soon", ExpiresIn: "3d"})
		s.shorten(client.NewLink{URL: example, Alias: "later", ExpiresIn: "180h"})
		s.member(client.NewUser{Email: zed}).shorten(client.NewLink{URL: example, ExpiresIn: "2d"})
		r := s.subscribe("link.expiring")
		nextLink(t, r, "link.expiring", "soon", "active")
		s.clock.Advance(duration.Day)
		nextLink(t, r, "link.expiring", "later", "active")
		testkit.Same(t, "the events", s.place.Count(t, "events WHERE type = 'link.expiring'"), 2)
	}, webhooktest.Flag)
}

func TestWebhooksHearOfClicksAndConversions(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		s.shorten(client.NewLink{URL: example, Alias: "shop", TrackConversions: true})
		s.member(client.NewUser{Email: zed}).shorten(client.NewLink{URL: example, Alias: "others"})
		clicks, conversions := s.subscribe("clicks"), s.subscribe("conversion.created")
		s.visit("/others")
		s.visit("/shop")
		visit := s.visit("/shop", "User-Agent", person, "Referer", "https://news.example/today")
		var got []client.Click
		for len(got) < 2 {
			got = append(got, nextData[client.ClickBatch](t, clicks, "clicks").Items...)
		}
		testkit.Same(t, "the clicks", got, decode[client.ClickPage](t, s.must("GET /clicks", ""), 200).Items)

		destination, err := url.Parse(visit.header.Get("Location"))
		testkit.OK(t, err)
		for _, id := range []string{"order-1", "order-1", "order-2"} {
			_, err := s.PostConversion(t.Context(), client.NewConversion{
				ClickID: destination.Query().Get("sl_id"), ID: id, Event: "purchase", Amount: 4990, Currency: "eur",
			})
			testkit.OK(t, err)
		}
		c := got[slices.IndexFunc(got, func(c client.Click) bool { return !c.Bot })]
		for _, id := range []string{"order-1", "order-2"} {
			testkit.Same(t, id, nextData[client.CountedConversion](t, conversions, "conversion.created"),
				client.CountedConversion{
					ID: id, Event: "purchase", Amount: 4990, Currency: "EUR",
					Code: "shop", Domain: "sho.rt", ShortURL: "https://sho.rt/shop", Click: client.ClickSource{
						At: c.At, Country: c.Country, Referrer: "news.example", Browser: c.Browser, System: c.System, Device: c.Device,
					},
				})
		}
	}, webhooktest.Flag)
}

func TestWebhooksHearOfLeadersAndWinners(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		var s *server
		if place.Database == "" {
			s = start(t, place, webhooktest.Flag)
		} else { // The node that announces has served no request for the board.
			s = start(t, place, webhooktest.Flag, "--roles=api")
			s.join(webhooktest.Flag, "--roles=worker")
		}
		r := s.subscribe("board.leader_changed", "board.final")
		s.must("POST /boards", `{"name": "daily", "period": "day"}`)
		s.must("POST /boards/daily/events", `{"events": [{"member": "amy", "value": 1}]}`)
		first := nextData[client.LeaderChange](t, r, "board.leader_changed")
		testkit.Same(t, "the first", []any{first.Leader.Member, first.FormerLeader == nil}, []any{"amy", true})
		s.must("POST /boards/daily/events", `{"events": [{"member": "bob", "value": 2}]}`)
		second := nextData[client.LeaderChange](t, r, "board.leader_changed")
		testkit.Same(t, "the second", []any{second.Board, second.Leader.Member, *second.FormerLeader, second.Total},
			[]any{"daily", "bob", "amy", int64(2)})

		s.clock.Advance(duration.Day) // and nobody reads the board
		final := nextData[client.FinalRanking](t, r, "board.final")
		testkit.Same(t, "the winners", final, client.FinalRanking{
			Board: "daily", Top: decode[client.Top](t, s.must("GET /boards/daily/top?period=previous", ""), 200),
		})
		testkit.Same(t, "final, and its members", []any{final.Final, len(final.Items)}, []any{true, 2})
	})
}

func TestABoardMovesOnlyAfterItsWinnersAreAnnounced(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	r := s.subscribe("board.final")
	s.team("ads")
	s.must("POST /boards", `{"name": "daily", "period": "day"}`)
	s.must("POST /boards/daily/events", `{"events": [{"member": "amy", "value": 1}]}`)
	s.clock.Advance(duration.Day)
	testkit.Eventually(t, "it has moved", func() bool {
		return s.api(http.MethodPatch, "/boards/daily", `{"workspace": "ads"}`).status == http.StatusOK
	})
	testkit.Same(t, "the winner", nextData[client.FinalRanking](t, r, "board.final").Items[0].Member, "amy")
}

func TestAWorkspacesWebhookHearsOfItsJobs(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	owner := s.team("ads").add(amy, "owner")
	r := owner.subscribe("job.finished")
	done := owner.awaitJob(owner.startImport("&workspace=ads", "example.com").ID, "done")
	testkit.Same(t, "the job", nextData[client.Job](t, r, "job.finished"), done)
}

func TestLargeLinksAllReachAWebhook(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	rules := slices.Repeat([]client.Rule{{URL: example + strings.Repeat("a", 32_000), Countries: []string{"DE"}}}, 4)
	var made, sent []string
	for i := range 35 { // more than one turn takes
		made = append(made, s.shorten(client.NewLink{URL: example, Alias: fmt.Sprint("big", 10+i), Rules: rules}).Code)
	}
	s.shorten(client.NewLink{URL: example, Alias: "small"})
	r := s.subscribe("link.updated", "link.deleted")
	s.changeLinks(client.BulkChange{Action: "add_tag", Tag: "all", All: true})
	s.must("DELETE /links/small", "")
	for range len(made) + 1 {
		sent = append(sent, nextData[client.Link](t, r, "link.updated").Code)
	}
	testkit.Same(t, "sent", slices.Sorted(slices.Values(sent)), append(made, "small"))
	nextLink(t, r, "link.deleted", "small", "deleted")
}

func TestAChatGetsAMessageThatMentionsNobody(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t), webhooktest.Flag)
	r := s.subscribe("link.created")
	s.must("PATCH "+r.path(), `{"format": "slack"}`)
	s.shorten(client.NewLink{URL: example, Alias: "sale", Title: "<!channel>"})
	testkit.Contains(t, string(r.Next().Body), `Title: \u0026lt;!channel\u0026gt;`, `"mrkdwn":false`)
	s.must("PATCH "+r.path(), `{"format": "discord"}`)
	s.must("POST "+r.path()+"/test", "")
	testkit.Contains(t, string(r.Next().Body), `"allowed_mentions":{"parse":[]}`, `"content":"This is a test`)
}
