package sqlstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

const sessionColumns = `hash, user_id, method, address, agent, started_at, used_at, expires_at`

func sessionFields(s *account.Session) []any {
	return []any{
		&s.Hash, &s.User, &s.Method, &s.Address, &s.Agent,
		(*storedTime)(&s.StartedAt), (*storedTime)(&s.UsedAt), (*storedTime)(&s.ExpiresAt),
	}
}

func (s executor) startSession(w account.StartSession) error {
	n, err := s.exec(`UPDATE users SET signed_in_at = ? WHERE id = ? AND version = ?`,
		micros(w.StartedAt), w.User, w.UserVersion)
	if err := unlessChanged(n, err, unit.ErrConflict); err != nil {
		return err
	}
	if err := s.keepLatest("sessions", condition(`user_id = ?`, w.User), account.MaxSessions-1); err != nil {
		return err
	}
	_, err = s.insert(`sessions`, sessionColumns, ``, []any{
		w.Hash, w.User, string(w.Method), w.Address, int64(w.Agent),
		micros(w.StartedAt), micros(w.UsedAt), micros(w.ExpiresAt),
	})
	return err
}

// keepLatest deletes the sessions or pending sign-ins that meet a condition, but for the n that expire last.
func (s executor) keepLatest(table string, where conditions, n int) error {
	_, err := s.exec(`DELETE FROM `+table+` WHERE `+where.String()+` AND hash NOT IN (
		SELECT hash FROM `+table+` WHERE `+where.String()+` ORDER BY expires_at DESC LIMIT ?)`,
		slices.Concat(where.args, where.args, []any{n})...)
	return err
}

func (s executor) endSession(w account.EndSession) error {
	_, err := s.exec(`DELETE FROM sessions WHERE hash = ?`, w.Hash)
	return err
}

func (s executor) endSessions(w account.EndSessions) error {
	if w.Except != nil {
		found, err := s.row(`SELECT 1 FROM sessions WHERE hash = ?`, []any{w.Except}, new(int))
		if err := unlessFound(found, err, unit.ErrConflict); err != nil {
			return err
		}
	}
	if _, err := s.exec(`DELETE FROM pending_sign_ins WHERE user_id = ?`, w.User); err != nil {
		return err
	}
	if _, err := s.exec(`DELETE FROM one_time_links WHERE user_id = ? AND purpose = ?`,
		w.User, string(account.ToSignIn)); err != nil {
		return err
	}
	_, err := s.exec(`DELETE FROM sessions WHERE user_id = ? AND (NOT ? OR hash <> ?)`, w.User, w.Except != nil, w.Except)
	return err
}

// touchSessions goes in order, so that two nodes cannot each wait for a row that the other has.
func (s executor) touchSessions(w account.TouchSessions) error {
	for _, hash := range slices.Sorted(maps.Keys(w)) {
		if _, err := s.exec(`UPDATE sessions SET used_at = ? WHERE hash = ?`, micros(w[hash]), []byte(hash)); err != nil {
			return err
		}
	}
	return nil
}

// Session implements account.Store.
func (s *Store) Session(ctx context.Context, hash []byte) (session account.Session, err error) {
	found, err := s.lookup(ctx, `SELECT `+sessionColumns+` FROM sessions WHERE hash = ?`, []any{hash},
		sessionFields(&session)...)
	return session, unlessFound(found, err, account.ErrNotFound)
}

// Sessions implements account.Store.
func (s *Store) Sessions(ctx context.Context, user int64, now time.Time) ([]account.Session, error) {
	return list(ctx, s, sessionFields, `SELECT `+sessionColumns+` FROM sessions WHERE user_id = ? AND expires_at > ?
		ORDER BY expires_at DESC, hash`, user, micros(now))
}

// DropSessions deletes sessions that expired before a time.
func (s *Store) DropSessions(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, "sessions", "hash", "expires_at", before, limit)
}

func (s executor) addPendingSignIn(w account.AddPendingSignIn) error {
	found, err := s.row(`SELECT 1 FROM users WHERE id = ? AND version = ? FOR UPDATE`,
		[]any{w.User, w.UserVersion}, new(int))
	if err := unlessFound(found, err, unit.ErrConflict); err != nil {
		return err
	}
	fromThere := condition(`user_id = ? AND address = ?`, w.User, w.Address)
	if err := s.keepLatest("pending_sign_ins", fromThere, account.MaxPendingSignIns-1); err != nil {
		return err
	}
	_, err = s.insert(`pending_sign_ins`, `hash, user_id, method, address, expires_at`, ``,
		[]any{w.Hash, w.User, string(w.Method), w.Address, micros(w.ExpiresAt)})
	return err
}

func (s executor) takePendingSignIn(w account.TakePendingSignIn) error {
	n, err := s.exec(`DELETE FROM pending_sign_ins WHERE hash = ?`, w.Hash)
	return unlessChanged(n, err, unit.ErrConflict)
}

// PendingSignIn implements account.Store.
func (s *Store) PendingSignIn(ctx context.Context, hash []byte) (account.PendingSignIn, error) {
	p := account.PendingSignIn{Hash: hash}
	found, err := s.lookup(ctx, `SELECT user_id, method, expires_at FROM pending_sign_ins WHERE hash = ?`, []any{hash},
		&p.User, &p.Method, (*storedTime)(&p.ExpiresAt))
	return p, unlessFound(found, err, account.ErrNotFound)
}

// DropPendingSignIns deletes pending sign-ins that expired before a time.
func (s *Store) DropPendingSignIns(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, "pending_sign_ins", "hash", "expires_at", before, limit)
}
