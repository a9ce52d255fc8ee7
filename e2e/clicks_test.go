package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// awaitClicks returns the page after a cursor, once that has this many clicks.
func (s *server) awaitClicks(cursor string, count int) (page client.ClickPage) {
	s.t.Helper()
	testkit.Eventually(s.t, "the clicks are listed", func() bool {
		var err error
		page, err = s.Clicks(s.t.Context(), client.Paging{Cursor: cursor})
		testkit.OK(s.t, err)
		return len(page.Items) >= count
	})
	testkit.Same(s.t, "clicks", len(page.Items), count)
	return page
}

func TestClicksInEveryFormat(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		empty := s.awaitClicks("", 0)
		testkit.Same(t, "no clicks", s.must("GET /clicks", "").body,
			fmt.Sprintf(`{"items":[],"next_cursor":%q,"has_more":false}`+"\n", empty.NextCursor))
		for _, alias := range []string{"Post", "-1", "erased"} {
			s.shorten(client.NewLink{URL: example, Alias: alias})
		}
		s.visit("/post", "User-Agent", firefox, "X-Forwarded-For", british, "Referer", "https://news.example/item?id=1")
		s.visit("/-1", "User-Agent", mastodon, "X-Forwarded-For", swedish)
		s.visit("/erased", "User-Agent", weChat)
		s.must("DELETE /links/-1", "")
		s.must("DELETE /links/erased?erase=true", "")
		page := s.awaitClicks(empty.NextCursor, 3)

		table, at := s.must("GET /clicks?format=csv", ""), s.clock.Now().UTC().Format("2006-01-02T15:04:05.000Z")
		testkit.Same(t, "the CSV", strings.Fields(table.body), []string{
			"id,at,code,domain,country,referrer,browser,system,device,bot",
			page.Items[0].ID + "," + at + ",Post,sho.rt,GB,news.example,Firefox,Linux,desktop,false",
			page.Items[1].ID + "," + at + ",'-1,sho.rt,SE,,,,,true",
			page.Items[2].ID + "," + at + ",,,(unknown),(direct),WeChat,iOS,mobile,false",
		})
		testkit.Same(t, "its cursor", table.header.Get("Next-Cursor"), page.NextCursor)

		lines := s.must("GET /clicks?format=jsonl&limit=1&cursor="+page.Items[0].ID, "")
		var second client.Click
		testkit.OK(t, json.Unmarshal([]byte(lines.body), &second))
		testkit.Same(t, "one line", []any{second, lines.header.Get("Next-Cursor")}, []any{page.Items[1], second.ID})
		first := decode[client.ClickPage](t, s.must("GET /clicks?limit=2", ""), 200)
		testkit.Same(t, "a page", first, client.ClickPage{Items: page.Items[:2], NextCursor: second.ID, HasMore: true})
		testkit.Same(t, "the cursor of now", s.awaitClicks("now", 0).NextCursor, page.NextCursor)

		for query, cause := range map[string]string{
			"cursor=x": "next_cursor", "cursor=c1" + strings.Repeat("f", 24): "next_cursor", "limit=1001": "1000",
			"format=csv&cursor=c17" + strings.Repeat("f", 23): "another server", "limit=0": "limit", "format=xml": "format",
		} {
			refused(t, s.api(http.MethodGet, "/clicks?"+query, ""), 422, cause)
		}
	})
}

func TestAClickStaysWithTheWorkspaceThatHadItsLink(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	team := s.team("team")
	reader := team.add("reader@example.com", "viewer")
	s.shorten(client.NewLink{URL: example, Alias: "moved"})
	s.visit("/moved", "User-Agent", firefox)
	s.must("PATCH /links/moved", `{"workspace": "team"}`)
	s.visit("/moved", "User-Agent", weChat)
	s.in("all").awaitClicks("", 2)
	testkit.Same(t, "the browsers",
		[]string{s.awaitClicks("", 1).Items[0].Browser, reader.awaitClicks("", 1).Items[0].Browser},
		[]string{"Firefox", "WeChat"})
	reader.in("personal").awaitClicks("", 0)
	testkit.Same(t, "all, for a member", reader.statusOf("GET /clicks?workspace=all", ""), 403)
}

