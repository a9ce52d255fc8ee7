package report

import (
	"context"
	"fmt"
	"slices"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/link"
)

// ofLink reports on one link, and on each of its destinations if it has had rules.
func (b *builder) ofLink(ctx context.Context) (Report, error) {
	l := b.request.Link
	var subjects []click.Subject
	for _, d := range l.Destinations {
		subjects = append(subjects, click.OfDestination(l.ID, d.Number))
	}
	// The destinations are read first, so that the link's total includes every click that they have.
	clicks, err := b.tally.Count(ctx, subjects...)
	if err == nil {
		_, err = b.tally.Add(ctx, click.OfLink(l.ID))
	}
	if err != nil {
		return Report{}, err
	}
	conversions, err := sumConversions(ctx, b, func(sum conversion.Sum) uint16 { return sum.Destination })
	if err != nil {
		return Report{}, err
	}
	r := b.report(sumOf(conversions))

	var arms []Group
	var inArms figuresPair
	byName := map[string]int64{}
	for i, d := range l.Destinations {
		inUse := d.URL == l.URL || slices.ContainsFunc(l.Rules, func(rule link.Rule) bool { return rule.URL == d.URL })
		arm := groupSum{value: b.nameOf(d, inUse), figures: conversions[d.Number].withClicks(clicks[subjects[i]])}
		if inUse || !arm.figures.empty() {
			arms, byName[arm.value] = append(arms, arm.group()), arm.figures[0].Clicks
		}
		inArms.add(arm.figures)
		delete(conversions, d.Number)
	}
	if len(l.Destinations) > 0 {
		r.Destinations = click.Breakdown(byName, r.Clicks)
	}
	if r.GroupBy == ByDestination {
		slices.SortFunc(arms, mostClicksFirst)
		r.Groups = appendRest(arms, Other, sumOf(conversions).withClicks(r.clicksWithout(inArms)))
	}
	return r, nil
}

// nameOf returns a destination's URL, or its number for a reader who may not see that. Strangers do not see one
// that is no longer in use, since the link may have been protected when it led there.
func (b *builder) nameOf(d link.Destination, inUse bool) string {
	if r := &b.request; r.HideDestinations || r.Public && (r.Link.Protected() || !inUse) {
		return fmt.Sprint("#", d.Number)
	}
	return d.URL
}
