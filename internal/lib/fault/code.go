package fault

import "slices"

// Kind is a class of errors that are handled alike, and have the same HTTP status.
type Kind string

// The kinds of error. Their values are stored, as in idempotency records.
const (
	Internal        Kind = "internal"
	Unreadable      Kind = "unreadable"
	Invalid         Kind = "invalid"
	Unauthenticated Kind = "unauthenticated"
	Forbidden       Kind = "forbidden"
	NotFound        Kind = "not_found"
	Conflict        Kind = "conflict"
	Gone            Kind = "gone"
	TooLarge        Kind = "too_large"
	Throttled       Kind = "throttled"
	Unavailable     Kind = "unavailable"
	Unsupported     Kind = "unsupported"

	// These four arise only in the HTTP server.
	WrongMethod    Kind = "wrong_method"
	TooSlow        Kind = "too_slow"
	Misdirected    Kind = "misdirected"
	OversizeHeader Kind = "oversize_header"
)

// Code identifies what went wrong, for programs. All codes are declared in catalog.go. The zero Code is InternalError.
type Code struct{ index int }

type definition struct {
	kind          Kind
	name, meaning string
}

var definitions = []definition{{Internal, "internal_error", "The server failed. Its log has the cause."}}

func define(kind Kind, name, meaning string) Code {
	definitions = append(definitions, definition{kind, name, meaning})
	return Code{len(definitions) - 1}
}

// Codes returns every code, in the order of their declarations.
func Codes() []Code {
	codes := make([]Code, len(definitions))
	for i := range codes {
		codes[i] = Code{i}
	}
	return codes
}

// lookup returns the code of that kind and name. If there is none, it returns the kind's general code, which is the
// first that was declared.
func lookup(kind Kind, name string) Code {
	i := slices.IndexFunc(definitions, func(d definition) bool { return d.kind == kind && d.name == name })
	if i < 0 {
		i = slices.IndexFunc(definitions, func(d definition) bool { return d.kind == kind })
	}
	return Code{max(i, 0)}
}

// String returns the code's name in the API, such as alias_taken.
func (c Code) String() string { return definitions[c.index].name }

// Kind returns the kind of every error that has this code.
func (c Code) Kind() Kind { return definitions[c.index].kind }

// Meaning returns the code's line in the reference.
func (c Code) Meaning() string { return definitions[c.index].meaning }
