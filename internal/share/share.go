// Package share shows the report on one tag or one link to anyone who has its secret address.
//
// Nothing is cached. Every request reads the share from the store, so revoking it holds at once on every node.
package share

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

const (
	// MaxShares bounds the shares of one workspace.
	MaxShares = 10_000
	// MaxTitleLength is in characters.
	MaxTitleLength = 200
	// KeepExpired is how long an expired share stays in its workspace's list.
	KeepExpired = 30 * duration.Day
	// Path is what comes before the token in a share's address.
	Path = "/-/shares/"
)

var (
	// ErrNotFound stands for a share that is unknown or somebody else's.
	ErrNotFound = fault.ShareNotFound.New("there is no such share")
	// ErrTooMany refuses a share past MaxShares.
	ErrTooMany = fault.LimitReached.New("a workspace can have %d shares; revoke some first", MaxShares)
)

// Share is a read-only report on a tag or on a link.
type Share struct {
	ID    int64
	Owner int64
	// Token is the secret part of the address. The Service leaves it out for a caller who could not make a share.
	Token string
	Title string

	Tag    string // as it was given, or last renamed; empty in the share of a link
	LinkID int64
	// Merged says that the tag has been merged with another, which has ended the share; see link.RenameTag.
	Merged bool

	PasswordHash string
	Maker        account.Maker
	CreatedAt    time.Time
	ExpiresAt    time.Time // zero is never

	// The Service fills in the rest, which is never stored.

	// Link is nil unless the share's link is in use in its workspace. In a list it has only its ID, Domain and Code.
	Link      *link.Link
	MakerName string
}

// State says whether a share can be opened, and otherwise why not.
type State string

// The states. Their values are the API's.
const (
	Active    State = "active"
	Expired   State = "expired"
	TagMerged State = "tag_merged"
	LinkGone  State = "link_gone" // it is in the bin, erased, or in another workspace
)

// State returns the share's state at a time.
func (s *Share) State(now time.Time) State {
	switch {
	case s.Merged:
		return TagMerged
	case !s.ExpiresAt.IsZero() && !now.Before(s.ExpiresAt):
		return Expired
	case s.LinkID != 0 && s.Link == nil:
		return LinkGone
	default:
		return Active
	}
}

// Ref names a share by one of its fields.
type Ref struct {
	ID    int64
	Token string
}

// Filter selects a page of a workspace's shares, which may be account.AllWorkspaces.
type Filter struct {
	Owner  int64
	Tag    string // in link.FoldCase; empty for any
	LinkID int64  // 0 for any
	Before int64  // an ID; 0 for the first page
	Limit  int
}

// Store keeps shares.
type Store interface {
	unit.Committer
	// Share returns one share, or ErrNotFound.
	Share(ctx context.Context, ref Ref) (Share, error)
	// Shares lists shares, the newest first.
	Shares(ctx context.Context, filter Filter) ([]Share, error)
}

// Add is the write that stores a share and sets its ID. It is refused with ErrTooMany.
type Add struct{ Share *Share }

// Revoke is the write that deletes a share. It is refused with ErrNotFound.
type Revoke struct{ ID int64 }
