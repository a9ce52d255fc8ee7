// Package handover deletes users. That is a job, since giving millions of links to the heir takes a while and has to be
// finished even after a crash. It is apart from package account only because package job imports that.
package handover

import (
	"context"
	"sync"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/unit"
)

// DeleteUserJob is the kind of job that deletes a user.
const DeleteUserJob = "user.delete"

// Service deletes users.
type Service struct {
	accounts *account.Service
	jobs     *job.Kind[account.Deletion, struct{}]
	// deleting is held throughout DeleteUser, and exclusively by a call that names no heir. Whether a user needs an heir
	// is then decided only after any links that they are inheriting have arrived. Calls with an heir share it, so that one
	// can replace a deletion that is running.
	deleting sync.RWMutex
	// beginning keeps an heir's own deletion from beginning between the check of that heir and the commit of the job.
	beginning sync.Mutex
}

// NewService returns a service, and registers its job.
func NewService(accounts *account.Service, runner *job.Runner) *Service {
	s := &Service{accounts: accounts}
	// Serial, so that no heir is deleted while links are on their way to them.
	spec := job.Spec{Name: DeleteUserJob, Scope: account.Admin, Local: true, Serial: true}
	s.jobs = job.Register(runner, spec, s.run)
	return s
}

// DeleteUser locks a user out, gives what they own to the heir, and deletes them with their keys. It waits for all of
// that. Once the user is locked out, the job goes on even if this call fails.
func (s *Service) DeleteUser(ctx context.Context, caller account.Caller, who string, heir account.Heir) error {
	lock := s.deleting.RLocker()
	if heir.Email == "" {
		lock = &s.deleting
	}
	lock.Lock()
	defer lock.Unlock()
	j, err := s.begin(ctx, caller, who, heir)
	if err == nil {
		_, err = s.jobs.Wait(ctx, j.ID)
	}
	return err
}

func (s *Service) begin(ctx context.Context, caller account.Caller, who string, heir account.Heir) (*job.Job, error) {
	s.beginning.Lock()
	defer s.beginning.Unlock()
	var j *job.Job
	err := s.accounts.BeginDeletion(ctx, caller, who, heir, func(d account.Deletion) unit.Write {
		j = s.jobs.New(caller, d.Audit.Subject, d)
		return j
	})
	return j, err
}

func (s *Service) run(ctx context.Context, attempt *job.Attempt, d account.Deletion) (none struct{}, _ error) {
	const steps = 3
	attempt.Report(0, steps)
	if err := s.accounts.HandOver(ctx, d); err != nil {
		return none, err
	}
	attempt.Report(1, steps)
	if err := s.accounts.FinishDeletion(ctx, d, attempt.Checkpoint(2, none, nil)); err != nil {
		return none, err
	}
	// Requests that were under way when the user was locked out may have made more links.
	return none, s.accounts.HandOver(ctx, d)
}
