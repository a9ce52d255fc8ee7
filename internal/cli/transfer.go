package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/client"
	"shortlist/internal/lib/workdir"
	"shortlist/internal/transfer/table"
)

type linkImport struct {
	File      string `arg:"" help:"CSV, TSV, xlsx, JSON or a list of URLs; - is standard input."`
	DryRun    bool   `help:"Report what would happen, and change nothing."`
	Map       string `placeholder:"FIELD:COLUMN,…" help:"Columns that are not recognised, by name or number, as in url:Target,code:2."`
	DateOrder string `placeholder:"dmy|mdy" help:"For dates such as 04/03/2025, where their column does not settle it."`
	Zone      string `name:"tz" placeholder:"ZONE" help:"The zone of times that name none; UTC by default."`
	Encoding  string `placeholder:"NAME" help:"Its encoding, such as windows-1252, unless it is UTF-8 or begins with a byte-order mark."`
	Domain    string `placeholder:"HOST" help:"For rows whose own host is not served; the main domain by default."`
	User      string `placeholder:"EMAIL" help:"For an administrator: the user who is to own the links."`
	Prefix    string `placeholder:"keep|drop" help:"Whether what the short URLs have before their codes, such as /yourls/, becomes part of the codes."`
	Async     bool   `help:"Have the server import it in the background, and print the job's ID. For up to 256 MiB."`
}

// optionsToFlags rewrites the option names in the server's messages as flags.
var optionsToFlags = strings.NewReplacer(
	"the option date_order", "--date-order", "the option ", "--",
	"map: is needed", "--map is needed", "encoding: is needed", "--encoding is needed",
)

func (i *linkImport) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	file, release, err := openRereadable(i.File)
	if err != nil {
		return err
	}
	defer release()
	if file.Size() > table.MaxFileBytes {
		return failWith(exitUsage, "%s is larger than the limit of %s; import it in parts", i.File,
			humanize.IBytes(table.MaxFileBytes))
	}
	var sum client.ImportReport
	sending, bar := newProgress(c, "Sending", file.Size(), true), newProgress(c, "Importing", 0, false)
	options := client.ImportOptions{
		DryRun: i.DryRun, DateOrder: i.DateOrder, Zone: i.Zone, Encoding: i.Encoding, Domain: i.Domain, Map: i.Map,
		User: i.User, Prefix: i.Prefix,
	}
	if i.Async {
		return i.start(ctx, c, r, server, io.TeeReader(file, sending), options)
	}
	for part, failure := range server.ImportInParts(ctx, io.TeeReader(file, sending), options) {
		if part.Rows > 0 {
			bar.ChangeMax(part.Rows)
		}
		if !r.JSON {
			_ = bar.Clear() // it fails only with the terminal
			i.printPart(c, &part)
		}
		sum.Add(part)
		_, err = bar.Set(sum.RowsDone), failure
	}
	_ = bar.Finish()
	if err != nil && sum.Rows == 0 {
		return reword(err, "%s: %s", i.File, optionsToFlags.Replace(err.Error()))
	}
	return cmp.Or(i.printSummary(c, r, &sum), i.outcome(&sum, err))
}

func (i *linkImport) start(
	ctx context.Context, c console, r *remote, server *client.Client, file io.Reader, options client.ImportOptions,
) error {
	j, err := server.StartImport(ctx, file, options)
	if err != nil {
		return reword(err, "%s: %s", i.File, optionsToFlags.Replace(err.Error()))
	}
	if !r.JSON {
		defer fmt.Fprintf(c.err, "That is the job's ID. Follow it with: shortlist job show --wait %d\n", j.ID)
	}
	return r.printLine(c, j, "%d", j.ID)
}

// printPart prints a part's lists, and then empties them. Only the new short URLs go to standard output.
func (i *linkImport) printPart(c console, part *client.ImportReport) {
	for _, note := range part.Notes {
		fmt.Fprintln(c.err, printable(optionsToFlags.Replace(note)))
	}
	for _, p := range part.Problems {
		fmt.Fprintf(c.err, "line %d: %s\n", p.Line, printable(optionsToFlags.Replace(p.Message)))
	}
	for _, l := range part.Links {
		fmt.Fprintf(c.out, "%s\t%s\n", cmp.Or(l.ShortURL, "(new)"), printable(l.URL))
	}
	part.Problems, part.Links = nil, nil
}

func (i *linkImport) printSummary(c console, r *remote, sum *client.ImportReport) error {
	if r.JSON {
		return printJSON(c.out, sum)
	}
	did := "Imported"
	if i.DryRun {
		did = "A dry run: would import"
	}
	_, err := fmt.Fprintf(c.err, "%s %s; %s unchanged, %s failed.\n", did, plural(int64(sum.Imported), "link", "links"),
		humanize.Comma(int64(sum.Unchanged)), humanize.Comma(int64(sum.Failed)))
	return err
}

var errRowsFailed = failWith(exitFailed, "some rows stay out; correct them, and import the same file again")

func (i *linkImport) outcome(sum *client.ImportReport, stop error) error {
	switch {
	case stop != nil:
		return failWith(exitUnavailable, "the import stopped after %d of %d rows, and the same command goes on with it: %w",
			sum.RowsDone, sum.Rows, stop)
	case sum.Failed > 0:
		return errRowsFailed
	default:
		return nil
	}
}

// exportFlags say where an export goes, and in which format.
type exportFlags struct {
	File   string `arg:"" optional:"" help:"A file to write; standard output by default."`
	Format string `placeholder:"csv|jsonl" help:"CSV for a spreadsheet, or JSON Lines. By default, what the file's name ends in, or else csv."`
	Force  bool   `short:"f" help:"Replace the file if it exists."`
}

// check refuses a file name before the server is asked for anything.
func (d *exportFlags) check() error {
	if strings.HasPrefix(strings.ToLower(filepath.Ext(d.File)), ".xls") {
		return failWith(exitUsage,
			"an export is CSV or JSON Lines, and %s would not open; end its name in .csv, which spreadsheets read", d.File)
	}
	return checkOutputFile(d.File, d.Force)
}

// save writes an export. A file gets its name only once it is complete.
func (d *exportFlags) save(c console, r *remote, open func(format string) (io.ReadCloser, error)) error {
	if err := d.check(); err != nil {
		return err
	}
	format := "csv"
	if r.JSON || strings.Contains(strings.ToLower(filepath.Ext(d.File)), "json") {
		format = "jsonl"
	}
	export, err := open(cmp.Or(d.Format, format))
	if err != nil {
		return err
	}
	defer export.Close()
	copyTo := func(w io.Writer) error {
		if _, err := io.Copy(w, export); err != nil {
			return fmt.Errorf("the export was cut short: %w", err)
		}
		return nil
	}
	if d.File == "" || d.File == "-" {
		return copyTo(c.out)
	}
	work, err := workdir.New(filepath.Dir(d.File))
	if err != nil {
		return err
	}
	defer work.Remove()
	partial, err := os.CreateTemp(work.Path, "export-")
	if err != nil {
		return err
	}
	if err := cmp.Or(copyTo(partial), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), d.File)
}

type linkExport struct {
	exportFlags

	User string `placeholder:"EMAIL" help:"As an administrator: export this user's links, or with all, everyone's."`
}

func (e *linkExport) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return e.save(c, r, func(format string) (io.ReadCloser, error) { return server.Export(ctx, format, e.User) })
}

type boardExport struct {
	PeriodArg
	exportFlags
}

func (e *boardExport) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return e.save(c, r, func(format string) (io.ReadCloser, error) { return server.ExportBoard(ctx, e.ref(), format) })
}
