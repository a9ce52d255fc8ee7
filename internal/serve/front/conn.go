package front

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"shortlist/internal/link"
)

const (
	// idleTimeout is longer than that of common balancers, so that they are
	// the side that closes.
	idleTimeout = 2 * time.Minute
	// lingerTime is how long a refused client may go on sending.
	lingerTime = time.Second
)

type listener struct {
	net.Listener

	patience time.Duration
}

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	_ = c.SetWriteDeadline(time.Now().Add(l.patience)) // a closed socket fails its first read too
	peer := c.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap().WithZone("")
	return &conn{Conn: c, peer: peer, patience: l.patience, reading: untimed}, nil
}

// conn times a client out without touching a timer for a request that comes in
// one piece. fasthttp's own three deadlines a request cost 5% of a redirect.
//
// A deadline is left standing, and when it strikes an idle wait or a write it
// is set afresh, once. Those thus get between one and two times their limit.
type conn struct {
	net.Conn

	peer     netip.Addr
	patience time.Duration
	reading  phase
	scratch  link.Scratch
	bodyRead bool // by the present visit
	linger   atomic.Bool
}

type phase int

const (
	idle    phase = iota // between requests
	untimed              // within a request that has had no deadline set
	timed
)

// track is told by fasthttp when a request's first byte is there, and when its
// answer has been written.
func track(c net.Conn, state fasthttp.ConnState) {
	if c := c.(*conn); state == fasthttp.StateIdle {
		c.reading = idle
	} else if state == fasthttp.StateActive && c.reading == idle {
		c.reading = untimed
	}
}

// expectBy sets the deadline for the rest of a request.
func (c *conn) expectBy(t time.Time) {
	c.reading = timed
	_ = c.SetReadDeadline(t) // a closed socket fails the read too
}

func (c *conn) Read(p []byte) (int, error) {
	if c.reading == untimed {
		c.expectBy(time.Now().Add(c.patience))
	}
	n, err := c.Conn.Read(p)
	if c.reading == idle && errors.Is(err, os.ErrDeadlineExceeded) {
		_ = c.SetReadDeadline(time.Now().Add(idleTimeout))
		n, err = c.Conn.Read(p)
	}
	return n, err
}

func (c *conn) Write(p []byte) (written int, err error) {
	for fresh := false; ; fresh = true {
		n, err := c.Conn.Write(p[written:])
		written += n
		if !errors.Is(err, os.ErrDeadlineExceeded) || fresh && n < minBodyRate {
			return written, err
		}
		_ = c.SetWriteDeadline(time.Now().Add(c.patience))
	}
}

// hangUp ends the connection after an answer that left the request unread.
func hangUp(ctx *fasthttp.RequestCtx) {
	ctx.SetConnectionClose()
	ctx.Conn().(*conn).linger.Store(true)
}

// Close lingers after hangUp. Closing a socket with unread data resets it, and
// the client would lose the answer that says what it did wrong.
func (c *conn) Close() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok && c.linger.Swap(false) && tcp.CloseWrite() == nil {
		_ = tcp.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, tcp)
	}
	return c.Conn.Close()
}
