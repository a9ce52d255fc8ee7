package e2e

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// release1 returns a command of release 1's own program, which sees none of the tests' variables.
func release1(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(filepath.Join(enginetest.Release1(t), "shortlist"), args...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, t.Output()
	return cmd
}

// startRelease1 starts a server of release 1. It runs on the machine's clock.
func startRelease1(t *testing.T, place enginetest.Place) *server {
	t.Helper()
	cmd := release1(t, append([]string{"serve", "--log-level=warn"}, serverFlags(place)...)...)
	out, err := cmd.StdoutPipe()
	testkit.OK(t, err)
	testkit.OK(t, cmd.Start())
	s := &server{t: t, key: adminKey, place: place, clock: testkit.NewClock()}
	transport := &http.Transport{}
	s.stop = sync.OnceFunc(func() {
		transport.CloseIdleConnections()
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it has ended already.
		if err := cmd.Wait(); err != nil {
			t.Errorf("release 1 ended with %v", err)
		}
	})
	t.Cleanup(s.stop)
	greeting, err := bufio.NewReader(out).ReadString('\n')
	testkit.OK(t, err)
	s.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(greeting)
	s.Client = client.New(s.url, adminKey)
	s.HTTP.Transport = transport
	return s
}

// The released data folder has days of history, which a server on the machine's clock cannot make in a test. Release 1
// copies it to the other engines itself, so they are in that release's format too.
func TestReleasedDataOpensWholeOnOtherEngines(t *testing.T) {
	t.Parallel()
	path := filepath.Join(releasedStores, "1")
	for name, newPlace := range map[string]func(*testing.T) enginetest.Place{
		"postgres": enginetest.Postgres, "cassandra": enginetest.Cassandra,
	} {
		t.Run(name, func(t *testing.T) {
			place, data := newPlace(t), t.TempDir()
			testkit.OK(t, os.CopyFS(data, os.DirFS(filepath.Join(path, "data"))))
			testkit.OK(t, release1(t, "migrate", "--data="+data, "--database="+place.Database).Run())
			if place.Cassandra != "" {
				testkit.OK(t, release1(t, "migrate", "--database="+place.Database, "--cassandra="+place.Cassandra).Run())
			}
			checkStore(t, path, place)
		})
	}
}

func TestAnUpgradeGoesOnWhereRelease1Stopped(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, checkUpgrade)
	t.Run("cassandra", func(t *testing.T) { checkUpgrade(t, enginetest.Cassandra(t)) })
}

