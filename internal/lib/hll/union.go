package hll

// Union merges many small sketches. Sketch.Merge copies its whole list for each, whereas a Union collects their hashes,
// and sorts them together. The zero Union is empty.
type Union struct {
	merged  Sketch
	pending []EncodedHash
}

// Merge adds the items of s.
func (u *Union) Merge(s Sketch) {
	if s.ranks != nil || u.merged.ranks != nil {
		u.merged.Merge(s)
		return
	}
	if u.pending = append(u.pending, s.hashes...); len(u.pending) > maxSparseHashes {
		u.flush()
	}
}

// Sketch returns the items so far. It shares memory with u.
func (u *Union) Sketch() Sketch {
	u.flush()
	return u.merged
}

func (u *Union) flush() {
	if len(u.pending) > 0 {
		u.merged.Add(u.pending)
		u.pending = nil
	}
}

// Size returns about how many bytes u holds.
func (u *Union) Size() int { return u.merged.Size() + hashBytes*len(u.pending) }
