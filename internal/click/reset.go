package click

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/ledger"
)

// A reset starts a link's statistics afresh. Like a move it is in the ledger, so a round deals with it exactly once:
//
//  1. The round stores the reset's time. It and all later rounds drop the link's clicks up to then, however late they
//     arrive.
//  2. It turns the open roll-ups of the link and its destinations into pages, and starts empty ones whose history has
//     the round. Every page has the history of the open roll-up that it came from, so a ResetFilter can hide the old
//     ones.
//  3. It leaves those to a PendingCopy, which subtracts them from the owner and from AllOwners, and then deletes them.
//     Pending copies are made in order, so that of an earlier move still finds its pages.

// Reset says that a link's clicks up to a time no longer count.
type Reset struct {
	Link, Owner int64
	At          time.Time
}

// ResetStore keeps the time of each link's latest reset.
type ResetStore interface {
	// AddResets stores the time of each reset, unless its link has a later one. No link may be named twice.
	AddResets(ctx context.Context, resets []Reset) error
	// ResetsSince returns those from a time on, without their owners.
	ResetsSince(ctx context.Context, from time.Time) ([]Reset, error)
	// DropResetsAfter deletes those after a time.
	DropResetsAfter(ctx context.Context, after time.Time) error
}

// resetVersion is the format of a batch in the ledger that has one reset, and no clicks. That is three uvarints, of
// which the time is in Unix milliseconds.
const resetVersion = 5

// AppendReset returns the write that resets a link's clicks.
func AppendReset(r Reset) ledger.Append {
	var data []byte
	for _, field := range [...]int64{r.Link, r.Owner, r.At.UnixMilli()} {
		data = binary.AppendUvarint(data, uint64(field))
	}
	return ledger.Append{Stream: Stream, Data: ledger.Seal(data, resetVersion)}
}

// addReset notes the reset in a batch. Of several resets of one link, only the latest matters.
func (r *round) addReset(sealed []byte) error {
	in, err := ledger.Unseal(sealed, resetVersion)
	reset := Reset{int64(in.Uvarint()), int64(in.Uvarint()), time.UnixMilli(int64(in.Uvarint()))}
	if min(reset.Link, reset.Owner) <= 0 {
		in.Fail()
	}
	if err = cmp.Or(err, in.Close()); err == nil && reset.At.After(r.resets[reset.Link].At) {
		r.tallyOf(OfLink(reset.Link), reset.Owner)
		r.resets[reset.Link] = reset
	}
	return err
}

// addResetDestinations gives the destinations of the links that are reset tallies, so that they are updated.
func (r *round) addResetDestinations(ctx context.Context) error {
	for link := range r.resets {
		destinations, err := r.aggregator.Store.Destinations(ctx, link)
		if err != nil {
			return err
		}
		for _, subject := range destinations {
			r.tallyOf(subject, 0)
		}
	}
	return nil
}

// saveResets stores the round's resets. It returns the time of each link's latest reset that its clicks may precede, in
// Unix milliseconds. The store has only the resets of this round and earlier ones, so a repeated round gets the same.
//
// It forgets the times that are in the future. Those come from a wrong clock, and would drop clicks yet to be made.
func (r *round) saveResets(ctx context.Context) (map[int64]int64, error) {
	store, latest := r.aggregator.Owners, r.aggregator.Clock.Now().Add(clock.MaxSkew)
	isInFuture := func(reset Reset) bool { return reset.At.After(latest) }
	stored, err := store.ResetsSince(ctx, time.UnixMilli(min(r.earliest-timeStep, latest.UnixMilli())))
	if err == nil && slices.ContainsFunc(stored, isInFuture) {
		err = store.DropResetsAfter(ctx, latest)
	}
	if err != nil {
		return nil, err
	}
	added, resetAt := slices.DeleteFunc(slices.Collect(maps.Values(r.resets)), isInFuture), map[int64]int64{}
	for _, reset := range append(slices.DeleteFunc(stored, isInFuture), added...) {
		resetAt[reset.Link] = max(resetAt[reset.Link], reset.At.UnixMilli())
	}
	return resetAt, store.AddResets(ctx, added)
}

// dropResetClicks drops the clicks that were made before their links' latest resets.
func (r *round) dropResetClicks(ctx context.Context) error {
	resetAt, err := r.saveResets(ctx)
	if err != nil || len(resetAt) == 0 {
		return err
	}
	for i := range r.tallies {
		at, found := resetAt[r.tallies[i].subject.Link()]
		for next := &r.tallies[i].latest; found && *next != 0; r.pacer.Step() {
			if click := r.at(*next); click.time() <= at {
				click.tally, *next = dropped, click.previous
			} else {
				next = &click.previous
			}
		}
	}
	return nil
}

// startAfresh empties r.open if the round resets its link, and returns what it had as a page.
func (r *round) startAfresh(subject Subject, open *OpenRollup) *Page {
	if _, isReset := r.resets[subject.Link()]; !isReset || open.Clicks+open.Bots == 0 {
		return nil
	}
	open.Clicks, open.Bots = 0, 0
	return r.open.closeRound(r.span.Last)
}

// subtractResetLinks has the links that the round has emptied taken out of their owners' statistics, and the server's.
func (r *round) subtractResetLinks(ctx context.Context, heirs heirs) error {
	var pending []PendingCopy
	owners := map[int64]bool{}
	for _, link := range slices.Sorted(maps.Keys(r.emptied)) {
		move := Move{link, heirs.of(r.emptied[link]), nobody}
		c := PendingCopy{Move: move, Round: r.span.Last, Copied: 1, IsReset: true} // it skips the new open roll-up
		for _, target := range c.asCopy().targets {
			owner := target.subject.owner()
			owners[owner], r.departed[owner] = true, append(r.departed[owner], link)
		}
		pending = append(pending, c)
	}
	for owner := range owners {
		slices.Sort(r.departed[owner])
		r.tallyOf(OfOwner(owner), 0)
		// The copies will add their days. This keeps a recount that is under way from listing the links again.
		if err := r.aggregator.addRecount(ctx, owner, r.span.Last, noDays); err != nil {
			return err
		}
	}
	return r.aggregator.Owners.AddPendingCopies(ctx, pending)
}

// ResetFilter hides the pages that a link or a destination had before its latest reset, which stay in the store for a
// while. A ReadStore uses one for each read. It has the round of that reset by subject, and learns it from the open
// roll-up, which it must be given first.
type ResetFilter map[Subject]int64

// Keeps reports whether the data of an open roll-up or a page counts. It keeps what is damaged, for its reader to
// report.
func (f ResetFilter) Keeps(subject Subject, data []byte) bool {
	if subject.Link() == 0 || f[subject] == 0 && ledger.VersionOf(data) != historyVersion {
		return true
	}
	_, h, err := readHistory(data)
	return err != nil || f.keepsPart(subject, h)
}

// keepsPart is Keeps for what has been decoded.
func (f ResetFilter) keepsPart(subject Subject, h history) bool {
	if subject.Link() != 0 && h.round > f[subject] {
		f[subject] = h.round
	}
	return h.round >= f[subject]
}
