package report

import (
	"context"
	"fmt"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// ofWorkspace reports on all links, from the workspace's own roll-up. That also has the clicks of deleted links.
func (b *builder) ofWorkspace(ctx context.Context) (Report, error) {
	// The workspace is read before its links, so that a click that comes meanwhile is not taken for a deleted link's.
	if _, err := b.tally.Add(ctx, click.OfOwner(b.workspace)); err != nil {
		return Report{}, err
	}
	conversions, err := sumConversions(ctx, b, func(sum conversion.Sum) int64 {
		if b.request.GroupBy == "" {
			return 0
		}
		return sum.Link
	})
	if err != nil {
		return Report{}, err
	}
	r := b.report(sumOf(conversions))
	if b.request.GroupBy == "" {
		return r, nil
	}
	found, err := b.readLinks(ctx, &matcher{}, conversions, b.tally.Count)
	r.Links = found.links
	r.Groups = appendRest(found.groups.list(), Deleted, sumOf(conversions).withClicks(r.clicksWithout(found.total)))
	return r, err
}

// ofSelection reports on the links that match, from their own roll-ups.
func (b *builder) ofSelection(ctx context.Context) (Report, error) {
	m, err := b.newMatcher(&b.request)
	if err != nil {
		return Report{}, err
	}
	conversions, err := sumConversions(ctx, b, func(sum conversion.Sum) int64 { return sum.Link })
	if err != nil {
		return Report{}, err
	}
	found, err := b.readLinks(ctx, &m, conversions, b.tally.Add)
	if err == nil && found.links == 0 {
		err = m.unserved
	}
	r := b.report(found.total)
	r.Links, r.Groups = found.links, found.groups.list()
	return r, err
}

// linkSums is what some links add up to.
type linkSums struct {
	links  int64
	total  figuresPair
	groups groups
}

// readLinks adds up the links that match. It takes their conversions out of the map.
func (b *builder) readLinks(
	ctx context.Context, m *matcher, conversions map[int64]figuresPair,
	readClicks func(context.Context, ...click.Subject) (map[click.Subject]click.Counts, error),
) (linkSums, error) {
	sums := linkSums{groups: groups{by: b.request.GroupBy, limit: b.Limits.Values, byKey: map[string]*groupSum{}}}
	looked := 0
	for links, err := range b.Links.Outlines(ctx, b.workspace, m.tag) {
		if looked += len(links); err == nil && looked > b.Limits.Links {
			err = fault.TooManyItems.Field("tag",
				"must narrow the report to at most %d links, to choose or group them", b.Limits.Links)
		}
		if err != nil {
			return sums, err
		}
		links, subjects := b.choose(m, links)
		clicks, err := readClicks(ctx, subjects...)
		for i := 0; i < len(links) && err == nil; i++ {
			l := &links[i]
			err = sums.add(l, b.groupsOf(l, b.request.GroupBy), conversions[l.ID].withClicks(clicks[subjects[i]]))
			delete(conversions, l.ID)
		}
		if err != nil {
			return sums, err
		}
	}
	return sums, nil
}

// choose returns the links that match, and their subjects.
func (b *builder) choose(m *matcher, links []link.Outline) (chosen []link.Outline, subjects []click.Subject) {
	chosen = links[:0]
	for _, l := range links {
		if b.request.Public && l.Protected {
			l.UTM = link.UTM{}
		}
		if b.request.Public && l.SecretCode {
			l.Code = fmt.Sprintf("(hidden link %d)", l.ID)
		}
		if b.matches(m, &l) {
			chosen, subjects = append(chosen, l), append(subjects, click.OfLink(l.ID))
		}
	}
	return chosen, subjects
}

// add counts a link in the total, and in the groups with these values.
func (s *linkSums) add(l *link.Outline, values []string, figures figuresPair) error {
	if s.links++; figures.empty() {
		return nil
	}
	s.total.add(figures)
	for _, value := range values {
		if err := s.groups.add(value, l, figures); err != nil {
			return err
		}
	}
	return nil
}
