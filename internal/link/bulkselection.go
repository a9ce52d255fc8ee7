package link

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
)

// StartForCodes is Start for some links of one workspace, which are named by their codes.
func (b *BulkChanger) StartForCodes(
	ctx context.Context, caller account.Caller, domain string, codes []string, c BulkChange,
) (*job.Job, error) {
	s := b.links
	if err := cmp.Or(caller.Require(readAndWrite), s.checkChange(ctx, &caller, &c)); err != nil {
		return nil, err
	}
	if len(codes) > MaxBatch {
		return nil, fault.TooManyItems.Field("codes", "has %d codes; the limit is %d", len(codes), MaxBatch)
	}
	args := bulkArgs{Query: Query{Cursor: "0"}, Change: c, UndoID: b.links.undoIDFor(c.Action)}
	owner, seen := int64(0), map[int64]bool{}
	for _, code := range codes {
		l, err := s.findManagedBy(ctx, s.finderFor(c.auditAction()), &caller, account.WriteLinks, domain, code)
		switch {
		case errors.Is(err, ErrNotFound):
			return nil, fault.InvalidValue.Field("codes", "has %.80q, and there is no such link", code)
		case err != nil:
			return nil, err
		case owner != 0 && l.Owner != owner:
			return nil, fault.InvalidValue.Field("codes", "must all be in one workspace, and %.80q is in another", code)
		case !seen[l.ID]:
			owner, seen[l.ID], args.Selection = l.Owner, true, append(args.Selection, l.ID)
		}
	}
	caller, err := s.Accounts.InWorkspaceByID(ctx, caller, owner) // whose members see the job
	if err != nil {
		return nil, err
	}
	args.Caller = caller.Identity()
	j := b.kind.New(caller, c.subject(), args)
	return j, b.jobs.Enqueue(ctx, j)
}

// nextPage returns the next links that a job has to change. The cursor of a selection is an index into it.
func (b *BulkChanger) nextPage(ctx context.Context, caller account.Caller, args *bulkArgs) (page Page, _ error) {
	if args.Selection == nil {
		return b.links.List(ctx, caller, args.Query)
	}
	start, _ := strconv.Atoi(args.Query.Cursor) // the job has written it
	end := min(start+ReadChunkSize, len(args.Selection))
	if end < len(args.Selection) {
		page.Next = strconv.Itoa(end)
	}
	links, err := b.links.store.LinksWithBinByID(ctx, args.Selection[start:end])
	page.Links = slices.DeleteFunc(links, func(l Link) bool { // it may have been moved or deleted since
		return caller.RoleIn(l.Owner) < account.Editor || l.InBin() && !args.Change.Action.appliesToBin()
	})
	return page, cmp.Or(caller.Require(account.ReadLinks), err, b.links.addDetails(ctx, page.Links))
}
