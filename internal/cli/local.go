package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shortlist/client"
)

// localFile is the note that a server keeps in its data folder.
const localFile = "server.json"

// localServer is the note by which commands find a server on their own machine.
// Only the user who runs the server can read it, and its key dies with the
// process. Access thus rests on the file system, never on a peer's address.
type localServer struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

// noteDir holds a note for each server of this user, for commands that are run
// far from any data folder.
func noteDir() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "shortlist", "servers"), err
}

// announce leaves a note in the data folder, if there is one, and in noteDir.
// It fails only if it could leave neither.
func announce(s localServer, dataDir string) (withdraw func(), err error) {
	var paths []string
	if dataDir != "" {
		paths = append(paths, filepath.Join(dataDir, localFile))
	}
	dir, err := noteDir()
	if err == nil {
		paths = append(paths, filepath.Join(dir, url.QueryEscape(strings.TrimPrefix(s.URL, "http://"))+".json"))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		failure := s.write(path)
		err = errors.Join(err, failure)
		return failure != nil
	})
	if len(paths) > 0 {
		err = nil
	}
	return func() {
		for _, path := range paths {
			if note, ok := readNote(path); ok && note == s { // and not a successor's
				_ = os.Remove(path)
			}
		}
	}, err
}

func (s localServer) write(path string) error {
	note, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, note, 0o600)
}

// live tells a running server's note from one that a crash left behind, even if
// another server has the port by now.
func (s localServer) live(ctx context.Context) bool {
	_, err := client.New(s.URL, s.Key).ListLinks(ctx, client.LinkQuery{Limit: 1})
	problem, answered := errors.AsType[*client.Problem](err)
	return err == nil || answered && problem.Status == http.StatusServiceUnavailable
}

// is reports whether a URL given as --server names s.
func (s localServer) is(server string) bool {
	server = strings.TrimRight(server, "/")
	return server == s.URL || strings.Replace(server, "//localhost:", "//127.0.0.1:", 1) == s.URL
}

func readNote(path string) (s localServer, ok bool) {
	note, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(note, &s) == nil
	return s, ok
}

// findLocal returns the running server of the given data folder. With none
// given it tries the default folder, and then this user's only server. A
// non-empty wanted is a URL that the server must have.
func findLocal(ctx context.Context, dataDir, wanted string) (localServer, error) {
	usable := func(path string) (localServer, bool) {
		s, ok := readNote(path)
		return s, ok && (wanted == "" || s.is(wanted)) && s.live(ctx)
	}
	if dataDir != "" {
		if s, ok := usable(filepath.Join(dataDir, localFile)); ok {
			return s, nil
		}
		return localServer{}, failWith(exitUnavailable, "no server is running on the data folder %s, or you may not read it", dataDir)
	}
	if s, ok := usable(filepath.Join("shortlist-data", localFile)); ok {
		return s, nil
	}

	var found []localServer
	var urls []string
	if dir, err := noteDir(); err == nil {
		notes, _ := os.ReadDir(dir) // no folder, no servers
		for _, note := range notes {
			if s, ok := usable(filepath.Join(dir, note.Name())); ok {
				found, urls = append(found, s), append(urls, s.URL)
			}
		}
	}
	switch len(found) {
	case 0:
		return localServer{}, failWith(exitUnavailable, "no server is running here; start one with 'shortlist serve', or give --server and --key")
	case 1:
		return found[0], nil
	default:
		return localServer{}, failWith(exitUsage, "several servers are running here (%s); choose one with --server", strings.Join(urls, ", "))
	}
}

// localTransport takes a restarted server's new key from its note, so that a long
// command can go on. It is for one request at a time.
type localTransport struct {
	dataDir string
	server  localServer
}

func (t *localTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	for renewed := false; ; renewed = true {
		try := r.Clone(r.Context())
		try.Header.Set("Authorization", "Bearer "+t.server.Key)
		if renewed && r.GetBody != nil {
			try.Body, _ = r.GetBody() // it is in memory
		}
		resp, err := http.DefaultTransport.RoundTrip(try)
		if err != nil || resp.StatusCode != http.StatusUnauthorized || renewed || r.Body != nil && r.GetBody == nil {
			return resp, err
		}
		_ = resp.Body.Close()
		restarted, err := findLocal(r.Context(), t.dataDir, t.server.URL)
		if err != nil {
			return nil, err
		}
		t.server = restarted
	}
}
