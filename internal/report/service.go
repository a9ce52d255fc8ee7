package report

import (
	"context"
	"errors"
	"slices"
	"time"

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
	Limits      Limits
}

// Limits bound the memory and the time of one report. A report that would pass one is refused.
type Limits struct {
	Links          int // that it looks at: those with its tag, or without a tag all of the workspace's
	Values         int // different tags, domains or UTM values that it keeps figures for while it reads
	ConversionSums int // of which it holds one for each link, event, currency and period
	Time           time.Duration
}

// DefaultLimits are the server's.
var DefaultLimits = Limits{Links: 1_000_000, Values: 50_000, ConversionSums: 250_000, Time: 2 * time.Minute}

var errTooSlow = fault.OutOfRange.New("the report takes too long; choose a tag with fewer links, or a shorter range")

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
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limits.Time, errTooSlow)
	defer cancel()
	b := &builder{Service: s, request: r, workspace: workspace, tally: tally}
	build := b.ofSelection
	if r.Link != nil {
		build = b.ofLink
	} else if r.Selection == (Selection{}) {
		build = b.ofWorkspace
	}
	made, err := build(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errTooSlow) {
		return Report{}, errTooSlow
	}
	return made, err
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
			if held > b.Limits.ConversionSums {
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
	if held > b.Limits.ConversionSums {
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
