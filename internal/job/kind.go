package job

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
)

// Spec describes a kind of job.
type Spec struct {
	Name  string         // is stored, and shown as the job's kind
	Scope account.Scopes // what an API key needs to see or cancel such a job
	// ResultScope, unless it is 0, is what a key also needs to see the result of a job that it has not started itself.
	ResultScope account.Scopes
	// InWorkspace makes a job belong to the workspace that its request names, whose viewers can see it and whose editors
	// can cancel it. Any other job belongs to its starter's personal workspace.
	InWorkspace bool
	// Local is for a job that a request waits for. It runs on the node that enqueued it, and if that has gone, on another
	// node that serves requests. All other jobs run on worker nodes.
	Local bool
	// Serial makes a job wait until all earlier jobs of its kind have finished, on whichever node.
	Serial bool
	// AllAtOnce lifts the bounds on how many of its jobs a node runs at once. It is for jobs that mostly wait for
	// another's server, and must not wait for each other. The bound on unfinished jobs remains.
	AllAtOnce bool
	// Routine leaves a job out of lists once it is done. It is for jobs so frequent that they would bury all others.
	Routine bool
	// NoRetry makes any error fail a job. One whose node has stopped is still run again.
	NoRetry bool
	// LongRetry tries a job again for about a day, in place of eight minutes. It is for one that needs another's server.
	LongRetry bool
}

// Kind makes jobs whose arguments are an A and whose result is an R. Both are stored as JSON.
type Kind[A, R any] struct {
	spec   Spec
	runner *Runner
}

// handler is a registered kind, without its types.
type handler struct {
	Spec

	work func(context.Context, *Attempt) (result any, err error)
}

// Register adds a kind of job. It must be called before Runner.Run, as a feature's constructor does:
//
//	s.erase = job.Register(runner, job.Spec{Name: "player.erase", Scope: account.WriteBoards}, s.erasePlayer)
//
// The function work must return soon after its context ends. After an error of the kind fault.Unavailable or
// fault.Internal the job is tried again later. Any other error fails it.
func Register[A, R any](r *Runner, spec Spec, work func(context.Context, *Attempt, A) (R, error)) *Kind[A, R] {
	r.handlers[spec.Name] = handler{spec, func(ctx context.Context, attempt *Attempt) (any, error) {
		var args A
		if err := json.Unmarshal(attempt.job.Args, &args); err != nil {
			return nil, fmt.Errorf("read the job's arguments: %w", err)
		}
		return work(ctx, attempt, args)
	}}
	return &Kind[A, R]{spec, r}
}

// New returns a job that has yet to be stored. Commit it together with the writes that need it, or call Runner.Enqueue.
// It is for the feature to check that the caller may ask for it.
func (k *Kind[A, R]) New(caller account.Caller, subject string, args A) *Job {
	j := &Job{
		Kind: k.spec.Name, Subject: subject, Owner: caller.User, APIKey: caller.Key, Email: caller.Email,
		Scope: k.spec.Scope, Args: encode(args), State: Queued, RunAt: time.Now(), CreatedAt: k.runner.now(),
	}
	if j.Workspace = caller.User; k.spec.InWorkspace && caller.InSharedWorkspace() {
		j.Workspace = caller.Workspace()
	}
	if k.spec.Local {
		j.Node, j.RunAt = k.runner.id, j.RunAt.Add(k.runner.TakeOverAfter)
	}
	return j
}

// NewOfServer is New for a job that belongs to no user, and that only administrators see.
func (k *Kind[A, R]) NewOfServer(queue ServerQueue, subject string, args A) *Job {
	j := k.New(account.Server, subject, args)
	j.Owner = -1 - int64(queue)
	return j
}

// Run enqueues a job that needs no other write, and waits for it as Wait does.
func (k *Kind[A, R]) Run(ctx context.Context, caller account.Caller, subject string, args A) (result R, _ error) {
	j := k.New(caller, subject, args)
	if err := k.runner.Enqueue(ctx, j); err != nil {
		return result, err
	}
	return k.Wait(ctx, j.ID)
}

// Wait returns a job's result once it is done. It returns an error as soon as an attempt has failed or ctx has ended,
// and the job may then still go on.
func (k *Kind[A, R]) Wait(ctx context.Context, id int64) (result R, _ error) {
	const firstPause, longestPause = 2 * time.Millisecond, 250 * time.Millisecond
	k.runner.wakeUp()
	for pause := firstPause; pace.Wait(ctx, pause); pause = min(pause*3/2, longestPause) {
		switch j, err := k.runner.Store.Job(ctx, id); {
		case err != nil:
			return result, err
		case j.State == Done:
			err = json.Unmarshal(j.Result, &result)
			return result, err
		case j.State == Cancelled:
			return result, fault.JobCancelled.New("job %d, which did this work, has been cancelled", id)
		case j.Error != nil:
			return result, j.Error
		}
	}
	return result, ctx.Err()
}

// Attempt is one run of a job on this node.
type Attempt struct {
	job         Job // as it was when it was claimed
	store       Store
	done, total atomic.Int64
}

// Report sets the job's progress, which is stored with the next heartbeat.
func (a *Attempt) Report(done, total int64) {
	a.done.Store(done)
	a.total.Store(total)
}

// Checkpoint returns a write that stores the job's result so far, and whatever else a later attempt needs to go on from
// there. Commit it with the work that it describes: the two then never disagree, and that unit of work fails with
// ErrLost once the job has been cancelled or taken over.
func (a *Attempt) Checkpoint(done int64, result, resume any) unit.Write {
	p := a.progress()
	p.Done, p.Result, p.Resume = done, encode(result), encode(resume)
	return p
}

// Restore reads the last checkpoint of an earlier attempt. If there is none, it leaves its arguments as they are.
func (a *Attempt) Restore(result, resume any) error {
	if a.job.Result == nil {
		return nil
	}
	if err := json.Unmarshal(a.job.Result, result); err != nil {
		return err
	}
	return json.Unmarshal(a.job.Resume, resume)
}

func (a *Attempt) progress() Progress {
	return Progress{ID: a.job.ID, Version: a.job.Version, Done: a.done.Load(), Total: a.total.Load()}
}

func encode(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a job's arguments and results must be types that always encode: %v", err))
	}
	return text
}
