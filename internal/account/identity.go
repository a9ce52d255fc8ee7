package account

import (
	"context"
	"errors"

	"shortlist/internal/lib/fault"
)

// Identity names a caller without any secret, so that a job can act for them later.
type Identity struct {
	User, Key int64
	Workspace int64 `json:",omitempty"` // the shared workspace that the request named, or 0
}

// Identity returns what Service.CallerOf takes.
func (c *Caller) Identity() Identity {
	id := Identity{User: c.User, Key: c.Key}
	if c.InSharedWorkspace() {
		id.Workspace = c.named.ID
	}
	return id
}

// CallerOf returns a caller with the rights and quotas that they have now. It fails if their key has been revoked,
// their account locked or deleted, or their role in the workspace taken away. That the key or session has expired since
// does not matter.
func (s *Service) CallerOf(ctx context.Context, id Identity) (caller Caller, err error) {
	if id.Key != 0 {
		caller, err = s.callerOfKey(ctx, KeyRef{ID: id.Key})
	} else {
		caller, err = s.sessionCaller(ctx, id.User)
	}
	if errors.Is(err, ErrNotFound) {
		err = fault.InvalidCredentials.New("the account has been deleted")
	}
	if err != nil || id.Workspace == 0 {
		return caller, err
	}
	return s.InWorkspaceByID(ctx, caller, id.Workspace)
}

// Current is CallerOf for a request that takes long, such as an export, which calls it before each step. It reads
// nothing unless some user, key or workspace has changed.
func (c *Caller) Current(ctx context.Context) (Caller, error) {
	if c.loadedBy == nil || c.loadedBy.changes.Load() == c.loadedAt {
		return *c, nil
	}
	current, err := c.loadedBy.CallerOf(ctx, c.Identity())
	if current.Address = c.Address; !c.InSharedWorkspace() {
		current.named = c.named
	}
	if current.session = c.session; err == nil && c.session != nil {
		if _, err = c.loadedBy.store.Session(ctx, c.session); errors.Is(err, ErrNotFound) {
			err = errNotSignedIn
		}
	}
	return current, err
}

// sessionCaller returns the caller that a user is when signed in, as opposed to using a key.
func (s *Service) sessionCaller(ctx context.Context, user int64) (Caller, error) {
	c, err := s.callerOfUser(ctx, user)
	if !c.Admin {
		s.setQuotas(&c, []Key{{ID: meterOfOwner(c.User)}})
	}
	return c, err
}
