package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/jsontext"
)

const (
	// maxListDepth is how deeply a document may nest its list.
	maxListDepth = 3
	// maxFlattenedName is the longest key of an inner object that is flattened. Each of its fields repeats that key.
	maxFlattenedName = 100
)

// jsonReader turns JSON objects into rows, with their keys as the names of the columns.
type jsonReader struct {
	text    Text
	schema  *Schema
	mapping Mapping

	lastColumns *Columns
	mappingErr  error // of the latest object whose keys could not be matched
	sawList     bool  // whether the file has had an array so far

	keyed *keyedObject // nil unless the items are the members of an object
	array []string     // the path of the items' array, if the schema's ListNames do not lead to it
	pairs bool         // see arePairs
	pages pages        // of the current reading
	atEnd func()       // if not nil, it is called once, when a document has been read to its end
}

// SetJSON is how a Format gives its rows if it has turned the file into JSON.
func (t *Table) SetJSON(document []byte) error {
	text := Text{file: io.NewSectionReader(bytes.NewReader(document), 0, int64(len(document)))}
	return t.useJSON(text, text.start(MaxLineBytes))
}

// useJSON reads a document with a list, or JSON Lines.
func (t *Table) useJSON(text Text, start []byte) error {
	j := &jsonReader{text: text, schema: t.schema, mapping: t.mapping}
	j.chooseShape(t, start)
	j.atEnd = func() { j.pages.note(t) }
	sample, err := readSample(t.Rows)
	first := slices.IndexFunc(sample, func(r Row) bool { return r.Columns != nil })
	switch {
	case err != nil:
		return err
	case first >= 0:
		t.Columns = sample[first].Columns
		if err = j.inspect(t.Columns, t.mapping, sample); err == nil {
			t.noteIgnored()
		}
		return err
	case len(sample) > 0 || j.sawList:
		return j.mappingErr
	default:
		return fault.MapRequired.Field("map",
			"is needed, as in %s:KEY, if the file is JSON Lines; else it has no list of %s, "+
				"or several of which none is called %s",
			t.schema.Name(t.schema.Required[0]), t.schema.Items, strings.Join(t.schema.ListNames, ", "))
	}
}

// inspect lets the schema look at the objects that have the keys of c. What it decides holds for all objects.
func (j *jsonReader) inspect(c *Columns, given Mapping, sample []Row) error {
	alike := slices.DeleteFunc(sample, func(r Row) bool { return r.Columns == nil || !slices.Equal(r.Names, c.Names) })
	for i := range alike {
		alike[i].Problem = "" // it can only be a missing field, which may be found now
	}
	before := slices.Clone(c.positions)
	c.mapping = given
	if err := c.inspect(alike); err != nil {
		return err
	}
	m := Mapping{}
	maps.Copy(m, j.mapping)
	for f := range j.schema.fieldCount() {
		if c.positions[f] != before[f] {
			m[f] = (&Row{Cells: c.Names}).Cell(c.Index(f))
		}
	}
	j.mapping, j.lastColumns = m, c
	return nil
}

// chooseShape finds out whether the items are in an array, are the members of an object, or are one on each line.
func (j *jsonReader) chooseShape(t *Table, start []byte) {
	probe := *j
	probe.documents(func(Row, error) bool { return false })
	t.Rows = j.documents
	arrays := j.findArrays(start)
	if !probe.sawList || probe.pages.items == 0 {
		if j.keyed = j.findKeyed(start); j.keyed != nil {
			if slices.ContainsFunc(j.keyed.path, func(name string) bool { return !j.isListName(name) }) {
				t.Note("Of the document, only the object %.80q was read.", strings.Join(j.keyed.path, "."))
			}
			return
		}
		if !probe.sawList && j.isLines(start) {
			t.Rows = j.lines
			return
		}
		if !probe.sawList {
			j.array = j.chooseArray(arrays)
		}
		if j.array != nil {
			t.Note("Of the document, only the array %.80q was read.", strings.Join(j.array, "."))
		}
	}
	j.noteUnread(t, arrays)
	j.pairs = j.arePairs()
}

