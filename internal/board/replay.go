package board

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/offheap"
	"shortlist/internal/lib/pace"
)

// maxTailBytes bounds the memory for the ops of one replay. It holds about 45 million.
const maxTailBytes = 1 << 30

// memberHash orders the members of a snapshot, with the name to break ties. Ops can be sorted by it without reading
// their names.
func memberHash(member []byte) uint32 { return uint32(xxhash.Sum64(member)) }

func compareMembers(aHash uint32, a []byte, bHash uint32, b []byte) int {
	if aHash != bHash {
		return cmp.Compare(aHash, bHash)
	}
	return bytes.Compare(a, b)
}

// replay computes a period's members from the ledger alone. It reads the batches after the snapshot (the tail), sorts
// their ops by member, and merges them with the snapshot as that is read. Loading an index, verifying one, exporting
// and compacting all use it.
type replay struct {
	store   HistoryStore
	scoring Scoring
	history History
	pacer   pace.Pacer
	// maxBytes bounds the size of ops. The default is maxTailBytes.
	maxBytes int
	// only may be nil. Otherwise a member's ops are kept only if it returns true for their memberHash.
	only func(hash uint32) bool

	position  int64 // of the last batch that has been read
	bytesRead int64 // the StoredSize of those batches
	// ops holds the ops end to end. Each is a member, a flag for a removal, and for a score event a time and a value.
	ops offheap.Array[byte]
	// refs has a number for each op: its memberHash in the high 32 bits, and its offset in ops in the low 32.
	refs offheap.Array[uint64]
}

// newReplay returns a replay that someone is waiting for.
func (s *Service) newReplay(b *Board, h History) *replay {
	return &replay{store: s.Histories, scoring: b.Scoring, history: h, pacer: pace.Pacer{TimeSlice: pace.LongTimeSlice}}
}

// read loads the batches up to the position last, or as many as fit in maxBytes.
func (r *replay) read(ctx context.Context, last int64) error {
	return r.readTail(ctx, last, func(ops []Op) bool {
		r.add(ops)
		return len(r.ops.Items) < cmp.Or(r.maxBytes, maxTailBytes)
	})
}

// readTail calls each with the ops of every batch after the snapshot, up to the position last or until it returns
// false.
func (r *replay) readTail(ctx context.Context, last int64, each func([]Op) (more bool)) (err error) {
	var ops []Op
	span, more := ledger.Span{After: r.history.Snapshot.Position, Last: last}, true
	r.position, err = ledger.Read(ctx, r.store, r.history.Stream(), span, func(batch ledger.Batch) (bool, error) {
		if ops, err = readBatch(ops[:0], batch.Data); err != nil {
			return false, err
		}
		more = each(ops)
		r.bytesRead += StoredSize(batch.Data)
		r.pacer.Yield()
		return more, nil
	})
	if err == nil && r.position < last && more {
		err = ledger.BatchError(r.history.Stream(), r.position+1, ledger.ErrMissing)
	}
	return err
}

// check reads the snapshot and the tail, and keeps nothing. It fails if they are damaged.
func (r *replay) check(ctx context.Context) error {
	if err := r.readTail(ctx, r.history.LastPosition, func([]Op) bool { return true }); err != nil {
		return err
	}
	return readSnapshot(ctx, r.store, &r.history, func(uint32, []byte, Standing) error {
		r.pacer.Step()
		return nil
	})
}

func (r *replay) free() {
	r.ops.Free()
	r.refs.Free()
}

func (r *replay) add(ops []Op) {
	r.refs.Reserve(len(ops))
	for i := range ops {
		op := &ops[i]
		hash := memberHash(op.Member)
		if r.only != nil && !r.only(hash) {
			continue
		}
		r.refs.Items = append(r.refs.Items, uint64(hash)<<32|uint64(len(r.ops.Items)))
		r.ops.Reserve(2 + len(op.Member) + 8 + binary.MaxVarintLen64)
		data := append(append(r.ops.Items, byte(len(op.Member))), op.Member...)
		if op.Remove {
			data = append(data, 1)
		} else {
			data = binary.AppendVarint(binary.LittleEndian.AppendUint64(append(data, 0), uint64(op.At)), op.Value)
		}
		r.ops.Items = data
	}
}

func (r *replay) member(ref uint64) []byte {
	data := r.ops.Items[uint32(ref):]
	return data[1:][:data[0]]
}

func (r *replay) op(ref uint64) Op {
	op := Op{Member: r.member(ref)}
	data := r.ops.Items[int(uint32(ref))+1+len(op.Member):]
	if op.Remove = data[0] == 1; !op.Remove {
		op.At = int64(binary.LittleEndian.Uint64(data[1:]))
		op.Value, _ = binary.Varint(data[9:])
	}
	return op
}

// isDamage reports whether err means that data in the ledger is damaged or missing.
func isDamage(err error) bool {
	return errors.Is(err, ledger.ErrDamaged) || errors.Is(err, ledger.ErrMissing)
}
