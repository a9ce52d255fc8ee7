package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// begin sends the start of a request on a connection of its own, and leaves that open.
func (s *server) begin(request, headers, body string) net.Conn {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	testkit.OK(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	testkit.OK(s.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: sho.rt\r\n%s\r\n%s", request, headers, body)
	testkit.OK(s.t, err)
	return conn
}

func (s *server) statusOn(conn net.Conn) int {
	s.t.Helper()
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // That would wait for a stream's end.
	testkit.OK(s.t, err)
	return resp.StatusCode
}

func (s *server) awaitPool(name string, used int) {
	s.t.Helper()
	line := fmt.Sprintf("shortlist_pool_used{pool=%q} %d\n", name, used)
	testkit.Eventually(s.t, "the metrics have "+line, func() bool { return strings.Contains(s.metrics(), line) })
}

func TestSlowUploadsHoldUpNobodyElsesImport(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	var uploads []net.Conn
	for _, email := range []string{"amy@example.com", "bob@example.com"} {
		key := s.member(client.NewUser{Email: email}).key
		for range 10 {
			uploads = append(uploads, s.begin("POST /api/v1/imports", "Authorization: Bearer "+key+"\r\nContent-Length: 24\r\n",
				"url\n"))
		}
	}
	s.awaitPool("uploads", 8)
	testkit.Same(t, "another user's import", counts(s.importing("", "url\nhttps://example.com/")), [3]int{1, 0, 0})

	for _, conn := range uploads {
		_, err := io.WriteString(conn, "https://example.com/")
		testkit.OK(t, err)
	}
	for _, conn := range uploads {
		testkit.Same(t, "an import that had to wait", s.statusOn(conn), http.StatusOK)
	}
	s.awaitPool("uploads", 0)
}

func TestOneCallerHasOnlyAShareOfTheMemoryForBodies(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	key := "Authorization: Bearer " + s.member(client.NewUser{Email: amy}).key + "\r\n"
	for i := range 10 { // the keys of one user have one share, wherever they are
		s.begin("POST /api/v1/links/batch",
			fmt.Sprintf("%sX-Forwarded-For: 192.0.2.%d\r\nContent-Length: %d\r\n", key, i, 16<<20), "{")
	}
	for range 70 {
		s.begin("POST /-/new", "Content-Type: application/x-www-form-urlencoded\r\nX-Forwarded-For: "+british+
			"\r\nContent-Length: 1048576\r\n", "a")
	}
	s.awaitPool("bodies", 32<<10)
	s.awaitPool("forms", 4<<10)

	padding := strings.Repeat(" ", 100_000)
	link := `{"url": "example.com"}`
	chunked := func(body string) string { return fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body) }
	testkit.Same(t, "another user's large bodies, the same user's small one, and another visitor's form", []int{
		s.api(http.MethodPost, "/links", link+padding).status,
		s.statusOn(s.begin("POST /api/v1/links", "Authorization: Bearer "+adminKey+"\r\nTransfer-Encoding: chunked\r\n",
			chunked(padding+link))),
		s.statusOn(s.begin("POST /api/v1/links", key+"Transfer-Encoding: chunked\r\n", chunked(link))),
		s.submit("/-/", []string{"url", padding}, "X-Forwarded-For", swedish).status,
	}, []int{201, 201, 201, 401})
}

func TestSlowReadersHoldUpNobodyElsesListsOrExports(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	slow := s.member(client.NewUser{Email: amy})
	links := make([]client.NewLink, 1000) // as JSON, more than the sockets' buffers take
	for i := range links {
		links[i] = client.NewLink{URL: example, Title: strings.Repeat("\x01", 1000)}
	}
	for range 2 {
		_, err := slow.CreateLinks(t.Context(), links)
		testkit.OK(t, err)
	}
	for range 70 {
		for _, path := range []string{"links?limit=1000", "export?format=jsonl"} {
			s.begin("GET /api/v1/"+path, "Authorization: Bearer "+slow.key+"\r\n", "")
		}
	}
	s.awaitPool("queries", 4)
	s.awaitPool("exports", 4)
	s.must("GET /links", "")
	s.must("GET /export", "")
}

func TestCountedVisitsTakeTheirAddressesShareOfChanges(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "counted", MaxClicks: client.Set[int64](10_000)})
	const share = 1024
	var visits []net.Conn
	open := func(from string) {
		visits = append(visits, s.begin("GET /counted", "User-Agent: curl/8\r\nX-Forwarded-For: "+from+"\r\n", ""))
	}
	release := s.place.BlockWrites(t)
	defer release()
	for range share + 20 {
		open(british)
	}
	s.awaitPool("changes", share)
	open(swedish)
	s.awaitPool("changes", share+1)

	release()
	for _, conn := range visits {
		testkit.Same(t, "a visit that had to wait", s.statusOn(conn), http.StatusFound)
	}
	s.awaitPool("changes", 0)
}

func TestOneAddressesPasswordsAreNotAheadOfAnothers(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.shorten(client.NewLink{URL: example, Alias: "locked", Password: password})
	const flood = 24
	answered := make(chan string, flood+1)
	open := func(from string) {
		s.submit("/locked", []string{"password", password}, "X-Forwarded-For", from)
		answered <- from
	}
	var visitors sync.WaitGroup
	defer visitors.Wait()
	for range flood {
		visitors.Go(func() { open(british) })
	}
	<-answered
	visitors.Go(func() { open(swedish) })
	for ahead := 1; <-answered != swedish; ahead++ {
		if ahead > flood*3/4 {
			t.Fatal("the other visitor waits behind the flood")
		}
	}
}
