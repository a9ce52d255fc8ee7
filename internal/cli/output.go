package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// trackedWriter remembers whether anything has been written.
type trackedWriter struct {
	io.Writer

	used bool
}

func (w *trackedWriter) Write(p []byte) (int, error) {
	w.used = true
	return w.Writer.Write(p)
}

// checkOutputFile refuses to replace a file without --force, or to replace what is no plain file.
func checkOutputFile(path string, force bool) error {
	existing, _ := os.Lstat(path) // any other error shows when the file is written
	switch {
	case existing == nil || path == "-":
		return nil
	case !existing.Mode().IsRegular():
		return failWith(exitUsage, "%s is not a plain file; leave it out to write to standard output", path)
	case !force:
		return failWith(exitConflict, "%s exists already; choose another name, or replace it with --force", path)
	default:
		return nil
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// printTable aligns rows by the width that a terminal gives their text.
func printTable(w io.Writer, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			row[i] = printable(row[i])
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2))
		}
		if _, err := fmt.Fprintln(w, strings.TrimRight(line.String(), " ")); err != nil {
			return err
		}
	}
	return nil
}

// printable replaces control characters, so that a user's text cannot send commands to a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + many
}

// truncate shortens text to at most width characters.
func truncate(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

// formatTime writes a time in the machine's zone, or returns absent for nil.
func formatTime(t *time.Time, absent string) string {
	if t == nil {
		return absent
	}
	return t.Local().Format("2006-01-02 15:04 MST")
}
