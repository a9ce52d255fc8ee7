package transfer

import (
	"cmp"
	"context"
	"io"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

// fileImport is the state of one import.
type fileImport struct {
	rowParser

	linkImport *link.Import
	options    table.Options
	report     func(Progress) error
	// previewLeft is how many more rows the report is to show as they are read.
	previewLeft int
	pacer       pace.Pacer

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
	run.report = func(progress Progress) error {
		err := report(progress)
		if err == nil { // the caller's rights may have changed since the last batch
			caller, err = caller.Current(ctx)
		}
		return cmp.Or(err, run.linkImport.SetCaller(caller))
	}
	return im.importFile(ctx, caller, run, func(file io.Writer) (int64, error) {
		return table.CopyUpload(file, upload, MaxFileBytes)
	})
}

// importFile imports the links of a file.
func (im *Importer) importFile(ctx context.Context, caller account.Caller, run *fileImport, fetch fetchFunc) error {
	if err := run.linkImport.Begin(ctx); err != nil {
		return err
	}
	defer run.linkImport.Close()
	return im.withTable(caller.Context(ctx), linkSchema, run.options, fetch, run.report, func(file *table.Table) error {
		rows, err := run.scanRows(file)
		if err != nil {
			return err
		}
		if err := run.report(firstReport(linkSchema, file, rows)); err != nil {
			return err
		}
		if err := run.importRows(ctx, file); err != nil {
			return err
		}
		return run.report(Progress{ImportReport: client.ImportReport{Notes: run.notes()}})
	})
}

func (im *Importer) newImport(caller account.Caller, o client.ImportOptions) (_ *fileImport, err error) {
	run := &fileImport{rowParser: newRowParser(im.links.Domains), pacer: pace.Pacer{TimeSlice: pace.LongTimeSlice}}
	if run.linkImport, err = im.links.NewImport(caller, link.ImportOptions{DryRun: o.DryRun, User: o.User}); err != nil {
		return nil, err
	}
	if err = run.hosts.setOptions(o.Domain, o.Prefix); err != nil {
		return nil, err
	}
	for _, f := range dateFields {
		if run.dates[f], err = table.NewDateColumn(o.DateOrder, o.Zone, time.UTC); err != nil {
			return nil, err
		}
	}
	if o.DryRun {
		run.previewLeft = previewRows
	}
	run.options, err = linkSchema.ParseOptions(o.Encoding, o.Map)
	return run, err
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
	if rows == 0 && file.Columns != nil {
		file.Note("The file has a header, and no rows.")
	}
	return rows, cmp.Or(run.question(), run.dateQuestion())
}

// dateQuestion asks for the order of the dates, if any column leaves it open.
func (run *fileImport) dateQuestion() (question error) {
	for _, f := range dateFields {
		question = cmp.Or(question, run.dates[f].Question())
	}
	return question
}
