package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shortlist/internal/job"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/unit"
)

const (
	// ExpiringSoon is how long before its expiry a link is warned of.
	ExpiringSoon = duration.Week
	// shortLife is the longest life of a link that is never warned of, since it was made to be brief.
	shortLife = duration.Day
	// expiryBatch is how many links one step of a round looks at.
	expiryBatch = 200

	expiryCursor = "expiring links"
)

// Expiry is when one link expires. It is also a position in the list of all expiries.
type Expiry struct {
	At   time.Time `json:"at"`
	Link int64     `json:"link"`
}

// ExpiryWarning says that a link has been found to expire soon. There is at most one for each Expiry, and it is kept
// until that has passed.
type ExpiryWarning struct {
	Expiry

	Owner int64
	Round int64 // in which it was found
}

// ExpiryWarnings is the write that adds warnings.
type ExpiryWarnings []ExpiryWarning

// ExpiryLister lists links by their expiry.
type ExpiryLister interface {
	// Expiries returns the next expiries after a position, up to and including an instant. It returns fewer than limit
	// only at the end. The order may be exact only to the hour, and an entry may be outdated.
	Expiries(ctx context.Context, after Expiry, until time.Time, limit int) ([]Expiry, error)
}

// ExpiryWarningStore keeps warnings.
type ExpiryWarningStore interface {
	unit.Committer
	job.CursorStore
	// WithoutWarning returns those of the expiries that have no warning, in any order.
	WithoutWarning(ctx context.Context, expiries []Expiry) ([]Expiry, error)
	// WarnedExpiries returns the expiries of an owner's warnings, from the rounds after one and through another. They are
	// in the order of their rounds, and then of their times.
	WarnedExpiries(ctx context.Context, owner, after, through int64, limit int) ([]Expiry, error)
}

// ExpiryFinder finds the links that are about to expire, and stores an ExpiryWarning for each. It goes through the
// coming week's expiries in one round on each day, and reads only the links that have no warning yet. Telling anyone is
// up to others, who follow the event Expiring, or read the warnings of the rounds that have finished.
type ExpiryFinder struct {
	Links    *Service
	Lister   ExpiryLister
	Warnings ExpiryWarningStore
	// Subscribers has a key for each owner whose warnings come with the event Expiring.
	Subscribers map[int64]time.Time
}

// expiryRound is the finder's cursor.
type expiryRound struct {
	Finished int64     `json:"finished"` // how many rounds have
	Running  bool      `json:"running"`
	Began    time.Time `json:"began"`
	After    Expiry    `json:"after"`
}

// FinishedRounds returns the number of the last round that has all of its warnings. The first round is 1.
func (f *ExpiryFinder) FinishedRounds(ctx context.Context) (int64, error) {
	cursor, err := job.LoadCursor[expiryRound](ctx, f.Warnings, expiryCursor)
	return cursor.At.Finished, err
}

// Step does the next part of today's round, if any is left.
func (f *ExpiryFinder) Step(ctx context.Context) (more bool, _ error) {
	cursor, err := job.LoadCursor[expiryRound](ctx, f.Warnings, expiryCursor)
	if err != nil {
		return false, err
	}
	round, now := &cursor.At, f.Links.Now()
	if !round.Running {
		// A round that seems to be a day ahead was begun by another node, with a clock that is a little faster.
		if ahead := round.Began.Truncate(duration.Day).Sub(now.Truncate(duration.Day)); ahead == 0 || ahead == duration.Day {
			return false, nil
		}
		round.Running, round.Began, round.After = true, now, Expiry{At: now}
	}
	expiries, err := f.Lister.Expiries(ctx, round.After, round.Began.Add(ExpiringSoon), expiryBatch)
	if err != nil {
		return false, err
	}
	warnings, events, err := f.newWarnings(ctx, expiries, round.Finished+1)
	if err != nil {
		return false, err
	}
	if round.Running = len(expiries) == expiryBatch; round.Running {
		round.After = expiries[len(expiries)-1]
	} else {
		round.Finished++
	}
	err = f.Warnings.Commit(ctx, cursor.Save(), warnings, events)
	if !unit.IsConflict(err) { // or else another node was quicker
		return round.Running, err
	}
	return false, nil
}

func (f *ExpiryFinder) newWarnings(
	ctx context.Context, expiries []Expiry, round int64,
) (warnings ExpiryWarnings, events []event.Event, _ error) {
	expiries, err := f.Warnings.WithoutWarning(ctx, expiries)
	if err != nil {
		return nil, nil, err
	}
	links, err := f.Load(ctx, expiries)
	for i := range links {
		l := &links[i]
		warnings = append(warnings, ExpiryWarning{Expiry{l.ExpiresAt, l.ID}, l.Owner, round})
		if _, subscribed := f.Subscribers[l.Owner]; subscribed {
			events = append(events, l.NewEvent(Expiring, f.Links.Now()))
		}
	}
	return warnings, events, err
}

// Load returns those links that still have one of the expiries, and are worth a warning now. The first to expire comes
// first. The links have only what names them, their owner and their expiry. It checks nobody's access.
func (f *ExpiryFinder) Load(ctx context.Context, expiries []Expiry) (links []Link, _ error) {
	now := f.Links.Now()
	for some := range slices.Chunk(expiries, ReadChunkSize) {
		ids := make([]int64, len(some))
		for i := range some {
			ids[i] = some[i].Link
		}
		found, err := f.Links.store.LinksByID(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
		if err != nil {
			return nil, err
		}
		for i := range found {
			l := &found[i]
			listed := slices.ContainsFunc(some, func(e Expiry) bool { return e.Link == l.ID && e.At.Equal(l.ExpiresAt) })
			if listed && f.Links.needsWarning(l, now) {
				// The rest is not needed, and may be large.
				links = append(links, Link{
					ID: l.ID, Domain: l.Domain, Code: l.Code, Owner: l.Owner, Title: l.Title,
					ExpiresAt: l.ExpiresAt, Renews: l.Renews,
				})
			}
		}
	}
	slices.SortFunc(links, func(a, b Link) int {
		return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), cmp.Compare(a.ID, b.ID))
	})
	return links, nil
}

// needsWarning reports whether anyone would miss a link that expires soon, and could be surprised by that.
func (s *Service) needsWarning(l *Link, now time.Time) bool {
	l.Restriction = s.restrictionOn(l)
	switch state := l.State(now); {
	case l.Owner == 0, state != Active && state != Scheduled, l.ExpiresAt.Sub(l.addedAt()) <= shortLife:
		return false
	case l.Renews && s.DefaultTTL > 0:
		// With a short default life, even a link in daily use is always about to expire.
		return l.ExpiresAt.Sub(now) <= s.DefaultTTL/2
	default:
		return true
	}
}
