package api

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net/http"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/tempfile"
)

// keepAliveInterval is how long an import may send nothing. Then it sends its status, or a space, so that no proxy
// times out.
const keepAliveInterval = 10 * time.Second

// importWriter sends an import's report, whose lists may be as long as the file. With inParts it sends each part at
// once, as a line of JSON. Otherwise it keeps the lists in temporary files, and sends one JSON document at the end.
type importWriter struct {
	w        http.ResponseWriter
	inParts  bool
	begun    bool
	lastSent time.Time

	sum             client.ImportReport // without the two lists
	problems, links spooledList         // unused if inParts is set
}

// spooledList holds the items of a JSON array in a temporary file.
type spooledList struct {
	tempfile.File

	size int64
}

func newImportWriter(w http.ResponseWriter, inParts bool) (_ *importWriter, err error) {
	a := &importWriter{w: w, inParts: inParts, lastSent: time.Now()}
	if inParts {
		return a, nil
	}
	if a.problems.File, err = tempfile.New(); err != nil {
		return nil, err
	}
	if a.links.File, err = tempfile.New(); err != nil {
		_ = a.problems.Close()
		return nil, err
	}
	return a, nil
}

func (a *importWriter) close() {
	if !a.inParts {
		_, _ = a.problems.Close(), a.links.Close()
	}
}

func (a *importWriter) add(part client.ImportReport) error {
	hasNews := part.Rows+part.RowsDone+len(part.Notes)+len(part.Problems)+len(part.Preview) > 0 || part.Stopped != nil
	due := time.Since(a.lastSent) > keepAliveInterval
	if a.inParts && (hasNews || due) {
		var whole client.ImportReport
		whole.Add(part)
		return a.send("application/jsonl", func() error { return writeJSON(a.w, whole) })
	}
	err := cmp.Or(spool(&a.problems, part.Problems), spool(&a.links, part.Links))
	part.Problems, part.Links = nil, nil
	if a.sum.Add(part); due && err == nil {
		return a.send("application/json", func() error { _, err := io.WriteString(a.w, " "); return err })
	}
	return err
}

func (a *importWriter) send(contentType string, write func() error) error {
	a.w.Header().Set("Content-Type", contentType)
	a.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	a.begun, a.lastSent = true, time.Now()
	return cmp.Or(write(), http.NewResponseController(a.w).Flush())
}

func spool[T any](list *spooledList, items []T) error {
	if len(items) == 0 {
		return nil
	}
	var text bytes.Buffer
	_ = writeJSON(&text, items) // these always encode
	inner := bytes.TrimSuffix(text.Bytes(), []byte("]\n"))
	if inner[0] = ','; list.size == 0 {
		inner = inner[1:]
	}
	n, err := list.WriteAt(inner, list.size)
	if err == nil {
		list.size += int64(n)
	}
	return err
}

// finish writes the whole report, and copies the two lists into their places.
func (a *importWriter) finish() {
	if a.inParts {
		a.w.WriteHeader(http.StatusOK)
		return
	}
	a.w.Header().Set("Content-Type", "application/json")
	var text bytes.Buffer
	_ = writeJSON(&text, a.sum)
	out, rest := bufio.NewWriter(a.w), text.Bytes()
	for _, list := range []*spooledList{&a.problems, &a.links} { // in the JSON, these are the first two arrays
		open := bytes.IndexByte(rest, '[') + 1
		_, _ = out.Write(rest[:open])
		if _, err := out.ReadFrom(io.NewSectionReader(list, 0, list.size)); err != nil {
			panic(http.ErrAbortHandler)
		}
		rest = rest[open:]
	}
	_, _ = out.Write(rest)
	_ = out.Flush() // fails only if the client has left
}
