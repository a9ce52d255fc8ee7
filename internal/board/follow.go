package board

import (
	"errors"
	"sync"
	"time"

	"shortlist/internal/ledger"
	"shortlist/internal/pace"
)

const (
	// window is the least time from one step to the next. The events that arrive
	// within it are merged by member.
	window = 5 * time.Millisecond
	// windowOps ends a window early, at the end of a batch.
	windowOps = 2000
	// topSize is how much of the top is kept ready after every change.
	topSize = 100
)

var opBuffers = sync.Pool{New: func() any { return new([]Op) }}

// follow takes steps for as long as they are wanted.
func (v *view) follow() {
	for {
		v.mu.Lock()
		v.running, v.wanted = v.wanted && v.life.Err() == nil, false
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
		v.room.Release(covered)
		time.Sleep(window - time.Since(start))
	}
}

// step brings the index level with the ledger, and loads it first if need be.
func (v *view) step() {
	v.stepping.Lock()
	defer v.stepping.Unlock()
	old := v.state.Load()
	if v.life.Err() != nil || time.Now().Before(old.retryAt) {
		return
	}
	next := *old
	next.asOf = time.Now()
	h, err := v.service.Histories.History(v.service.life, v.key)
	switch {
	case err != nil:
	case h.Head < next.position: // its board has been deleted, or it has been dropped
		v.service.views.forget(v)
		v.end()
		v.unload()
		return
	case next.index == nil:
		if err = v.load(&next, h); err != nil {
			next.retryAt = time.Now().Add(4 * time.Since(next.asOf))
		}
	default:
		err = v.advance(&next, h.Head)
	}
	if err == nil && (next.position != old.position || old.index == nil || old.err != nil) {
		index := next.index
		if next.top, err = index.Page(v.life, nil, topSize); next.top.More {
			next.wideTop = sync.OnceValues(func() (Page, error) { return index.Page(v.service.life, nil, MaxPage) })
		}
	}
	next.err = err
	v.conclude(old, next)
}

// conclude publishes a step's outcome, unless the cure for it is to load again.
func (v *view) conclude(old *viewState, next viewState) {
	s, reload := v.service, false
	switch {
	case errors.Is(next.err, ErrIndexDamaged):
		s.mismatches.Add(1)
		s.Log.Error("a board's index is damaged, and is being made again", "board", v.board.Name, "period", v.board.name(v.key.Period))
		reload = true
	case errors.Is(next.err, ledger.ErrMissing) && v.outrun(next.position):
		reload = true
	case isDamage(next.err) && isDamage(old.err):
		next.err = old.err // which has been logged
	case isDamage(next.err):
		next.err = s.damage(v.board, v.key.Period, next.err)
	}
	if !reload {
		v.publish(next)
		return
	}
	v.unload()
	v.wake()
}

// outrun reports whether what comes after a position has been folded and dropped.
func (v *view) outrun(position int64) bool {
	h, err := v.service.Histories.History(v.service.life, v.key)
	return err == nil && (h.Snapshot.Position > position || h.Head == 0)
}

func (v *view) load(state *viewState, h History) error {
	s := v.service
	f := fold{store: s.Histories, scoring: v.board.Scoring, history: h, pacer: pace.Pacer{Stint: pace.Urgent}}
	defer f.free()
	state.position = h.Snapshot.Position
	if err := f.read(s.life, h.Head); err != nil {
		return err
	}
	members := f.members(v.life)
	index, err := s.Build(v.life, v.board.Scoring, f.position, func(each func([]byte, Standing) error) error {
		defer f.free() // before the index needs its memory
		return members(each)
	})
	if err != nil {
		return err
	}
	state.index, state.position = index, f.position
	v.damage.Store(nil)
	if err = v.advance(state, h.Head); err != nil {
		index.Close()
		state.index = nil
	}
	return err
}

// advance applies the batches up to head, a window at a time.
func (v *view) advance(state *viewState, head int64) error {
	buffer := opBuffers.Get().(*[]Op)
	defer opBuffers.Put(buffer)
	var (
		pacer  = pace.Pacer{Stint: pace.Urgent}
		ops    = (*buffer)[:0]
		stream = v.key.Stream()
	)
	_, err := ledger.Read(v.service.life, v.service.Histories, stream, ledger.Span{After: state.position, Last: head}, func(batch ledger.Batch) (_ bool, err error) {
		if ops, err = readBatch(ops, batch.Data); err != nil || len(ops) < windowOps && batch.Position < head {
			return true, err
		}
		if err := state.index.Apply(v.life, ops, batch.Position); err != nil {
			return false, err
		}
		v.service.applied.Add(uint64(len(ops)))
		state.position, ops, *buffer = batch.Position, ops[:0], ops
		pacer.Yield()
		return true, v.life.Err()
	})
	if err == nil && state.position < head {
		err = ledger.Blame(stream, head, ledger.ErrMissing)
	}
	return err
}