func (j *jsonReader) isListName(name string) bool {
	return slices.Contains(j.schema.ListNames, NormalizeName(name))
}

// isLines reports whether the file has one object on each line.
func (j *jsonReader) isLines(start []byte) bool {
	objects := 0
	for line := range bytes.Lines(bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))) {
		if probe := *j; bytes.HasPrefix(line, []byte("{")) {
			r := probe.row(0, line)
			if r.Columns != nil {
				objects++
			}
			if r.Problem == "" || probe.mappingErr != nil || objects > 1 {
				return true
			}
		}
	}
	return false
}

// lines reads JSON Lines.
func (j *jsonReader) lines(yield func(Row, error) bool) {
	lines := j.text.Lines()
	for line := 1; lines.Scan(); line++ {
		if object := bytes.TrimSpace(lines.Bytes()); len(object) > 0 && !yield(j.row(line, object), nil) {
			return
		}
	}
	if err := ScanError(lines); err != nil {
		yield(Row{}, err)
	}
}

// documents reads the lists in a JSON document, or in several that follow each other.
func (j *jsonReader) documents(yield func(Row, error) bool) {
	counter := &lineCounter{Reader: j.text.Open()}
	limiter := &entryLimiter{Reader: counter}
	in := json.NewDecoder(limiter)
	err := error(nil)
	for j.pages = (pages{}); err == nil && in.More(); {
		j.pages.hasNext = false
		err = j.eachItem(in, 0, func(key string, item json.RawMessage) bool {
			limiter.nextEntry()
			j.pages.items++
			line := counter.lineAt(in.InputOffset() - int64(len(item)))
			if j.keyed != nil {
				return yield(j.keyedRow(line, key, item), nil)
			}
			if j.pairs {
				if key, value, ok := onlyMember(item); ok {
					return yield(j.keyedRow(line, key, value), nil)
				}
			}
			return yield(j.row(line, item), nil)
		})
	}
	if err == nil {
		if _, err = in.Token(); errors.Is(err, io.EOF) {
			if j.atEnd != nil {
				j.atEnd()
				j.atEnd = nil
			}
			return
		}
	}
	if !errors.Is(err, errStopped) {
		yield(Row{}, parseError(err, "the file cannot be read as JSON after line %d: %v",
			counter.lineAt(in.InputOffset()), err))
	}
}

// eachItem reads the next value. It yields the items of that value if it is an array or the keyed object, and otherwise
// those of any list inside it.
func (j *jsonReader) eachItem(in *json.Decoder, depth int, yield func(key string, item json.RawMessage) bool) error {
	opening, err := in.Token()
	if _, nests := opening.(json.Delim); !nests {
		return err
	}
	isArray := opening == json.Delim('[')
	hasItems := isArray || j.keyed != nil && depth == len(j.keyed.path)
	j.sawList = j.sawList || isArray
	for err == nil && in.More() {
		var key json.Token
		if !isArray {
			if key, err = in.Token(); err != nil {
				break
			}
		}
		name, _ := key.(string)
		if !hasItems && j.leadsToItems(name, depth) {
			err = j.eachItem(in, depth+1, yield)
			continue
		}
		var value json.RawMessage
		switch err = in.Decode(&value); {
		case err != nil, name == schemaKey:
		case !hasItems:
			j.pages.observe(name, value)
		case !yield(name, value):
			err = errStopped
		}
	}
	if err == nil {
		_, err = in.Token()
	}
	return err
}

// leadsToItems reports whether the items may be inside a member of an object at the given depth.
func (j *jsonReader) leadsToItems(name string, depth int) bool {
	if j.keyed != nil {
		return name == j.keyed.path[depth]
	}
	if j.array != nil {
		return depth < len(j.array) && name == j.array[depth]
	}
	return j.isListName(name) && depth < maxListDepth
}

