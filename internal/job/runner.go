package job

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/lease"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
)

const (
	// pollInterval is how soon a node sees a job that another has enqueued. Polling only reads.
	pollInterval = time.Second
	// How many jobs of one kind a node runs at once, in all and for one owner.
	maxRunning         = 8
	maxRunningPerOwner = 2

	// TakeOverAfter is the Config.TakeOverAfter for a store that several nodes share.
	TakeOverAfter = 10 * time.Second
	// FirstBackoff is the Config.FirstBackoff of a server, which then retries a job for about eight minutes.
	FirstBackoff = time.Second
)

var errNodeLost = fault.JobInterrupted.New("the node that was running the job has stopped")

// Config is a Runner's dependencies and settings.
type Config struct {
	Store Store
	// API and Worker say which jobs this node runs; see Spec.Local.
	API, Worker bool
	// TakeOverAfter is how long a running job's heartbeat may stand still before the job is queued again. It is 0 if no
	// other node can open the store, since a job that this node is not running has then been left behind by a crash.
	TakeOverAfter time.Duration
	// FirstBackoff is the wait after a job's first failure. It doubles with each further one, up to 32 times as long.
	FirstBackoff time.Duration
	Now          func() time.Time // for the times that users see
	Log          *slog.Logger
}

// Runner enqueues jobs, shows them to their owners, and runs them.
type Runner struct {
	Config

	id       string             // of this node, for Job.Node
	handlers map[string]handler // by kind
	wake     chan struct{}

	// These belong to the goroutine of Run.
	stalledJobs, stalledUploads lease.StallDetector[int64]
	attempts                    sync.WaitGroup

	mu      sync.Mutex
	running map[int64]*Job // on this node, by ID

	queued, retries atomic.Uint64
	finished        map[State]*atomic.Uint64
}

// NewRunner returns a runner that knows no kind of job yet.
func NewRunner(c Config) *Runner {
	return &Runner{
		Config: c, id: rand.Text(), handlers: map[string]handler{}, wake: make(chan struct{}, 1),
		running: map[int64]*Job{}, finished: map[State]*atomic.Uint64{Done: {}, Failed: {}, Cancelled: {}},
	}
}

// Run runs jobs until ctx ends. It then stops them, and puts them back in the queue.
func (r *Runner) Run(ctx context.Context) {
	defer r.attempts.Wait()
	warn := pace.OutageLog(ctx, r.Log, "jobs cannot be started")
	for ctx.Err() == nil {
		next, err := r.poll(ctx)
		if warn(err); err != nil {
			r.stalledJobs.Reset()
			r.stalledUploads.Reset()
		}
		select {
		case <-time.After(next):
		case <-r.wake:
		case <-ctx.Done():
		}
	}
}

// now is rounded down to what a store keeps.
func (r *Runner) now() time.Time { return clock.Storable(r.Now()) }

func (r *Runner) wakeUp() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// poll rescues and starts jobs, and returns how soon it should be called again.
func (r *Runner) poll(ctx context.Context) (next time.Duration, _ error) {
	jobs, err := r.Store.UnfinishedJobs(ctx)
	if err == nil {
		err = r.rescue(ctx, jobs)
	}
	if err != nil {
		return pollInterval, err
	}
	next = pollInterval
	var queued uint64
	defer func() { r.queued.Store(queued) }()
	hasEarlier := map[string]bool{} // by kind
	for i := range jobs {
		j := &jobs[i]
		h, known := r.handlers[j.Kind]
		runsHere := known && (h.Local && r.API || !h.Local && r.Worker)
		if j.State == Queued && runsHere && (!h.Serial || !hasEarlier[j.Kind]) && r.hasRoomFor(j) {
			if wait := r.dueIn(j); wait > 0 {
				next = min(next, wait)
			} else if err := r.start(ctx, h, j); err != nil && !unit.IsConflict(err) {
				return pollInterval, err
			}
		}
		if hasEarlier[j.Kind] = true; j.State.Shown() == Queued {
			queued++
		}
	}
	return next, nil
}

// dueIn returns how long this node has to wait before it may start a queued job.
func (r *Runner) dueIn(j *Job) time.Duration {
	wait := time.Until(j.RunAt)
	// A time further ahead than any backoff was written under a wrong clock.
	if j.Node == r.id || wait > r.backoff(j.Kind, MaxFailures)+clock.MaxSkew {
		return 0
	}
	return wait
}

// hasRoomFor always has room for a job that a request on this node is waiting for. Such requests have bounds of their
// own, and another node would otherwise take the job.
func (r *Runner) hasRoomFor(j *Job) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.handlers[j.Kind].AllAtOnce {
		return r.running[j.ID] == nil
	}
	var ofKind, ofOwner int
	for _, other := range r.running {
		if other.Kind == j.Kind {
			if ofKind++; other.Owner == j.Owner {
				ofOwner++
			}
		}
	}
	// An earlier attempt at the same job may have yet to notice that it has lost it.
	return r.running[j.ID] == nil && (j.Node == r.id || ofKind < maxRunning && ofOwner < maxRunningPerOwner)
}

// rescue queues the jobs of dead nodes again, and fails those whose input will never be complete.
func (r *Runner) rescue(ctx context.Context, jobs []Job) (err error) {
	byID, elsewhere, uploads := map[int64]*Job{}, map[int64]int64{}, map[int64]int64{}
	r.mu.Lock()
	for i := range jobs {
		switch j := &jobs[i]; {
		case j.State == Uploading:
			byID[j.ID], uploads[j.ID] = j, j.Heartbeat
		case j.State == Running && r.running[j.ID] == nil:
			byID[j.ID], elsewhere[j.ID] = j, j.Heartbeat
		}
	}
	r.mu.Unlock()
	note := func(failure error) {
		if !unit.IsConflict(failure) { // or else another node was quicker
			err = errors.Join(err, failure)
		}
	}
	for _, id := range r.stalledJobs.Stalled(elsewhere, r.TakeOverAfter) {
		note(r.fail(ctx, byID[id], errNodeLost, true))
	}
	for _, id := range r.stalledUploads.Stalled(uploads, uploadTimeout) {
		note(r.change(ctx, byID[id], Transition{State: Failed, Error: errUploadInterrupted}))
	}
	return err
}

// change stores a job's new state after some other writes, with job.finished if that is final, and updates j.
func (r *Runner) change(ctx context.Context, j *Job, t Transition, writes ...unit.Write) error {
	t.ID, t.Version = j.ID, j.Version
	if t.State.Finished() {
		t.FinishedAt = r.now()
		writes = append(writes, Finished.New(t.FinishedAt, j.Workspace, j.ID, FinishedData{j.Kind, t.State}))
	}
	if err := r.Store.Commit(ctx, append(writes, t)...); err != nil {
		return err
	}
	j.State, j.Version, j.Failures, j.Error, j.RunAt, j.Node = t.State, j.Version+1, t.Failures, t.Error, t.RunAt, ""
	if t.State.Finished() {
		r.finished[t.State].Add(1)
	}
	return nil
}

// Stats are a runner's figures, for metrics.
type Stats struct {
	Queued  uint64 // on all nodes, as of the last poll
	Running uint64 // on this node
	Retries uint64 // that this node has queued
}

// Stats returns the runner's figures.
func (r *Runner) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Stats{Queued: r.queued.Load(), Running: uint64(len(r.running)), Retries: r.retries.Load()}
}

// Finished returns how many jobs this node has brought to a final state.
func (r *Runner) Finished(state State) uint64 { return r.finished[state].Load() }
