package link

import (
	"cmp"
	"context"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
)

// SubjectsOf returns the link that each of some events is about, as it is now and with the details that Get adds. That
// is nil for a link that has been erased, or has left the event's workspace. It checks nobody's access. Give it no more
// than ReadChunkSize events.
func (s *Service) SubjectsOf(ctx context.Context, events []event.Event) ([]*Link, error) {
	ids := make([]int64, len(events))
	for i := range events {
		ids[i] = events[i].Subject
	}
	links, err := s.store.LinksWithBinByID(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	subjects := make([]*Link, len(events))
	for i, e := range events {
		if at := slices.IndexFunc(links, func(l Link) bool { return l.ID == e.Subject && l.Owner == e.Owner }); at >= 0 {
			subjects[i] = &links[at]
		}
	}
	return subjects, cmp.Or(err, s.addDetails(ctx, links), s.describeDeletions(ctx, &account.Anonymous, links))
}
