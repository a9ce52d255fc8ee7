// Package transfer imports files of links and of scores, which package table reads, and exports links and rankings as
// CSV or JSON Lines.
package transfer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/job"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

const (
	// MaxFileBytes is the largest file of links.
	MaxFileBytes = 2 << 30
	// previewRows is how many rows a dry run shows as they are read.
	previewRows = 10
	// maxImports is how many imports a node works on at once.
	maxImports = 4
	// slotWait is how often an import that waits for a slot sends an empty progress report.
	slotWait = 5 * time.Second
	// keepAliveRows is how many rows are scanned between two empty progress reports.
	keepAliveRows = 50_000
)

// Importer imports files of links and of scores.
type Importer struct {
	// Slots limits the imports that run at once. An import takes one only after its whole file has arrived, so that a slow
	// upload holds none.
	Slots *throttle.Pool

	links    *link.Service
	boards   *board.Service
	accounts *account.Service
	jobs     *job.Runner

	importJobs, dryRunJobs     *job.Kind[importArgs, client.ImportReport]
	scoreJobs, scoreDryRunJobs *job.Kind[scoreImportArgs, client.ImportReport]
}

// NewImporter returns the Importer of a node, and registers its kinds of job.
func NewImporter(links *link.Service, boards *board.Service, accounts *account.Service, jobs *job.Runner) *Importer {
	slots := throttle.PoolLimits{Name: "imports", What: "imports", Size: maxImports, Share: maxImports / 2, Wait: slotWait}
	im := &Importer{Slots: throttle.NewPool(slots), links: links, boards: boards, accounts: accounts, jobs: jobs}
	im.registerJobs()
	im.registerScoreJobs()
	return im
}

// Progress is what an import has done since its previous report. An empty one shows that it is still running.
type Progress struct {
	client.ImportReport

	// Examples has a cell of each column, in the first report. They are no part of the ImportReport, which a job stores,
	// since a column that is left out may hold secrets.
	Examples []string

	// linksOfNextRow is how many links of the next row are done, if the report ends in the middle of a row with several
	// short URLs.
	linksOfNextRow int
}

// fetchFunc writes the file that is to be imported.
type fetchFunc func(io.Writer) (size int64, _ error)

// withTable has a file written to a temporary one, waits for a slot, and calls use with the open file. It reports the
// file's columns even if it then fails, so that the user can be shown them.
func (im *Importer) withTable(
	ctx context.Context, schema *table.Schema, options table.Options, fetch fetchFunc, report func(Progress) error,
	use func(*table.Table) error,
) (err error) {
	var files [2]tempfile.File
	for i := range files {
		if files[i], err = tempfile.New(); err != nil {
			return err
		}
		defer files[i].Close()
	}
	size, err := fetch(files[0])
	if err != nil {
		return err
	}
	release, err := im.awaitSlot(ctx, report)
	if err != nil {
		return err
	}
	defer release()
	file, err := table.Open(io.NewSectionReader(files[0], 0, size), schema, options, files[1])
	columns := Progress{ImportReport: client.ImportReport{Columns: describeColumns(schema, file.Columns)}}
	if file.Columns != nil {
		columns.Examples = file.Columns.Examples
	}
	if err = cmp.Or(report(columns), err); err != nil {
		return err
	}
	return use(file)
}

// awaitSlot waits for as long as the client does, because a refusal would waste the upload.
func (im *Importer) awaitSlot(ctx context.Context, report func(Progress) error) (release func(), err error) {
	for {
		if release, err = im.Slots.Take(ctx); err == nil || ctx.Err() != nil {
			return release, err
		}
		if err := report(Progress{}); err != nil {
			return nil, err
		}
	}
}

// firstReport is what an import reports once it has read all of a file, and found nothing to refuse or to ask.
func firstReport(schema *table.Schema, file *table.Table, rows int, notes ...string) Progress {
	return Progress{ImportReport: client.ImportReport{
		Rows: rows, Notes: slices.Concat(file.Notes, notes), Columns: describeColumns(schema, file.Columns),
	}}
}

// maxReportedColumns bounds the columns that a report lists.
const maxReportedColumns = 200

func describeColumns(schema *table.Schema, c *table.Columns) (all []client.ImportColumn) {
	for i := 0; c != nil && i < min(len(c.Names), maxReportedColumns); i++ {
		all = append(all, client.ImportColumn{Name: fmt.Sprintf("%.100s", table.Trim(c.Names[i]))})
		if f := c.FieldAt(i); f >= 0 {
			all[i].Field = schema.Name(f)
		}
	}
	return all
}
