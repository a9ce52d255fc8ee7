package redisstore

import (
	"context"
	"slices"
	"time"

	"shortlist/internal/board"
)

const (
	verifyChunk = 500
	// frozenTTL is how long the shards stay frozen if the node that verifies them dies.
	frozenTTL = 10 * time.Minute
	// frozenMarker starts every value in frozenKey, so that none is empty. It is also stored under the empty name, which
	// no member has, so that the key exists.
	frozenMarker = "-"
)

// Verify implements board.Index. While the shards are frozen, any node that moves a member records their earlier
// prefix.
func (x *index) Verify(
	ctx context.Context, expected func(position int64) board.Members,
) (v board.VerifyResult, _ error) {
	unlock, err := x.lock(ctx, "verifying", followPollInterval/2)
	if err != nil {
		return v, err
	}
	defer unlock()
	var thaw commands
	thaw.add("UNLINK", frozenKey)
	defer x.positions(context.WithoutCancel(ctx), thaw) //nolint:errcheck // If this fails, the frozen keys expire.
	position, unmatched, err := x.freeze(ctx, thaw)
	if err != nil {
		return v, err
	}
	mismatches := make([]int64, len(x.shards))
	err = x.inChunks(expected(position), verifyChunk, func(parts []shardMembers) error {
		for _, p := range parts {
			v.Checked += int64(len(p.members))
		}
		return x.eachShard(func(i int, s *shard) error {
			present, wrong, err := compare(ctx, s, position, parts[i])
			unmatched[i], mismatches[i] = unmatched[i]-present, mismatches[i]+wrong
			return err
		})
	})
	for i := range x.shards {
		v.Mismatches += mismatches[i] + max(unmatched[i], -unmatched[i])
	}
	return v, err
}

// freeze freezes the shards while it holds the lock for writing, when all are at one position. It returns that
// position, and how many members each shard has.
func (x *index) freeze(ctx context.Context, c commands) (position int64, members []int64, _ error) {
	unlock, err := x.lock(ctx, "writing", followPollInterval/2)
	if err != nil {
		return 0, nil, err
	}
	defer unlock()
	c = slices.Clone(c)
	c.add("HSET", frozenKey, "", frozenMarker)
	c.add("EXPIRE", frozenKey, seconds(frozenTTL))
	positions, members := make([]int64, len(x.shards)), make([]int64, len(x.shards))
	err = x.eachShard(func(i int, s *shard) error {
		reply, err := x.read(ctx, s, c)
		positions[i], members[i] = reply.position, reply.members
		return err
	})
	if err == nil && slices.Min(positions) != slices.Max(positions) {
		err = errMoved
	}
	return positions[0], members, err
}

// frozenEntries returns the fields and values to add to frozenKey before some members move.
func frozenEntries(ctx context.Context, s *shard, version string, p shardMembers) (pairs []string, _ error) {
	var c commands
	c.addAll("HMGET", frozenKey, p.members)
	reply, err := s.run(ctx, version, c)
	if err != nil {
		return nil, err
	}
	for i, earlier := range reply.allStrings(len(p.members)) {
		if earlier == "" {
			pairs = append(pairs, p.members[i], frozenMarker+p.prefixes[i])
		}
	}
	return pairs, nil
}

// compare returns how many of the given members a shard had when it was frozen, and how many it had wrong or lacked.
func compare(ctx context.Context, s *shard, position int64, want shardMembers) (present, wrong int64, _ error) {
	var c commands
	rankKeys := make([]string, len(want.members))
	for i, member := range want.members {
		rankKeys[i] = want.prefixes[i] + member
	}
	c.addAll("HMGET", frozenKey, want.members)
	c.addAll("HMGET", membersKey, want.members)
	c.addAll("ZMSCORE", orderKey, rankKeys)
	c.add("EXPIRE", frozenKey, seconds(frozenTTL))
	reply, err := s.run(ctx, "", c)
	if err == nil && (!reply.frozen || reply.position < position) {
		err = errBehind
	}
	if err != nil {
		return 0, 0, err
	}
	n := len(want.members)
	earlier, prefixes, scores := reply.allStrings(n), reply.allStrings(n), reply.allStrings(n)
	for i, prefix := range prefixes {
		if earlier[i] != "" {
			prefix = earlier[i][len(frozenMarker):]
		}
		if prefix != "" {
			present++
		}
		if prefix != want.prefixes[i] || earlier[i] == "" && scores[i] != "0" {
			wrong++
		}
	}
	return present, wrong, nil
}
