package account

import (
	"context"
	"slices"
)

// Maker is who has made something: a user, a workspace's key, or somebody without an account. Its JSON form is stored.
type Maker struct {
	User      int64 `json:"user,omitempty"`
	Key       int64 `json:"key,omitempty"` // only a workspace's key, which has no user behind it
	Anonymous bool  `json:"anonymous,omitempty"`
}

// Maker returns the caller as the maker of something.
func (c *Caller) Maker() Maker {
	if c.User == 0 || c.WorkspaceKey {
		return Maker{Key: c.Key, Anonymous: c.Key == 0}
	}
	return Maker{User: c.User}
}

// MakerStore looks up the names of many makers at once.
type MakerStore interface {
	// UserEmails returns the emails of those of the users who exist, by ID.
	UserEmails(ctx context.Context, ids []int64) (map[int64]string, error)
	// KeyNames returns the name, or else the hint, of those of the keys that exist or have been revoked, by ID.
	KeyNames(ctx context.Context, ids []int64) (map[int64]string, error)
}

// MakerNames returns what to call some makers: a user's email, or "key" and a key's name. It leaves out those who are
// anonymous or have been deleted. It reads the store at most twice, and not at all for the caller's own email.
func (s *Service) MakerNames(ctx context.Context, caller *Caller, makers []Maker) (map[Maker]string, error) {
	names := map[Maker]string{}
	var users, keys []int64
	for _, m := range makers {
		switch {
		case m.Key != 0:
			keys = append(keys, m.Key)
		case m.User == 0:
		case m.User == caller.User && caller.Email != localKeyLabel:
			names[m] = caller.Email
		default:
			users = append(users, m.User)
		}
	}
	slices.Sort(users)
	emails, err := s.store.UserEmails(ctx, slices.Compact(users))
	if err != nil {
		return nil, err
	}
	for id, email := range emails {
		names[Maker{User: id}] = email
	}
	slices.Sort(keys)
	keyNames, err := s.store.KeyNames(ctx, slices.Compact(keys))
	for id, name := range keyNames {
		names[Maker{Key: id}] = "key " + name
	}
	return names, err
}
