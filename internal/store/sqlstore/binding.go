package sqlstore

import (
	"cmp"
	"context"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

// boundTo selects the user with a subject and an issuer. Its last term lets the database use the partial index.
const boundTo = `sso_subject = ? AND sso_issuer = ? AND sso_subject <> ''`

// BoundUser implements account.Store.
func (s *Store) BoundUser(ctx context.Context, issuer, subject string) (u account.User, err error) {
	found, err := s.lookup(ctx, `SELECT `+selectedUserColumns+` FROM users WHERE `+boundTo, []any{subject, issuer},
		userFields(&u)...)
	return u, unlessFound(found, err, account.ErrNotFound)
}

// checkBindingIsFree returns unit.ErrConflict if another user has u's issuer and subject.
func (s executor) checkBindingIsFree(u *account.User) error {
	if !u.SSO.Bound() {
		return nil
	}
	taken, err := s.row(`SELECT 1 FROM users WHERE `+boundTo+` AND id <> ?`, []any{u.SSO.Subject, u.SSO.Issuer, u.ID},
		new(int))
	if err != nil || taken {
		return cmp.Or(err, unit.ErrConflict)
	}
	return nil
}
