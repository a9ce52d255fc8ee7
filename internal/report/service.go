package report

import (
	"context"
	"fmt"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// Service makes reports.
type Service struct {
	Clicks click.Reports
	Links  *link.Service
}

// Report answers a caller's request about its Link, or else about the caller's workspace.
func (s *Service) Report(ctx context.Context, caller account.Caller, r Request) (Report, error) {
	workspace, err := caller.Workspace(), caller.RequireHere(account.ReadStats)
	if r.Link != nil {
		workspace, err = r.Link.Owner, caller.RequireIn(r.Link.Owner, account.ReadStats, link.ErrNotFound)
		r.HideDestinations = r.HideDestinations || caller.Require(account.ReadLinks) != nil
	}
	if err != nil {
		return Report{}, err
	}
	return s.OfWorkspace(ctx, workspace, r)
}

// OfWorkspace is Report without a caller. It does not check permissions.
func (s *Service) OfWorkspace(ctx context.Context, workspace int64, r Request) (report Report, err error) {
	if r.Selection != (Selection{}) || r.GroupBy != "" {
		return report, fault.NotSupported.New("choosing and grouping links is not built yet")
	}
	read := func(q click.Query) (click.Report, error) {
		if r.Link == nil {
			return s.Clicks.Report(ctx, click.OfOwner(workspace), q)
		}
		urls := r.Link.NumberedURLs()
		for number := range urls {
			if r.HideDestinations {
				urls[number] = fmt.Sprint("#", number)
			}
		}
		return s.Clicks.OfLink(ctx, r.Link.ID, urls, q)
	}
	if report.Report, err = read(r.Query); err == nil && r.Compare {
		report.Previous = &Period{}
		report.Previous.Report, err = read(r.Previous(report.From, report.To))
	}
	return report, err
}
