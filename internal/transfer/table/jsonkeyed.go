package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"shortlist/internal/lib/jsontext"
)

// schemaKey is the member by which a JSON file tells an editor its schema. It is no item, though it has a URL.
const schemaKey = "$schema"

// maxURLsPerField is how many members that look like items an item may have, such as the address of an image, for each
// plain field that it has, such as a title.
const maxURLsPerField = 5

// keyedObject is an object with a member for each item, as in {"docs": "https://…"} or {"docs": {"url": "https://…"}}.
type keyedObject struct {
	path     []string // the names of the members that lead to it from the top of the document
	items    int      // how many of its members look like items, in the start of the file
	usesKeys bool     // a member's name identifies its item, which has no field of its own for that
}

// needsKeys reports whether every item must have a key, as a score must have a member.
func (s *Schema) needsKeys() bool { return slices.Contains(s.Required, s.Keys[0]) }

// keyedValue returns the field that the plain value of a keyed object's member is.
func (s *Schema) keyedValue() Field { return s.Required[len(s.Required)-1] }

// member is a member of an object in the start of a file.
type member struct {
	name     string
	text     string // if its value is a string or a number
	isObject bool
	members  []member

	firstObject []member // the members of its first element, if it is an array that begins with an object
}

// readMembers reads an object after its opening brace, as far as the input goes.
func readMembers(in *json.Decoder, depth int) (members []member) {
	for in.More() {
		key, err := in.Token()
		if err != nil {
			return members
		}
		var m member
		m.name, _ = key.(string)
		value, err := in.Token()
		switch value.(type) {
		case string, float64:
			m.text = fmt.Sprint(value)
		}
		if m.isObject = value == json.Delim('{'); m.isObject && depth <= maxListDepth {
			m.members = readMembers(in, depth+1)
		} else if value == json.Delim('[') && depth <= maxListDepth {
			m.firstObject = readFirstObject(in, depth+1)
		} else if _, nests := value.(json.Delim); nests {
			skipNested(in)
		}
		if err != nil {
			return members
		}
		if m.name != schemaKey {
			members = append(members, m)
		}
	}
	_, _ = in.Token() // the closing brace; the reading of the whole file reports any error
	return members
}

// readFirstObject reads an array after its opening bracket. If that begins with an object, it returns its members.
func readFirstObject(in *json.Decoder, depth int) (members []member) {
	switch first, _ := in.Token(); first {
	case json.Delim(']'):
		return nil
	case json.Delim('{'):
		members = readMembers(in, depth)
	case json.Delim('['):
		skipNested(in)
	}
	skipNested(in)
	return members
}

