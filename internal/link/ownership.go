package link

import (
	"context"

	"shortlist/internal/account"
	"shortlist/internal/lib/unit"
)

// transferBatch is how many links get a new owner in one transaction.
const transferBatch = 100

// OwnedBy implements account.OwnedResources.
func (s *Service) OwnedBy(ctx context.Context, user int64) (bool, error) {
	links, err := s.store.Links(ctx, Filter{Owner: user, Limit: 1})
	return len(links) > 0, err
}

// Transfer implements account.OwnedResources.
func (s *Service) Transfer(ctx context.Context, t account.Transfer, check func() error) error {
	if err := s.transfer(ctx, s.store.Links, t, check); err != nil {
		return err
	}
	return s.transfer(ctx, s.store.DeletedLinks, t, check)
}

// transfer gives the links of one list to a new owner.
func (s *Service) transfer(
	ctx context.Context, list func(context.Context, Filter) ([]Link, error), t account.Transfer, check func() error,
) error {
	// Continuing after the last batch saves the store from scanning the index rows that it has just deleted.
	for f := (Filter{Owner: t.From, Limit: transferBatch, MaxBytes: MaxPageBytes}); ; {
		links, err := list(ctx, f)
		if err != nil || len(links) == 0 && f.After == nil {
			return err
		}
		if len(links) == 0 {
			f.After = nil // start over, for any that were created meanwhile
			continue
		}
		changes := make([]Change, len(links))
		for i, l := range links {
			l.Version, l.Disabled = l.Version+1, l.Disabled || t.Disable
			l.setOwner(t.To, l.MadeBy())
			if l.InBin() && t.EraseBin {
				l = links[i].tombstone(l.RemovedAt)
			}
			changes[i] = Change{Old: &links[i], New: l}
		}
		if err := check(); err != nil {
			return err
		}
		if err := s.commit(ctx, &author{caller: t.By}, changes); err == nil {
			f.After = links[len(links)-1].Position()
		} else if !unit.IsConflict(err) {
			return err
		}
	}
}

// withAdditions adds to writes the Addition of each workspace that the changes bring a link into, so that none can be
// deleted meanwhile.
func (s *Service) withAdditions(ctx context.Context, changes Changes, writes []unit.Write) ([]unit.Write, error) {
	var last int64
	for i := range changes {
		old, l := changes[i].Old, &changes[i].New
		if l.Owner == last || l.Removed() || old != nil && !old.Removed() && old.Owner == l.Owner {
			continue
		}
		w, err := s.Accounts.WorkspaceByID(ctx, l.Owner)
		if err != nil {
			return nil, err
		}
		writes, last = append(writes, w.Addition()), l.Owner
	}
	return writes, nil
}
