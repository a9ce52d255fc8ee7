package account

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
)

// AuditQuery is a request for part of the audit log. Its empty fields leave nothing out.
type AuditQuery struct {
	User    string // the email that the person has now, or had then
	Action  string // such as link.edit, or link for all that begin with "link."
	Subject string // part of the subject, in any letter case
	// From and To are RFC 3339 times, or dates in Zone.
	From, To, Zone string
}

// AuditFilter is an AuditQuery that has been checked. An entry must pass all of its fields that are set.
type AuditFilter struct {
	// An entry passes if it has either Email or UserID.
	Email           string
	UserID          int64
	Action, Subject string
	From, To        time.Time // To is left out
}

// AuditLog returns a page of the audit log, newest first. A page that is filtered may be short, or even empty, though
// there is a next one.
func (s *Service) AuditLog(
	ctx context.Context, caller Caller, q AuditQuery, cursor string, limit int,
) (entries []AuditEntry, next string, err error) {
	before, err := paging.ParseNumber(cursor)
	if err = cmp.Or(caller.Require(Admin), err); err != nil {
		return nil, "", err
	}
	filter, err := s.auditFilter(ctx, q)
	if err != nil {
		return nil, "", err
	}
	entries, stoppedAt, err := s.store.AuditEntries(ctx, filter, before, limit+1)
	entries, next = paging.Cut(entries, limit, func(e *AuditEntry) string { return paging.Number(e.ID) })
	if next == "" && stoppedAt != 0 {
		next = paging.Number(stoppedAt)
	}
	return entries, next, err
}

func (s *Service) auditFilter(ctx context.Context, q AuditQuery) (f AuditFilter, err error) {
	for field, text := range map[string]string{"action": q.Action, "subject": q.Subject} {
		if len(text) > maxDetailsLength || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return f, fault.InvalidValue.Field(field, "must be text of at most %d bytes", maxDetailsLength)
		}
	}
	f.Action, f.Subject = strings.ToLower(strings.TrimSpace(q.Action)), strings.TrimSpace(q.Subject)
	if f.From, f.To, err = q.timeRange(); err != nil || strings.TrimSpace(q.User) == "" {
		return f, err
	}
	if f.Email, err = ParseEmail("user", q.User); err != nil {
		return f, err
	}
	u, err := s.store.User(ctx, UserRef{Email: f.Email})
	if f.UserID = u.ID; errors.Is(err, ErrNotFound) { // they may have been deleted since
		err = nil
	}
	return f, err
}

func (q AuditQuery) timeRange() (from, to time.Time, _ error) {
	zone, err := calendar.Zone(q.Zone)
	if err != nil {
		return from, to, fault.InvalidValue.Field("tz", "%v", err)
	}
	if q.From != "" {
		if from, err = calendar.ParseBound(q.From, zone, false); err != nil {
			return from, to, fault.InvalidValue.Field("from", "%v", err)
		}
	}
	if q.To != "" {
		if to, err = calendar.ParseBound(q.To, zone, true); err != nil {
			return from, to, fault.InvalidValue.Field("to", "%v", err)
		}
		if !to.After(from) {
			return from, to, fault.OutOfRange.Field("to", "must be after the start")
		}
	}
	return from, to, nil
}
