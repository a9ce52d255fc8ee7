package link

import (
	"context"
	"fmt"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

// ErrNotFound stands for a link that is unknown, removed or somebody else's.
var ErrNotFound = fault.LinkNotFound.New("there is no such link")

// Reader looks links up by key.
type Reader interface {
	// Link returns the link or tombstone at the first of refs that has one, or ErrNotFound.
	// The refs must all have the same FoldCase.
	Link(ctx context.Context, refs ...Ref) (Link, error)
}

// UseVisit is the write that adds one to a link's stored Used, and sets Link.Used to the result. It is a conflict if
// the link has changed since it was read, or has none of its MaxClicks left.
type UseVisit struct{ Link *Link }

// Store keeps links. It is shaped like a key-value store, and has no business logic.
type Store interface {
	Reader
	unit.Committer
	idempotency.Store
	TagStore
	HistoryStore
	DirectoryStore
	// EachLinkAt calls each for every link or tombstone that is at one of refs, in any order and one call at a time. It
	// holds few links in memory at once, and may overwrite a link when the call has returned.
	EachLinkAt(ctx context.Context, refs []Ref, each func(*Link)) error
	// EachImportedLink is like EachLinkAt, for an owner's links whose Imported is one of some row hashes. It misses none
	// that has been committed.
	EachImportedLink(ctx context.Context, owner int64, hashes []int64, each func(*Link)) error
	// ReuseClaims returns the ID of the link that has each of these claims, by the claim's hash.
	ReuseClaims(ctx context.Context, hashes []int64) (map[int64]int64, error)
	// Links returns the links that match a filter which does not need a Searcher, without tombstones. With a URL, it
	// misses none that has been committed.
	Links(ctx context.Context, filter Filter) ([]Link, error)
	// Outlines is Links for a filter with at most one tag and no other condition. It reads only what an Outline has.
	Outlines(ctx context.Context, filter Filter) ([]Outline, error)
	// LinksByID returns those that exist, without tombstones, in any order.
	LinksByID(ctx context.Context, ids []int64) ([]Link, error)
	// DeletedLinks returns a page of the links in the bin, the latest deleted first. Of a filter's conditions it has to
	// check only the Owner.
	DeletedLinks(ctx context.Context, filter Filter) ([]Link, error)
	// LinksWithBinByID returns those that are in use or in the bin, in any order.
	LinksWithBinByID(ctx context.Context, ids []int64) ([]Link, error)
	// Count counts an owner's links. A store that is no Searcher may refuse to count many.
	Count(ctx context.Context, owner int64) (Count, error)
	// DomainsWithLinks returns the further domains that have any link or tombstone.
	DomainsWithLinks(ctx context.Context) ([]string, error)
	// Totals returns the totals of the link with this ID.
	Totals(ctx context.Context, id int64) (Totals, error)
}

// Change writes New at its Ref, if what is stored is as the change expects.
type Change struct {
	// Old must match what is stored, by ID and Version. If it is nil, the key must be free. If Old has another Ref than
	// New, the link moves to that key, which must be free, and a later change may take its old one.
	Old *Link
	New Link
	// ConflictKey is another key of the same domain that must be free, or empty.
	ConflictKey string `json:"Rival"` // the name under which Cassandra's intents store it
}

// Changes is the write that changes links. If a condition does not hold, it is refused with a *ConflictError.
type Changes []Change

// ConflictError is the unit.ErrConflict of Changes.
type ConflictError struct {
	Change int // the index of the one whose condition did not hold
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("change %d conflicts with what is stored", e.Change)
}

func (e *ConflictError) Unwrap() error { return unit.ErrConflict }

// Filter selects among the links of one owner, or of all. A link must match all of its conditions.
type Filter struct {
	Owner     int64
	AllOwners bool // in place of Owner; not with a URL

	Words []string // in FoldCase; each is in the code, the URL, the title or a tag
	Tags  []string // in FoldCase
	URL   string   // exactly
	State State    // at Now
	Now   time.Time
	// ExpiresBy, unless it is zero, leaves out the links that last longer.
	ExpiresBy time.Time

	// The list is newest first. With ByClicks, the links that have clicks come before that, by their clicks and then their
	// IDs, the highest first.
	ByClicks bool
	After    *Position // where the page before this one ended
	Limit    int
	// MaxBytes, unless it is 0, ends the list once the Size of its links has reached it. See Cut.
	MaxBytes int
}

// In returns the filter for the links of a workspace, which may be account.AllWorkspaces.
func (f Filter) In(workspace int64) Filter {
	f.Owner, f.AllOwners = workspace, workspace == account.AllWorkspaces
	return f
}

// Position is a link's place in a list.
type Position struct {
	CreatedAt time.Time // in the bin, the link's RemovedAt
	ID        int64
	Clicks    int64
}
