package link

import (
	"time"

	"shortlist/internal/lib/event"
)

// The events of links. Their subject is the link's ID.
var (
	Created  = event.Define[event.NoData]("link.created")
	Updated  = event.Define[EventData]("link.updated")
	Deleted  = event.Define[EventData]("link.deleted")
	Restored = event.Define[event.NoData]("link.restored")
)

// EventData is the domain and the code that a link had before it was updated or deleted.
type EventData struct {
	Domain string `json:"domain,omitempty"`
	Code   string `json:"code"`
	Key    string `json:"key"` // see Ref
}

// Events returns the event of each change, but none for a link that was removed and stays so. They belong in the
// same unit of work.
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
		}
	}
	return events
}

func (l *Link) eventData() EventData { return EventData{l.Domain, l.Code, l.Ref().Key} }
