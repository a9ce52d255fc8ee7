package account

import (
	"cmp"
	"context"

	"shortlist/internal/lib/paging"
)

// Overview is what an administrator sees of the whole server: totals, and a page of the shared workspaces.
type Overview struct {
	Totals

	Items []WorkspaceSummary
	Next  string // the cursor of the next page; empty on the last
}

// Totals counts what a server has.
type Totals struct{ Users, Workspaces, Boards int64 }

// WorkspaceSummary is a workspace with counts of what it has.
type WorkspaceSummary struct {
	Workspace

	Members, Groups, Keys, Boards, Links int64
	// MoreLinks says that counting the links has stopped early, which keeps an overview quick.
	MoreLinks bool
	HasOwner  bool // see RequireOwner
}

// LinkCounter counts the links in the caller's workspace, up to a bound, and reports whether that is all of them.
type LinkCounter func(ctx context.Context, caller Caller) (count int64, exact bool, err error)

// Overview returns a page of the overview, in order of slug.
func (s *Service) Overview(ctx context.Context, caller Caller, cursor string, limit int) (o Overview, err error) {
	after, err := paging.ParseText(cursor)
	if err = cmp.Or(caller.Require(Admin), err); err != nil {
		return o, err
	}
	if o.Totals, err = s.store.ServerTotals(ctx); err != nil {
		return o, err
	}
	o.Items, err = s.store.WorkspaceSummaries(ctx, after, limit+1)
	o.Items, o.Next = paging.Cut(o.Items, limit, func(w *WorkspaceSummary) string { return paging.Text(w.Slug) })
	for i := 0; i < len(o.Items) && err == nil; i++ {
		item, exact := &o.Items[i], false
		caller.named = item.Workspace
		item.Links, exact, err = s.CountLinks(ctx, caller)
		item.MoreLinks = !exact
	}
	return o, err
}
