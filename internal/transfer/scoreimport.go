package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
	"shortlist/internal/transfer/table"
)

const (
	// MaxScoreFileBytes is larger than the limit for links, since a board takes a hundred million members.
	MaxScoreFileBytes = 16 << 30
	// batchRetryTime is how long an import goes on trying one batch while the board is busy or a store is away.
	batchRetryTime = 2 * time.Minute
)

// scoreImport is the state of one import of scores. It reads its file three times: to learn how the columns are
// written, to check every row, and to add the events.
type scoreImport struct {
	scoreParser

	boards      *board.Service
	caller      account.Caller
	name        string // of the board
	given       client.ScoreImportOptions
	options     table.Options
	boardImport *board.Import
	report      func(Progress) error
	pacer       pace.Pacer

	// checkpoint returns a write to commit once a batch is in. It is nil unless the import is a job.
	checkpoint func(Progress) unit.Write
	// addedEarlier is how many events an earlier attempt at the same job has added.
	addedEarlier int
}

// RunScores imports an uploaded file of scores into a board, and reports its progress. It checks every row first. If
// one is invalid it adds nothing, unless the options say so, since the corrected file would add the other rows again.
func (im *Importer) RunScores(
	ctx context.Context, caller account.Caller, name string, options client.ScoreImportOptions, upload io.Reader,
	report func(Progress) error,
) error {
	run, err := im.newScoreImport(ctx, caller, name, options)
	if err != nil {
		return err
	}
	run.report = func(progress Progress) error {
		err := report(progress)
		if err == nil { // the caller's rights may have changed since the last batch
			run.caller, err = run.caller.Current(ctx)
		}
		if err == nil {
			err = run.boardImport.SetCaller(ctx, run.caller)
		}
		return err
	}
	return im.importScores(ctx, run, func(file io.Writer) (int64, error) {
		return table.CopyUpload(file, upload, MaxScoreFileBytes)
	})
}

func (im *Importer) newScoreImport(
	ctx context.Context, caller account.Caller, name string, o client.ScoreImportOptions,
) (_ *scoreImport, err error) {
	run := &scoreImport{
		boards: im.boards, caller: caller, name: name, pacer: pace.Pacer{TimeSlice: pace.LongTimeSlice},
	}
	if run.boardImport, err = im.boards.NewImport(ctx, caller, name, o.ID); err != nil {
		return nil, err
	}
	return run, run.setOptions(o, run.boardImport.Zone())
}

func (run *scoreImport) setOptions(o client.ScoreImportOptions, boardZone *time.Location) (err error) {
	if run.options, err = scoreSchema.ParseOptions(o.Encoding, o.Map); err != nil {
		return err
	}
	if run.times, err = table.NewDateColumn(o.DateOrder, o.Zone, boardZone); err != nil {
		return err
	}
	run.given, run.lateKeys = o, map[string]bool{}
	run.values, err = table.NewNumberColumn(o.DecimalMark, o.Decimals)
	return err
}

func (im *Importer) importScores(ctx context.Context, run *scoreImport, fetch fetchFunc) error {
	return im.withTable(run.caller.Context(ctx), scoreSchema, run.options, fetch, run.report,
		func(file *table.Table) error {
			rows, err := run.scanRows(ctx, file)
			if err != nil {
				return err
			}
			// The upload may have taken long, and which times the board takes depends on the clock.
			if run.boardImport, err = run.boards.NewImport(ctx, run.caller, run.name, run.given.ID); err != nil {
				return err
			}
			notes := run.notes(run.boardImport.Operator())
			if err := run.report(firstReport(scoreSchema, file, rows, notes...)); err != nil {
				return err
			}
			failed, err := run.checkRows(ctx, file)
			if err != nil {
				return err
			}
			if failed > 0 && !run.given.SkipInvalid {
				return run.report(Progress{ImportReport: client.ImportReport{RowsDone: rows, Notes: []string{
					"While any row is invalid no score is added, since the corrected file would add the others twice. " +
						"Correct the file, or leave those rows out with the option skip_invalid.",
				}}})
			}
			return run.addRows(ctx, file)
		})
}

// eachRow calls do for every row. After each keepAliveRows of them it calls pause.
func (run *scoreImport) eachRow(
	ctx context.Context, file *table.Table, pause func() error, do func(*table.Row) error,
) error {
	var row table.Row // outside the loop, so that it is allocated once
	count := 0
	for r, err := range file.Rows {
		if count++; err == nil && count%keepAliveRows == 0 {
			if err = ctx.Err(); err == nil {
				err = pause()
			}
		}
		if row = r; err == nil {
			err = do(&row)
		}
		if err != nil {
			return err
		}
		run.pacer.Step()
	}
	return nil
}

func (run *scoreImport) keepAlive() error { return run.report(Progress{}) }

// scanRows counts the rows, and finds any error or question that concerns the whole file. It drops a row of totals.
func (run *scoreImport) scanRows(ctx context.Context, file *table.Table) (rows int, _ error) {
	run.repeats = newMemberRepeats(file.Columns)
	err := run.eachRow(ctx, file, run.keepAlive, func(r *table.Row) error {
		rows++
		run.observe(r)
		return nil
	})
	if err = cmp.Or(err, run.question()); err != nil {
		return 0, err
	}
	return run.dropTotal(ctx, file, rows)
}

