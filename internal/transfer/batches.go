package transfer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"shortlist/client"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/transfer/source"
	"shortlist/internal/transfer/table"
)

// batchBytes limits a batch's memory: the text of its rows plus the cost of their links. The number of rows has a limit
// of its own.
const batchBytes = 8 << 20

var errLargeRow = fault.InvalidRow.New("the row is too large for so many short URLs; give each a row of its own")

// batch is a group of rows whose links are stored together.
type batch struct {
	rows     []batchRow
	links    []link.ImportRow
	size     int
	preview  []client.PreviewRow
	prepared *link.ImportBatch
}

// batchRow is what the report needs to know about a row of a batch.
type batchRow struct {
	line    int
	count   int // how many of the batch's links belong to this row
	stored  int // how many of the row's links an earlier attempt has imported
	warning string
	err     error
	code    string // set if the line may have other rows too, and so does not show which one has a problem
}

// importRows is the second pass over a file. It reads each batch while the previous one is being stored.
func (run *fileImport) importRows(ctx context.Context, file *table.Table) (err error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var reader errgroup.Group
	batches := make(chan *batch)
	reader.Go(func() error {
		defer close(batches)
		return run.readBatches(reading, file, batches)
	})
	for b := range batches {
		if err = run.storeBatch(ctx, b); err != nil {
			break
		}
	}
	stop()
	return cmp.Or(err, reader.Wait())
}

func (run *fileImport) readBatches(ctx context.Context, file *table.Table, batches chan<- *batch) error {
	b, lastLine := &batch{}, 0
	send := func() (err error) {
		if b.prepared, err = run.linkImport.Prepare(ctx, b.links); err != nil {
			return err
		}
		select {
		case batches <- b:
			b = &batch{links: make([]link.ImportRow, 0, len(b.links))}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for r, err := range file.Rows {
		if err == nil && (max(len(b.rows), len(b.links)) >= run.linkImport.BatchSize() || b.size > batchBytes) {
			err = send()
		}
		if err != nil {
			return err
		}
		links, warning, rowErr := run.parse(r)
		code := codeOnSharedLine(&r, lastLine)
		lastLine = r.Line
		if rowErr == nil && len(links) > 1 && len(links)*links[0].Cost() > batchBytes {
			rowErr = errLargeRow
		}
		if rowErr != nil {
			links = nil
		}
		// Rows that an earlier attempt imported are parsed too, since the notes on the whole file depend on them.
		if run.pacer.Step(); run.skipRows > 0 {
			run.skipRows--
			if err := run.linkImport.Skip(ctx, links); err != nil {
				return err
			}
			continue
		}
		if run.previewLeft > 0 && len(links) > 0 {
			b.preview = append(b.preview, client.PreviewRow{Line: r.Line, Values: previewOfLinks(links)})
			run.previewLeft--
		}
		stored := min(run.skipLinks, len(links))
		links, run.skipLinks = links[stored:], 0
		for i := range links {
			b.size += links[i].Cost()
		}
		b.rows = append(b.rows, batchRow{r.Line, len(links), stored, warning, rowErr, code})
		b.links = append(b.links, links...)
		for _, cell := range r.Cells {
			b.size += len(cell)
		}
	}
	return send()
}

// codeOnSharedLine returns a row's code or short URL if the row is in a dump, or is on the line of the row before it.
func codeOnSharedLine(r *table.Row, lastLine int) string {
	if r.Columns == nil || r.Line != lastLine && r.Format != source.YOURLSDump.Name {
		return ""
	}
	return cmp.Or(r.Raw(codeField), r.Raw(shortField))
}

func (run *fileImport) storeBatch(ctx context.Context, b *batch) error {
	results, err := run.linkImport.Add(ctx, b.prepared, func(soFar []link.RowResult) unit.Write {
		if run.checkpoint == nil {
			return nil
		}
		return run.checkpoint(run.summarize(b, soFar))
	})
	if err != nil {
		return err
	}
	progress := run.summarize(b, results)
	progress.Preview = b.preview
	return run.report(progress)
}

// summarize reports on a batch's rows, as far as there are results for their links.
func (run *fileImport) summarize(b *batch, results []link.RowResult) (progress Progress) {
	next := 0
	for _, r := range b.rows {
		if r.err != nil {
			progress.fail(r.line, fault.From(r.err))
			progress.nameCode(len(progress.Problems)-1, r.code)
		}
		for i := range r.count {
			if next == len(results) {
				progress.linksOfNextRow = r.stored + i
				return progress
			}
			earlier := len(progress.Problems)
			run.reportResult(&progress, &r, b.links[next].Code == "", &results[next])
			progress.nameCode(earlier, r.code)
			next++
		}
		progress.RowsDone++
	}
	return progress
}

// reportResult adds the result for one link to the progress.
func (run *fileImport) reportResult(progress *Progress, r *batchRow, noCode bool, result *link.RowResult) {
	switch {
	case result.Fault != nil:
		progress.fail(r.line, result.Fault)
		return
	case result.New:
		progress.Imported++
		progress.warn(r.line, r.warning)
		progress.warn(r.line, result.Remark)
	default:
		progress.Unchanged++
	}
	if noCode {
		made := client.ImportedLink{Line: r.line, URL: result.Link.URL}
		if result.Link.Code != "" {
			made.ShortURL = run.hosts.domains.ShortURL(result.Link)
		}
		progress.Links = append(progress.Links, made)
	}
}

func (p *Progress) fail(line int, f *fault.Error) {
	p.Failed++
	field := strings.Replace(f.Field, "alias", fieldName(codeField), 1)
	p.Problems = append(p.Problems, client.ImportProblem{
		Line: line, Code: client.Code(f.Code().String()), Message: strings.TrimSpace(field + " " + f.Message),
	})
}

// nameCode ends the messages of the problems from an index on with a code, unless that is empty.
func (p *Progress) nameCode(from int, code string) {
	for i := from; code != "" && i < len(p.Problems); i++ {
		p.Problems[i].Message += fmt.Sprintf(" (in the row for %.80q)", code)
	}
}

func (p *Progress) warn(line int, warning string) {
	if warning != "" {
		p.Problems = append(p.Problems, client.ImportProblem{
			Line: line, Code: client.Code(fault.RowAdjusted.String()), Message: "the link " + warning,
		})
	}
}
