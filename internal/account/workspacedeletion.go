package account

import (
	"cmp"
	"context"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// DeleteWorkspace deletes a workspace that has no links and no boards, with its members, keys and statistics.
//
// A link or a board may arrive while it looks for them. That commit has an AddToWorkspace, so whichever of the two
// comes second is refused.
func (s *Service) DeleteWorkspace(ctx context.Context, caller Caller, slug string) error {
	return unit.Retry("workspace", func() error {
		w, err := s.workspaceAs(ctx, caller, slug, Owner)
		if err == nil {
			err = s.store.AwaitLinkLists(ctx)
		}
		if err != nil {
			return err
		}
		if owns, err := s.ownsAnything(ctx, w.ID); err != nil || owns {
			return cmp.Or[error](err,
				fault.WorkspaceNotEmpty.New("the workspace still has links or boards; move or delete them first"))
		}
		return s.commit(ctx, DeleteWorkspace{&w}, s.newFeedEvent(WorkspaceDeleted, w.ID, w.ID),
			caller.Audit(s.now(), "workspace.delete", w.Slug, ""))
	})
}

func (s *Service) ownsAnything(ctx context.Context, workspace int64) (bool, error) {
	for _, resources := range s.OwnedResources {
		if owns, err := resources.OwnedBy(ctx, workspace); err != nil || owns {
			return owns, err
		}
	}
	return false, nil
}

// Addition returns the write to commit with a link or a board that is created in a workspace, or moved or restored to
// it. That is nil for a personal workspace.
func (w Workspace) Addition() unit.Write {
	if !w.Shared() {
		return nil
	}
	return AddToWorkspace{w.ID}
}
