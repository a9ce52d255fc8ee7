package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

var release = flag.String("release", "", "write a data folder of this name to released/stores")

const releasedStores = "../released/stores"

// releasedStore is what a release recorded about the data folder that it wrote: the time, credentials and answers.
type releasedStore struct {
	Now         time.Time
	Key, Cookie string         // of a member
	Answers     map[string]any // by the path of a GET
}

func TestReleasedDataOpensWhole(t *testing.T) {
	t.Parallel()
	if *release != "" {
		writeReleasedStore(t, filepath.Join(releasedStores, *release))
	}
	folders, err := os.ReadDir(releasedStores)
	testkit.OK(t, err)
	for _, folder := range folders {
		path := filepath.Join(releasedStores, folder.Name())
		open := func(t *testing.T) enginetest.Place {
			place := enginetest.SQLite(t)
			testkit.OK(t, os.CopyFS(place.Data, os.DirFS(filepath.Join(path, "data"))))
			return place
		}
		t.Run(folder.Name(), func(t *testing.T) { checkStore(t, path, open(t)) })
		t.Run(folder.Name()+"/backup", func(t *testing.T) {
			place := enginetest.SQLite(t)
			testkit.OK(t, app.Restore(t.Context(), filepath.Join(path, "backup"), place.Data))
			checkStore(t, path, place)
		})
	}
}

func TestAnInvitationFromRelease1StillWorks(t *testing.T) {
	t.Parallel()
	place := enginetest.SQLite(t)
	testkit.OK(t, os.CopyFS(place.Data, os.DirFS(filepath.Join(releasedStores, "1", "data"))))
	// The token of the stored invitation was not recorded, so it gets a known one.
	place.Exec(t, fmt.Sprintf(`UPDATE users SET reset_hash = x'%x' WHERE reset_hash IS NOT NULL`,
		sha256.Sum256([]byte("known"))))
	s := start(t, place)
	testkit.Same(t, "two uses", []int{s.setPasswordBy("known").status, s.setPasswordBy("known").status}, []int{303, 404})
}

func checkStore(t *testing.T, path string, place enginetest.Place) {
	text, err := os.ReadFile(filepath.Join(path, "answers.json"))
	testkit.OK(t, err)
	var kept releasedStore
	testkit.OK(t, json.Unmarshal(text, &kept))
	clock := testkit.NewClock()
	clock.Set(kept.Now)
	s := startAt(t, clock, place, "--domains=b.example")
	testkit.Eventually(t, "the large board has loaded", func() bool {
		return s.api("GET", "/boards/big/top", "").status != http.StatusServiceUnavailable
	})
	for request, want := range kept.Answers {
		if place.Cassandra != "" && (strings.Contains(request, "?q=") || strings.Contains(request, "?sort=")) {
			continue // No release can search or sort links on Cassandra.
		}
		checkSubset(t, request, decode[any](t, s.must("GET "+request, ""), 200), want)
	}

	leadsTo(t, s.visit("/SALE", "Host", "b.example"), example+"/b")
	leadsTo(t, s.visit("/plan", "Cookie", kept.Cookie), example)
	sessions, err := s.Sessions(t.Context(), zed)
	testkit.OK(t, err)
	testkit.Same(t, "the session's age", []any{len(sessions), sessions[0].ExpiresAt.Sub(sessions[0].CreatedAt).Hours()},
		[]any{1, 30 * 24.0})
	testkit.Contains(t, s.visit("/-/sign-ins", "Cookie", kept.Cookie).body, "This browser", "with the password")
	testkit.Same(t, "a password, a limit and an expiry",
		[]int{
			s.submit("/secret", []string{"password", password}).status, s.visit("/once").status, s.visit("/brief").status,
		}, []int{303, 410, 410})
	testkit.Same(t, "a user's password and key", []any{s.signedIn(s.signIn(zed)), s.as(kept.Key).create().status},
		[]any{true, 201})
	refused(t, s.as(kept.Key).api("POST", "/links", `{"url": "example.com", "alias": "gone"}`), 409, "was removed")
	testkit.Same(t, "the bin, and the tags", []any{len(s.bin()), s.tags()}, []any{0, []string{"print 1", "é 1"}})
	verified := decode[client.Verdict](t, s.must("POST /boards/big/verify", ""), 200)
	testkit.Same(t, "the board", fmt.Sprint(verified.Checked, verified.Mismatches), "4000 0")
}

// checkSubset checks that decoded JSON equals want, except that its objects may have more fields.
func checkSubset(t *testing.T, where string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name := range want {
			checkSubset(t, where+" "+name, fields[name], want[name])
		}
	case []any:
		items, _ := got.([]any)
		testkit.Same(t, where+": the length", len(items), len(want))
		for i := range want {
			checkSubset(t, fmt.Sprint(where, " ", i), items[i], want[i])
		}
	default:
		testkit.Same(t, where, got, want)
	}
}