func checkUpgrade(t *testing.T, place enginetest.Place) {
	old := startRelease1(t, place)
	old.must("POST /users", `{"email": "`+amy+`", "role": "admin"}`)
	old.must("POST /users", `{"email": "`+zed+`", "password": "`+password+`"}`)
	key, cookie := old.withKey(client.NewKey{User: zed, Quota: creates(2)}).key, old.signIn(zed)
	old.must("POST /blocklist", `{"domains": ["bad.example"]}`)
	old.must("POST /boards", `{"name": "b"}`)
	for _, fields := range []string{
		`"alias": "Seen", "title": "Frühling", "tags": ["print"]`, `"alias": "twice", "max_clicks": 2`, `"alias": "gone"`,
	} {
		old.must("POST /links", `{"url": "`+example+`", `+fields+`}`)
	}
	old.must("DELETE /links/gone", "")
	old.visit("/twice", "User-Agent", person)
	old.stats("twice", 1, client.StatsQuery{})

	const withoutCodes = "url,title,tags,max_clicks,expires_at,allow_users\n" +
		"example.com/plain,,,,,\nexample.com/once,Amy,a|b,1,2099-01-01," + zed + "\n"
	imported := old.importing("", withoutCodes)

	// The new server must recognise each of these as a repeat.
	repeatable := func(s *server) (answers []any) {
		for _, r := range []reply{
			s.as(key).api("POST", "/links", `{"url": "example.com/one"}`, "Idempotency-Key", "one"),
			s.api("POST", "/links/batch", `{"links": [{"url": "example.com/many"}]}`, "Idempotency-Key", "many"),
			s.api("POST", "/boards/b/events?wait=true", `{"events": [{"member": "amy", "value": 5}]}`,
				"Idempotency-Key", "score"),
		} {
			testkit.Same(t, "the class of the status of "+r.body, r.status/100, 2)
			answers = append(answers, decode[any](t, r, r.status))
		}
		return answers
	}
	firstAnswers, kept := repeatable(old), map[string]any{}
	for _, path := range []string{
		"/links/twice", "/links?user=" + zed, "/boards", "/boards/b/top", "/audit", "/blocklist",
	} {
		kept[path] = decode[any](t, old.must("GET "+path, ""), 200)
	}
	old.visit("/seen", "User-Agent", person) // The stop leaves this click in the ledger, to be counted later.
	old.stop()
	uncounted := place.Count(t, "ledger_followers NATURAL JOIN ledger_streams WHERE stream = 'clicks' AND finished < head")

	old.clock.Set(time.Now())
	s := old.restart()
	checkSubset(t, "the repeats", repeatable(s), firstAnswers)
	for path, want := range kept {
		checkSubset(t, path, decode[any](t, s.must("GET "+path, ""), 200), want)
	}
	again := s.importing("", withoutCodes)
	testkit.Same(t, "a second run of the import", []any{counts(again), again.Links},
		[]any{[3]int{0, 2, 0}, imported.Links})
	s.stats("Seen", 1, client.StatsQuery{})
	s.awaitClicks("", uncounted)
	leadsTo(t, s.visit("/SEEN"), example)
	testkit.Contains(t, s.must("GET /links?tag=print", "").body, "Frühling")
	if place.Cassandra == "" {
		testkit.Contains(t, s.must("GET /links?q=hling", "").body, "Frühling")
	}
	testkit.Same(t, "the session holds", s.signedIn(cookie), true)
	visits := []int{s.visit("/twice", "User-Agent", person).status, s.visit("/twice", "User-Agent", person).status}
	testkit.Same(t, "the rest of max_clicks", visits, []int{302, 410})
	refused(t, s.as(key).api("POST", "/links", `{"url": "example.com", "alias": "gone"}`), 409, "was removed")
	refused(t, s.api("POST", "/links", `{"url": "bad.example"}`), 422, "bad.example")
	testkit.Same(t, "the rest of the quota", []int{s.as(key).create().status, s.as(key).create().status}, []int{201, 429})
	s.must("PATCH /links/seen", `{"url": "example.org"}`)
	leadsTo(t, s.visit("/seen"), "https://example.org")
	s.score(client.BoardRef{Name: "b"}, points("amy", 2))
	testkit.Same(t, "the score", s.top(client.BoardRef{Name: "b"}).Items[0].Score, 7)
}

func TestAnUpgradedDataFolderCanBeMigratedAtOnce(t *testing.T) {
	t.Parallel()
	source, target := enginetest.SQLite(t), enginetest.Postgres(t)
	post := func(s *server) {
		const events = `{"events": [{"member": "amy", "value": 5}]}`
		testkit.Same(t, "a post", s.api("POST", "/boards/b/events?wait=true", events, "Idempotency-Key", "k").status/100, 2)
	}
	old := startRelease1(t, source)
	old.must("POST /boards", `{"name": "b"}`)
	post(old)
	old.must("POST /links", `{"url": "`+example+`", "alias": "seen"}`)
	old.visit("/seen", "User-Agent", person)
	old.stop()
	old.clock.Set(time.Now())
	old.restart().stop()

	_, err := app.Migrate(t.Context(), source.Data, target.Database, func(string, int64, int64) {})
	testkit.OK(t, err)
	s := startAt(t, old.clock, target)
	post(s)
	testkit.Contains(t, s.must("GET /boards/b/top", "").body, `"score":5`)
}
