package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// boardPages is an administrator in a browser. The steps below share one, and each has a board of its own.
type boardPages struct {
	*browser

	s *server
}

func openBoardPages(t *testing.T, flags ...string) boardPages {
	s := start(t, enginetest.SQLite(t), append(flags, "--base-url=")...)
	s.member(client.NewUser{Email: amy, Password: password, Role: "admin"})
	b := s.browse()
	b.setTimeZone("America/Los_Angeles")
	b.setAppearance(1280, "light")
	b.signIn(amy, password)
	return boardPages{b, s}
}

// says checks what the elements that match have in them now.
func (p boardPages) says(selector string, texts ...string) {
	p.t.Helper()
	testkit.Contains(p.t, p.text(selector), texts...)
}

// confirm presses a button, and then that of the page which asks whether to go on.
func (p boardPages) confirm(selector string, question ...string) {
	p.t.Helper()
	p.follow(selector)
	p.says("main", question...)
	p.follow("[name=confirmed]")
}

func TestBoardPagesSayWhatHappened(t *testing.T) {
	t.Parallel()
	p := openBoardPages(t, "--keep-periods=30d")
	p.sendsScores()
	p.removesAndThenBans()
	p.bansFromAFinalPeriod()
	p.reachesEveryRank()
	p.namesEmptyPeriods()
	p.keepsAnotherPersonsSettings()
	p.showsOnlyFiguresThatApply()
}

func (p boardPages) sendsScores() {
	ref := p.s.board(client.NewBoard{Name: "best", Operator: "best"})
	send := func(member, value string) int64 { return p.submit("#score-member", member, "#score-value", value) }
	p.open("/-/boards/best")
	send("amy", "100")
	send("amy ", "1200")
	p.says(".toast", "Recorded 1,200 for amy, who now has 1,200, at rank 1 of 1.")
	for _, value := range []string{"50", "1200"} {
		send("amy", value)
		p.says(".alert", "Nothing changed", "does not beat the best score of amy, which is 1,200")
		testkit.Same(p.t, "a message of success", p.text(".toast"), "")
	}
	testkit.Same(p.t, "a name of spaces", []any{send("  ", "1"), p.text("[aria-invalid] + p")},
		[]any{int64(422), "This is empty."})

	testkit.OK(p.t, p.s.RemoveMember(p.t.Context(), ref, "cheat", true))
	testkit.Same(p.t, "a banned member's score", []any{send("cheat", "9999"), p.text(".toast")}, []any{int64(409), ""})
	p.says(".alert", "not counted, because cheat is banned")
	testkit.Same(p.t, "the ranking", ranks(p.s.top(ref).Items), "1.amy=1200")

	p.submit("#find-member", " amy ")
	p.says("#ranking", "Rank 1 of 1")
	// A program may send such a name. Removing it must not lead to the buttons for the other member.
	p.s.score(ref, points("amy ", 1))
	p.submit("#find-member", "amy ")
	p.confirm("#ranking button:not([name])")
	p.says("#ranking", "has no score here")
	testkit.Same(p.t, "the ranking", ranks(p.s.top(ref).Items), "1.amy=1200")

	p.s.board(client.NewBoard{Name: "sum"})
	p.open("/-/boards/sum")
	send("amy", "0")
	p.says(".toast", "who now has 0")
	send("amy", "0")
	p.says(".alert", "Nothing changed: the score of amy is still 0")
}

func (p boardPages) removesAndThenBans() {
	ctx, ref := p.t.Context(), p.s.board(client.NewBoard{Name: "kick"})
	p.s.score(ref, points("cheat", 9), points("gone", 1))
	p.open("/-/boards/kick?member=cheat")
	p.confirm("#ranking button:not([name])", "Remove cheat?")
	p.says(".toast", "Removed the score of cheat.")
	p.confirm("[name=ban]", "Ban cheat?")
	p.says("main", "cheat is banned", "Banned cheat")
	p.follow("#ranking button")
	p.says(".toast", "New scores of cheat count again.")

	// In each of these, someone else is quicker.
	p.open("/-/boards/kick?member=gone")
	p.follow("#ranking button:not([name])")
	testkit.OK(p.t, p.s.RemoveMember(ctx, ref, "gone", true))
	p.follow("[name=confirmed]")
	p.says(".alert", "Nothing changed: gone had no score.")
	p.open("/-/boards/kick/settings")
	p.fill("#ban-member", "gone ")
	p.confirm("form:has(#ban-member) button")
	p.says(".alert", "Nothing changed: gone was banned already.")
	testkit.OK(p.t, p.s.Unban(ctx, ref.Name, "gone"))
	p.follow("[name=who]")
	p.says(".alert", "Nothing changed: gone was not banned.")
}

func (p boardPages) bansFromAFinalPeriod() {
	ref := p.s.board(client.NewBoard{Name: "final", Period: "day"})
	for range 2 {
		p.s.score(ref, points("cheat", 9), points("amy", 1))
		p.s.clock.Advance(duration.Day)
	}
	p.s.score(ref, points("cheat", 9), points("amy", 1))
	p.open("/-/boards/final?period=2030-06-02&member=cheat")
	p.says("caption", "final")
	p.await(".live", "Final")
	p.confirm("[name=ban]", "in 2030-06-02 and in every open period", "Other final periods keep their scores")
	p.says(".toast", "Banned cheat, and removed their score in 2030-06-02.")
	for period, want := range map[string]string{"": "1.amy=1", "previous": "1.amy=1", "2030-06-01": "1.cheat=9 2.amy=1"} {
		testkit.Same(p.t, "the period "+period, ranks(p.s.top(client.BoardRef{Name: ref.Name, Period: period}).Items), want)
	}
	p.open("/-/boards/final?period=2030-06-01&member=cheat")
	p.says("#ranking", "Rank 1 of 2", "Banned")
}

