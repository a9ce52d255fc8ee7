package table

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// objectArray is an array of objects in a document.
type objectArray struct {
	path     []string // the names of the members that lead to it from the top of the document
	hasItems bool     // its first object has the field that an item needs
}

// findArrays returns the arrays of objects in the start of a file. It leaves out those that belong to an item, as a
// link's rules do.
func (j *jsonReader) findArrays(start []byte) []objectArray {
	in := json.NewDecoder(bytes.NewReader(start))
	if opening, _ := in.Token(); opening != json.Delim('{') || j.schema.Keys == nil {
		return nil
	}
	return j.arraysIn(readMembers(in, 0), nil)
}

func (j *jsonReader) arraysIn(members []member, parents []string) (arrays []objectArray) {
	if slices.ContainsFunc(members, j.isRequiredField) {
		return nil
	}
	for _, m := range members {
		switch path := append(slices.Clip(parents), m.name); {
		case m.isObject:
			arrays = append(arrays, j.arraysIn(m.members, path)...)
		case m.firstObject != nil:
			arrays = append(arrays, objectArray{path, slices.ContainsFunc(m.firstObject, j.isRequiredField)})
		}
	}
	return arrays
}

// chooseArray returns the path of the only array, or of the only one with items, or of the only one of those with a
// name of the schema's lists. Otherwise it returns nil, since to take one would lose the rest.
func (j *jsonReader) chooseArray(arrays []objectArray) []string {
	if len(arrays) > 1 {
		arrays = slices.DeleteFunc(slices.Clone(arrays), func(a objectArray) bool { return !a.hasItems })
	}
	if len(arrays) > 1 {
		arrays = slices.DeleteFunc(arrays, func(a objectArray) bool { return !j.isListName(a.path[len(a.path)-1]) })
	}
	if len(arrays) != 1 {
		return nil
	}
	return arrays[0].path
}

// noteUnread names the arrays that seem to have items, and are not read.
func (j *jsonReader) noteUnread(t *Table, arrays []objectArray) {
	var names []string
	for _, a := range arrays {
		isRead := true
		for depth, name := range a.path {
			isRead = isRead && j.leadsToItems(name, depth)
		}
		if a.hasItems && !isRead {
			names = append(names, strings.Join(a.path, "."))
		}
	}
	if names != nil {
		t.Note("These arrays of the document were not read: %.200s.", strings.Join(names, ", "))
	}
}

// onlyMember returns the member of an object that has exactly one.
func onlyMember(item json.RawMessage) (name string, value json.RawMessage, ok bool) {
	in := json.NewDecoder(bytes.NewReader(item))
	if opening, _ := in.Token(); opening != json.Delim('{') {
		return "", nil, false
	}
	key, _ := in.Token()
	name, ok = key.(string)
	ok = ok && in.Decode(&value) == nil && !in.More()
	return name, value, ok
}

// arePairs reports whether the first items of the list each have one member, under a name of its own, as in
// [{"docs": "https://…"}, {"blog": "https://…"}]. Such a list says what a keyed object does.
func (j *jsonReader) arePairs() bool {
	probe, names, arePairs := *j, map[string]bool{}, true
	in := json.NewDecoder(&entryLimiter{Reader: j.text.Open()})
	// The reading of the whole file reports any error.
	_ = probe.eachItem(in, 0, func(_ string, item json.RawMessage) bool {
		name, _, ok := onlyMember(item)
		if !ok || names[name] {
			arePairs = len(names) > 1 // a later item that differs is a problem of its own
			return false
		}
		names[name] = true
		return len(names) < MinSample
	})
	for name := range names {
		if !j.isRequiredField(member{name: name}) {
			return arePairs && !j.schema.needsKeys()
		}
	}
	return false
}