func TestOnlyACursorThatHasMissedClicksExpires(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	idle := s.member(client.NewUser{Email: amy})
	s.shorten(client.NewLink{URL: example, Alias: "post"})
	early := s.awaitClicks("", 0).NextCursor
	s.visit("/post", "User-Agent", firefox)
	page := s.awaitClicks(early, 1)
	s = s.restart()
	testkit.Same(t, "after a restart", s.awaitClicks(early, 1), page)

	s.clock.Advance(duration.Week)
	testkit.Eventually(t, "the click is trimmed", func() bool { return s.place.Count(t, "ledger_batches") == 0 })
	for _, format := range []string{"json", "csv"} {
		gone := s.api(http.MethodGet, "/clicks?format="+format+"&cursor="+early, "")
		refused(t, gone, 410, "no longer kept")
		testkit.Same(t, "its next cursor", gone.header.Get("Next-Cursor"), "")
	}
	s.as(idle.key).awaitClicks(early, 0)
	s.visit("/post", "User-Agent", weChat)
	for _, cursor := range []string{"", page.NextCursor, page.Items[0].ID} {
		testkit.Same(t, "the new click", s.awaitClicks(cursor, 1).Items[0].Browser, "WeChat")
	}
}

func TestACursorFromAfterABackupIsRefusedOnceThatIsRestored(t *testing.T) {
	t.Parallel()
	s, file, place := start(t, enginetest.SQLite(t)), filepath.Join(t.TempDir(), "backup"), enginetest.SQLite(t)
	s.shorten(client.NewLink{URL: example, Alias: "post"})
	s.visit("/post", "User-Agent", firefox)
	kept := s.awaitClicks("", 1)
	testkit.OK(t, app.Backup(t.Context(), s.place.Data, file))
	s.visit("/post", "User-Agent", firefox)
	lost := s.awaitClicks(kept.NextCursor, 1)

	testkit.OK(t, app.Restore(t.Context(), file, place.Data))
	restored := start(t, place)
	refused(t, restored.api(http.MethodGet, "/clicks?cursor="+lost.NextCursor, ""), 422, "backup")
	restored.visit("/post", "User-Agent", weChat)
	both := restored.awaitClicks("", 2).Items
	testkit.Same(t, "the kept click, and whether an ID is repeated",
		[]any{both[0], both[1].ID == lost.Items[0].ID}, []any{kept.Items[0], false})
	refused(t, restored.api(http.MethodGet, "/clicks?cursor="+lost.NextCursor, ""), 422, "backup")
}

func TestOneCursorFollowsTheClicksOfAllNodes(t *testing.T) {
	t.Parallel()
	eachPair(t, func(t *testing.T, a, b *server) {
		a.shorten(client.NewLink{URL: example, Alias: "post"})
		cursor := ""
		for _, reader := range []*server{a, b, a} {
			a.visit("/post", "User-Agent", firefox)
			b.visit("/post", "User-Agent", firefox)
			cursor = reader.awaitClicks(cursor, 2).NextCursor
		}
		testkit.Same(t, "on both", a.awaitClicks("", 6), b.awaitClicks("", 6))
	})
}

func TestTheLatestClicksShowAsTheyCome(t *testing.T) {
	t.Parallel()
	p := openBoardPages(t)
	p.s.shorten(client.NewLink{URL: example, Alias: "post"})
	p.open("/-/stats")
	p.follow(`a[href*="/clicks"]`)
	p.says("#clicks", "No recent clicks")
	p.s.visit("/post", "User-Agent", firefox, "X-Forwarded-For", british, "Referer", "https://news.example/")
	p.await("#clicks", "from news.example")
	p.says("#clicks", "/post", "United Kingdom", "Firefox on Linux, desktop")
	testkit.Contains(t, evaluate[string](p.browser, `document.querySelector("#clicks a").href`), "/-/links/post")
}
