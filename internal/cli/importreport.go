package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"shortlist/client"
)

// importPrinter shows what the server says about an import of links or of scores.
type importPrinter struct {
	console

	remote    *remote
	file      string
	dryRun    bool
	one, many string // what the rows are
	place     string // the workspace that links go to, if that is known
}

// optionInMessage matches where the server's messages name an option of the API.
var optionInMessage = regexp.MustCompile(`the option ([a-z_]+)|^([a-z_]+): (is needed)`)

// optionsToFlags rewrites the option names in a message as flags.
func optionsToFlags(message string) string {
	return optionInMessage.ReplaceAllStringFunc(message, func(text string) string {
		match := optionInMessage.FindStringSubmatch(text)
		return strings.TrimSpace(flagOfOption(match[1]+match[2]) + " " + match[3])
	})
}

func flagOfOption(option string) string {
	if option == "id" {
		return "--again"
	}
	return "--" + strings.ReplaceAll(option, "_", "-")
}

// sending returns a file from its start, and shows how much of it has been read.
func (p importPrinter) sending(file *io.SectionReader) io.Reader {
	return io.TeeReader(io.NewSectionReader(file, 0, file.Size()), newProgress(p.console, "Sending", file.Size(), true))
}

// follow prints the parts of a report as they come, and returns their sum.
func (p importPrinter) follow(parts iter.Seq2[client.ImportReport, error]) (sum client.ImportReport, err error) {
	bar := newProgress(p.console, "Importing", 0, false)
	for part, failure := range parts {
		if part.Rows > 0 {
			bar.ChangeMax(part.Rows)
		}
		if !p.remote.JSON {
			_ = bar.Clear() // it fails only with the terminal
			p.printPart(&part)
		}
		sum.Add(part)
		_, err = bar.Set(sum.RowsDone), failure
	}
	_ = bar.Finish()
	return sum, err
}

// printPart prints a part's lists, and then empties the long ones. Only the new short URLs go to standard output.
func (p importPrinter) printPart(part *client.ImportReport) {
	for _, problem := range part.Problems {
		fmt.Fprintf(p.err, "line %d: %s\n", problem.Line, printable(optionsToFlags(problem.Message)))
	}
	for _, note := range part.Notes {
		fmt.Fprintln(p.err, printable(optionsToFlags(note)))
	}
	for _, l := range part.Links {
		fmt.Fprintf(p.out, "%s\t%s\n", cmp.Or(l.ShortURL, "(new)"), printable(l.URL))
	}
	part.Problems, part.Links = nil, nil
}

// previewFields are those that a preview shows, in order, if any row has them.
var previewFields = strings.Fields(
	"domain code url title tags created_at starts_at expires_at clicks disabled member value at")

func (p importPrinter) printPreview(preview []client.PreviewRow) error {
	if len(preview) == 0 {
		return nil
	}
	fields := slices.DeleteFunc(slices.Clone(previewFields), func(field string) bool {
		return !slices.ContainsFunc(preview, func(r client.PreviewRow) bool { return r.Values[field] != "" })
	})
	rows := [][]string{strings.Fields("LINE " + strings.ToUpper(strings.Join(fields, " ")))}
	for _, r := range preview {
		row := []string{strconv.Itoa(r.Line)}
		for _, field := range fields {
			row = append(row, truncate(r.Values[field], 60))
		}
		rows = append(rows, row)
	}
	return printTable(p.err, rows)
}

func (p importPrinter) printSummary(sum *client.ImportReport) error {
	if p.remote.JSON {
		return printJSON(p.out, sum)
	}
	did := "Imported"
	if p.dryRun {
		did = "A dry run: would import"
	}
	if err := p.printPreview(sum.Preview); err != nil {
		return err
	}
	_, err := fmt.Fprintf(p.err, "%s %s; %s unchanged, %s failed.\n", did, plural(int64(sum.Imported), p.one, p.many),
		humanize.Comma(int64(sum.Unchanged)), humanize.Comma(int64(sum.Failed)))
	p.printPlace()
	return err
}

func (p importPrinter) printPlace() {
	if p.place != "" {
		p.remark("This import goes to %s.", p.place)
	}
}

// printJob prints the ID of an import that runs in the background.
func (p importPrinter) printJob(j client.Job, err error) error {
	if err != nil {
		return p.refusal(err)
	}
	if !p.remote.JSON {
		defer p.printPlace()
		defer fmt.Fprintf(p.err, "That is the job's ID. Follow it with: shortlist job show --wait %d\n", j.ID)
	}
	return p.remote.printLine(p.console, j, "%d", j.ID)
}

// refusal returns the error for a file that the server has refused. If that is a question, it prints it with a flag for
// each choice.
func (p importPrinter) refusal(err error) error {
	if problem, ok := errors.AsType[*client.Problem](err); ok && p.printQuestion(problem) {
		return reword(err, "%s: nothing was imported; run the command again with one of those flags", p.file)
	}
	return reword(err, "%s: %s", p.file, optionsToFlags(err.Error()))
}

var plainWord = regexp.MustCompile(`^[\w:,./-]+$`)

// printQuestion reports whether the problem was a question.
func (p importPrinter) printQuestion(problem *client.Problem) bool {
	if len(problem.Errors) != 1 || len(problem.Errors[0].Choices) == 0 {
		return false
	}
	question := problem.Errors[0]
	flag := flagOfOption(question.Field)
	fmt.Fprintf(p.err, "%s %s. Choose:\n", flag, printable(optionsToFlags(question.Message)))
	var rows [][]string
	for _, choice := range question.Choices {
		if !plainWord.MatchString(choice.Value) {
			choice.Value = "'" + strings.ReplaceAll(choice.Value, "'", `'\''`) + "'"
		}
		rows = append(rows, []string{"  " + flag + " " + choice.Value, choice.Label})
	}
	_ = printTable(p.err, rows) // it fails only with the terminal
	return true
}
