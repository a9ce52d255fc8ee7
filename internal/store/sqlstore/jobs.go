package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"shortlist/internal/job"
	"shortlist/internal/lib/unit"
)

const (
	jobSummaryColumns = `id, kind, subject, owner, workspace, api_key, email, scope, input_bytes, state, version,
		heartbeat, failures, run_at, node, done, total, created_at, finished_at, error`
	jobColumns = jobSummaryColumns + `, args, resume, result`

	// droppedChunks is how many chunks of a job's input one transaction deletes.
	droppedChunks = 16
)

func jobSummaryFields(j *job.Job) []any {
	return []any{
		&j.ID, &j.Kind, &j.Subject, &j.Owner, &j.Workspace, &j.APIKey, &j.Email, &j.Scope, &j.InputBytes, &j.State,
		&j.Version, &j.Heartbeat, &j.Failures, (*storedTime)(&j.RunAt), &j.Node, &j.Done, &j.Total,
		(*storedTime)(&j.CreatedAt), (*storedTime)(&j.FinishedAt),
		storedJSON{&j.Error},
	}
}

func jobFields(j *job.Job) []any {
	return append(jobSummaryFields(j), (*rawJSON)(&j.Args), (*rawJSON)(&j.Resume), (*rawJSON)(&j.Result))
}

// rawJSON scans a column of JSON without parsing it. An empty column gives nil.
type rawJSON json.RawMessage

func (r *rawJSON) Scan(value any) error {
	*r = fmt.Appendf(nil, "%s", value)
	return nil
}

// addJob also deletes those of the owner's finished jobs that are over the bound. The lock on the counter makes the
// check of the other bounds exact.
func (s executor) addJob(j *job.Job) (err error) {
	if j.ID, err = s.incrementCounter("jobs"); err != nil {
		return err
	}
	var owner, all job.Load
	if _, err := s.row(`SELECT
			(SELECT count(*) FROM jobs WHERE finished_at IS NULL AND owner = ?),
			(SELECT CAST(coalesce(sum(input_bytes), 0) AS BIGINT) FROM jobs WHERE input_bytes > 0 AND owner = ?),
			(SELECT count(*) FROM jobs WHERE finished_at IS NULL AND owner >= 0),
			(SELECT CAST(coalesce(sum(input_bytes), 0) AS BIGINT) FROM jobs WHERE input_bytes > 0)`,
		[]any{j.Owner, j.Owner}, &owner.Unfinished, &owner.InputBytes, &all.Unfinished, &all.InputBytes); err != nil {
		return err
	}
	if err := j.CheckRoom(owner, all); err != nil {
		return err
	}
	if _, err := s.exec(`DELETE FROM jobs WHERE owner = ? AND finished_at IS NOT NULL AND id <= (
			SELECT id FROM jobs WHERE owner = ? AND finished_at IS NOT NULL ORDER BY id DESC LIMIT 1 OFFSET ?)`,
		j.Owner, j.Owner, job.MaxFinishedPerOwner); err != nil {
		return err
	}
	_, err = s.insert(`jobs`,
		`id, kind, subject, owner, workspace, api_key, email, scope, input_bytes, state, run_at, node, created_at, args`,
		``, []any{
			j.ID, j.Kind, j.Subject, j.Owner, j.Workspace, j.APIKey, j.Email, int64(j.Scope), j.InputBytes, string(j.State),
			micros(j.RunAt), j.Node, j.CreatedAt.UnixMicro(), string(j.Args),
		})
	return err
}

func (s executor) changeJobState(t job.Transition) error {
	var failure []byte
	if t.Error != nil {
		failure, _ = json.Marshal(t.Error) // it always encodes
	}
	n, err := s.exec(`UPDATE jobs SET state = ?, version = version + 1, heartbeat = heartbeat + 1, failures = ?, error = ?,
			run_at = ?, node = '', finished_at = ? WHERE id = ? AND version = ?`,
		string(t.State), t.Failures, string(failure), micros(t.RunAt), micros(t.FinishedAt), t.ID, t.Version)
	return unlessChanged(n, err, unit.ErrConflict)
}

