package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer"
)

func (s *server) importRoutes(op func(id, pattern, summary string, errors ...int) operation) {
	route(s, s.importLinks, s.takingFile(op("import-links", "POST /imports", "Import a file of links").inWorkspace(),
		transfer.MaxFileBytes, "The body is the file: CSV, TSV, xlsx, JSON, JSON Lines, YAML, a list of URLs, "+
			"a MySQL dump of YOURLS, or the redirects of Netlify, nginx or Apache. "+
			"A bad row is reported, and the rest goes in. It may be repeated."))
	scores := op("import-scores", "POST /boards/{name}/imports", "Import a file of scores", notFound).needs("scores:write")
	route(s, s.importScores, s.takingFile(scores,
		transfer.MaxScoreFileBytes, "The body is the file: CSV, TSV, xlsx, JSON or JSON Lines. "+
			"If a row is bad, it is reported and nothing goes in. It may be repeated."))
}

// takingFile describes an operation that imports its body.
func (s *server) takingFile(op operation, maxBytes int64, description string) operation {
	op = op.withBody(maxBytes).
		withResponse("What has become of the rows", schemaOf[client.ImportReport](s), "application/jsonl")
	op.Description = description
	const anyFile = "application/octet-stream"
	op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{anyFile: fileContent(anyFile)}}
	op.Responses["202"] = &huma.Response{
		Description: "With async, the job that imports the file",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: schemaOf[client.Job](s)}},
	}
	return op
}

// ImportMode says how to answer an import.
type ImportMode struct {
	Parts bool `query:"parts" doc:"Answer with JSON Lines as the import goes on: reports that add up to the whole."`
	Async bool `query:"async" doc:"Answer 202 with a job, whose result is the report. For files of up to 256 MiB."`
}

type importRequest struct {
	client.ImportOptions
	ImportMode
}

func (s *server) importLinks(
	ctx context.Context, caller account.Caller, in *importRequest,
) (*huma.StreamResponse, error) {
	return s.streamed(func(w http.ResponseWriter, r *http.Request) error {
		if in.Async {
			return startImport(w, r, in.ImportMode, func() (*job.Job, error) {
				return s.Imports.Start(ctx, caller, in.ImportOptions, "", r.Body, job.Once{})
			})
		}
		return s.runImport(w, in.ImportMode, func(report func(transfer.Progress) error) error {
			return s.Imports.Run(ctx, caller, in.ImportOptions, r.Body, report)
		})
	})
}

type scoreImportRequest struct {
	BoardRef
	client.ScoreImportOptions
	ImportMode
}

func (s *server) importScores(
	ctx context.Context, caller account.Caller, in *scoreImportRequest,
) (*huma.StreamResponse, error) {
	return s.streamed(func(w http.ResponseWriter, r *http.Request) error {
		if in.Async {
			return startImport(w, r, in.ImportMode, func() (*job.Job, error) {
				return s.Imports.StartScores(ctx, caller, in.Name, in.ScoreImportOptions, "", r.Body, job.Once{})
			})
		}
		return s.runImport(w, in.ImportMode, func(report func(transfer.Progress) error) error {
			return s.Imports.RunScores(ctx, caller, in.Name, in.ScoreImportOptions, r.Body, report)
		})
	})
}

// runImport answers with what run reports.
func (s *server) runImport(
	w http.ResponseWriter, mode ImportMode, run func(report func(transfer.Progress) error) error,
) error {
	response, err := newImportWriter(w, mode.Parts)
	if err != nil {
		return err
	}
	defer response.close()
	err = run(func(part transfer.Progress) error {
		if s.Serving.Err() != nil {
			_ = response.add(part.ImportReport) // the import ends whether or not this is sent
			return errStopping
		}
		return response.add(part.ImportReport)
	})
	if err != nil && !response.begun {
		return err
	}
	if err != nil {
		_ = response.add(client.ImportReport{Stopped: &s.errorProblem(err).Problem})
	}
	response.finish()
	return nil
}

// startImport answers with the job that start returns.
func startImport(w http.ResponseWriter, r *http.Request, mode ImportMode, start func() (*job.Job, error)) error {
	if mode.Parts {
		return fault.IncompatibleFields.Field("parts", "cannot be given together with async")
	}
	if r.ContentLength > job.MaxInputBytes {
		return transfer.ErrTooLargeForJob
	}
	j, err := start()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Location", fmt.Sprint(Prefix, "/jobs/", j.ID))
	w.WriteHeader(http.StatusAccepted)
	_ = writeJSON(w, PresentJob(*j)) // fails only if the client has left
	return nil
}
