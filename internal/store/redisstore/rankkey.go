package redisstore

import "shortlist/internal/board"

// A rank key is a member's place in the order, as bytes; see board.Scoring.AppendRankKey. Its prefix is the part before
// the name: the score and the time. A sorted set's own score is a double, which has no room for both. Keys are built in
// Go, since Lua's numbers are doubles too.
const (
	scoreBytes  = 8
	prefixBytes = board.RankKeyStart
)

// prefix returns the prefix of the rank key for a standing, or "" for a member without a score.
func (x *index) prefix(s board.Standing) string {
	if !s.Ranked {
		return ""
	}
	var prefix [prefixBytes]byte
	return string(x.scoring.AppendRankKey(prefix[:0], nil, s))
}

// standing decodes a rank key, or its prefix.
func (x *index) standing(rankKey string) board.Standing {
	if len(rankKey) < prefixBytes {
		return board.Standing{}
	}
	return x.scoring.StandingOf([]byte(rankKey[:prefixBytes]))
}

// rankKeyOf returns a member's rank key, or "" if there is no prefix.
func rankKeyOf(prefix, member string) string {
	if len(prefix) != prefixBytes {
		return ""
	}
	return prefix + member
}

// rankBound returns the bound that exactly the rank keys with a better rank than this one sort before.
func (x *index) rankBound(rankKey string) string {
	if x.scoring.Ties == board.Shared {
		return rankKey[:scoreBytes]
	}
	return rankKey
}
