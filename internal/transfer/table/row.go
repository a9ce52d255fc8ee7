package table

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/lib/fault"
)

// Row is one entry of a file: a line of CSV, a row of a worksheet, or a JSON object.
type Row struct {
	*Columns // may be nil if Problem is set

	Line  int // where it begins, from 1
	Cells []string
	// Problem says why the row cannot be read, and continues "the row".
	Problem string
	// Warning says how the cells differ from what the file has.
	Warning string

	shown map[int]string // by index, the texts of the cells that hold the address of their hyperlink
}

// Rows are the rows of a file, in order. They can be read any number of times. An error ends them.
type Rows = iter.Seq2[Row, error]

// URLPattern matches a cell that holds a web address, with or without its scheme.
var URLPattern = regexp.MustCompile(`(?i)^\s*(https?://.*|[\pL\d-]+(\.[\pL\d-]+)*\.\pL{2,}(:\d+)?([/?#]\S*)?\s*)$`)

// Check returns an error if the row cannot be read, or if the cell of any field cannot.
func (r *Row) Check() error {
	if r.Problem != "" {
		return fault.InvalidRow.New("the row %s", r.Problem)
	}
	if len(r.Cells) > len(r.Names) && (len(r.Cells) > r.width || !IsBlank(r.Cells[len(r.Names):])) {
		return fault.InvalidRow.New("the row has %d columns, not %d; a text with the separator in it needs quotes",
			len(r.Cells), len(r.Names))
	}
	for i, cell := range r.Cells {
		if problem, unreadable := strings.CutPrefix(cell, unreadableCell); unreadable && r.FieldAt(i) >= 0 {
			return fault.InvalidValue.Field(r.schema.Name(r.FieldAt(i)), "%s", problem)
		}
	}
	return nil
}

// Cell returns the cell with index i, or "" if the row has none.
func (r *Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Raw returns a field's cell without trimming it, or "" if the row has none. It undoes EscapeFormula in our own CSV
// export.
func (r *Row) Raw(f Field) string {
	if shown, linked := r.shown[r.Index(f)]; linked && f != r.schema.Hyperlinks.Target {
		return shown // the Label may share its column with the Target
	}
	if r.OwnExport && !r.Exact {
		return UnescapeFormula(r.Cell(r.Index(f)))
	}
	return r.Cell(r.Index(f))
}

// Name reads a cell that holds a name. It is trimmed, unless the format is exact or the file is our own export.
func (r *Row) Name(f Field) string {
	if r.OwnExport || r.Exact {
		return r.Raw(f)
	}
	return Trim(r.Raw(f))
}

// Text reads a cell that holds free text. It is like Name, but where that trims, the NULL and \N of database dumps mean
// no text.
func (r *Row) Text(f Field) string {
	if text := r.Name(f); r.OwnExport || r.Exact || text != "NULL" && text != `\N` {
		return text
	}
	return ""
}

// Value reads a cell that holds a number, a date or the like. See the function Value.
func (r *Row) Value(f Field) string { return Value(r.Raw(f)) }

var placeholders = []string{"-", "–", "—", "n/a", "na", "null", `\n`}

// Value trims a cell, and returns "" for a placeholder such as "n/a".
func Value(cell string) string {
	if text := Trim(cell); text == "" || len(text) > 4 || !slices.Contains(placeholders, strings.ToLower(text)) {
		return text
	}
	return ""
}

// Trim removes the spaces around a text, invisible ones too.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

// IsBlank reports whether the cells have nothing but spaces.
func IsBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}
