package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer"
)

const (
	// streamTick is how often a stream reads the top of the ranking, which it sends if it has changed. Nothing is queued:
	// a reader gets the latest top, or is dropped.
	streamTick = 200 * time.Millisecond
	// writeTimeout is how long sending one message may take before the reader is dropped as too slow.
	writeTimeout = 3 * time.Second
	// heartbeatInterval is how often a quiet stream sends a comment. That keeps proxies from closing it, and shows whether
	// the reader has left.
	heartbeatInterval = 15 * time.Second
	// maxMessageBytes bounds the cache of messages that readers share.
	maxMessageBytes = 32 << 20
)

// keepAlive is a comment in the format of server-sent events. Readers ignore it.
var keepAlive = []byte(":\n\n")

// Streams has the counters of the live streams, for the metrics.
type Streams struct {
	Dropped atomic.Uint64 // for being slow
}

// message is a board's top, encoded as a server-sent event. All readers of the same top share one.
type message struct {
	top  board.Ranking
	text []byte
}

func newMessages() *cache.Cache[streamRequest, *message] {
	return cache.New[streamRequest, *message](cache.Options{MaxSize: maxMessageBytes, IdleTime: heartbeatInterval})
}

// Weight implements cache.Weighted. A message holds its top twice: as values and as text.
func (m *message) Weight() uint32 { return uint32(2 * len(m.text)) }

type streamRequest struct {
	ReadRequest

	Limit int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (s *server) streamRoute(op operation) {
	op.Description = "Each message is a top, as JSON: one at once, and then one for each change, at most five a second. " +
		"If access is lost, the last message has the event type problem, and is a Problem. " + op.Description
	op.Responses["200"].Content = map[string]*huma.MediaType{"text/event-stream": {
		Schema: &huma.Schema{OneOf: []*huma.Schema{schemaOf[client.Top](s), schemaOf[client.Problem](s)}},
	}}
	route(s, s.streamTop, op)
}

func (s *server) streamTop(
	ctx context.Context, caller account.Caller, in *streamRequest,
) (*huma.StreamResponse, error) {
	first, err := s.message(ctx, caller, in)
	if fault.Is(err, fault.Unavailable) { // after an error status, a browser would never connect again
		first, err = keepAlive, nil
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) { s.stream(ctx, in, first) }}, err
}

func (s *server) stream(ctx huma.Context, in *streamRequest, text []byte) {
	r, w := humago.Unwrap(ctx)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	ticks := time.NewTicker(streamTick)
	defer ticks.Stop()

	var sent []byte
	for sentAt := time.Now(); r.Method != http.MethodHead; {
		var next []byte
		if !bytes.Equal(text, sent) {
			next, sent = text, text
		} else if time.Since(sentAt) > heartbeatInterval {
			next = keepAlive
		}
		if next != nil {
			if sentAt = time.Now(); !s.deliver(w, next) {
				return
			}
		}
		select {
		case <-ticks.C:
		case <-ctx.Context().Done():
			return
		case <-s.Serving.Done():
			return
		}
		// The key and the board are checked again each time, so that the stream ends when its reader loses access.
		caller, err := s.identify(ctx)
		var latest []byte
		if err == nil {
			latest, err = s.message(ctx.Context(), caller, in)
		}
		if err == nil {
			text = latest
		} else if !fault.Is(err, fault.Unavailable) {
			if ctx.Context().Err() == nil {
				writeLastMessage(w, s.errorProblem(err))
			}
			return
		}
	}
}

// writeLastMessage tells a reader why its stream ends. The message has a type, so a browser does not take it for a
// top. It has no space after "data:", so release 1's client, which ignores types, does not either.
func writeLastMessage(w io.Writer, p *problem) {
	_, _ = io.WriteString(w, "event: problem\ndata:") // these fail only if the reader has left
	_ = writeJSON(w, p)
	_, _ = io.WriteString(w, "\n")
}

// deliver sends a message, and reports whether the reader has taken it within writeTimeout.
func (s *server) deliver(w http.ResponseWriter, text []byte) bool {
	start := time.Now()
	_, err := w.Write(text)
	if err == nil {
		err = http.NewResponseController(w).Flush()
	}
	if time.Since(start) > writeTimeout {
		s.Streams.Dropped.Add(1)
		return false
	}
	return err == nil
}

func (s *server) message(ctx context.Context, caller account.Caller, in *streamRequest) ([]byte, error) {
	top, err := s.Boards.Top(ctx, caller, in.Name, in.Period, "", in.Limit)
	if err != nil {
		return nil, err
	}
	if m, found := s.messages.GetIfPresent(*in); found && sameTop(&m.top, &top) {
		return m.text, nil
	}
	response, err := in.response(transfer.PresentTop(&top), nil)
	if err != nil {
		return nil, err
	}
	m := &message{top, slices.Concat([]byte("data: "), response.Body, []byte("\n"))}
	s.messages.Set(*in, m)
	return m.text, nil
}

func sameTop(a, b *board.Ranking) bool {
	return a.Period == b.Period && a.StartsAt.Equal(b.StartsAt) && a.Final == b.Final && a.Total == b.Total &&
		slices.Equal(a.Entries, b.Entries)
}
