package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
)

// InWorkspace returns a client whose creates, lists, statistics, imports and exports are those of a workspace. The slug
// may also be "personal", or for an administrator's reads "all". A link or a board that a call names is found in any
// workspace. The two clients share their HTTP.
func (c *Client) InWorkspace(slug string) *Client {
	other := *c
	other.workspace = slug
	return &other
}

// withWorkspace returns a query together with the client's workspace.
func (c *Client) withWorkspace(query url.Values) url.Values {
	with := url.Values{"workspace": {c.workspace}}
	maps.Copy(with, query)
	return with
}

func workspacePath(slug string) string { return "/workspaces/" + url.PathEscape(slug) }

func memberPath(slug, email string) string {
	return workspacePath(slug) + "/members/" + url.PathEscape(email)
}

func groupPath(slug, name string) string {
	return workspacePath(slug) + "/groups/" + url.PathEscape(name)
}

// CreateWorkspace makes a shared workspace. It is for administrators.
func (c *Client) CreateWorkspace(ctx context.Context, workspace NewWorkspace) (Workspace, error) {
	return call[Workspace](ctx, c, request{method: http.MethodPost, path: "/workspaces", body: workspace})
}

// Workspace returns a shared workspace, with the caller's role.
func (c *Client) Workspace(ctx context.Context, slug string) (Workspace, error) {
	return call[Workspace](ctx, c, request{method: http.MethodGet, path: workspacePath(slug)})
}

// AllWorkspaces yields the caller's shared workspaces by slug, or for an administrator all. An error is the last thing
// that it yields.
func (c *Client) AllWorkspaces(ctx context.Context) iter.Seq2[Workspace, error] {
	return allItems[Workspace](ctx, c, "/workspaces", nil)
}

// MyWorkspaces is AllWorkspaces, except that an administrator too gets only those that they are a member of.
func (c *Client) MyWorkspaces(ctx context.Context) iter.Seq2[Workspace, error] {
	return allItems[Workspace](ctx, c, "/workspaces", url.Values{"mine": {"true"}})
}

// EditWorkspace changes a workspace, and returns it as it now is.
func (c *Client) EditWorkspace(ctx context.Context, slug string, patch WorkspacePatch) (Workspace, error) {
	return call[Workspace](ctx, c, request{method: http.MethodPatch, path: workspacePath(slug), body: patch})
}

// DeleteWorkspace deletes a workspace that has no links and no boards, with its keys.
func (c *Client) DeleteWorkspace(ctx context.Context, slug string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: workspacePath(slug)})
}

// WorkspaceMembers yields a workspace's members by email. An error is the last thing that it yields.
func (c *Client) WorkspaceMembers(ctx context.Context, slug string) iter.Seq2[WorkspaceMember, error] {
	return allItems[WorkspaceMember](ctx, c, workspacePath(slug)+"/members", nil)
}

// SetWorkspaceMember gives someone the role "viewer", "editor" or "owner". An email without an account is invited.
func (c *Client) SetWorkspaceMember(ctx context.Context, slug, email, role string) (AddedMember, error) {
	r := request{method: http.MethodPut, path: memberPath(slug, email), body: RoleChange{role}}
	return call[AddedMember](ctx, c, r)
}

// RemoveWorkspaceMember takes a member's role away. With the caller's own email, the caller leaves. It returns any
// role that they keep, through a group or as an administrator.
func (c *Client) RemoveWorkspaceMember(ctx context.Context, slug, email string) (kept string, _ error) {
	var header http.Header
	err := c.do(ctx, request{method: http.MethodDelete, path: memberPath(slug, email), header: &header})
	return header.Get("Shortlist-Kept-Role"), err
}

// WorkspaceGroups returns the groups that have a role in a workspace, by name.
func (c *Client) WorkspaceGroups(ctx context.Context, slug string) ([]WorkspaceGroup, error) {
	groups, err := call[WorkspaceGroups](ctx, c, request{method: http.MethodGet, path: workspacePath(slug) + "/groups"})
	return groups.Items, err
}

// SetWorkspaceGroup gives everyone in a group a role.
func (c *Client) SetWorkspaceGroup(ctx context.Context, slug, name, role string) (WorkspaceGroup, error) {
	r := request{method: http.MethodPut, path: groupPath(slug, name), body: RoleChange{role}}
	return call[WorkspaceGroup](ctx, c, r)
}

// RemoveWorkspaceGroup takes a group's role away.
func (c *Client) RemoveWorkspaceGroup(ctx context.Context, slug, name string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: groupPath(slug, name)})
}

// Overview returns the server's totals, and one page of its workspaces with their counts. It is for administrators.
func (c *Client) Overview(ctx context.Context, p Paging) (Overview, error) {
	return call[Overview](ctx, c, p.addTo(request{method: http.MethodGet, path: "/overview", query: url.Values{}}))
}
