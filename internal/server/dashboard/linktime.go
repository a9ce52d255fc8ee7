package dashboard

import (
	"cmp"
	"time"

	"shortlist/internal/link"
)

// LinkTime is RelativeTime for one of a link's own times. A date that was imported without a time of day is shown as
// the day in the file, wherever the viewer is.
func (v *viewContext) LinkTime(l *link.Link, t time.Time) shownTime {
	return v.inZone(l.ZoneOf(t)).RelativeTime(t)
}

// ExactLinkTime is to ExactTime as LinkTime is to RelativeTime.
func (v *viewContext) ExactLinkTime(l *link.Link, t time.Time) shownTime {
	return v.inZone(l.ZoneOf(t)).ExactTime(t)
}

// inZone returns a context that can only show times, in a zone or else in the viewer's.
func (v *viewContext) inZone(zone *time.Location) *viewContext {
	return &viewContext{Now: v.Now.In(cmp.Or(zone, v.Now.Location()))}
}

// formZone returns the zone of the times in the form of a link, or of a new one.
func (v *viewContext) formZone(l *link.Link) *time.Location {
	if l == nil {
		return v.Now.Location()
	}
	return cmp.Or(l.ZoneOf(l.ExpiresAt), l.ZoneOf(l.StartsAt), v.Now.Location())
}
