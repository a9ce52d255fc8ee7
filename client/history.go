package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"time"
)

// HistoryEntry is one version of a link.
type HistoryEntry struct {
	Version int64      `json:"version" doc:"From 1, which is the link as it was made."`
	Kind    string     `json:"kind" enum:"created,edited,deleted,restored,earliest" doc:"A history ends with created, or with earliest if the changes before that are not known."`
	At      *time.Time `json:"at" doc:"Null for the kind earliest."`
	By      *string    `json:"by" doc:"A user's email, or for a workspace's key the word key and its name. Null if it was the server, or is not known."`

	Changes []FieldChange `json:"changes" nullable:"false"`
}

// FieldChange is what a version has done to one field of a Link.
type FieldChange struct {
	Field string          `json:"field" doc:"A field of a link, or deleted. If has_password is true before and after, the password was replaced."`
	From  json.RawMessage `json:"from" doc:"As in a link. Null in the last entry of a history."`
	To    json.RawMessage `json:"to"`
}

// HistoryPage is a page of a link's history.
type HistoryPage struct {
	Items      []HistoryEntry `json:"items" nullable:"false"`
	NextCursor *string        `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Revert names the version to go back to.
type Revert struct {
	Version int64 `json:"version" minimum:"1" doc:"Of an entry in the link's history."`
}

// LinkHistory yields a link's versions, newest first. An error is the last thing that it yields.
func (c *Client) LinkHistory(ctx context.Context, ref LinkRef) iter.Seq2[HistoryEntry, error] {
	r := ref.request(http.MethodGet, "/history")
	return allItems[HistoryEntry](ctx, c, r.path, r.query)
}

// RevertLink makes a link as it was at a version of its history, and returns it. That is a new version.
func (c *Client) RevertLink(ctx context.Context, ref LinkRef, version int64) (Link, error) {
	r := ref.request(http.MethodPost, "/revert")
	r.body = Revert{version}
	return call[Link](ctx, c, r)
}
