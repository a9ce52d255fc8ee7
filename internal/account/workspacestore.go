package account

import (
	"context"
	"errors"
)

// A store refuses the writes of this file with these errors.
var (
	ErrSlugTaken         = errors.New("the slug is taken")
	ErrTooManyWorkspaces = errors.New("there are too many workspaces")
	ErrTooManyMembers    = errors.New("the workspace has too many members or groups")
	ErrNoOwner           = errors.New("the workspace has no owner")
)

// WorkspaceStore keeps shared workspaces, and who has which role in them.
type WorkspaceStore interface {
	// Workspace returns a workspace, or ErrNotFound. A deleted one is found only by its ID.
	Workspace(ctx context.Context, ref WorkspaceRef) (Workspace, error)
	// Workspaces lists in order of slug, after the given one, the workspaces with some IDs, even deleted ones. If ids is
	// nil, it lists all that are not deleted.
	Workspaces(ctx context.Context, ids []int64, after string, limit int) ([]Workspace, error)
	// Roles returns a user's highest role in each workspace, by name or through one of their Groups. An Unverified user
	// has one only by name, and only in the workspace that invited them.
	Roles(ctx context.Context, u *User) (map[int64]Role, error)
	// Member returns the user with an email, even if they have no role in the workspace, or else ErrNotFound.
	Member(ctx context.Context, workspace int64, email string) (Member, error)
	// Members lists a workspace's members in order of email, after the given one.
	Members(ctx context.Context, workspace int64, after string, limit int) ([]Member, error)
	// GroupRoles returns the groups that have a role in a workspace, in order of name.
	GroupRoles(ctx context.Context, workspace int64) ([]GroupRole, error)
	// WorkspaceSummaries is Workspaces for all of them, with every count but that of links.
	WorkspaceSummaries(ctx context.Context, after string, limit int) ([]WorkspaceSummary, error)
	// ServerTotals counts the users who have an email, the workspaces that are not deleted, and the boards.
	ServerTotals(ctx context.Context) (Totals, error)
	// AwaitLinkLists returns once the lists of links show every change that was committed before the call.
	AwaitLinkLists(ctx context.Context) error
}

// WorkspaceRef names a workspace by one of its fields.
type WorkspaceRef struct {
	ID   int64
	Slug string
}

// SaveWorkspace is like SaveUser. It may be refused with ErrSlugTaken or ErrTooManyWorkspaces.
type SaveWorkspace struct {
	Workspace *Workspace
	ID        int64 // the result
}

// DeleteWorkspace is the write that deletes a workspace that still has its Version and its Additions, with its members
// and keys. Its statistics are then dropped in the background.
type DeleteWorkspace struct{ Workspace *Workspace }

// AddToWorkspace is the write that counts one of a workspace's Additions. It is refused with ErrWorkspaceNotFound if
// the workspace has been deleted.
type AddToWorkspace struct{ ID int64 }

// SetMember is the write that gives a user a role, or with Outsider removes them. It is a conflict if the user is gone,
// and may be refused with ErrTooManyMembers.
type SetMember struct {
	Workspace, User int64
	Role            Role
	// Invited records for good that this workspace has invited the user, and InvitedBy who did.
	Invited   bool
	InvitedBy string
}

// SetGroupRole is like SetMember. Removing a group that has no role is refused with ErrNotFound.
type SetGroupRole struct {
	Workspace int64
	GroupRole
}

// RequireOwner is a write that changes nothing. It is refused with ErrNoOwner unless the workspace has an owner: a
// group, or a member who is neither locked nor waiting to be verified.
type RequireOwner struct{ Workspace int64 }
