package sqlstore

import (
	"cmp"
	"context"

	"shortlist/internal/account"
)

// ExcludedNetworks implements account.NetworkStore.
func (s *Store) ExcludedNetworks(ctx context.Context, workspace int64) ([]account.ExcludedNetworks, error) {
	const query = `SELECT workspace, networks FROM excluded_networks`
	fields := func(e *account.ExcludedNetworks) []any { return []any{&e.Workspace, storedJSON{&e.Networks}} }
	if workspace == account.AllWorkspaces {
		return list(ctx, s, fields, query)
	}
	return quickList(ctx, s, fields, query+` WHERE workspace = ?`, workspace)
}

func (s executor) setExcludedNetworks(w account.ExcludedNetworks) error {
	if err := s.lockAccounts(); err != nil {
		return err
	}
	deleted, err := s.row(`SELECT 1 FROM deleted_users WHERE id = ?`, []any{w.Workspace}, new(int))
	if deleted || err != nil {
		return cmp.Or[error](err, account.ErrWorkspaceNotFound)
	}
	if err := s.dropExcludedNetworks(w.Workspace); err != nil || len(w.Networks) == 0 {
		return err
	}
	_, err = s.insert(`excluded_networks`, `workspace, networks`, ``, []any{w.Workspace, jsonList(w.Networks)})
	return err
}

func (s executor) dropExcludedNetworks(workspace int64) error {
	_, err := s.exec(`DELETE FROM excluded_networks WHERE workspace = ?`, workspace)
	return err
}
