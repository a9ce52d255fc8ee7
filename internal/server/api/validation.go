package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/lib/fault"
	"shortlist/internal/server/respond"
)

// maxFieldErrors bounds the fields that one problem lists.
const maxFieldErrors = 20

const unknownField = "is not a field that this request takes"

// validationCodes maps the start of each of huma's messages to a code, since huma's errors have nothing but their text.
// Any other message has the code InvalidValue.
var validationCodes = map[string]fault.Code{
	"expected required property ": fault.Required,
	"unexpected property":         fault.UnknownField,
	"unknown query parameter":     fault.UnknownField,
	"expected number <":           fault.OutOfRange,
	"expected number >":           fault.OutOfRange,
	"expected length <":           fault.TooLong,
	"expected length >":           fault.TooShort,
	"expected array length <":     fault.TooManyItems,
	malformedPrefix:               fault.MalformedJSON,
}

// plainWords rewords huma's messages.
var plainWords = strings.NewReplacer(
	"expected number >=", "must be at least",
	"expected number <=", "must be at most",
	"expected integer", "must be a whole number",
	"invalid integer", "must be a whole number",
	"invalid boolean", "must be true or false",
	"expected string to be RFC 3339 date-time", "must be a time such as 2030-04-01T09:00:00Z",
)

// humaProblem makes the problem for an error that huma finds itself, before it calls a handler.
func humaProblem(status int, detail string, errs ...error) huma.StatusError {
	var fields []*fault.Error
	for _, err := range errs[:min(len(errs), maxFieldErrors)] {
		if found, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			if field, ok := strings.CutPrefix(found.Message, tooManyValuesPrefix); ok {
				return problemOf(tooManyValues(field))
			}
			f := fieldError(found)
			if status == http.StatusBadRequest { // as for a number that is too large to parse
				f = fault.MalformedJSON.Field(f.Field, "%s", f.Message)
			}
			fields = append(fields, f)
		}
	}
	switch {
	case fields != nil:
		return problemOf(fields...)
	case detail == "cannot read request body":
		return problemOf(respond.BodyError(errors.Join(errs...)))
	default:
		return problemOf(map[int]fault.Code{
			http.StatusBadRequest:            fault.MalformedJSON,
			http.StatusRequestTimeout:        fault.RequestTimeout,
			http.StatusRequestEntityTooLarge: fault.BodyTooLarge,
			http.StatusUnprocessableEntity:   fault.InvalidValue,
		}[status].New("%s", detail))
	}
}

// fieldError converts one of huma's validation errors. It names the field as the caller wrote it, and never repeats
// the field's value.
func fieldError(found *huma.ErrorDetail) *fault.Error {
	code, field, message := fault.InvalidValue, found.Location, found.Message
	for start, specific := range validationCodes {
		if strings.HasPrefix(message, start) {
			code = specific
		}
	}
	_, name, nested := strings.Cut(field, ".")
	if nested {
		field = truncate(name)
	}
	if rest, ok := strings.CutPrefix(message, "expected required property "); ok {
		missing, _, _ := strings.Cut(rest, " ")
		if field, message = field+"."+missing, "is required"; !nested {
			field = missing
		}
	}
	if message == "unexpected property" {
		message = unknownField
	}
	if choices, ok := strings.CutPrefix(message, "expected value to be one of "); ok {
		message = "must be one of " + strings.Trim(choices, `"`)
	}
	return code.Field(field, "%s", truncate(plainWords.Replace(message)))
}
