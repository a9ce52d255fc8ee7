package job

import (
	"cmp"
	"context"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

// maxPageBytes bounds the results in one page of a list.
const maxPageBytes = 1 << 20

// Enqueue stores a job, and then any writes that go with it. This node looks at it at once.
func (r *Runner) Enqueue(ctx context.Context, j *Job, writes ...unit.Write) error {
	defer r.wakeUp()
	return r.Store.Commit(ctx, append([]unit.Write{j}, writes...)...)
}

// Get returns a job of a workspace in which the caller has a role.
func (r *Runner) Get(ctx context.Context, caller account.Caller, id int64) (Job, error) {
	if !caller.Known() {
		return Job{}, account.ErrNoKey
	}
	j, err := r.Store.Job(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if caller.RoleIn(j.Workspace) == account.Outsider {
		return Job{}, ErrNotFound
	}
	if err := caller.Require(j.Scope); err != nil {
		return Job{}, err
	}
	r.hideResult(&caller, &j)
	return j, nil
}

// hideResult removes a result that the caller may not see; see Spec.ResultScope.
func (r *Runner) hideResult(caller *account.Caller, j *Job) {
	if caller.Key != j.APIKey && caller.MissingScopes&r.handlers[j.Kind].ResultScope != 0 {
		j.Result = nil
	}
}

// List returns a page of a workspace's jobs, newest first. An administrator who names none gets everyone's.
func (r *Runner) List(ctx context.Context, caller account.Caller, cursor string, limit int) ([]Job, string, error) {
	before, err := paging.ParseNumber(cursor)
	if err = cmp.Or(caller.RequireHere(0), err); err != nil {
		return nil, "", err
	}
	f := Filter{Workspace: caller.WorkspaceOrAll(), Before: before, Limit: limit, MaxBytes: maxPageBytes}
	if !caller.Admin {
		f.MissingScopes = caller.MissingScopes | account.Admin
	}
	for kind, h := range r.handlers {
		if h.Routine {
			f.RoutineKinds = append(f.RoutineKinds, kind)
		}
	}
	jobs, more, err := r.Store.Jobs(ctx, f)
	for i := range jobs {
		r.hideResult(&caller, &jobs[i])
	}
	if err != nil || !more {
		return jobs, "", err
	}
	return jobs, paging.Number(jobs[len(jobs)-1].ID), nil
}

// Cancel ends a job, on whichever node it runs. What the job has done so far stays. From here on the store refuses its
// checkpoints, and its node stops it at the next heartbeat. Cancelling a job twice is no error.
func (r *Runner) Cancel(ctx context.Context, caller account.Caller, id int64) error {
	return unit.Retry("job", func() error {
		j, err := r.Get(ctx, caller, id)
		switch err = cmp.Or(err, caller.RequireRole(j.Workspace, account.Editor, ErrNotFound)); {
		case err != nil, j.State == Cancelled:
			return err
		case j.State.Finished():
			return fault.JobFinished.New("the job has finished already, and its state is %s", j.State)
		default:
			return r.change(ctx, &j, Transition{State: Cancelled})
		}
	})
}
