package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
)

// MoveTarget returns the workspace with a slug, if CheckMove lets the caller move a link or a board to it. To
// "personal", from anybody's personal workspace, is no move: it returns that one.
func (s *Service) MoveTarget(
	ctx context.Context, caller *Caller, from int64, slug string, madeIt bool,
) (Workspace, error) {
	if strings.TrimSpace(slug) == "" {
		return Workspace{}, fault.Required.Field("workspace", "must be the slug of a workspace, or %s", PersonalSlug)
	}
	there, err := s.InWorkspace(ctx, *caller, slug)
	if normalizeName(slug) == AllSlug {
		err = errNeedsOneWorkspace
	}
	if err != nil {
		return Workspace{}, err
	}
	if !there.InSharedWorkspace() && from != AllWorkspaces {
		if here, err := s.WorkspaceByID(ctx, from); err != nil || !here.Shared() {
			return here, err
		}
	}
	return there.named, s.CheckMove(ctx, caller, from, there.named.ID, madeIt)
}

// MayMoveToPersonal reports whether the caller may take something that they can edit out of a workspace, and beyond the
// reach of its owners. That takes an owner, or whoever made the thing.
func (c *Caller) MayMoveToPersonal(from Workspace, madeIt bool) bool {
	return madeIt || !from.Shared() || c.RoleIn(from.ID) == Owner
}

// CheckMove returns an error unless the caller may move a link or a board that they can edit to another workspace. From
// AllWorkspaces, it checks only the target.
func (s *Service) CheckMove(ctx context.Context, caller *Caller, from, to int64, madeIt bool) error {
	source, sourceErr := s.WorkspaceByID(ctx, from)
	w, err := s.WorkspaceByID(ctx, to)
	if err = cmp.Or(sourceErr, err, caller.RequireRole(to, Editor, ErrWorkspaceNotFound)); err != nil {
		return err
	}
	if !w.Shared() && !caller.MayMoveToPersonal(source, madeIt) {
		return fault.RoleRequired.New(
			"moving to a personal workspace needs the role owner in %s, except for a link that you have made", source.Slug)
	}
	if !w.Shared() && to != caller.User {
		u, err := s.store.User(ctx, UserRef{ID: to})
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

// ChargeMove returns what moving some links costs the caller: the quotas that creating them in the new workspace would
// use, and creating them in the old one would not. So no quota can be avoided by creating links elsewhere.
func (c *Caller) ChargeMove(from, to Workspace, links int, now time.Time) *Charge {
	here, there := *c, *c
	here.named, there.named = from, to
	charge := there.Charge(links, now)
	charge.Usages = slices.DeleteFunc(charge.Usages, func(u Usage) bool {
		return slices.Contains(here.metersHere(), u.Meter)
	})
	return charge
}

// HasRedirectQuota reports whether the links that the caller creates count against a quota on redirects.
func (c *Caller) HasRedirectQuota() bool { return c.hasRedirectQuota }
