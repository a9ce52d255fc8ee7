// Package click counts visits to links and reports on them.
//
// A redirect hands each click to a Recorder, which appends clicks to the ledger in batches. An Aggregator reads the
// ledger in rounds and adds the clicks to roll-ups: sets of counters. A counter is one fact such as "7 clicks between
// 10:00 and 10:15, from Germany, with Firefox on Linux, referred by example.com". Its country, user agent and referrer
// are its dimensions, and a "quarter" is always a quarter of an hour.
//
// Every link and every owner has one roll-up, which is stored as an OpenRollup with the latest counters and any number
// of Pages with older ones. Reports reads those.
//
// The batches stay in the ledger for some days, where RawClicks lists single clicks with the help of an Index.
package click

import (
	"context"
	"net/netip"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/geo"
)

// Stream is the name of the ledger's stream of clicks.
const Stream = "clicks"

// Click is one visit. Its IP address is never stored: it stays in the memory of the Recorder.
type Click struct {
	Link, Owner int64
	Destination uint16 // the number of the link's destination, below 1<<14; 0 if it has no rules
	At          time.Time
	Addr        netip.Addr
	Country     geo.Country // from a CDN's header; if it is 0, the address is looked up
	UserAgent   string
	Referrer    string // the whole header
	Renew       bool   // renew the link's expiry, unless the visitor is a bot
	Excluded    bool   // it may renew its link, but is in no statistic and no list of clicks
}

// Subject identifies what a roll-up counts: the clicks on a link, on one destination of a link, or on all links of an
// owner.
type Subject int64

// OfLink returns the subject of one link's clicks, which is the link's id.
func OfLink(id int64) Subject { return Subject(id) }

// OfOwner returns the subject of the clicks on all links of a workspace, or of AllOwners.
func OfOwner(user int64) Subject { return Subject(-user) }

const (
	destinationBits  = 14
	firstDestination = Subject(1) << 62
)

// OfDestination returns the subject of the clicks that a link's rules sent to one of its numbered destinations.
func OfDestination(link int64, number uint16) Subject {
	return firstDestination | Subject(link)<<destinationBits | Subject(number)
}

// Link returns the link of a link's or a destination's subject, and 0 for an owner's.
func (s Subject) Link() int64 {
	if s >= firstDestination {
		return int64(s-firstDestination) >> destinationBits
	}
	return max(int64(s), 0)
}

// owner returns the owner of an owner's subject. For any other it is below 0.
func (s Subject) owner() int64 { return -int64(s) }

// IsLink reports whether s is a link, as opposed to a destination or an owner.
func (s Subject) IsLink() bool { return 0 < s && s < firstDestination }

// QuarterHour is the number of a quarter of an hour since 1970. Every time zone's hours and days consist of whole
// quarters, so reports are exact in any zone.
type QuarterHour uint32

const (
	quartersPerDay = QuarterHour(24 * time.Hour / calendar.Step)
	lastQuarter    = QuarterHour(1<<(64-dimensionBits) - 1)
)

func quarterOf(t time.Time) QuarterHour {
	return QuarterHour(t.Unix() / int64(calendar.Step/time.Second))
}

// Day returns the number of the UTC day since 1970.
func (q QuarterHour) Day() uint32 { return uint32(q / quartersPerDay) }

func dayOf(t time.Time) uint32 { return quarterOf(t).Day() }

// OpenRollup is the part of a subject's roll-up that clicks are still added to. It is one row, so that a round of
// aggregation writes once for each link.
type OpenRollup struct {
	Owner        int64 // the link's owner; 0 unless the subject is a link that is not in the bin
	Clicks, Bots int64 // since the latest reset; an owner's are not corrected for moves or resets
	Position     int64 // the last position in the ledger that this and its pages include
	Data         []byte
}

// Page is an older part of a roll-up, which has been split off the open roll-up and never changes.
type Page struct {
	First, Last QuarterHour
	Data        []byte
}

// SaltStore keeps the daily secrets with which visitors are hashed.
type SaltStore interface {
	// VisitorSalt returns the 32 random bytes that all nodes use on a day. The first call creates them.
	VisitorSalt(ctx context.Context, day uint32) ([]byte, error)
	// DropVisitorSalts deletes the salts of the days before the given one.
	DropVisitorSalts(ctx context.Context, before uint32) error
}

// AggregateStore writes roll-ups.
type AggregateStore interface {
	ReadStore

	// UpdateOpenRollups calls update for as many subjects, from the first, as fit in one short transaction, and returns
	// how many that was. It stores each open roll-up whose Position has changed, together with the page that update
	// returned, if any. A subject without an open roll-up gets an empty one. An erased link is skipped, but only once
	// the finished rounds have passed its erasure.
	UpdateOpenRollups(
		ctx context.Context, subjects []Subject, update func(i int, open *OpenRollup) (*Page, error),
	) (int, error)
	// UpdateTrendingLists replaces each owner's encoded trending lists, which are nil at first, with the result of update.
	// It handles as many owners as fit in one short transaction, and returns how many that was.
	UpdateTrendingLists(
		ctx context.Context, owners []int64, update func(owner int64, old []byte) ([]byte, error),
	) (int, error)
	// WholeRollup is Rollup for all pages, even those from before a reset, in an order that is the same each time. It
	// gives the position of each page, and 0 for the open roll-up. It takes as long as it needs, and each may write to
	// the store.
	WholeRollup(ctx context.Context, subject Subject, each func(position int64, data []byte) error) error
	// AddPages stores for each page, in order, what its AddTo returns. A later Version must win a race.
	AddPages(ctx context.Context, pages []CopiedPage) error
	// Destinations returns those of a link's destinations that have a roll-up.
	Destinations(ctx context.Context, link int64) ([]Subject, error)
	// DropPages deletes the pages of a link and its destinations up to a position. After an error, call it again.
	DropPages(ctx context.Context, link, position int64) error
	// DropRollup deletes an owner's open roll-up, and after that, or some time later, the pages.
	DropRollup(ctx context.Context, owner Subject) error
	// DropLinkRollups does the same for some erased links, and their destinations.
	DropLinkRollups(ctx context.Context, links []int64) error
}

// ReadStore reads roll-ups.
type ReadStore interface {
	// Rollup calls each with the data of the subject's open roll-up, and then with that of its pages that overlap the
	// quarters from first to last, all as of one position. It leaves out those from before a reset; see ResetFilter.
	// The data is valid only during the call.
	Rollup(ctx context.Context, subject Subject, first, last QuarterHour, each func(data []byte) error) error
	// Rollups is Rollup for many distinct subjects. It calls each one call at a time, but may mix the subjects' calls.
	Rollups(
		ctx context.Context, subjects []Subject, first, last QuarterHour, each func(subject Subject, data []byte) error,
	) error
	// TrendingLists returns an owner's encoded trending lists, or nil.
	TrendingLists(ctx context.Context, owner int64) ([]byte, error)
}
