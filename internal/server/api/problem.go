package api

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/respond"
)

var errStopping = fault.ShuttingDown.New("the server is stopping; try again shortly")

// problem is a client.Problem with the methods that huma needs of an error.
type problem struct {
	client.Problem

	retry http.Header // see respond.RetryHeaders
}

func (p *problem) GetStatus() int { return p.Status }

func (p *problem) ContentType(string) string { return "application/problem+json" }

func (p *problem) headers() http.Header {
	if p.Status == http.StatusUnauthorized {
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return p.retry
}

func (p *problem) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), p.headers())
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = writeJSON(w, p) // fails only if the client has left
}

// WriteError answers with an error, as a problem document.
func WriteError(w http.ResponseWriter, f *fault.Error) { problemOf(f).write(w) }

// problemOf makes a problem of one error, or of errors in several fields. It has the status and code of the first.
func problemOf(errs ...*fault.Error) *problem {
	status := respond.Status(errs[0])
	p := client.Problem{Status: status, Title: http.StatusText(status), Code: codeOf(errs[0])}
	details := make([]string, len(errs))
	for i, f := range errs {
		if details[i] = f.Detail(); f.Field != "" {
			wrong := client.FieldError{Field: f.Field, Code: codeOf(f), Message: f.Message}
			for _, c := range f.Choices {
				wrong.Choices = append(wrong.Choices, client.Choice(c))
			}
			p.Errors = append(p.Errors, wrong)
		}
	}
	p.Detail = strings.Join(details, "; ")
	return &problem{Problem: p}
}

func codeOf(f *fault.Error) client.Code { return client.Code(f.Code().String()) }

// errorProblem turns any error into a problem, and logs it if the cause is on the server's side.
func (s *server) errorProblem(err error) *problem {
	f := fault.From(err)
	switch {
	case f.Kind() == fault.Internal:
		s.log.Error("a request failed", "error", err)
	case f.Kind() == fault.Unavailable:
		s.outages.Do(func() { s.log.Error("requests are being refused", "error", err) })
	case f.Kind() == fault.Unreadable && errors.Is(err, os.ErrDeadlineExceeded):
		f = fault.RequestTimeout.New("the body came too slowly")
	}
	p := problemOf(f)
	p.retry = respond.RetryHeaders(err, s.Accounts.Now())
	return p
}

// describeCodes lists the error codes in the OpenAPI description. They are not an enum, since generated clients would
// then fail on the codes of later releases.
func describeCodes(description *huma.OpenAPI) {
	var names []string
	description.Info.Description += "\n\n| Error code | Status | Meaning |\n|---|---|---|\n"
	for status, code := range respond.CodesByStatus() {
		names = append(names, code.String())
		description.Info.Description += fmt.Sprintf("| `%s` | %d | %s |\n", code, status, code.Meaning())
	}
	code := description.Components.Schemas.Map()["Problem"].Properties["code"]
	code.Extensions = map[string]any{"x-extensible-enum": names}
}

// truncate bounds a text that may quote the request.
func truncate(text string) string { return fmt.Sprintf("%.200s", text) }
