package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// maxDepth bounds the nesting of a request's JSON.
const maxDepth = 16

// unreadable starts the message about a body that is not JSON.
const unreadable = "cannot be read as JSON: "

var jsonFormat = huma.Format{Marshal: writeJSON, Unmarshal: readJSON}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // a URL's & stays readable
	return encoder.Encode(v)
}

// readJSON refuses what encoding/json would quietly mend or laboriously parse.
func readJSON(data []byte, v any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff")) // as Windows saves files
	if !utf8.Valid(data) {
		return errors.New(unreadable + "it is not UTF-8")
	}
	if tooDeep(data) {
		return fmt.Errorf(unreadable+"it is nested more than %d levels deep", maxDepth)
	}
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf(unreadable+"%w, at byte %d", err, syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be the %s", mismatch.Field, mismatch.Value)
	}
	return err
}

func tooDeep(data []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '[' || c == '{':
			if depth++; depth > maxDepth {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}
