package click

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// nobody is the heir of an owner who has none. No owner has that ID.
const nobody int64 = -1

// DeletedUser is a deleted user or workspace. A user's statistics go to an heir: the user who took over their links.
//
// Each of those links has moved, and taken its statistics along. But the user's roll-up also has the clicks of links
// that were erased, and clicks and moves may still be in the ledger under the user's ID. Up to LastRound they count for
// the deleted user, and later for the heir. So a round gives the same result whenever it runs, and once LastRound is
// finished the user's roll-up is final, and what is left in it can be handed over.
type DeletedUser struct {
	ID        int64
	Heir      int64 // 0 for nobody
	LastRound int64 // the last position of the latest round that had begun when the user was deleted
}

// OwnerStore keeps what the aggregator must know about owners, and has yet to do for them.
type OwnerStore interface {
	RecountStore
	CopyStore
	ResetStore
	ErasedStore

	// KnownOwners returns the IDs of all users and workspaces, in order. It lacks only the users whom release 1 deleted.
	KnownOwners(ctx context.Context) ([]int64, error)
	// HighestOwner returns the highest ID that a user or a workspace has ever had.
	HighestOwner(ctx context.Context) (int64, error)
	// DeletedUsers returns those of the given users who have been deleted.
	DeletedUsers(ctx context.Context, ids []int64) ([]DeletedUser, error)
	// NextHandOver returns a deleted user whose LastRound is finished and whose statistics have yet to be handed over, or
	// nil if there is none. A deleted heir waits for those whom they inherit from, since their negative pages may be of
	// clicks that have yet to come to them.
	NextHandOver(ctx context.Context) (*DeletedUser, error)
	// FinishHandOver records that a user's statistics have been handed over, and deletes the user's trending lists.
	FinishHandOver(ctx context.Context, id int64) error
}

// heirs has the heir of each of some deleted owners.
type heirs map[int64]int64

// of returns the owner, or else the first of their chain of heirs who is not deleted, or else nobody.
func (h heirs) of(owner int64) int64 {
	for {
		switch heir, deleted := h[owner]; {
		case !deleted:
			return owner
		case heir == 0:
			return nobody
		default:
			owner = heir
		}
	}
}

// findHeirs looks up those of some owners, and of their heirs, who were deleted before a round.
func (a *Aggregator) findHeirs(ctx context.Context, owners []int64, round int64) (heirs, error) {
	found := heirs{}
	for len(owners) > 0 {
		slices.Sort(owners)
		deleted, err := a.Owners.DeletedUsers(ctx, slices.Compact(owners))
		if err != nil {
			return nil, err
		}
		owners = nil
		for _, u := range deleted {
			if u.LastRound < round {
				found[u.ID], owners = u.Heir, append(owners, u.Heir)
			}
		}
	}
	return found, nil
}

// HandOver gives what is left of deleted users' statistics to their heirs. Each of its steps can be repeated.
func (a *Aggregator) HandOver(ctx context.Context) error {
	for {
		u, err := a.Owners.NextHandOver(ctx)
		if u == nil || err != nil {
			return err
		}
		if u.LastRound > 0 { // or else nothing had been counted
			// Until the total has been made, clicks must stay with the owners from whom it is added up.
			if ready, err := a.exists(ctx, OfOwner(AllOwners)); !ready {
				return err
			}
			if err := a.copyToHeir(ctx, u); err != nil && !errors.Is(err, errOvertaken) {
				return fmt.Errorf("the statistics of owner %d: %w", u.ID, err)
			}
		}
		if err := a.Store.DropRollup(ctx, OfOwner(u.ID)); err != nil {
			return err
		}
		if err := a.Owners.FinishHandOver(ctx, u.ID); err != nil {
			return err
		}
	}
}

// copyToHeir copies a day at a time, so that the user's negative pages cancel out, and only the rest is stored again.
func (a *Aggregator) copyToHeir(ctx context.Context, u *DeletedUser) error {
	from, heir := OfOwner(u.ID), u.Heir
	if heir == 0 {
		return nil
	}
	days := map[uint32]bool{}
	if err := a.eachPart(ctx, from, func(_ int64, _ int, part *rollup) error {
		maps.Copy(days, part.daysWithData())
		return nil
	}); err != nil || len(days) == 0 {
		return err
	}
	if err := a.create(ctx, OfOwner(heir), 1); err != nil { // the ledger has had these clicks, so round 1 is finished
		return err
	}
	w := a.newPageWriter(u.LastRound, func(ctx context.Context) error {
		if exists, err := a.exists(ctx, from); exists || err != nil {
			return err
		}
		return errOvertaken
	})
	for _, day := range slices.Sorted(maps.Keys(days)) {
		sides, err := a.netOfDay(ctx, from, day)
		for negative, r := range sides {
			if err == nil {
				err = w.add(ctx, copyTarget{OfOwner(heir), negative}, fmt.Sprint("left by ", from, negative), nil, r)
			}
		}
		if err != nil {
			return err
		}
	}
	return w.flush(ctx)
}

// netOfDay returns what an owner's roll-up has on a day, by whether it is negative. Something is negative only where
// coarsening has kept a negative counter from meeting its match.
func (a *Aggregator) netOfDay(ctx context.Context, owner Subject, day uint32) (map[bool]*rollup, error) {
	var log visitorLog
	sides := map[bool]*rollup{false: {}, true: {}}
	err := a.eachWithin(ctx, owner, dayRange{day, day}, func(part *rollup) {
		part.dropOpenState()
		some := part.within(dayRange{day, day})
		for _, v := range some.days {
			log.add(part.history, v.day, v.sketch)
		}
		some.days = nil
		sides[part.history.negative].merge(some)
	})
	sides[false].cancel(sides[true])
	if v := log.visitors()[day]; v.sketch.Count() > 0 {
		sides[false].days = []dayVisitors{{day, v.sketch}}
	}
	return sides, err
}

// cancel takes from both r and other the clicks that they have in common.
func (r *rollup) cancel(other *rollup) {
	if len(r.referrers)+len(other.referrers) <= maxReferrers {
		other.renumberReferrers(r.addReferrers(other.referrers))
		other.referrers, other.counters = r.referrers, addCounters(nil, other.counters)
		for i, j := 0, 0; i < len(r.counters) && j < len(other.counters); {
			switch ours, theirs := &r.counters[i], &other.counters[j]; {
			case ours.order < theirs.order:
				i++
			case ours.order > theirs.order:
				j++
			default:
				common := min(ours.count, theirs.count)
				ours.count, theirs.count, i, j = ours.count-common, theirs.count-common, i+1, j+1
			}
		}
	}
	for _, side := range [...]*rollup{r, other} {
		side.counters = slices.DeleteFunc(side.counters, func(c counter) bool { return c.count == 0 })
		side.dropOpenState()
	}
}
