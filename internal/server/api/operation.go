package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/account"
)

// The error statuses that operations often list. route adds those that any operation can have.
const (
	notFound = http.StatusNotFound
	conflict = http.StatusConflict
)

// operation describes one route, for huma and for the OpenAPI description.
type operation struct {
	huma.Operation

	image imageField // see withImage
}

// ScopeExtension is the field of an operation, in the OpenAPI description, that says which scope a key needs for it. It
// only describes what the services check.
const ScopeExtension = "x-scope"

// What an operation may need in place of one scope.
const (
	anyScope  = "any"
	allScopes = "all"
	jobsScope = "that of the job"
	localKey  = "the server's own key"
)

// operations returns a function that makes the operations under one tag, given the scopes that its GETs and its other
// methods need. A pattern is a method and a path, as in "GET /links/{code}".
func operations(tag, readScope, writeScope string) func(id, pattern, summary string, errors ...int) operation {
	return func(id, pattern, summary string, errors ...int) operation {
		method, path, _ := strings.Cut(pattern, " ")
		op := operation{Operation: huma.Operation{
			OperationID: id, Summary: summary, Tags: []string{tag}, Method: method, Path: Prefix + path, Errors: errors,
		}}
		if method == http.MethodGet {
			return op.needs(readScope)
		}
		return op.needs(writeScope)
	}
}

// needs gives an operation another scope than that of its tag.
func (op operation) needs(scope string) operation {
	op.Extensions = map[string]any{ScopeExtension: scope}
	return op
}

func (op operation) withBody(maxBytes int64) operation {
	op.MaxBodyBytes = maxBytes
	return op
}

// creating is withBody for an operation that answers 201.
func (op operation) creating(maxBytes int64) operation {
	op.DefaultStatus = http.StatusCreated
	return op.withBody(maxBytes)
}

// withResponse describes a response that the handler writes as bytes, so that huma cannot see its type. The response is
// JSON with that schema, unless the schema is nil, or has one of the other content types.
func (op operation) withResponse(description string, schema *huma.Schema, otherTypes ...string) operation {
	content := map[string]*huma.MediaType{}
	if schema != nil {
		content["application/json"] = &huma.MediaType{Schema: schema}
	}
	for _, other := range otherTypes {
		content[other] = fileContent(other)
	}
	status := strconv.Itoa(cmp.Or(op.DefaultStatus, http.StatusOK))
	op.Responses = map[string]*huma.Response{status: {Description: description, Content: content}}
	return op
}

// fileContent describes a body that is not JSON. Generators of clients leave out one that has no schema.
func fileContent(contentType string) *huma.MediaType {
	if strings.HasPrefix(contentType, "text/") {
		return &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
}

// route registers an operation. Its handler is given the caller, and any error that it returns becomes a problem.
func route[In, Out any](s *server, handler func(context.Context, account.Caller, *In) (*Out, error), op operation) {
	op.BodyReadTimeout = -1 // package httpserver enforces the timeouts
	op.Errors = append(op.Errors,
		http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	if op.MaxBodyBytes > 0 {
		op.Errors = append(op.Errors, http.StatusBadRequest, http.StatusRequestTimeout, http.StatusRequestEntityTooLarge)
	}
	limit := s.limitConcurrency(&op.Operation)
	if op.image != (imageField{}) {
		limit = op.limitBesideImage(limit)
	}
	op.Middlewares = append(op.Middlewares, limit)
	huma.Register(s.huma, op.Operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, callerOf(ctx), in)
		if err != nil {
			p := s.errorProblem(err)
			return nil, huma.ErrorWithHeaders(p, p.headers())
		}
		return out, nil
	})
}

// body is a request or a response that has nothing but a body.
type body[T any] struct{ Body T }

func schemaOf[T any](s *server) *huma.Schema {
	return s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// allowString changes an integer's schema to allow it in quotes too, which a struct tag cannot say.
func allowString(integer *huma.Schema) {
	*integer = huma.Schema{Description: integer.Description, OneOf: []*huma.Schema{
		{Type: huma.TypeInteger, Format: "int64"}, {Type: huma.TypeString, Pattern: "^-?(0|[1-9][0-9]*)$"},
	}}
}
