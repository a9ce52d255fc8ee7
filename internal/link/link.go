// Package link manages short links: it defines what a link is, and creates, imports, lists, edits and removes links on
// behalf of callers. Package visit decides where opening one leads, and package moderation deals with abusive ones.
package link

import (
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/images"
	"shortlist/internal/lib/shortcode"
)

// Link is a short link, or a tombstone: the remains of a removed link, which keep its code out of use. Its JSON form is
// stored on Cassandra, and in idempotency records.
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
	Location string   `json:"location"` // the destination as it is sent, in ASCII
	Tags     []string `json:"tags,omitempty"`

	// A field with a label is a Setting. These three have columns of their own, and new ones go in Extras.
	Title        string `json:"title,omitempty" label:"Title" max:"1000" help:"For you to find it by. Visitors see it only if the link is in the directory."`
	Status       int    `json:"status" name:"redirect_status" client:"RedirectStatus" label:"Redirect" enum:"302,301,307,308" help:"The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method."`
	ForwardQuery bool   `json:"forward_query,omitempty" label:"Pass a visit's query on" help:"What follows ? in a visit is added to the destination."`

	Disabled bool `json:"disabled,omitempty"`
	// MaxClicks, unless it is 0, is how many visits the link allows; see Used.
	MaxClicks int64 `json:"max_clicks,omitempty"`
	Extras
	// Imported is 0 for a link that was made here, and 1 for one that was imported with a code. For one that was imported
	// without a code, it is a row hash (see MinRowHash), or from release 1 a settingsHash.
	Imported       int64 `json:"imported,omitempty"`
	ImportedClicks int64 `json:"imported_clicks,omitempty"` // the clicks that it had before the import

	// Times are in UTC, to the microsecond. The zero time stands for none.
	CreatedAt time.Time `json:"created_at"`
	StartsAt  time.Time `json:"starts_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	RemovedAt time.Time `json:"removed_at,omitzero"`
	// Renews means that ExpiresAt is the default, and that visits by people (not bots) extend it. It is always in the
	// JSON, since a link that release 1 stored is recognized by its absence.
	Renews bool `json:"renews"`

	// Totals are filled in by lists and by the Service. No Change writes them.
	Totals
	// Used counts the visits that have been charged to MaxClicks. Only a Change that makes the link writes it.
	Used int64 `json:"used,omitempty"`
	// Restriction and Names are filled in by the Service, and are never stored.
	Restriction Restriction `json:"-"`
	Names       `json:"-"`

	upload *images.Image // the Preview's image, from when it is set until the link is committed
}

// Extras are the fields that few links set, and that no store searches by. Their JSON form is stored. Give one a
// label, and it is a Setting that users can set and see.
type Extras struct {
	Protection
	Routing
	Forwarding

	ExpiredURL string `json:"expired_url,omitempty" label:"Once it has ended, lead to" format:"url" help:"Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies."`

	TrackConversions bool `json:"track_conversions,omitempty" label:"Track conversions" help:"Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics."`

	Preview Preview `json:"preview,omitzero"`

	// Maker is zero for a link in its maker's personal workspace; see MadeBy.
	Maker account.Maker `json:"made_by,omitzero"`
	// Deletion is zero unless the link is in the bin.
	Deletion Deletion `json:"deletion,omitzero"`
	// DisabledByAdmin says that it was an administrator who disabled the link.
	DisabledByAdmin bool `json:"locked,omitempty"`
	// DateZone names the time zone in which an import has read a date without a time of day; see ZoneOf.
	DateZone string `json:"date_zone,omitempty"`
	// ImportedAt is when the link came in, in Unix microseconds, if its CreatedAt is from a file. Otherwise it is 0.
	ImportedAt int64 `json:"imported_at,omitempty"`
	// UnrecordedVersions counts the changes that are not in the link's history, such as renewals; see HistoryVersion.
	UnrecordedVersions int64 `json:"unrecorded,omitempty"`
}

// addedAt returns when the link joined its list: when it was made on this server, or put in the bin.
func (l *Link) addedAt() time.Time {
	if l.InBin() {
		return l.RemovedAt
	}
	if l.ImportedAt != 0 {
		return time.UnixMicro(l.ImportedAt)
	}
	return l.CreatedAt
}

// Totals are the visits to a link, of all time or since its statistics were reset.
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
	// Imported codes that differ from each other only in letter case work only as they are spelled. One of them, the
	// CaseSensitive, has the case-folded key, so that no alias can take it. Each CaseVariant has its own spelling as its
	// key.
	CaseSensitive Kind = 4
	CaseVariant   Kind = 5
	Readable      Kind = 6 // from the allocator, in lower case, and compared without regard to case
)

// Ref is the key under which a store keeps a link.
type Ref struct {
	Domain string
	Key    string // the code, in FoldCase if it is an Alias or CaseSensitive
}

// Ref returns the link's key in the store.
func (l *Link) Ref() Ref {
	if l.Kind == Alias || l.Kind == CaseSensitive {
		return Ref{l.Domain, FoldCase(l.Code)}
	}
	return Ref{l.Domain, l.Code}
}

// hasChosenCode reports whether the code was asked for, and not generated.
func (l *Link) hasChosenCode() bool {
	return l.Kind != Generated && l.Kind != Long && l.Kind != Readable
}

// WorksInAnyCase reports whether the link is also found by its code in other letter cases.
func (l *Link) WorksInAnyCase() bool { return l.Kind == Alias || l.Kind == Readable }

// HasRecyclableCode reports whether the allocator may issue the code again, which it does only in the default format.
func (l *Link) HasRecyclableCode() bool {
	return l.Kind == Generated && len(l.Code) == shortcode.Length
}

// Removed reports whether l is out of use: either InBin or Erased.
func (l *Link) Removed() bool { return !l.RemovedAt.IsZero() }

// tombstone returns what remains of l once it is erased.
func (l *Link) tombstone(now time.Time) Link {
	if l.InBin() {
		now = l.RemovedAt // its code has been out of use since then
	}
	t := Link{
		ID: l.ID, Version: l.Version + 1, Domain: l.Domain, Code: l.Code, Kind: l.Kind, Owner: l.Owner,
		CreatedAt: l.CreatedAt, RemovedAt: now,
	}
	if l.DisabledByAdmin {
		t.Owner = 0 // or the owner could take the alias back, and so get round the administrator
	}
	return t
}
