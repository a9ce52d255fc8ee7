package table

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/lib/fault"
)

// Mapping is the parsed value of the import option "map". It gives a field the name or number of its column, or "" to
// leave the field out. Keys past the schema's last field are columns to skip.
type Mapping map[Field]string

// Column returns what a Mapping calls the column with index i.
func Column(i int) string { return strconv.Itoa(i + 1) }

var mappingStart = regexp.MustCompile(`(?:^|,)\s*([A-Za-z_]+)\s*:`)

// parseMapping reads the import option "map", which may be empty.
func (s *Schema) parseMapping(text string) (Mapping, error) {
	m, starts := Mapping{}, mappingStart.FindAllStringSubmatchIndex(text, -1)
	if text != "" && (starts == nil || starts[0][0] != 0) {
		return nil, fault.InvalidValue.Field("map", "must be pairs of a field and its column, such as %s:Target,%s:2",
			s.Name(0), s.Name(1))
	}
	for i, start := range starts {
		name, end := text[start[2]:start[3]], len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		f := Field(slices.IndexFunc(s.Names, func(names []string) bool {
			return NormalizeName(names[0]) == NormalizeName(name)
		}))
		if other, found := s.MapNames[NormalizeName(name)]; found {
			f = other
		} else if name == "skip" {
			f = s.fieldCount() + Field(i)
		}
		if _, twice := m[f]; f < 0 || twice {
			return nil, fault.InvalidValue.Field("map",
				"%.40q is not a field, or is given twice; use skip, or each of these once: %s",
				name, strings.Join(s.FieldNames(), ", "))
		}
		m[f] = strings.TrimSpace(text[start[1]:end])
	}
	return m, nil
}

// formatMapping is the inverse of parseMapping.
func (s *Schema) formatMapping(m Mapping) string {
	var pairs []string
	for _, f := range slices.Sorted(maps.Keys(m)) {
		name := "skip"
		if f < s.fieldCount() {
			name = s.Name(f)
		}
		pairs = append(pairs, name+":"+m[f])
	}
	return strings.Join(pairs, ",")
}

// maxChoices bounds the choices of a question, since a file may have thousands of columns.
const maxChoices = 30

// AskMap returns a question that the option map answers. The reason continues "map is needed, since".
func AskMap(reason string, choices ...fault.Choice) error {
	return fault.MapRequired.Field("map", "is needed, since %s", reason).
		WithChoices(choices[:min(len(choices), maxChoices)]...)
}

// Choice returns an answer to AskMap that adds to the mapping that the user has given.
func (c *Columns) Choice(label string, more Mapping) fault.Choice {
	m := Mapping{}
	maps.Copy(m, c.mapping)
	maps.Copy(m, more)
	return fault.Choice{Value: c.schema.formatMapping(m), Label: label}
}

// UseChoice returns the answer that the column with index i holds a field.
func (c *Columns) UseChoice(f Field, i int) fault.Choice {
	return c.Choice(fmt.Sprintf("%s is the %s", c.Describe(i), c.schema.Name(f)), Mapping{f: Column(i)})
}

// SkipChoice returns the answer that the column with index i is not to be imported.
func (c *Columns) SkipChoice(i int) fault.Choice {
	key := c.schema.fieldCount()
	for f := range c.mapping {
		key = max(key, f+1)
	}
	return c.Choice(c.Describe(i)+" is left out", Mapping{key: Column(i)})
}

// Describe names the column with index i in a message.
func (c *Columns) Describe(i int) string {
	if name := Trim(c.Names[i]); name != "" {
		return fmt.Sprintf("the column %.40q", name)
	}
	return "column " + Column(i)
}

// AskWhich returns the question which of some columns holds a field.
func (c *Columns) AskWhich(f Field, candidates []int, reason string) error {
	var choices []fault.Choice
	for _, i := range candidates[:min(len(candidates), maxChoices)] {
		choices = append(choices, c.UseChoice(f, i))
	}
	return AskMap(reason, choices...)
}

// AskWhichOfTwins is AskWhich for columns whose names all fit the field.
func (c *Columns) AskWhichOfTwins(f Field, candidates []int) error {
	return c.AskWhich(f, candidates, fmt.Sprintf("the columns %.40q and %.40q could both be the %s",
		c.Names[candidates[0]], c.Names[candidates[1]], c.schema.Name(f)))
}
