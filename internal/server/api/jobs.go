package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
)

func (s *server) jobRoutes() {
	op := operations("Jobs", jobsScope, jobsScope)
	route(s, s.listJobs, op("list-jobs", "GET /jobs", "List your jobs, or as an administrator everyone's").
		inWorkspace().needs(anyScope))
	route(s, s.getJob, op("get-job", "GET /jobs/{id}", "Get a job, with its progress and result", notFound))
	route(s, s.cancelJob, op("cancel-job", "DELETE /jobs/{id}", "Cancel a job", notFound, conflict))
}

// JobRef names a job in a request.
type JobRef struct {
	ID int64 `path:"id"`
}

func (s *server) listJobs(ctx context.Context, caller account.Caller, in *Paging) (*body[client.JobPage], error) {
	jobs, next, err := s.Jobs.List(ctx, caller, in.Cursor, in.Limit)
	return &body[client.JobPage]{client.JobPage{Items: mapSlice(jobs, PresentJob), NextCursor: nilIfZero(next)}}, err
}

func (s *server) getJob(ctx context.Context, caller account.Caller, in *JobRef) (*body[client.Job], error) {
	j, err := s.Jobs.Get(ctx, caller, in.ID)
	return &body[client.Job]{PresentJob(j)}, err
}

func (s *server) cancelJob(ctx context.Context, caller account.Caller, in *JobRef) (*struct{}, error) {
	return nil, s.Jobs.Cancel(ctx, caller, in.ID)
}

// PresentJob returns a job as the API shows it.
func PresentJob(j job.Job) client.Job {
	shown := client.Job{
		ID: j.ID, Kind: j.Kind, Subject: j.Subject, User: j.Email, State: string(j.State.Shown()),
		Done: j.Done, Total: j.Total, Result: j.Result, CreatedAt: j.CreatedAt, FinishedAt: nilIfZero(j.FinishedAt),
	}
	if j.Error != nil {
		shown.Error = &problemOf(j.Error).Problem
	}
	return shown
}
