package link

import (
	"strings"
	"time"

	"shortlist/internal/lib/event"
)

// The events of links. Their subject is the link's ID.
var (
	Created  = event.Define[EventData]("link.created")
	Updated  = event.Define[EventData]("link.updated")
	Deleted  = event.Define[EventData]("link.deleted")
	Restored = event.Define[EventData]("link.restored")
	// MovedOut is for the workspace that a link has left. The one that it has joined gets Updated.
	MovedOut = event.Define[EventData]("link.moved_out")
	// LastVisitUsed is published by the visit that uses the last of a link's MaxClicks.
	LastVisitUsed = event.Define[EventData]("link.exhausted")
	// Expiring is published with an ExpiryWarning; see ExpiryFinder.Subscribers.
	Expiring = event.Define[EventData]("link.expiring")
)

// Nested says that keys with a slash have come into use, which may take paths from a shorter code. It has no subject,
// and the Key in its data is their first part. Thanks to it, caches need not read the event of every new link.
var Nested = event.Define[EventData]("link.nested")

// EventData is the domain and the code that a link had at an event, or before it if that is Updated or Deleted. They
// still name the link once it has been erased.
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
			events = append(events, l.NewEvent(Created, now))
		case old.Removed() && l.Removed():
		case old.Removed():
			events = append(events, l.NewEvent(Restored, now))
		case l.Removed():
			events = append(events, old.NewEvent(Deleted, now))
		default:
			events = append(events, Updated.New(now, l.Owner, l.ID, old.eventData()))
			if old.Owner != l.Owner {
				events = append(events, old.NewEvent(MovedOut, now))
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

// NewEvent returns an event about the link, for its workspace.
func (l *Link) NewEvent(kind event.Type[EventData], now time.Time) event.Event {
	return kind.New(now, l.Owner, l.ID, l.eventData())
}

func (l *Link) eventData() EventData { return EventData{l.Domain, l.Code, l.Ref().Key} }
