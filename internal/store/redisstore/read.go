package redisstore

import (
	"context"
	"maps"
	"slices"

	"shortlist/internal/board"
)

// Page implements board.Index.
func (x *index) Page(ctx context.Context, after *board.Entry, limit int) (board.Page, error) {
	q := shardQuery{bounds: []string{""}, forward: limit}
	if after != nil {
		rankKey := x.prefix(after.Standing) + after.Member
		q.bounds = []string{rankKey + "\x00", rankKey[:scoreBytes]} // the first bound is the least string after rankKey
	}
	result, err := x.queryShards(ctx, q)
	if err != nil {
		return board.Page{}, err
	}
	ahead := result.counts[0]
	if after != nil && len(result.forward) > 0 && x.rankBound(result.forward[0]) == q.bounds[1] {
		ahead = result.counts[1]
	}
	return x.page(result.forward, result.counts[0], ahead, result.total)
}

// Around implements board.Index.
func (x *index) Around(ctx context.Context, member string, n int) (board.Page, error) {
	seenRankKeys, err := x.rankKeys(ctx, []string{member})
	rankKey := seenRankKeys[member]
	if err != nil || rankKey == "" {
		return x.emptyPage(ctx, err)
	}
	result, err := x.queryShards(ctx,
		shardQuery{slices.Compact([]string{rankKey, x.rankBound(rankKey)}), 2*n + 1, 2 * n, seenRankKeys})
	if err != nil {
		return board.Page{}, err
	}
	if len(result.forward) == 0 || result.forward[0] != rankKey {
		return board.Page{}, scriptErrors["damaged"]
	}
	before := min(len(result.backward), max(n, 2*n+1-len(result.forward)))
	rankKeys := result.backward[:before]
	slices.Reverse(rankKeys)
	rankKeys = append(rankKeys, result.forward[:min(len(result.forward), 2*n+1-before)]...)
	skipped := result.counts[0] - int64(before)
	ahead := skipped
	if first := x.rankBound(rankKeys[0]); first == x.rankBound(rankKey) {
		ahead = result.counts[len(result.counts)-1]
	} else if x.scoring.Ties == board.Shared && skipped > 0 {
		tied, err := x.queryShards(ctx, shardQuery{bounds: []string{first}})
		if err != nil {
			return board.Page{}, err
		}
		ahead = min(tied.counts[0], skipped) // the second count is from a moment later
	}
	return x.page(rankKeys, skipped, ahead, result.total)
}

// emptyPage is the result for members who have no score. Its total still takes a call to every shard.
func (x *index) emptyPage(ctx context.Context, err error) (board.Page, error) {
	if err != nil {
		return board.Page{}, err
	}
	result, err := x.queryShards(ctx, shardQuery{})
	return board.Page{Total: result.total}, err
}

// Lookup implements board.Index.
func (x *index) Lookup(ctx context.Context, members []string) (page board.Page, _ error) {
	seenRankKeys, err := x.rankKeys(ctx, members)
	if err != nil || len(seenRankKeys) == 0 {
		return x.emptyPage(ctx, err)
	}
	var bounds []string
	rankKeys := slices.Sorted(maps.Values(seenRankKeys))
	for _, rankKey := range rankKeys {
		bounds = append(bounds, x.rankBound(rankKey))
	}
	result, err := x.queryShards(ctx, shardQuery{bounds: bounds, seenRankKeys: seenRankKeys})
	for i, count := range result.counts {
		page.Entries = append(page.Entries, x.entry(rankKeys[i], count+1))
	}
	page.Total = result.total
	return page, err
}

// MissingMembers implements board.Index.
func (x *index) MissingMembers(ctx context.Context, events []board.Op) ([]string, error) {
	members := board.MembersOf(events)
	rankKeys, err := x.rankKeys(ctx, members)
	return slices.DeleteFunc(members, func(member string) bool { return rankKeys[member] != "" }), err
}

func (x *index) entry(rankKey string, rank int64) board.Entry {
	return board.Entry{Rank: rank, Member: rankKey[prefixBytes:], Standing: x.standing(rankKey)}
}

// page ranks consecutive rank keys. skipped is how many rank keys come before them, and ahead how many of those have a
// better rank than the first.
func (x *index) page(rankKeys []string, skipped, ahead, total int64) (board.Page, error) {
	page := board.Page{
		Entries: make([]board.Entry, len(rankKeys)), Total: total, More: skipped+int64(len(rankKeys)) < total,
	}
	for i, rankKey := range rankKeys {
		if len(rankKey) <= prefixBytes {
			return board.Page{}, scriptErrors["damaged"]
		}
		if i > 0 && x.rankBound(rankKey) != x.rankBound(rankKeys[i-1]) {
			ahead = skipped + int64(i)
		}
		page.Entries[i] = x.entry(rankKey, ahead+1)
	}
	return page, nil
}
