package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"strconv"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// UndoJob is the kind of job that undoes a bulk change.
const UndoJob = "link.undo"

// UndoID names one bulk change, each of whose revisions has it. It is random, so that only somebody who was told of the
// change can ask about it.
type UndoID int64

func newUndoID() UndoID {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	return UndoID(binary.BigEndian.Uint64(random[:])>>2 | 1<<62)
}

func (id UndoID) String() string { return strconv.FormatInt(int64(id), 36) }

var errNothingToUndo = fault.UndoNotFound.New(
	"there is no such change to undo; its links may have been erased, or be out of your reach")

type undoArgs struct {
	Caller account.Identity
	ID     UndoID
}

// StartUndo returns the job that will take back a bulk change, given the UndoID of its result.
func (b *BulkChanger) StartUndo(ctx context.Context, caller account.Caller, undoID string) (*job.Job, error) {
	id, _, err := b.findUndo(ctx, &caller, undoID)
	if err != nil {
		return nil, err
	}
	j := b.undoKind.New(caller, "", undoArgs{caller.Identity(), id})
	return j, b.jobs.Enqueue(ctx, j)
}

// Undo takes back a small bulk change at once, and returns the result. For a larger one it returns the job of
// StartUndo.
func (b *BulkChanger) Undo(
	ctx context.Context, caller account.Caller, undoID string,
) (r BulkResult, _ *job.Job, _ error) {
	id, small, err := b.findUndo(ctx, &caller, undoID)
	if err != nil {
		return r, nil, err
	}
	if !small {
		j, err := b.StartUndo(ctx, caller, undoID)
		return r, j, err
	}
	for after, more := int64(0), true; more && err == nil; {
		more, err = b.undoBatch(ctx, nil, caller, id, &after, &r)
	}
	return r, nil, err
}

// findUndo reports whether a bulk change is small, which is when it fits a batch. It refuses a small one of whose links
// the caller may change none. A job finds that out link by link.
func (b *BulkChanger) findUndo(
	ctx context.Context, caller *account.Caller, undoID string,
) (_ UndoID, small bool, _ error) {
	if err := caller.Require(readAndWrite); err != nil {
		return 0, false, err
	}
	if undoID == "" {
		return 0, false, fault.Required.Field("undo_id", "is required")
	}
	number, _ := strconv.ParseInt(undoID, 36, 64) // any other text finds no revision
	id := UndoID(number)
	revisions, err := b.links.store.RevisionsToUndo(ctx, id, 0, bulkBatch+1)
	if err != nil || len(revisions) > bulkBatch {
		return id, false, err
	}
	var refusal error
	for len(revisions) > 0 {
		links, n, err := b.links.linksOf(ctx, revisions)
		if err != nil {
			return id, false, err
		}
		for _, l := range links {
			switch err := caller.RequireIn(l.Owner, account.WriteLinks, ErrNotFound); {
			case err == nil:
				return id, true, nil
			case !errors.Is(err, ErrNotFound):
				refusal = err
			}
		}
		revisions = revisions[n:]
	}
	return id, false, cmp.Or[error](refusal, errNothingToUndo)
}

// linksOf returns the links, deleted or not, of the first n revisions. That is as many as fit MaxPageBytes.
func (s *Service) linksOf(ctx context.Context, revisions []Revision) (byID map[int64]*Link, n int, _ error) {
	byID = map[int64]*Link{}
	for size := 0; n < len(revisions) && size < MaxPageBytes; {
		var ids []int64
		for ; n < len(revisions) && len(ids) < ReadChunkSize; n++ {
			ids = append(ids, revisions[n].Link)
		}
		links, err := s.store.LinksWithBinByID(ctx, ids)
		if err != nil {
			return nil, 0, err
		}
		for i := range links {
			byID[links[i].ID], size = &links[i], size+links[i].Size()
		}
	}
	return byID, n, nil
}

