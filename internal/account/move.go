package account

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"shortlist/internal/lib/fault"
)

// MoveTarget returns the workspace with a slug, if the caller may move a link or a board to it. To "personal", from
// anybody's personal workspace, is no move: it returns that one.
func (s *Service) MoveTarget(ctx context.Context, caller *Caller, from int64, slug string) (Workspace, error) {
	if strings.TrimSpace(slug) == "" {
		return Workspace{}, fault.Required.Field("workspace", "must be the slug of a workspace, or %s", PersonalSlug)
	}
	there, err := s.InWorkspace(ctx, *caller, slug)
	if normalizeName(slug) == AllSlug {
		err = errNeedsOneWorkspace
	}
	if err = cmp.Or(err, there.RequireRole(there.Workspace(), Editor, ErrWorkspaceNotFound)); err != nil {
		return Workspace{}, err
	}
	if there.InSharedWorkspace() || from == AllWorkspaces {
		return there.named, nil
	}
	if here, err := s.WorkspaceByID(ctx, from); err != nil || !here.Shared() {
		return here, err
	}
	return there.named, nil
}

// CheckMoveTarget returns an error unless the caller may move a link or a board to the workspace with an ID.
func (s *Service) CheckMoveTarget(ctx context.Context, caller *Caller, id int64) error {
	w, err := s.WorkspaceByID(ctx, id)
	if err = cmp.Or(err, caller.RequireRole(id, Editor, ErrWorkspaceNotFound)); err != nil {
		return err
	}
	if !w.Shared() && id != caller.User {
		u, err := s.store.User(ctx, UserRef{ID: id})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		w.Deleted = err != nil || u.Deleting
	}
	if w.Deleted {
		return ErrWorkspaceNotFound
	}
	return nil
}
