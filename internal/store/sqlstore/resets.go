package sqlstore

import (
	"context"
	"time"

	"shortlist/internal/click"
)

// AddResets implements click.ResetStore.
func (s *Store) AddResets(ctx context.Context, resets []click.Reset) error {
	var values []any
	for _, r := range resets {
		values = append(values, r.Link, micros(r.At))
	}
	return s.insertInChunks(ctx, `click_resets`, `link, at`,
		`ON CONFLICT (link) DO UPDATE SET at = excluded.at WHERE excluded.at > click_resets.at`, values)
}

// ResetsSince implements click.ResetStore. The order makes PostgreSQL use the index.
func (s *Store) ResetsSince(ctx context.Context, from time.Time) ([]click.Reset, error) {
	return quickList(ctx, s, func(r *click.Reset) []any { return []any{&r.Link, (*storedTime)(&r.At)} },
		`SELECT link, at FROM click_resets WHERE at >= ? ORDER BY at`, micros(from))
}

// DropResetsAfter implements click.ResetStore.
func (s *Store) DropResetsAfter(ctx context.Context, after time.Time) error {
	_, err := s.execAlone(ctx, `DELETE FROM click_resets WHERE at > ?`, micros(after))
	return err
}

// Destinations implements click.AggregateStore.
func (s *Store) Destinations(ctx context.Context, link int64) ([]click.Subject, error) {
	return quickList(ctx, s, oneField[click.Subject], `SELECT subject FROM click_heads WHERE subject >= ? AND subject < ?`,
		int64(click.OfDestination(link, 0)), int64(click.OfDestination(link+1, 0)))
}

// DropPages implements click.AggregateStore.
func (s *Store) DropPages(ctx context.Context, link, position int64) (err error) {
	first, end := int64(click.OfDestination(link, 0)), int64(click.OfDestination(link+1, 0))
	for dropped := orphanChunk; dropped == orphanChunk && err == nil; {
		dropped, err = s.execAlone(ctx, `DELETE FROM click_pages WHERE (subject, last_quarter, position) IN (
			SELECT subject, last_quarter, position FROM click_pages
			WHERE (subject = ? OR subject >= ? AND subject < ?) AND position <= ? LIMIT ?)`,
			link, first, end, position, orphanChunk)
	}
	return err
}

// ClickProgress implements report.ResetStore.
func (s *Store) ClickProgress(ctx context.Context, link int64) (appended, counted int64, err error) {
	_, err = s.lookup(ctx, `SELECT head,
		CASE WHEN EXISTS (SELECT 1 FROM click_copies WHERE link = ?) THEN 0 ELSE coalesce(`+finishedRound+`, 0) END
		FROM ledger_streams WHERE stream = ?`, []any{link, click.Stream}, &appended, &counted)
	return appended, counted, err
}
