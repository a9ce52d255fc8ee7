package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Click is one visit to a link. It has nothing that identifies the visitor.
type Click struct {
	ID       string    `json:"id" doc:"Unique, and never changes. It is also the cursor for the clicks after this one."`
	At       time.Time `json:"at"`
	Code     string    `json:"code" doc:"Empty once the link has been erased."`
	Domain   string    `json:"domain" doc:"Empty once the link has been erased."`
	Country  string    `json:"country" doc:"Such as DE, or (unknown)."`
	Referrer string    `json:"referrer" doc:"A host, (direct), or (other) for anything else. Empty for a bot."`
	Browser  string    `json:"browser" doc:"Empty for a bot."`
	System   string    `json:"system" doc:"Empty for a bot."`
	Device   string    `json:"device" doc:"Empty for a bot."`
	Bot      bool      `json:"bot"`
}

// ClickPage is some clicks, oldest first.
type ClickPage struct {
	Items      []Click `json:"items" nullable:"false"`
	NextCursor string  `json:"next_cursor" doc:"Never null. Ask with it for the next page, or later for what is new."`
	HasMore    bool    `json:"has_more" doc:"Whether there are clicks after next_cursor already."`
}

// Clicks returns a page of the clicks after a cursor, which is a page's NextCursor, a click's ID, "now", or empty for
// the oldest that are kept. If some of those clicks are no longer kept, the error has CodeCursorExpired.
func (c *Client) Clicks(ctx context.Context, p Paging) (ClickPage, error) {
	return call[ClickPage](ctx, c, p.addTo(request{method: http.MethodGet, path: "/clicks", query: c.withWorkspace(nil)}))
}

// ExportClicks returns all clicks after a cursor, as a file in the format "csv" or "jsonl", and the cursor for those
// after them. Reading the file fails if it was cut short. Go on from the ID in its last whole line then.
func (c *Client) ExportClicks(ctx context.Context, format, cursor string) (_ io.ReadCloser, next string, _ error) {
	var header http.Header
	file, err := c.open(ctx, request{
		method: http.MethodGet, path: "/clicks", noTimeout: true, header: &header,
		query: c.withWorkspace(url.Values{"format": {format}, "cursor": {cursor}}),
	})
	return file, header.Get("Next-Cursor"), err
}
