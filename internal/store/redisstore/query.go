package redisstore

import (
	"context"
	"slices"
	"strconv"
)

// shardQuery is sent to every shard, each of which answers all of it atomically.
type shardQuery struct {
	// bounds are rank keys, or prefixes of them. For each, the rank keys that sort before it are counted.
	bounds []string
	// forward is how many rank keys are wanted from the first bound on, and backward how many from before it.
	forward, backward int
	// seenRankKeys has the rank keys that some members were just seen to have. If they have moved since, they are counted
	// at those rank keys, so that nobody is counted as ranking ahead of themselves.
	seenRankKeys map[string]string
}

// queryResult is one shard's result for a shardQuery, or all of them merged.
type queryResult struct {
	counts            []int64
	forward, backward []string // each begins with the rank key nearest to the bound
	total             int64
}

func (x *index) queryShards(ctx context.Context, q shardQuery) (queryResult, error) {
	parts := make([]queryResult, len(x.shards))
	err := x.eachShard(func(i int, _ *shard) (err error) {
		parts[i], err = x.queryShard(ctx, i, &q)
		return err
	})
	if err != nil {
		return queryResult{}, err
	}
	result := queryResult{counts: make([]int64, len(q.bounds))}
	var forward, backward [][]string
	for _, p := range parts {
		for i, count := range p.counts {
			result.counts[i] += count
		}
		result.total, forward, backward = result.total+p.total, append(forward, p.forward), append(backward, p.backward)
	}
	result.forward, result.backward = merge(forward, q.forward, false), merge(backward, q.backward, true)
	return result, nil
}

// merge returns the first n rank keys of some sorted lists. They are too few, one for each shard, to need a heap.
func merge(lists [][]string, n int, descending bool) (rankKeys []string) {
	for len(rankKeys) < n {
		first := -1
		for i, list := range lists {
			if len(list) > 0 && (first < 0 || (list[0] < lists[first][0]) != descending) {
				first = i
			}
		}
		if first < 0 {
			break
		}
		rankKeys, lists[first] = append(rankKeys, lists[first][0]), lists[first][1:]
	}
	return rankKeys
}

// read runs commands on a shard, and fails if that has fallen behind minPosition.
func (x *index) read(ctx context.Context, s *shard, c commands) (scriptReply, error) {
	minPosition := x.minPosition.Load()
	reply, err := s.run(ctx, "", c)
	if err == nil && reply.position < minPosition {
		err = errBehind
	}
	return reply, err
}

func (x *index) queryShard(ctx context.Context, number int, q *shardQuery) (result queryResult, _ error) {
	var (
		c       commands
		members []string
	)
	for member := range q.seenRankKeys {
		if x.shardOf(member) == number {
			members = append(members, member)
		}
	}
	for _, bound := range q.bounds {
		c.add("ZLEXCOUNT", orderKey, "-", "("+bound)
	}
	if c.addAll("HMGET", membersKey, members); q.forward > 0 { // with spare rank keys, in case adjust takes some out
		c.add("ZRANGEBYLEX", orderKey, "["+q.bounds[0], "+", "LIMIT", "0", strconv.Itoa(q.forward+len(members)))
		c.add("ZREVRANGEBYLEX", orderKey, "("+q.bounds[0], "-", "LIMIT", "0", strconv.Itoa(q.backward+len(members)))
	}
	reply, err := x.read(ctx, &x.shards[number], c)
	if err != nil {
		return result, err
	}
	for range q.bounds {
		result.counts = append(result.counts, reply.number())
	}
	prefixes := reply.allStrings(len(members))
	if result.total = reply.members; q.forward > 0 {
		result.forward, result.backward = reply.stringList(), reply.stringList()
	}
	for i, member := range members {
		if now := rankKeyOf(prefixes[i], member); now != q.seenRankKeys[member] {
			result.adjust(q, now, -1)
			result.adjust(q, q.seenRankKeys[member], 1)
		}
	}
	return result, nil
}

// adjust takes a rank key out of a shard's result (by is -1), or puts one in (by is 1).
func (result *queryResult) adjust(q *shardQuery, rankKey string, by int64) {
	if rankKey == "" {
		return
	}
	result.total += by
	for i, bound := range q.bounds {
		if rankKey < bound {
			result.counts[i] += by
		}
	}
	if by < 0 {
		is := func(other string) bool { return other == rankKey }
		result.forward, result.backward = slices.DeleteFunc(result.forward, is), slices.DeleteFunc(result.backward, is)
	} else if rankKey == q.bounds[0] { // in a query that asks for rank keys, seenRankKeys has only this one
		result.forward = slices.Insert(result.forward, 0, rankKey)
	}
}

// rankKeys returns the rank keys of those of the members who have a score.
func (x *index) rankKeys(ctx context.Context, members []string) (map[string]string, error) {
	parts := make([]shardMembers, len(x.shards))
	for _, member := range members {
		p := &parts[x.shardOf(member)]
		p.members = append(p.members, member)
	}
	err := x.eachShard(func(i int, s *shard) error {
		if len(parts[i].members) == 0 {
			return nil
		}
		var c commands
		c.addAll("HMGET", membersKey, parts[i].members)
		reply, err := x.read(ctx, s, c)
		if err == nil {
			parts[i].prefixes = reply.allStrings(len(parts[i].members))
		}
		return err
	})
	rankKeys := map[string]string{}
	for _, p := range parts {
		for i, prefix := range p.prefixes {
			if rankKey := rankKeyOf(prefix, p.members[i]); rankKey != "" {
				rankKeys[p.members[i]] = rankKey
			}
		}
	}
	return rankKeys, err
}
