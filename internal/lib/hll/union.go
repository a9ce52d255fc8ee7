package hll

import "encoding/binary"

// Union merges many small sketches. Sketch.Merge copies its whole list for each, whereas a Union collects their hashes,
// and sorts them together. The zero Union is empty.
type Union struct {
	merged  Sketch
	pending []EncodedHash
}

// Merge adds the items of s.
func (u *Union) Merge(s Sketch) {
	if s.ranks != nil || u.merged.ranks != nil || len(u.merged.hashes) == 0 { // the first needs no sorting
		u.merged.Merge(s)
		return
	}
	if u.pending = append(u.pending, s.hashes...); len(u.pending) > maxSparseHashes {
		u.flush()
	}
}

// MergeStored is Merge for what Sketch.Append wrote. It reports whether that is valid.
func (u *Union) MergeStored(data []byte) bool {
	var few [32]EncodedHash // spares most sketches an allocation
	if len(data) > len(few)*hashBytes || len(data)%hashBytes != 0 {
		s, ok := Parse(data)
		u.Merge(s)
		return ok
	}
	for i := range len(data) / hashBytes {
		few[i] = EncodedHash(binary.LittleEndian.Uint32(data[i*hashBytes:]))
	}
	u.Merge(Sketch{hashes: few[:len(data)/hashBytes]})
	return true
}

// Sketch returns the items so far. It shares memory with u.
func (u *Union) Sketch() Sketch {
	u.flush()
	return u.merged
}

func (u *Union) flush() {
	if len(u.pending) > 0 {
		u.merged.Add(radixSort(u.pending))
		u.pending = nil
	}
}

// radixSort sorts hashes in place, a byte at a time. For thousands of them it is many times faster than slices.Sort.
func radixSort(hashes []EncodedHash) []EncodedHash {
	spare := make([]EncodedHash, len(hashes))
	for shift := 0; shift < 32; shift += 8 {
		var next [257]int // where the next hash with each byte goes
		for _, h := range hashes {
			next[int(byte(h>>shift))+1]++
		}
		for i := range 256 {
			next[i+1] += next[i]
		}
		for _, h := range hashes {
			spare[next[byte(h>>shift)]] = h
			next[byte(h>>shift)]++
		}
		hashes, spare = spare, hashes
	}
	return hashes
}

// Size returns about how many bytes u holds.
func (u *Union) Size() int { return u.merged.Size() + hashBytes*len(u.pending) }
