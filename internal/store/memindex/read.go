package memindex

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"shortlist/internal/board"
	"shortlist/internal/lib/ranktree"
)

// Page implements board.Index.
func (x *Index) Page(_ context.Context, after *board.Entry, limit int) (page board.Page, err error) {
	err = x.withReadLock(func() {
		skip := 0
		if after != nil {
			skip = x.countThrough(after)
		}
		page = x.page(skip, limit)
	})
	return page, err
}

// countThrough returns how many entries rank at or above e. It searches by rank, because e's member may have no record,
// and so no key to look for in the tree.
func (x *Index) countThrough(e *board.Entry) int {
	bound := x.key(0, e.Standing)
	return sort.Search(x.tree.Len(), func(skip int) (after bool) {
		for k := range x.tree.From(skip) {
			byName := cmp.Compare(string(x.members.name(k.Ref)), e.Member)
			return cmp.Or(cmp.Compare(k.Major, bound.Major), cmp.Compare(k.Minor, bound.Minor), byName) > 0
		}
		return true
	})
}

// Around implements board.Index.
func (x *Index) Around(_ context.Context, member string, n int) (page board.Page, err error) {
	err = x.withReadLock(func() {
		page.Total = int64(x.tree.Len())
		if k, ranked := x.keyOf(member); ranked {
			page = x.page(max(min(x.tree.Rank(k)-n, x.tree.Len()-(2*n+1)), 0), 2*n+1)
		}
	})
	return page, err
}

// Lookup implements board.Index.
func (x *Index) Lookup(_ context.Context, members []string) (page board.Page, err error) {
	err = x.withReadLock(func() {
		var skips []int
		for _, member := range members {
			if k, ranked := x.keyOf(member); ranked {
				skips = append(skips, x.tree.Rank(k))
			}
		}
		slices.Sort(skips)
		for _, skip := range slices.Compact(skips) {
			page.Entries = append(page.Entries, x.page(skip, 1).Entries...)
		}
		page.Total = int64(x.tree.Len())
	})
	return page, err
}

// MissingMembers implements board.Index. It releases the read lock after every few score events, so that Apply can go
// on.
func (x *Index) MissingMembers(_ context.Context, events []board.Op) (absent []string, _ error) {
	w := scratchPool.Get().(*scratch)
	defer scratchPool.Put(w)
	for some := range slices.Chunk(events, 256) {
		if err := x.withReadLock(func() {
			x.findRefs(w, some)
			for i, ref := range w.refs {
				if ref == 0 || !x.members.standing(ref).Ranked {
					absent = append(absent, string(some[i].Member))
				}
			}
		}); err != nil {
			return nil, err
		}
	}
	return absent, nil
}

func (x *Index) keyOf(member string) (k ranktree.Key, ranked bool) {
	name := []byte(member)
	ref := x.members.find(name, x.members.hash(name))
	if ref == 0 {
		return k, false
	}
	standing := x.members.standing(ref)
	return x.key(ref, standing), standing.Ranked
}

// page returns up to limit entries after the first skip. Every read gets its ranks from here.
func (x *Index) page(skip, limit int) board.Page {
	total := x.tree.Len()
	entries := make([]board.Entry, 0, min(limit, total-skip))
	for k := range x.tree.From(skip) {
		n := len(entries)
		if n == limit {
			break
		}
		e := board.Entry{Rank: int64(skip+n) + 1, Member: string(x.members.name(k.Ref)), Standing: x.standingOf(k)}
		switch {
		case x.scoring.Ties != board.Shared:
		case n == 0:
			// No score event has so early a time, so this key sorts before all that have the same score.
			e.Rank = int64(x.tree.Rank(ranktree.Key{Major: k.Major, Minor: math.MinInt64})) + 1
		case entries[n-1].Score == e.Score:
			e.Rank = entries[n-1].Rank
		}
		entries = append(entries, e)
	}
	return board.Page{Entries: entries, Total: int64(total), More: skip+limit < total}
}

func (x *Index) standingOf(k ranktree.Key) board.Standing {
	return board.Standing{Score: x.scoring.SortKey(k.Major), ReachedAt: k.Minor, Ranked: true}
}
