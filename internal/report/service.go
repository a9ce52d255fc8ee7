package report

import (
	"context"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/link"
)

// Service makes reports.
type Service struct {
	Clicks      click.Reports
	Links       *link.Service
	Conversions *conversion.Service
	Resets      ResetStore
	ResetLimit  *throttle.Limiter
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
func (s *Service) OfWorkspace(ctx context.Context, workspace int64, r Request) (Report, error) {
	if err := r.check(); err != nil {
		return Report{}, err
	}
	tally, err := s.Clicks.NewTally(r.Query, r.Compare)
	if err != nil {
		return Report{}, err
	}
	b := &builder{Service: s, request: r, workspace: workspace, tally: tally}
	switch {
	case r.Link != nil:
		return b.ofLink(ctx)
	case r.Selection == Selection{}:
		return b.ofWorkspace(ctx)
	default:
		return b.ofSelection(ctx)
	}
}

func (r *Request) check() error {
	switch {
	case r.Link != nil && r.Selection != Selection{}:
		return fault.IncompatibleFields.New("a report on one link cannot choose links by tag, domain or UTM field")
	case r.Link != nil && r.GroupBy != "" && r.GroupBy != ByDestination:
		return fault.InvalidValue.Field("group_by", "can only be destination for one link")
	case r.Link == nil && r.GroupBy != "" && !slices.Contains(Groupings, r.GroupBy):
		return fault.InvalidValue.Field("group_by", "must be link, tag, domain, utm_source, utm_medium or utm_campaign")
	default:
		return nil
	}
}

// builder makes one report.
type builder struct {
	*Service

	request   Request
	workspace int64
	tally     *click.Tally
}

// maxConversionSums bounds the sums of conversions that a report holds: one for each link, event, currency and period.
const maxConversionSums = 250_000

// sumConversions adds up the conversions of the request's link, or else of its workspace, by a key of their own.
func sumConversions[K comparable](
	ctx context.Context, b *builder, keyOf func(conversion.Sum) K,
) (map[K]figuresPair, error) {
	sums, held := map[K]figuresPair{}, 0
	for i, period := range b.tally.Ranges() {
		selection := conversion.Selection{Owner: b.workspace, From: period.From, To: period.To}
		if b.request.Link != nil {
			selection.Link = b.request.Link.ID
		}
		if err := b.Conversions.Sums(ctx, selection, b.request.Query, func(sum conversion.Sum) {
			if held > maxConversionSums {
				return
			}
			figures := sums[keyOf(sum)]
			held -= len(figures[i].Conversions)
			figures[i].Conversions.add(ConversionSum{sum.Event, sum.Count, sum.Amount, sum.Currency})
			sums[keyOf(sum)], held = figures, held+len(figures[i].Conversions)
		}); err != nil {
			return nil, err
		}
	}
	if held > maxConversionSums {
		return nil, fault.OutOfRange.Field("from", "gives conversions on too many links to choose or group them; "+
			"choose a shorter range")
	}
	return sums, nil
}

func sumOf[K comparable](all map[K]figuresPair) (sum figuresPair) {
	for _, figures := range all {
		sum.add(figures)
	}
	return sum
}

// withClicks returns the figures with other clicks.
func (p figuresPair) withClicks(clicks click.Counts) figuresPair {
	p[0].Clicks, p[1].Clicks = max(clicks[0], 0), max(clicks[1], 0)
	return p
}

// report returns what the tally has, with the conversions of some figures.
func (b *builder) report(figures figuresPair) Report {
	clicks := b.tally.Reports()
	r := Report{Period: Period{clicks[0], figures[0].Conversions}, GroupBy: b.request.GroupBy}
	if b.request.Compare {
		r.Previous = &Period{clicks[1], figures[1].Conversions}
	}
	return r
}

// clicksWithout returns the report's clicks that are not among some figures.
func (r *Report) clicksWithout(figures figuresPair) click.Counts {
	rest := click.Counts{r.Clicks - figures[0].Clicks}
	if r.Previous != nil {
		rest[1] = r.Previous.Clicks - figures[1].Clicks
	}
	return rest
}
