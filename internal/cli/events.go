package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/transfer/table"
)

type boardAdd struct {
	BoardArg

	Member string `arg:"" optional:"" help:"Who has scored."`
	Value  string `arg:"" optional:"" help:"A whole number."`
	At     string `placeholder:"WHEN" help:"When, such as \"2030-01-31 18:00\" in the board's zone. By default, now."`

	File     string `group:"From a file" short:"f" placeholder:"FILE" help:"CSV with the columns member, value and perhaps at, or JSON Lines; - is standard input."`
	Encoding string `group:"From a file" placeholder:"NAME" help:"Its encoding, such as windows-1252, unless it is UTF-8 or begins with a byte-order mark."`
	Resume   string `group:"From a file" placeholder:"ID" help:"Finish a load that was cut short within the last day, by the ID that it printed."`
}

var negativeNumber = regexp.MustCompile(`^-[0-9]`)

// allowNegative keeps the value in "board add NAME MEMBER -5" from being read as a flag.
func allowNegative(args []string) []string {
	i := slices.IndexFunc(args, negativeNumber.MatchString)
	if i < 0 || args[0] != "board" || !slices.Contains(args[:i], "add") || slices.Contains(args, "--") {
		return args
	}
	end := i + 1 // the end of the positional arguments
	for end < len(args) && (negativeNumber.MatchString(args[end]) || args[end] == "" || args[end][0] != '-') {
		end++
	}
	return slices.Concat(args[:i], args[end:], []string{"--"}, args[i:end])
}

func (a *boardAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if (a.File == "") == (a.Value == "") || a.File != "" && a.Member+a.At != "" {
		return failWith(exitUsage, "give a member and a value, or else --file (see --help)")
	}
	if a.File != "" {
		return a.load(ctx, c, r, server)
	}
	event := client.Event{Member: a.Member}
	var err error
	if event.Value, err = table.ParseValue(a.Value); err != nil {
		return failWith(exitUsage, "the value %w", err)
	}
	if a.At != "" {
		zone, err := a.zone(ctx, server)
		if err != nil {
			return err
		}
		if event.At, err = table.ParseTime(a.At, zone); err != nil {
			return failWith(exitUsage, "--at %w", err)
		}
	}
	posted, err := server.PostEvents(ctx, a.Name, []client.Event{event}, client.Wait())
	if err != nil {
		return err
	}
	return r.printPosted(c, a.Member, posted)
}

func (a *boardAdd) zone(ctx context.Context, server *client.Client) (*time.Location, error) {
	b, err := server.Board(ctx, a.Name)
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Status == http.StatusForbidden {
		return nil, nil // a key that may only post cannot read the zone, but can give times with offsets
	}
	if err != nil {
		return nil, err
	}
	return calendar.Zone(b.Zone)
}

// load checks the whole file before it sends any of it, so that an error on the last line adds nothing.
func (a *boardAdd) load(ctx context.Context, c console, r *remote, server *client.Client) (err error) {
	format := table.ScoreFile{Warn: func(text string) { fmt.Fprintln(c.err, printable(text)) }}
	if a.Resume != "" && !resumable(a.Resume) {
		return failWith(exitUsage,
			"--resume %q is not the ID of a load that began within the last day, so its events would count again", a.Resume)
	}
	if format.Encoding, err = table.ParseEncoding(a.Encoding); err != nil {
		return failWith(exitUsage, "--%w", err)
	}
	if format.Zone, err = a.zone(ctx, server); err != nil {
		return err
	}
	file, release, err := openRereadable(a.File)
	if err != nil {
		return err
	}
	defer release()

	total, reading := 0, newProgress(c, "Checking", file.Size(), true)
	err = format.Read(io.TeeReader(io.NewSectionReader(file, 0, file.Size()), reading), func(int, client.Event) error {
		total++
		return ctx.Err()
	})
	_ = reading.Finish()
	if _, ok := errors.AsType[*table.LineError](err); ok {
		return failWith(exitUsage, "%s: %w; nothing was added", a.File, err)
	}
	if err != nil {
		return err
	}
	format.Warn = func(string) {}
	if err := a.send(ctx, c, server, total, func(each func(int, client.Event) error) error {
		return format.Read(file, each)
	}); err != nil {
		return err
	}
	return r.printLine(c, client.Posted{Accepted: total}, "Added %s", plural(int64(total), "event", "events"))
}

var errStopReading = errors.New("no more events are wanted")

func (a *boardAdd) send(
	ctx context.Context, c console, server *client.Client, total int, read func(each func(int, client.Event) error) error,
) error {
	var lines [2 * board.MaxEvents]int // a ring of the latest events' line numbers, for an error message
	events := func(yield func(client.Event, error) bool) {
		number := 0
		err := read(func(line int, e client.Event) error {
			if lines[number%len(lines)], number = line, number+1; !yield(e, nil) {
				return errStopReading
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopReading) {
			yield(client.Event{}, err)
		}
	}
	id := cmp.Or(a.Resume, newLoadID())
	if total > board.MaxEvents {
		fmt.Fprintf(c.err, "If this is cut short, finish it within a day with --resume %s\n", id)
	}
	bar := newProgress(c, "Adding", int64(total), false)
	loaded, err := server.LoadEvents(ctx, a.Name, events, client.Load{ID: id, Progress: func(loaded int) {
		_ = bar.Set(loaded)
	}})
	if _ = bar.Clear(); err == nil {
		return nil
	}
	problem, answered := errors.AsType[*client.Problem](err)
	var number int
	var field string
	if answered && len(problem.Errors) == 1 {
		if n, _ := fmt.Sscanf(problem.Errors[0].Field, "events[%d].%s", &number, &field); n == 2 {
			err = reword(err, "%s: line %d: %s %s", a.File, lines[(loaded+number)%len(lines)], field, problem.Errors[0].Message)
		}
	}
	if loaded == 0 && answered && !client.Temporary(problem) {
		return fmt.Errorf("%w; nothing was added", err)
	}
	return fmt.Errorf("%w; %d of %d events are known to be in, "+
		"and once that is mended the same command with --resume %s adds the rest", err, loaded, total, id)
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

// openRereadable opens a file so that it can be read more than once. A pipe is first copied to a temporary file.
func openRereadable(path string) (_ *io.SectionReader, release func(), err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, nil, failWith(exitUsage, "%w", err)
		}
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && path != "-" {
		return io.NewSectionReader(file, 0, info.Size()), func() { _ = file.Close() }, nil
	}
	defer file.Close()
	spool, err := tempfile.New()
	if err != nil {
		return nil, nil, err
	}
	release = func() { _ = spool.Close() }
	size, err := io.Copy(spool, file)
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(spool, 0, size), release, nil
}

// newProgress returns a progress bar that shows only on a terminal, and is erased when it finishes.
func newProgress(c console, doing string, total int64, ofBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, 1),
		progressbar.OptionSetWriter(c.err), progressbar.OptionSetVisibility(isTerminal(c.err)),
		progressbar.OptionSetDescription(doing),
		progressbar.OptionShowBytes(ofBytes), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
	)
}
