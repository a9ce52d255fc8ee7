package account

import "context"

// maxNamedKeys bounds the answer of WorkspaceKeysRevokedWith.
const maxNamedKeys = 100

// RevokeKey ends a key, and unless keepChildren is set, the keys that it has made and those that they have made. Their
// links stay.
func (s *Service) RevokeKey(ctx context.Context, caller Caller, id int64, keepChildren bool) error {
	k, owner, err := s.keyAndOwner(ctx, caller, id)
	if err != nil {
		return err
	}
	descendants, err := s.store.CountDescendants(ctx, caller.keyFamily(id))
	if err != nil {
		return err
	}
	var d AuditDetails
	d.Add(keepChildren, "keep_children", true)
	d.Add(!keepChildren && descendants > 0, "keys revoked with it", descendants)
	entry := caller.Audit(s.now(), "key.revoke", k.auditSubject(owner), d.String())
	revoke := RevokeKey{caller.keyFamily(id), keepChildren, s.now()}
	return s.commit(ctx, revoke, s.newFeedEvent(KeyRevoked, k.Owner, id), entry)
}

// CountDescendants returns how many other keys would be revoked with one.
func (s *Service) CountDescendants(ctx context.Context, caller Caller, id int64) (int, error) {
	if _, err := s.Key(ctx, caller, id); err != nil {
		return 0, err
	}
	return s.store.CountDescendants(ctx, caller.keyFamily(id))
}

// RevokedKey names a workspace's key that would be revoked with another.
type RevokedKey struct {
	ID                    int64
	Name, Hint, Workspace string
}

// WorkspaceKeysRevokedWith returns the first of the workspaces' keys that the caller would revoke with a key that they
// have got from Key. A whole team may depend on those, so they are named before they go.
func (s *Service) WorkspaceKeysRevokedWith(ctx context.Context, caller Caller, k *Key) (named []RevokedKey, _ error) {
	keys, err := s.store.WorkspaceKeysIn(ctx, caller.keyFamily(k.ID), maxNamedKeys)
	for i := 0; i < len(keys) && err == nil; i++ {
		var w Workspace
		w, err = s.WorkspaceByID(ctx, keys[i].Owner)
		named = append(named, RevokedKey{keys[i].ID, keys[i].Name, keys[i].Hint, w.Slug})
	}
	return named, err
}

// keyFamily returns a key with those of its descendants that the caller may revoke with it. Somebody who is no longer
// an owner of a workspace cannot end its keys by revoking the one that made them.
func (c *Caller) keyFamily(id int64) KeyFamily {
	family := KeyFamily{ID: id}
	if !c.Admin {
		family.Workspaces = append(c.workspacesWhere(Owner), c.User)
	}
	return family
}