// writeReleasedStore writes a data folder with something of everything that is stored.
func writeReleasedStore(t *testing.T, path string) {
	s := start(t, enginetest.SQLite(t), "--domains=b.example")
	kept := releasedStore{Answers: map[string]any{}}
	s.must("POST /users", `{"email": "`+amy+`", "role": "admin"}`)
	s.must("POST /users", `{"email": "`+zed+`", "password": "`+password+`", "groups": ["design"]}`)
	kept.Key = s.withKey(client.NewKey{User: zed, Scopes: []string{"links:write"}, Quota: creates(10)}).key
	kept.Cookie = s.signIn(zed)
	testkit.Same(t, "a member's link", s.as(kept.Key).create().status, 201)
	for _, fields := range []string{
		`"title": "Frühling 春", "tags": ["print", "é"], "expires_at": null`,
		`"long_code": true, "redirect_status": 308, "forward_query": true`,
		`"alias": "plan", "allow": {"groups": ["design"]}`, `"alias": "secret", "password": "` + password + `"`,
		`"alias": "once", "max_clicks": 1`,
		`"alias": "brief", "expires_in": "1h"`, `"alias": "later", "starts_at": "2031-01-01T00:00:00Z"`, `"alias": "gone"`,
		`"alias": "off", "disabled": true`,
		`"alias": "seen", "rules": [{"url": "example.com/de", "countries": ["DE"], "percent": 50}]`,
	} {
		s.must("POST /links", `{"url": "`+example+`", `+fields+`}`)
	}
	s.shorten(client.NewLink{URL: example + "/b", Alias: "sale", Domain: "b.example"})
	s.importing("", "code,url,clicks\nAbc,example.com/1,7\naBC,example.com/2,0\n")
	s.must("DELETE /links/gone", "")
	s.must("POST /blocklist", `{"domains": ["bad.example"]}`)
	s.submit("/-/report", []string{"link", "off", "reason", "spam"})
	s.visit("/once", "User-Agent", person)

	daily, big := s.board(client.NewBoard{
		Name: "daily", Operator: "best", Period: "day", Zone: "Europe/Berlin",
	}), s.board(client.NewBoard{Name: "big"})
	for batch := range 4 { // enough for a snapshot
		var events []client.Event
		for i := range 1000 {
			events = append(events, points(fmt.Sprint("member-", batch, "-", i), int64(i%700-100)))
		}
		s.score(big, events...)
	}
	testkit.Eventually(t, "there is a snapshot", func() bool {
		return !strings.Contains(s.metrics(), "board_snapshots_total 0")
	})
	s.score(big, points("member-0-0", 1000))
	for day := range 3 {
		s.clock.Advance(24 * time.Hour)
		s.score(daily, points("zed", 10), points("amy", 10), points("cheat", 99), points("春", int64(day)))
		s.visit("/seen", "User-Agent", person, "Referer", "https://news.example/", "X-Forwarded-For", "8.8.8.8")
		s.visit("/seen", "User-Agent", "Googlebot/2.1")
		testkit.Eventually(t, "the clicks show", func() bool {
			return strings.Contains(s.must("GET /links/seen", "").body, fmt.Sprintf(`"bots":%d`, day+1))
		})
	}
	s.must("DELETE /boards/daily/members/cheat?ban=true", "")

	s = s.restart("--domains=b.example")
	for _, request := range []string{
		"/links", "/links?q=fr%C3%BChling", "/links?tag=print", "/links?sort=clicks&limit=2", "/links?user=" + zed, "/stats",
		"/links/seen/stats", "/trending?period=week",
		"/boards", "/boards/daily/top", "/boards/daily/top?period=previous", "/boards/daily/bans", "/boards/big/top?limit=10",
		"/boards/big/members/member-2-500",
		"/users", "/keys?user=" + zed, "/audit", "/blocklist", "/reports",
	} {
		kept.Answers[request] = decode[any](t, s.must("GET "+request, ""), 200)
	}
	s.stop()
	kept.Now = s.clock.Now()
	answers, err := json.MarshalIndent(kept, "", " ")
	testkit.OK(t, err)
	testkit.OK(t, os.CopyFS(filepath.Join(path, "data"), os.DirFS(s.place.Data))) // which overwrites nothing
	testkit.OK(t, app.Backup(t.Context(), s.place.Data, filepath.Join(path, "backup")))
	testkit.OK(t, os.WriteFile(filepath.Join(path, "answers.json"), answers, 0o644))
}
