package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
	"shortlist/internal/transfer/table"
)

func (s *server) transferRoutes() {
	op := operations("Transfer", "links:read", "links:write")
	imports := op("import-links", "POST /imports", "Import a file of links").withBody(table.MaxFileBytes).
		withResponse("What has become of the rows", schemaOf[client.ImportReport](s), "application/jsonl")
	imports.Description = "The body is the file: CSV, TSV, xlsx, JSON, JSON Lines or a list of URLs. " +
		"A bad row is reported, and the rest goes in. It may be repeated."
	imports.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{"application/octet-stream": {}}}
	imports.Responses["202"] = &huma.Response{
		Description: "With async, the job that imports the file",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: schemaOf[client.Job](s)}},
	}
	route(s, s.importLinks, imports)

	route(s, s.exportLinks, op("export-links", "GET /export", "Export your links").
		withResponse("The file", nil, "text/csv", "application/jsonl"))
	route(s, s.exportBoard, op("export-board", "GET /boards/{name}/export", "Export a ranking", notFound).
		needs("boards:read").
		withResponse("The file", nil, "text/csv", "application/jsonl"))
}

// streamed responds with what write writes, or with the error that it returns.
func (s *server) streamed(write func(http.ResponseWriter, *http.Request) error) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		if err := write(w, r); err != nil {
			s.errorProblem(err).write(w)
		}
	}}, nil
}

type importRequest struct {
	client.ImportOptions

	Parts bool `query:"parts" doc:"Answer with JSON Lines as the import goes on: reports that add up to the whole."`
	Async bool `query:"async" doc:"Answer 202 with a job, whose result is the report. For files of up to 256 MiB."`
}

func (s *server) importLinks(
	ctx context.Context, caller account.Caller, in *importRequest,
) (*huma.StreamResponse, error) {
	return s.streamed(func(w http.ResponseWriter, r *http.Request) error {
		if in.Async {
			return s.startImport(ctx, caller, in, w, r)
		}
		response, err := newImportWriter(w, in.Parts)
		if err != nil {
			return err
		}
		defer response.close()
		err = s.Imports.Run(ctx, caller, in.ImportOptions, r.Body, func(part transfer.Progress) error {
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
	})
}

func (s *server) startImport(
	ctx context.Context, caller account.Caller, in *importRequest, w http.ResponseWriter, r *http.Request,
) error {
	if in.Parts {
		return fault.IncompatibleFields.Field("parts", "cannot be given together with async")
	}
	if r.ContentLength > job.MaxInputBytes {
		return transfer.ErrTooLargeForJob
	}
	j, err := s.Imports.Start(ctx, caller, in.ImportOptions, "", r.Body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Location", fmt.Sprint(Prefix, "/jobs/", j.ID))
	w.WriteHeader(http.StatusAccepted)
	_ = writeJSON(w, presentJob(*j)) // fails only if the client has left
	return nil
}

// ExportFormat is how an export is written.
type ExportFormat struct {
	Format string `query:"format" enum:"csv,jsonl" default:"csv"`
}

type exportLinksRequest struct {
	ExportFormat

	User string `query:"user" doc:"For an administrator: the email of the user whose links to export, or all."`
}

func (s *server) exportLinks(
	ctx context.Context, caller account.Caller, in *exportLinksRequest,
) (*huma.StreamResponse, error) {
	return s.streamed(func(w http.ResponseWriter, _ *http.Request) error {
		return respond.Download(w, transfer.ExportLinks(ctx, s.Links, caller, in.User, in.Format))
	})
}

type exportBoardRequest struct {
	PeriodRef
	ExportFormat
}

// exportBoard uses s.Serving as its context, for the same reason as verifyBoard: sorting a large board takes minutes.
func (s *server) exportBoard(
	_ context.Context, caller account.Caller, in *exportBoardRequest,
) (*huma.StreamResponse, error) {
	return s.streamed(func(w http.ResponseWriter, _ *http.Request) error {
		return s.explainShutdown(respond.SlowDownload(s.Serving, w, func(ctx context.Context) transfer.Export {
			return transfer.ExportBoard(ctx, s.Boards, caller, in.Name, in.Period, in.Format)
		}))
	})
}
