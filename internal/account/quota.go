package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

// maxQuota is low enough that adding to a usage cannot overflow.
const maxQuota = 1 << 53

// Quota is what a key may use in each period. A nil field sets no limit.
type Quota struct {
	Creates, Redirects *int64
	Per                time.Duration // 0 if both are nil
}

func (q *Quota) set(f KeyFields) (err error) {
	q.Creates, q.Redirects = *cmp.Or(f.Creates, &q.Creates), *cmp.Or(f.Redirects, &q.Redirects)
	if err := cmp.Or(checkLimit("quota.creates", q.Creates), checkLimit("quota.redirects", q.Redirects)); err != nil {
		return err
	}
	if f.Per != nil {
		if q.Per, err = duration.Parse(cmp.Or(*f.Per, "1d")); err != nil || q.Per < time.Second {
			return fault.InvalidValue.Field("quota.per", "must be a duration of at least a second, such as 1h or 30d")
		}
	}
	switch {
	case q.Creates != nil || q.Redirects != nil:
		q.Per = cmp.Or(q.Per, duration.Day)
	case f.Per != nil && *f.Per != "":
		return fault.Required.Field("quota.per", "needs creates or redirects beside it")
	default:
		q.Per = 0
	}
	return nil
}

func checkLimit(field string, limit *int64) error {
	if limit != nil && (*limit < 0 || *limit > maxQuota) {
		return fault.OutOfRange.Field(field, "must be between 0 and %d", int64(maxQuota))
	}
	return nil
}

// BoardQuotas limit one owner's boards, and the members of those boards over all kept periods. 0 is no limit.
type BoardQuotas struct{ Boards, Members int64 }

// BoardQuotas returns the quotas that an administrator has set for a user, or else the server's defaults. The defaults
// do not apply to administrators.
func (s *Service) BoardQuotas(ctx context.Context, user int64, server BoardQuotas) (BoardQuotas, error) {
	u, err := s.store.User(ctx, UserRef{ID: user})
	if err != nil && !errors.Is(err, ErrNotFound) {
		return BoardQuotas{}, err
	}
	if u.Admin {
		server = BoardQuotas{}
	}
	return BoardQuotas{*cmp.Or(u.BoardQuota, &server.Boards), *cmp.Or(u.MemberQuota, &server.Members)}, nil
}

// Resource is what a meter counts. Its values are stored.
type Resource string

// The resources.
const (
	Creates   Resource = "creates"
	Redirects Resource = "redirects"
	// RecordBytes are the bytes that requests leave in the store and that no other quota bounds: audit entries, and the
	// parts of idempotency records that describe no new link.
	RecordBytes Resource = "record-bytes"
	// SignedInRecordBytes are the same for the dashboard. They are counted separately, so that a leaked key cannot use up
	// the quota that its user needs to repair the damage.
	SignedInRecordBytes Resource = "signed-in-record-bytes"
)

// Meter is one quota: a Limit on a Resource in each window of Per. A window opens with the first use after the end of
// the one before.
type Meter struct {
	ID       int64 // a key's, or meterOfUser
	Resource Resource
	Limit    int64
	Per      time.Duration
}

// meterOfUser returns the ID of the meter that a member's sessions share with the keys that they make.
func meterOfUser(user int64) int64 { return -user }

// meter returns the key's own quota of a resource. A quota on redirects ends when the key is revoked, since nobody
// could lift it afterwards.
func (k *Key) meter(r Resource) (m Meter, limited bool) {
	limit := k.Quota.Creates
	if r == Redirects {
		limit = k.Quota.Redirects
	}
	if limit == nil || r == Redirects && !k.RevokedAt.IsZero() {
		return m, false
	}
	return Meter{k.ID, r, *limit, k.Quota.Per}, true
}

func (m Meter) rate() float64 { return float64(m.Limit) / m.Per.Seconds() }

// isLooser reports whether a key's quota may allow anything that its old one did not.
func (s *Service) isLooser(k, old *Key) bool {
	own := func(k *Key) []Meter {
		chain := append(make([]Key, len(k.Parents)), *k) // only the first of a chain has the default
		return slices.DeleteFunc(s.meters(chain), func(m Meter) bool { return m.ID != k.ID })
	}
	return slices.ContainsFunc(own(old), func(was Meter) bool {
		_, chosen := old.meter(was.Resource)
		return !slices.ContainsFunc(own(k), func(m Meter) bool {
			// A shorter period would also open a new window early.
			return m.Resource == was.Resource && m.Limit <= was.Limit && (m.Per >= was.Per || !chosen && m.rate() <= was.rate())
		})
	})
}

// quotaChain returns the keys whose quotas a key is charged to: its Parents, and then itself. A parent that is a user's
// meter has only its ID.
func (s *Service) quotaChain(ctx context.Context, k *Key) (chain []Key, _ error) {
	for _, id := range k.Parents {
		parent, err := s.store.Key(ctx, KeyRef{ID: id})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		parent.ID = id
		chain = append(chain, parent)
	}
	return append(chain, *k), nil
}

// createMeters returns the quotas on creates along a chain. The first of the chain has the default quota, unless it has
// one of its own.
func (s *Service) createMeters(chain []Key) (meters []Meter) {
	for i := range chain {
		if m, limited := chain[i].meter(Creates); limited {
			meters = append(meters, m)
		} else if i == 0 && chain[i].ID != Root.Key && s.CreatesADay > 0 {
			meters = append(meters, Meter{chain[i].ID, Creates, s.CreatesADay, duration.Day})
		}
	}
	return meters
}

// inheritedMeters returns the Parents of a key that is made by the last key of a chain.
//
// A key that an administrator makes has its own allowance, and inherits only the quotas that were set explicitly. Past
// maxParents, the latest ancestors that have no quota are left out, so that a key can be replaced by its own child any
// number of times.
func inheritedMeters(chain []Key, admin bool) (ids []int64) {
	excess := len(chain) - maxParents
	for i, k := range slices.Backward(chain) {
		switch {
		case k.Quota.Per == 0 && admin:
		case k.Quota.Per == 0 && excess > 0 && i > 0 && i < len(chain)-1:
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
	for _, above := range s.meters(chain[:len(chain)-1]) {
		if own, limited := k.meter(above.Resource); limited && own.Limit > above.Limit && own.rate() > above.rate() {
			return fault.ExceedsOwnRights.Field("quota."+string(own.Resource),
				"cannot go beyond that of whoever made the key, which is %d per %s", above.Limit, duration.Format(above.Per))
		}
	}
	return nil
}

func (s *Service) meters(chain []Key) []Meter {
	meters := s.createMeters(chain)
	for i := range chain {
		if m, limited := chain[i].meter(Redirects); limited {
			meters = append(meters, m)
		}
	}
	return meters
}
