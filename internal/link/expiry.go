package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// renewBatch is how many links are renewed in one transaction.
	renewBatch = 100
	// release1TTL is the default of --default-ttl in release 1.
	release1TTL = 2 * duration.Year
)

var (
	minTime = time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC)
	maxTime = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
)

func (f *Fields) choosesExpiry() bool { return f.ExpiresAt != nil || f.ExpiresIn != nil }

func (s *Service) setLifetime(l *Link, f Fields, now time.Time) error {
	if f.ExpiresIn != nil {
		if f.ExpiresAt != nil {
			return fault.IncompatibleFields.Field("expires_in", "cannot be given together with expires_at")
		}
		life, err := duration.Parse(cmp.Or(*f.ExpiresIn, "0"))
		if err != nil {
			return fault.InvalidValue.Field("expires_in", "%v", err)
		}
		if life < time.Millisecond {
			return fault.OutOfRange.Field("expires_in",
				"must be more than 0; for a link that never expires, set expires_at to null")
		}
		f.ExpiresAt = new(now.Add(life))
	}
	if err := cmp.Or(setTime(&l.StartsAt, f.StartsAt, "starts_at"),
		setTime(&l.ExpiresAt, f.ExpiresAt, "expires_at")); err != nil {
		return err
	}
	switch asked := f.Renews != nil && *f.Renews; {
	case asked && f.choosesExpiry():
		return fault.IncompatibleFields.Field("renews", "cannot be true together with an expiry of your choice")
	case f.choosesExpiry() || f.Renews != nil && !asked:
		l.Renews = false
	case asked || l.Renews && f.StartsAt != nil && !l.ExpiresAt.IsZero():
		l.Renews, l.ExpiresAt = true, s.defaultExpiry(l, now)
	}
	if !l.ExpiresAt.IsZero() && !l.StartsAt.Before(l.ExpiresAt) {
		return fault.OutOfRange.Field("starts_at", "must be before the link expires, at %s", l.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}

// isLongPast reports whether the clean-up would at once remove a link with this expiry.
func (s *Service) isLongPast(expiry, now time.Time) bool {
	return !expiry.IsZero() && expiry.Before(now.Add(-s.KeepExpired))
}

func setTime(dst, t *time.Time, field string) error {
	if t == nil {
		return nil
	}
	if *dst = clock.Storable(*t); !t.IsZero() && (dst.Before(minTime) || dst.After(maxTime)) {
		return fault.OutOfRange.Field(field, "must be between the years %d and %d", minTime.Year(), maxTime.Year())
	}
	return nil
}

// defaultExpiry counts the default life from now, or from when the link starts to work if that is later.
func (s *Service) defaultExpiry(l *Link, now time.Time) time.Time {
	if estimate := s.Clock.Latest(); estimate.Sub(now) > clock.MaxSkew { // the system clock has jumped back
		now = estimate
	}
	if end := later(now, l.StartsAt).Add(s.DefaultTTL); s.DefaultTTL > 0 && end.Before(maxTime) {
		return clock.Storable(end)
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// HasDefaultExpiry reports whether a link's lifetime is exactly ttl, or the default of release 1. That stands in for
// Renews where it was not stored: in release 1, and in imported files.
func (l *Link) HasDefaultExpiry(ttl time.Duration) bool {
	life := l.ExpiresAt.Sub(later(l.CreatedAt, l.StartsAt))
	return !l.ExpiresAt.IsZero() && (life == release1TTL || ttl > 0 && life == ttl)
}

// Renew extends the expiry of those of the links that need it; see Availability.NeedsRenewal.
func (s *Service) Renew(ctx context.Context, ids []int64) error {
	for len(ids) > 0 {
		some := ids[:min(len(ids), renewBatch)]
		if err := s.renew(ctx, some); err == nil {
			ids = ids[len(some):]
		} else if !unit.IsConflict(err) {
			return err
		}
	}
	return nil
}

func (s *Service) renew(ctx context.Context, ids []int64) error {
	links, err := s.store.LinksByID(ctx, ids)
	var changes []Change
	now := s.Now()
	for i, l := range links {
		if new(l.Availability()).NeedsRenewal(s.DefaultTTL, now) {
			l.Version, l.ExpiresAt = l.Version+1, s.defaultExpiry(&l, now)
			changes = append(changes, Change{Old: &links[i], New: l})
		}
	}
	if err != nil || changes == nil {
		return err
	}
	return s.commit(ctx, &author{unrecorded: true}, changes)
}
