package link

import (
	"strings"
	"time"

	"shortlist/internal/lib/event"
)

// The events of links. Their subject is the link's ID.
var (
	Created  = event.Define[event.NoData]("link.created")
	Updated  = event.Define[EventData]("link.updated")
	Deleted  = event.Define[EventData]("link.deleted")
	Restored = event.Define[event.NoData]("link.restored")
	// MovedOut is for the workspace that a link has left. The one that it has joined gets Updated.
	MovedOut = event.Define[EventData]("link.moved_out")
	// LastVisitUsed is published by the visit that uses the last of a link's MaxClicks.
	LastVisitUsed = event.Define[event.NoData]("link.exhausted")
	// Expiring is published with an ExpiryWarning; see ExpiryFinder.Subscribers.
	Expiring = event.Define[event.NoData]("link.expiring")
)

// Nested says that keys with a slash have come into use, which may take paths from a shorter code. It has no subject,
// and the Key in its data is their first part. Thanks to it, caches need not read the event of every new link.
var Nested = event.Define[EventData]("link.nested")

// EventData is the domain and the code that a link had before it was updated, moved or deleted.
type EventData struct {
	Domain string `json:"domain,omitempty"`
	Code   string `json:"code"`
	Key    string `json:"key"` // see Ref
}

// Events returns the event of each change, but none for a link that was removed and stays so, and then the
// Nested events. They belong in the same unit of work.
func (changes Changes) Events(now time.Time) []event.Event {
	events := make([]event.Event, 0, len(changes))
	for i := range changes {
		switch old, l := changes[i].Old, &changes[i].New; {
		case old == nil || old.ID != l.ID:
			events = append(events, Created.New(now, l.Owner, l.ID, event.NoData{}))
		case old.Removed() && l.Removed():
		case old.Removed():
			events = append(events, Restored.New(now, l.Owner, l.ID, event.NoData{}))
		case l.Removed():
			events = append(events, Deleted.New(now, old.Owner, l.ID, old.eventData()))
		default:
			events = append(events, Updated.New(now, l.Owner, l.ID, old.eventData()))
			if old.Owner != l.Owner {
				events = append(events, MovedOut.New(now, old.Owner, l.ID, old.eventData()))
			}
		}
	}
	for under := range changes.nestedUnder() {
		events = append(events, Nested.New(now, 0, 0, EventData{Domain: under.Domain, Key: under.Key}))
	}
	return events
}

// nestedUnder returns the first parts of the keys with a slash that the changes bring into use.
func (changes Changes) nestedUnder() map[Ref]bool {
	parts := map[Ref]bool{}
	for i := range changes {
		old, l := changes[i].Old, &changes[i].New
		if strings.Contains(l.Code, "/") && !l.Removed() && (old == nil || old.Removed() || old.Ref() != l.Ref()) {
			parts[Ref{l.Domain, FirstPart(l.Ref().Key)}] = true
		}
	}
	return parts
}

func (l *Link) eventData() EventData { return EventData{l.Domain, l.Code, l.Ref().Key} }
