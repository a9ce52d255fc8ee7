package account

import (
	"cmp"
	"context"
	"errors"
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

// BoardQuotas limit one owner's boards, and the members (players) of those boards over all kept periods. 0 is no limit.
type BoardQuotas struct{ Boards, Members int64 }

// BoardQuotas returns the quotas that an administrator has set for a user or a shared workspace, or else the server's
// defaults. The defaults do not apply to an administrator's personal workspace.
func (s *Service) BoardQuotas(ctx context.Context, owner int64, server BoardQuotas) (BoardQuotas, error) {
	u, err := s.store.User(ctx, UserRef{ID: owner})
	if errors.Is(err, ErrNotFound) {
		var w Workspace
		w, err = s.store.Workspace(ctx, WorkspaceRef{ID: owner})
		u.BoardQuota, u.MemberQuota = w.BoardQuota, w.MemberQuota
	}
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
	// RecordBytes are the bytes that requests leave in the store and that no other quota bounds: audit entries, links'
	// histories, and the parts of idempotency records that describe no new link.
	RecordBytes Resource = "record-bytes"
	// SignedInRecordBytes are the same for the dashboard. They are counted separately, so that a leaked key cannot use up
	// the quota that its user needs to repair the damage.
	SignedInRecordBytes Resource = "signed-in-record-bytes"
)

// Meter is one quota: a Limit on a Resource in each window of Per. A window opens with the first use after the end of
// the one before.
type Meter struct {
	ID       int64 // a key's, or meterOfOwner
	Resource Resource
	Limit    int64
	Per      time.Duration
}

// meterOfOwner returns the ID of a shared workspace's meter, or of the one that an ordinary user's sessions share with
// the keys that they make. It is negative, so that it is no key's ID.
func meterOfOwner(id int64) int64 { return -id }

// ownMeter returns the key's own quota of a resource. A quota on redirects ends when the key is revoked, since nobody
// could lift it afterwards.
func (k *Key) ownMeter(r Resource) (m Meter, limited bool) {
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