// runUndo is to an UndoJob what run is to a BulkJob. It resumes after the ID of a link.
func (b *BulkChanger) runUndo(ctx context.Context, attempt *job.Attempt, args undoArgs) (r BulkResult, _ error) {
	var after int64
	total, err := b.links.store.CountRevisionsToUndo(ctx, args.ID)
	err = cmp.Or(err, attempt.Restore(&r, &after))
	for more := true; more && err == nil; {
		attempt.Report(r.seen(), total)
		var caller account.Caller
		if caller, err = b.links.Accounts.CallerOf(ctx, args.Caller); err == nil {
			more, err = b.undoBatch(ctx, attempt, caller, args.ID, &after, &r)
		}
	}
	if over, is := errors.AsType[*account.QuotaError](err); is {
		return r, fault.QuotaExceeded.New("%s. What has been undone stays so. For the rest, undo the change again "+
			"after %s, or ask an administrator to do it now: shortlist link undo %s",
			over.Fault.Message, over.Usage.ResetsAt().UTC().Format(time.RFC3339), args.ID)
	}
	if err == nil {
		attempt.Report(r.seen(), r.seen())
	}
	return r, err
}

// undoBatch undoes a change for the next links after an ID, and reports whether it has found any. It moves that ID and
// the result on only if that has been committed. The attempt is nil outside a job.
func (b *BulkChanger) undoBatch(
	ctx context.Context, attempt *job.Attempt, caller account.Caller, id UndoID, after *int64, result *BulkResult,
) (found bool, _ error) {
	s := b.links
	revisions, err := s.store.RevisionsToUndo(ctx, id, *after, bulkBatch)
	if err = cmp.Or(caller.Require(readAndWrite), err); err != nil || len(revisions) == 0 {
		return false, err
	}
	return true, unit.Retry("link", func() error {
		links, n, err := s.linksOf(ctx, revisions)
		if err != nil {
			return err
		}
		batch := s.newBatch(ctx, &author{caller: caller, free: map[int64]bool{}}, result)
		for i := range revisions[:n] {
			if l := links[revisions[i].Link]; l != nil {
				if err := batch.undo(&revisions[i], l); err != nil {
					return err
				}
			}
		}
		if batch.changes != nil {
			batch.writes = append(batch.writes, UndoRenameTag{id})
		}
		last := revisions[n-1].Link
		if err := batch.commit(attempt, last); err != nil {
			return err
		}
		*result, *after = batch.result, last
		return nil
	})
}

// undo adds the change that takes a revision back, if the fields that it changed still hold what it set.
func (b *batch) undo(r *Revision, l *Link) error {
	if err := b.caller.RequireIn(l.Owner, account.WriteLinks, ErrNotFound); err != nil {
		code := l.Code
		if errors.Is(err, ErrNotFound) { // the caller must not learn of it
			code = ""
		}
		b.result.countFailure(code, err)
		return nil
	}
	var undone, changedSince bool
	var takeBack updateFunc
	latest := l.HistoryVersion() == r.Version
	switch r.Diff.kind() {
	case EntryDeleted:
		undone, takeBack = !l.InBin(), b.restore
	case EntryRestored:
		undone, takeBack = l.InBin(), b.remove
	default:
		before, after := *l, *l
		if err := cmp.Or(r.Diff.undo(&before), r.Diff.redo(&after)); err != nil {
			return err
		}
		undone = diffOf(l, &before) == nil
		changedSince = !latest && (l.InBin() || diffOf(l, &after) != nil || before.contradictsItself())
		takeBack = func(old Link, now time.Time) (Link, string, error) { return b.changeBack(old, before, now) }
	}
	switch {
	case undone:
		b.result.Unchanged++
	case changedSince:
		if b.result.Skipped++; len(b.result.SkippedCodes) < maxBulkProblems {
			b.result.SkippedCodes = append(b.result.SkippedCodes, l.Code)
		}
	default:
		// Undoing should work when a mistake has used up the quota. But it is free only for a revision that was charged,
		// which a deletion is not, and only once. Otherwise two changes could be undone in turn for ever.
		b.by.free[l.ID] = latest && !l.InBin()
		_, err := b.add("link.undo", l, takeBack)
		return err
	}
	return nil
}

// contradictsItself reports whether the fields that an undo would put back clash with others that were set later: the
// link would be on in spite of a takedown, or would expire before it starts.
func (l *Link) contradictsItself() bool {
	return l.DisabledByAdmin && !l.Disabled || !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(l.StartsAt)
}
