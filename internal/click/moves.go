package click

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"shortlist/internal/lib/ledger"
)

// A link's statistics follow it to another owner, be that by a move or by the deletion of a user.
//
// The store appends a Move to the ledger in the commit that changes the owner. So the move has a place among the
// clicks, and a round deals with it exactly once, like a click. The round counts the link's clicks for the old owner as
// usual, and then copies the link's whole roll-up twice: to the new owner, and as negative pages to the old one. It
// leaves most of a large one to a PendingCopy.
//
// A node may go on naming the old owner in clicks for any length of time. So the link's open roll-up records whom it
// counts for from then on, and that overrules what a click says.

// Move says that a link has got another owner.
type Move struct{ Link, From, To int64 }

// movesVersion is the format of a batch in the ledger that has moves, and no clicks. Each is three uvarints.
const movesVersion = 3

// maxRoundMoves ends a round, since each move or reset costs as much as thousands of clicks.
const maxRoundMoves = 10_000

// AppendMoves returns the write that makes statistics follow some links. It belongs in the commit that moves them.
func AppendMoves(moves []Move) ledger.Append {
	var data []byte
	for _, m := range moves {
		for _, field := range [...]int64{m.Link, m.From, m.To} {
			data = binary.AppendUvarint(data, uint64(field))
		}
	}
	return ledger.Append{Stream: Stream, Data: ledger.Seal(data, movesVersion)}
}

func readMoves(sealed []byte, each func(Move)) error {
	in, err := ledger.Unseal(sealed, movesVersion)
	for in.More() {
		m := Move{int64(in.Uvarint()), int64(in.Uvarint()), int64(in.Uvarint())}
		if min(m.Link, m.From, m.To) <= 0 {
			in.Fail()
			break
		}
		each(m)
	}
	return cmp.Or(err, in.Close())
}

// asCopy returns the copy that takes a link's statistics from one owner, and gives them to the other.
func (m Move) asCopy() rollupCopy {
	c := rollupCopy{source: OfLink(m.Link)}
	if m.From != m.To && m.From != nobody {
		c.targets = append(c.targets, copyTarget{OfOwner(m.From), true})
	}
	if m.From != m.To && m.To != nobody {
		c.targets = append(c.targets, copyTarget{OfOwner(m.To), false})
	}
	return c
}

// addMove notes a move. Of several moves of one link, only the first owner and the last matter.
func (r *round) addMove(m Move) {
	r.tallyOf(OfLink(m.Link), m.From)           // it gets a roll-up even if it has no clicks, to say whom it counts for
	r.moves[m.Link] = &Move{m.Link, m.To, m.To} // settleOwner sets From, unless the link has been erased
}

// settleOwner decides whom the round's clicks on a link count for, and returns the link's owner after the round. The
// link's roll-up is in r.open. It stores both owners there, so that a round which is done again decides the same.
func (r *round) settleOwner(t *tally, isNew bool) int64 {
	stored, move := &r.open.history, r.moves[t.subject.Link()]
	if isNew {
		if stored.formerOwner = 0; move != nil {
			stored.formerOwner, stored.owner = cmp.Or(stored.owner, t.owner), move.To
		}
	}
	if t.owner = cmp.Or(stored.formerOwner, stored.owner, t.owner); move != nil {
		move.From = t.owner
	}
	return cmp.Or(stored.owner, t.owner)
}

// copyMovedLinks takes the statistics of the links that have moved from their old owners, and gives them to their new
// ones. The links' own roll-ups must include the round.
func (r *round) copyMovedLinks(ctx context.Context, heirs heirs) error {
	var copies []rollupCopy
	recounts := map[int64]dayRange{}
	for _, id := range slices.Sorted(maps.Keys(r.moves)) {
		move := r.moves[id]
		move.From, move.To = heirs.of(move.From), heirs.of(move.To)
		c, from, to := move.asCopy(), move.From, move.To
		if from != to && from != nobody {
			r.departed[from] = append(r.departed[from], id)
		}
		if from == to && to != nobody { // nothing is copied, but an earlier recount may have missed it while it was away
			recounts[to] = dayRange{0, lastQuarter.Day() - 1}
		}
		for _, target := range c.targets {
			r.tallyOf(target.subject, 0) // pages are not read without an open roll-up
		}
		copies = append(copies, c)
	}
	w := r.aggregator.newPageWriter(r.span.Last, func(ctx context.Context) error {
		return r.aggregator.checkRound(ctx, r.span)
	})
	if err := w.copyRollups(ctx, copies); err != nil {
		return err
	}
	var pending []PendingCopy
	for link, copied := range w.unfinished {
		pending = append(pending, PendingCopy{Move: *r.moves[link.Link()], Round: r.span.Last, Copied: copied})
	}
	if err := r.aggregator.Owners.AddPendingCopies(ctx, pending); err != nil {
		return err
	}
	for subject, days := range w.subtracted {
		recounts[subject.owner()] = cmp.Or(recounts[subject.owner()], days)
	}
	for owner, days := range recounts {
		if err := r.aggregator.addRecount(ctx, owner, r.span.Last, days); err != nil {
			return err
		}
	}
	return nil
}
