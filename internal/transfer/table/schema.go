package table

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Field is a property that a column can hold, such as a link's title. It is an index of Schema.Names.
type Field int

// Schema declares the fields that a kind of file has, and how to recognise their columns.
type Schema struct {
	// Names has each field's own name, and then the other names that its column may have, the likeliest first. Where a
	// column could be either of two fields, the earlier field gets it.
	Names [][]string
	// MapNames are further names by which the option map may call a field.
	MapNames map[string]Field
	// Required are the fields without which a file cannot be read.
	Required []Field
	// Items says what the rows are, such as "links", and Example is one of them as JSON. Both are for messages.
	Items, Example string

	// IsData reports whether a row is plainly not a header or a title.
	IsData func(cells []string) bool
	// Narrow is given the indexes of the unused columns whose names fit a field, the likeliest first. It returns those
	// that are still candidates, of which the first is taken, or else a question. It may be nil.
	Narrow func(c *Columns, f Field, candidates []int) ([]int, error)
	// Inspect is given the first rows, once the columns have been matched by name. It may assign fields by what the cells
	// hold, or return a question. It is called for each separator and worksheet that is tried.
	Inspect func(c *Columns, sample []Row) error
	// IsOwnExport reports whether the columns are those of our own export.
	IsOwnExport func(c *Columns) bool

	// Formats are those that only this kind of file has. They are tried in order, before JSON and CSV.
	Formats []Format
	// ListNames are the keys under which a JSON document may have its list, in the form of NormalizeName.
	ListNames []string
	// Keys are the fields that identify an item. If there are any, a JSON document may be an object with a member for each
	// item, whose name is the first of these fields unless the item has one of them.
	Keys []Field
	// SingleColumn means that a file may be a plain list of the first required field, with one on each line.
	SingleColumn bool
	// Hyperlinks is nil if the cells of a workbook are always read as they show.
	Hyperlinks *Hyperlinks

	indexOnce  sync.Once
	normalized [][]string
	known      map[string]bool
}

// Format is a format of text files.
type Format struct {
	Name string
	// Detect is given up to MaxLineBytes of the file's start, as UTF-8.
	Detect func(start []byte) bool
	// Open calls t.SetRows, and perhaps t.Note.
	Open func(text Text, t *Table) error
	// ChecksEncoding means that the format passes over parts of a file, which need not be valid in its encoding. It calls
	// Text.Check for each row.
	ChecksEncoding bool
}

// Name returns a field's own name.
func (s *Schema) Name(f Field) string { return s.Names[f][0] }

// FieldNames returns the own name of each field.
func (s *Schema) FieldNames() (names []string) {
	for f := range s.fieldCount() {
		names = append(names, s.Name(f))
	}
	return names
}

func (s *Schema) fieldCount() Field { return Field(len(s.Names)) }

// Knows reports whether a column's name is one of any field's.
func (s *Schema) Knows(name string) bool {
	s.indexOnce.Do(s.index)
	return s.known[NormalizeName(name)]
}

// normalizedNames returns a field's names in the form of NormalizeName.
func (s *Schema) normalizedNames(f Field) []string {
	s.indexOnce.Do(s.index)
	return s.normalized[f]
}

func (s *Schema) index() {
	s.known, s.normalized = map[string]bool{}, make([][]string, len(s.Names))
	for f, names := range s.Names {
		for _, name := range names {
			if name = NormalizeName(name); !slices.Contains(s.normalized[f], name) {
				s.known[name], s.normalized[f] = true, append(s.normalized[f], name)
			}
		}
	}
}

// NormalizeName drops letter case, spacing, punctuation and anything in parentheses from a column's name.
func NormalizeName(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
