package job

import (
	"context"
	"io"
	"time"

	"shortlist/internal/lib/fault"
)

const (
	// inputChunkBytes is small enough for a chunk not to hold up the other writes of its commit.
	inputChunkBytes = 256 << 10
	// uploadTimeout is how long after its last chunk an upload counts as abandoned.
	uploadTimeout = time.Minute
)

var errUploadInterrupted = fault.JobInterrupted.New("the file could not be stored in full; send it again")

// EnqueueWithInput stores a job together with a file of at most MaxInputBytes, which any node can then read with
// Attempt.CopyInput. The file is dropped soon after the job has finished.
//
// The job is stored first, so that its file counts against the bounds before any of that is written.
func (r *Runner) EnqueueWithInput(ctx context.Context, j *Job, input *io.SectionReader) error {
	j.State, j.InputBytes = Uploading, input.Size()
	if err := r.Store.Commit(ctx, j); err != nil {
		return err
	}
	return r.upload(ctx, j, input)
}

// upload stores the input of a job that is Uploading, and then queues the job.
func (r *Runner) upload(ctx context.Context, j *Job, input *io.SectionReader) error {
	if err := r.storeInput(ctx, j, input); err != nil {
		// If this fails too, the upload times out.
		_ = r.change(context.WithoutCancel(ctx), j, Transition{State: Failed, Error: errUploadInterrupted})
		return err
	}
	defer r.wakeUp()
	return r.change(ctx, j, Transition{State: Queued, RunAt: j.RunAt})
}

func (r *Runner) storeInput(ctx context.Context, j *Job, input io.Reader) error {
	buffer := make([]byte, inputChunkBytes)
	for offset := int64(0); offset < j.InputBytes; offset += inputChunkBytes {
		chunk := InputChunk{Job: j.ID, Offset: offset, Data: buffer[:min(j.InputBytes-offset, inputChunkBytes)]}
		if _, err := io.ReadFull(input, chunk.Data); err != nil {
			return err
		}
		if err := r.Store.Commit(ctx, Progress{ID: j.ID, Version: j.Version}, chunk); err != nil {
			return err
		}
	}
	return nil
}

// CopyInput writes the job's file to w, and returns its size.
func (a *Attempt) CopyInput(ctx context.Context, w io.Writer) (size int64, _ error) {
	for size < a.job.InputBytes {
		chunk, err := a.store.JobInput(ctx, a.job.ID, size)
		if err != nil {
			return 0, err
		}
		if _, err := w.Write(chunk); err != nil {
			return 0, err
		}
		size += int64(len(chunk))
	}
	return size, nil
}
