package webhook

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shortlist/internal/lib/testkit"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

// listen starts a server on loopback, and counts its connections.
func listen(t *testing.T, handle http.HandlerFunc) (url string, connections *atomic.Int64) {
	server, connections := httptest.NewUnstartedServer(handle), new(atomic.Int64)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, connections
}

func post(t *testing.T, s *sender, url string) Attempt {
	defer s.client.CloseIdleConnections()
	a := s.post(t.Context(), url, newSecret(), "msg_1", []byte("{}"))
	a.Duration = 0
	return a
}

func accept(http.ResponseWriter, *http.Request) {}

func TestTheAddressIsCheckedAfterResolving(t *testing.T) {
	url, connections := listen(t, accept)
	named := strings.Replace(url, "127.0.0.1", "localhost", 1)
	for _, to := range []string{url, named} {
		testkit.Same(t, "the attempt", post(t, newSender(nil, Timeout), to), Attempt{Error: errNotPublic.Error()})
	}
	testkit.Same(t, "the connections", connections.Load(), 0)
	testkit.Same(t, "the attempt, once it is allowed", post(t, newSender(loopback, Timeout), named), Attempt{Status: 200})
}

func TestNoRedirectIsFollowed(t *testing.T) {
	target, connections := listen(t, accept)
	url, _ := listen(t, http.RedirectHandler(target, http.StatusTemporaryRedirect).ServeHTTP)
	testkit.Same(t, "the attempt", post(t, newSender(loopback, Timeout), url),
		Attempt{Status: 307, Error: "the receiver answered 307, and redirects are not followed"})
	testkit.Same(t, "connections to the target", connections.Load(), 0)
}

func TestTheAnswerAndTheWaitAreBounded(t *testing.T) {
	s := newSender(loopback, Timeout)
	endless, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		for _, err := io.WriteString(w, "\x00\xff"); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("a", 1000))
		}
	})
	testkit.Same(t, "the attempt", post(t, s, endless),
		Attempt{Status: 200, Response: "\uFFFD" + strings.Repeat("a", maxResponseBytes-2)})

	wordy, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Long", strings.Repeat("a", maxHeaderBytes))
	})
	testkit.Contains(t, post(t, s, wordy).Error, "headers exceeded")

	silent, _ := listen(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	testkit.Same(t, "the attempt", post(t, newSender(loopback, 50*time.Millisecond), silent),
		Attempt{Error: "the receiver did not answer within 50ms"})
}

func TestErrorsNameNoAddressAndNoSecret(t *testing.T) {
	s := newSender(loopback, Timeout)
	reset, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	})
	untrusted := httptest.NewTLSServer(http.HandlerFunc(accept))
	defer untrusted.Close()
	for url, want := range map[string]string{reset: "the request failed", untrusted.URL: "certificate"} {
		got := post(t, s, url+"/secret").Error
		testkit.Contains(t, got, want)
		testkit.Same(t, "whether "+got+" says too much",
			strings.Contains(got, "127.") || strings.Contains(got, "secret"), false)
	}
	testkit.Same(t, "a resolver's error", s.describe(&net.DNSError{Server: "10.0.0.2:53"}),
		"the host's name could not be resolved")
}

func TestRetryAfterIsHeeded(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"": defaultRetryAfter, "30": 30 * time.Second, "999999": MaxBackoff, "soon": defaultRetryAfter,
		"Fri, 01 Jan 2100 00:00:00 GMT": MaxBackoff,
	} {
		url, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		d := Delivery{State: Pending}
		d.record(post(t, newSender(loopback, Timeout), url), MaxAttempts)
		testkit.Same(t, "the wait after "+header, d.DueAt.Sub(d.Last.At), want)
	}
}

func TestADeliveryIsTriedForADay(t *testing.T) {
	began := testkit.NewClock().Now()
	d := Delivery{State: Pending, DueAt: began}
	for d.State == Pending {
		d.record(Attempt{At: d.DueAt, Error: "no"}, MaxAttempts)
	}
	testkit.Same(t, "the state, the attempts, and the time that they took",
		[]any{d.State, d.Attempts, d.Last.At.Sub(began).Truncate(time.Hour)}, []any{Failed, MaxAttempts, failingLimit})
}
