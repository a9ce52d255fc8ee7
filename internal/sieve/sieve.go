// Package sieve tells quickly, and in little room, that some texts do not hold a word.
package sieve

import (
	"encoding/binary"
	"math/bits"
)

const (
	// gram is the length in bytes of the longest pieces that a sieve knows.
	gram = 4
	// MaxBytes bounds a sieve. One that would need more rules out less.
	MaxBytes = 64 << 10
	// A sieve is halved while that leaves at most this share of its bits set. A piece
	// has three, so at most one in eight that are absent seems to be there.
	maxFill = 0.5
)

// Sieve is a Bloom filter of every piece of one to four bytes in some texts, whatever
// the case of their ASCII letters. Its length is a power of two. It is stored, so the
// hash must never change.
type Sieve []byte

// places returns the bits of a piece, given its bytes and their number.
func places(piece uint32, length int) [3]uint32 {
	h := (uint64(piece) | uint64(length)<<32) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return [3]uint32{uint32(h >> 45), uint32(h >> 26), uint32(h >> 7)}
}

func push(window uint32, c byte) uint32 {
	if 'A' <= c && c <= 'Z' {
		c += 'a' - 'A'
	}
	return window<<8 | uint32(c)
}

// MayHold reports false only if no text of the sieve holds the word.
func (s Sieve) MayHold(word string) bool {
	var window uint32
	length := min(len(word), gram)
	for i := range len(word) {
		if window = push(window, word[i]); i+1 < length {
			continue
		}
		for _, bit := range places(window, length) {
			if len(s) > 0 && s[int(bit/8)&(len(s)-1)]&(1<<(bit%8)) == 0 {
				return false
			}
		}
	}
	return true
}

// Builder makes sieves. Its zero value is ready.
type Builder struct{ bits [MaxBytes]byte }

// Add puts a text in the next sieve.
func (b *Builder) Add(text []byte) {
	var window uint32
	for i, c := range text {
		window = push(window, c)
		for length := min(i+1, gram); length > 0; length-- {
			for _, bit := range places(window&(1<<(8*length)-1), length) {
				b.bits[bit/8%MaxBytes] |= 1 << (bit % 8)
			}
		}
	}
}

// Take returns the sieve of the texts added since the last one.
func (b *Builder) Take() Sieve {
	const word = 8
	s := b.bits[:]
	for len(s) > word {
		low, high, set := s[:len(s)/2], s[len(s)/2:], 0
		merged := func(i int) uint64 { return binary.LittleEndian.Uint64(low[i:]) | binary.LittleEndian.Uint64(high[i:]) }
		for i := 0; i < len(low); i += word {
			set += bits.OnesCount64(merged(i))
		}
		if float64(set) > maxFill*float64(8*len(low)) {
			break
		}
		for i := 0; i < len(low); i += word {
			binary.LittleEndian.PutUint64(low[i:], merged(i))
		}
		s = low
	}
	defer clear(b.bits[:])
	return append(Sieve(nil), s...)
}
