package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/lib/unit"
	"shortlist/internal/transfer/table"
)

// The kinds of job that import a file.
const (
	ImportJob = "import"
	DryRunJob = "import.dry_run"
)

// maxListedBytes bounds each of the two lists in a job's report, which is stored again with every batch.
const maxListedBytes = 256 << 10

// ErrTooLargeForJob refuses a file of more than job.MaxInputBytes.
var ErrTooLargeForJob = fault.FileTooLarge.New(
	"an import in the background takes files of up to %d MiB; import a larger one from the command line, "+
		"without --async", job.MaxInputBytes>>20)

type importArgs struct {
	Caller  account.Identity
	Options client.ImportOptions
}

// UserOfJob returns the email of the user for whom a job imports links, or "" unless it was given one.
func UserOfJob(j *job.Job) string {
	var args importArgs
	if j.Kind != ImportJob && j.Kind != DryRunJob || json.Unmarshal(j.Args, &args) != nil {
		return ""
	}
	return args.Options.User
}

func (im *Importer) registerJobs() {
	// A report shows where links lead, protected ones too.
	spec := func(name string) job.Spec {
		return job.Spec{Name: name, Scope: account.WriteLinks, ResultScope: account.ReadLinks, InWorkspace: true}
	}
	im.importJobs = job.Register(im.jobs, spec(ImportJob), im.runJob)
	im.dryRunJobs = job.Register(im.jobs, spec(DryRunJob), im.runJob)
}

// Start stores an upload, and returns the job that will import it. The file's name may be empty.
func (im *Importer) Start(
	ctx context.Context, caller account.Caller, options client.ImportOptions, name string, upload io.Reader,
	once job.Once,
) (*job.Job, error) {
	run, err := im.newImport(caller, options)
	if err == nil {
		err = run.linkImport.Begin(ctx)
	}
	if err != nil {
		return nil, err
	}
	kind := im.importJobs
	if options.DryRun {
		kind = im.dryRunJobs
	}
	j := kind.New(caller, jobSubject(name), importArgs{caller.Identity(), options})
	return j, withJobInput(upload, func(input *io.SectionReader) error {
		return im.jobs.EnqueueOnce(ctx, j, input, once)
	})
}

// withJobInput calls enqueue once the whole of an upload has arrived.
func withJobInput(upload io.Reader, enqueue func(*io.SectionReader) error) error {
	file, err := tempfile.New()
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := table.CopyUpload(file, io.LimitReader(upload, job.MaxInputBytes+1), MaxFileBytes)
	if err != nil {
		return err
	}
	if size > job.MaxInputBytes {
		return ErrTooLargeForJob
	}
	return enqueue(io.NewSectionReader(file, 0, size))
}

// jobSubject makes a file's name fit to be stored.
func jobSubject(name string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(fmt.Sprintf("%.200s", name), "?"), "\x00", "?")
}

// runJob imports a stored file. Each batch commits together with a checkpoint, so a later attempt goes on after exactly
// the links that are stored, and its report counts each row once. A dry run stores nothing, and so starts over.
func (im *Importer) runJob(ctx context.Context, attempt *job.Attempt, args importArgs) (client.ImportReport, error) {
	var sum jobReport
	if err := attempt.Restore(&sum.report, &sum.resume); err != nil {
		return sum.report, err
	}
	sum.report.Rows, sum.report.Notes = 0, nil // every attempt reports these afresh
	// The key may have been revoked, or its user locked, while the job was waiting.
	caller, err := im.accounts.CallerOf(ctx, args.Caller)
	if err != nil {
		return sum.report, err
	}
	run, err := im.newImport(caller, args.Options)
	if err != nil {
		return sum.report, err
	}
	run.skipRows, run.skipLinks = sum.report.RowsDone, sum.resume.LinksOfNextRow
	run.report = func(progress Progress) error {
		sum = sum.plus(progress)
		attempt.Report(int64(sum.report.RowsDone), int64(sum.report.Rows))
		caller, err := im.accounts.CallerOf(ctx, args.Caller) // whose rights may have changed since the last batch
		if err == nil {
			err = run.linkImport.SetCaller(caller)
		}
		return cmp.Or(ctx.Err(), err)
	}
	run.checkpoint = func(progress Progress) unit.Write {
		next := sum.plus(progress)
		return attempt.Checkpoint(int64(next.report.RowsDone), next.result(), next.resume)
	}
	err = im.importFile(ctx, caller, run, func(file io.Writer) (int64, error) { return attempt.CopyInput(ctx, file) })
	return sum.result(), err
}

// jobReport is an import's report with bounded lists, and what else it takes to go on with that import.
type jobReport struct {
	report client.ImportReport
	resume struct {
		LinksOfNextRow  int // see Progress.linksOfNextRow
		Problems, Links listSize
	}
}

// listSize is the size of one of a report's lists, and how many items were left out after it reached maxListedBytes.
type listSize struct{ Bytes, Omitted int }

// plus returns the report with later progress added. It may reuse the spare capacity of the lists, as append does.
func (r jobReport) plus(progress Progress) jobReport {
	// The constants are roughly the size of an item in JSON, not counting its strings.
	progress.Problems = fit(progress.Problems, &r.resume.Problems,
		func(p client.ImportProblem) int { return 30 + len(p.Message) })
	progress.Links = fit(progress.Links, &r.resume.Links,
		func(l client.ImportedLink) int { return 40 + len(l.URL) + len(l.ShortURL) })
	r.report.Add(progress.ImportReport)
	r.resume.LinksOfNextRow = progress.linksOfNextRow
	return r
}

// fit returns those of the items that the list has room for.
func fit[T any](items []T, list *listSize, size func(T) int) []T {
	for i, item := range items {
		if list.Bytes >= maxListedBytes {
			list.Omitted += len(items) - i
			return items[:i]
		}
		list.Bytes += size(item)
	}
	return items
}

func (r jobReport) result() client.ImportReport {
	if problems, links := r.resume.Problems.Omitted, r.resume.Links.Omitted; problems+links > 0 {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("This report leaves out %d problems and %d links. "+
			"For the full lists, import the same file from the command line, which adds nothing twice.",
			problems, links))
	}
	return r.report
}
