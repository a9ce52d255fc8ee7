package board

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
)

// members returns the members as of the position that has been read, in the order of compareMembers.
func (r *replay) members(ctx context.Context) Members {
	return func(each func([]byte, Standing) error) error {
		if err := r.sort(ctx, r.refs.Items, 56); err != nil {
			return err
		}
		m := merger{replay: r, rest: r.refs.Items, each: each}
		if err := readSnapshot(ctx, r.store, &r.history, m.take); err != nil {
			return err
		}
		return m.finish(ctx)
	}
}

// merger merges a replay's sorted ops with its snapshot.
type merger struct {
	*replay

	rest []uint64 // the refs of the ops that are yet to be applied
	each func([]byte, Standing) error
}

// take is called for each member of the snapshot. It emits the new members that sort first, and then this one.
func (m *merger) take(hash uint32, member []byte, s Standing) error {
	for len(m.rest) > 0 {
		next := uint32(m.rest[0] >> 32)
		if next > hash || next == hash && bytes.Compare(m.member(m.rest[0]), member) >= 0 {
			break
		}
		if err := m.emitNewMember(); err != nil {
			return err
		}
	}
	return m.emit(hash, member, s)
}

// finish emits the new members that sort after the snapshot's last.
func (m *merger) finish(ctx context.Context) error {
	for len(m.rest) > 0 {
		if err := cmp.Or(m.emitNewMember(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) emitNewMember() error {
	return m.emit(uint32(m.rest[0]>>32), m.member(m.rest[0]), Standing{})
}

// emit applies a member's ops, which are at the front of rest if there are any, and passes the member on.
func (m *merger) emit(hash uint32, member []byte, s Standing) error {
	for ; len(m.rest) > 0 && uint32(m.rest[0]>>32) == hash; m.rest = m.rest[1:] {
		if len(m.rest)%prefetchOps == 0 {
			m.prefetch()
		}
		op := m.op(m.rest[0])
		if !bytes.Equal(op.Member, member) {
			break
		}
		s = m.scoring.Apply(s, &op)
	}
	if m.pacer.Step(); !s.Ranked {
		return nil
	}
	return m.each(member, s)
}

const prefetchOps = 64

// prefetch touches the next ops, which are scattered in memory, so that their cache misses overlap.
func (m *merger) prefetch() {
	var touched byte
	for _, ref := range m.rest[:prefetchOps] {
		data := m.ops.Items[uint32(ref):]
		touched += data[0] + data[min(24, len(data)-1)]
	}
	runtime.KeepAlive(touched)
}

// sort puts the refs in the order of compareMembers, and one member's refs in the order of the ledger. It is a radix
// sort on the bytes of the hash, down to parts that are small enough to sort between two pauses.
func (r *replay) sort(ctx context.Context, refs []uint64, shift uint) error {
	const few = 2048
	if len(refs) <= few || shift < 32 {
		slices.Sort(refs)
		r.sortHashCollisions(refs)
		r.pacer.Yield()
		return ctx.Err()
	}
	var next, end [256]int
	for _, ref := range refs {
		end[byte(ref>>shift)]++
	}
	for b := 1; b < len(end); b++ {
		next[b] = end[b-1]
		end[b] += end[b-1]
	}
	start := 0
	for b := range end {
		for next[b] < end[b] {
			home := byte(refs[next[b]] >> shift)
			refs[next[b]], refs[next[home]] = refs[next[home]], refs[next[b]]
			next[home]++
			r.pacer.Step()
		}
		if err := r.sort(ctx, refs[start:end[b]], shift-8); err != nil {
			return err
		}
		start = end[b]
	}
	return nil
}

// sortHashCollisions sorts each run of refs with the same hash by the member's name.
func (r *replay) sortHashCollisions(refs []uint64) {
	for start, end := 0, 0; start < len(refs); start = end {
		for end < len(refs) && refs[end]>>32 == refs[start]>>32 {
			end++
		}
		if end-start > 1 {
			slices.SortFunc(refs[start:end], func(a, b uint64) int {
				return cmp.Or(bytes.Compare(r.member(a), r.member(b)), cmp.Compare(a, b))
			})
		}
	}
}
