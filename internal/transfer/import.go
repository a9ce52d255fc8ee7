// Package transfer imports and exports files. It reads links from CSV, xlsx, JSON and lists of URLs, reads score events
// from CSV and JSON Lines, and writes links and rankings as CSV or JSON Lines.
package transfer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

const (
	// maxImports is how many imports a node works on at once.
	maxImports = 4
	// slotWait is how often an import that waits for a slot sends an empty progress report.
	slotWait = 5 * time.Second
	// keepAliveRows is how many rows are scanned between two empty progress reports.
	keepAliveRows = 50_000
)

// Importer imports files of links.
type Importer struct {
	// Slots limits the imports that run at once. An import takes one only after its whole file has arrived, so that a slow
	// upload holds none.
	Slots *throttle.Pool

	links    *link.Service
	accounts *account.Service
	jobs     *job.Runner

	importJobs, dryRunJobs *job.Kind[importArgs, client.ImportReport]
}

// NewImporter returns the Importer of a node, and registers its kinds of job.
func NewImporter(links *link.Service, accounts *account.Service, jobs *job.Runner) *Importer {
	slots := throttle.PoolLimits{Name: "imports", What: "imports", Size: maxImports, Share: maxImports / 2, Wait: slotWait}
	im := &Importer{Slots: throttle.NewPool(slots), links: links, accounts: accounts, jobs: jobs}
	im.registerJobs()
	return im
}

// Progress is what an import has done since its previous report. An empty one shows that it is still running.
type Progress struct {
	client.ImportReport

	RowLinks []*link.Link // the link that each row created or matched

	// linksOfNextRow is how many links of the next row are done, if the report ends in the middle of a row with several
	// short URLs.
	linksOfNextRow int
}

// fileImport is the state of one import.
type fileImport struct {
	rowParser

	linkImport *link.Import
	options    table.Options
	report     func(Progress) error
	pacer      pace.Pacer

	// checkpoint returns a write to commit together with a batch's links. It is nil unless the import is a job.
	checkpoint func(Progress) unit.Write
	// An earlier attempt has imported the first skipRows rows, and skipLinks links of the next.
	skipRows, skipLinks int
}

// Run imports an uploaded file and reports its progress. It reads the whole file before it stores anything, so a file
// that is refused leaves no links.
func (im *Importer) Run(
	ctx context.Context, caller account.Caller, options client.ImportOptions, upload io.Reader,
	report func(Progress) error,
) error {
	run, err := im.newImport(caller, options)
	if err != nil {
		return err
	}
	run.report = report
	return im.importFile(ctx, caller, run, func(file io.Writer) (int64, error) { return table.CopyUpload(file, upload) })
}

// importFile imports what fetch writes to a temporary file.
func (im *Importer) importFile(
	ctx context.Context, caller account.Caller, run *fileImport, fetch func(io.Writer) (size int64, _ error),
) (err error) {
	if err := run.linkImport.Begin(ctx); err != nil {
		return err
	}
	defer run.linkImport.Close()
	report := run.report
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
	release, err := im.awaitSlot(caller.Context(ctx), report)
	if err != nil {
		return err
	}
	defer release()
	file, err := table.Open(io.NewSectionReader(files[0], 0, size), linkSchema, run.options, files[1])
	columns := describeColumns(linkSchema, file.Columns)
	if err = cmp.Or(report(Progress{ImportReport: client.ImportReport{Columns: columns}}), err); err != nil {
		return err
	}
	rows, err := run.scanRows(file)
	if err != nil {
		return err
	}
	start := client.ImportReport{Rows: rows, Notes: file.Notes, Columns: columns}
	if err := report(Progress{ImportReport: start}); err != nil {
		return err
	}
	if err := run.importRows(ctx, file); err != nil {
		return err
	}
	return report(Progress{ImportReport: client.ImportReport{Notes: run.notes()}})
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

func (im *Importer) newImport(caller account.Caller, o client.ImportOptions) (_ *fileImport, err error) {
	run := &fileImport{rowParser: newRowParser(im.links.Domains), pacer: pace.Pacer{TimeSlice: pace.LongTimeSlice}}
	if run.linkImport, err = im.links.NewImport(caller, link.ImportOptions{DryRun: o.DryRun, User: o.User}); err != nil {
		return nil, err
	}
	if err = run.hosts.setOptions(o.Domain, o.Prefix); err != nil {
		return nil, err
	}
	if run.options.Encoding, err = table.ParseEncoding(o.Encoding); err != nil {
		return nil, err
	}
	order, err := table.ParseDateOrder(o.DateOrder)
	if err != nil {
		return nil, err
	}
	zone, err := calendar.Zone(cmp.Or(o.Zone, "UTC"))
	if err != nil {
		return nil, fault.InvalidValue.Field("tz", "%.40q is not a time zone such as Europe/Berlin", o.Zone)
	}
	for _, f := range dateFields {
		run.dates[f] = table.NewDateColumn(zone, order)
	}
	run.options.Mapping, err = linkSchema.ParseMapping(o.Map)
	return run, err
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

// scanRows is the first pass over a file. It counts the rows, shows them to the parser, and finds any error or question
// that refuses the whole file.
func (run *fileImport) scanRows(file *table.Table) (rows int, _ error) {
	for r, err := range file.Rows {
		if rows++; err == nil && rows%keepAliveRows == 0 {
			err = run.report(Progress{})
		}
		if err != nil {
			return 0, err
		}
		if r.Problem == "" {
			run.observe(file, &r)
		}
		run.pacer.Step()
	}
	return rows, run.question()
}
