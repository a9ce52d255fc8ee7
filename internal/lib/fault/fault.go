// Package fault defines the errors that are shown to callers. Each is made from a Code, which programs can branch on.
// Each code has a Kind, which the server turns into an HTTP status.
package fault

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// InternalMessage is all that a caller is told of an Internal error.
const InternalMessage = "something went wrong on the server; its log has the cause"

// Error is an error whose message is fit to show to the caller. Make one with Code.New or Code.Field.
type Error struct {
	code Code

	Field   string // the input that is wrong, by its name in the API
	Message string
	Cause   error // for the log alone: it may name hosts and files
	// RetryAfter is how long a Throttled caller has to wait, if that is known.
	RetryAfter time.Duration
	// Choices make the error a question, which the caller answers by giving one of them as the input named by Field.
	Choices []Choice
}

// Choice is a value that an input could have, and what it would mean.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// New returns an error that concerns no single field.
func (c Code) New(format string, args ...any) *Error { return c.Field("", format, args...) }

// Field returns an error in the named input. The message continues the name: "alias" "is taken".
func (c Code) Field(field, format string, args ...any) *Error {
	return &Error{code: c, Field: field, Message: fmt.Sprintf(format, args...)}
}

// WithCause returns a copy of e that wraps cause.
func (e *Error) WithCause(cause error) *Error {
	wrapped := *e
	wrapped.Cause = cause
	return &wrapped
}

// WithChoices returns a copy of e that offers the caller values for its field.
func (e *Error) WithChoices(choices ...Choice) *Error {
	question := *e
	question.Choices = choices
	return &question
}

// Detail returns all that the caller is told, in one line: the field, the message and any choices.
func (e *Error) Detail() string {
	text := e.Message
	if e.Field != "" {
		text = e.Field + ": " + text
	}
	lead := "; choose"
	for _, c := range e.Choices {
		text, lead = fmt.Sprintf("%s%s %s (%s)", text, lead, c.Value, c.Label), " or"
	}
	return text
}

// WithRetryAfter returns a copy of e that tells the caller how long to wait.
func (e *Error) WithRetryAfter(wait time.Duration) *Error {
	timed := *e
	timed.RetryAfter = wait
	return &timed
}

// Throttle returns a RateLimited error that says how long to wait, or nil if there is no need to wait.
func Throttle(wait time.Duration, cause string) error {
	if wait <= 0 {
		return nil
	}
	wait = (wait + time.Second - 1).Truncate(time.Second)
	return RateLimited.New("%s; try again in %v", cause, wait).WithRetryAfter(wait)
}

// Code returns the code that e was made from.
func (e *Error) Code() Code { return e.code }

// Kind returns the kind of e's code.
func (e *Error) Kind() Kind { return e.code.Kind() }

func (e *Error) Error() string {
	text := e.Detail()
	if e.Cause != nil {
		text += ": " + e.Cause.Error()
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// From returns the *Error in err's chain. Any other error becomes an InternalError, whose message hides the details.
func From(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return f
	}
	return &Error{code: InternalError, Message: InternalMessage, Cause: err}
}

// Is reports whether err is an error of the given kind.
func Is(err error, kind Kind) bool { return err != nil && From(err).Kind() == kind }

// storedError is an Error as it is stored, as in the response of an idempotency record. Code is left out if it is the
// general code of Kind. Release 1 had no codes, so its errors are read as having the general one.
type storedError struct {
	Kind    Kind     `json:"kind"`
	Field   string   `json:"field,omitempty"`
	Message string   `json:"message"`
	Code    string   `json:"code,omitempty"`
	Choices []Choice `json:"choices,omitempty"`
}

// MarshalJSON stores e without its Cause and RetryAfter.
func (e *Error) MarshalJSON() ([]byte, error) {
	stored := storedError{Kind: e.Kind(), Field: e.Field, Message: e.Message, Choices: e.Choices}
	if e.code != lookup(stored.Kind, "") {
		stored.Code = e.code.String()
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote, in this release or any other.
func (e *Error) UnmarshalJSON(data []byte) error {
	var stored storedError
	err := json.Unmarshal(data, &stored)
	*e = Error{
		code: lookup(stored.Kind, stored.Code), Field: stored.Field, Message: stored.Message, Choices: stored.Choices,
	}
	return err
}

// WithGeneralCode returns a copy of e that has the general code of its kind, or nil if e is nil. The copy's JSON is the
// same in every release, so it can be part of a stored fingerprint.
func (e *Error) WithGeneralCode() *Error {
	if e == nil {
		return nil
	}
	general := *e
	general.code = lookup(e.Kind(), "")
	return &general
}

// RenameField changes the field of an error, for a form or a route that has another name for it.
func RenameField(err error, from, to string) error {
	if err == nil || From(err).Field != from {
		return err
	}
	f := *From(err)
	f.Field = to
	return &f
}
