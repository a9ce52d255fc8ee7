package dashboard

import (
	"strings"

	"shortlist/internal/link"
)

// redirectWithUndo is redirectAfter for a bulk change, given the UndoID of its result. The notice offers Undo.
func (v *viewContext) redirectWithUndo(path, notice, undoID string) error {
	v.UndoID = undoID
	return v.redirectAfter(nil, path, notice)
}

// undoChange takes back a bulk change, and returns to the page that has offered that. It leaves many links to a job.
func undoChange(v *viewContext) error {
	r, j, err := v.BulkChanges.Undo(v.Context(), v.Caller, v.PostFormValue("undo_id"))
	if err != nil {
		return err
	}
	if j != nil {
		return v.redirectAfter(nil, jobPath(j.ID), "")
	}
	next, text := v.LocalPath("next", "/-/"), strings.Join(describeUndoResult(&r), " ")
	if r.Changed == 0 || r.Skipped+r.Failed > 0 {
		return v.redirectWithWarning(next, text)
	}
	return v.redirectAfter(nil, next, text)
}

// describeUndoResult says in some sentences what undoing a change has done so far.
func describeUndoResult(r *link.BulkResult) []string {
	sentences := []string{"Nothing was undone."}
	if r.Changed > 0 {
		sentences[0] = "Undid the change to " + plural("link", r.Changed) + "."
	}
	if r.Unchanged > 0 {
		sentences = append(sentences, plural("link", r.Unchanged)+" had been changed back already.")
	}
	if r.Skipped > 0 {
		codes := truncate(200, strings.Join(r.SkippedCodes, ", "))
		if r.Skipped > int64(len(r.SkippedCodes)) {
			codes += " and others"
		}
		sentences = append(sentences, "Left "+plural("link", r.Skipped)+" alone that had been changed since: "+codes+".")
	}
	return append(sentences, describeFailures(r)...)
}
