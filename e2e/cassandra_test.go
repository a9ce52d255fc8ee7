package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestWhatCannotBeListedAtScaleIsRefusedAndHidden(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		v := s.viewer(amy, "member")
		v.shorten(client.NewLink{URL: example, Alias: "found", Tags: []string{"t"}})
		page := v.see("/-/?tag=t").body
		testkit.Contains(t, page, "/-/links/found", `name="tag"`)
		for field, query := range map[string]string{"q": "q=found", "state": "state=active", "sort": "sort=clicks"} {
			testkit.Same(t, "the field "+field, strings.Contains(page, `name="`+field+`"`), s.canSearch())
			if !s.canSearch() {
				refused(t, v.api(http.MethodGet, "/links?"+query, ""), 501, field+": is not available")
				testkit.Contains(t, v.see("/-/?"+query).body, "not available on this server")
			}
		}
	})
}

func TestMigratingLinksChangesNothing(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	target := enginetest.Cassandra(t)
	source := enginetest.Place{Database: target.Database}
	config := configure(t, source)
	config.Sample = true
	s := startWith(t, testkit.NewClock(), source, config).restart()
	for range 3 { // more than one chunk
		s.must("POST /links/batch", `{"links": [`+strings.Repeat(`{"url": "example.com/ü", "tags": ["Ü"]}, `, 999)+
			`{"url": "example.com"}]}`)
	}
	s.must("POST /links/batch",
		`{"links": [{"url": "example.com", "alias": "Gone"}, {"url": "example.com", "alias": "twice", "max_clicks": 2}]}`)
	s.must("DELETE /links/gone", "")
	s.visit("/twice", "User-Agent", person)
	everything := func(s *server) (answers []string) {
		for _, path := range []string{
			"/links?limit=1000", "/links?tag=%C3%BC", "/links/docs", "/links/twice", "/stats", "/links/app/stats", "/trending",
			"/links?state=deleted", "/tags",
		} {
			answers = append(answers, s.must("GET "+path, "").body)
		}
		return answers
	}
	migrate := func(stopAt int64) (first int64, err error) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err = app.MigrateLinks(ctx, target.Database, target.Cassandra, slog.New(slog.DiscardHandler),
			func(_ string, done, _ int64) {
				if first == 0 {
					first = done
				}
				if done > stopAt {
					interrupt()
				}
			})
		return first, err
	}
	refusal := func(place enginetest.Place) string {
		_, err := app.Open(t.Context(), configure(t, place), slog.New(slog.DiscardHandler))
		return fmt.Sprint(err)
	}
	s.stop()
	testkit.Contains(t, refusal(target), "run shortlist migrate")

	// It is cut short, and then the source is used again.
	_, err := migrate(2000)
	testkit.Contains(t, fmt.Sprint(err, refusal(target)), "canceled", "run shortlist migrate")
	s = s.restart()
	s.must("PATCH /links/docs", `{"title": "Changed since"}`)
	testkit.Eventually(t, "all clicks are counted", func() bool {
		return source.Count(t, "ledger_followers NATURAL JOIN ledger_streams WHERE finished < head") == 0
	})
	want := everything(s)
	s.stop()

	_, _ = migrate(2000)
	target.CQL(t, "UPDATE slots SET links = {'stray': '{}'} WHERE domain = '' AND folded = 'stray'")
	first, err := migrate(1 << 40)
	testkit.Same(t, "it goes on from there", first > 2000, true)
	testkit.Contains(t, fmt.Sprint(err, refusal(target)), "the table slots differs", "run shortlist migrate")
	target.CQL(t, "DELETE FROM slots WHERE domain = '' AND folded = 'stray'")
	_, err = migrate(1 << 40)
	testkit.OK(t, err)

	moved := startAt(t, s.clock, target)
	testkit.Same(t, "every answer", everything(moved), want)
	testkit.Same(t, "a limit, and a removed alias", []int{
		moved.visit("/twice", "User-Agent", person).status, moved.visit("/twice", "User-Agent", person).status,
		moved.member(client.NewUser{Email: amy}).api(http.MethodPost, "/links",
			`{"url": "example.com", "alias": "GONE"}`).status,
	}, []int{302, 410, 409})
	moved.must("PATCH /links/docs", `{"url": "`+example+`"}`)
	leadsTo(t, moved.visit("/docs"), example)
	moved.stats("twice", 2, client.StatsQuery{})

	_, err = migrate(1 << 40)
	testkit.Contains(t, fmt.Sprint(err, refusal(source)), "there already", "name their keyspace with --cassandra")
}

func TestAHandOverShutsOutWhatWasBeforeIt(t *testing.T) {
	t.Parallel()
	target, trial := enginetest.Cassandra(t), enginetest.Cassandra(t)
	trial.Database = target.Database
	forgotten := start(t, enginetest.Place{Database: target.Database})
	forgotten.shorten(client.NewLink{URL: example, Alias: "old"})
	for _, place := range []enginetest.Place{trial, target} {
		_, err := app.MigrateLinks(t.Context(), place.Database, place.Cassandra, slog.New(slog.DiscardHandler),
			func(string, int64, int64) {})
		testkit.OK(t, err)
	}
	leadsTo(t, start(t, target).visit("/old"), example)

	_, err := app.Open(t.Context(), configure(t, trial), slog.New(slog.DiscardHandler))
	testkit.Contains(t, fmt.Sprint(err), "at most an old copy")
	testkit.Same(t, "a create on a node that was left running",
		forgotten.api(http.MethodPost, "/links", `{"url": "example.com"}`).status/100, 5)
}
