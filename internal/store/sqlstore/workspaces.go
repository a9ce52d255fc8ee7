package sqlstore

import (
	"cmp"
	"context"
	"database/sql"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

const (
	workspaceColumns = `id, version, slug, name, creates, per, board_quota, member_quota, created_at`
	selectWorkspaces = `SELECT ` + workspaceColumns + `, additions, deleted FROM workspaces`
)

func workspaceFields(w *account.Workspace) []any {
	return []any{
		&w.ID, &w.Version, &w.Slug, &w.Name, &w.Quota.Creates, &w.Quota.Per, &w.BoardQuota, &w.MemberQuota,
		(*storedTime)(&w.CreatedAt), &w.Additions, &w.Deleted,
	}
}

// Workspace implements account.WorkspaceStore.
func (s *Store) Workspace(ctx context.Context, ref account.WorkspaceRef) (w account.Workspace, err error) {
	where, arg := `id = ?`, any(ref.ID)
	if ref.Slug != "" {
		where, arg = `NOT deleted AND slug = ?`, ref.Slug
	}
	found, err := s.lookup(ctx, selectWorkspaces+` WHERE `+where, []any{arg}, workspaceFields(&w)...)
	return w, unlessFound(found, err, account.ErrNotFound)
}

// Workspaces implements account.WorkspaceStore.
func (s *Store) Workspaces(ctx context.Context, ids []int64, after string, limit int) ([]account.Workspace, error) {
	where := condition(`slug > ?`, after)
	if ids == nil {
		where.add(`NOT deleted`)
	} else {
		in, args := inList(ids)
		where.add(`id IN `+in, args...)
	}
	return quickList(ctx, s, workspaceFields, selectWorkspaces+` WHERE `+where.String()+` ORDER BY slug LIMIT ?`,
		append(where.args, limit)...)
}

// WorkspaceSummaries implements account.WorkspaceStore.
func (s *Store) WorkspaceSummaries(ctx context.Context, after string, limit int) ([]account.WorkspaceSummary, error) {
	fields := func(w *account.WorkspaceSummary) []any {
		return append(workspaceFields(&w.Workspace), &w.Members, &w.Groups, &w.Keys, &w.Boards, &w.HasOwner)
	}
	return list(ctx, s, fields, `SELECT `+workspaceColumns+`, additions, deleted,
			(SELECT count(*) FROM workspace_members WHERE workspace = w.id),
			(SELECT count(*) FROM workspace_groups WHERE workspace = w.id),
			(SELECT count(*) FROM api_keys WHERE user_id = w.id AND revoked_at IS NULL),
			(SELECT count(*) FROM boards WHERE owner = w.id),
			EXISTS (`+ownersOf(`w.id`)+`)
		FROM workspaces w WHERE NOT deleted AND slug > ? ORDER BY slug LIMIT ?`, after, limit)
}

// ServerTotals implements account.WorkspaceStore.
func (s *Store) ServerTotals(ctx context.Context) (t account.Totals, err error) {
	err = s.scan(ctx, `SELECT (SELECT count(*) FROM users WHERE email <> ''),
		(SELECT count(*) FROM workspaces WHERE NOT deleted), (SELECT count(*) FROM boards)`, nil,
		func(rows *sql.Rows) error { return rows.Scan(&t.Users, &t.Workspaces, &t.Boards) })
	return t, err
}

func (s executor) saveWorkspace(write *account.SaveWorkspace) error {
	w := write.Workspace
	if err := s.lockAccounts(); err != nil {
		return err
	}
	taken, err := s.row(`SELECT 1 FROM workspaces WHERE NOT deleted AND slug = ? AND id <> ?`,
		[]any{w.Slug, w.ID}, new(int))
	if err != nil || taken {
		return cmp.Or(err, account.ErrSlugTaken)
	}
	write.ID, err = s.saveWithCounter("users", "workspaces", workspaceColumns, w.ID, w.Version,
		w.Slug, w.Name, w.Quota.Creates, int64(w.Quota.Per), w.BoardQuota, w.MemberQuota, micros(w.CreatedAt))
	if err != nil || w.ID != 0 {
		return err
	}
	return s.checkRows(account.MaxWorkspaces, account.ErrTooManyWorkspaces, `workspaces WHERE NOT deleted`)
}

// checkRows returns refusal if more than limit rows are selected by from, which is what follows that word in a query.
func (s executor) checkRows(limit int, refusal error, from string, args ...any) error {
	over, err := s.row(`SELECT 1 FROM `+from+` LIMIT 1 OFFSET ?`, append(args, limit), new(int))
	return unlessFound(!over, err, refusal)
}

func (s executor) addToWorkspace(w account.AddToWorkspace) error {
	n, err := s.exec(`UPDATE workspaces SET additions = additions + 1 WHERE id = ? AND NOT deleted`, w.ID)
	return unlessChanged(n, err, account.ErrWorkspaceNotFound)
}

func (s executor) deleteWorkspace(write account.DeleteWorkspace) error {
	w := write.Workspace
	if err := s.lockAccounts(); err != nil {
		return err
	}
	n, err := s.exec(`UPDATE workspaces SET deleted = TRUE, version = version + 1
		WHERE id = ? AND version = ? AND additions = ?`, w.ID, w.Version, w.Additions)
	if err := unlessChanged(n, err, unit.ErrConflict); err != nil {
		return err
	}
	for _, table := range []string{`workspace_members`, `workspace_groups`} {
		if _, err := s.exec(`DELETE FROM `+table+` WHERE workspace = ?`, w.ID); err != nil {
			return err
		}
	}
	if _, err := s.exec(`DELETE FROM one_time_links WHERE delivery = ?
		AND user_id IN (SELECT user_id FROM workspace_invitations WHERE workspace = ?)`,
		string(account.Shown), w.ID); err != nil {
		return err
	}
	if err := s.dropKeysOf(w.ID); err != nil {
		return err
	}
	return s.noteDeletedOwner(w.ID, 0)
}
