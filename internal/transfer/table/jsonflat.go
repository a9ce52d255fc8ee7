package table

import (
	"bytes"
	"encoding/json"
	"slices"

	"shortlist/internal/lib/jsontext"
)

// flatCells returns the cells of an object that has exactly the given keys, which are sorted, and no array or object
// among its values. It returns nil for anything else. Most files have only such objects, and this reads them several
// times faster than decoding them does.
func flatCells(object []byte, keys []string) []string {
	rest, isObject := bytes.CutPrefix(object, []byte("{"))
	if !isObject || len(keys) > 64 || !json.Valid(object) {
		return nil
	}
	cells, seen := make([]string, len(keys)), uint64(0)
	for range keys {
		key, after, ok := jsontext.CutString(skipPunctuation(rest))
		i, known := slices.BinarySearch(keys, string(key))
		if !ok || !known || seen&(1<<i) != 0 {
			return nil
		}
		seen |= 1 << i
		value := skipPunctuation(after)
		if text, after, isString := jsontext.CutString(value); isString {
			cells[i], rest = string(text), after
		} else if value[0] == '"' || value[0] == '{' || value[0] == '[' {
			return nil
		} else {
			end := bytes.IndexAny(value, ",} \t\r\n")
			cells[i], rest = cellOf(value[:end]), value[end:]
		}
	}
	if skipPunctuation(rest)[0] != '}' {
		return nil
	}
	return cells
}

// skipPunctuation returns the rest of a valid object from its next key, value or closing brace.
func skipPunctuation(rest []byte) []byte {
	for rest[0] <= ' ' || rest[0] == ',' || rest[0] == ':' {
		rest = rest[1:]
	}
	return rest
}
