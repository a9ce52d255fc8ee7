package account

import (
	"cmp"
	"context"
	"strconv"

	"shortlist/internal/lib/fault"
)

// A key belongs to a user or to a shared workspace. A workspace's key has no user behind it, so nothing that happens to
// its maker touches it. It acts as an editor within its scopes, and the workspace's owners manage it.

// keyOwner is the user or the shared workspace that a key belongs to.
type keyOwner struct {
	id               int64
	name             string // for the audit log
	admin, workspace bool
}

func userAsKeyOwner(u User, err error) (keyOwner, error) {
	return keyOwner{id: u.ID, name: cmp.Or(u.Email, "the first account"), admin: u.Admin}, err
}

func (w Workspace) asKeyOwner() keyOwner {
	return keyOwner{id: w.ID, name: "the workspace " + w.Slug, workspace: true}
}

// namedKeyOwner returns whose keys a request is about, if the caller may manage those: the workspace's that it names,
// the user's with an email, or else the caller's.
func (s *Service) namedKeyOwner(ctx context.Context, caller Caller, email string) (keyOwner, error) {
	switch w := caller.named; {
	case w.Shared() && email != "":
		return keyOwner{}, fault.IncompatibleFields.Field("user", "cannot be given for a workspace's key, which has no user")
	case w.Shared():
		current, err := s.workspaceAs(ctx, caller, w.Slug, Owner)
		return current.asKeyOwner(), err
	case email == "" || caller.Known() && normalizeName(email) == caller.Email:
		return userAsKeyOwner(s.User(ctx, caller, strconv.FormatInt(caller.User, 10)))
	}
	if err := caller.Require(Admin); err != nil {
		return keyOwner{}, err
	}
	return userAsKeyOwner(s.UserByEmail(ctx, "user", email))
}

// keyAndOwner is Key, and also returns whose that is.
func (s *Service) keyAndOwner(ctx context.Context, caller Caller, id int64) (k Key, owner keyOwner, err error) {
	if k, err = s.Key(ctx, caller, id); err != nil {
		return k, owner, err
	}
	if k.ForWorkspace {
		w, err := s.WorkspaceByID(ctx, k.Owner)
		return k, w.asKeyOwner(), err
	}
	owner, err = userAsKeyOwner(s.User(ctx, caller, strconv.FormatInt(k.Owner, 10)))
	return k, owner, err
}
