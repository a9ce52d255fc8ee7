package sqlstore

import (
	"cmp"
	"context"
	"math"
	"time"

	"shortlist/internal/link/moderation"
)

// Blocks implements moderation.BlocklistStore.
func (s *Store) Blocks(ctx context.Context, after string, limit int) ([]moderation.Block, error) {
	return list(ctx, s, func(b *moderation.Block) []any { return []any{&b.Domain, (*storedTime)(&b.CreatedAt)} },
		`SELECT domain, created_at FROM blocklist WHERE domain > ? ORDER BY domain LIMIT ?`, after, limit)
}

func (s executor) blockDomains(w *moderation.BlockDomains) (err error) {
	var values []any
	for _, domain := range w.Domains {
		values = append(values, domain, micros(w.At))
	}
	w.Added, err = s.insert(`blocklist`, `domain, created_at`, `ON CONFLICT DO NOTHING`, values)
	return err
}

func (s executor) unblockDomain(w moderation.UnblockDomain) error {
	n, err := s.exec(`DELETE FROM blocklist WHERE domain = ?`, w.Domain)
	return unlessChanged(n, err, moderation.ErrNotBlocked)
}

func (s executor) addAbuseReport(r *moderation.AbuseReport) error {
	id, err := s.incrementCounter("complaints") // the counter's lock keeps the counts below exact
	if err != nil {
		return err
	}
	var all, sameLink int
	_, err = s.row(`SELECT count(*), (SELECT count(*) FROM complaints WHERE link = ? AND closed_at IS NULL)
		FROM complaints WHERE closed_at IS NULL`, []any{r.LinkID}, &all, &sameLink)
	switch r.ID = 0; {
	case err != nil:
	case all >= moderation.MaxOpenReports:
		err = moderation.ErrTooManyReports
	case sameLink < moderation.MaxReportsPerLink:
		r.ID = id
		_, err = s.insert(`complaints`, `id, link, short_url, reason, created_at`, ``,
			[]any{id, r.LinkID, r.ShortURL, r.Reason, micros(r.CreatedAt)})
	}
	return err
}

const selectReports = `SELECT id, link, short_url, reason, created_at, closed_at, closed_by, outcome, note
	FROM complaints WHERE `

func reportFields(r *moderation.AbuseReport) []any {
	return []any{
		&r.ID, &r.LinkID, &r.ShortURL, &r.Reason, (*storedTime)(&r.CreatedAt),
		(*storedTime)(&r.ClosedAt), &r.ClosedBy, (*string)(&r.Outcome), &r.Note,
	}
}

// AbuseReports implements moderation.ReportStore.
func (s *Store) AbuseReports(
	ctx context.Context, closed bool, after int64, limit int,
) ([]moderation.AbuseReport, error) {
	if closed {
		return list(ctx, s, reportFields, selectReports+`closed_at IS NOT NULL AND id < ? ORDER BY id DESC LIMIT ?`,
			cmp.Or(after, math.MaxInt64), limit)
	}
	return list(ctx, s, reportFields, selectReports+`closed_at IS NULL AND id > ? ORDER BY id LIMIT ?`, after, limit)
}

// OpenReport implements moderation.ReportStore.
func (s *Store) OpenReport(ctx context.Context, id int64) (r moderation.AbuseReport, _ error) {
	found, err := s.lookup(ctx, selectReports+`id = ? AND closed_at IS NULL`, []any{id}, reportFields(&r)...)
	return r, unlessFound(found, err, moderation.ErrNoReport)
}

func (s executor) closeReport(w moderation.CloseReport) error {
	n, err := s.exec(`UPDATE complaints SET closed_at = ?, closed_by = ?, outcome = ?, note = ?
		WHERE id = ? AND closed_at IS NULL`, micros(w.ClosedAt), w.ClosedBy, string(w.Outcome), w.Note, w.ID)
	return unlessChanged(n, err, moderation.ErrNoReport)
}

// DropClosedReports deletes at most limit abuse reports that were closed before a time.
func (s *Store) DropClosedReports(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `complaints`, `id`, `closed_at`, before, limit)
}