// skipNested reads the rest of an object or array that has just been opened.
func skipNested(in *json.Decoder) {
	for depth := 1; depth > 0; {
		switch token, err := in.Token(); {
		case err != nil:
			return
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
}

// findKeyed returns the object whose members are the items of a file with this start, or nil if it has none.
func (j *jsonReader) findKeyed(start []byte) *keyedObject {
	in := json.NewDecoder(bytes.NewReader(start))
	readDocument := func() []member {
		if opening, _ := in.Token(); opening != json.Delim('{') || j.schema.Keys == nil {
			return nil
		}
		return readMembers(in, 0)
	}
	first := readDocument()
	keyed := j.keyedIn(first)
	if keyed != nil && keyed.items == 1 && !json.Valid(start[:in.InputOffset()]) {
		return nil // as in JSON Lines whose first line is cut short, and so seems to hold the second
	}
	if keyed == nil || len(keyed.path) > 0 && j.isListName(keyed.path[0]) {
		return keyed
	}
	// The objects of JSON Lines repeat their keys.
	names := map[string]bool{}
	for _, m := range first {
		names[m.name] = true
	}
	if slices.ContainsFunc(readDocument(), func(m member) bool { return names[m.name] }) {
		return nil
	}
	return keyed
}

// keyedIn returns the keyed object that has these members or lies within them. One under a name of the schema's lists
// comes first. Of several under other names it takes none, as that would lose the rest.
func (j *jsonReader) keyedIn(members []member) *keyedObject {
	var inner []*keyedObject
	for _, m := range members {
		if !m.isObject {
			continue
		}
		if keyed := j.keyedIn(m.members); keyed != nil {
			if keyed.path = slices.Insert(keyed.path, 0, m.name); j.isListName(m.name) {
				return keyed
			}
			inner = append(inner, keyed)
		}
	}
	own, isItem := j.asKeyed(members)
	if j.schema.needsKeys() {
		// Many objects of numbers, such as those on paging, hold no items. So the object must have nothing else.
		if own == nil || own.items < len(members) || slices.ContainsFunc(members, j.isKeyField) {
			return nil
		}
		return own
	}
	if !isItem && len(inner) == 1 && (own == nil || inner[0].items > own.items) {
		return inner[0]
	}
	return own
}

// asKeyed returns an object as a keyed one if at least half of its members look like items, and it is not one itself.
// So {"website": "https://…", "blog": "https://…"} is keyed, and {"website": "https://…", "title": "Home"} is an item.
func (j *jsonReader) asKeyed(members []member) (_ *keyedObject, isItem bool) {
	keyed := &keyedObject{usesKeys: true}
	var unnamedItems, otherFields int
	for _, m := range members {
		isData, isField := !m.isObject && j.schema.IsData([]string{m.text}), j.schema.Knows(m.name)
		switch {
		case m.isObject && slices.ContainsFunc(m.members, j.isRequiredField):
			if keyed.items++; keyed.items == 1 {
				keyed.usesKeys = !j.hasKeyField(m.members)
			}
			unnamedItems++
		case isData:
			if keyed.items++; !isField {
				unnamedItems++
			}
		case isField && !m.isObject:
			otherFields++
		}
	}
	isItem = slices.ContainsFunc(members, func(m member) bool {
		return j.isRequiredField(m) &&
			(unnamedItems <= maxURLsPerField*otherFields || m.name == j.mapping[j.schema.keyedValue()])
	})
	if isItem || keyed.items <= otherFields || 2*keyed.items < len(members) {
		return nil, isItem
	}
	return keyed, false
}

// isRequiredField reports whether a member is the schema's keyedValue, by its name or by the user's mapping.
func (j *jsonReader) isRequiredField(m member) bool {
	return j.isField(m, j.schema.keyedValue())
}

func (j *jsonReader) isKeyField(m member) bool { return j.isField(m, j.schema.Keys[0]) }

func (j *jsonReader) isField(m member, f Field) bool {
	name := NormalizeName(m.name)
	return !m.isObject && name != "" &&
		(slices.Contains(j.schema.normalizedNames(f), name) || name == NormalizeName(j.mapping[f]))
}

func (j *jsonReader) hasKeyField(members []member) bool {
	var names []string
	for _, m := range members {
		names = append(names, m.name)
	}
	c, _ := j.schema.newColumns(names, nil) // any question comes again with the first row
	return slices.ContainsFunc(j.schema.Keys, c.Has)
}

// keyedRow returns the row for a member of the keyed object, or for a pair.
func (j *jsonReader) keyedRow(line int, key string, value json.RawMessage) Row {
	isObject := value[0] == '{'
	if isObject && j.keyed != nil && !j.keyed.usesKeys {
		return j.row(line, value)
	}
	if _, _, isText := jsontext.CutString(value); !isText && !isObject && !j.schema.IsData([]string{string(value)}) {
		return Row{Line: line, Problem: "is neither a text nor an object such as " + j.schema.Example}
	}
	keyField := j.schema.Name(j.schema.Keys[0])
	if Trim(key) == "" {
		return Row{Line: line, Problem: "has an empty key where its " + keyField + " belongs"}
	}
	quotedKey, _ := json.Marshal(key) // a string cannot fail
	object := slices.Concat([]byte(`{"`+keyField+`":`), quotedKey)
	switch rest := bytes.TrimSpace(value[1:]); {
	case !isObject:
		object = slices.Concat(object, []byte(`,"`+j.schema.Name(j.schema.keyedValue())+`":`), value, []byte("}"))
	case rest[0] == '}':
		object = append(object, '}')
	default:
		object = slices.Concat(object, []byte(","), rest)
	}
	return j.row(line, object)
}