func (p boardPages) reachesEveryRank() {
	var events []client.Event
	var want []string
	for i := range 230 {
		events, want = append(events, points(fmt.Sprint("m", i), int64(-i/7))), append(want, fmt.Sprint(i+1))
	}
	p.s.score(p.s.board(client.NewBoard{Name: "long"}), events...)
	p.open("/-/boards/long?limit=100")
	pages := []string{p.text(".place")}
	for p.text(".pager [rel=next]") != "" {
		p.load(chromedp.Navigate(evaluate[string](p.browser, `document.querySelector(".pager [rel=next]").href`)))
		pages = append(pages, p.text(".place"))
	}
	testkit.Same(p.t, "the ranks on each page", pages,
		[]string{strings.Join(want[:100], " "), strings.Join(want[100:200], " "), strings.Join(want[200:], " ")})
	testkit.Same(p.t, "too many rows", p.open("/-/boards/long?limit=101"), 422)

	for _, limit := range []int{10, 20, 30, 50, 75, 100} {
		p.open(fmt.Sprint("/-/boards/long/screen?limit=", limit))
		testkit.Same(p.t, "the rows that a big screen has in view", evaluate[int](p.browser,
			`[...document.querySelectorAll("li")].filter(row => row.getBoundingClientRect().bottom <= innerHeight).length`),
			limit)
	}
}

func (p boardPages) namesEmptyPeriods() {
	p.s.board(client.NewBoard{Name: "empty", Period: "week"})
	p.s.clock.Advance(duration.Day / 12) // old periods are dropped once an hour
	testkit.Eventually(p.t, "old periods are dropped", func() bool {
		return p.s.api(http.MethodGet, "/boards/empty/top?period=2030-W01", "").status == 404
	})
	for period, want := range map[string]string{
		"2030-W01": "2030-W01 is no longer kept This server drops a period and its scores 30 days after it ends.",
		"2030-W21": "No scores in this period 2030-W21 ended before the board was made.",
		"2030-W30": "2030-W30 has not begun It begins on 21 Jul 2030, 17:00 PDT.",
	} {
		p.open("/-/boards/empty?period=" + period)
		testkit.Same(p.t, period, []any{p.text("#ranking"), p.text("#score-title")}, []any{want, ""})
		p.says("#periods", period, "Now")
		if label := p.text(".live"); label == "Live" {
			p.t.Errorf("%s is said to be live", period)
		}
	}
	p.open("/-/boards/empty/screen?period=2030-W30")
	p.says("main", "Not begun", "2030-W30 has not begun")
	p.open("/-/boards/empty/screen?period=2030-W01")
	p.says("main", "2030-W01 is no longer kept")
}

func (p boardPages) keepsAnotherPersonsSettings() {
	ref := p.s.board(client.NewBoard{Name: "shared", Period: "day"})
	settings := func() []any {
		b, err := p.s.Board(p.t.Context(), ref.Name)
		testkit.OK(p.t, err)
		return []any{b.Public, *b.Grace}
	}
	p.open("/-/boards/shared/settings")
	p.s.must("DELETE /boards/shared/members/cheat?ban=true", "") // which is no change to the form
	p.submit("#edit-grace", "2h")
	p.says(".toast", "Saved.")
	p.submit("#edit-grace", "2h")
	p.says(".toast", "Nothing was changed.")

	p.s.must("PATCH /boards/shared", `{"public": true}`)
	testkit.Same(p.t, "saving after someone else", p.submit("#edit-grace", "3h"), 409)
	p.follow("footer .primary")
	testkit.Same(p.t, "both changes", settings(), []any{true, "3h"})
}

func (p boardPages) showsOnlyFiguresThatApply() {
	p.s.shorten(client.NewLink{URL: example, Alias: "a"})
	p.s.visit("/a", "User-Agent", "Googlebot/2.1")
	p.s.visit("/a", "User-Agent", person)
	p.s.stats("a", 1, client.StatsQuery{})
	for filter, want := range map[string]string{
		"": "1 1 1", "country=(unknown)": "1 – 1", "browser=Chrome": "1 – –", "system=Linux": "1 – –",
		"device=desktop": "1 – –", "referrer=(direct)": "1 – –", "country=(unknown)&browser=Chrome": "1 – –",
	} {
		p.open("/-/links/a?" + filter)
		testkit.Same(p.t, "clicks, visitors and bots under "+filter, p.text(".figure"), want)
	}
	testkit.Contains(p.t, p.s.must("GET /stats?browser=Chrome", "").body, `"bots_unknown":true`)

	p.s.clock.Advance(duration.Day / 2) // past midnight in UTC, but not in Los Angeles
	p.open("/-/stats?range=today")
	p.says(".ranges", "3 Jun 2030, America/Los_Angeles time")
	p.says(".totals", "Clicks 1")
	p.says("#trending", "Today in UTC, since 3 Jun 2030, 17:00 PDT", "No clicks since then")
}
