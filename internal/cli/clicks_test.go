package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shortlist/internal/lib/testkit"
)

func TestFollowingClicksGoesOnAfterTheLastWholeLine(t *testing.T) {
	for format, lines := range map[string][]string{
		"csv":   {"id,code\n", "a,1\n", "b,2\n"},
		"jsonl": {"", `{"id":"a"}` + "\n", `{"id":"b"}` + "\n"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Next-Cursor", "end")
			switch r.FormValue("cursor") {
			case "":
				fmt.Fprint(w, lines[0], lines[1], lines[2][:2])
				w.(http.Flusher).Flush()
				panic(http.ErrAbortHandler)
			case "a":
				fmt.Fprint(w, lines[0], lines[2])
			default:
				w.WriteHeader(http.StatusGone)
				fmt.Fprint(w, `{"code": "cursor_expired", "detail": "expired"}`)
			}
		}))
		var out, messages strings.Builder
		file := filepath.Join(t.TempDir(), "cursor")
		err := run(t.Context(), []string{
			"clicks", "--follow", "--format", format, "--cursor-file", file, "--server", server.URL, "--key", "key",
		}, console{&out, &messages})
		server.Close()
		saved, _ := os.ReadFile(file)
		testkit.Same(t, format, []any{out.String(), string(saved), exitCode(err)},
			[]any{strings.Join(lines, ""), "end\n", exitNotFound})
		testkit.Contains(t, fmt.Sprint(messages.String(), err), "Lost the server", "--cursor-file")
	}
}
