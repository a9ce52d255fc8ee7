package account

import (
	"context"
	"errors"
	"slices"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

// Making a key must gain no quota. So whatever a key uses is charged to its own quota, and to those of its makers.
//
// Say Amy signs in and makes key A, and A makes key B. B's QuotaParents are then Amy's meter and A, and its quota chain
// is [Amy, A, B]. A link that B creates counts against each of the three that has a quota, and is refused if any is
// used up. Only the first of a chain gets the server's default quota, so all of Amy's keys share that one.
//
// A workspace's key has the workspace's meter as its only parent, whoever has made it.

// setQuotas gives a caller the quotas of a chain.
func (s *Service) setQuotas(c *Caller, chain []Key) {
	c.meters, c.parentsOfNewKeys = s.metersOnCreates(chain), parentsOfKeyMadeBy(chain, c.Admin)
	c.hasDefaultQuota = len(c.meters) > 0 && c.meters[0].ID == chain[0].ID && chain[0].Quota.Creates == nil
	c.hasRedirectQuota = slices.ContainsFunc(chain, func(k Key) bool {
		_, limited := k.ownMeter(Redirects)
		return limited
	})
}

// metersHere returns the quotas that a link is charged to if the caller creates it in their Workspace. A workspace's
// own quota takes the place of a person's default one.
func (c *Caller) metersHere() []Meter {
	own, limited := new(c.named.asQuotaParent()).ownMeter(Creates)
	switch {
	case !limited || c.WorkspaceKey: // such a key has it among its parents
		return c.meters
	case c.hasDefaultQuota:
		return append([]Meter{own}, c.meters[1:]...)
	default:
		return append([]Meter{own}, c.meters...)
	}
}

// asQuotaParent returns the workspace as it appears in a quota chain.
func (w Workspace) asQuotaParent() Key { return Key{ID: meterOfOwner(w.ID), Quota: w.Quota} }

// quotaChain returns that of one of the workspace's keys.
func (w Workspace) quotaChain(k *Key) []Key { return []Key{w.asQuotaParent(), *k} }

// isLooser reports whether a key's own quotas may allow anything that they did not allow before an edit.
func (s *Service) isLooser(k, old *Key) bool {
	own := func(k *Key) []Meter {
		chain := append(make([]Key, len(k.QuotaParents)), *k) // blank parents: only their number matters
		return slices.DeleteFunc(s.allMeters(chain), func(m Meter) bool { return m.ID != k.ID })
	}
	return slices.ContainsFunc(own(old), func(was Meter) bool {
		_, explicit := old.ownMeter(was.Resource)
		return !slices.ContainsFunc(own(k), func(m Meter) bool {
			// A shorter period would also open a new window early. That is allowed only in place of the default quota.
			return m.Resource == was.Resource && m.Limit <= was.Limit &&
				(m.Per >= was.Per || !explicit && m.rate() <= was.rate())
		})
	})
}

// quotaChain returns the keys whose quotas a key is charged to: its QuotaParents, and then itself. A user's meter, or a
// parent that has been deleted, appears as a Key with nothing but an ID, and so has no quota of its own.
func (s *Service) quotaChain(ctx context.Context, k *Key) (chain []Key, _ error) {
	if k.ForWorkspace {
		w, err := s.store.Workspace(ctx, WorkspaceRef{ID: k.Owner})
		return w.quotaChain(k), err
	}
	for _, id := range k.QuotaParents {
		parent, err := s.store.Key(ctx, KeyRef{ID: id})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		parent.ID = id
		chain = append(chain, parent)
	}
	return append(chain, *k), nil
}

// metersOnCreates returns the quotas on creates along a chain. The first of the chain has the default quota, unless it
// has one of its own.
func (s *Service) metersOnCreates(chain []Key) (meters []Meter) {
	for i := range chain {
		if m, limited := chain[i].ownMeter(Creates); limited {
			meters = append(meters, m)
		} else if i == 0 && chain[i].ID != Root.Key && s.CreatesADay > 0 {
			meters = append(meters, Meter{chain[i].ID, Creates, s.CreatesADay, duration.Day})
		}
	}
	return meters
}

// parentsOfKeyMadeBy returns the QuotaParents of a new key, given the quota chain of its maker. That is the whole
// chain, with two exceptions, which leave out only keys that have no quota of their own:
//
//   - If the maker is an administrator, all those are left out, so that the new key has a default quota to itself.
//   - If the chain is longer than maxQuotaParents, the latest of those are left out, so that a key can be replaced by
//     its own child any number of times. The first stays for its default quota, and the last since it is the maker.
func parentsOfKeyMadeBy(chain []Key, admin bool) (ids []int64) {
	excess := len(chain) - maxQuotaParents
	for i, k := range slices.Backward(chain) {
		switch hasQuota := k.Quota.Per != 0; {
		case !hasQuota && admin:
		case !hasQuota && excess > 0 && i > 0 && i < len(chain)-1:
			excess--
		default:
			ids = append(ids, k.ID)
		}
	}
	slices.Reverse(ids)
	return ids
}

// checkQuota refuses a quota that the key's parents would never let it use.
func (s *Service) checkQuota(ctx context.Context, k *Key, f KeyFields) error {
	if f.Creates == nil && f.Redirects == nil && f.Per == nil {
		return nil
	}
	chain, err := s.quotaChain(ctx, k)
	if err != nil {
		return err
	}
	for _, parent := range s.allMeters(chain[:len(chain)-1]) {
		if own, limited := k.ownMeter(parent.Resource); limited && own.Limit > parent.Limit && own.rate() > parent.rate() {
			return fault.ExceedsOwnRights.Field("quota."+string(own.Resource),
				"cannot go beyond that of the key's maker or workspace, which is %d per %s",
				parent.Limit, duration.Format(parent.Per))
		}
	}
	return nil
}

// allMeters returns the quotas on creates and on redirects along a chain.
func (s *Service) allMeters(chain []Key) []Meter {
	meters := s.metersOnCreates(chain)
	for i := range chain {
		if m, limited := chain[i].ownMeter(Redirects); limited {
			meters = append(meters, m)
		}
	}
	return meters
}
