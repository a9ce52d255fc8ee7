package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
)

func (s *server) memberRoutes(op func(id, pattern, summary string, errors ...int) operation) {
	const members, groups = " /workspaces/{slug}/members", " /workspaces/{slug}/groups"
	route(s, s.listMembers, op("list-workspace-members", "GET"+members, "List a workspace's members", notFound))
	route(s, s.setMember, op("set-workspace-member", "PUT"+members+"/{email}",
		"Give someone a role, and invite them if they have no account", notFound, conflict).withBody(maxAccountBytes))
	route(s, s.removeWorkspaceMember, op("remove-workspace-member", "DELETE"+members+"/{email}",
		"Remove a member, or leave", notFound, conflict))
	route(s, s.listGroupRoles, op("list-workspace-groups", "GET"+groups, "List the groups that have a role", notFound))
	route(s, s.setGroupRole, op("set-workspace-group", "PUT"+groups+"/{name}",
		"Give everyone in a group a role", notFound, conflict).withBody(maxAccountBytes))
	route(s, s.removeGroupRole, op("remove-workspace-group", "DELETE"+groups+"/{name}",
		"Take a group's role away", notFound, conflict))
}

// WorkspaceMemberRef names a workspace's member in a request.
type WorkspaceMemberRef struct {
	WorkspaceRef

	Email string `path:"email"`
}

// GroupRef names a workspace's group in a request.
type GroupRef struct {
	WorkspaceRef

	Name string `path:"name"`
}

type listMembersRequest struct {
	WorkspaceRef
	Paging
}

func (s *server) listMembers(
	ctx context.Context, caller account.Caller, in *listMembersRequest,
) (*body[client.WorkspaceMemberPage], error) {
	members, next, err := s.Accounts.Members(ctx, caller, in.Slug, in.Cursor, in.Limit)
	page := client.WorkspaceMemberPage{Items: mapSlice(members, presentMember), NextCursor: nilIfZero(next)}
	return &body[client.WorkspaceMemberPage]{page}, err
}

type setMemberRequest struct {
	WorkspaceMemberRef

	Body client.RoleChange
}

func (s *server) setMember(
	ctx context.Context, caller account.Caller, in *setMemberRequest,
) (*body[client.AddedMember], error) {
	role, err := account.ParseRole(in.Body.Role)
	if err != nil {
		return nil, err
	}
	m, invitation, err := s.Accounts.SetMember(ctx, caller, in.Slug, in.Email, role)
	return &body[client.AddedMember]{client.AddedMember{
		WorkspaceMember: presentMember(m), Invitation: s.presentReset(invitation.Link), Mailed: invitation.Mailed,
	}}, err
}

type removedMember struct {
	Kept string `header:"Shortlist-Kept-Role" doc:"Any role that they keep, through a group or as an administrator."`
}

func (s *server) removeWorkspaceMember(
	ctx context.Context, caller account.Caller, in *WorkspaceMemberRef,
) (*removedMember, error) {
	kept, err := s.Accounts.RemoveMember(ctx, caller, in.Slug, in.Email)
	return &removedMember{kept.String()}, err
}

func (s *server) listGroupRoles(
	ctx context.Context, caller account.Caller, in *WorkspaceRef,
) (*body[client.WorkspaceGroups], error) {
	groups, err := s.Accounts.GroupRoles(ctx, caller, in.Slug)
	return &body[client.WorkspaceGroups]{client.WorkspaceGroups{Items: mapSlice(groups, presentGroupRole)}}, err
}

type setGroupRoleRequest struct {
	GroupRef

	Body client.RoleChange
}

func (s *server) setGroupRole(
	ctx context.Context, caller account.Caller, in *setGroupRoleRequest,
) (*body[client.WorkspaceGroup], error) {
	role, err := account.ParseRole(in.Body.Role)
	if err != nil {
		return nil, err
	}
	g, err := s.Accounts.SetGroupRole(ctx, caller, in.Slug, in.Name, role)
	return &body[client.WorkspaceGroup]{presentGroupRole(g)}, err
}

func (s *server) removeGroupRole(ctx context.Context, caller account.Caller, in *GroupRef) (*struct{}, error) {
	_, err := s.Accounts.SetGroupRole(ctx, caller, in.Slug, in.Name, account.Outsider)
	return nil, err
}

func presentMember(m account.Member) client.WorkspaceMember {
	return client.WorkspaceMember{Email: m.Email, Name: m.Name, Role: m.Role.String(), Status: string(m.Status())}
}

func presentGroupRole(g account.GroupRole) client.WorkspaceGroup {
	return client.WorkspaceGroup{Name: g.Name, Role: g.Role.String()}
}
