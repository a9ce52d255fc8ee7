package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"shortlist/client"
)

// The names that each column may have, the usual one first.
var (
	memberNames = []string{"member", "player", "user", "username", "name"}
	valueNames  = []string{"value", "score", "points"}
	timeNames   = []string{"at", "reached_at", "time", "timestamp", "date"}
)

// scoreLayout describes the separator and the columns of a CSV file of score events.
type scoreLayout struct {
	comma     rune
	padded    bool // with a space after each comma
	ownExport bool // the file is our own export, whose members went through EscapeFormula
	skip      int  // how many records come before the first event
	// The indexes of the columns, and how many there are. The index at is -1 if there is no such column.
	member, value, at, width int
	ignored                  []string
}

func (l *scoreLayout) reader(r io.Reader) *csv.Reader {
	in := csv.NewReader(r)
	in.Comma, in.TrimLeadingSpace, in.FieldsPerRecord, in.ReuseRecord = l.comma, l.padded, -1, true
	return in
}

// findScoreLayout tries each separator. It looks for a header, and failing that for a first row that is a score event.
func findScoreLayout(start []byte) (scoreLayout, error) {
	if first, _, _ := bytes.Cut(start, []byte("\n")); bytes.Contains(bytes.TrimSuffix(first, []byte("\r")), []byte("\r")) {
		return scoreLayout{}, &LineError{1, "ends in a bare carriage return, as on an old Mac; save the file as CSV in UTF-8"}
	}
	var headerless []scoreLayout
	for _, comma := range ",;\t|" {
		l := scoreLayout{comma: comma}
		in := l.reader(bytes.NewReader(start))
		in.LazyQuotes = true
		for l.skip = 1; l.skip <= maxTitleRows; l.skip++ {
			row, err := in.Read()
			if err != nil {
				break
			}
			line, _ := in.FieldPos(0)
			if isHeader, problem := l.readHeader(row); problem != "" {
				return l, &LineError{line, problem}
			} else if isHeader {
				return l, nil
			}
			if l.skip == 1 && (len(row) == 2 || len(row) == 3) {
				if _, err := ParseValue(row[1]); err == nil {
					headerless = append(headerless, scoreLayout{comma: comma, value: 1, at: 2, width: 3})
				}
			}
		}
	}
	if len(headerless) != 1 {
		return scoreLayout{}, &LineError{
			1, "is neither a header with the columns member, value and perhaps at, nor an event such as amy,10",
		}
	}
	return headerless[0], nil
}

// readHeader sets the indexes of the columns, if the row is a header.
func (l *scoreLayout) readHeader(row []string) (isHeader bool, problem string) {
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = strings.ReplaceAll(strings.ToLower(strings.Trim(cell, " \t\u00a0\"")), " ", "_")
	}
	find := func(wanted []string) (position int) {
		if slices.Contains(names, wanted[0]) {
			wanted = wanted[:1]
		}
		matches := func(name string) bool { return slices.Contains(wanted, name) }
		position = slices.IndexFunc(names, matches)
		if other := slices.IndexFunc(names[position+1:], matches); other >= 0 {
			problem = fmt.Sprintf("has the columns %q and %q; call just one of them %s",
				names[position], names[position+1+other], wanted[0])
		}
		return position
	}
	if l.member, l.value, l.at = find(memberNames), find(valueNames), find(timeNames); l.member < 0 || l.value < 0 {
		return false, ""
	}
	l.width, l.padded = len(row), l.comma != '\t' && strings.HasPrefix(row[1], " ")
	l.ownExport = slices.Equal(names, []string{"rank", "member", "score", "reached_at"})
	for i, name := range names {
		if name != "" && !l.ownExport && i != l.member && i != l.value && i != l.at {
			l.ignored = append(l.ignored, name)
		}
	}
	return true, problem
}

func (f ScoreFile) readCSV(r io.Reader, start []byte, each func(int, client.Event) error) error {
	l, err := findScoreLayout(start)
	if err != nil {
		return err
	}
	if l.ignored != nil {
		f.Warn(fmt.Sprintf("Ignoring the columns %.40q.", l.ignored))
	}
	in, last, warned := l.reader(r), "", false
	defer func() {
		if slices.Contains([]string{"total", "grand total", "sum"}, strings.ToLower(last)) {
			f.Warn(fmt.Sprintf("The last row counts as the member %q. If it is the table's total, remove that member.", last))
		}
	}()
	for n := 0; ; n++ {
		in.LazyQuotes = n < l.skip
		row, err := in.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return &LineError{bad.StartLine, "is not CSV: " + bad.Err.Error()}
		}
		if err != nil {
			return err
		}
		if n == l.skip-1 || IsBlank(row) {
			continue
		}
		line, _ := in.FieldPos(0)
		e, problem := f.rowEvent(&l, row)
		if n < l.skip && problem != "" {
			continue // a title
		}
		if n < l.skip {
			problem = "is an event, but comes above the header"
		}
		if problem != "" {
			return &LineError{line, problem}
		}
		if last = e.Member; !warned && !l.ownExport && strings.TrimSpace(last) != last {
			warned = true
			f.Warn(fmt.Sprintf("On line %d the member %q has spaces around it, which count as part of its name.", line, last))
		}
		if err := each(line, e); err != nil {
			return err
		}
	}
}

func (f ScoreFile) rowEvent(l *scoreLayout, row []string) (e client.Event, problem string) {
	cell := func(position int) string {
		if position < 0 || position >= len(row) {
			return ""
		}
		return row[position]
	}
	if len(row) > l.width && !IsBlank(row[l.width:]) {
		return e, fmt.Sprintf("has %d columns, not %d; a text with %q in it needs quotes", len(row), l.width, l.comma)
	}
	value, err := ParseValue(cell(l.value))
	if err != nil {
		return e, "value " + err.Error()
	}
	if l.ownExport {
		row[l.member] = UnescapeFormula(cell(l.member))
	}
	return f.event(cell(l.member), value, strings.TrimSpace(cell(l.at)))
}
