package cassandrastore

import (
	"context"
	"fmt"
	"time"

	"shortlist/internal/link"
)

// deletions names the list of all links in the bin. Like an owner's binList, it is in order of their deletion.
const deletions = "deletions"

func binList(owner int64) string { return fmt.Sprint(owner, " bin") }

// DeletedLinks implements link.Store. It ignores the filter's words.
func (s *Store) DeletedLinks(ctx context.Context, f link.Filter) ([]link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	before := startOfPage(f)
	list := binList(f.Owner)
	if f.AllOwners {
		list = deletions
	}
	return s.loadPage(ctx, s.readNewestFirst(ctx, list, before, f.Limit), f,
		func(l *link.Link) bool { return l.InBin() && (l.Owner == f.Owner || list == deletions) })
}

// LinksWithBinByID implements link.Store.
func (s *Store) LinksWithBinByID(ctx context.Context, ids []int64) ([]link.Link, error) {
	return s.linksByID(ctx, ids, func(l *link.Link) bool { return !l.Erased() })
}

// OldestDeletedLinks implements link.CleanupStore. The links are ordered only by the hour of their deletion.
func (s *Store) OldestDeletedLinks(ctx context.Context, by time.Time, limit int) ([]link.Link, error) {
	return s.nextDueLinks(ctx, &s.deleted, by, limit, func(l *link.Link) bool {
		return l.InBin() && !l.RemovedAt.After(by)
	})
}
