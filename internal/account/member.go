package account

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

// Bounds on the users and the groups that have a role in one workspace.
const (
	MaxMembers         = 10_000
	MaxWorkspaceGroups = 100
)

var errLastOwner = fault.LastOwner.New("the workspace would have no owner left; make someone else an owner first")

// Member is a user who has been given a role in a workspace by name, as opposed to through a group.
type Member struct {
	User
	Role Role
	// Invited says that the account was made by this workspace's invitation, and so has its role even if Unverified.
	Invited bool
}

// MemberStatus says whether a member can use their role, and if not, why.
type MemberStatus string

// The statuses. Their values are the API's.
const (
	MemberActive     MemberStatus = "active"
	MemberInvited    MemberStatus = "invited"    // has no password, and has never signed in
	MemberUnverified MemberStatus = "unverified" // gets the role once their email has been verified
	MemberLocked     MemberStatus = "locked"     // or disabled
)

// Status returns the member's status.
func (m Member) Status() MemberStatus {
	switch {
	case m.isShutOut():
		return MemberLocked
	case m.Unverified && !m.Invited:
		return MemberUnverified
	case m.NeverUsed():
		return MemberInvited
	default:
		return MemberActive
	}
}

// GroupRole is the role that everyone in a group has in a workspace.
type GroupRole struct {
	Name string
	Role Role
}

// Members lists a workspace's members by email. Any member may.
func (s *Service) Members(
	ctx context.Context, caller Caller, slug, cursor string, limit int,
) (members []Member, next string, err error) {
	w, err := s.workspaceAs(ctx, caller, slug, Viewer)
	after, cursorErr := paging.ParseText(cursor)
	if err = cmp.Or(err, cursorErr); err != nil {
		return nil, "", err
	}
	members, err = s.store.Members(ctx, w.ID, after, limit+1)
	members, next = paging.Cut(members, limit, func(m *Member) string { return userCursor(&m.User) })
	return members, next, err
}

// SetMember gives the user with an email a role in a workspace. If the email has no account, it makes one and invites
// it; see invitation.go.
func (s *Service) SetMember(
	ctx context.Context, caller Caller, slug, email string, role Role,
) (m Member, invitation Invitation, _ error) {
	inviter := inviter{Service: s, caller: caller}
	err := unit.Retry("workspace", func() error {
		w, err := s.workspaceAs(ctx, caller, slug, Owner)
		if err != nil {
			return err
		}
		if m, err = s.member(ctx, &w, email); err != nil {
			return err
		}
		invitation, err = inviter.invite(&w, &m, role, func(writes ...unit.Write) error {
			writes = append(writes, unit.Deferred(func() unit.Write {
				return SetMember{w.ID, m.ID, role, m.Invited, m.InvitedBy}
			}))
			return s.changeMembers(ctx, caller, &w, "workspace.member", m.Email+": "+role.String(), writes...)
		})
		if errors.Is(err, ErrEmailTaken) { // the account has just been made
			return unit.ErrConflict
		}
		return err
	})
	if err != nil {
		return Member{}, Invitation{}, err
	}
	return m, invitation, nil
}

// RemoveMember takes away the role that a user was given by name, and any invitation that they have yet to use. It
// returns the role that they keep, through a group or as an administrator. Owners may remove anyone, and anyone may
// leave.
func (s *Service) RemoveMember(ctx context.Context, caller Caller, slug, email string) (kept Role, _ error) {
	needed := Owner
	if !caller.WorkspaceKey && normalizeName(email) == caller.Email {
		needed = Viewer
	}
	err := unit.Retry("workspace", func() error {
		w, err := s.workspaceAs(ctx, caller, slug, needed)
		if err != nil {
			return err
		}
		m, err := s.member(ctx, &w, email)
		if err != nil || m.Role == Outsider {
			return cmp.Or[error](err, fault.MembershipNotFound.New(
				"%q has no role of their own in the workspace; one that comes from a group goes with the group", m.Email))
		}
		if kept, err = s.roleWithoutOwn(ctx, &w, &m.User); err != nil {
			return err
		}
		return s.changeMembers(ctx, caller, &w, "workspace.revoke", m.Email,
			SetMember{Workspace: w.ID, User: m.ID}, withdrawInvitation(&m))
	})
	return kept, err
}

// roleWithoutOwn returns the role that a user has in a workspace apart from any that they were given by name.
func (s *Service) roleWithoutOwn(ctx context.Context, w *Workspace, u *User) (role Role, _ error) {
	if u.Admin {
		return Owner, nil
	}
	groups, err := s.store.GroupRoles(ctx, w.ID)
	for _, g := range groups {
		if !u.Unverified && slices.Contains(u.Groups, g.Name) {
			role = max(role, g.Role)
		}
	}
	return role, err
}

// member returns what a workspace knows of an email. The Role is Outsider for someone who is no member, and the ID is 0
// if the email has no account.
func (s *Service) member(ctx context.Context, w *Workspace, text string) (Member, error) {
	email, err := ParseEmail("email", text)
	if err != nil {
		return Member{}, err
	}
	m, err := s.store.Member(ctx, w.ID, email)
	if errors.Is(err, ErrNotFound) {
		return Member{User: User{Email: email}}, nil
	}
	return m, err
}

// GroupRoles lists by name the groups that have a role in a workspace. Any member may.
func (s *Service) GroupRoles(ctx context.Context, caller Caller, slug string) ([]GroupRole, error) {
	w, err := s.workspaceAs(ctx, caller, slug, Viewer)
	if err != nil {
		return nil, err
	}
	return s.store.GroupRoles(ctx, w.ID)
}

// SetGroupRole gives everyone in a group a role in a workspace, or with Outsider takes the group's role away.
func (s *Service) SetGroupRole(
	ctx context.Context, caller Caller, slug, group string, role Role,
) (g GroupRole, _ error) {
	err := unit.Retry("workspace", func() error {
		w, err := s.workspaceAs(ctx, caller, slug, Owner)
		names, nameErr := ParseGroups("name", []string{group})
		if err = cmp.Or(err, nameErr); err != nil {
			return err
		}
		g = GroupRole{names[0], role}
		action, details := "workspace.group", g.Name+": "+role.String()
		if role == Outsider {
			action, details = "workspace.revoke", "the group "+g.Name
		}
		return s.changeMembers(ctx, caller, &w, action, details, SetGroupRole{w.ID, g})
	})
	return g, err
}

// changeMembers commits a change to a workspace's members or groups. Only an administrator may leave it without an
// owner.
func (s *Service) changeMembers(
	ctx context.Context, caller Caller, w *Workspace, action, details string, writes ...unit.Write,
) error {
	if !caller.Admin && caller.RoleIn(w.ID) == Owner { // anyone else can only leave
		writes = append(writes, RequireOwner{w.ID})
	}
	err := s.saveWorkspace(ctx, w, WorkspaceUpdated, append(writes, caller.Audit(s.now(), action, w.Slug, details))...)
	switch {
	case errors.Is(err, ErrNoOwner):
		return errLastOwner
	case errors.Is(err, ErrTooManyMembers):
		return fault.LimitReached.New("a workspace can have %d members and %d groups", MaxMembers, MaxWorkspaceGroups)
	case errors.Is(err, ErrNotFound):
		return fault.MembershipNotFound.New("the group has no role in the workspace")
	default:
		return err
	}
}
