package account

import (
	"cmp"
	"context"
	"slices"

	"shortlist/internal/lib/fault"
)

// Role is what somebody may do in a workspace. Each role includes those before it. Its values are stored.
type Role int

// The roles.
const (
	Outsider Role = iota // sees nothing of the workspace
	Viewer               // reads
	Editor               // also writes links, boards and scores
	Owner                // also manages members, keys and settings
)

var roleNames = []string{"", "viewer", "editor", "owner"}

// String returns the role as the API calls it, which for an Outsider is empty.
func (r Role) String() string { return roleNames[r] }

// ParseRole reads the name of a role that a member can have.
func ParseRole(name string) (Role, error) {
	if role := Role(slices.Index(roleNames, name)); role > Outsider {
		return role, nil
	}
	return Outsider, fault.InvalidValue.Field("role", "must be viewer, editor or owner")
}

// AllWorkspaces takes the place of a workspace's ID when an administrator reads all of them together.
const AllWorkspaces int64 = 0

var errNeedsOneWorkspace = fault.InvalidValue.Field("workspace", "cannot be all here; name one workspace")

// RoleIn returns what the caller may do in a workspace, and so with whatever has that workspace as its owner. All
// access is decided here. It does not check scopes.
func (c *Caller) RoleIn(workspace int64) Role {
	if c.Admin {
		return Owner
	}
	return c.RoleAsMember(workspace)
}

// RoleAsMember is RoleIn without the rights of an administrator.
func (c *Caller) RoleAsMember(workspace int64) Role {
	switch {
	case workspace != c.User || c.User == 0:
		return c.roles[workspace]
	case c.WorkspaceKey:
		return Editor
	default:
		return Owner
	}
}

// RequireRole returns an error unless the caller has at least a role in a workspace. An outsider gets notFound, and so
// does not learn that the thing exists.
func (c *Caller) RequireRole(workspace int64, needed Role, notFound error) error {
	switch role := c.RoleIn(workspace); {
	case role == Outsider:
		return notFound
	case role < needed:
		return fault.RoleRequired.New("this needs the role %s in the workspace, and yours is %s", needed, role)
	default:
		return nil
	}
}

// RequireIn returns an error unless the caller has a scope, and the role that it takes to use it in a workspace: Editor
// for a scope that writes, and otherwise Viewer.
func (c *Caller) RequireIn(workspace int64, scope Scopes, notFound error) error {
	needed := Viewer
	if scope.writes() {
		needed = Editor
	}
	return cmp.Or(c.Require(scope), c.RequireRole(workspace, needed, notFound))
}

// May reports whether RequireIn would let the caller use a scope in a workspace.
func (c *Caller) May(workspace int64, scope Scopes) bool {
	return c.RequireIn(workspace, scope, ErrWorkspaceNotFound) == nil
}

// RequireHere is RequireIn for the workspace that the request names. It refuses to write to AllWorkspaces.
func (c *Caller) RequireHere(scope Scopes) error {
	if err := c.RequireIn(c.Workspace(), scope, ErrWorkspaceNotFound); err != nil || !scope.writes() {
		return err
	}
	return c.RequireOneWorkspace()
}

// RequireOneWorkspace returns an error if the request names AllWorkspaces.
func (c *Caller) RequireOneWorkspace() error {
	if c.named.Slug == AllSlug {
		return errNeedsOneWorkspace
	}
	return nil
}

func (s Scopes) writes() bool { return s&(WriteLinks|WriteBoards|WriteScores|WriteConversions) != 0 }

// Workspace returns the ID of the workspace that the request names, which may be AllWorkspaces. If it names none, that
// is the workspace of its key, or else the caller's personal one.
func (c *Caller) Workspace() int64 {
	if c.named.Slug == "" {
		return c.User
	}
	return c.named.ID
}

// WorkspaceOrAll is Workspace for the lists in which an administrator who names no workspace gets all of them.
func (c *Caller) WorkspaceOrAll() int64 {
	if c.named.Slug == "" && c.Admin {
		return AllWorkspaces
	}
	return c.Workspace()
}

// NamedWorkspace returns what InWorkspace has found. Its Slug is empty if the request names no workspace.
func (c *Caller) NamedWorkspace() Workspace { return c.named }

// InSharedWorkspace reports whether the caller's Workspace is a shared one.
func (c *Caller) InSharedWorkspace() bool { return c.named.Shared() }

// InWorkspace returns the caller of a request that names a workspace: by its slug, as PersonalSlug, or for an
// administrator as AllSlug. An empty slug changes nothing. An outsider gets ErrWorkspaceNotFound.
func (s *Service) InWorkspace(ctx context.Context, caller Caller, slug string) (_ Caller, err error) {
	switch slug = normalizeName(slug); {
	case slug == "":
	case !caller.Known():
		err = ErrNoKey
	case slug == AllSlug:
		caller.named, err = Workspace{ID: AllWorkspaces, Slug: AllSlug}, caller.Require(Admin)
	case slug == PersonalSlug && caller.WorkspaceKey:
		err = fault.WorkspaceNotFound.New("a workspace's key has no personal workspace")
	case slug == PersonalSlug:
		caller.named = personalWorkspace(caller.User)
	default:
		caller.named, err = s.workspacesBySlug.Get(ctx, slug, func(ctx context.Context) (Workspace, error) {
			return s.workspaceBySlug(context.WithoutCancel(ctx), slug) // others may be waiting for it
		})
		err = cmp.Or(err, caller.RequireRole(caller.named.ID, Viewer, ErrWorkspaceNotFound))
	}
	if err != nil {
		return Anonymous, err
	}
	return caller, nil
}

// InWorkspaceByID is InWorkspace for the workspace that owns a link or a board. Somebody else's personal workspace
// cannot be named, and leaves the caller in their own.
func (s *Service) InWorkspaceByID(ctx context.Context, caller Caller, id int64) (Caller, error) {
	w, err := s.WorkspaceByID(ctx, id)
	if err == nil && w.Deleted {
		err = ErrWorkspaceNotFound
	}
	if err = cmp.Or(err, caller.RequireRole(id, Viewer, ErrWorkspaceNotFound)); err != nil {
		return Anonymous, err
	}
	if caller.named = w; !w.Shared() {
		caller.named = personalWorkspace(caller.User)
	}
	return caller, nil
}
