package moderation

import (
	"cmp"
	"context"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/paging"
	"shortlist/internal/link"
)

// Closing says who closed an abuse report, and how.
type Closing struct {
	ClosedAt time.Time
	ClosedBy string // their email at the time
	Outcome  Outcome
	Note     string
}

// Outcome is what had become of a link when a report about it was closed. Its values are stored.
type Outcome string

// The outcomes.
const (
	LinkDeleted   Outcome = "link_deleted"
	LinkDisabled  Outcome = "link_disabled"
	DomainBlocked Outcome = "domain_blocked"
	OwnerDisabled Outcome = "owner_disabled"
	NoAction      Outcome = "no_action"
)

// CloseReport is the write that closes an abuse report. It may be refused with ErrNoReport.
type CloseReport struct {
	ID int64
	Closing
}

// Close closes a report, and keeps it. The outcome comes from the state of its link, so it cannot claim what was not
// done. The note may be empty.
func (r *Reports) Close(ctx context.Context, caller account.Caller, id int64, note string) (Outcome, error) {
	note = strings.TrimSpace(note)
	if err := cmp.Or(caller.Require(account.Admin), link.CheckText("note", note, MaxReasonLength)); err != nil {
		return "", err
	}
	report, err := r.store.OpenReport(ctx, id)
	if err != nil {
		return "", err
	}
	links, err := r.links.ByID(ctx, caller, []int64{report.LinkID})
	if err != nil {
		return "", err
	}
	closing := Closing{r.links.Now(), caller.Email, outcomeOf(links[report.LinkID]), note}
	if closing.Outcome == LinkDeleted { // or its owner could delete it until the report is closed, and then restore it
		if err := r.links.KeepDeletedAsAbuse(ctx, caller, report.LinkID); err != nil {
			return "", err
		}
	}
	var d account.AuditDetails
	d.Add(true, "outcome", closing.Outcome)
	d.Add(note != "", "note", note)
	subject := "report " + paging.Number(id) + " of " + report.ShortURL
	entry := caller.Audit(closing.ClosedAt, "report.dismiss", subject, d.String())
	return closing.Outcome, r.store.Commit(ctx, CloseReport{id, closing}, entry)
}

func outcomeOf(l *link.Link) Outcome {
	switch {
	case l == nil:
		return LinkDeleted
	case l.Disabled:
		return LinkDisabled
	case l.Restriction == link.Blocked:
		return DomainBlocked
	case l.Restriction == link.OwnerDisabled:
		return OwnerDisabled
	default:
		return NoAction
	}
}
