package link

import (
	"context"
	"iter"

	"shortlist/internal/account"
)

// Moves reports whether the change gives a link another owner. The store then has its statistics follow it.
func (c *Change) Moves() bool {
	return c.Old != nil && c.Old.ID == c.New.ID && c.Old.Owner != c.New.Owner && !c.New.Erased()
}

// setWorkspace moves a link to the workspace with a slug, unless that is nil.
func (s *fieldSetter) setWorkspace(l *Link, slug *string) error {
	if slug == nil {
		return nil
	}
	to, err := s.Accounts.MoveTarget(s.ctx, s.caller, l.Owner, *slug)
	if err != nil {
		return err
	}
	l.Workspace = to.Slug
	return s.moveTo(l, to.ID)
}

// moveTo moves a link that the caller may edit, if they are an editor in the other workspace too.
func (s *fieldSetter) moveTo(l *Link, workspace int64) error {
	if workspace == l.Owner {
		return nil
	}
	if err := s.Accounts.CheckMoveTarget(s.ctx, s.caller, workspace); err != nil {
		return err
	}
	l.setOwner(workspace, l.MadeBy())
	l.APIKey = 0 // that key belongs to the old workspace, and its quota on redirects must not stop the link in the new
	return nil
}

// checkChange refuses a bulk change that could be made to no link.
func (s *Service) checkChange(ctx context.Context, caller *account.Caller, c *BulkChange) error {
	err := c.Check()
	if err == nil && c.Action == Move {
		_, err = s.Accounts.MoveTarget(ctx, caller, account.AllWorkspaces, c.To)
	}
	return err
}

// ClickedLinks yields the IDs of an owner's links that have clicks, those in the bin included, for click.Recount.
func (s *Service) ClickedLinks(ctx context.Context, owner int64) iter.Seq2[int64, error] {
	return func(yield func(int64, error) bool) {
		for _, list := range []func(context.Context, Filter) ([]Link, error){s.store.Links, s.store.DeletedLinks} {
			for f, more := (Filter{Owner: owner, Limit: transferBatch, MaxBytes: MaxPageBytes}), true; more; {
				links, err := list(ctx, f)
				if err != nil {
					yield(0, err)
					return
				}
				for i := range links {
					if links[i].Clicks > 0 && !yield(links[i].ID, nil) {
						return
					}
				}
				if more = f.Full(links); more {
					f.After = links[len(links)-1].Position()
				}
			}
		}
	}
}
