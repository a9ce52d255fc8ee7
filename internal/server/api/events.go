package api

import (
	"context"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
)

// postEvents is the ID of the only operation that can go on while the store is down.
const postEvents = "post-events"

type postEventsRequest struct {
	BoardRef
	Idempotency

	Wait    bool   `query:"wait" doc:"Wait up to five seconds until reads show the events, and then answer 200."`
	RawBody []byte `contentType:"application/json"`
}

type postedResponse struct {
	Status int
	Body   client.Posted
}

func (s *server) eventsRoute(op operation) {
	op.DefaultStatus = http.StatusAccepted
	op.SkipValidateBody = true // readEvents validates it
	route(s, s.postEvents, op)

	described := s.huma.OpenAPI().Paths[op.Path].Post
	described.RequestBody.Content["application/json"].Schema = schemaOf[client.Events](s)
	described.Responses["202"].Description = "The events are durable"
	described.Responses["200"] = &huma.Response{
		Description: "The events are durable, and reads show them", Content: described.Responses["202"].Content,
	}
}

var eventBuffers = sync.Pool{New: func() any { return new([]board.Op) }}

func (s *server) postEvents(
	ctx context.Context, caller account.Caller, in *postEventsRequest,
) (*postedResponse, error) {
	events := eventBuffers.Get().(*[]board.Op)
	defer eventBuffers.Put(events)
	var err error
	if *events, err = readEvents((*events)[:0], in.RawBody); err != nil {
		return nil, err
	}
	posted, err := s.Boards.Post(ctx, caller, in.Name,
		board.PostRequest{Events: *events, IdempotencyKey: in.Key, Wait: in.Wait})
	response := &postedResponse{http.StatusAccepted, client.Posted{Accepted: len(*events), Banned: posted.Banned}}
	if posted.Readable {
		response.Status = http.StatusOK
	}
	return response, err
}
