package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"shortlist/internal/account"
	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

func (s *server) transferRoutes() {
	op := operations("Transfer", "links:read", "links:write")
	s.importRoutes(op)
	route(s, s.exportLinks, op("export-links", "GET /export", "Export your links").inWorkspace().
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
