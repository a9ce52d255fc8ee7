// Package hll estimates the number of distinct items in bounded space, with a HyperLogLog. While the items are few it
// keeps a list of their hashes instead (the sparse form), and later an array of registers (the dense form).
//
// Most sketches hold a handful of items, and are merged and stored about once for each item. So both forms are flat
// slices that are stored without any encoding.
//
// axiomhq/hyperloglog cannot read this stored format, and takes eight times as long to update a small sketch.
package hll

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	// With 2^15 registers the standard error is 0.57%.
	registerBits = 15
	registers    = 1 << registerBits
	// An EncodedHash keeps the first 26 bits of a hash, and a count of the zeros that follow.
	prefixBits = 26
	zeroBits   = 32 - prefixBits
	maxRank    = 64 - registerBits + 1
	hashBytes  = 4
	// maxSparseHashes is the length of the longest list that is smaller than the registers.
	maxSparseHashes = registers/hashBytes - 1
)

// EncodedHash is the part of an item's hash that a sketch needs.
type EncodedHash uint32

// EncodeHash takes a uniformly random hash of an item.
func EncodeHash(hash uint64) EncodedHash {
	zeros := bits.LeadingZeros64(hash<<prefixBits | 1<<(prefixBits-1))
	return EncodedHash(hash>>(64-prefixBits))<<zeroBits | EncodedHash(zeros)
}

// Sketch is one HyperLogLog. The zero Sketch is empty.
type Sketch struct {
	hashes []EncodedHash // sorted and distinct; nil once there are ranks
	ranks  []byte        // by register: the most leading zeros seen, plus one
}

// Merge adds the items of other.
func (s *Sketch) Merge(other Sketch) {
	if other.ranks == nil {
		s.Add(other.hashes)
		return
	}
	s.makeDense()
	for i, rank := range other.ranks {
		s.ranks[i] = max(s.ranks[i], rank)
	}
}

// Add adds items by their hashes, which it may reorder.
func (s *Sketch) Add(hashes []EncodedHash) {
	if s.ranks == nil {
		slices.Sort(hashes)
		if s.hashes = union(s.hashes, hashes); len(s.hashes) > maxSparseHashes {
			s.makeDense()
		}
		return
	}
	for _, h := range hashes {
		register, rank := h.register()
		s.ranks[register] = max(s.ranks[register], rank)
	}
}

// register returns the register of the dense form that a hash goes to, and its rank there.
func (h EncodedHash) register() (register EncodedHash, rank byte) {
	const spare = prefixBits - registerBits
	zeros := spare + int(h%(1<<zeroBits))
	if rest := uint32(h) << registerBits >> (32 - spare); rest != 0 {
		zeros = spare - bits.Len32(rest)
	}
	return h >> (32 - registerBits), byte(min(zeros+1, maxRank))
}

// Without returns what s has that other lacks, so that merging the result with other gives what merging s with it does.
// If both are sparse, that is exactly the items that only s has. Otherwise the result counts fewer, until those items
// are added to it again.
func (s Sketch) Without(other Sketch) Sketch {
	if s.ranks == nil {
		return Sketch{hashes: slices.DeleteFunc(slices.Clone(s.hashes), other.covers)}
	}
	other.makeDense()
	rest := Sketch{ranks: slices.Clone(s.ranks)}
	for i, rank := range other.ranks {
		if rank >= rest.ranks[i] {
			rest.ranks[i] = 0
		}
	}
	return rest
}

// covers reports whether adding a hash would leave s as it is.
func (s Sketch) covers(h EncodedHash) bool {
	if s.ranks == nil {
		_, found := slices.BinarySearch(s.hashes, h)
		return found
	}
	register, rank := h.register()
	return s.ranks[register] >= rank
}

func union(a, b []EncodedHash) []EncodedHash {
	both := make([]EncodedHash, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if a[0] < b[0] {
			both, a = append(both, a[0]), a[1:]
		} else {
			both, b = append(both, b[0]), b[1:]
		}
	}
	return slices.Compact(append(append(both, a...), b...))
}

// makeDense turns the list into registers, unless that has been done.
func (s *Sketch) makeDense() {
	if s.ranks == nil {
		hashes := s.hashes
		s.hashes, s.ranks = nil, make([]byte, registers)
		s.Add(hashes)
	}
}

// Count estimates the number of distinct items. The estimator is Otmar Ertl's (2017), which needs no correction for
// small counts.
func (s Sketch) Count() int64 {
	if s.ranks == nil {
		return int64(len(s.hashes))
	}
	var histogram [256]float64
	for _, rank := range s.ranks {
		histogram[rank]++
	}
	sum := 0.0
	for rank := maxRank; rank >= 1; rank-- {
		sum = (sum + histogram[rank]) / 2
	}
	sum += registers * sigma(histogram[0]/registers)
	return int64(math.Round(registers * registers / (2 * math.Ln2 * sum)))
}

// sigma is x + x² + 2x⁴ + 4x⁸ + …
func sigma(x float64) float64 {
	sum := x
	for weight, before := 1.0, -1.0; sum != before; weight *= 2 {
		x *= x
		before, sum = sum, sum+x*weight
	}
	return sum
}

// Size returns the length of the sketch's stored form.
func (s Sketch) Size() int { return len(s.ranks) + hashBytes*len(s.hashes) }

// Append appends the stored form. Its length tells whether it is sparse or dense.
func (s Sketch) Append(data []byte) []byte {
	for _, m := range s.hashes {
		data = binary.LittleEndian.AppendUint32(data, uint32(m))
	}
	return append(data, s.ranks...)
}

// Parse reads what Append wrote. The sketch shares no memory with data.
func Parse(data []byte) (s Sketch, ok bool) {
	if len(data) == registers {
		return Sketch{ranks: slices.Clone(data)}, true
	}
	s.hashes = make([]EncodedHash, len(data)/hashBytes)
	for i := range s.hashes {
		s.hashes[i] = EncodedHash(binary.LittleEndian.Uint32(data[i*hashBytes:]))
	}
	return s, len(data) < registers && len(data)%hashBytes == 0
}
