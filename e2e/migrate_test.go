package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func folderSums(t *testing.T, dir string) map[string][sha256.Size]byte {
	entries, err := os.ReadDir(dir)
	testkit.OK(t, err)
	sums := map[string][sha256.Size]byte{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		testkit.OK(t, err)
		sums[entry.Name()] = sha256.Sum256(data)
	}
	return sums
}

func TestMigratingChangesNothing(t *testing.T) {
	t.Parallel()
	source, target := enginetest.SQLite(t), enginetest.Postgres(t)
	config := configure(t, source)
	config.Sample = true
	s := startWith(t, testkit.NewClock(), source, config).restart()
	for range 6 { // more than one transaction's worth
		s.must("POST /links/batch", `{"links": [`+strings.Repeat(`{"url": "example.com/ü"}, `, 999)+
			`{"url": "example.com"}]}`)
	}
	s.must("DELETE /boards/arcade/members/a%00b?ban=true", "")
	s.must("DELETE /links/survey", "")
	v := s.viewer(amy, "member")
	invitation := s.useTeamFeatures()
	everything := func(s *server) (answers []string) {
		for _, path := range []string{
			"/links?sort=clicks", "/links?q=docs", "/stats", "/links/app/stats", "/links/docs/history", "/trending",
			"/boards/arcade/top?period=previous", "/boards/time-trial/top",
			"/links?state=deleted", "/tags",
			"/boards/arcade/bans", "/users", "/audit", "/blocklist", "/reports",
			"/workspaces/movers/members", "/workspaces/movers/groups", "/tags?workspace=movers", "/links/edited/history",
			"/links?workspace=movers&state=deleted",
		} {
			answers = append(answers, s.must("GET "+path, "").body)
		}
		return answers
	}
	migrate := func(stopAt int64) (first int64, err error) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err = app.Migrate(ctx, source.Data, target.Database, func(_ string, done, _ int64) {
			if done > stopAt {
				interrupt()
			}
		})
		return int64(target.Count(t, "links")), err
	}
	_, err := app.Migrate(t.Context(), source.Data, target.Database, nil)
	testkit.Contains(t, fmt.Sprint(err), "another server is using the data folder")
	s.stop()

	// It is cut short, and then the source is used again.
	copied, err := migrate(5000)
	_, openErr := target.TryOpen(t)
	testkit.Same(t, "cut short", []any{copied, err != nil}, []any{int64(5000), true})
	testkit.Contains(t, fmt.Sprint(openErr), "half of a migration")
	s = s.restart()
	s.must("PATCH /links/docs", `{"title": "Changed since"}`)
	testkit.Eventually(t, "all clicks are counted", func() bool {
		return source.Count(t, "ledger_followers NATURAL JOIN ledger_streams WHERE finished < head") == 0
	})
	want := everything(s)
	s.stop()
	sums := folderSums(t, source.Data)

	_, _ = migrate(5000)
	target.Exec(t, "UPDATE links SET title = 'damaged' WHERE code = 'docs'")
	_, err = migrate(1 << 40) // which goes on from there, and so meets the damage
	testkit.Contains(t, fmt.Sprint(err), "comparing links: row 1 differs")
	target.Exec(t, "UPDATE links SET title = 'Changed since' WHERE code = 'docs'")
	for range 2 {
		_, err = migrate(1 << 40)
		testkit.OK(t, err)
	}
	testkit.Same(t, "the source", folderSums(t, source.Data), sums)

	moved := startAt(t, s.clock, target)
	testkit.Same(t, "every answer", everything(moved), want)
	testkit.Same(t, "a sign-in and a key", []any{moved.signedIn(v.cookie), moved.as(v.key).create().status},
		[]any{true, 201})
	moved.shorten(client.NewLink{URL: example})
	testkit.Same(t, "an invitation", moved.accept(invitation), 303)

	other := start(t, enginetest.SQLite(t))
	other.stop()
	_, err = app.Migrate(t.Context(), other.place.Data, target.Database, nil)
	testkit.Contains(t, fmt.Sprint(err), "holds another store already")
}

func TestATrialCopyLeavesNothingBehindForTheRealOne(t *testing.T) {
	t.Parallel()
	redis := []string{"--redis=" + enginetest.Redis(t), "--rank-redis=" + enginetest.RankRedis(t)}
	source := start(t, enginetest.SQLite(t), redis...)
	source.must("POST /boards", `{"name": "b"}`)
	source.stop()
	for _, member := range []string{"trial", "real"} {
		target := enginetest.Postgres(t)
		_, err := app.Migrate(t.Context(), source.place.Data, target.Database, func(string, int64, int64) {})
		testkit.OK(t, err)
		s := startAt(t, source.clock, target, redis...)
		testkit.Same(t, "a link that only the other has", s.visit("/x").status, 404)
		s.shorten(client.NewLink{URL: example, Alias: "x"})
		s.must("POST /boards/b/events?wait=true", `{"events": [{"member": "`+member+`", "value": 1}]}`)
		testkit.Contains(t, s.must("GET /boards/b/top", "").body, member)
		s.stop()
	}
}
