package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// shell returns a command that sees none of the tests' own variables.
func shell(args ...string) *exec.Cmd {
	cmd := exec.Command("shortlist", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	out, err := shell(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("shortlist %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testkit.OK(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// killWhileWriting runs a command until it has begun a copy of the store under dir, and kills it.
func killWhileWriting(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := shell(args...)
	testkit.OK(t, cmd.Start())
	defer cmd.Wait()         //nolint:errcheck // It was killed.
	defer cmd.Process.Kill() //nolint:errcheck // It cannot have ended.
	testkit.Eventually(t, "it has begun to write", func() bool {
		copies, _ := filepath.Glob(filepath.Join(dir, ".*", "shortlist.db"))
		return len(copies) > 0
	})
}

func TestAKilledBackupOrRestoreLeavesNothingForLong(t *testing.T) {
	t.Parallel()
	place, backups := enginetest.SQLite(t), t.TempDir()
	testkit.OK(t, place.Open(t).Close())
	file := filepath.Join(backups, "backup")
	mustRun(t, "backup", file, "--data", place.Data)

	// A restore waits for ever on a pipe that has a writer and no data.
	pipe := filepath.Join(t.TempDir(), "pipe")
	testkit.OK(t, exec.Command("mkfifo", pipe).Run())
	writer, err := os.OpenFile(pipe, os.O_RDWR, 0)
	testkit.OK(t, err)
	defer writer.Close()
	for name, next := range map[string]func(data string){
		"restore": func(data string) { mustRun(t, "restore", file, "--data", data) },
		"serve":   func(data string) { spawn(t, "shortlist", "serve", "--data", data).kill() },
	} {
		data := t.TempDir()
		killWhileWriting(t, data, "restore", pipe, "--data", data)
		next(data)
		hidden, _ := filepath.Glob(filepath.Join(data, ".*"))
		testkit.Same(t, "what is left after the next "+name, hidden, nil)
	}

	place.Exec(t, `CREATE TABLE ballast AS SELECT randomblob(100000000)`) // so that a backup takes a while
	killWhileWriting(t, backups, "backup", file+"-killed", "--data", place.Data)
	place.Exec(t, `DROP TABLE ballast`)
	mustRun(t, "backup", file+"-next", "--data", place.Data)
	testkit.Same(t, "what is left after the next backup", namesIn(t, backups), []string{"backup", "backup-next"})
}

func TestCompactGivesBackTheSpaceOfErasedLinks(t *testing.T) {
	t.Parallel()
	place := enginetest.SQLite(t)
	server := spawn(t, serveOn(place)...)
	drafts := make([]client.NewLink, 200)
	for i := range drafts {
		drafts[i].URL = fmt.Sprint("https://example.com/", i, strings.Repeat("x", 30_000))
	}
	links, err := server.CreateLinks(t.Context(), drafts)
	testkit.OK(t, err)
	for _, link := range links[1:] {
		testkit.OK(t, server.EraseLink(t.Context(), client.LinkRef{Code: link.Link.Code}))
	}
	refusal, err := shell("compact", "--data", place.Data).CombinedOutput()
	testkit.Contains(t, fmt.Sprint(err, string(refusal)), "exit status 1", "server is using the data folder", "stop it")
	testkit.OK(t, server.cmd.Process.Signal(syscall.SIGTERM))
	testkit.OK(t, server.cmd.Wait())

	size := func() int64 {
		info, err := os.Stat(filepath.Join(place.Data, "shortlist.db"))
		testkit.OK(t, err)
		return info.Size()
	}
	before := size()
	testkit.Contains(t, mustRun(t, "compact", "--data", place.Data), "Compacted", "MiB to", "KiB.")
	if before < 5<<20 || size() > 1<<20 {
		t.Errorf("the file had %d bytes, and has %d", before, size())
	}
	testkit.Same(t, "the folder", namesIn(t, place.Data), []string{"lock", "shortlist.db"})
	testkit.Same(t, "the link that was kept", spawn(t, serveOn(place)...).location(t, links[0].Link.Code), drafts[0].URL)

	refusal, err = shell("compact", "--database", "postgres://localhost/links").CombinedOutput()
	testkit.Contains(t, fmt.Sprint(err, string(refusal)), "exit status 2", "VACUUM FULL")
}
