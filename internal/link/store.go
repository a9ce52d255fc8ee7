package link

import (
	"context"
	"fmt"
	"time"

	"shortlist/internal/fault"
)

// ErrNotFound stands for a link that is unknown, removed or somebody else's.
var ErrNotFound = fault.New(fault.NotFound, "there is no such link")

// Getter is all that a visit needs of a store.
type Getter interface {
	// Link returns the link or tombstone at ref, or ErrNotFound.
	Link(ctx context.Context, ref Ref) (Link, error)
}

// Store keeps links. It is shaped like a key-value store, and knows no rules.
type Store interface {
	Getter
	// Apply makes all of the changes and keeps the receipt, if there is one,
	// durably and as one step. If a condition does not hold it changes nothing
	// and returns a *ConflictError.
	Apply(ctx context.Context, changes []Change, receipt *Receipt) error
	// Receipt returns the receipt that owner has under key, or nil.
	Receipt(ctx context.Context, owner int64, key string) (*Receipt, error)
	// Links returns the links that match, without tombstones.
	Links(ctx context.Context, filter Filter) ([]Link, error)
	// LinksByID returns those that exist, without tombstones, in any order.
	LinksByID(ctx context.Context, ids []int64) ([]Link, error)
	// HasLinks reports whether a domain has any link or tombstone.
	HasLinks(ctx context.Context, domain string) (bool, error)
	// Totals returns the totals of the link with this ID.
	Totals(ctx context.Context, id int64) (Totals, error)
}

// Change writes New at its Ref, on conditions.
type Change struct {
	// Old must be what is stored there now, by ID and Version. With nil,
	// nothing may be stored there.
	Old *Link
	New Link
	// Rival is another key of the same domain that must be free, or empty.
	Rival string
}

// ConflictError says which condition of an Apply did not hold.
type ConflictError struct {
	Change int // its index, or -1 if the receipt's key is taken
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("change %d conflicts with what is stored", e.Change)
}

// Receipt is the answer to a request that came with an idempotency key.
type Receipt struct {
	Owner       int64
	Key         string
	Fingerprint []byte // of the request
	Answer      []byte
	CreatedAt   time.Time
}

// Filter selects among one owner's links. All that it names must hold.
type Filter struct {
	Owner int64
	Words []string // folded; each is in the code, the URL, the title or a tag
	Tags  []string // folded
	URL   string   // exactly
	State State    // at Now
	Now   time.Time

	// The list is newest first. With ByClicks, the links that have clicks come
	// before that, by their clicks and then their IDs, the highest first.
	ByClicks bool
	After    *Position // where the page before this one ended
	Limit    int
}

// Position is a link's place in a list.
type Position struct {
	CreatedAt time.Time
	ID        int64
	Clicks    int64
}
