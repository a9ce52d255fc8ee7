package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/pace"
	"shortlist/internal/transfer"
)

// scoreRetryTime is how long an import of scores goes on trying without getting any further.
const scoreRetryTime = 2 * time.Minute

// ScoreFlags say how to read a file of scores.
type ScoreFlags struct {
	DryRun      bool   `help:"Report what would happen, and change nothing."`
	Map         string `placeholder:"FIELD:COLUMN,…" help:"Columns that are not recognised, by name or number, as in member:Team,value:3."`
	DateOrder   string `placeholder:"dmy|mdy|ymd" help:"For dates such as 04/03/2025, where their column does not settle it."`
	Zone        string `name:"tz" placeholder:"ZONE" help:"The zone of times that name none; the board's by default."`
	Encoding    string `placeholder:"NAME" help:"Its encoding, such as windows-1252, unless it is UTF-8 or begins with a byte-order mark."`
	DecimalMark string `placeholder:"point|comma" help:"For values such as 1,000, where their column does not settle it."`
	Decimals    string `placeholder:"N" help:"For values with fractions: how many decimals to keep. With 2, 192.27 becomes 19227."`
	SkipInvalid bool   `help:"Add the valid rows even if others are not."`
}

func (f ScoreFlags) options(id string) client.ScoreImportOptions {
	return client.ScoreImportOptions{
		DryRun: f.DryRun, Map: f.Map, DateOrder: f.DateOrder, Zone: f.Zone, Encoding: f.Encoding,
		DecimalMark: f.DecimalMark, Decimals: f.Decimals, SkipInvalid: f.SkipInvalid, ID: id,
	}
}

func (f ScoreFlags) printer(c console, r *remote, file string) importPrinter {
	return importPrinter{console: c, remote: r, file: file, dryRun: f.DryRun, one: "score", many: "scores"}
}

// outcome fails if invalid rows have kept a file out.
func (f ScoreFlags) outcome(file string, sum *client.ImportReport) error {
	if sum.Failed == 0 || f.SkipInvalid {
		return nil
	}
	return failWith(exitUsage, "%s has %s; nothing was added", file,
		plural(int64(sum.Failed), "invalid row", "invalid rows"))
}

type boardImport struct {
	BoardArg

	File string `arg:"" help:"CSV, TSV, xlsx, JSON or JSON Lines; - is standard input."`

	ScoreFlags

	Again bool `help:"Add the scores even if the board has had this file before."`
	Async bool `help:"Have the server import it in the background, and print the job's ID. For up to 256 MiB."`
}

func (i *boardImport) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	file, release, err := openUpload(i.File, transfer.MaxScoreFileBytes)
	if err != nil {
		return err
	}
	defer release()
	out, options := i.printer(c, r, i.File), i.options("")
	if i.Again {
		options.ID = rand.Text()
	}
	if i.Async {
		return out.printJob(server.StartScoreImport(ctx, i.Name, out.sending(file), options))
	}
	sum, err := importScores(ctx, out, server, i.Name, file, options)
	switch {
	case err == nil:
		return cmp.Or(out.printSummary(&sum), i.outcome(i.File, &sum))
	case sum.Rows == 0:
		return out.refusal(err)
	default:
		return fmt.Errorf("%w; %d of %d rows are known to be in, and the same command without --again adds the rest",
			err, sum.RowsDone, sum.Rows)
	}
}

// load adds a file's events, whether or not the board has had them before.
func (a *boardAdd) load(ctx context.Context, c console, r *remote, server *client.Client) error {
	if a.Resume != "" && !resumable(a.Resume) {
		return failWith(exitUsage,
			"--resume %q is not the ID of a load that began within the last day, so its events would count again", a.Resume)
	}
	file, release, err := openUpload(a.File, transfer.MaxScoreFileBytes)
	if err != nil {
		return err
	}
	defer release()
	const shortestEvent = int64(len("a,1\n"))
	id := cmp.Or(a.Resume, newLoadID())
	if file.Size() > board.ImportBatch*shortestEvent && !a.DryRun {
		fmt.Fprintf(c.err, "If this is cut short, finish it within a day with --resume %s\n", id)
	}
	out := a.printer(c, &remote{}, a.File) // --json is only for the count, so problems are printed either way
	sum, err := importScores(ctx, out, server, a.Name, file, a.options(id))
	switch out.remote = r; {
	case err != nil && sum.Rows == 0 && (!client.Temporary(err) || isUnreachable(err)):
		return out.refusal(err)
	case err != nil:
		return fmt.Errorf("%w; %d of %d events are known to be in, "+
			"and once that is mended the same command with --resume %s adds the rest", err, sum.RowsDone, sum.Rows, id)
	case a.DryRun:
		return cmp.Or(out.printSummary(&sum), a.outcome(a.File, &sum))
	}
	if err := a.outcome(a.File, &sum); err != nil {
		return err
	}
	return r.printLine(c, client.Posted{Accepted: sum.Imported + sum.Unchanged},
		"Added %s", plural(int64(sum.Imported), "event", "events"))
}

// importScores sends a file again while the server is busy or away, until it has got no further for scoreRetryTime. The
// board counts no event twice. It fails at once if there is no server to begin with.
func importScores(
	ctx context.Context, out importPrinter, server *client.Client, name string, file *io.SectionReader,
	options client.ScoreImportOptions,
) (furthest client.ImportReport, _ error) {
	progressed, pause := time.Now(), 100*time.Millisecond
	for first := true; ; first = false {
		sum, err := out.follow(server.ImportScoresInParts(ctx, name, out.sending(file), options))
		if !options.DryRun { // what earlier attempts have added is unchanged to this one
			added := min(furthest.Imported, sum.Unchanged)
			sum.Imported, sum.Unchanged = sum.Imported+added, sum.Unchanged-added
		}
		if sum.RowsDone > furthest.RowsDone {
			progressed, pause = time.Now(), 100*time.Millisecond
		}
		if err == nil || sum.Rows > 0 && sum.RowsDone >= furthest.RowsDone {
			furthest = sum
		}
		if err == nil || !client.Temporary(err) || client.CodeOf(err) == client.CodeQuotaExceeded ||
			first && isUnreachable(err) || time.Since(progressed) > scoreRetryTime || !pace.Wait(ctx, pause) {
			return furthest, err
		}
		pause = min(2*pause, 5*time.Second)
	}
}

func isUnreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// newLoadID returns an ID for --resume. It has the time and a checksum in it, so that an ID that is too old or mistyped
// can be refused. The server would not know such an ID, and would add every event again.
func newLoadID() string {
	return withChecksum(strconv.FormatInt(time.Now().Unix(), 36) + "-" + rand.Text()[:8])
}

func withChecksum(text string) string {
	return fmt.Sprintf("%s-%04x", text, uint16(crc32.ChecksumIEEE([]byte(text))))
}

func resumable(id string) bool {
	parts := strings.Split(id, "-")
	began, _ := strconv.ParseInt(parts[0], 36, 64)
	return len(parts) == 3 && id == withChecksum(parts[0]+"-"+parts[1]) &&
		time.Since(time.Unix(began, 0)) < idempotency.Life
}
