// Package link holds the rules for short links: what may be made, who may
// change it, where a visit leads, and when a code is gone.
package link

import "time"

// Link is a short link, or the tombstone that keeps a removed one's code out
// of use. Its JSON form is stored with idempotent answers.
type Link struct {
	// ID is never used twice, not even when the code is.
	ID int64 `json:"id"`
	// Version counts the changes to the link, from 1.
	Version int64  `json:"version"`
	Domain  string `json:"domain,omitempty"` // empty for the main domain
	Code    string `json:"code"`
	Kind    Kind   `json:"kind"`
	Owner   int64  `json:"owner"`
	APIKey  int64  `json:"api_key,omitempty"` // the key that made it

	URL      string   `json:"url"`      // the destination as it was given
	Location string   `json:"location"` // the destination as it is sent
	Title    string   `json:"title,omitempty"`
	Tags     []string `json:"tags,omitempty"`

	Status       int  `json:"status"` // of the redirect
	ForwardQuery bool `json:"forward_query,omitempty"`
	Disabled     bool `json:"disabled,omitempty"`

	// Times are in UTC, to the microsecond. The zero time stands for none.
	CreatedAt time.Time `json:"created_at"`
	StartsAt  time.Time `json:"starts_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	RemovedAt time.Time `json:"removed_at,omitzero"`

	// Totals come with a list, and from the Service. No Change writes them.
	Totals
}

// Totals are the visits to a link, of all time.
type Totals struct {
	Clicks int64 `json:"clicks,omitempty"`
	Bots   int64 `json:"bots,omitempty"`
}

// Kind says where a link's code came from.
type Kind int64

// The kinds of code. Their values are stored.
const (
	Generated Kind = 1 // from the allocator
	Long      Kind = 2 // random
	Alias     Kind = 3 // chosen, and compared without regard to case
)

// Ref is the key under which a store keeps a link.
type Ref struct {
	Domain string
	Key    string // the code, folded if it is an alias
}

// Ref returns the link's key in the store.
func (l *Link) Ref() Ref {
	if l.Kind == Alias {
		return Ref{l.Domain, Fold(l.Code)}
	}
	return Ref{l.Domain, l.Code}
}

// Removed reports whether l is a tombstone.
func (l *Link) Removed() bool { return !l.RemovedAt.IsZero() }

// tombstone returns what remains of l once it is removed.
func (l *Link) tombstone(now time.Time) Link {
	return Link{
		ID: l.ID, Version: l.Version + 1, Domain: l.Domain, Code: l.Code, Kind: l.Kind, Owner: l.Owner,
		CreatedAt: l.CreatedAt, RemovedAt: now,
	}
}

// State says whether a link redirects, and if not, why.
type State string

// The states of a link.
const (
	Active    State = "active"
	Scheduled State = "scheduled"
	Expired   State = "expired"
	Disabled  State = "disabled"
)

// State returns the link's state at the given instant.
func (l *Link) State(now time.Time) State {
	t := l.target()
	return t.State(now)
}

// Target is the part of a link that a visit needs.
type Target struct {
	ID, Owner    int64
	Location     string
	Status       int
	ForwardQuery bool

	disabled        bool
	starts, expires int64 // Unix microseconds, or 0
}

func (l *Link) target() Target {
	t := Target{ID: l.ID, Owner: l.Owner, Location: l.Location, Status: l.Status, ForwardQuery: l.ForwardQuery, disabled: l.Disabled}
	if !l.StartsAt.IsZero() {
		t.starts = l.StartsAt.UnixMicro()
	}
	if !l.ExpiresAt.IsZero() {
		t.expires = l.ExpiresAt.UnixMicro()
	}
	return t
}

// State returns the link's state at the given instant. A link is active from
// the instant that it starts, and expired from the instant that it expires.
func (t *Target) State(now time.Time) State {
	switch micros := now.UnixMicro(); {
	case t.disabled:
		return Disabled
	case t.expires != 0 && micros >= t.expires:
		return Expired
	case micros < t.starts:
		return Scheduled
	default:
		return Active
	}
}

// instant rounds t down to what a store keeps.
func instant(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
