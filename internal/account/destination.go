package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
)

// Destination returns the workspace with a slug, if the caller may move a link or a board to it. To "personal", from
// anybody's personal workspace, is no move: it returns that one.
func (s *Service) Destination(ctx context.Context, caller *Caller, from int64, slug string) (Workspace, error) {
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

// CheckDestination returns an error unless the caller may move a link or a board to the workspace with an ID.
func (s *Service) CheckDestination(ctx context.Context, caller *Caller, id int64) error {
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

// Slugs returns the slug of each of some workspaces, by ID. It reads the store at most once.
func (s *Service) Slugs(ctx context.Context, ids []int64) (map[int64]string, error) {
	ids, slugs := slices.Compact(slices.Sorted(slices.Values(ids))), map[int64]string{}
	for _, id := range ids {
		slugs[id] = PersonalSlug
	}
	switch len(ids) {
	case 0:
		return slugs, nil
	case 1:
		w, err := s.WorkspaceByID(ctx, ids[0])
		slugs[ids[0]] = w.Slug
		return slugs, err
	}
	shared, err := s.store.Workspaces(ctx, ids, "", len(ids))
	for _, w := range shared {
		slugs[w.ID] = w.Slug
	}
	return slugs, err
}
