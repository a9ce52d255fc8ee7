package link

import (
	"encoding/binary"
	"unsafe"

	"github.com/VictoriaMetrics/fastcache"
)

// MinCacheBytes is the least that the cache can be given.
const MinCacheBytes = 32 << 20

// Scratch is memory that one visit at a time borrows, so as to allocate none.
type Scratch struct{ key, value []byte }

// cache keeps targets as bytes outside the Go heap, and drops the oldest first.
// As objects they took three times the memory, and the collector's passes over
// them were the slowest hundredth of all redirects.
type cache struct{ entries *fastcache.Cache }

// An entry is four numbers of eight bytes, the status, the flags and the location.
const (
	statusAt   = 32
	flagsAt    = statusAt + 2
	locationAt = flagsAt + 1

	forwardsQuery = 1 << 0
	isDisabled    = 1 << 1
)

func appendKey(key []byte, domain, code string) []byte {
	return append(append(append(key, domain...), '/'), code...)
}

// get returns a target whose Location lies in s.
func (c cache) get(domain, code string, s *Scratch) (Target, bool) {
	s.key = appendKey(s.key[:0], domain, code)
	if s.value = c.entries.Get(s.value[:0], s.key); len(s.value) <= locationAt {
		return Target{}, false
	}
	entry := s.value
	number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(entry[8*i:])) }
	return Target{
		ID: number(0), Owner: number(1), starts: number(2), expires: number(3),
		Status:       int(binary.LittleEndian.Uint16(entry[statusAt:])),
		ForwardQuery: entry[flagsAt]&forwardsQuery != 0, disabled: entry[flagsAt]&isDisabled != 0,
		Location: unsafe.String(&entry[locationAt], len(entry)-locationAt),
	}, true
}

// set keeps a target, unless it takes more than 64 KiB.
func (c cache) set(domain, code string, t *Target) {
	entry := make([]byte, 0, locationAt+len(t.Location))
	for _, number := range [...]int64{t.ID, t.Owner, t.starts, t.expires} {
		entry = binary.LittleEndian.AppendUint64(entry, uint64(number))
	}
	var flags byte
	if t.ForwardQuery {
		flags |= forwardsQuery
	}
	if t.disabled {
		flags |= isDisabled
	}
	entry = append(binary.LittleEndian.AppendUint16(entry, uint16(t.Status)), flags)
	c.entries.Set(appendKey(nil, domain, code), append(entry, t.Location...))
}

func (c cache) drop(domain, code string) { c.entries.Del(appendKey(nil, domain, code)) }
