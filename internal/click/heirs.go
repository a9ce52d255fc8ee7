package click

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// DeletedUser is a deleted user whose statistics go to an heir: the user who took over their links.
//
// Clicks on those links may still be in the ledger under the old owner. Up to LastRound they count for the deleted
// user, and later for the heir. So a round gives the same result whenever it runs, and once LastRound is finished the
// user's roll-up is final and can be moved.
type DeletedUser struct {
	ID        int64
	Heir      int64 // 0 for nobody
	LastRound int64 // the last position of the latest round that had begun when the user was deleted
}

// DeletedUserStore keeps a DeletedUser for each user who is deleted.
type DeletedUserStore interface {
	// DeletedUsers returns those of the given users who have been deleted.
	DeletedUsers(ctx context.Context, ids []int64) ([]DeletedUser, error)
	// NextHandOver returns a deleted user whose LastRound is finished and whose statistics have yet to be moved, or nil if
	// there is none.
	NextHandOver(ctx context.Context) (*DeletedUser, error)
	// FinishHandOver records that a user's statistics have been moved, and deletes the user's trending lists.
	FinishHandOver(ctx context.Context, id int64) error
}

// MovedPosition returns the position that a page gets when it is moved to an heir. It is negative, so that it lies
// before any open roll-up's position. It is the same each time, so that moving a page twice does no harm.
func MovedPosition(from Subject, position int64) int64 {
	page := binary.AppendVarint(binary.AppendVarint(nil, int64(from)), position)
	return -1 - int64(xxhash.Sum64(page)>>2)
}

// passToHeirs reassigns the round's clicks from owners who were deleted before the round to their heirs, and on from
// any heir who was deleted too.
func (r *round) passToHeirs(ctx context.Context, last int64) error {
	var owners []int64
	for subject := range r.latest {
		if subject < 0 {
			owners = append(owners, -int64(subject))
		}
	}
	for len(owners) > 0 {
		deleted, err := r.aggregator.Users.DeletedUsers(ctx, slices.Sorted(slices.Values(owners)))
		if err != nil {
			return err
		}
		owners = owners[:0]
		for _, u := range deleted {
			if u.LastRound < last && r.moveClicks(OfOwner(u.ID), OfOwner(u.Heir)) {
				owners = append(owners, u.Heir)
			}
		}
	}
	return nil
}

// moveClicks puts one owner's list of clicks in front of another's, and reports whether the other received any.
func (r *round) moveClicks(from, to Subject) bool {
	first := r.latest[from]
	if delete(r.latest, from); first == 0 || to == 0 {
		return false
	}
	end := r.at(first)
	for end.previous[1] != 0 {
		end = r.at(end.previous[1])
	}
	end.previous[1], r.latest[to] = r.latest[to], first
	return true
}

// HandOver moves a part of a deleted user's statistics to their heir, and reports whether there may be more to do. Each
// of its steps can be repeated.
func (a *Aggregator) HandOver(ctx context.Context) (more bool, _ error) {
	u, err := a.Users.NextHandOver(ctx)
	if u == nil || err != nil {
		return false, err
	}
	heir, err := a.livingHeir(ctx, u.Heir)
	if err == nil && heir != 0 {
		err = a.prepareMove(ctx, OfOwner(u.ID), OfOwner(heir))
	}
	if err == nil {
		more, err = a.Store.MovePages(ctx, OfOwner(u.ID), OfOwner(heir))
	}
	if err == nil && !more && heir != 0 {
		err = a.moveTrendingLists(ctx, u.ID, heir)
	}
	if err == nil && !more {
		err = a.Users.FinishHandOver(ctx, u.ID)
	}
	return err == nil, err
}

// livingHeir follows a chain of deleted heirs to the first who is not deleted, or to 0.
func (a *Aggregator) livingHeir(ctx context.Context, heir int64) (int64, error) {
	for {
		deleted, err := a.Users.DeletedUsers(ctx, []int64{heir})
		if len(deleted) == 0 || err != nil {
			return heir, err
		}
		heir = deleted[0].Heir
	}
}

// prepareMove turns the whole open roll-up of from into a page. It also makes sure that to has an open roll-up, since
// pages are not read without one.
func (a *Aggregator) prepareMove(ctx context.Context, from, to Subject) error {
	hasClicks, empty := false, new(rollup).encode()
	_, err := a.Store.UpdateOpenRollups(ctx, []Subject{from}, func(_ int, open *OpenRollup) (*Page, error) {
		var r rollup
		hasClicks = open.Position > 0
		if err := a.readOpenRollup(from, open, &r); err != nil || len(r.counters) == 0 {
			return nil, err
		}
		open.Position, open.Data = open.Position+1, empty
		r.counters, r.inPages = slices.DeleteFunc(r.counters, counter.isCredit), periodClicks{}
		return r.page(), nil
	})
	if err != nil || !hasClicks {
		return err
	}
	_, err = a.Store.UpdateOpenRollups(ctx, []Subject{to}, func(_ int, open *OpenRollup) (*Page, error) {
		if open.Position == 0 { // 1 is safe: the ledger has had these clicks, so the next round ends after 1
			open.Position, open.Data = 1, empty
		}
		return nil, nil
	})
	return err
}

func (a *Aggregator) moveTrendingLists(ctx context.Context, from, to int64) error {
	data, err := a.Store.TrendingLists(ctx, from)
	if err != nil {
		return err
	}
	days := currentDaysOf(a.Clock)
	theirs, err := readTrendingLists(data, days.latest)
	if err != nil || len(theirs) == 0 {
		return a.ignoreDamage(err, "the trending links of owner", from)
	}
	_, err = a.Store.UpdateTrendingLists(ctx, []int64{to}, func(_ int64, old []byte) ([]byte, error) {
		stored, err := readTrendingLists(old, days.latest)
		return theirs[0].mergeAndEncode(stored, days), a.ignoreDamage(err, "the trending links of owner", to)
	})
	return err
}
