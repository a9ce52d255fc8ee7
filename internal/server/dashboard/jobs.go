package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"

	"shortlist/internal/account/handover"
	"shortlist/internal/board"
	"shortlist/internal/job"
	"shortlist/internal/link"
	"shortlist/internal/mail"
	"shortlist/internal/transfer"
	"shortlist/internal/webhook"
)

// shownJob is a job as its pages show it.
type shownJob struct {
	job.Job

	// Imported is the report of an import that has finished. It is set only on the job's own page.
	Imported *importReport
	// Outcome says in some sentences what a change to many links has done so far. It is set only there too.
	Outcome []string
	// UndoID is that of such a change. It too is set only there.
	UndoID string
}

// Board returns the name of the board that the job imports scores into, or "".
func (j shownJob) Board() string { return transfer.BoardOfJob(&j.Job) }

// IsImport reports whether the job reads a file of links or scores.
func (j shownJob) IsImport() bool {
	return j.Kind == transfer.ImportJob || j.Kind == transfer.ScoreImportJob || j.IsDryRun()
}

// IsDryRun reports whether the job only checks a file.
func (j shownJob) IsDryRun() bool {
	return j.Kind == transfer.DryRunJob || j.Kind == transfer.ScoreDryRunJob
}

// User returns the email of the user for whom an administrator imports links, or "".
func (j shownJob) User() string { return transfer.UserOfJob(&j.Job) }

// Title says what the job does.
func (j shownJob) Title() string { return cmp.Or(jobTitles[j.Kind], j.Kind) }

var jobTitles = map[string]string{
	transfer.ImportJob: "Import", transfer.DryRunJob: "Dry run of an import",
	link.BulkJob: "Change to many links", link.UndoJob: "Undoing of a change to many links",
	transfer.ScoreImportJob: "Import of scores", transfer.ScoreDryRunJob: "Dry run of an import of scores",
	handover.DeleteUserJob: "Deletion of a user", board.RebuildJob: "Rebuild of a board",
	mail.SendJob: "Mail", mail.DigestJob: "Mail about expiring links",
	webhook.SendJob: "Deliveries of a webhook",
}

// Failure says why the job's last attempt has failed, if it has.
func (j shownJob) Failure() string {
	switch {
	case j.Error == nil:
		return ""
	case j.IsImport():
		return importSentence(j.Error)
	default:
		return errorSentence(j.Error)
	}
}

func jobsPage(v *viewContext) (*view, error) {
	jobs, next, err := v.Jobs.List(v.Context(), v.Caller, v.Query("cursor"), pageSize)
	list := listPage[shownJob]{Next: next}
	for _, j := range jobs {
		list.Items = append(list.Items, shownJob{Job: j})
	}
	shown := settingsView("jobs", "Jobs", list)
	shown.Parts = []string{"jobs"}
	return shown, err
}

// jobID returns 0, which no job has, for a path without a number.
func (v *viewContext) jobID() int64 {
	id, _ := parseNumber(v.PathValue("id"))
	return id
}

func jobPath(id int64) string { return fmt.Sprint("/-/jobs/", id) }

func jobPage(v *viewContext) (*view, error) {
	j, err := v.Jobs.Get(v.Context(), v.Caller, v.jobID())
	if err == nil {
		err = v.enterWorkspaceOf(j.Workspace)
	}
	if err != nil {
		return nil, err
	}
	shown := shownJob{Job: j}
	if (j.Kind == link.BulkJob || j.Kind == link.UndoJob) && j.Result != nil {
		var result link.BulkResult
		if err := json.Unmarshal(j.Result, &result); err != nil {
			return nil, err
		}
		if shown.Outcome, shown.UndoID = describeBulkResult(&result), result.UndoID; j.Kind == link.UndoJob {
			shown.Outcome = describeUndoResult(&result)
		}
	}
	if (j.Kind == mail.SendJob || j.Kind == mail.DigestJob) && j.State == job.Done {
		shown.Outcome = describeMailResult(j.Result)
	}
	if shown.IsImport() && j.State.Finished() && j.Result != nil {
		var whole transfer.Progress
		if err := json.Unmarshal(j.Result, &whole.ImportReport); err != nil {
			return nil, err
		}
		shown.Imported = &importReport{Noun: "link", DryRun: shown.IsDryRun(), Job: j.ID}
		if shown.Board() != "" {
			shown.Imported.Noun = "score"
		}
		shown.Imported.add(whole)
	}
	return &view{Template: "job", Title: shown.Title(), Section: "settings", Data: shown, Parts: []string{"job"}}, nil
}

func cancelJob(v *viewContext) error {
	return v.reloadAfter(v.Jobs.Cancel(v.Context(), v.Caller, v.jobID()), "Cancelled. What the job has done so far stays.")
}
