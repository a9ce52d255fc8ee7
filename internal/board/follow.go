package board

import (
	"errors"
	"sync"
	"time"

	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

const (
	// minStepInterval is the shortest time between the starts of two steps. The events that arrive meanwhile are applied
	// together, so that a member with many of them moves only once.
	minStepInterval = 5 * time.Millisecond
	// opsPerApply is how many ops are gathered for one Index.Apply. A batch is never split, so there may be more.
	opsPerApply = 2000
	// topSize is how many of the top entries a view caches after every change.
	topSize = 100
	// maxLoadBackoff bounds the pause after a failed load.
	maxLoadBackoff = time.Minute
)

var opBuffers = sync.Pool{New: func() any { return new([]Op) }}

// follow is a view's goroutine. It calls step until no more steps are requested.
func (v *view) follow() {
	for {
		v.mu.Lock()
		v.running, v.wanted = v.wanted && v.ctx.Err() == nil, false
		running, covered := v.running, v.backlog
		v.mu.Unlock()
		if !running {
			return
		}
		start := time.Now()
		v.step()
		v.mu.Lock()
		v.backlog -= covered
		v.mu.Unlock()
		v.backlogSlots.Release(covered)
		time.Sleep(minStepInterval - time.Since(start))
	}
}

// step applies the ledger's new batches to the index, which it loads first if necessary.
func (v *view) step() {
	v.stepping.Lock()
	defer v.stepping.Unlock()
	old := v.state.Load()
	if v.ctx.Err() != nil || time.Now().Before(old.retryAt) {
		return
	}
	next := *old
	next.asOf = time.Now()
	h, err := v.service.Histories.History(v.service.ctx, v.key)
	switch {
	case err != nil:
	case h.LastPosition < next.position: // the board has been deleted, or the period dropped
		v.service.views.forget(v)
		v.end()
		v.discard(old.index)
		return
	case next.index == nil:
		if next.index, err = v.load(h); err != nil {
			next.retryAt = time.Now().Add(min(4*time.Since(next.asOf), maxLoadBackoff))
		}
	}
	if err == nil {
		err = v.advance(&next, h.LastPosition)
	}
	if err == nil && (next.position != old.position || old.index == nil || old.err != nil) {
		index := next.index
		if next.top, err = index.Page(v.ctx, nil, topSize); next.top.More {
			next.largeTop = sync.OnceValues(func() (Page, error) { return index.Page(v.service.ctx, nil, MaxPage) })
		}
	}
	next.err = err
	v.finishStep(old, next)
}

// finishStep publishes the result of a step. If the index has to be loaded again, it discards that instead.
func (v *view) finishStep(old *viewState, next viewState) {
	s, reload := v.service, errors.Is(next.err, ErrIndexReplaced)
	switch {
	case errors.Is(next.err, ErrIndexDamaged):
		s.mismatches.Add(1)
		s.Log.Error("a board's index is damaged, and is being made again",
			"board", v.board.Name, "period", v.board.name(v.key.Period))
		reload = true
	case errors.Is(next.err, ledger.ErrMissing) && next.index != nil && v.compactedPast(next.position):
		reload = true
	case isDamage(next.err) && isDamage(old.err):
		next.err = old.err // which has been logged
	case isDamage(next.err):
		next.err = s.reportDamage(v.board, v.key.Period, next.err)
	}
	if !reload {
		v.publish(next)
		return
	}
	v.discard(next.index)
	v.wake()
}

// compactedPast reports whether the batches after a position have been compacted or dropped.
func (v *view) compactedPast(position int64) bool {
	h, err := v.service.Histories.History(v.service.ctx, v.key)
	return err == nil && (h.Snapshot.Position > position || h.LastPosition == 0)
}

// load opens the period's index, which may mean building it from the ledger.
func (v *view) load(h History) (Index, error) {
	s := v.service
	r := s.newReplay(v.board, h)
	defer r.free()
	last := func() (_ int64, err error) {
		h, err = s.Histories.History(s.ctx, v.key)
		return h.LastPosition, err
	}
	load := func() (int64, Members, int64, error) {
		r.history = h
		err := r.read(s.ctx, h.LastPosition)
		return r.position, func(each func([]byte, Standing) error) error {
			defer r.free() // before the index needs its memory
			return r.members(v.ctx)(each)
		}, h.estimateMembers(), err
	}
	index, err := s.Indexes.open(v.ctx, IndexSpec{v.key, v.board.Name, v.board.Scoring, last, load})
	if errors.Is(err, ledger.ErrMissing) && v.compactedPast(h.Snapshot.Position) {
		return nil, ErrIndexReplaced // a new snapshot has replaced the batches, so another try will work
	}
	if err == nil {
		v.damage.Store(nil)
	}
	return index, err
}

// advance brings the index up to the position last.
func (v *view) advance(state *viewState, last int64) error {
	err := state.index.Follow(v.ctx, last, func(from int64) error {
		state.position = from
		return v.catchUp(state, last)
	})
	if err == nil {
		state.position = last
	}
	return err
}

// catchUp applies the batches up to the position last, about opsPerApply ops at a time.
func (v *view) catchUp(state *viewState, last int64) error {
	buffer := opBuffers.Get().(*[]Op)
	defer opBuffers.Put(buffer)
	var (
		pacer  = pace.Pacer{TimeSlice: pace.LongTimeSlice}
		ops    = (*buffer)[:0]
		stream = v.key.Stream()
		span   = ledger.Span{After: state.position, Last: last}
	)
	_, err := ledger.Read(v.service.ctx, v.service.Histories, stream, span, func(batch ledger.Batch) (_ bool, err error) {
		earlier := len(ops)
		ops, err = readBatch(ops, batch.Data)
		for i := earlier; i < len(ops); i++ {
			ops[i].Batch = batch.Position
		}
		if err != nil || len(ops) < opsPerApply && batch.Position < last {
			return true, err
		}
		if err := state.index.Apply(v.ctx, ops, ledger.Span{After: state.position, Last: batch.Position}); err != nil {
			return false, err
		}
		v.service.applied.Add(uint64(len(ops)))
		state.position, ops, *buffer = batch.Position, ops[:0], ops
		pacer.Yield()
		return true, v.ctx.Err()
	})
	if err == nil && state.position < last {
		err = ledger.BatchError(stream, last, ledger.ErrMissing)
	}
	return err
}
