package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
)

// Tag is a tag of a workspace's links.
type Tag struct {
	Name  string `json:"name" doc:"Tags ignore letter case. This is the spelling that was last given to a link."`
	Links int64  `json:"links" doc:"How many links have it, without those in the bin."`
}

// TagPage is one page of a list of tags.
type TagPage struct {
	Items      []Tag   `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// TagPatch renames a tag.
type TagPatch struct {
	Name string `json:"name" doc:"The new name. If other links have that tag already, the two are merged."`
}

// TagQuery selects among tags.
type TagQuery struct {
	Search string // a part of the name
	User   string // an email; an administrator may list anyone's tags
}

// TagRef names a tag. An administrator may set User to an email, for a tag of that user's links.
type TagRef struct{ Name, User string }

// TagChange is the answer to renaming or removing a tag. If the tag had few links, they have been changed, and it has
// the Result. Otherwise it has the Job that changes them; see WaitForJob and Job.BulkResult.
type TagChange struct {
	Result *BulkResult
	Job    *Job
}

// AllTags yields the tags in the order of their names. An error is the last thing that it yields.
func (c *Client) AllTags(ctx context.Context, q TagQuery) iter.Seq2[Tag, error] {
	return allItems[Tag](ctx, c, "/tags", c.withWorkspace(url.Values{"q": {q.Search}, "user": {q.User}}))
}

// RenameTag replaces a tag with another, on every link that has it.
func (c *Client) RenameTag(ctx context.Context, tag TagRef, name string) (TagChange, error) {
	return c.changeTag(ctx, tag, request{method: http.MethodPatch, body: TagPatch{name}})
}

// RemoveTag takes a tag off every link that has it.
func (c *Client) RemoveTag(ctx context.Context, tag TagRef) (TagChange, error) {
	return c.changeTag(ctx, tag, request{method: http.MethodDelete})
}

func (c *Client) changeTag(ctx context.Context, tag TagRef, r request) (change TagChange, _ error) {
	r.path = "/tags/" + escapeName(tag.Name)
	r.query, r.status = c.withWorkspace(url.Values{"user": {tag.User}}), new(int)
	answer, err := call[json.RawMessage](ctx, c, r)
	switch {
	case err != nil:
	case *r.status == http.StatusAccepted:
		err = json.Unmarshal(answer, &change.Job)
	default:
		err = json.Unmarshal(answer, &change.Result)
	}
	return change, err
}
