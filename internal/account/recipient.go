package account

import (
	"context"
	"errors"
	"slices"
)

// DigestRecipient is a user who gets the digest of links that are about to expire.
type DigestRecipient struct {
	User  int64
	Email string
	// Workspaces are those that the user edits: the personal one, and then the shared ones in the order of their making.
	// Being an administrator adds none.
	Workspaces []int64
}

// DigestRecipients looks at limit users in the order of their IDs, after the given one, and returns the recipients
// among them. It also returns the ID to go on after, or 0 at the end. It checks nobody's access.
func (s *Service) DigestRecipients(
	ctx context.Context, after int64, limit int,
) (recipients []DigestRecipient, next int64, _ error) {
	users, err := s.store.UsersByID(ctx, after, limit)
	if err != nil {
		return nil, 0, err
	}
	for i := range users {
		r, err := s.digestRecipient(ctx, &users[i])
		if err != nil {
			return nil, 0, err
		}
		if r.User != 0 {
			recipients = append(recipients, r)
		}
	}
	if len(users) == limit {
		next = users[limit-1].ID
	}
	return recipients, next, nil
}

// DigestRecipient is DigestRecipients for one user. It returns the zero value for one who gets no digest.
func (s *Service) DigestRecipient(ctx context.Context, id int64) (DigestRecipient, error) {
	u, err := s.store.User(ctx, UserRef{ID: id})
	if errors.Is(err, ErrNotFound) {
		return DigestRecipient{}, nil
	} else if err != nil {
		return DigestRecipient{}, err
	}
	return s.digestRecipient(ctx, &u)
}

func (s *Service) digestRecipient(ctx context.Context, u *User) (DigestRecipient, error) {
	if u.Email == "" || u.Unverified || u.NoExpiryDigest || u.isShutOut() {
		return DigestRecipient{}, nil
	}
	roles, err := s.store.Roles(ctx, u)
	var shared []int64
	for workspace, role := range roles {
		if role >= Editor {
			shared = append(shared, workspace)
		}
	}
	slices.Sort(shared)
	return DigestRecipient{u.ID, u.Email, append([]int64{u.ID}, shared...)}, err
}
