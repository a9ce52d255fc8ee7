package link

import (
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/unit"
)

// A link keeps its latest revisions within both of these bounds, and its very latest whatever its size.
const (
	MaxRevisions    = 100
	MaxHistoryBytes = 1 << 20
)

// revisionBytes is roughly the stored size of a revision, not counting its strings.
const revisionBytes = 60

// Revision is one stored change in a link's history. A link's creation has none, so that creates cost no more.
type Revision struct {
	Link    int64 // its ID
	Version int64 // the HistoryVersion that the change gave it
	At      time.Time
	By      account.Maker // zero for the server itself
	Email   string        // of that user, at the time
	UndoID  UndoID        // of the bulk change that this is part of, or 0
	Diff    Diff
}

// Revisions is the write that adds to links' histories, and trims them to MaxRevisions and MaxHistoryBytes.
type Revisions []Revision

// DropHistory is the write that deletes the histories of the links with these IDs.
type DropHistory []int64

// HistoryStore reads what Revisions has written.
type HistoryStore interface {
	// Revisions returns all that are kept of a link, newest first.
	Revisions(ctx context.Context, id int64) ([]Revision, error)
	// RevisionsToUndo returns those of one bulk change, in the order of their links' IDs.
	RevisionsToUndo(ctx context.Context, id UndoID, afterLink int64, limit int) ([]Revision, error)
	// CountRevisionsToUndo counts them.
	CountRevisionsToUndo(ctx context.Context, id UndoID) (int64, error)
}

// HistoryVersion returns the number by which the link's history knows its present version. Unlike Version, it has no
// gaps, and a renewal leaves it as it is.
func (l *Link) HistoryVersion() int64 { return l.Version - l.UnrecordedVersions }

// author is who makes a change, for the links' histories. The zero author is the server itself.
type author struct {
	caller account.Caller
	undoID UndoID // of the bulk change that is being made, or 0
	// unrecorded keeps the change out of the history.
	unrecorded bool
	// free says, by ID, which links' changes do not count against the caller's quota.
	free map[int64]bool
}

// record returns the writes that enter changes in their links' histories. If an edit gets no revision, it counts that
// among the UnrecordedVersions of the change's new link.
func (by *author) record(changes Changes, now time.Time) []unit.Write {
	var revisions Revisions
	var erased DropHistory
	charged := 0
	for i := range changes {
		old, l := changes[i].Old, &changes[i].New
		r := Revision{Link: l.ID, Version: l.HistoryVersion()}
		switch {
		case l.Version == 1: // it is new
			continue
		case l.Erased():
			erased = append(erased, l.ID)
			continue
		case old.InBin() != l.InBin():
			r.Diff = append(deletionDiff(l.InBin()), diffOf(old, l)...) // restoring may give it a new expiry
		default:
			if r.Diff = diffOf(old, l); by.unrecorded || len(r.Diff) == 0 {
				l.UnrecordedVersions = old.UnrecordedVersions + l.Version - old.Version
				continue
			}
			if !by.free[l.ID] {
				charged += revisionBytes + len(by.caller.Email) + r.Diff.size()
			}
		}
		if r.At, r.UndoID = clock.Storable(now), by.undoID; by.caller.User != 0 {
			r.By, r.Email = by.caller.Maker(), by.caller.Email
		}
		revisions = append(revisions, r)
	}
	if revisions == nil && erased == nil {
		return nil
	}
	charge := &account.Charge{}
	by.caller.ChargeRecord(charge, charged, now)
	return []unit.Write{revisions, erased, charge}
}
