package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

func TestTextCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	testkit.OK(t, printTable(&out, [][]string{{"\x1b[2Ja\nb\u202e", "x"}, {"漢字", "y"}}))
	testkit.Same(t, "the table", out.String(), "\ufffd[2Ja b\ufffd  x\n漢字      y\n")
}

func TestSecretFilesAsEditorsSaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"key": "key", "key\n": "key", "\ufeffkey \r\n\r\n": "key", "": "", "key\nmore": "", "\xff\xfek\x00e\x00y\x00": "",
	} {
		path := filepath.Join(t.TempDir(), "secret")
		testkit.OK(t, os.WriteFile(path, []byte(content), 0o600))
		var got string
		if err := readSecret(&got, "key", path); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q gave %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestChart(t *testing.T) {
	var series []client.Point
	for day, clicks := range []int64{0, 1, 500, 1000} {
		series = append(series, client.Point{Start: time.Date(2030, 6, 1+day, 0, 0, 0, 0, time.UTC), Clicks: clicks})
	}
	testkit.Same(t, "the chart", "\n"+chart(series, "day"), `
1,000 ┤         ███
      │         ███
      │         ███
      │         ███
      │      ██████
      │      ██████
      │      ██████
      │   ▁▁▁██████
    0 └────────────
       2030-06-01 to 2030-06-04, clicks per day
`)
	testkit.Contains(t, chart(slices.Repeat(series, 50), "hour"), "1,501 ┤", "clicks per 3 hours")
}

func TestNothingThatDestroysIsSuggested(t *testing.T) {
	for line, want := range map[string]string{
		"link mv":   `unexpected argument mv, did you mean "qr" or "move"?`,
		"link arm":  `unexpected argument arm, did you mean "add" or "qr"?`,
		"link shwo": `unexpected argument shwo, did you mean "show"?`, "key remove": "unexpected argument remove",
		"user rmv": "unexpected argument rmv", "board pick": "unexpected argument pick",
		"board kick b amy --bann": "unknown flag --bann",
	} {
		err := run(t.Context(), strings.Fields(line), console{})
		testkit.Same(t, line, err.Error(), want+" (see --help)")
	}
}

// Release 1 answers these commands with 204 and none of the headers that say what it found.
func TestAServerThatDoesNotSayWhatItFoundIsNotTakenToHaveDoneNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	for line, want := range map[string]string{
		"user sign-out amy@example.com": "is signed out now", "user sign-out amy@example.com --json": `"sessions": null`,
		"board unban b amy": "is not banned now", "board unban b amy --json": `"was_banned": null`,
		"board kick b amy --ban --json": `"was_banned": null`,
	} {
		var out, remarks strings.Builder
		args := append(strings.Fields(line), "--server", server.URL, "--key", "key")
		testkit.OK(t, run(t.Context(), args, console{out: &out, err: &remarks}))
		testkit.Contains(t, out.String(), want)
		testkit.Same(t, "the remarks on "+line, remarks.String(), "")
	}
}

func TestCommandsSayWhomAChangeReaches(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id": 7, "workspace_keys": [{"id": 8, "name": "website", "workspace": "sales"}],
			"email": "zed@example.com", "invited_by": "amy@example.com", "has_password": true, "verified": %t}`,
			r.Method == http.MethodPatch)
	}))
	defer server.Close()
	for line, want := range map[string]string{
		"key rm 7":                             "also revokes key 8 (website) of the workspace sales",
		"user show zed@example.com":            "Invited by amy@example.com",
		"user edit zed@example.com --verified": "'shortlist user reset zed@example.com', which evicts",
	} {
		var out strings.Builder
		args := append(strings.Fields(line), "--server", server.URL, "--key", "key")
		testkit.OK(t, run(t.Context(), args, console{out: &out, err: &out}))
		testkit.Contains(t, out.String(), want)
	}
}
