// Package table reads a file that a person has saved or exported, as rows whose cells hold the fields of a Schema. It
// tells the format (CSV with any separator, xlsx, JSON, JSON Lines, or one of the schema's own), finds the header, and
// applies the user's mapping of fields to columns. It knows nothing of links or boards.
//
// Where a file could mean two things, the error is a question: a *fault.Error that names an option and has choices.
package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
)

// Options are what the user has said about a file.
type Options struct {
	Encoding Encoding
	Mapping  Mapping
}

// ParseOptions reads the import options encoding and map, which may be empty.
func (s *Schema) ParseOptions(encoding, mapping string) (o Options, err error) {
	if o.Encoding, err = parseEncoding(encoding); err == nil {
		o.Mapping, err = s.parseMapping(mapping)
	}
	return o, err
}

// Table is an open file.
type Table struct {
	Rows    Rows     // without the header, and without blank ones
	Columns *Columns // those of the first row; may be nil, and may be set even if Open fails
	Notes   []string // on the file as a whole
	Titles  []Row    // those above the header, which Rows passes over

	schema  *Schema
	mapping Mapping
	format  string
}

var jsonDocument = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{|\]|"|\[\s*["\d]))`)

var jsonAfterComment = regexp.MustCompile(`^\s*(((//|\x60{3})[^\r\n]*|/\*(?s:.*?)\*/)\s+)+(\{\s*"|\[\s*[{"])`)

// Open tells a file's format from its content, and finds its columns. It returns a Table even with an error. A workbook
// keeps its shared strings in scratch, which must be empty.
func Open(file *io.SectionReader, schema *Schema, o Options, scratch tempfile.File) (*Table, error) {
	t := &Table{schema: schema, mapping: o.Mapping}
	if bytes.Equal(firstBytes(file, len(zipMagic)), zipMagic) {
		w, err := openWorkbook(file, scratch)
		if err != nil {
			return t, err
		}
		return t, t.useWorkbook(w)
	}
	text := Text{file, o.Encoding}
	start := text.start(MaxLineBytes)
	own := slices.IndexFunc(schema.Formats, func(format Format) bool { return format.Detect(start) })
	if own < 0 || !schema.Formats[own].ChecksEncoding {
		if _, err := newText(file, o.Encoding); err != nil {
			return t, err
		}
	}
	if len(bytes.TrimSpace(start)) == 0 && len(start) < MaxLineBytes {
		t.Rows = func(func(Row, error) bool) {}
		t.Note("The file is empty.")
		return t, nil
	}
	if own >= 0 {
		t.format = schema.Formats[own].Name
		return t, schema.Formats[own].Open(text, t)
	}
	if jsonDocument.Match(start) {
		return t, t.useJSON(text, start)
	}
	if jsonAfterComment.Match(start) {
		return t, fault.InvalidFile.New("the file has a comment or a Markdown fence before its JSON, " +
			"which allows neither; remove them")
	}
	return t, t.useCSV(text)
}

// Note adds a sentence on the file as a whole.
func (t *Table) Note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// SetRows is how a Format gives its rows, whose cells are exact and lie in columns with the given names.
func (t *Table) SetRows(names []string, rows Rows) (err error) {
	if t.Columns, err = t.schema.newColumns(names, t.mapping); err != nil {
		return err
	}
	t.Columns.Format, t.Columns.Exact = t.format, true
	t.Rows = func(yield func(Row, error) bool) {
		for r, err := range rows {
			if r.Columns = t.Columns; !yield(r, err) {
				return
			}
		}
	}
	sample, err := readSample(rows)
	if err = cmp.Or(err, t.Columns.inspect(sample)); err == nil {
		t.noteIgnored()
	}
	return err
}

func (t *Table) noteIgnored() {
	if names := t.Columns.ignored(); names != nil {
		t.Note("These columns are not kept: %.500s. To use one, name it with the option map.", strings.Join(names, ", "))
	}
}

// useWorkbook chooses the worksheet with the most known column names.
func (t *Table) useWorkbook(w *workbook) error {
	var (
		best   *layout
		chosen worksheet
	)
	for _, candidate := range w.sheets {
		var hyperlinks map[cellPlace]string
		if t.schema.Hyperlinks != nil {
			var err error
			if hyperlinks, err = w.readHyperlinks(candidate); err != nil {
				return damagedWorkbook(err)
			}
		}
		l, err := t.findLayout(w.rows(candidate, hyperlinks), "xlsx")
		if err != nil {
			return err
		}
		if best == nil || l.mappingErr == nil && (best.mappingErr != nil || l.known > best.known) ||
			best.mappingErr != nil && l.known > best.known {
			best, chosen = l, candidate
		}
	}
	if best == nil {
		return fault.InvalidFile.New("the workbook has no sheet that shows")
	}
	if best.From1904 = w.from1904; len(w.sheets) > 1 {
		t.Note("Of the workbook's %d sheets, only %.40q was read.", len(w.sheets), chosen.name)
	}
	return t.useLayout(best)
}
