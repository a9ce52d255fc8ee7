package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer"
)

// The most lines of each list, and columns of the file, that a page shows of an import.
const (
	shownLines    = 100
	mappedColumns = 60
)

// importReport is what a page shows of an import, of its dry run or of its preview.
type importReport struct {
	client.ImportReport

	Noun   string // what a row becomes
	DryRun bool
	Job    int64 // 0 for a preview
	// MoreProblems and MoreLinks count what the lists leave out.
	MoreProblems, MoreLinks int

	examples []string // a cell of each column
}

func (r *importReport) add(part transfer.Progress) {
	if part.Examples != nil {
		r.examples = part.Examples
	}
	r.Add(part.ImportReport)
	if extra := len(r.Problems) - shownLines; extra > 0 {
		r.MoreProblems, r.Problems = r.MoreProblems+extra, r.Problems[:shownLines]
	}
	if extra := len(r.Links) - shownLines; extra > 0 {
		r.MoreLinks, r.Links = r.MoreLinks+extra, r.Links[:shownLines]
	}
}

// Partial reports whether the file has rows that the report does not cover.
func (r *importReport) Partial() bool { return r.RowsDone < r.Rows }

// Advises reports whether a note points to one of the import's options.
func (r *importReport) Advises(option string) bool {
	return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "the option "+option) })
}

// ShownNotes returns the notes on the whole file, in a person's words.
func (r *importReport) ShownNotes() (notes []string) {
	for _, note := range r.Notes {
		if !r.DryRun { // it is too late to choose columns
			note = strings.TrimSuffix(note, " To use one, name it with the option map.")
		}
		notes = append(notes, importWords(note))
	}
	return notes
}

// shownProblem is what is wrong with a row.
type shownProblem struct {
	Line     int
	Text     string
	Adjusted bool // the row comes in all the same, but not quite as it is in the file
}

// ShownProblems returns the problems, in a person's words.
func (r *importReport) ShownProblems() (problems []shownProblem) {
	for _, p := range r.Problems {
		if r.DryRun && isAdjustment(p) {
			p.Message = strings.Replace(p.Message, "the link came in", "the link will come in", 1)
		}
		problems = append(problems, shownProblem{p.Line, problemSentence(p.Message), isAdjustment(p)})
	}
	return problems
}

func isAdjustment(p client.ImportProblem) bool { return string(p.Code) == fault.RowAdjusted.String() }

// LeavesOut reports whether the row on a line has failed.
func (r *importReport) LeavesOut(line int) bool {
	failed := func(p client.ImportProblem) bool { return p.Line == line && !isAdjustment(p) }
	return slices.ContainsFunc(r.Problems, failed)
}

// shownColumn is a column of the file, and the field that it is read as.
type shownColumn struct{ Name, Field, Example string }

// ShownColumns returns the columns whose field the user can choose.
func (r *importReport) ShownColumns() (columns []shownColumn) {
	for i, c := range r.Columns[:min(len(r.Columns), mappedColumns)] {
		shown := shownColumn{Name: cmp.Or(c.Name, "Column "+formatNumber(int64(i+1))), Field: c.Field}
		if i < len(r.examples) {
			shown.Example = r.examples[i]
		}
		columns = append(columns, shown)
	}
	return columns
}

func (r *importReport) hasHeader() bool {
	return slices.ContainsFunc(r.Columns, func(c client.ImportColumn) bool { return c.Name != "" })
}

// headerHash is the same for files whose columns have the same names, in the same order.
func (r *importReport) headerHash() string {
	var names []string
	for _, c := range r.Columns {
		names = append(names, c.Name)
	}
	return hashOf(names...)
}

// PreviewHas reports whether any of the first rows has a field.
func (r *importReport) PreviewHas(field string) bool {
	return slices.ContainsFunc(r.Preview, func(row client.PreviewRow) bool { return row.Values[field] != "" })
}

// PreviewTime writes a time of the first rows as the file has it, and so not in the viewer's zone. The month is
// spelled, so that one can see whether day and month were read in the right order.
func (*importReport) PreviewTime(text string) string {
	t, err := time.Parse(time.RFC3339, text)
	switch {
	case err != nil:
		return text
	case t.Hour() == 0 && t.Minute() == 0:
		return t.Format("2 Jan 2006")
	default:
		return t.Format("2 Jan 2006, 15:04")
	}
}
