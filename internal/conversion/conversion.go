// Package conversion counts what visitors go on to do after a click, such as sign up or buy.
//
// The redirect of a link that tracks conversions adds a token to its destination. The token holds the click, so the
// redirect stores nothing for it. The destination's server later posts it back, with what the visitor has done.
//
// The store has a row for each link that has ever tracked conversions. That row alone says which workspace the link's
// conversions belong to, so moving or resetting any number of them writes one row.
package conversion

import (
	"context"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/unit"
)

// Conversion is something that a visitor has done. Its JSON form is the data of the event Created.
type Conversion struct {
	ID       string `json:"id"`       // chosen by whoever posts it, such as an order's number
	Event    string `json:"event"`    // such as "purchase"
	Amount   int64  `json:"amount"`   // in the currency's smallest unit
	Currency string `json:"currency"` // in upper case; empty only if Amount is 0
	Click    Click  `json:"click"`
}

// Click is what a token says about a click.
type Click struct {
	click.Source

	Link        int64
	Destination uint16    // see click.Click
	At          time.Time // to the second
	Excluded    bool      // it came from one of the workspace's own networks
}

// Created is the event of a conversion that has been counted. Its subject is the link's ID.
var Created = event.Define[Conversion]("conversion.created")

// Add is the write that stores a conversion, unless it is a duplicate: one whose ID the workspace or the link has had
// before. It meets a conflict if the link has left the workspace, and ErrTooManyKinds may refuse it.
type Add struct {
	Conversion

	Workspace int64
	At        time.Time
	Duplicate bool // set by the store
}

// Forget is the write that takes a link's conversions so far out of every sum, and frees their IDs.
type Forget struct{ Link int64 }

// Store keeps conversions.
type Store interface {
	unit.Committer

	// TrackedLinkOwner returns the owner of a link that has ever tracked conversions, even an erased one, or else 0.
	TrackedLinkOwner(ctx context.Context, link int64) (int64, error)
	// SumConversions calls each for every Sum of a selection, in any order. The callback must not use the store.
	SumConversions(ctx context.Context, s Selection, f click.SourceFilter, each func(Sum)) error
}
