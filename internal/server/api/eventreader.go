package api

import (
	"bytes"
	"cmp"
	"fmt"
	"time"
	"unicode/utf8"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/jsontext"
)

var (
	errNoEvents   = fault.Required.Field("events", `is required, as in {"events": [{"member": "amy", "value": 10}]}`)
	errNotAnEvent = fault.InvalidValue.New(`must be an object such as {"member": "amy", "value": 10}`)
)

// readEvents parses a request's body, and appends its score events. Their members may point into the body.
//
// This hot path has its own parser. encoding/json takes over six times as long, which with huma's validation is several
// times the cost of ranking the events, and fastjson needs 200 MB for a hostile body of 1 MB.
func readEvents(events []board.Op, body []byte) ([]board.Op, error) {
	r := eventReader{scanner: newScanner(body), events: events}
	err := r.body()
	if err != nil || !utf8.Valid(body) {
		// The reader stops at anything unexpected. If the body is not valid JSON at all, say that instead.
		err = cmp.Or(checkSyntax(body), err)
	}
	return r.events, err
}

// eventReader parses only the JSON of a list of score events.
type eventReader struct {
	scanner

	events []board.Op
}

func (r *eventReader) body() error {
	if !r.take('{') {
		return errNoEvents
	}
	if err := r.eventsField(); err != nil {
		return err
	}
	if !r.take('[') {
		return errNoEvents
	}
	for !r.take(']') {
		if len(r.events) > 0 && !r.take(',') {
			return errNoEvents
		}
		if len(r.events) == board.MaxEvents {
			return board.ErrTooManyEvents
		}
		op := board.Op{At: board.NoTimestamp}
		if field, f := r.event(&op); f != nil {
			return f.Code().Field(truncate(fmt.Sprintf("events[%d]%s", len(r.events), field)), "%s", f.Message)
		}
		r.events = append(r.events, op)
	}
	if r.take(',') {
		if err := r.eventsField(); err != nil {
			return err
		}
		return fault.DuplicateField.Field("events", givenTwice)
	}
	if !r.take('}') || r.peek() != 0 || len(r.rest) > 0 {
		return errNoEvents
	}
	return nil
}

const givenTwice = "is given twice"

func (r *eventReader) eventsField() error {
	name, ok := r.text()
	if !ok || !r.take(':') {
		return errNoEvents
	}
	if string(name) != "events" {
		return fault.UnknownField.Field(truncate(string(name)), unknownField)
	}
	return nil
}

// event reads one event. With an error it returns the field that is wrong, such as ".value", or "" for the whole event.
func (r *eventReader) event(op *board.Op) (field string, err *fault.Error) {
	const member, value, at = 1, 2, 4 // the bits of seen
	if !r.take('{') {
		return "", errNotAnEvent
	}
	seen := 0
	for !r.take('}') {
		if seen != 0 && !r.take(',') {
			return "", errNotAnEvent
		}
		name, ok := r.text()
		if !ok || !r.take(':') {
			return "", errNotAnEvent
		}
		before := seen
		switch string(name) {
		case "member":
			seen, err = seen|member, r.member(op)
		case "value":
			seen, err = seen|value, r.value(op)
		case "at":
			seen, err = seen|at, r.at(op)
		default:
			err = fault.UnknownField.New(unknownField)
		}
		if err == nil && seen == before {
			err = fault.DuplicateField.New(givenTwice)
		}
		if err != nil {
			return "." + string(name), err
		}
	}
	switch {
	case seen&member == 0:
		return ".member", fault.Required.New("is required")
	case seen&value == 0:
		return ".value", fault.Required.New("is required")
	default:
		return "", nil
	}
}

func (r *eventReader) member(op *board.Op) *fault.Error {
	var ok bool
	if op.Member, ok = r.text(); !ok {
		return fault.InvalidValue.New("must be a string of whole Unicode characters, of at most %d bytes",
			board.MaxMemberBytes)
	}
	switch cause := board.MemberProblem(op.Member); {
	case cause == "":
		return nil
	case len(op.Member) > board.MaxMemberBytes:
		return fault.TooLong.New("%s", cause)
	default:
		return fault.InvalidValue.New("%s", cause)
	}
}

func (r *eventReader) value(op *board.Op) *fault.Error {
	var number []byte
	if r.peek() == '"' {
		number, _ = r.text()
	} else {
		number, r.rest = jsontext.CutNumber(r.rest)
	}
	var err error
	if op.Value, err = jsontext.Integer(number); err != nil {
		return fault.InvalidValue.New("%v", err)
	}
	return nil
}

func (r *eventReader) at(op *board.Op) *fault.Error {
	if r.peek() == 'n' && bytes.HasPrefix(r.rest, []byte("null")) {
		r.rest = r.rest[len("null"):]
		return nil
	}
	var at time.Time
	if text, _ := r.text(); at.UnmarshalText(text) != nil {
		return fault.InvalidValue.New("must be an RFC 3339 time such as 2030-01-31T18:00:00Z")
	}
	op.At = board.EventTime(at)
	return nil
}
