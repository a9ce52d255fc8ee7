package board

import (
	"context"
	"sync"
	"time"
)

const (
	maxMemberQuotas      = 100_000
	quotaRefreshInterval = 500 * time.Millisecond
	// recountDivisor says when to count again: once this node has reserved 1/recountDivisor of what was left of the quota.
	// That also bounds the reservations that other nodes do not know of.
	recountDivisor = 16
)

// memberQuota tracks one owner's members on this node. It has the last count, and a reservation for every member who
// may have been added since. Their sum is never less than the number that this node has accepted.
type memberQuota struct {
	service *Service
	owner   int64

	mu       sync.Mutex
	checked  time.Time // when the quota was last read
	quota    int64     // 0 is no limit, and then nothing is reserved
	counted  int64
	reserved int64
	written  map[int]int64 // by partition, the part of reserved whose posts have ended
	first    *count        // the first count since the owner has had a quota
	next     *count        // a count that has been requested, and has not begun
	counting bool
}

// memberQuotaOf returns an owner's entry in the cache, which may be new and know nothing yet.
func (s *Service) memberQuotaOf(owner int64) *memberQuota {
	m, found := s.memberQuotas.GetIfPresent(owner)
	if !found {
		m, _ = s.memberQuotas.SetIfAbsent(owner, &memberQuota{service: s, owner: owner, written: map[int]int64{}})
	}
	return m
}

// memberQuota returns an owner's memberQuota once it is ready for use, or nil if their members are not limited.
func (s *Service) memberQuota(ctx context.Context, owner int64) (*memberQuota, error) {
	m := s.memberQuotaOf(owner)
	if err := m.refresh(ctx); err != nil && !s.Intake.toleratesError(err) {
		return nil, err
	}
	m.mu.Lock()
	first := m.first
	m.mu.Unlock()
	if first == nil {
		return nil, nil
	}
	first.waitBriefly(ctx)
	return m, nil
}

// refresh reads the quota, and what other nodes have counted, at most once in quotaRefreshInterval.
func (m *memberQuota) refresh(ctx context.Context) error {
	s := m.service
	m.mu.Lock()
	recent, started := time.Since(m.checked) < quotaRefreshInterval, m.first != nil
	if !recent && !m.checked.IsZero() {
		m.checked = time.Now() // so that other posts go on with the old figures meanwhile
	}
	m.mu.Unlock()
	if recent {
		return nil
	}
	var stored int64
	quotas, err := s.Quotas(ctx, m.owner)
	switch {
	case err != nil || quotas.Members == 0:
	case started:
		stored, err = s.Peers.countedMembers(ctx, s.Store, m.owner)
	default:
		_, stored, err = s.Store.BoardUsage(ctx, m.owner)
	}
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// Only a count may lower counted, because stored may be older than a count that has since released reservations.
	m.checked, m.quota, m.counted = time.Now(), quotas.Members, max(m.counted, stored)
	if m.quota == 0 {
		m.first = nil
	} else if m.first == nil {
		m.first = m.requestCountLocked()
	}
	return nil
}

// reserveEstimate is reserve for an n that may be far too high. Such estimates may take only half of what is left of
// the quota, and always leave room for a request of MaxEvents.
func (m *memberQuota) reserveEstimate(partition int, n int64) (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reserveLocked(partition, n, max(m.quota-m.counted, 0)/2+MaxEvents)
}

// reserve reserves n members, and returns the function to call once their events have been written. It returns nil if
// that would leave less than margin of the quota.
func (m *memberQuota) reserve(partition int, n, margin int64) (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reserveLocked(partition, n, margin)
}

func (m *memberQuota) reserveLocked(partition int, n, margin int64) (done func()) {
	if n == 0 || m.quota == 0 {
		return func() {}
	}
	if m.counted+m.reserved+n+margin > m.quota {
		return nil
	}
	m.reserved += n
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.written[partition] += n; m.reserved > (m.quota-m.counted)/recountDivisor {
			m.requestCountLocked()
		}
	}
}
