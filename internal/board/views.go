package board

import (
	"cmp"
	"slices"
	"sync"
)

// maxViews bounds the periods of one board that are in memory.
const maxViews = 8

// views is the set of periods that are open on this node.
type views struct {
	evicting sync.Mutex

	mu      sync.RWMutex
	byBoard map[int64][]*view // a list is replaced, never changed
}

func (vs *views) of(board int64) []*view {
	vs.mu.RLock()
	defer vs.mu.RUnlock()
	return vs.byBoard[board]
}

func (vs *views) get(key PeriodKey) *view { return viewOf(vs.of(key.Board), key) }

func viewOf(list []*view, key PeriodKey) *view {
	if i := slices.IndexFunc(list, func(v *view) bool { return v.key == key }); i >= 0 {
		return list[i]
	}
	return nil
}

func (vs *views) all() (all []*view) {
	vs.mu.RLock()
	defer vs.mu.RUnlock()
	for _, list := range vs.byBoard {
		all = append(all, list...)
	}
	return all
}

// openView returns a period's view, which starts loading if it is new. If the board then has too many, the least
// recently used is evicted, but never the current period's or one whose ledger is damaged.
func (s *Service) openView(b *Board, p Period) *view {
	vs := &s.views
	vs.mu.Lock()
	list := vs.byBoard[b.ID]
	if v := viewOf(list, PeriodKey{b.ID, p}); v != nil {
		vs.mu.Unlock()
		return v
	}
	v := s.newView(b, p)
	vs.byBoard[b.ID] = append(slices.Clip(list), v)
	vs.mu.Unlock()

	if len(list) >= maxViews {
		current := b.periodOf(s.Now())
		others := slices.DeleteFunc(slices.Clone(list), func(v *view) bool {
			return v.key.Period == current || v.damage.Load() != nil
		})
		slices.SortFunc(others, byLastUse)
		for _, least := range others[:min(len(others), len(list)-maxViews+1)] {
			vs.free(least)
		}
	}
	v.wake()
	return v
}

func byLastUse(a, b *view) int { return cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load()) }

// openPastView is openView for a period other than the current one. To stay within PastMembers it evicts the least
// recently used large past periods. It returns nil if those cannot be evicted, as while they are loading.
func (s *Service) openPastView(b *Board, h *History) *view {
	wanted := h.estimateMembers()
	if wanted < largeMembers {
		return s.openView(b, h.Period)
	}
	s.views.evicting.Lock()
	defer s.views.evicting.Unlock()
	now, held := s.Now(), int64(0)
	size := func(v *view) int64 { return cmp.Or(v.state.Load().top.Total, v.loading.Load()) }
	past := slices.DeleteFunc(s.views.all(), func(v *view) bool {
		return v.key == h.PeriodKey || size(v) < largeMembers || v.key.Period == v.board.periodOf(now)
	})
	for _, v := range past {
		held += size(v)
	}
	slices.SortFunc(past, byLastUse)
	for _, v := range past {
		if held+wanted > s.PastMembers && v.evictable() {
			held -= size(v)
			s.views.free(v)
		}
	}
	if held > 0 && held+wanted > s.PastMembers {
		return nil
	}
	v := s.openView(b, h.Period)
	v.loading.Store(wanted)
	return v
}

func (vs *views) forget(v *view) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(vs.byBoard[v.key.Board]), func(other *view) bool { return other == v })
	if delete(vs.byBoard, v.key.Board); len(list) > 0 {
		vs.byBoard[v.key.Board] = list
	}
}

// free takes a view out of memory.
func (vs *views) free(v *view) {
	vs.forget(v)
	v.close()
}

// drop takes the chosen views out of memory.
func (vs *views) drop(chosen func(*view) bool) {
	for _, v := range vs.all() {
		if chosen(v) {
			vs.free(v)
		}
	}
}
