package account

import (
	"context"
	"errors"

	"shortlist/internal/lib/fault"
)

// Identity names a caller without any secret, so that a job can act for them later.
type Identity struct{ User, Key int64 }

// Identity returns what Service.CallerOf takes.
func (c *Caller) Identity() Identity { return Identity{c.User, c.Key} }

// CallerOf returns a caller with the rights and quotas that they have now. It fails if their key has been revoked, or
// their account locked or deleted. That the key or session has expired since does not matter.
func (s *Service) CallerOf(ctx context.Context, id Identity) (caller Caller, err error) {
	if id.Key != 0 {
		caller, err = s.callerOfKey(ctx, KeyRef{ID: id.Key})
	} else {
		caller, err = s.sessionCaller(ctx, id.User)
	}
	if errors.Is(err, ErrNotFound) {
		err = fault.InvalidCredentials.New("the account has been deleted")
	}
	return caller, err
}

// sessionCaller returns the caller that a user is when signed in, as opposed to using a key.
func (s *Service) sessionCaller(ctx context.Context, user int64) (Caller, error) {
	c, err := s.callerOfUser(ctx, user)
	if !c.Admin {
		own := []Key{{ID: meterOfUser(c.User)}}
		c.meters, c.parentsOfNewKeys = s.metersOnCreates(own), parentsOfKeyMadeBy(own, false)
	}
	return c, err
}
