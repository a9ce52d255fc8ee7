package link

import (
	"context"

	"shortlist/internal/account"
)

// transferChunk is how many links change hands in one transaction.
const transferChunk = 100

// OwnedBy implements account.Holdings.
func (s *Service) OwnedBy(ctx context.Context, user int64) (bool, error) {
	links, err := s.store.Links(ctx, Filter{Owner: user, Limit: 1})
	return len(links) > 0, err
}

// Transfer implements account.Holdings. A disabled user's links stay disabled.
func (s *Service) Transfer(ctx context.Context, from *account.User, to int64) error {
	for {
		links, err := s.store.Links(ctx, Filter{Owner: from.ID, Limit: transferChunk})
		if err != nil || len(links) == 0 {
			return err
		}
		changes := make([]Change, len(links))
		for i, l := range links {
			l.Version, l.Owner = l.Version+1, to
			l.Disabled, l.Locked = l.Disabled || from.Disabled, l.Locked || from.Disabled
			changes[i] = Change{Old: &links[i], New: l}
		}
		if err := s.replace(ctx, changes, nil); err != nil && !isConflict(err) {
			return err
		}
	}
}
