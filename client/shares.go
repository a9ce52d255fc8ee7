package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// SharedReport is a share: a read-only report on a tag or a link, which needs no account.
type SharedReport struct {
	ID          int64      `json:"id"`
	URL         string     `json:"url,omitempty" doc:"Its secret address. Left out for a caller who could not make a share."`
	State       string     `json:"state" enum:"active,expired,tag_merged,link_gone" doc:"Only an active share opens."`
	Title       string     `json:"title"`
	Tag         string     `json:"tag,omitempty" doc:"Only in the share of a tag."`
	Code        string     `json:"code,omitempty" doc:"Only in the share of a link, unless that is gone."`
	Domain      string     `json:"domain,omitempty" doc:"Goes with code."`
	Workspace   string     `json:"workspace" doc:"The slug of its workspace, or personal."`
	HasPassword bool       `json:"has_password"`
	MadeBy      *string    `json:"made_by" doc:"As in a link. Null if its maker has been deleted."`
	CreatedAt   time.Time  `json:"created_at"`
	ExpiresAt   *time.Time `json:"expires_at" doc:"Null if it never expires."`
}

// SharedReportPage is one page of a list of shares.
type SharedReportPage struct {
	Items      []SharedReport `json:"items" nullable:"false"`
	NextCursor *string        `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// NewSharedReport is a request for a share. It needs either Tag or Code.
type NewSharedReport struct {
	Tag       string    `json:"tag,omitempty" doc:"Report on the workspace's links that have this tag, now or later."`
	Code      string    `json:"code,omitempty" doc:"Report on this link, in place of a tag. The share is in the link's workspace."`
	Domain    string    `json:"domain,omitempty" doc:"The link's domain, unless it is the main one."`
	Title     string    `json:"title,omitempty" doc:"The report's heading, up to 200 characters. By default, the tag or the short URL."`
	Password  string    `json:"password,omitempty" minLength:"1" doc:"What a visitor must give, up to 1,024 bytes."`
	ExpiresAt time.Time `json:"expires_at,omitzero" nullable:"true" doc:"By default, it lasts until it is revoked."`
}

// ShareQuery selects the shares of one tag or one link. If it is empty, it selects all of the workspace's.
type ShareQuery struct {
	Tag string
	LinkRef
}

func sharePath(id int64) string { return "/shares/" + strconv.FormatInt(id, 10) }

// CreateShare makes a share.
func (c *Client) CreateShare(ctx context.Context, share NewSharedReport) (SharedReport, error) {
	return call[SharedReport](ctx, c, request{
		method: http.MethodPost, path: "/shares", query: c.withWorkspace(nil), body: share,
	})
}

// SharedReport returns a share.
func (c *Client) SharedReport(ctx context.Context, id int64) (SharedReport, error) {
	return call[SharedReport](ctx, c, request{method: http.MethodGet, path: sharePath(id)})
}

// AllShares yields shares, the newest first. An error is the last thing that it yields.
func (c *Client) AllShares(ctx context.Context, q ShareQuery) iter.Seq2[SharedReport, error] {
	return allItems[SharedReport](ctx, c, "/shares",
		c.withWorkspace(url.Values{"tag": {q.Tag}, "code": {q.Code}, "domain": {q.Domain}}))
}

// RevokeShare ends a share at once, and for good.
func (c *Client) RevokeShare(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: sharePath(id)})
}
