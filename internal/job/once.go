package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

// Once keeps a user from starting the same work twice within idempotency.Life, unless they mean to.
type Once struct {
	// Key names the work, as the hash of a file does. If it is empty, the work may be started any number of times.
	Key string
	// After is the ID of the job that the user knows to have done this work, and wants to repeat. It is 0 for none.
	After int64
}

// RepeatError refuses a job whose work another has been started for.
type RepeatError struct{ Earlier int64 }

func (e *RepeatError) Error() string { return fmt.Sprintf("job %d does the same work", e.Earlier) }

// Latest returns the last job that a user has started with a Once of this key, or nil if none is remembered.
func (r *Runner) Latest(ctx context.Context, owner int64, key string) (*Job, error) {
	j, _, err := r.latest(ctx, owner, key)
	return j, err
}

// latest also returns the record that holds the key, which may outlast its job.
func (r *Runner) latest(ctx context.Context, owner int64, key string) (*Job, *idempotency.Record, error) {
	record, err := idempotency.Find(ctx, r.Store, &idempotency.Record{Scope: onceScope(owner), Key: key})
	if record == nil {
		return nil, nil, err
	}
	id, err := strconv.ParseInt(string(record.Response), 10, 64)
	if err != nil {
		return nil, nil, fmt.Errorf("read the ID of the earlier job: %w", err)
	}
	switch j, err := r.Store.Job(ctx, id); {
	case errors.Is(err, ErrNotFound):
		return nil, record, nil
	case err != nil:
		return nil, nil, err
	default:
		return &j, record, nil
	}
}

func onceScope(owner int64) string { return fmt.Sprint("jobs/", owner) }

// EnqueueOnce is EnqueueWithInput, but returns a *RepeatError if the latest job with the key is not once.After. Of
// several requests that race, on any nodes, only one adds a job.
func (r *Runner) EnqueueOnce(ctx context.Context, j *Job, input *io.SectionReader, once Once) error {
	if once.Key == "" {
		return r.EnqueueWithInput(ctx, j, input)
	}
	j.State, j.InputBytes = Uploading, input.Size()
	if err := unit.Retry("job", func() error { return r.addOnce(ctx, j, once) }); err != nil {
		return err
	}
	// A repeat is sent to this job, so the job must go on even if the first request has been given up for that repeat.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxUploadTime)
	defer cancel()
	return r.upload(ctx, j, input)
}

// maxUploadTime bounds how long a node goes on storing a file that it has received whole.
const maxUploadTime = 10 * time.Minute

func (r *Runner) addOnce(ctx context.Context, j *Job, once Once) error {
	earlier, held, err := r.latest(ctx, j.Owner, once.Key)
	if err != nil {
		return err
	}
	if earlier != nil && earlier.ID != once.After {
		return &RepeatError{earlier.ID}
	}
	record := idempotency.Record{Scope: onceScope(j.Owner), Key: once.Key, ExpiresAt: r.now().Add(idempotency.Life)}
	if held != nil {
		// The new record expires later than the one that it replaces, so a rival that has read that one meets a conflict.
		if record.ReplacesExpiredAt = held.ExpiresAt; !record.ExpiresAt.After(held.ExpiresAt) {
			record.ExpiresAt = held.ExpiresAt.Add(time.Second)
		}
	}
	return r.Store.Commit(ctx, j, unit.Deferred(func() unit.Write {
		record.Response = strconv.AppendInt(nil, j.ID, 10)
		return &record
	}))
}
