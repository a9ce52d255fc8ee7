package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/job"
	"shortlist/internal/link"
	"shortlist/internal/transfer"
)

type jobCommand struct {
	remote

	List   jobList   `cmd:"" aliases:"ls" help:"List jobs, newest first."`
	Show   jobShow   `cmd:"" help:"Show a job, with its result."`
	Cancel jobCancel `cmd:"" help:"Stop jobs. What they have done so far stays."`
}

type jobList struct {
	Limit uint `short:"n" default:"50" help:"The most to list; 0 is all."`
	InWorkspace
}

func (l *jobList) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	jobs, err := collectUpTo(l.Limit, server.AllJobs(ctx))
	if err != nil {
		return err
	}
	return r.print(c, jobs, jobRows(jobs...))
}

func jobRows(jobs ...client.Job) [][]string {
	rows := [][]string{{"ID", "KIND", "SUBJECT", "USER", "STATE", "PROGRESS", "CREATED", "ERROR"}}
	for _, j := range jobs {
		var progress, failure string
		if j.Total > 0 {
			progress = humanize.Comma(j.Done) + " of " + humanize.Comma(j.Total)
		}
		if j.Error != nil {
			failure = truncate(j.Error.Detail, 200)
		}
		rows = append(rows, []string{
			strconv.FormatInt(j.ID, 10), j.Kind, truncate(j.Subject, 40), j.User,
			j.State, progress, formatTime(&j.CreatedAt, ""), failure,
		})
	}
	return rows
}

type jobShow struct {
	ID   int64 `arg:"" help:"The job's ID, as job list shows it."`
	Wait bool  `short:"w" help:"Wait until it has finished, and fail unless it is done and no row of it has failed."`
}

func (s *jobShow) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	j, err := s.fetch(ctx, c, server)
	if err != nil {
		return err
	}
	if err := r.print(c, j, jobRows(j)); err != nil {
		return err
	}
	if !r.JSON {
		if err = printJobResult(c, r, &j); j.Error != nil {
			importPrinter{console: c}.printQuestion(j.Error)
		}
	}
	if s.Wait && j.State != string(job.Done) {
		return cmp.Or(err, failWith(exitFailed, "job %d has ended as %s", j.ID, j.State))
	}
	if report, _ := j.ImportReport(); s.Wait && report.Failed > 0 { // other jobs have no failed rows
		return cmp.Or(err, errRowsFailed)
	}
	return err
}

func (s *jobShow) fetch(ctx context.Context, c console, server *client.Client) (j client.Job, err error) {
	if !s.Wait {
		return server.Job(ctx, s.ID)
	}
	bar := newProgress(c, "Waiting", 0, false)
	defer bar.Finish() //nolint:errcheck // It fails only with the terminal.
	for j, err = range server.WatchJob(ctx, s.ID) {
		if j.Total > 0 {
			bar.ChangeMax64(j.Total)
			_ = bar.Set64(j.Done)
		}
	}
	return j, err
}

// printJobResult prints an import's report as the command for that import does, and any other result as it is.
func printJobResult(c console, r *remote, j *client.Job) error {
	if result := string(j.Result); result == "null" || result == "{}" {
		return nil
	}
	out := importPrinter{console: c, remote: r, dryRun: j.Kind == transfer.DryRunJob || j.Kind == transfer.ScoreDryRunJob}
	switch j.Kind {
	case transfer.ImportJob, transfer.DryRunJob:
		out.one, out.many = "link", "links"
	case transfer.ScoreImportJob, transfer.ScoreDryRunJob:
		out.one, out.many = "score", "scores"
	case link.BulkJob, link.UndoJob:
		result, err := j.BulkResult()
		return cmp.Or(err, printBulkResult(c, r, &result, bulkWords{}))
	default:
		_, err := fmt.Fprintln(c.out, printable(string(j.Result)))
		return err
	}
	report, err := j.ImportReport()
	if err != nil {
		return err
	}
	out.printPart(&report)
	return out.printSummary(&report)
}

type jobCancel struct {
	IDs []string `arg:"" name:"id" help:"The jobs' IDs."`
}

func (j *jobCancel) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return r.deleteEach(c, "Cancelled", j.IDs, byID(ctx, func(ctx context.Context, id int64) error {
		switch before, err := server.Job(ctx, id); {
		case err != nil:
			return err
		case before.State == string(job.Cancelled):
			return noChangeError("was cancelled already")
		default:
			return server.CancelJob(ctx, id)
		}
	}))
}
