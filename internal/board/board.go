// Package board keeps leaderboards.
//
// Each period of a board (a day, a week, a month or all time) is a stream of score events in the ledger, which is the
// source of truth. An event is acknowledged once it is durable. A view follows a period's stream into an Index, from
// which ranks are read. Old batches are compacted into a snapshot. That reads only the ledger and never an index, so a
// damaged index can always be built again.
//
// An event in this package is a score event. One that tells of a change to a board is always called a feed event.
//
// Config has the three choices that depend on the deployment: Intake, Indexes and Peers.
package board

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/optional"
)

// Limits on requests and boards.
const (
	MaxMemberBytes = 128
	MaxEvents      = 10_000      // in one request
	MaxPage        = 1000        // entries in one read
	MaxMembers     = 200_000_000 // in one period
	MaxBans        = 1_000_000   // on one board
)

// DefaultGrace is the Grace of a board that was created without one.
const DefaultGrace = time.Hour

// Endless is the Grace of a board whose periods never close.
const Endless time.Duration = -1

// ErrNotFound is returned for a board that does not exist, and for one that the caller may not see.
var ErrNotFound = fault.BoardNotFound.New("there is no such board")

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Board is a leaderboard's settings.
type Board struct {
	ID      int64 // never reused, though the name may be
	Version int64 // incremented by every change, including a ban
	Name    string
	Owner   int64
	Scoring
	Calendar
	Grace     time.Duration // how long after its end a period still takes events
	Public    bool
	CreatedAt time.Time

	// Periods before ClosedBefore take no more events, even if Grace is made longer. It is advanced before anyone is told
	// that a period is final. Only reopen moves it back.
	ClosedBefore Period
	// Periods before AnnouncedBefore have had their feed event Final, or will get none.
	AnnouncedBefore Period
	// Periods before KeptFrom have been dropped.
	KeptFrom Period
	// NextTimestamp is after every time that the server has given an event, in Unix nanoseconds. A node that starts goes
	// on from it, so that ties keep their order.
	NextTimestamp int64
	// Partition is the partition of a Queue that carries the board's events.
	Partition int
}

// Draft is a request for a board. What is left empty takes its default.
type Draft struct {
	Name string
	Scoring
	Period string
	Zone   string
	Changes
}

// Changes are the settings that can be edited at any time. A nil field is left as it is.
type Changes struct {
	Grace   *string // a duration
	Endless bool    // in place of Grace
	Public  *bool
	// Workspace is a slug, to move the board there. A Draft's is ignored.
	Workspace *string
}

func (d *Draft) board() (Board, error) {
	b := Board{
		Name: d.Name, Version: 1, Grace: DefaultGrace,
		ClosedBefore: math.MinInt32, AnnouncedBefore: math.MinInt32, KeptFrom: math.MinInt32,
		Scoring:  Scoring{cmp.Or(d.Operator, Sum), cmp.Or(d.Order, Descending), cmp.Or(d.Ties, FirstCome)},
		Calendar: Calendar{Unit: cmp.Or(calendar.Unit(d.Period), AllTime)},
	}
	if !validName.MatchString(b.Name) {
		return b, fault.InvalidValue.Field("name", "must be 1 to 64 of the letters A to Z in either case, digits, - and _")
	}
	var err error
	if b.Zone, err = calendar.Zone(d.Zone); err != nil {
		return b, fault.InvalidValue.Field("tz", "%s", err)
	}
	err = cmp.Or(
		oneOf("operator", b.Operator, Sum, Best, Set),
		oneOf("order", b.Order, Descending, Ascending),
		oneOf("ties", b.Ties, FirstCome, Shared),
		oneOf("period", b.Unit, AllTime, calendar.Day, calendar.Week, calendar.Month),
		d.apply(&b),
	)
	return b, err
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fault.InvalidValue.Field(field, "must be one of %q", allowed)
}

func (c Changes) apply(b *Board) (err error) {
	if c.Public != nil {
		b.Public = *c.Public
	}
	switch {
	case c.Endless:
		b.Grace = Endless
	case c.Grace != nil:
		if b.Grace, err = duration.Parse(*c.Grace); err != nil {
			return fault.InvalidValue.Field("grace", "%s", err)
		}
	}
	return nil
}

// describe returns the changed settings as the details of an audit entry.
func (c Changes) describe(b *Board) string {
	var d account.AuditDetails
	d.Add(c.Public != nil, "public", b.Public)
	d.Add(c.Grace != nil && !c.Endless, "grace", duration.Format(b.Grace))
	d.Add(c.Endless, "grace", "endless")
	d.Add(c.Workspace != nil, "workspace", optional.Value(c.Workspace))
	return d.String()
}

// closedBefore returns the first period that still takes events at the given time.
func (b *Board) closedBefore(now time.Time) Period {
	if b.Grace == Endless || b.Unit == AllTime {
		return b.ClosedBefore
	}
	return max(b.ClosedBefore, b.periodOf(now.Add(-b.Grace)))
}

// MemberProblem says why a text cannot be a member's name, or returns "" if it can.
func MemberProblem[T string | []byte](member T) string {
	switch {
	case len(member) == 0:
		return "is empty"
	case len(member) > MaxMemberBytes:
		return "is longer than the limit of 128 bytes"
	case len(member) <= 2 && strings.Trim(string(member), ".") == "":
		return "cannot be . or .., which no address could name"
	default:
		return ""
	}
}
