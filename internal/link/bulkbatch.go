package link

import (
	"context"
	"maps"
	"slices"
	"time"

	"shortlist/internal/job"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// bulkBatch is how many links a job changes in one transaction.
const bulkBatch = 100

// batch is the part of a bulk change, or of its undoing, that commits as one unit of work.
type batch struct {
	*fieldSetter

	by      *author
	now     time.Time
	result  BulkResult // as it will be once the batch has committed
	changes Changes
	writes  []unit.Write
}

func (s *Service) newBatch(ctx context.Context, by *author, soFar *BulkResult) *batch {
	r := *soFar
	r.Obstacles, r.Problems, r.SkippedCodes = maps.Clone(r.Obstacles), slices.Clip(r.Problems), slices.Clip(r.SkippedCodes)
	return &batch{fieldSetter: s.newFieldSetter(ctx, &by.caller), by: by, now: clock.Storable(s.Now()), result: r}
}

// add changes one link and counts it. It returns the link as the batch leaves it, or nil if the change was refused. An
// error means that the batch cannot go on.
func (b *batch) add(auditAction string, old *Link, makeNext updateFunc) (*Link, error) {
	switch next, details, err := makeNext(*old, b.now); {
	case fault.Is(err, fault.Unavailable) || fault.Is(err, fault.Internal):
		return nil, err
	case err != nil:
		b.result.countFailure(old.Code, err)
		return nil, nil
	case details == "":
		b.result.Unchanged++
		return old, nil
	default:
		entry := b.caller.Audit(b.now, auditAction, b.Domains.ShortURL(old), details)
		if b.by.free[old.ID] {
			entry.Charge.Usages = nil
		}
		b.changes, b.writes = append(b.changes, Change{Old: old, New: next}), append(b.writes, entry)
		b.result.countChange(b.by.undoID)
		return &next, nil
	}
}

// commit stores the batch. In a job, it does so together with a checkpoint from which a later attempt can resume.
func (b *batch) commit(attempt *job.Attempt, resume any) error {
	if attempt != nil {
		b.writes = append(b.writes, attempt.Checkpoint(b.result.seen(), b.result, resume))
	}
	switch {
	case b.changes != nil:
		return b.Service.commit(b.ctx, b.by, b.changes, b.writes...)
	case b.writes != nil:
		return b.store.Commit(b.ctx, b.writes...)
	default:
		return nil
	}
}
