package moderation

import (
	"cmp"
	"context"
	"net/netip"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

// Bounds on abuse reports.
const (
	MaxOpenReports    = 10_000
	MaxReportsPerLink = 20 // more would add nothing
	MaxReasonLength   = 2000
	// These two limit one IP address. The second keeps it to a small share of MaxOpenReports.
	reportsAnHour = 20
	reportsAMonth = 500
)

var (
	// ErrNoReport stands for a report that is unknown, or is not open.
	ErrNoReport = fault.ReportNotFound.New("there is no such report among the open ones")
	// ErrTooManyReports refuses a report while MaxOpenReports are open.
	ErrTooManyReports = fault.Overloaded.New("too many reports are waiting to be read; try again later")
)

// Reported is the event of a link about which a report has been stored. It leaves out the report's reason, which is for
// administrators and may say who wrote it.
var Reported = event.Define[link.EventData]("link.reported")

// AbuseReport is a visitor's report that a link is abusive. An *AbuseReport is the write that adds one and sets its ID.
// That may be refused with ErrTooManyReports. If the link has MaxReportsPerLink already, it only sets the ID to 0.
type AbuseReport struct {
	ID, LinkID int64
	ShortURL   string
	Reason     string
	CreatedAt  time.Time
	Closing    // zero while the report is open

	// List adds the link and its owner's email, unless the link has been deleted.
	Link  *link.Link
	Owner string
}

// ReportStore keeps the abuse reports.
type ReportStore interface {
	unit.Committer
	// AbuseReports lists the open reports, the oldest first, or else the closed ones, the newest first. It goes on after
	// the report with an ID, unless that is 0.
	AbuseReports(ctx context.Context, closed bool, after int64, limit int) ([]AbuseReport, error)
	// OpenReport returns a report, or ErrNoReport.
	OpenReport(ctx context.Context, id int64) (AbuseReport, error)
}

// Reports takes abuse reports from visitors, and shows them to administrators.
type Reports struct {
	store    ReportStore
	links    *link.Service
	limiters []*throttle.Limiter
}

// NewReports returns the reports about a service's links.
func NewReports(store ReportStore, links *link.Service) *Reports {
	return &Reports{store: store, links: links, limiters: []*throttle.Limiter{
		throttle.New(reportsAnHour, time.Hour).Sharing(links.Limits, "reports"),
		throttle.New(reportsAMonth, 30*duration.Day).Sharing(links.Limits, "reports a month"),
	}}
}

// Add reports a link, which is named by its short URL, or by its code on the given domain.
func (r *Reports) Add(ctx context.Context, from netip.Addr, domain, shortURL, reason string) error {
	if reason = strings.TrimSpace(reason); reason == "" {
		return fault.Required.Field("reason", "is required")
	}
	if err := link.CheckText("reason", reason, MaxReasonLength); err != nil {
		return err
	}
	now := r.links.Now()
	for _, limiter := range r.limiters {
		if wait := limiter.Take(throttle.AddressKey(from), now); wait > 0 {
			return fault.Throttle(wait, "too many reports have come from this address")
		}
	}
	l, err := r.links.FindByShortURL(ctx, domain, shortURL)
	if fault.Is(err, fault.NotFound) {
		return fault.InvalidValue.Field("link", "is not a short link of this server")
	}
	if err != nil {
		return err
	}
	report := &AbuseReport{LinkID: l.ID, ShortURL: r.links.Domains.ShortURL(&l), Reason: reason, CreatedAt: now}
	ifStored := unit.Deferred(func() unit.Write {
		if report.ID == 0 {
			return nil
		}
		return l.NewEvent(Reported, now)
	})
	return r.store.Commit(ctx, report, ifStored)
}

// List returns a page of the open reports, the oldest first, or of the closed ones, the newest first. A page about
// large links has fewer than limit.
func (r *Reports) List(
	ctx context.Context, caller account.Caller, closed bool, cursor string, limit int,
) (reports []AbuseReport, next string, err error) {
	after, err := paging.ParseNumber(cursor)
	if err = cmp.Or(caller.Require(account.Admin), err); err != nil {
		return nil, "", err
	}
	if reports, err = r.store.AbuseReports(ctx, closed, after, limit+1); err != nil {
		return nil, "", err
	}
	reports, next = paging.Cut(reports, limit, func(last *AbuseReport) string { return paging.Number(last.ID) })
	size := 0
	for start := 0; start < len(reports); start += link.ReadChunkSize {
		some := reports[start:min(start+link.ReadChunkSize, len(reports))]
		if err := r.addLinks(ctx, caller, some); err != nil {
			return nil, "", err
		}
		for i, report := range some {
			if size += len(report.Reason) + len(report.Note); report.Link != nil {
				size += report.Link.Size()
			}
			if end := start + i + 1; size >= link.MaxPageBytes && end < len(reports) {
				return reports[:end], paging.Number(report.ID), nil
			}
		}
	}
	return reports, next, nil
}

// addLinks gives reports their links, and the emails of those links' owners.
func (r *Reports) addLinks(ctx context.Context, caller account.Caller, reports []AbuseReport) error {
	var ids []int64
	for _, report := range reports {
		ids = append(ids, report.LinkID)
	}
	links, err := r.links.ByID(ctx, caller, ids)
	for i := 0; i < len(reports) && err == nil; i++ {
		report := &reports[i]
		if report.Link = links[report.LinkID]; report.Link != nil {
			report.Owner, err = r.links.Accounts.Email(ctx, report.Link.Owner)
		}
	}
	return err
}
