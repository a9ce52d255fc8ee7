package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"
)

// BoardRef names a board, and one of its periods: "previous", or a name such as
// "2026-12-24", "2026-W52" or "2026-12". An empty Period is the current one.
type BoardRef struct {
	Name, Period string
}

func (ref BoardRef) request(method, suffix string) request {
	return request{
		method: method, path: "/boards/" + url.PathEscape(ref.Name) + suffix, query: url.Values{"period": {ref.Period}},
	}
}

// Paging selects a page of a list. The zero Paging is the first, of the server's default size.
type Paging struct {
	Limit  int
	Cursor string
}

func (p Paging) addTo(r request) request {
	r.query.Set("limit", emptyIfZero(p.Limit))
	r.query.Set("cursor", p.Cursor)
	return r
}

// CreateBoard makes a board.
func (c *Client) CreateBoard(ctx context.Context, board NewBoard) (Board, error) {
	return call[Board](ctx, c, request{method: http.MethodPost, path: "/boards", query: c.withWorkspace(nil), body: board})
}

// Board returns a board's settings.
func (c *Client) Board(ctx context.Context, name string) (Board, error) {
	return call[Board](ctx, c, BoardRef{Name: name}.request(http.MethodGet, ""))
}

// BoardUsage returns how many boards and members the caller has, with their quotas.
func (c *Client) BoardUsage(ctx context.Context) (BoardUsage, error) {
	return call[BoardUsage](ctx, c, request{method: http.MethodGet, path: "/board-usage", query: c.withWorkspace(nil)})
}

// ListBoards returns one page of the caller's boards, by name.
func (c *Client) ListBoards(ctx context.Context, p Paging) (BoardPage, error) {
	return call[BoardPage](ctx, c, p.addTo(request{method: http.MethodGet, path: "/boards", query: c.withWorkspace(nil)}))
}

// AllBoards yields the boards of every page in turn. An error is the last thing that it yields.
func (c *Client) AllBoards(ctx context.Context) iter.Seq2[Board, error] {
	return allItems[Board](ctx, c, "/boards", c.withWorkspace(nil))
}

// EditBoard changes a board, and returns it as it now is.
func (c *Client) EditBoard(ctx context.Context, name string, patch BoardPatch) (Board, error) {
	r := BoardRef{Name: name}.request(http.MethodPatch, "")
	r.body = patch
	return call[Board](ctx, c, r)
}

// DeleteBoard deletes a board with all of its scores, for good.
func (c *Client) DeleteBoard(ctx context.Context, name string) error {
	return c.do(ctx, BoardRef{Name: name}.request(http.MethodDelete, ""))
}

// Wait makes PostEvents wait, for up to five seconds, until reads show the events.
func Wait() Option {
	return func(r *http.Request) { r.URL.RawQuery = "wait=true" }
}

// PostEvents adds up to 10,000 events, all or none. LoadEvents takes any number.
func (c *Client) PostEvents(ctx context.Context, name string, events []Event, options ...Option) (Posted, error) {
	if i := slices.IndexFunc(events, func(e Event) bool { return !utf8.ValidString(e.Member) }); i >= 0 {
		return Posted{}, fmt.Errorf("%w: the member of event %d is not UTF-8, and JSON would change it", errUnsendable, i)
	}
	var status int
	r := BoardRef{Name: name}.request(http.MethodPost, "/events")
	r.body, r.options, r.status = Events{append([]Event{}, events...)}, options, &status
	posted, err := call[Posted](ctx, c, r)
	posted.Readable = status == http.StatusOK
	return posted, err
}

// Top returns one page of a period's ranking.
func (c *Client) Top(ctx context.Context, ref BoardRef, p Paging) (Top, error) {
	return call[Top](ctx, c, p.addTo(ref.request(http.MethodGet, "/top")))
}

// Standing returns a member's place, with the 2×around+1 entries around it unless
// around is 0. A member without a score is a Problem with status 404.
func (c *Client) Standing(ctx context.Context, ref BoardRef, member string, around int) (Standing, error) {
	r := ref.request(http.MethodGet, "/members/"+url.PathEscape(member))
	r.query.Set("around", emptyIfZero(around))
	return call[Standing](ctx, c, r)
}

// Lookup returns the places of up to 1,000 members in rank order, leaving out those without a score.
func (c *Client) Lookup(ctx context.Context, ref BoardRef, members ...string) ([]Entry, error) {
	r := ref.request(http.MethodPost, "/lookup")
	r.body = Lookup{append([]string{}, members...)}
	entries, err := call[Entries](ctx, c, r)
	return entries.Items, err
}

// Kick takes a member out of a period, and returns what the server found. With ban, they also leave every open period,
// and their later events are dropped until LiftBan.
func (c *Client) Kick(ctx context.Context, ref BoardRef, member string, ban bool) (Removal, error) {
	r := ref.request(http.MethodDelete, "/members/"+url.PathEscape(member))
	r.query.Set("ban", strconv.FormatBool(ban))
	return c.remove(ctx, r)
}

// LiftBan lets a member's events count again, and reports whether they were banned. That is nil if the server does not
// say, as release 1 does not.
func (c *Client) LiftBan(ctx context.Context, name, member string) (wasBanned *bool, err error) {
	found, err := c.remove(ctx, BoardRef{Name: name}.request(http.MethodDelete, "/bans/"+url.PathEscape(member)))
	return found.WasBanned, err
}

// remove sends a request that is answered with a Removal in the response's headers.
func (c *Client) remove(ctx context.Context, r request) (Removal, error) {
	var header http.Header
	r.header = &header
	err := c.do(ctx, r)
	return Removal{
		HadScore:  optionalHeader(header, "Shortlist-Had-Score", strconv.ParseBool),
		WasBanned: optionalHeader(header, "Shortlist-Was-Banned", strconv.ParseBool),
	}, err
}

// RemoveMember is Kick for a caller who only needs the member gone.
func (c *Client) RemoveMember(ctx context.Context, ref BoardRef, member string, ban bool) error {
	_, err := c.Kick(ctx, ref, member, ban)
	return err
}

// Unban is LiftBan for a caller who only needs the ban gone.
func (c *Client) Unban(ctx context.Context, name, member string) error {
	_, err := c.LiftBan(ctx, name, member)
	return err
}

// AllBans yields those who are banned from a board, by name. An error is the last thing that it yields.
func (c *Client) AllBans(ctx context.Context, name string) iter.Seq2[Ban, error] {
	return allItems[Ban](ctx, c, "/boards/"+url.PathEscape(name)+"/bans", nil)
}

// VerifyBoard compares a board's index with its ledger, and repairs it. An empty
// Period is all of them. Only ctx limits how long it takes.
func (c *Client) VerifyBoard(ctx context.Context, ref BoardRef) (Verdict, error) {
	r := ref.request(http.MethodPost, "/verify")
	r.noTimeout = true
	return call[Verdict](ctx, c, r)
}

// RebuildBoard makes a board's index again from its ledger. An empty Period is all
// of them. Only ctx limits how long it takes.
func (c *Client) RebuildBoard(ctx context.Context, ref BoardRef) (Rebuilt, error) {
	r := ref.request(http.MethodPost, "/rebuild")
	r.noTimeout = true
	return call[Rebuilt](ctx, c, r)
}
