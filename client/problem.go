package client

import "errors"

// Code says what went wrong, in a form that stays the same from release to release. The constants that begin with Code
// are all that this release knows. A newer server may send others, which a program should handle by their status.
type Code string

// Problem is an error from the server, in the form of RFC 9457. Its Code is empty only if it came from a proxy.
type Problem struct {
	Status int          `json:"status" doc:"The HTTP status."`
	Title  string       `json:"title" doc:"The name of the status."`
	Code   Code         `json:"code" doc:"What is wrong, for programs. With several fields, it is the code of the first."`
	Detail string       `json:"detail" doc:"What is wrong, for people, with the field if there is one."`
	Errors []FieldError `json:"errors,omitempty" nullable:"false" doc:"The fields that are wrong."`
}

// FieldError says what is wrong with one field, parameter or header.
type FieldError struct {
	Field   string   `json:"field"`
	Code    Code     `json:"code"`
	Message string   `json:"message"`
	Choices []Choice `json:"choices,omitempty" nullable:"false" doc:"If a file could mean several things: the values of this parameter that say which."`
}

// Choice is one answer to an import's question. To give it, send the file again with Value as the option that the
// FieldError names.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label" doc:"What it means, for people."`
}

func (p *Problem) Error() string { return p.Detail }

// CodeOf returns the code of the Problem in err's chain, or "" if there is none:
//
//	if client.CodeOf(err) == client.CodeAliasTaken {
func CodeOf(err error) Code {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}
