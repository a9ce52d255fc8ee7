// Package job runs background work: jobs, which someone asks for and can follow, and periodic work such as clean-ups.
//
// A job is a row in the store. It is enqueued as one write of a unit of work, so it exists exactly if the change that
// needs it does. A node claims it, runs it, and advances its heartbeat meanwhile. If the heartbeat stops, the job is
// queued again for any node.
//
// Every change of state gives the job a new version, and a node's writes hold only at the version that it claimed. So
// a node that has lost a job, because it was frozen or the job was cancelled, can neither finish nor overwrite it.
//
// A job may run more than once, so its function must be safe to repeat. See Register for how to add a kind of job.
package job

import (
	"context"
	"encoding/json"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

// State is where a job is in its life. Its values are stored.
type State string

// The states.
const (
	Uploading State = "uploading" // its input is still being stored; users see it as Queued
	Queued    State = "queued"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Finished reports whether the state is final.
func (s State) Finished() bool { return s == Done || s == Failed || s == Cancelled }

// Shown returns the state as users see it.
func (s State) Shown() State {
	if s == Uploading {
		return Queued
	}
	return s
}

// Bounds on the stored jobs.
const (
	MaxUnfinished         = 1000
	MaxUnfinishedPerOwner = 20
	// KeepFinished is how long a finished job is kept, unless its owner has MaxFinishedPerOwner later ones.
	KeepFinished        = duration.Week
	MaxFinishedPerOwner = 100

	// MaxUnfinishedInServerQueue is beside MaxUnfinished, which counts only users' jobs.
	MaxUnfinishedInServerQueue = 1000

	MaxInputBytes         = 256 << 20 // of one job
	MaxInputBytesPerOwner = 512 << 20
	MaxInputBytesInAll    = 2 << 30
)

// ServerQueue numbers a queue of the server's own jobs, from 0. Each queue counts as one owner, with a negative ID. So
// it has its own bound and its own share of the running jobs, and cannot crowd out another queue or a user.
type ServerQueue uint8

// Job is a piece of work that outlasts the request that asked for it.
//
// A *Job is a unit.Write that adds it and sets its ID. That write fails if the job would exceed a bound; see Load.
type Job struct {
	ID      int64
	Kind    string
	Subject string // what it works on, for people: a file's name, say
	Owner   int64  // the user who asked for it, or see ServerQueue
	// Workspace is the one whose members see the job; see Spec.InWorkspace.
	Workspace int64
	APIKey    int64  // the ID of the API key that they used, or 0
	Email     string // the owner's, at that time
	// Scope is what an API key needs to see or cancel the job.
	Scope      account.Scopes
	Args       json.RawMessage
	InputBytes int64 // the size of its input, or 0 once that has been dropped

	State     State
	Version   int64
	Heartbeat int64
	Failures  int // attempts that have failed since the last checkpoint
	// RunAt is when a queued job is due. Only the node Node, if there is one, may start it earlier.
	RunAt time.Time
	Node  string

	Done, Total int64           // in the kind's own unit; Total is 0 while it is unknown
	Result      json.RawMessage // until the job is done, the result as of its last checkpoint
	Resume      json.RawMessage // what else the last checkpoint has stored
	Error       *fault.Error    // of the last attempt, if that has failed

	CreatedAt, FinishedAt time.Time
}

// FinishedData is the data of the feed's event job.finished, whose owner is the job's Workspace, and whose subject
// is the job's ID.
type FinishedData struct {
	Kind  string `json:"kind"`
	State State  `json:"state"`
}

// Finished is the event of a job that is done, has failed for good, or has been cancelled.
var Finished = event.Define[FinishedData]("job.finished")

// Transition is a unit.Write that gives a job a new state and the next version. It fails with unit.ErrConflict if the
// job is no longer at Version.
type Transition struct {
	ID, Version int64
	State       State
	Failures    int
	Error       *fault.Error
	RunAt       time.Time
	FinishedAt  time.Time
}

// Progress is a unit.Write that advances a job's heartbeat, and raises its Done and Total. It fails with ErrLost if the
// job is no longer at Version.
type Progress struct {
	ID, Version int64
	Done, Total int64
	// A Result that is not nil makes this a checkpoint: it is stored with Resume, and the job's failures are forgotten.
	Result, Resume json.RawMessage
}

// InputChunk is a unit.Write that stores a piece of a job's input.
type InputChunk struct {
	Job    int64
	Offset int64
	Data   []byte
}

// Errors of a Store.
var (
	ErrNotFound = fault.JobNotFound.New("there is no such job")
	ErrLost     = fault.JobCancelled.New("the job has been cancelled, or another node has taken it over")
)

// Filter selects jobs for a list, which has the newest first.
type Filter struct {
	Workspace     int64          // or account.AllWorkspaces
	MissingScopes account.Scopes // leaves out the jobs that need one of these
	RoutineKinds  []string       // leaves out the jobs of these kinds that are done
	Before        int64          // an ID, or 0 for the newest
	Limit         int
	// MaxBytes ends the list early, once the results in it are larger than this.
	MaxBytes int
}

// Store keeps jobs.
type Store interface {
	unit.Committer
	idempotency.Store
	// Job returns a job, or ErrNotFound.
	Job(ctx context.Context, id int64) (Job, error)
	// Jobs returns a page of a list, and reports whether the list goes on.
	Jobs(ctx context.Context, f Filter) (jobs []Job, more bool, err error)
	// UnfinishedJobs returns all of them, oldest first, without their Args, Result and Resume.
	UnfinishedJobs(ctx context.Context) ([]Job, error)
	// JobInput returns the data of the InputChunk at an offset, or ErrLost if there is none.
	JobInput(ctx context.Context, id, offset int64) ([]byte, error)
}

// Load is how much some jobs count towards the bounds on stored jobs.
type Load struct{ Unfinished, InputBytes int64 }

// CheckRoom returns an error unless there is room for the job beside its owner's other jobs and all users'. A store
// calls it in the transaction that adds the job.
func (j *Job) CheckRoom(owner, all Load) error {
	const wait = 10 * time.Second
	switch {
	case j.Owner < 0 && owner.Unfinished >= MaxUnfinishedInServerQueue:
		return fault.Overloaded.New("the server has reached its limit of %d unfinished jobs of the kind %s; try again later",
			MaxUnfinishedInServerQueue, j.Kind)
	case j.Owner < 0:
		return nil
	case owner.Unfinished >= MaxUnfinishedPerOwner:
		return fault.ConcurrencyLimited.New("you have reached your limit of %d unfinished jobs; wait for one, or cancel it",
			MaxUnfinishedPerOwner).WithRetryAfter(wait)
	case owner.InputBytes+j.InputBytes > MaxInputBytesPerOwner:
		return fault.ConcurrencyLimited.New("the files of your jobs would exceed your limit of %d MiB; wait for a job to end",
			MaxInputBytesPerOwner>>20).WithRetryAfter(wait)
	case all.Unfinished >= MaxUnfinished:
		return fault.Overloaded.New(
			"the server has reached its limit of %d unfinished jobs; try again later", MaxUnfinished)
	case all.InputBytes+j.InputBytes > MaxInputBytesInAll:
		return fault.Overloaded.New(
			"the files of all jobs would exceed the server's limit of %d GiB; try again later", MaxInputBytesInAll>>30)
	default:
		return nil
	}
}
