package sqlstore

import (
	"context"

	"shortlist/internal/account"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/lib/unit"
)

const factorColumns = `user_id, version, secret, last_step, recovery_hashes, failures, failed_at`

func factorValues(f *twofactor.Factor) []any {
	return []any{f.User, f.Version + 1, f.Secret, f.LastStep, jsonList(f.RecoveryHashes), f.Failures, micros(f.FailedAt)}
}

// Factor implements twofactor.Store.
func (s *Store) Factor(ctx context.Context, user int64) (f twofactor.Factor, err error) {
	found, err := s.lookup(ctx, `SELECT `+factorColumns+` FROM second_factors WHERE user_id = ?`, []any{user},
		&f.User, &f.Version, &f.Secret, &f.LastStep, storedJSON{&f.RecoveryHashes}, &f.Failures, (*storedTime)(&f.FailedAt))
	return f, unlessFound(found, err, account.ErrNotFound)
}

func (s executor) addFactor(w twofactor.AddFactor) error {
	if err := s.removeFactor(twofactor.RemoveFactor{User: w.User}); err != nil {
		return err
	}
	_, err := s.insert(`second_factors`, factorColumns, ``, factorValues(&w.Factor))
	return err
}

func (s executor) updateFactor(w twofactor.UpdateFactor) error {
	n, err := s.exec(`UPDATE second_factors SET (`+factorColumns+`) = `+tuple(factorColumns)+`
		WHERE user_id = ? AND secret = ? AND version = ?`, append(factorValues(&w.Factor), w.User, w.Secret, w.Version)...)
	return unlessChanged(n, err, unit.ErrConflict)
}

func (s executor) removeFactor(w twofactor.RemoveFactor) error {
	_, err := s.exec(`DELETE FROM second_factors WHERE user_id = ?`, w.User)
	return err
}
