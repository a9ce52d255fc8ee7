// Package event is the event feed: the ordered list of what has changed, such as link.updated or user.disabled.
//
// A service commits an event in the same unit of work as its change, so the feed misses no change and reports none
// that did not happen. Whatever keeps a copy of stored data follows the feed: a cache in memory through Feed.Follow,
// and a copy in the store through a cursor that it keeps there.
package event

import (
	"encoding/json"
	"fmt"
	"time"
)

// Event is one entry of the feed. An Event is a unit.Write, and so is a slice of them.
type Event struct {
	// Position is set by the store. Positions have no gaps, and become visible in order.
	Position int64
	Type     string
	At       time.Time
	Owner    int64  // the workspace whose link, key or board has changed, or 0
	Subject  int64  // the ID of what has changed, or 0
	Data     string // the type's data as JSON, or empty
}

// Type is a kind of event, whose data is a T.
type Type[T any] struct{ Name string }

// NoData is the data of an event whose owner and subject say it all.
type NoData struct{}

// Define declares a type of event. The name is stored, and has the form "link.updated".
func Define[T any](name string) Type[T] { return Type[T]{name} }

// New returns an event of this type.
func (t Type[T]) New(at time.Time, owner, subject int64, data T) Event {
	e := Event{Type: t.Name, At: at, Owner: owner, Subject: subject}
	if _, none := any(data).(NoData); !none {
		text, err := json.Marshal(data)
		if err != nil {
			panic(fmt.Sprintf("the data of %s must be a type that always encodes: %v", t.Name, err))
		}
		e.Data = string(text)
	}
	return e
}

// Decode returns the data of an event of this type.
func (t Type[T]) Decode(e *Event) (data T, err error) {
	if e.Data != "" {
		err = json.Unmarshal([]byte(e.Data), &data)
	}
	return data, err
}
