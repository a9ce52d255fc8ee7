package sqlstore

import (
	"context"
	"fmt"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

const keyColumns = `id, version, user_id, hash, hint, name, scopes, creates, redirects, per, made_by, parents,
	yourls_secret, for_workspace, created_by, created_at, expires_at, revoked_at`

func keyFields(k *account.Key) []any {
	return []any{
		&k.ID, &k.Version, &k.Owner, &k.Hash, &k.Hint, &k.Name, &k.Scopes, &k.Quota.Creates, &k.Quota.Redirects,
		&k.Quota.Per, &k.MadeBy,
		storedJSON{&k.QuotaParents},
		&k.YOURLSSecret, &k.ForWorkspace, &k.CreatedBy,
		(*storedTime)(&k.CreatedAt), (*storedTime)(&k.ExpiresAt), (*storedTime)(&k.RevokedAt), (*storedTime)(&k.UsedAt),
	}
}

// Key implements account.Store.
func (s *Store) Key(ctx context.Context, ref account.KeyRef) (k account.Key, err error) {
	where, arg := `id = ?`, any(ref.ID)
	if ref.Hash != nil {
		where, arg = `hash = ?`, ref.Hash
	}
	found, err := s.lookup(ctx, `SELECT `+keyColumns+`, used_at FROM api_keys WHERE `+where, []any{arg}, keyFields(&k)...)
	return k, unlessFound(found, err, account.ErrNotFound)
}

// Keys implements account.Store.
func (s *Store) Keys(ctx context.Context, user, family, after int64, limit int) ([]account.Key, error) {
	var where conditions
	if where.add(`revoked_at IS NULL AND id > ?`, after); user != 0 {
		where.add(`user_id = ?`, user)
	}
	if family != 0 {
		where.add(`(id = ? OR replace(replace(parents, '[', ','), ']', ',') LIKE ?)`, family, fmt.Sprintf("%%,%d,%%", family))
	}
	return list(ctx, s, keyFields,
		`SELECT `+keyColumns+`, used_at FROM api_keys WHERE `+where.String()+` ORDER BY id LIMIT ?`,
		append(where.args, limit)...)
}

// YOURLSKeys implements account.Store.
func (s *Store) YOURLSKeys(ctx context.Context) ([]account.YOURLSKey, error) {
	return list(ctx, s, func(k *account.YOURLSKey) []any { return []any{&k.Owner, &k.Secret} },
		`SELECT user_id, yourls_secret FROM api_keys WHERE yourls_secret <> '' AND revoked_at IS NULL`)
}

// CountKeys implements account.Store.
func (s *Store) CountKeys(ctx context.Context, user int64) (n int, err error) {
	_, err = s.lookup(ctx, `SELECT count(*) FROM api_keys WHERE user_id = ?`, []any{user}, &n)
	return n, err
}

func (s executor) saveKey(w *account.SaveKey) error {
	k := w.Key
	if err := s.lockAccounts(); err != nil {
		return err
	}
	found, err := s.row(`SELECT 1 FROM users WHERE id = ? UNION ALL SELECT 1 FROM workspaces WHERE id = ? AND NOT deleted`,
		[]any{k.Owner, k.Owner}, new(int))
	if found && k.ID == 0 && k.MadeBy != 0 {
		found, err = s.row(`SELECT 1 FROM api_keys WHERE id = ? AND revoked_at IS NULL`, []any{k.MadeBy}, new(int))
	}
	if found && w.Session != nil {
		found, err = s.row(`SELECT 1 FROM sessions WHERE hash = ?`, []any{w.Session}, new(int))
	}
	if err := unlessFound(found, err, unit.ErrConflict); err != nil {
		return err
	}
	w.ID, err = s.save("api_keys", keyColumns, k.ID, k.Version, k.Owner, k.Hash, k.Hint, k.Name, int64(k.Scopes),
		k.Quota.Creates, k.Quota.Redirects, int64(k.Quota.Per), k.MadeBy, jsonList(k.QuotaParents), k.YOURLSSecret,
		k.ForWorkspace, k.CreatedBy, micros(k.CreatedAt), micros(k.ExpiresAt), micros(k.RevokedAt))
	return err
}

// dropKeysOf deletes the keys of a user or a workspace, and their use of quotas.
func (s executor) dropKeysOf(owner int64) error {
	_, err := s.exec(`DELETE FROM quota_usage WHERE meter = ? OR meter IN (SELECT id FROM api_keys WHERE user_id = ?)`,
		-owner, owner)
	if err == nil {
		_, err = s.exec(`DELETE FROM api_keys WHERE user_id = ?`, owner)
	}
	return err
}

// keyFamily returns the condition for the keys of a family that are not revoked. It reaches them even through keys that
// are.
func keyFamily(f account.KeyFamily) conditions {
	where := condition(`revoked_at IS NULL AND id IN (WITH RECURSIVE family (id) AS (
		SELECT id FROM api_keys WHERE id = ? UNION SELECT k.id FROM api_keys k JOIN family ON k.made_by = family.id
	) SELECT id FROM family)`, f.ID)
	if f.Workspaces != nil {
		in, args := inList(f.Workspaces)
		where.add(`(NOT for_workspace OR user_id IN `+in+`)`, args...)
	}
	return where
}

func (s executor) revokeKey(w account.RevokeKey) error {
	where := keyFamily(w.KeyFamily)
	if w.KeepChildren {
		where.add(`id = ?`, w.ID)
	}
	if err := s.lockAccounts(); err != nil {
		return err
	}
	_, err := s.exec(`UPDATE api_keys SET version = version + 1, revoked_at = ? WHERE `+where.String(),
		append([]any{micros(w.At)}, where.args...)...)
	return err
}

// CountDescendants implements account.Store.
func (s *Store) CountDescendants(ctx context.Context, family account.KeyFamily) (n int, err error) {
	where := keyFamily(family)
	where.add(`id <> ?`, family.ID)
	_, err = s.lookup(ctx, `SELECT count(*) FROM api_keys WHERE `+where.String(), where.args, &n)
	return n, err
}

// WorkspaceKeysIn implements account.Store.
func (s *Store) WorkspaceKeysIn(ctx context.Context, family account.KeyFamily, limit int) ([]account.Key, error) {
	where := keyFamily(family)
	where.add(`for_workspace AND id <> ?`, family.ID)
	return quickList(ctx, s, keyFields,
		`SELECT `+keyColumns+`, used_at FROM api_keys WHERE `+where.String()+` ORDER BY id LIMIT ?`,
		append(where.args, limit)...)
}

func (s executor) touchKeys(usedAt account.TouchKeys) error {
	for id, at := range usedAt {
		if _, err := s.exec(`UPDATE api_keys SET used_at = ? WHERE id = ?`, micros(at), id); err != nil {
			return err
		}
	}
	return nil
}
