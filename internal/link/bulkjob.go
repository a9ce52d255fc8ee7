package link

import (
	"cmp"
	"context"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/unit"
)

const (
	// BulkJob is the kind of job that changes all links that match a query.
	BulkJob = "link.bulk"
	// MaxBulkChanges is about how many links one such job changes. Another can then do the rest.
	MaxBulkChanges = 1_000_000
)

// BulkChanger changes all links that match a query, as a job, and undoes bulk changes.
type BulkChanger struct {
	links    *Service
	jobs     *job.Runner
	kind     *job.Kind[bulkArgs, BulkResult]
	undoKind *job.Kind[undoArgs, BulkResult]
}

type bulkArgs struct {
	Caller account.Identity
	Query  Query
	Change BulkChange
	AsOf   time.Time // links that were added later are left alone
	UndoID UndoID
	// Selection, unless it is nil, has the IDs of the links to change, in place of Query and AsOf.
	Selection []int64 `json:",omitempty"`
}

// NewBulkChanger returns a changer, and registers its jobs.
func NewBulkChanger(links *Service, runner *job.Runner) *BulkChanger {
	b := &BulkChanger{links: links, jobs: runner}
	b.kind = job.Register(runner,
		job.Spec{Name: BulkJob, Scope: account.WriteLinks, ResultScope: account.ReadLinks, InWorkspace: true}, b.run)
	// This one is its starter's own, since its links may be in several workspaces.
	b.undoKind = job.Register(runner,
		job.Spec{Name: UndoJob, Scope: account.WriteLinks, ResultScope: account.ReadLinks}, b.runUndo)
	return b
}

// Start returns the job that will make a change to the links that match a query. It leaves alone any link that is made
// or imported after asOf, whatever date of creation an import gives it.
func (b *BulkChanger) Start(
	ctx context.Context, caller account.Caller, q Query, c BulkChange, asOf time.Time,
) (*job.Job, error) {
	if err := cmp.Or(caller.RequireHere(account.WriteLinks), b.links.checkChange(ctx, &caller, &c),
		c.checkState(q.State)); err != nil {
		return nil, err
	}
	q.Cursor, q.ByClicks, q.Limit = "", false, 1
	first, err := b.links.List(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	if q.Cursor, q.Limit = first.Next, bulkBatch; len(first.Links) > 0 {
		q.Cursor = (&Position{CreatedAt: first.Links[0].Position().CreatedAt, ID: first.Links[0].ID + 1}).cursor()
		if added := first.Links[0].addedAt(); added.After(b.links.Now()) { // under a clock that was ahead
			asOf = added
		}
	}
	j := b.kind.New(caller, c.subject(), bulkArgs{caller.Identity(), q, c, asOf, b.links.undoIDFor(c.Action), nil})
	return j, b.jobs.Enqueue(ctx, j)
}

// run goes through the list. Each batch commits together with a checkpoint, so a later attempt counts each link once,
// and a job that has been cancelled changes nothing more. An empty cursor means that no link is left.
func (b *BulkChanger) run(ctx context.Context, attempt *job.Attempt, args bulkArgs) (r BulkResult, _ error) {
	if err := attempt.Restore(&r, &args.Query.Cursor); err != nil {
		return r, err
	}
	for total := int64(-1); args.Query.Cursor != "" && r.Changed < MaxBulkChanges; {
		// The key may have been revoked, or its user locked, since the last batch.
		caller, err := b.links.Accounts.CallerOf(ctx, args.Caller)
		if args.Selection != nil {
			total = int64(len(args.Selection))
		} else if err == nil && total < 0 {
			total, err = b.total(ctx, caller, args.Query, &r)
		}
		if err == nil {
			attempt.Report(r.seen(), total)
			err = unit.Retry("link", func() error { return b.changeBatch(ctx, attempt, caller, &args, &r) })
		}
		if err != nil {
			return r, err
		}
	}
	attempt.Report(r.seen(), r.seen())
	r.More = args.Query.Cursor != ""
	return r, nil
}

// total returns how many links a job has to go through, or 0 if they are too many to count or some are done already.
func (b *BulkChanger) total(ctx context.Context, caller account.Caller, q Query, r *BulkResult) (int64, error) {
	m, err := b.links.CountMatches(ctx, caller, q)
	if !m.Exact || r.seen() > 0 {
		return 0, err
	}
	return m.Count, err
}

// changeBatch changes the next page of links. It moves the cursor and the result on only if that has been committed.
func (b *BulkChanger) changeBatch(
	ctx context.Context, attempt *job.Attempt, caller account.Caller, args *bulkArgs, result *BulkResult,
) error {
	s, c := b.links, &args.Change
	page, err := b.nextPage(ctx, caller, args)
	if err = cmp.Or(caller.RequireHere(account.WriteLinks), s.checkChange(ctx, &caller, c), err); err != nil {
		return err
	}
	batch := s.newBatch(ctx, &author{caller: caller, undoID: args.UndoID}, result)
	apply := func(old Link, now time.Time) (Link, string, error) { return batch.apply(c, old, now) }
	for i := range page.Links {
		if args.Selection == nil && page.Links[i].addedAt().After(args.AsOf) {
			continue
		}
		if l, err := batch.add(c.auditAction(), &page.Links[i], apply); err != nil {
			return err
		} else if l != nil {
			s.countObstacles(&batch.result, c, l)
		}
	}
	batch.renameShares(c)
	if err := batch.commit(attempt, page.Next); err != nil {
		return err
	}
	*result, args.Query.Cursor = batch.result, page.Next
	return nil
}