// checkRows reports the rows that cannot be added, and a preview of the others.
func (run *scoreImport) checkRows(ctx context.Context, file *table.Table) (failed int, _ error) {
	var progress Progress
	send := func() error {
		part := progress
		failed, progress = failed+part.Failed, Progress{}
		return run.report(part)
	}
	for _, r := range file.Titles {
		if e, err := run.parse(&r); err == nil && len(e.Member) > 0 && file.Columns.HasHeader() {
			progress.fail(r.Line, fault.InvalidRow.New("the row is a score, but comes above the header"))
		}
	}
	previewed := 0
	err := run.eachRow(ctx, file, send, func(r *table.Row) error {
		e, err := run.parse(r)
		if err != nil {
			progress.fail(r.Line, fault.From(err))
			return nil
		}
		run.boardImport.Describe(&e)
		if refusal := run.boardImport.Check(&e); refusal != nil {
			progress.fail(r.Line, refusal)
		} else if previewed++; run.given.DryRun && previewed <= previewRows {
			progress.Preview = append(progress.Preview,
				client.PreviewRow{Line: r.Line, Values: previewOfScore(&e, run.boardImport.Zone())})
		}
		return nil
	})
	if err == nil {
		err = send()
	}
	return failed, err
}

// addRows adds the events that the board has not had yet, in batches. A dry run only counts them.
func (run *scoreImport) addRows(ctx context.Context, file *table.Table) error {
	plan, err := run.boardImport.Plan(ctx)
	if err != nil {
		return err
	}
	var (
		progress                Progress
		batch                   = make([]board.Op, 0, board.ImportBatch)
		events, repeats, banned int
	)
	flush := func(post bool) (err error) {
		if post && !run.given.DryRun {
			err = run.addBatch(ctx, batch, progress)
		}
		if err == nil {
			err = run.report(progress)
		}
		progress, batch = Progress{}, batch[:0]
		return err
	}
	err = run.eachRow(ctx, file, run.keepAlive, func(r *table.Row) error {
		progress.RowsDone++
		e, invalid := run.parse(r)
		if invalid != nil {
			return nil //nolint:nilerr // checkRows has reported it.
		}
		switch events++; {
		case run.boardImport.Check(&e) != nil:
		case run.boardImport.IsBanned(&e):
			batch, banned = append(batch, e), banned+1 // so that the batch is the same whoever is banned
			progress.Unchanged++
		case events <= plan.Done && run.addedEarlier == 0:
			progress.Unchanged, repeats = progress.Unchanged+1, repeats+1
		default:
			batch, run.addedEarlier = append(batch, e), max(run.addedEarlier-1, 0)
			progress.Imported++
		}
		if events%board.ImportBatch == 0 {
			return flush(events > plan.Done)
		}
		return nil
	})
	if err != nil {
		return err
	}
	progress.Notes = run.closingNotes(plan, repeats, banned)
	return flush(events > plan.Done && events%board.ImportBatch != 0)
}

func (run *scoreImport) closingNotes(plan board.ImportPlan, repeats, banned int) (notes []string) {
	when := plan.Earlier.In(run.boardImport.Zone()).Format("2006-01-02 at 15:04 MST")
	switch {
	case repeats > 0 && run.given.ID == "" && plan.Done > plan.LeftOut:
		notes = append(notes, fmt.Sprintf("The board was given this file on %s, so %d of its scores are in already. "+
			"To count them a second time, import it with the option id.", when, plan.Done-plan.LeftOut))
	case plan.Done == 0 && !plan.Earlier.IsZero():
		notes = append(notes, fmt.Sprintf("The board was given the same scores on %s. They now count a second time.", when))
	}
	if repeats > 0 && plan.LeftOut > 0 {
		notes = append(notes, fmt.Sprintf("The import of this file on %s left out %d of its scores, which were invalid or "+
			"of banned members. This one leaves them out too. To add them, put them in a file of their own.",
			when, plan.LeftOut))
	}
	if banned > 0 {
		notes = append(notes, fmt.Sprintf("Banned members have %d of the scores, which do not count.", banned))
	}
	return notes
}

// addBatch tries for batchRetryTime, while the cause of an error may pass.
func (run *scoreImport) addBatch(ctx context.Context, batch []board.Op, progress Progress) error {
	var checkpoint unit.Write
	if run.checkpoint != nil {
		checkpoint = run.checkpoint(progress)
	}
	for start, pause := time.Now(), 100*time.Millisecond; ; pause = min(2*pause, slotWait) {
		err := run.boardImport.Add(ctx, batch, checkpoint)
		if errors.Is(err, idempotency.ErrKeyReused) {
			return fault.IdempotencyKeyReused.Field("id", "was used before for other scores")
		}
		busy := fault.Is(err, fault.Unavailable) || err != nil && fault.From(err).Code() == fault.BoardBacklogged
		if !busy || time.Since(start) > batchRetryTime || !pace.Wait(ctx, pause) {
			return err
		}
		if err := run.keepAlive(); err != nil {
			return err
		}
	}
}
