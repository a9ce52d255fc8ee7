package api

import (
	"bytes"
	"context"
	"net/http"
	"regexp"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/transfer"
)

// publicRead lets anyone call an operation on a public board, from any origin. It also registers the route for CORS
// preflight requests, and describes the response.
func (s *server) publicRead(op operation, schema *huma.Schema) operation {
	op.Security = keyOptional
	op.Description = "On a public board this needs no key, and allows any origin."
	op.Middlewares = huma.Middlewares{s.allowIfPublic}
	s.mux.HandleFunc(http.MethodOptions+" "+op.Path, func(w http.ResponseWriter, r *http.Request) {
		if public, _ := s.Boards.IsPublic(r.Context(), r.PathValue("name")); public {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Access-Control-Allow-Methods", op.Method)
			w.Header().Set("Access-Control-Allow-Headers", "*, Authorization")
			w.Header().Set("Access-Control-Max-Age", "3600")
		}
		w.WriteHeader(http.StatusNoContent)
	})
	return op.withResponse("OK", schema)
}

// allowIfPublic refuses a caller without a key unless the board is public, before the body is read. A private board and
// one that does not exist give the same error, so that names cannot be probed.
func (s *server) allowIfPublic(ctx huma.Context, next func(huma.Context)) {
	public, err := s.Boards.IsPublic(ctx.Context(), ctx.Param("name"))
	if caller := callerOf(ctx.Context()); err == nil && !public && !caller.Known() {
		err = account.ErrNoKey
	}
	if err != nil {
		_, w := humago.Unwrap(ctx)
		s.errorProblem(err).write(w)
		return
	}
	if public {
		ctx.SetHeader("Access-Control-Allow-Origin", "*")
	}
	next(ctx)
}

// ReadRequest is what every read of a board takes.
type ReadRequest struct {
	PeriodRef

	Scores string `query:"scores" enum:"number,string" doc:"string puts scores in quotes, for JavaScript, whose numbers are exact only up to 2^53."`
}

// scoresResponse is a response that has scores in it.
type scoresResponse struct {
	ContentType  string `header:"Content-Type" hidden:"true"`
	CacheControl string `header:"Cache-Control" hidden:"true"`
	Body         []byte
}

// scoreField matches a score in JSON. It cannot match within a member's name, since a quote there is escaped.
var scoreField = regexp.MustCompile(`,"score":(-?[0-9]+)`)

func (in *ReadRequest) response(v any, err error) (*scoresResponse, error) {
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = writeJSON(&out, v)
	r := &scoresResponse{"application/json", "no-store", out.Bytes()}
	if in.Scores == "string" {
		r.Body = scoreField.ReplaceAll(r.Body, []byte(`,"score":"$1"`))
	}
	return r, err
}

type topRequest struct {
	ReadRequest
	Paging
}

func (s *server) top(ctx context.Context, caller account.Caller, in *topRequest) (*scoresResponse, error) {
	r, err := s.Boards.Top(ctx, caller, in.Name, in.Period, in.Cursor, in.Limit)
	response, err := in.response(transfer.PresentTop(&r), err)
	if err == nil && r.Public {
		response.CacheControl = "public, max-age=1"
	}
	return response, err
}

type memberRequest struct {
	ReadRequest
	MemberRef

	Around int `query:"around" minimum:"0" maximum:"500" doc:"Adds this many entries on each side."`

	wantsAround bool
}

// Resolve implements huma.Resolver.
func (in *memberRequest) Resolve(ctx huma.Context) []error {
	in.wantsAround = ctx.Query("around") != ""
	return nil
}

func (s *server) member(ctx context.Context, caller account.Caller, in *memberRequest) (*scoresResponse, error) {
	e, r, err := s.Boards.Member(ctx, caller, in.Name, in.Period, in.Member, in.Around)
	standing := client.Standing{Entry: transfer.PresentEntry(e), Total: r.Total, Percentile: r.Percentile(e)}
	if in.wantsAround {
		standing.Around = mapSlice(r.Entries, transfer.PresentEntry)
	}
	return in.response(standing, err)
}

type lookupRequest struct {
	ReadRequest

	Body client.Lookup
}

func (s *server) lookup(ctx context.Context, caller account.Caller, in *lookupRequest) (*scoresResponse, error) {
	r, err := s.Boards.Lookup(ctx, caller, in.Name, in.Period, in.Body.Members)
	return in.response(client.Entries{Items: mapSlice(r.Entries, transfer.PresentEntry)}, err)
}
