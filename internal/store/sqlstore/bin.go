package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/link"
)

// A query must have one of these conditions word for word to use the partial indexes of the bin or of tombstones.
const (
	inBin       = `removed_at IS NOT NULL AND url <> ''`
	isTombstone = `removed_at IS NOT NULL AND url = ''`
	notErased   = `(removed_at IS NULL OR url <> '')`
)

// DeletedLinks implements link.Store.
func (s *Store) DeletedLinks(ctx context.Context, f link.Filter) ([]link.Link, error) {
	where := ownedBy(f)
	where.add(inBin)
	if f.After != nil {
		where.add(`(removed_at, id) < `+seekPair, micros(f.After.CreatedAt), f.After.ID)
	}
	where.addWords(f.Words)
	return s.scanLinksUpTo(ctx, f.MaxBytes, withTotals+` WHERE `+where.String()+
		` ORDER BY removed_at DESC, id DESC LIMIT ?`, append(where.args, f.Limit)...)
}

// LinksWithBinByID implements link.Store.
func (s *Store) LinksWithBinByID(ctx context.Context, ids []int64) ([]link.Link, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	list, args := inList(ids)
	return s.scanLinks(ctx, withTotals+` WHERE id IN `+list+` AND `+notErased, args...)
}

// OldestDeletedLinks implements link.CleanupStore.
func (s *Store) OldestDeletedLinks(ctx context.Context, by time.Time, limit int) ([]link.Link, error) {
	return s.scanLinks(ctx, withTotals+` WHERE removed_at <= ? AND `+inBin+` ORDER BY removed_at LIMIT ?`,
		by.UnixMicro(), limit)
}
