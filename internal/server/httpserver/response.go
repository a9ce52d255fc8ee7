package httpserver

import (
	"io"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"
)

// maxPending is how much of a response is buffered before it is streamed.
const maxPending = 256 << 10

// responseWriter is the http.ResponseWriter of a handlerRun.
type responseWriter struct {
	header  http.Header
	status  int
	pending []byte
	// send waits until the client has read pending, and reports whether the client is still connected.
	send func() bool
	gone bool
	// idleConn is the connection, if the request has no body that could still be read from it.
	idleConn net.Conn
}

func newResponseWriter() *responseWriter { return &responseWriter{header: http.Header{}} }

func (w *responseWriter) Header() http.Header { return w.header }

func (w *responseWriter) WriteHeader(status int) {
	if w.status == 0 {
		w.status = status
	}
}

// Write waits for the client whenever maxPending bytes are buffered. So a large response is never copied whole, and its
// handler counts against the concurrency limits for as long as it holds the memory.
func (w *responseWriter) Write(p []byte) (written int, _ error) {
	w.WriteHeader(http.StatusOK)
	for {
		if len(w.pending) >= maxPending || w.gone {
			if err := w.FlushError(); err != nil {
				return written, err
			}
		}
		n := min(len(p)-written, maxPending-len(w.pending))
		w.pending = append(w.pending, p[written:written+n]...)
		if written += n; written == len(p) {
			return written, nil
		}
	}
}

// FlushError is what http.ResponseController calls.
func (w *responseWriter) FlushError() error {
	w.WriteHeader(http.StatusOK)
	if w.gone = w.gone || !w.send(); w.gone {
		return net.ErrClosed
	}
	return nil
}

// Flush implements http.Flusher. A failure shows in the next Write.
func (w *responseWriter) Flush() { _ = w.FlushError() }

// OnDisconnect implements respond.Disconnecter. Only a read shows that a client has left, and a read could swallow its
// next request. So the connection is closed after this response, which also ends the goroutine.
func (w *responseWriter) OnDisconnect(f func()) {
	if w.idleConn == nil {
		return
	}
	w.header.Set("Connection", "close")
	_ = w.idleConn.SetReadDeadline(time.Time{}) // a closed socket fails the read too
	go func() {
		if _, err := io.CopyN(io.Discard, w.idleConn, maxPending); err != nil {
			f()
		}
	}()
}

// copyHeader gives fasthttp the status and the headers. fasthttp replaces any line break in them with a space.
func (w *responseWriter) copyHeader(out *fasthttp.ResponseHeader) {
	w.WriteHeader(http.StatusOK)
	out.SetStatusCode(w.status)
	for name, values := range w.header {
		for _, value := range values {
			out.Add(name, value)
		}
	}
}
