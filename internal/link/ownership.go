package link

import "context"

// transferChunk is how many links change hands in one transaction.
const transferChunk = 100

// OwnedBy implements account.Holdings.
func (s *Service) OwnedBy(ctx context.Context, user int64) (bool, error) {
	links, err := s.store.Links(ctx, Filter{Owner: user, Limit: 1})
	return len(links) > 0, err
}

// Transfer implements account.Holdings.
func (s *Service) Transfer(ctx context.Context, from, to int64) error {
	for {
		links, err := s.store.Links(ctx, Filter{Owner: from, Limit: transferChunk})
		if err != nil || len(links) == 0 {
			return err
		}
		changes := make([]Change, len(links))
		for i, l := range links {
			l.Version, l.Owner = l.Version+1, to
			changes[i] = Change{Old: &links[i], New: l}
		}
		if err := s.replace(ctx, changes, nil); err != nil && !isConflict(err) {
			return err
		}
	}
}