func (s executor) saveJobProgress(p job.Progress) error {
	set := `heartbeat = heartbeat + 1,
		done = CASE WHEN done > ? THEN done ELSE ? END, total = CASE WHEN total > ? THEN total ELSE ? END`
	args := []any{p.Done, p.Done, p.Total, p.Total}
	if p.Result != nil {
		set += `, failures = 0, error = '', result = ?, resume = ?`
		args = append(args, string(p.Result), string(p.Resume))
	}
	n, err := s.exec(`UPDATE jobs SET `+set+` WHERE id = ? AND version = ?`, append(args, p.ID, p.Version)...)
	return unlessChanged(n, err, job.ErrLost)
}

func (s executor) addJobInput(c job.InputChunk) error {
	_, err := s.exec(`INSERT INTO job_inputs (job, start, data) VALUES (?, ?, ?)`, c.Job, c.Offset, c.Data)
	return err
}

// Job implements job.Store.
func (s *Store) Job(ctx context.Context, id int64) (j job.Job, _ error) {
	found, err := s.lookup(ctx, `SELECT `+jobColumns+` FROM jobs WHERE id = ?`, []any{id}, jobFields(&j)...)
	return j, unlessFound(found, err, job.ErrNotFound)
}

// Jobs implements job.Store. It reads the sizes first, so as not to fetch results that the page has no room for.
func (s *Store) Jobs(ctx context.Context, f job.Filter) (jobs []job.Job, more bool, err error) {
	query := `SELECT id, octet_length(result) FROM jobs WHERE id < ? AND scope & ? = 0`
	args := []any{cmp.Or(f.Before, math.MaxInt64), int64(f.MissingScopes)}
	if f.Workspace != 0 {
		query, args = query+` AND workspace = ?`, append(args, f.Workspace)
	}
	for _, kind := range f.RoutineKinds {
		query, args = query+` AND NOT (kind = ? AND state = 'done')`, append(args, kind)
	}
	var (
		ids   []int64
		bytes int
	)
	err = s.scan(ctx, query+` ORDER BY id DESC LIMIT ?`, append(args, f.Limit+1), func(rows *sql.Rows) error {
		var id, size int64
		err := rows.Scan(&id, &size)
		if more = len(ids) == f.Limit || bytes > f.MaxBytes; !more {
			ids, bytes = append(ids, id), bytes+int(size)
		}
		return err
	})
	if err != nil || len(ids) == 0 {
		return nil, false, err
	}
	in, args := inList(ids)
	jobs, err = list(ctx, s, jobFields, `SELECT `+jobColumns+` FROM jobs WHERE id IN `+in+` ORDER BY id DESC`, args...)
	return jobs, more && len(jobs) > 0, err
}

// UnfinishedJobs implements job.Store.
func (s *Store) UnfinishedJobs(ctx context.Context) ([]job.Job, error) {
	return quickList(ctx, s, jobSummaryFields,
		`SELECT `+jobSummaryColumns+` FROM jobs WHERE finished_at IS NULL ORDER BY id`)
}

// JobInput implements job.Store.
func (s *Store) JobInput(ctx context.Context, id, offset int64) (data []byte, _ error) {
	found, err := s.lookup(ctx, `SELECT data FROM job_inputs WHERE job = ? AND start = ?`, []any{id, offset}, &data)
	return data, unlessFound(found, err, job.ErrLost)
}

// DropJobInputs deletes a part of the input of a finished job, and reports whether there may be more.
func (s *Store) DropJobInputs(ctx context.Context) (more bool, _ error) {
	var id int64
	// Adding 0 makes SQLite use the index of jobs with input, and not that of all finished jobs.
	if found, err := s.lookup(ctx, `SELECT id FROM jobs WHERE input_bytes > 0 AND finished_at + 0 IS NOT NULL LIMIT 1`,
		nil, &id); !found {
		return false, err
	}
	dropped, err := s.execAlone(ctx, `DELETE FROM job_inputs WHERE job = ?
		AND start IN (SELECT start FROM job_inputs WHERE job = ? LIMIT ?)`, id, id, droppedChunks)
	if err == nil && dropped < droppedChunks {
		_, err = s.execAlone(ctx, `UPDATE jobs SET input_bytes = 0 WHERE id = ?`, id)
	}
	return err == nil, err
}

// DropJobs deletes at most limit jobs that finished before a time.
func (s *Store) DropJobs(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.dropOldest(ctx, `jobs`, `id`, `finished_at`, before, limit)
}
