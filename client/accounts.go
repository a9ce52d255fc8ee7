package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

// userPath takes a user's email, or their ID in decimal.
func userPath(user string) string { return "/users/" + url.PathEscape(user) }

func keyPath(id int64) string { return "/keys/" + strconv.FormatInt(id, 10) }

// allItems yields the items of every page of a list. An error is the last thing that it yields.
func allItems[T any](ctx context.Context, c *Client, path string, filter url.Values) iter.Seq2[T, error] {
	return allPages("", func(cursor string) ([]T, *string, error) {
		query := url.Values{}
		maps.Copy(query, filter)
		page, err := call[struct {
			Items      []T
			NextCursor *string `json:"next_cursor"`
		}](ctx, c, Paging{maxPage, cursor}.addTo(request{method: http.MethodGet, path: path, query: query}))
		return page.Items, page.NextCursor, err
	})
}

// Me returns the caller, and their key.
func (c *Client) Me(ctx context.Context) (Me, error) {
	return call[Me](ctx, c, request{method: http.MethodGet, path: "/me"})
}

// CreateUser makes an account. It is for administrators.
func (c *Client) CreateUser(ctx context.Context, user NewUser) (CreatedUser, error) {
	return call[CreatedUser](ctx, c, request{method: http.MethodPost, path: "/users", body: user})
}

// User returns a user by email, or by ID in decimal.
func (c *Client) User(ctx context.Context, user string) (User, error) {
	return call[User](ctx, c, request{method: http.MethodGet, path: userPath(user)})
}

// AllUsers yields every user, by email. An error is the last thing that it yields.
func (c *Client) AllUsers(ctx context.Context) iter.Seq2[User, error] {
	return allItems[User](ctx, c, "/users", nil)
}

// EditUser changes a user, and returns them as they now are.
func (c *Client) EditUser(ctx context.Context, user string, patch UserPatch) (User, error) {
	return call[User](ctx, c, request{method: http.MethodPatch, path: userPath(user), body: patch})
}

// DeleteUser deletes a user with their keys. Their links and boards go to the user whose email is transferTo, which is
// required if they have any. Only ctx limits how long it takes.
func (c *Client) DeleteUser(ctx context.Context, user, transferTo string) error {
	return c.do(ctx, request{
		method: http.MethodDelete, path: userPath(user), query: url.Values{"transfer_to": {transferTo}}, noTimeout: true,
	})
}

// DeleteUserKeepingDisabled is DeleteUser, except that a disabled user's links stay disabled under their new owner.
func (c *Client) DeleteUserKeepingDisabled(ctx context.Context, user, transferTo string) error {
	query := url.Values{"transfer_to": {transferTo}, "keep_disabled": {"true"}}
	return c.do(ctx, request{method: http.MethodDelete, path: userPath(user), query: query, noTimeout: true})
}

// ResetPassword returns a link by which a user can set their password.
func (c *Client) ResetPassword(ctx context.Context, user string) (PasswordLink, error) {
	return call[PasswordLink](ctx, c, request{method: http.MethodPost, path: userPath(user) + "/reset"})
}

// EndSessions ends all of a user's sessions, and returns how many there were. That is nil if the server does not say,
// as release 1 does not.
func (c *Client) EndSessions(ctx context.Context, user string) (*int, error) {
	var header http.Header
	err := c.do(ctx, request{method: http.MethodDelete, path: userPath(user) + "/sessions", header: &header})
	return optionalHeader(header, "Shortlist-Ended-Sessions", strconv.Atoi), err
}

// SignOut is EndSessions for a caller who only needs them gone.
func (c *Client) SignOut(ctx context.Context, user string) error {
	_, err := c.EndSessions(ctx, user)
	return err
}

// CreateKey makes an API key.
func (c *Client) CreateKey(ctx context.Context, key NewKey) (CreatedKey, error) {
	r := request{method: http.MethodPost, path: "/keys", query: c.withWorkspace(nil), body: key}
	return call[CreatedKey](ctx, c, r)
}

// Key returns an API key, without its secret.
func (c *Client) Key(ctx context.Context, id int64) (Key, error) {
	return call[Key](ctx, c, request{method: http.MethodGet, path: keyPath(id)})
}

// AllKeys yields the keys that the caller may manage. If user is an email, it yields only that user's. An error is the
// last thing that it yields.
func (c *Client) AllKeys(ctx context.Context, user string) iter.Seq2[Key, error] {
	return allItems[Key](ctx, c, "/keys", c.withWorkspace(url.Values{"user": {user}}))
}

// EditKey changes a key, and returns it as it now is.
func (c *Client) EditKey(ctx context.Context, id int64, patch KeyPatch) (Key, error) {
	return call[Key](ctx, c, request{method: http.MethodPatch, path: keyPath(id), body: patch})
}

// RevokeKey revokes a key for good, with all keys that were made with it, directly or not. Their links stay.
func (c *Client) RevokeKey(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: keyPath(id)})
}

// RevokeKeyKeepingChildren is RevokeKey, but the keys that it has made go on working.
func (c *Client) RevokeKeyKeepingChildren(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: keyPath(id), query: url.Values{"keep_children": {"true"}}})
}
