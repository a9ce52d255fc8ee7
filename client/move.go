package client

import "context"

// MoveLink moves a link, with its statistics, to the workspace with a slug or to "personal".
func (c *Client) MoveLink(ctx context.Context, ref LinkRef, workspace string) (Link, error) {
	return c.EditLink(ctx, ref, LinkPatch{Workspace: Set(workspace)})
}

// MoveBoard moves a board, with its scores, to the workspace with a slug or to "personal".
func (c *Client) MoveBoard(ctx context.Context, name, workspace string) (Board, error) {
	return c.EditBoard(ctx, name, BoardPatch{Workspace: Set(workspace)})
}
