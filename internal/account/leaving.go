package account

import (
	"cmp"
	"context"

	"shortlist/internal/fault"
)

// DeleteUser drops a user with their keys. What they own goes to the heir, an
// email, who is needed if there is anything. If it is cut short, the user stays
// locked out, and the same call finishes it.
func (s *Service) DeleteUser(ctx context.Context, caller Caller, who, heir string) error {
	if err := caller.Require(Admin); err != nil {
		return err
	}
	var to User
	u, err := s.changeUser(ctx, caller, who, func(u *User) (err error) {
		if to, err = s.heirOf(ctx, u, heir); err != nil {
			return err
		}
		u.Leaving = true
		return s.saveUser(ctx, u, true, nil)
	})
	handOver := func() {
		for i := 0; i < len(s.Holdings) && err == nil; i++ {
			err = s.Holdings[i].Transfer(ctx, &u, to.ID)
		}
	}
	if handOver(); err != nil {
		return err
	}
	var d Details
	d.Add(heir != "", "transfer_to", to.Email)
	err = s.store.DeleteUser(ctx, u.ID, caller.Did(s.now(), "user.delete", u.Email, d.String()))
	s.changed(ctx)
	handOver() // whatever requests that were under way have made since
	return err
}

func (s *Service) heirOf(ctx context.Context, u *User, heir string) (User, error) {
	if u.ID == Founder.User {
		return User{}, errFounder
	}
	if heir != "" {
		to, err := s.Named(ctx, "transfer_to", heir)
		if err == nil && (to.ID == u.ID || to.Leaving) {
			err = fault.Field("transfer_to", "must be a user who is staying")
		}
		return to, err
	}
	for _, h := range s.Holdings {
		if owns, err := h.OwnedBy(ctx, u.ID); err != nil || owns {
			return User{}, cmp.Or[error](err, fault.Field("transfer_to", "is required, since the user owns links or boards"))
		}
	}
	return User{ID: Founder.User}, nil
}
