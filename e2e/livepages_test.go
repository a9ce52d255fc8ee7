package e2e

import (
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
)

func TestLivePagesSayWhenTheyAreNot(t *testing.T) {
	t.Parallel()
	p := openBoardPages(t)
	p.followsTheCurrentPeriod()
	p.saysThatItIsPaused()
	p.allowFailedRequests()
	p.saysThatTheBoardIsGone()
	p.saysThatTheServerIsDown()
}

func (p boardPages) followsTheCurrentPeriod() {
	ref := p.s.board(client.NewBoard{Name: "weekly", Period: "week"})
	p.s.score(ref, points("amy", 1))
	p.open("/-/boards/weekly?period=previous")
	p.follow("#periods [rel=next]") // which leads to the present, and chooses no period
	p.follow("a[href*=screen]")
	p.says("#ranking", "2030-W22", "amy")
	p.s.clock.Advance(2 * duration.Day)
	p.s.score(ref, points("zed", 1))
	p.await("#ranking", "2030-W23 · 1 member 1 zed")

	p.open("/-/boards/weekly")
	p.s.clock.Advance(duration.Week)
	p.await("#periods", "2030-W24")
	p.says("#ranking", "No scores yet")

	p.s.score(ref, points("kim", 1))
	p.open("/-/boards/weekly/screen?period=2030-W24")
	p.s.clock.Advance(duration.Week)
	p.await(".live", "Final")
	p.says("#ranking", "2030-W24 · 1 member · final 1 kim")
}

func (p boardPages) saysThatItIsPaused() {
	ref := p.s.board(client.NewBoard{Name: "paused"})
	p.s.score(ref, points("amy", 1))
	p.open("/-/boards/paused")
	p.says(".live", "Live")
	// A headless browser never hides a tab, so the page is told that it has.
	const hide = `Object.defineProperty(document, "hidden", {value: %t, configurable: true});
		document.dispatchEvent(new Event("visibilitychange"))`
	for _, c := range []struct {
		member        string
		pause, resume func()
	}{
		{
			"selected",
			func() {
				evaluate[bool](p.browser, `getSelection().selectAllChildren(document.querySelector("tbody")), true`)
			},
			func() { p.click(".live") },
		},
		{"hidden", func() { evaluate[bool](p.browser, hide, true) }, func() { evaluate[bool](p.browser, hide, false) }},
		{"pressed", func() { p.click(".live") }, func() { p.click(".live") }},
	} {
		c.pause()
		p.await(".live", "Paused")
		p.s.score(ref, points(c.member, 1))
		c.resume()
		p.await(".live", "Live")
		p.says("#ranking", c.member) // so it says "Live" only once it has caught up
	}
}

func (p boardPages) saysThatTheBoardIsGone() {
	for _, page := range []string{"", "/screen"} {
		p.s.board(client.NewBoard{Name: "gone"})
		p.open("/-/boards/gone" + page)
		p.s.must("DELETE /boards/gone", "")
		p.await("main", "There is no such board")
	}
	p.says(".live", "Not live")
	p.s.score(p.s.board(client.NewBoard{Name: "gone"}), points("back", 1))
	p.await("main", "Live 1 member 1 back")

	p.s.clock.Advance(duration.Year)
	p.await("main", "your sign-in may have ended")
	p.says(".live", "Not live")
	p.signIn(amy, password)
	p.open("/-/stats")
	p.s.clock.Advance(duration.Year)
	p.await("h1", "Sign in")
	p.signIn(amy, password)
}

func (p boardPages) saysThatTheServerIsDown() {
	sameAddress := []string{"--base-url=", "--listen=" + strings.TrimPrefix(p.s.url, "http://")}
	ref := p.s.board(client.NewBoard{Name: "down"})
	p.s.score(ref, points("amy", 1))
	p.open("/-/boards/down")
	p.s.stop()
	p.await(".live", "Not live: reconnecting")
	p.s = p.s.restart(sameAddress...)
	p.s.score(ref, points("zed", 2))
	p.await("#ranking", "1 zed")
	p.says(".live", "Live")

	// The server answers, but cannot read the board. The last ranks stay, and the badge has the reason.
	p.s.stop()
	p.s.place.Exec(p.t, "UPDATE ledger_batches SET data = x'00' WHERE stream LIKE 'board/%'")
	p.s = p.s.restart(sameAddress...)
	testkit.Eventually(p.t, "the badge has the reason", func() bool {
		return strings.Contains(evaluate[string](p.browser, `document.querySelector(".live").title`), "cannot be read")
	})
	testkit.Same(p.t, "the badge", p.text(".live"), "Not live")
	p.says("#ranking", "1 zed")
}
