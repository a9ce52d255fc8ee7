package table

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/lib/fault"
)

// Columns says which cell of a row holds each field. The rows of a file share them, except in JSON, where each object
// has its own keys.
type Columns struct {
	Names      []string // as the header has them; all empty if there is none
	Normalized []string // see NormalizeName
	Examples   []string // each column's first cell that is not empty; nil until the first rows have been inspected

	Format    string // "csv", "xlsx", "json", or the name of one of the schema's formats
	Exact     bool   // the format delimits its texts, so spaces around one belong to it
	OwnExport bool   // the file is our own export
	From1904  bool   // see workbook.from1904

	schema    *Schema
	mapping   Mapping
	positions []int // of each field, from 1; 0 if it has no column
	skipped   []int // positions, from 1
	known     int   // how many columns have a name that is recognised or mapped
	width     int   // the cells in a row, counting empty ones at its end; 0 if unknown
}

// Has reports whether a field has a column.
func (c *Columns) Has(f Field) bool { return c.positions[f] > 0 }

// Index returns the index of a field's column, or -1.
func (c *Columns) Index(f Field) int { return c.positions[f] - 1 }

// Assign gives a field the column with index i, or none if i is -1.
func (c *Columns) Assign(f Field, i int) { c.positions[f] = i + 1 }

// AddColumn adds a column without a name, which none of the first rows has.
func (c *Columns) AddColumn() { c.Names, c.Normalized = append(c.Names, ""), append(c.Normalized, "") }

// FieldAt returns the field in the column with index i, or -1.
func (c *Columns) FieldAt(i int) Field { return Field(slices.Index(c.positions, i+1)) }

// IsUnused reports whether the column with index i has no field, and the user has not asked to skip it.
func (c *Columns) IsUnused(i int) bool { return c.FieldAt(i) < 0 && !slices.Contains(c.skipped, i+1) }

// IsMapped reports whether the user has given a field a column, or has left it out.
func (c *Columns) IsMapped(f Field) bool {
	_, mapped := c.mapping[f]
	return mapped
}

// HasMapping reports whether the user has given the option map.
func (c *Columns) HasMapping() bool { return len(c.mapping) > 0 }

// HasName reports whether a column has a name, which is in the form of NormalizeName.
func (c *Columns) HasName(name string) bool { return slices.Contains(c.Normalized, name) }

// HasHeader reports whether the columns have names.
func (c *Columns) HasHeader() bool { return !IsBlank(c.Names) }

// Unused returns the indexes of the columns for which IsUnused is true.
func (c *Columns) Unused() (indexes []int) {
	for i := range c.Names {
		if c.IsUnused(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// newColumns assigns fields to named columns, first by the mapping and then by their names. It returns the columns even
// with an error, so that the user can be shown them.
func (s *Schema) newColumns(names []string, m Mapping) (_ *Columns, firstErr error) {
	c := &Columns{Names: names, schema: s, mapping: m, positions: make([]int, s.fieldCount())}
	for _, name := range names {
		if c.Normalized = append(c.Normalized, NormalizeName(name)); s.Knows(name) {
			c.known++
		}
	}
	c.OwnExport = s.IsOwnExport(c)
	for _, f := range slices.Sorted(maps.Keys(m)) {
		switch position, err := c.findMapped(m[f]); {
		case err != nil:
			return c, err
		case f < s.fieldCount():
			c.positions[f] = position
		default:
			c.skipped = append(c.skipped, position)
		}
	}
	for f := range s.fieldCount() {
		if !c.IsMapped(f) {
			firstErr = cmp.Or(firstErr, c.findByName(f))
		}
	}
	return c, firstErr
}

// findMapped returns the position, from 1, of the column that a mapping names, or 0 for an empty name.
func (c *Columns) findMapped(wanted string) (int, error) {
	if number, err := strconv.Atoi(cmp.Or(wanted, "0")); err == nil && number >= 0 && number <= len(c.Names) {
		return number, nil
	}
	i := slices.IndexFunc(c.Names, func(name string) bool { return strings.TrimSpace(name) == wanted })
	if i < 0 && NormalizeName(wanted) != "" {
		i = slices.Index(c.Normalized, NormalizeName(wanted))
	}
	if i < 0 {
		return 0, fault.InvalidValue.Field("map", "%.40q is not a column of the file, which has %.30q",
			wanted, c.Names[:min(len(c.Names), 40)])
	}
	c.known++
	return i + 1, nil
}

// findByName gives a field the unused column with its likeliest name, if any. It asks if two are equally likely.
func (c *Columns) findByName(f Field) (err error) {
	var found []int
	for _, wanted := range c.schema.normalizedNames(f) {
		for i, name := range c.Normalized {
			if name == wanted && c.IsUnused(i) {
				found = append(found, i)
			}
		}
	}
	if c.schema.Narrow != nil && len(found) > 0 {
		if found, err = c.schema.Narrow(c, f, found); err != nil {
			return err
		}
	}
	if len(found) > 1 && c.Normalized[found[0]] == c.Normalized[found[1]] {
		return c.AskWhichOfTwins(f, found)
	}
	if len(found) > 0 {
		c.Assign(f, found[0])
	}
	return nil
}

// inspect lets the schema look at the first rows, and then asks for any required field that still has no column.
func (c *Columns) inspect(sample []Row) error {
	c.useLabelsHyperlinks(sample)
	var readable []Row
	for _, r := range sample {
		if r.Columns = c; r.Problem == "" {
			readable = append(readable, r.withShownTexts())
		}
	}
	c.Examples = make([]string, len(c.Names))
	for _, r := range readable {
		for i, cell := range r.Cells[:min(len(r.Cells), len(c.Names))] {
			c.Examples[i] = cmp.Or(c.Examples[i], Trim(strings.TrimPrefix(cell, unreadableCell)))
		}
	}
	if err := c.schema.Inspect(c, readable); err != nil {
		return err
	}
	if f := c.missing(); f >= 0 {
		return c.AskWhich(f, c.Unused(), "no column of the file is plainly the "+c.schema.Name(f))
	}
	return nil
}

// missing returns the first required field that has no column, or -1.
func (c *Columns) missing() Field {
	for _, f := range c.schema.Required {
		if !c.Has(f) {
			return f
		}
	}
	return -1
}

// ignored returns the names of the columns that are not imported, and that the user has not asked to skip.
func (c *Columns) ignored() (names []string) {
	for _, i := range c.Unused() {
		if c.Normalized[i] != "" && !c.OwnExport {
			names = append(names, strings.TrimSpace(c.Names[i]))
		}
	}
	return names
}
