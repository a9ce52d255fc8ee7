//go:build drill

package drill

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/engineset"
)

// balance starts an HAProxy of the test's own in front of a handler, and returns its address.
func balance(t *testing.T, handler http.HandlerFunc) string {
	routes := http.NewServeMux()
	routes.HandleFunc("/-/readyz", func(http.ResponseWriter, *http.Request) {})
	routes.Handle("/", handler)
	behind := httptest.NewServer(routes)
	t.Cleanup(behind.Close)
	set := engineset.Set{Name: engines.Name + "-balancer", Script: engines.Script}
	t.Cleanup(func() { _, _ = set.Do("down") }) // it has said what went wrong
	address, err := set.Balance(behind.Listener.Addr().String(), behind.Listener.Addr().String())
	testkit.OK(t, err)
	return address
}

// exchange connects from an address on loopback, sends a request in parts with a pause between them, and returns the
// answer's status and body. The connection stays open until the test ends.
func exchange(t *testing.T, from, address string, parts ...string) string {
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}).Dial("tcp", address)
	if err != nil {
		return "no answer"
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(maxAnswerTime)) // reading tells of a connection that is closed
	for i, part := range parts {
		if i > 0 {
			time.Sleep(100 * time.Millisecond)
		}
		fmt.Fprint(conn, part)
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return "no answer"
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body) // one that is cut short will not match
	return fmt.Sprint(resp.StatusCode, " ", string(body))
}

const plainVisit = "GET /code HTTP/1.1\r\nHost: sho.rt\r\n\r\n"

func TestBalancerReplacesAVisitorsOwnAddress(t *testing.T) {
	address := balance(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Values("X-Forwarded-For"))
	})
	forged := "GET /code HTTP/1.1\r\nHost: sho.rt\r\nX-Forwarded-For: 192.0.2.1\r\nx-forwarded-for: 192.0.2.2, " +
		"192.0.2.3\r\n\r\n"
	testkit.Same(t, "what the node is told", exchange(t, "127.0.0.2", address, forged), "200 [127.0.0.2]")
}

func TestBalancerKeepsConnectionsForOtherAddresses(t *testing.T) {
	const share = 2000
	address, answers := balance(t, func(http.ResponseWriter, *http.Request) {}), map[string]int{}
	for range share + 10 {
		answers[exchange(t, "127.0.0.2", address, plainVisit)]++
	}
	testkit.Same(t, "the answers to one address", answers, map[string]int{"200 ": share, "no answer": 10})
	testkit.Same(t, "the answer to another", exchange(t, "127.0.0.3", address, plainVisit), "200 ")
}

func TestBalancerRepeatsOnlyWhatDoesNoHarm(t *testing.T) {
	var tried sync.Map
	address := balance(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // one that is cut short will not match
		if _, again := tried.LoadOrStore(r.Method+r.URL.Path+r.Header.Get("Idempotency-Key"), true); !again {
			panic(http.ErrAbortHandler) // which drops the connection, as a node that dies does
		}
		_, _ = w.Write(body)
	})
	for _, c := range []struct {
		request, key string
		repeated     bool
	}{
		{"GET /code", "", true},
		{"PATCH /api/v1/links/code", "", true},
		{"DELETE /api/v1/links/code", "", true},
		{"POST /api/v1/links", "k", true},
		{"POST /api/v1/boards/b/events", "k", true},
		{"POST /api/v1/links", "", false},
		{"POST /api/v1/boards/b/events", "", false},
		{"POST /api/v1/keys", "k", false},
		{"DELETE /api/v1/boards/b", "", false},
	} {
		header := c.request + " HTTP/1.1\r\nHost: sho.rt\r\nContent-Length: 2\r\n"
		if c.key != "" {
			header += "Idempotency-Key: " + c.key + "\r\n"
		}
		// Many clients send the body in a packet of its own.
		got := exchange(t, "127.0.0.2", address, header+"\r\n", "{}")
		if c.repeated && got != "200 {}" || !c.repeated && !strings.HasPrefix(got, "502") {
			t.Errorf("%+v got %.30q", c, got)
		}
	}
}
