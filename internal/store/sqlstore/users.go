package sqlstore

import (
	"cmp"
	"context"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

const userColumns = `id, version, email, name, admin, group_names, locked, disabled, unverified, leaving,
	deletion_id, board_quota, member_quota, password_hash, created_at,
	sso_issuer, sso_subject, sso_email, sso_groups, sso_warning, no_expiry_digest`

// selectedUserColumns adds what is read with a user, but is not written by saveUser.
const selectedUserColumns = userColumns + `, signed_in_at,
	EXISTS (SELECT 1 FROM second_factors WHERE second_factors.user_id = users.id),
	coalesce((SELECT i.workspace FROM workspace_invitations i WHERE i.user_id = users.id), 0),
	coalesce((SELECT i.invited_by FROM workspace_invitations i WHERE i.user_id = users.id), ''),
	(SELECT max(l.expires_at) FROM one_time_links l
		WHERE l.user_id = users.id AND l.purpose = 'password' AND l.delivery <> 'mailed')`

func userFields(u *account.User) []any {
	return []any{
		&u.ID, &u.Version, &u.Email, &u.Name, &u.Admin,
		storedJSON{&u.Groups},
		&u.Locked, &u.Disabled, &u.Unverified, &u.Deleting, &u.DeletionID, &u.BoardQuota, &u.MemberQuota,
		&u.PasswordHash, (*storedTime)(&u.CreatedAt),
		&u.SSO.Issuer, &u.SSO.Subject, &u.SSO.Email,
		storedJSON{&u.SSO.Groups},
		&u.SSO.Warning, &u.NoExpiryDigest,
		(*storedTime)(&u.SignedInAt), &u.TwoFactor, &u.InvitedTo, &u.InvitedBy, (*storedTime)(&u.ShownLinkExpires),
	}
}

// lockAccounts makes the changes to users and keys take turns.
func (s executor) lockAccounts() error { return s.lockCounter("accounts") }

// User implements account.Store.
func (s *Store) User(ctx context.Context, ref account.UserRef) (u account.User, err error) {
	where, arg := `id = ?`, any(ref.ID)
	switch {
	case ref.Email != "":
		where, arg = `email = ?`, ref.Email
	case ref.AnyAdmin:
		where, arg = `admin AND email <> ? LIMIT 1`, ""
	}
	found, err := s.lookup(ctx, `SELECT `+selectedUserColumns+` FROM users WHERE `+where, []any{arg},
		userFields(&u)...)
	return u, unlessFound(found, err, account.ErrNotFound)
}

// Users implements account.Store.
func (s *Store) Users(ctx context.Context, after string, limit int) ([]account.User, error) {
	return list(ctx, s, userFields,
		`SELECT `+selectedUserColumns+` FROM users WHERE email > ? ORDER BY email LIMIT ?`, after, limit)
}

// UsersByID implements account.Store.
func (s *Store) UsersByID(ctx context.Context, after int64, limit int) ([]account.User, error) {
	return list(ctx, s, userFields, `SELECT `+selectedUserColumns+` FROM users WHERE id > ? ORDER BY id LIMIT ?`,
		after, limit)
}

func (s executor) saveUser(w *account.SaveUser) error {
	u := w.User
	if err := s.lockAccounts(); err != nil {
		return err
	}
	taken, err := s.row(`SELECT 1 FROM users WHERE email = ? AND id <> ?`, []any{u.Email, u.ID}, new(int))
	if err != nil || taken {
		return cmp.Or(err, account.ErrEmailTaken)
	}
	if err := s.checkBindingIsFree(u); err != nil {
		return err
	}
	w.ID, err = s.save("users", userColumns, u.ID, u.Version,
		u.Email, u.Name, u.Admin, jsonList(u.Groups), u.Locked, u.Disabled, u.Unverified, u.Deleting, u.DeletionID,
		u.BoardQuota, u.MemberQuota, u.PasswordHash, micros(u.CreatedAt),
		u.SSO.Issuer, u.SSO.Subject, u.SSO.Email, jsonList(u.SSO.Groups), u.SSO.Warning, u.NoExpiryDigest)
	if err == nil && w.EndSessions {
		err = s.endSessions(account.EndSessions{User: w.ID})
	}
	return err
}

// save inserts a row if id is 0, with the next ID from the table's counter. Otherwise it replaces the row, provided
// that it still has this version. The columns must begin with id and version.
func (s executor) save(table, columns string, id, version int64, rest ...any) (int64, error) {
	return s.saveWithCounter(table, table, columns, id, version, rest...)
}

// saveWithCounter is save for a table that takes its IDs from another's counter.
func (s executor) saveWithCounter(counter, table, columns string, id, version int64, rest ...any) (_ int64, err error) {
	if id != 0 {
		n, err := s.exec(`UPDATE `+table+` SET (`+columns+`) = `+tuple(columns)+` WHERE id = ? AND version = ?`,
			append(append([]any{id, version + 1}, rest...), id, version)...)
		return id, unlessChanged(n, err, unit.ErrConflict)
	}
	if id, err = s.incrementCounter(counter); err == nil {
		_, err = s.insert(table, columns, ``, append([]any{id, version + 1}, rest...))
	}
	return id, err
}

func (s executor) deleteUser(w account.DeleteUser) error {
	if err := s.lockAccounts(); err != nil {
		return err
	}
	// The workspaces' keys that this user's keys have made now stand alone.
	if _, err := s.exec(`UPDATE api_keys SET version = version + 1, made_by = 0
		WHERE for_workspace AND made_by IN (SELECT id FROM api_keys WHERE user_id = ?)`, w.ID); err != nil {
		return err
	}
	// This user's keys may have made keys for other users. Those now descend from whichever key made this user's.
	if _, err := s.exec(`WITH RECURSIVE adopted (id, maker) AS (
			SELECT k.id, k.made_by FROM api_keys k JOIN api_keys m ON m.id = k.made_by WHERE m.user_id = ? AND k.user_id <> ?
			UNION ALL SELECT adopted.id, m.made_by FROM adopted JOIN api_keys m ON m.id = adopted.maker WHERE m.user_id = ?)
		UPDATE api_keys SET version = version + 1, made_by = (SELECT min(maker) FROM adopted WHERE adopted.id = api_keys.id)
		WHERE id IN (SELECT id FROM adopted)`, w.ID, w.ID, w.ID); err != nil {
		return err
	}
	if err := s.dropKeysOf(w.ID); err != nil {
		return err
	}
	n, err := s.exec(`DELETE FROM users WHERE id = ? AND version = ?`, w.ID, w.Version) // with their sessions and roles
	if err := unlessChanged(n, err, unit.ErrConflict); err != nil {
		return err
	}
	return s.noteDeletedOwner(w.ID, w.Heir)
}
