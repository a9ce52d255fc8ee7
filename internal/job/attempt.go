package job

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
)

const (
	// heartbeatInterval is also how fresh a job's progress is, and how soon a cancelled job stops.
	heartbeatInterval = time.Second
	// MaxFailures is how many attempts in a row may fail without reaching a checkpoint.
	MaxFailures = 20
	// maxDoublings bounds the backoff, since later jobs of a serial kind wait for it too.
	maxDoublings = 5
	// These take their place for Spec.LongRetry. The longest backoff is then about four minutes.
	maxLongFailures  = 350
	maxLongDoublings = 8
)

// start claims a queued job, and runs it in the background. It returns unit.ErrConflict if another node was quicker.
func (r *Runner) start(ctx context.Context, h handler, j *Job) error {
	if err := r.change(ctx, j, Transition{State: Running, Failures: j.Failures, Error: j.Error}); err != nil {
		return err
	}
	r.mu.Lock()
	r.running[j.ID] = j
	r.mu.Unlock()
	r.attempts.Go(func() {
		// If the outcome cannot be stored, the job's heartbeat stops, and it is rescued like that of a dead node.
		if err := r.attempt(ctx, h, j.ID, j.Version); err != nil && !isLost(err) && ctx.Err() == nil {
			r.Log.Warn("a job's outcome could not be stored, and it will run again", "job", j.ID, "error", err)
		}
		r.mu.Lock()
		delete(r.running, j.ID)
		r.mu.Unlock()
		r.wakeUp()
	})
	return nil
}

func isLost(err error) bool { return errors.Is(err, ErrLost) || unit.IsConflict(err) }

// attempt runs a job that this node has claimed, and stores the outcome.
func (r *Runner) attempt(ctx context.Context, h handler, id, version int64) error {
	storing := context.WithoutCancel(ctx)
	j, err := r.reload(storing, id, version)
	if err != nil {
		return err
	}
	a := &Attempt{job: j, store: r.Store}
	result, failure := a.run(ctx, h)
	switch {
	case failure == nil:
		return r.change(storing, &j, Transition{State: Done}, a.Checkpoint(a.total.Load(), result, nil))
	case ctx.Err() != nil: // this node is stopping, which is no failure of the job
		return r.change(storing, &j, Transition{State: Queued, Failures: j.Failures, RunAt: time.Now()})
	}
	// A checkpoint may have reset the job's count of failures.
	if j, err = r.reload(storing, id, version); err != nil {
		return err
	}
	retryable := fault.Is(failure, fault.Unavailable) || fault.Is(failure, fault.Internal)
	return r.fail(storing, &j, failure, retryable && !h.NoRetry)
}

func (r *Runner) reload(ctx context.Context, id, version int64) (Job, error) {
	j, err := r.Store.Job(ctx, id)
	if err == nil && j.Version != version {
		err = ErrLost
	}
	return j, err
}

// run calls the job's function, and stores heartbeats meanwhile. It ends the function's context if the job is lost.
func (a *Attempt) run(ctx context.Context, h handler) (result any, err error) {
	ctx, stop := context.WithCancel(ctx)
	var heartbeats sync.WaitGroup
	defer heartbeats.Wait()
	defer stop()
	heartbeats.Go(func() {
		for pace.Wait(ctx, heartbeatInterval) {
			if isLost(a.store.Commit(ctx, a.progress())) {
				stop()
			}
		}
	})
	defer func() {
		// A panic would end the server, and do so again after each restart.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return h.work(ctx, a)
}

// fail records a failed attempt. If retry is set, it queues the job again, unless that has reached MaxFailures.
func (r *Runner) fail(ctx context.Context, j *Job, failure error, retry bool) error {
	t := Transition{State: Failed, Failures: j.Failures + 1, Error: fault.From(failure)}
	maxFailures := MaxFailures
	if r.handlers[j.Kind].LongRetry {
		maxFailures = maxLongFailures
	}
	if retry && t.Failures < maxFailures {
		t.State, t.RunAt = Queued, time.Now().Add(r.backoff(j.Kind, t.Failures))
	}
	if err := r.change(ctx, j, t); err != nil {
		return err
	}
	if t.State == Queued {
		r.retries.Add(1)
	}
	if retry || fault.Is(failure, fault.Internal) {
		r.Log.Warn("an attempt at a job has failed", "job", j.ID, "kind", j.Kind, "now", t.State, "error", failure)
	}
	return nil
}

func (r *Runner) backoff(kind string, failures int) time.Duration {
	if r.handlers[kind].LongRetry {
		return r.FirstBackoff << min(failures-1, maxLongDoublings)
	}
	return r.FirstBackoff << min(failures-1, maxDoublings)
}
