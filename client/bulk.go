package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
)

// LinkCount is how many links match a query.
type LinkCount struct {
	Count int64 `json:"count"`
	Exact bool  `json:"exact" doc:"False if counting has stopped early, at 10,000 at the latest. There may then be more."`
}

// BulkChange is one change to all links that match its filters.
type BulkChange struct {
	Action string `json:"action" enum:"add_tag,remove_tag,replace_tag,never_expire,disable,enable,move,delete,restore,erase" doc:"What to do to each link."`
	Tag    string `json:"tag,omitempty" doc:"The tag to add, remove or replace."`
	NewTag string `json:"new_tag,omitempty" doc:"For replace_tag: the tag that takes its place."`
	To     string `json:"to,omitempty" doc:"For move: the slug of a workspace, or personal."`

	Codes  []string `json:"codes,omitempty" doc:"In place of the filters: up to 1,000 links of one workspace."`
	Domain string   `json:"domain,omitempty" doc:"The domain of the codes, unless it is the main one."`

	Search string   `json:"q,omitempty" doc:"Words, each of which must be in the code, the URL, the title or a tag."`
	Tags   []string `json:"tags,omitempty" doc:"Tags that the links must all have."`
	State  string   `json:"state,omitempty" enum:"active,scheduled,expired,exhausted,disabled,deleted"`
	User   string   `json:"user,omitempty" doc:"For an administrator: the email of the user whose links to change."`
	All    bool     `json:"all,omitempty" doc:"Must be true if there is no q, tags, state or codes."`
}

// BulkResult is the result of a job that ChangeLinks has started.
type BulkResult struct {
	Changed   int64 `json:"changed"`
	Unchanged int64 `json:"unchanged"` // they were as the change would leave them
	Failed    int64 `json:"failed"`
	// Obstacles counts the links that still do not redirect after enable, never_expire or restore, by each reason:
	// blocklist, account, disabled, expired, exhausted or scheduled.
	Obstacles map[string]int64 `json:"obstacles,omitempty"`
	Problems  []BulkProblem    `json:"problems,omitempty"` // of the first 20 that failed
	More      bool             `json:"more,omitempty"`     // the job has stopped at its limit, and more links may match
	// UndoID is what UndoChange takes. It is empty if there is nothing to undo.
	UndoID string `json:"undo_id,omitempty"`
	// Skipped counts the links that UndoChange has left alone, because they had been changed since.
	Skipped      int64    `json:"skipped,omitempty"`
	SkippedCodes []string `json:"skipped_codes,omitempty"` // of the first 20
}

// Undo names the bulk change to take back.
type Undo struct {
	UndoID string `json:"undo_id" doc:"From the result of the change."`
}

// BulkProblem says why a link could not be changed.
type BulkProblem struct {
	Code    string `json:"code"` // the link's
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// CountLinks counts the links that ListLinks gives for a query, on all of its pages.
func (c *Client) CountLinks(ctx context.Context, q LinkQuery) (LinkCount, error) {
	query := url.Values{"q": {q.Search}, "user": {q.User}, "tag": q.Tags, "state": {q.State}}
	return call[LinkCount](ctx, c, request{method: http.MethodGet, path: "/link-count", query: c.withWorkspace(query)})
}

// ChangeLinks starts a job that makes one change to all links that match. See WaitForJob and Job.BulkResult.
func (c *Client) ChangeLinks(ctx context.Context, change BulkChange) (Job, error) {
	r := request{method: http.MethodPost, path: "/links/bulk", query: c.withWorkspace(nil), body: change}
	return call[Job](ctx, c, r)
}

// UndoChange starts a job that takes back a bulk change, given the UndoID of its result. It is safe to repeat.
func (c *Client) UndoChange(ctx context.Context, undoID string) (Job, error) {
	return call[Job](ctx, c, request{method: http.MethodPost, path: "/links/bulk/undo", body: Undo{undoID}})
}

// BulkResult returns what a job that ChangeLinks or UndoChange has started has done so far.
func (j *Job) BulkResult() (result BulkResult, err error) {
	if j.Result != nil {
		err = json.Unmarshal(j.Result, &result)
	}
	return result, err
}
