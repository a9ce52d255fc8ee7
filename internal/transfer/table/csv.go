package table

import (
	"bufio"
	"fmt"
	"strings"

	"shortlist/internal/lib/fault"
)

const (
	maxColumns = 16_384
	// maxCellLines is how many lines one row may span. It is more than any valid title has.
	maxCellLines = 2000
	// maxRereads is how many lines of a file may be read a second time because of stray quotes.
	maxRereads = 1_000_000
)

// csvReader reads CSV with any line ends. A stray quote costs only the line that has it.
//
// encoding/csv is not used because it loses every row up to the next quote, and does not take a bare CR for a line end.
type csvReader struct {
	lines     *bufio.Scanner
	separator string
	buffered  []string // the lines that have been scanned, from the current row's first
	used      int      // how many of those the current row has used
	reread    int
}

// noSeparator is the separator of a file with one column, in which each line is a cell.
const noSeparator = "\n"

// csvRows returns the rows of the file that are not blank.
func (t Text) csvRows(separator string) Rows {
	return func(yield func(Row, error) bool) {
		d := csvReader{lines: t.Lines(), separator: separator}
		for line := 1; ; line, d.buffered, d.used = line+d.used, d.buffered[d.used:], 0 {
			first, found := d.nextLine()
			if !found {
				break
			}
			r := Row{Line: line}
			if r.Cells, r.Problem = d.split(first); r.Problem != "" {
				d.reread, d.used = d.reread+d.used-1, 1
			}
			if d.reread > maxRereads {
				yield(r, fault.InvalidFile.New("the file has too many quotes that are never closed, the last on line %d", line))
				return
			}
			if (r.Problem != "" || !IsBlank(r.Cells)) && !yield(r, nil) {
				return
			}
		}
		if err := ScanError(d.lines); err != nil {
			yield(Row{}, err)
		}
	}
}

func (d *csvReader) nextLine() (line string, found bool) {
	if d.used == len(d.buffered) {
		if !d.lines.Scan() {
			return "", false
		}
		d.buffered = append(d.buffered, d.lines.Text())
	}
	d.used++
	return d.buffered[d.used-1], true
}

// split returns the cells of the row that begins with the given line, reading more lines if a cell spans them.
func (d *csvReader) split(rest string) (cells []string, problem string) {
	size := len(rest)
	for more := true; more; {
		var cell string
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); ok {
			if cell, rest, ok = d.unquote(quoted, &size); !ok {
				return nil, "has a quote that is never closed"
			}
			if rest, more = strings.CutPrefix(strings.TrimLeft(rest, " "), d.separator); !more && trimLineEnd(rest) != "" {
				return nil, `has a stray quote; within quotes, write one as ""`
			}
		} else if cell, rest, more = strings.Cut(rest, d.separator); !more || d.separator == noSeparator {
			cell = trimLineEnd(cell)
		}
		if cells, more = append(cells, cell), more && d.separator != noSeparator; len(cells) > maxColumns {
			return nil, fmt.Sprintf("has more than %d columns", maxColumns)
		}
	}
	// Whatever converted the file's line ends has converted those inside its cells too, so that is undone.
	if end := lineEnd(d.buffered[d.used-1]); d.used > 1 && end != "" {
		for i := range cells {
			cells[i] = strings.ReplaceAll(cells[i], end, "\n")
		}
	}
	return cells, ""
}

// unquote reads a cell up to its closing quote, and adds the length of any further lines to size.
func (d *csvReader) unquote(rest string, size *int) (cell, after string, closed bool) {
	var text strings.Builder
	for {
		part, after, found := strings.Cut(rest, `"`)
		text.WriteString(part)
		switch {
		case found && !strings.HasPrefix(after, `"`):
			return text.String(), after, true
		case found:
			text.WriteByte('"')
			rest = after[1:]
		default:
			rest, found = d.nextLine()
			if *size += len(rest); !found || *size > MaxLineBytes || d.used > maxCellLines {
				return "", "", false
			}
		}
	}
}

// trimLineEnd also removes the Ctrl-Z with which DOS ends a file.
func trimLineEnd(line string) string { return strings.TrimRight(line, "\r\n\x1a") }

func lineEnd(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }
