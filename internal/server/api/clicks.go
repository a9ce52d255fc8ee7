package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

const (
	defaultClickPage = 100
	nextCursorHeader = "Next-Cursor"
)

func (s *server) clickRoutes() {
	op := operations("Statistics", "stats:read", "")
	clicks := op("get-clicks", "GET /clicks", "List or stream single clicks, oldest first", http.StatusGone).inWorkspace().
		withResponse("The clicks", schemaOf[client.ClickPage](s), "text/csv", "application/jsonl")
	clicks.Responses["200"].Headers = map[string]*huma.Param{
		nextCursorHeader: {Description: "The next_cursor, in every format.", Schema: &huma.Schema{Type: huma.TypeString}},
	}
	route(s, s.clicks, clicks)
}

type clicksRequest struct {
	Cursor string `query:"cursor" doc:"A next_cursor, a click's id, or now. Without one, it starts at the oldest click that is not about to be deleted."`
	Limit  int    `query:"limit" minimum:"1" doc:"For json, 100 by default and at most 1000. The other formats have all clicks by default."`
	Format string `query:"format" enum:"json,jsonl,csv" default:"json"`
}

// clicks takes its room in a pool itself, since which pool that is depends on the format.
func (s *server) clicks(ctx context.Context, caller account.Caller, in *clicksRequest) (*huma.StreamResponse, error) {
	pool, write := s.Pools.Exports, s.streamClicks
	if in.Format == "json" {
		pool, write = s.Pools.Queries, s.listClicks
	}
	return s.streamed(func(w http.ResponseWriter, _ *http.Request) error {
		release, err := pool.Take(ctx)
		if err != nil {
			return err
		}
		defer release()
		return write(ctx, w, caller, in)
	})
}

func (s *server) listClicks(
	ctx context.Context, w http.ResponseWriter, caller account.Caller, in *clicksRequest,
) error {
	page, err := s.RawClicks.List(ctx, caller, in.Cursor, cmp.Or(in.Limit, defaultClickPage))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set(nextCursorHeader, page.Next.String())
	_ = writeJSON(w, client.ClickPage{ // fails only if the client has left
		Items: mapSlice(page.Clicks, transfer.PresentClick), NextCursor: page.Next.String(), HasMore: page.More,
	})
	return nil
}

func (s *server) streamClicks(
	ctx context.Context, w http.ResponseWriter, caller account.Caller, in *clicksRequest,
) error {
	next, chunks, err := s.RawClicks.Stream(ctx, caller, in.Cursor, in.Limit)
	if err != nil {
		return err
	}
	w.Header().Set(nextCursorHeader, next.String())
	if err = respond.Download(w, transfer.ExportClicks(chunks, in.Format)); err != nil {
		w.Header().Del(nextCursorHeader) // going on from there would skip the clicks that were not sent
	}
	return err
}