func (j *jsonReader) row(line int, object []byte) Row {
	if c := j.lastColumns; c != nil && c.missing() < 0 {
		if cells := flatCells(object, c.Names); cells != nil {
			return Row{Columns: c, Line: line, Cells: cells}
		}
	}
	r := Row{Line: line}
	var fields map[string]json.RawMessage
	if jsontext.Measure(object).Values > jsontext.MaxValues {
		r.Problem = fmt.Sprintf("has more than the limit of %d values", jsontext.MaxValues)
		return r
	}
	if _, rest, ok := jsontext.CutString(object); ok && len(rest) == 0 && j.schema.SingleColumn {
		fields = map[string]json.RawMessage{j.schema.Name(j.schema.Required[0]): object}
	} else if json.Unmarshal(object, &fields) != nil {
		r.Problem = "is not a JSON object such as " + j.schema.Example
		return r
	}
	flatten(fields)
	names := slices.Sorted(maps.Keys(fields))
	for _, name := range names {
		r.Cells = append(r.Cells, cellOf(fields[name]))
	}
	if j.lastColumns == nil || !slices.Equal(j.lastColumns.Names, names) {
		c, err := j.schema.newColumns(names, j.mappingFor(names))
		if err != nil {
			r.Problem, j.mappingErr = err.Error(), err
			return r
		}
		j.lastColumns, c.Format, c.Exact = c, "json", true
	}
	if r.Columns = j.lastColumns; r.missing() >= 0 {
		r.Problem = fmt.Sprintf("has no %s; name its key with the option map, as in %[1]s:KEY", j.schema.Name(r.missing()))
	}
	return r
}

// mappingFor returns the mapping for an object with the given keys. A column number refers to the keys of the file's
// first object. Later objects may lack a mapped key.
func (j *jsonReader) mappingFor(names []string) Mapping {
	m := maps.Clone(j.mapping)
	for f, wanted := range m {
		isWanted := func(name string) bool { return NormalizeName(name) == NormalizeName(wanted) }
		if n, err := strconv.Atoi(wanted); j.lastColumns == nil && err == nil && n > 0 && n <= len(names) {
			m[f] = names[n-1]
		} else if j.lastColumns != nil && !slices.ContainsFunc(names, isWanted) {
			m[f] = ""
		}
	}
	if j.lastColumns == nil {
		j.mapping = m
	}
	return m
}

// flatten replaces each inner object with its fields, under names such as allow.users.
func flatten(fields map[string]json.RawMessage) {
	for _, name := range slices.Collect(maps.Keys(fields)) {
		var inner map[string]json.RawMessage
		if fields[name][0] == '{' && len(name) <= maxFlattenedName && json.Unmarshal(fields[name], &inner) == nil {
			delete(fields, name)
			for key, value := range inner {
				fields[name+"."+key] = value
			}
		}
	}
}

func cellOf(value json.RawMessage) string {
	if text, _, ok := jsontext.CutString(value); ok {
		return string(text)
	}
	if value[0] == '"' {
		return unreadableCell + "has half of a Unicode character"
	}
	if text := string(value); text != "null" {
		return strings.TrimSpace(text)
	}
	return ""
}

// lineCounter finds the line of an offset in what has been read through it.
type lineCounter struct {
	io.Reader

	uncounted []byte // what has been read from offset on
	offset    int64
	lineEnds  int // before offset
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.uncounted = append(c.uncounted, p[:n]...)
	return n, err
}

// lineAt must be called with offsets in increasing order.
func (c *lineCounter) lineAt(offset int64) int {
	part := c.uncounted[:max(offset-c.offset, 0)]
	c.lineEnds += max(bytes.Count(part, []byte("\n")), bytes.Count(part, []byte("\r")))
	c.uncounted, c.offset = c.uncounted[len(part):], c.offset+int64(len(part))
	return c.lineEnds + 1
}
