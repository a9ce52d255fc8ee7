package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
)

func (s *server) workspaceRoutes() {
	op := operations("Workspaces", allScopes, allScopes)
	create := op("create-workspace", "POST /workspaces", "Create a shared workspace", conflict)
	route(s, s.createWorkspace, create.needs("admin").creating(maxAccountBytes))
	route(s, s.listWorkspaces, op("list-workspaces", "GET /workspaces",
		"List your workspaces with your role, or as an administrator all").needs(anyScope))
	route(s, s.getWorkspace, op("get-workspace", "GET /workspaces/{slug}", "Get a workspace", notFound).needs(anyScope))
	route(s, s.editWorkspace, op("edit-workspace", "PATCH /workspaces/{slug}", "Rename a workspace, or set its quotas",
		notFound, conflict).withBody(maxAccountBytes))
	route(s, s.deleteWorkspace, op("delete-workspace", "DELETE /workspaces/{slug}",
		"Delete a workspace that has no links or boards", notFound, conflict))
	s.memberRoutes(op)
	route(s, s.serverOverview, op("list-workspace-counts", "GET /overview",
		"Get the server's totals, and its workspaces with their counts").needs("admin"))
}

// WorkspaceRef names a workspace in a request's path.
type WorkspaceRef struct {
	Slug string `path:"slug"`
}

func workspaceFields(p *client.WorkspacePatch) account.WorkspaceFields {
	f := account.WorkspaceFields{
		Slug: p.Slug.Pointer(), Name: p.Name.Pointer(),
		BoardQuota: limitField(p.BoardQuota), MemberQuota: limitField(p.MemberQuota),
	}
	if p.Quota.IsNull() {
		f.Creates = new(*int64)
	} else if q := p.Quota.Pointer(); q != nil {
		f.Creates, f.Per = limitField(q.Creates), q.Per.Pointer()
	}
	return f
}

func (s *server) createWorkspace(
	ctx context.Context, caller account.Caller, in *body[client.NewWorkspace],
) (*body[client.Workspace], error) {
	n := in.Body
	f := workspaceFields(&client.WorkspacePatch{Quota: n.Quota, BoardQuota: n.BoardQuota, MemberQuota: n.MemberQuota})
	f.Slug, f.Name = &n.Slug, nilIfZero(n.Name)
	w, err := s.Accounts.CreateWorkspace(ctx, caller, f)
	return &body[client.Workspace]{presentWorkspace(&caller, w)}, err
}

type listWorkspacesRequest struct {
	Paging

	Mine bool `query:"mine" doc:"For an administrator: only the workspaces that you are a member of."`
}

func (s *server) listWorkspaces(
	ctx context.Context, caller account.Caller, in *listWorkspacesRequest,
) (*body[client.WorkspacePage], error) {
	workspaces, next, err := s.Accounts.Workspaces(ctx, caller, in.Mine, in.Cursor, in.Limit)
	items := mapSlice(workspaces, func(w account.Workspace) client.Workspace { return presentWorkspace(&caller, w) })
	return &body[client.WorkspacePage]{client.WorkspacePage{Items: items, NextCursor: nilIfZero(next)}}, err
}

func (s *server) getWorkspace(
	ctx context.Context, caller account.Caller, in *WorkspaceRef,
) (*body[client.Workspace], error) {
	w, err := s.Accounts.Workspace(ctx, caller, in.Slug)
	return &body[client.Workspace]{presentWorkspace(&caller, w)}, err
}

type editWorkspaceRequest struct {
	WorkspaceRef

	Body client.WorkspacePatch
}

func (s *server) editWorkspace(
	ctx context.Context, caller account.Caller, in *editWorkspaceRequest,
) (*body[client.Workspace], error) {
	w, err := s.Accounts.EditWorkspace(ctx, caller, in.Slug, workspaceFields(&in.Body))
	return &body[client.Workspace]{presentWorkspace(&caller, w)}, err
}

func (s *server) deleteWorkspace(ctx context.Context, caller account.Caller, in *WorkspaceRef) (*struct{}, error) {
	return nil, s.Accounts.DeleteWorkspace(ctx, caller, in.Slug)
}

func (s *server) serverOverview(
	ctx context.Context, caller account.Caller, in *Paging,
) (*body[client.Overview], error) {
	o, err := s.Accounts.Overview(ctx, caller, in.Cursor, in.Limit)
	return &body[client.Overview]{client.Overview{
		Users: o.Users, Workspaces: o.Workspaces, Boards: o.Boards, NextCursor: nilIfZero(o.Next),
		Items: mapSlice(o.Items, func(w account.WorkspaceSummary) client.WorkspaceSummary {
			return client.WorkspaceSummary{
				Workspace: presentWorkspace(&caller, w.Workspace), Members: w.Members, Groups: w.Groups, Keys: w.Keys,
				Boards: w.Boards, Links: client.LinkCount{Count: w.Links, Exact: !w.MoreLinks}, HasOwner: w.HasOwner,
			}
		}),
	}}, err
}

func presentWorkspace(caller *account.Caller, w account.Workspace) client.Workspace {
	shown := client.Workspace{
		Slug: w.Slug, Name: w.Name, Role: caller.RoleIn(w.ID).String(),
		BoardQuota: w.BoardQuota, MemberQuota: w.MemberQuota, CreatedAt: w.CreatedAt,
	}
	if q := w.Quota; q.Creates != nil {
		shown.Quota = &client.WorkspaceQuota{Creates: client.Set(*q.Creates), Per: client.Set(duration.Format(q.Per))}
	}
	return shown
}
