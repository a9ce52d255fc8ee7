package redisstore

import (
	"encoding/binary"

	"shortlist/internal/board"
)

// A rank key is a member's place in the order as bytes: the lead of the score and the time
// that it was reached, each big-endian with its sign flipped, and then the name. A sorted
// set's own score is a double, which has no room for both. Keys are made here, since Lua's
// numbers are doubles too.
const (
	leadBytes  = 8
	startBytes = 16 // of a key, before the name
	signBit    = 1 << 63
)

// start returns the start of the key of a standing, or nothing for none.
func (x *index) start(s board.Standing) string {
	if !s.Ranked {
		return ""
	}
	var start [startBytes]byte
	binary.BigEndian.PutUint64(start[:], uint64(x.scoring.Lead(s.Score))^signBit)
	binary.BigEndian.PutUint64(start[leadBytes:], uint64(s.ReachedAt)^signBit)
	return string(start[:])
}

// standing reads a key, or the start of one.
func (x *index) standing(key string) board.Standing {
	if len(key) < startBytes {
		return board.Standing{}
	}
	number := func(part string) int64 { return int64(binary.BigEndian.Uint64([]byte(part[:leadBytes])) ^ signBit) }
	return board.Standing{Score: x.scoring.Lead(number(key)), ReachedAt: number(key[leadBytes:]), Ranked: true}
}

// keyOf returns a member's key, given its start, or nothing without one.
func keyOf(start, member string) string {
	if len(start) != startBytes {
		return ""
	}
	return start + member
}

// rankedBy returns what the keys that are ranked ahead of one come before.
func (x *index) rankedBy(key string) string {
	if x.scoring.Ties == board.Shared {
		return key[:leadBytes]
	}
	return key
}
