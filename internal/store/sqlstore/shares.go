package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/link"
	"shortlist/internal/share"
)

const shareColumns = `id, owner, token, title, tag, link_id, merged, password_hash, maker_user, maker_key, created_at,
	expires_at`

func shareFields(s *share.Share) []any {
	return []any{
		&s.ID, &s.Owner, &s.Token, &s.Title, &s.Tag, &s.LinkID, &s.Merged, &s.PasswordHash, &s.Maker.User, &s.Maker.Key,
		(*storedTime)(&s.CreatedAt), (*storedTime)(&s.ExpiresAt),
	}
}

// Share implements share.Store.
func (s *Store) Share(ctx context.Context, ref share.Ref) (stored share.Share, _ error) {
	where, arg := `id = ?`, any(ref.ID)
	if ref.Token != "" {
		where, arg = `token = ?`, ref.Token
	}
	found, err := s.lookup(ctx, `SELECT `+shareColumns+` FROM shares WHERE `+where, []any{arg}, shareFields(&stored)...)
	return stored, unlessFound(found, err, share.ErrNotFound)
}

// Shares implements share.Store.
func (s *Store) Shares(ctx context.Context, f share.Filter) ([]share.Share, error) {
	where := condition(`TRUE`)
	if f.Owner != account.AllWorkspaces {
		where.add(`owner = ?`, f.Owner)
	}
	if f.Tag != "" {
		where.add(`tag_key = ?`, f.Tag)
	}
	if f.LinkID != 0 {
		where.add(`link_id = ?`, f.LinkID)
	}
	if f.Before != 0 {
		where.add(`id < ?`, f.Before)
	}
	return list(ctx, s, shareFields, `SELECT `+shareColumns+` FROM shares WHERE `+where.String()+`
		ORDER BY id DESC LIMIT ?`, append(where.args, f.Limit)...)
}

// DropExpiredShares deletes at most limit shares that expired before a time.
func (s *Store) DropExpiredShares(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, "shares", "id", "expires_at", before, limit)
}

func (s executor) addShare(w share.Add) (err error) {
	v := w.Share
	if v.ID, err = s.incrementCounter("shares"); err != nil {
		return err
	}
	if _, err := s.insert(`shares`, shareColumns+`, tag_key`, ``, []any{
		v.ID, v.Owner, v.Token, v.Title, v.Tag, v.LinkID, v.Merged, v.PasswordHash, v.Maker.User, v.Maker.Key,
		micros(v.CreatedAt), micros(v.ExpiresAt), link.FoldCase(v.Tag),
	}); err != nil {
		return err
	}
	return s.checkRows(share.MaxShares, share.ErrTooMany, `shares WHERE owner = ?`, v.Owner)
}

func (s executor) revokeShare(w share.Revoke) error {
	n, err := s.exec(`DELETE FROM shares WHERE id = ?`, w.ID)
	return unlessChanged(n, err, share.ErrNotFound)
}

// renameTag must run before the unit's changes of links are counted in tag_counts.
func (s executor) renameTag(w link.RenameTag) error {
	if err := s.lockCounter("shares"); err != nil {
		return err
	}
	from, to := link.FoldCase(w.From), link.FoldCase(w.To)
	if from != to {
		if _, err := s.exec(`UPDATE shares SET merged = TRUE WHERE owner = ? AND (tag_key = ?
			OR tag_key = ? AND EXISTS (SELECT 1 FROM tag_counts WHERE owner = ? AND tag = ?))`,
			w.Owner, to, from, w.Owner, to); err != nil {
			return err
		}
	}
	_, err := s.exec(`UPDATE shares SET former_tag = tag, tag = ?, tag_key = ?,
		renamed_by = nullif(CAST(? AS BIGINT), 0) WHERE owner = ? AND tag_key = ? AND NOT merged`,
		w.To, to, int64(w.UndoID), w.Owner, from)
	return err
}

func (s executor) undoRenameTag(w link.UndoRenameTag) error {
	var back link.RenameTag
	found, err := s.row(`SELECT owner, tag, former_tag FROM shares WHERE renamed_by = ? AND NOT merged LIMIT 1`,
		[]any{int64(w.UndoID)}, &back.Owner, &back.From, &back.To)
	if !found {
		return err
	}
	return s.renameTag(back)
}
