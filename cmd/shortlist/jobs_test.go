package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// awaitJob waits until a job is as the test wants it.
func (p *process) awaitJob(t *testing.T, id int64, what string, reached func(client.Job) bool) (j client.Job) {
	t.Helper()
	testkit.Eventually(t, what, func() bool {
		var err error
		j, err = p.Job(t.Context(), id)
		return err == nil && reached(j)
	})
	return j
}

func (p *process) countLinks(t *testing.T) (count int) {
	t.Helper()
	for _, err := range p.AllLinks(t.Context(), client.LinkQuery{Limit: 1000}) {
		testkit.OK(t, err)
		count++
	}
	return count
}

func TestAnImportSurvivesAKill(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		rows := 20_000 // several batches
		if place.Cassandra != "" {
			rows = 1500
		}
		file := []byte("code,url\n")
		for i := range rows / 100 {
			for n := range 97 {
				file = fmt.Appendf(file, "link%d-%d,https://example.com/%d\n", i, n, n)
			}
			file = fmt.Appendf(file, "link%d-0,https://example.com/0\nbad,nowhere\n,https://example.org/%d\n", i, i)
		}
		server := spawn(t, serveOn(place)...)
		j, err := server.StartImport(t.Context(), bytes.NewReader(file), client.ImportOptions{})
		testkit.OK(t, err)
		j = server.awaitJob(t, j.ID, "some rows are in", func(j client.Job) bool { return j.Done > 0 })
		server.kill()
		testkit.Same(t, "jobs that the kill has left running", place.Count(t, "jobs WHERE state = 'running'"), 1)

		server = spawn(t, serveOn(place)...)
		j, err = server.WaitForJob(t.Context(), j.ID)
		testkit.OK(t, err)
		r, err := j.ImportReport()
		testkit.OK(t, err)
		each := rows / 100
		testkit.Same(t, "the report",
			[]any{j.State, r.Rows, r.RowsDone, r.Imported, r.Unchanged, r.Failed, len(r.Problems), len(r.Links)},
			[]any{"done", rows, rows, 98 * each, each, each, each, each})
		testkit.Same(t, "the links", server.countLinks(t), r.Imported)
	})
}

func TestDeletingAUserSurvivesAKill(t *testing.T) {
	t.Parallel()
	const leaver, heir, links = "amy@example.com", "zed@example.com", 10_000
	place := enginetest.SQLite(t)
	server := spawn(t, serveOn(place)...)
	keys := map[string]string{}
	for _, email := range []string{leaver, heir} {
		_, err := server.CreateUser(t.Context(), client.NewUser{Email: email})
		testkit.OK(t, err)
		key, err := server.CreateKey(t.Context(), client.NewKey{User: email})
		testkit.OK(t, err)
		keys[email] = key.Secret
	}
	file := []byte("code,url\n")
	for i := range links {
		file = fmt.Appendf(file, "link%d,https://example.com/\n", i)
	}
	hers := client.New(server.url, keys[leaver])
	_, err := hers.Import(t.Context(), bytes.NewReader(file), client.ImportOptions{})
	testkit.OK(t, err)
	_, err = hers.CreateBoard(t.Context(), client.NewBoard{Name: "b"})
	testkit.OK(t, err)

	answer := make(chan error)
	go func() { answer <- server.DeleteUser(t.Context(), leaver, heir) }()
	server.awaitJob(t, 1, "the hand-over has begun", func(j client.Job) bool { return j.State == "running" })
	server.kill()
	testkit.Same(t, "the request was cut short", <-answer != nil, true)

	server = spawn(t, serveOn(place)...)
	server.awaitJob(t, 1, "it is done", func(j client.Job) bool { return j.State == "done" })
	his := &process{Client: client.New(server.url, keys[heir])}
	_, err = his.Board(t.Context(), "b")
	testkit.OK(t, err)
	testkit.Same(t, "the heir's links, the leaver's account, and the audit entries",
		[]int{
			his.countLinks(t), place.Count(t, "users WHERE email = '"+leaver+"'"),
			place.Count(t, "audit WHERE action = 'user.delete'"),
		},
		[]int{links, 0, 1})
}

func TestCancellingTwiceSaysSo(t *testing.T) {
	t.Parallel()
	server := spawn(t, append(serveOn(enginetest.Postgres(t)), "--roles=api")...) // so that the job waits
	j, err := server.StartImport(t.Context(), strings.NewReader("https://example.com/"), client.ImportOptions{})
	testkit.OK(t, err)
	for _, want := range []string{"Cancelled %d\n", "Nothing changed: %d was cancelled already.\n"} {
		out, err := exec.Command("shortlist", "job", "cancel", fmt.Sprint(j.ID), "--server", server.url, "--key", adminKey).
			CombinedOutput()
		testkit.OK(t, err)
		testkit.Same(t, "the output", string(out), fmt.Sprintf(want, j.ID))
	}
}
