package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/unit"
)

// The kinds of job that import a file of scores.
const (
	ScoreImportJob = "board.import"
	ScoreDryRunJob = "board.import.dry_run"
)

type scoreImportArgs struct {
	Caller  account.Identity
	Board   string
	Options client.ScoreImportOptions
}

// BoardOfJob returns the name of the board that a job imports scores into, or "" for any other kind of job.
func BoardOfJob(j *job.Job) string {
	var args scoreImportArgs
	if j.Kind != ScoreImportJob && j.Kind != ScoreDryRunJob || json.Unmarshal(j.Args, &args) != nil {
		return ""
	}
	return args.Board
}

func (im *Importer) registerScoreJobs() {
	spec := func(name string) job.Spec {
		return job.Spec{Name: name, Scope: account.WriteScores, ResultScope: account.ReadBoards, InWorkspace: true}
	}
	im.scoreJobs = job.Register(im.jobs, spec(ScoreImportJob), im.runScoreJob)
	im.scoreDryRunJobs = job.Register(im.jobs, spec(ScoreDryRunJob), im.runScoreJob)
}

// StartScores stores an upload, and returns the job that will import it into a board. The file's name may be empty.
func (im *Importer) StartScores(
	ctx context.Context, caller account.Caller, name string, options client.ScoreImportOptions, fileName string,
	upload io.Reader, once job.Once,
) (*job.Job, error) {
	run, err := im.newScoreImport(ctx, caller, name, options)
	if err == nil {
		caller, err = im.accounts.InWorkspaceByID(ctx, caller, run.boardImport.Workspace())
	}
	if err != nil {
		return nil, err
	}
	kind := im.scoreJobs
	if options.DryRun {
		kind = im.scoreDryRunJobs
	}
	j := kind.New(caller, jobSubject(cmp.Or(fileName, name)), scoreImportArgs{caller.Identity(), name, options})
	return j, withJobInput(upload, func(input *io.SectionReader) error {
		return im.jobs.EnqueueOnce(ctx, j, input, once)
	})
}

// runScoreJob imports a stored file. Every attempt reads all of it, and the board knows which events it has. A
// checkpoint keeps the report so far, from which a later attempt learns how many of those are this job's own.
func (im *Importer) runScoreJob(
	ctx context.Context, attempt *job.Attempt, args scoreImportArgs,
) (client.ImportReport, error) {
	var earlier, sum jobReport
	if err := attempt.Restore(&earlier.report, &earlier.resume); err != nil {
		return sum.report, err
	}
	// The key may have been revoked, or its user locked, while the job was waiting.
	caller, err := im.accounts.CallerOf(ctx, args.Caller)
	if err != nil {
		return sum.report, err
	}
	run, err := im.newScoreImport(ctx, caller, args.Board, args.Options)
	if err != nil {
		return sum.report, err
	}
	run.addedEarlier = earlier.report.Imported
	run.report = func(progress Progress) error {
		sum = sum.plus(progress)
		attempt.Report(int64(sum.report.RowsDone), int64(sum.report.Rows))
		caller, err := im.accounts.CallerOf(ctx, args.Caller) // whose rights may have changed since the last batch
		if err == nil {
			run.caller = caller
			err = run.boardImport.SetCaller(ctx, caller)
		}
		return cmp.Or(ctx.Err(), err)
	}
	run.checkpoint = func(progress Progress) unit.Write {
		next := sum.plus(progress)
		return attempt.Checkpoint(int64(next.report.RowsDone), next.result(), next.resume)
	}
	err = im.importScores(ctx, run, func(file io.Writer) (int64, error) { return attempt.CopyInput(ctx, file) })
	return sum.result(), err
}
