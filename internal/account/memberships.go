package account

import (
	"context"
	"maps"
	"slices"

	"shortlist/internal/lib/fault"
)

// Membership is a shared workspace, with the role that a user has in it by name or through a group.
type Membership struct {
	Workspace

	Role Role
}

// IsMember reports whether the caller has a role in any shared workspace, without the rights of an administrator.
func (c *Caller) IsMember() bool { return len(c.roles) > 0 }

// MainWorkspace returns the shared workspace that a newcomer most likely wants: the one that invited them, or else the
// first by slug that they can edit, or else the first. It is zero for someone who is a member of none.
func (s *Service) MainWorkspace(ctx context.Context, caller Caller) (Workspace, error) {
	if caller.RoleAsMember(caller.InvitedTo) != Outsider {
		return s.WorkspaceByID(ctx, caller.InvitedTo)
	}
	for _, role := range []Role{Editor, Viewer} {
		if ids := caller.workspacesWhere(role); len(ids) > 0 {
			first, err := s.store.Workspaces(ctx, ids, "", 1)
			if err != nil {
				return Workspace{}, err
			} else if len(first) > 0 {
				return first[0], nil
			}
		}
	}
	return Workspace{}, nil
}

// Memberships returns the first of a user's shared workspaces by slug, and how many they have in all. It is for
// administrators.
func (s *Service) Memberships(
	ctx context.Context, caller Caller, u *User, limit int,
) (memberships []Membership, total int, _ error) {
	if err := caller.Require(Admin); err != nil {
		return nil, 0, err
	}
	roles, err := s.store.Roles(ctx, u)
	if err != nil || len(roles) == 0 {
		return nil, 0, err
	}
	workspaces, err := s.store.Workspaces(ctx, slices.Collect(maps.Keys(roles)), "", limit)
	for _, w := range workspaces {
		memberships = append(memberships, Membership{w, roles[w.ID]})
	}
	return memberships, len(roles), err
}

// Member returns one of those whom Members lists.
func (s *Service) Member(ctx context.Context, caller Caller, slug, email string) (Member, error) {
	w, err := s.workspaceAs(ctx, caller, slug, Viewer)
	if err != nil {
		return Member{}, err
	}
	m, err := s.member(ctx, &w, email)
	if err == nil && m.Role == Outsider {
		return Member{}, fault.MembershipNotFound.New("%q has no role of their own in the workspace", m.Email)
	}
	return m, err
}
