package sqlstore

import (
	"context"
	"net/url"
	"strings"
	"time"

	"shortlist/internal/account"
)

const auditColumns = `id, at, user_id, email, api_key, action, subject, details`

func (s executor) addAuditEntry(e *account.AuditEntry) error {
	if e == nil {
		return nil
	}
	if err := s.charge(&e.Charge); err != nil {
		return err
	}
	id, err := s.incrementCounter("audit")
	if err == nil {
		_, err = s.insert(`audit`, auditColumns, ``,
			[]any{id, micros(e.At), e.User, e.Email, e.Key, e.Action, e.Subject, e.Details})
	}
	return err
}

// auditScan bounds the entries that one call looks at, since no index helps with most filters.
const auditScan = 500_000

// AuditEntries implements account.Store.
func (s *Store) AuditEntries(
	ctx context.Context, f account.AuditFilter, before int64, limit int,
) (entries []account.AuditEntry, stoppedAt int64, err error) {
	var oldest, newest int64
	if _, err := s.lookup(ctx, `SELECT coalesce((SELECT min(id) FROM audit), 0), coalesce((SELECT max(id) FROM audit), 0)`,
		nil, &oldest, &newest); err != nil {
		return nil, 0, err
	}
	if before == 0 || before > newest {
		before = newest + 1
	}
	if before-auditScan > oldest {
		stoppedAt = before - auditScan
	}
	where := condition(`id >= ? AND id < ?`, stoppedAt, before)
	where.addAuditFilter(f)
	entries, err = list(ctx, s, func(e *account.AuditEntry) []any {
		return []any{&e.ID, (*storedTime)(&e.At), &e.User, &e.Email, &e.Key, &e.Action, &e.Subject, &e.Details}
	}, `SELECT `+auditColumns+` FROM audit WHERE `+where.String()+` ORDER BY id DESC LIMIT ?`,
		append(where.args, limit)...)
	return entries, stoppedAt, err
}

func (c *conditions) addAuditFilter(f account.AuditFilter) {
	if f.Email != "" {
		c.add(`(email = ? OR user_id = ? AND user_id <> 0)`, f.Email, f.UserID)
	}
	if f.Action != "" {
		c.add(`(action = ? OR action LIKE ? ESCAPE '\')`, f.Action, strings.TrimPrefix(containing(f.Action+"."), "%"))
	}
	if f.Subject != "" {
		// The blocklist's entries have their domains in the details. A short URL has its code escaped.
		const subject = `CASE WHEN subject = 'blocklist' THEN subject || ' ' || details ELSE subject END`
		escaped := (&url.URL{Path: f.Subject}).EscapedPath()
		c.add(`(`+subject+` ILIKE ? ESCAPE '\' OR subject ILIKE ? ESCAPE '\')`, containing(f.Subject), containing(escaped))
	}
	// The +0 keeps the index of times from being used, whose entries would all have to be sorted.
	if !f.From.IsZero() {
		c.add(`at + 0 >= ?`, micros(f.From))
	}
	if !f.To.IsZero() {
		c.add(`at + 0 < ?`, micros(f.To))
	}
}

// DropAuditEntries deletes at most limit entries from before a time.
func (s *Store) DropAuditEntries(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `audit`, `id`, `at`, before, limit)
}
