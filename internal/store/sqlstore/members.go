package sqlstore

import (
	"context"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

// Roles implements account.WorkspaceStore.
func (s *Store) Roles(ctx context.Context, u *account.User) (map[int64]account.Role, error) {
	query, args := `SELECT workspace, role FROM workspace_members WHERE user_id = ?`, []any{u.ID}
	if u.Unverified {
		query += ` AND workspace IN (SELECT workspace FROM workspace_invitations WHERE user_id = ?)`
		args = append(args, u.ID)
	} else if len(u.Groups) > 0 {
		in, groups := inList(u.Groups)
		query += ` UNION ALL SELECT workspace, role FROM workspace_groups WHERE name IN ` + in
		args = append(args, groups...)
	}
	fields := func(m *account.SetMember) []any { return []any{&m.Workspace, &m.Role} }
	rows, err := quickList(ctx, s, fields, query, args...)
	roles := make(map[int64]account.Role, len(rows))
	for _, row := range rows {
		roles[row.Workspace] = max(roles[row.Workspace], row.Role)
	}
	return roles, err
}

// selectMembers selects users with their standing in a workspace, whose ID it takes twice.
const selectMembers = `SELECT ` + selectedUserColumns + `,
	coalesce((SELECT role FROM workspace_members WHERE workspace = ? AND user_id = users.id), 0),
	EXISTS (SELECT 1 FROM workspace_invitations WHERE workspace = ? AND user_id = users.id) FROM users`

func memberFields(m *account.Member) []any { return append(userFields(&m.User), &m.Role, &m.Invited) }

// Member implements account.WorkspaceStore.
func (s *Store) Member(ctx context.Context, workspace int64, email string) (m account.Member, err error) {
	found, err := s.lookup(ctx, selectMembers+` WHERE email = ?`, []any{workspace, workspace, email}, memberFields(&m)...)
	return m, unlessFound(found, err, account.ErrNotFound)
}

// Members implements account.WorkspaceStore.
func (s *Store) Members(ctx context.Context, workspace int64, after string, limit int) ([]account.Member, error) {
	return list(ctx, s, memberFields, selectMembers+`
		WHERE id IN (SELECT user_id FROM workspace_members WHERE workspace = ?) AND email > ? ORDER BY email LIMIT ?`,
		workspace, workspace, workspace, after, limit)
}

// GroupRoles implements account.WorkspaceStore.
func (s *Store) GroupRoles(ctx context.Context, workspace int64) ([]account.GroupRole, error) {
	return quickList(ctx, s, func(g *account.GroupRole) []any { return []any{&g.Name, &g.Role} },
		`SELECT name, role FROM workspace_groups WHERE workspace = ? ORDER BY name`, workspace)
}

func (s executor) setMember(w account.SetMember) error {
	if w.Role == account.Outsider {
		_, err := s.exec(`DELETE FROM workspace_members WHERE workspace = ? AND user_id = ?`, w.Workspace, w.User)
		return err
	}
	found, err := s.row(`SELECT 1 FROM users WHERE id = ?`, []any{w.User}, new(int))
	if err = unlessFound(found, err, unit.ErrConflict); err == nil && w.Invited {
		_, err = s.insert(`workspace_invitations`, `user_id, workspace, invited_by`, `ON CONFLICT DO NOTHING`,
			[]any{w.User, w.Workspace, w.InvitedBy})
	}
	if err != nil {
		return err
	}
	return s.putRole(`workspace_members`, `user_id`, account.MaxMembers, w.Workspace, w.User, w.Role)
}

func (s executor) setGroupRole(w account.SetGroupRole) error {
	if w.Role == account.Outsider {
		n, err := s.exec(`DELETE FROM workspace_groups WHERE workspace = ? AND name = ?`, w.Workspace, w.Name)
		return unlessChanged(n, err, account.ErrNotFound)
	}
	return s.putRole(`workspace_groups`, `name`, account.MaxWorkspaceGroups, w.Workspace, w.Name, w.Role)
}

// putRole adds or replaces the role of a user or a group, in a table that may have limit rows for a workspace.
func (s executor) putRole(table, column string, limit int, workspace int64, who any, role account.Role) error {
	if _, err := s.insert(table, `workspace, `+column+`, role`,
		`ON CONFLICT (workspace, `+column+`) DO UPDATE SET role = excluded.role`,
		[]any{workspace, who, int64(role)}); err != nil {
		return err
	}
	return s.checkRows(limit, account.ErrTooManyMembers, table+` WHERE workspace = ?`, workspace)
}

// ownersOf selects a row for each owner that account.RequireOwner accepts, given an expression for a workspace's ID.
func ownersOf(workspace string) string {
	return `SELECT 1 FROM workspace_groups g WHERE g.workspace = ` + workspace + ` AND g.role = 3
		UNION ALL SELECT 1 FROM workspace_members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace = ` + workspace + ` AND m.role = 3 AND NOT (u.locked OR u.disabled OR u.leaving)
			AND (NOT u.unverified OR m.workspace IN (SELECT i.workspace FROM workspace_invitations i WHERE i.user_id = u.id))`
}

func (s executor) requireOwner(w account.RequireOwner) error {
	found, err := s.row(ownersOf(`?`)+` LIMIT 1`, []any{w.Workspace, w.Workspace}, new(int))
	return unlessFound(found, err, account.ErrNoOwner)
}
