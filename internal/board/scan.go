package board

import "context"

const (
	// partBytes is how many bytes of batches are expected to fall in one part of a scan.
	partBytes = 16 << 20
	// maxPartBytes bounds the ops that a scan holds at a time. Their refs take at most two thirds as much again.
	maxPartBytes = 32 << 20
	// hashCount is how many values memberHash has.
	hashCount = 1 << 32
)

// scanMembers calls each for the members that a period has now, and returns the history that it has read. It uses the
// ledger and no index.
func (s *Service) scanMembers(
	ctx context.Context, b *Board, p Period, each func([]byte, Standing) error,
) (h History, err error) {
	err = s.withScanLock(ctx, b.ID, func() error {
		if h, err = s.Histories.History(ctx, PeriodKey{b.ID, p}); err != nil {
			return err
		}
		return s.historyError(ctx, b, h, s.replayInParts(ctx, b, h)(each))
	})
	return h, err
}

// replayInParts returns a history's members as of its LastPosition. Its memory is bounded, however long the tail is.
func (s *Service) replayInParts(ctx context.Context, b *Board, h History) Members {
	return func(each func([]byte, Standing) error) error {
		r := s.newReplay(b, h)
		r.maxBytes = maxPartBytes
		defer r.free()
		sc := scan{
			merger: merger{replay: r, each: each}, width: 1 + hashCount/(1+h.TailBytes/partBytes),
			busyHashes: map[uint32]bool{}, busyMembers: map[string]Standing{},
		}
		return sc.run(ctx)
	}
}

// scan is a replay that cuts the range of memberHash into parts. Whenever the snapshot reaches a new part, it reads the
// tail again for that part's ops.
type scan struct {
	merger

	start, end int64 // the current part's first hash, and the one after its last
	width      int64 // of a part whose ops turn out to fit

	// A hash is busy if it has too many ops to hold. The standings of its members are held instead, and a last pass over
	// the tail applies the ops to them.
	busyHashes  map[uint32]bool
	busyMembers map[string]Standing
}

func (sc *scan) run(ctx context.Context) error {
	sc.only = func(hash uint32) bool {
		return sc.start <= int64(hash) && int64(hash) < sc.end && !sc.busyHashes[hash]
	}
	err := readSnapshot(ctx, sc.store, &sc.history, func(hash uint32, member []byte, s Standing) error {
		if err := sc.reach(ctx, hash); err != nil {
			return err
		}
		if sc.busyHashes[hash] {
			sc.busyMembers[string(member)] = s
			return nil
		}
		return sc.take(hash, member, s)
	})
	if err == nil {
		err = sc.reach(ctx, hashCount-1)
	}
	if err == nil {
		err = sc.finish(ctx)
	}
	if err != nil || len(sc.busyHashes) == 0 {
		return err
	}
	return sc.emitBusyMembers(ctx)
}

// reach finishes the parts before the one that has a hash, and loads that one.
func (sc *scan) reach(ctx context.Context, hash uint32) error {
	for sc.end <= int64(hash) {
		if err := sc.finish(ctx); err != nil {
			return err
		}
		sc.start, sc.end = sc.end, sc.end+sc.width
		if err := sc.loadPart(ctx); err != nil {
			return err
		}
	}
	return nil
}

// loadPart reads and sorts the current part's ops. For as long as they do not fit, it takes out a hash that has a
// quarter of those that were read, or else ends the part at their median.
func (sc *scan) loadPart(ctx context.Context) error {
	for {
		sc.free()
		if err := sc.read(ctx, sc.history.LastPosition); err != nil {
			return err
		}
		sc.rest = sc.refs.Items
		if err := sc.sort(ctx, sc.rest, 56); err != nil || sc.position >= sc.history.LastPosition {
			return err
		}
		if quartile, median := sc.rest[len(sc.rest)/4]>>32, sc.rest[len(sc.rest)/2]>>32; quartile == median {
			sc.busyHashes[uint32(median)] = true
		} else {
			sc.end = int64(median)
		}
	}
}

func (sc *scan) emitBusyMembers(ctx context.Context) error {
	err := sc.readTail(ctx, sc.history.LastPosition, func(ops []Op) bool {
		for i := range ops {
			if op := &ops[i]; sc.busyHashes[memberHash(op.Member)] {
				sc.busyMembers[string(op.Member)] = sc.scoring.Apply(sc.busyMembers[string(op.Member)], op)
			}
		}
		return true
	})
	for member, s := range sc.busyMembers {
		if err == nil && s.Ranked {
			err = sc.each([]byte(member), s)
		}
	}
	return err
}
