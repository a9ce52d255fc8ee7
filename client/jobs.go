package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strconv"
	"time"
)

// Job is long work that the server does in the background.
type Job struct {
	ID      int64  `json:"id"`
	Kind    string `json:"kind" doc:"Such as import, user.delete or board.rebuild."`
	Subject string `json:"subject" doc:"What it works on, such as a board's name. It may be empty."`
	User    string `json:"user" doc:"The email of the user who asked for it."`
	State   string `json:"state" enum:"queued,running,done,failed,cancelled"`
	Done    int64  `json:"done" doc:"How much of total is done. For an import, these are rows."`
	Total   int64  `json:"total" doc:"0 while it is not known."`

	Result json.RawMessage `json:"result" doc:"Null, or the result so far. For an import, its report."`
	Error  *Problem        `json:"error" doc:"Null, or why it has failed. A job that is to be retried has one too."`

	CreatedAt  time.Time  `json:"created_at"`
	FinishedAt *time.Time `json:"finished_at"`
}

// JobPage is a page of a list of jobs.
type JobPage struct {
	Items      []Job   `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Finished reports whether the job is done, has failed for good, or has been cancelled.
func (j *Job) Finished() bool { return j.FinishedAt != nil }

// ImportReport returns the result of an import, which is empty until its first links are stored.
func (j *Job) ImportReport() (report ImportReport, err error) {
	if j.Result != nil {
		err = json.Unmarshal(j.Result, &report)
	}
	return report, err
}

func jobPath(id int64) string { return "/jobs/" + strconv.FormatInt(id, 10) }

// Job returns one of the caller's jobs, or for an administrator anyone's.
func (c *Client) Job(ctx context.Context, id int64) (Job, error) {
	return call[Job](ctx, c, request{method: http.MethodGet, path: jobPath(id)})
}

// AllJobs yields the jobs that the caller may see, newest first. An error is the last thing that it yields.
func (c *Client) AllJobs(ctx context.Context) iter.Seq2[Job, error] {
	return allItems[Job](ctx, c, "/jobs", c.withWorkspace(nil))
}

// CancelJob stops a job. What the job has done so far stays.
func (c *Client) CancelJob(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: jobPath(id)})
}

// WatchJob yields a job again and again, up to the first time that it is finished. An error is the last thing that it
// yields.
func (c *Client) WatchJob(ctx context.Context, id int64) iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
			j, err := c.Job(ctx, id)
			if !yield(j, err) || err != nil || j.Finished() {
				return
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done(): // the next call returns its error
			}
		}
	}
}

// WaitForJob returns a job once it is finished. That the job has failed is no error; see its State.
func (c *Client) WaitForJob(ctx context.Context, id int64) (j Job, err error) {
	for j, err = range c.WatchJob(ctx, id) { //nolint:revive // Only the last values count.
	}
	return j, err
}
