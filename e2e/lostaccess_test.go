package e2e

import (
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

func TestAccessThatOneNodeTakesAwayEndsOnAnother(t *testing.T) {
	t.Parallel()
	eachPair(t, func(t *testing.T, a, b *server) {
		sales := a.team("sales")
		a.in("sales").shorten(client.NewLink{URL: example, Alias: "ours", Visibility: "private"})
		cup := a.in("sales").board(client.NewBoard{Name: "cup"})
		a.must("PUT "+sales.path("groups", "staff"), asEditor)
		a.must("PUT "+sales.path("groups", "guests"), asEditor)
		key := a.withKey(client.NewKey{Workspace: "sales"})
		for _, c := range []struct {
			caller        *server
			request, body string
		}{
			{sales.add(amy, "editor"), "DELETE " + sales.path("members", amy), ""},
			{a.member(client.NewUser{Email: zed, Groups: []string{"staff"}}), "PATCH /users/" + zed, `{"groups": []}`},
			{
				a.member(client.NewUser{Email: "bo@example.com", Groups: []string{"guests"}}),
				"DELETE " + sales.path("groups", "guests"), "",
			},
			{key, fmt.Sprint("DELETE /keys/", key.keyID()), ""},
		} {
			onB := b.as(c.caller.key)
			next, stop := iter.Pull2(onB.WatchTop(t.Context(), cup, 10))
			_, err, _ := next()
			testkit.OK(t, err)
			testkit.Same(t, "before "+c.request, onB.opens("ours"), true)

			a.must(c.request, c.body)
			for err == nil {
				_, err, _ = next()
			}
			stop()
			testkit.Contains(t, "board_not_found key_revoked", string(client.CodeOf(err)))
			testkit.Same(t, "once the stream has ended, after "+c.request,
				[]bool{client.CodeOf(err) == "", onB.opens("ours"), onB.statusOf("GET /links/ours", "") == 200},
				[]bool{false, false, false})
		}
	})
}

// Another node's cache may still take them for an owner. This one's does, since the change goes round the feed.
func TestARemovedOwnerCannotPutThemselvesBack(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	sales := s.team("sales")
	owner := sales.add(amy, "owner")
	owner.must("GET /me", "")
	s.place.Exec(t, "DELETE FROM workspace_members")
	refused(t, owner.api(http.MethodPut, sales.path("members", amy), asOwner), 404, "no such workspace")
}

func TestAJobStopsOnceItsStarterIsOnlyAViewer(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	editor := s.team("sales").add(amy, "editor")
	// The trigger takes the role away at the moment when the first batch is stored.
	s.place.Exec(t, "CREATE TRIGGER demote AFTER INSERT ON links BEGIN UPDATE workspace_members SET role = 1; END")
	j := editor.startImport("&workspace=sales", numberedLinks(sqlstore.ImportBatchSize+1))
	failed := editor.awaitJob(j.ID, "failed")
	testkit.Same(t, "why it has failed, and what it has imported",
		[]any{failed.Error.Code, s.reportOf(failed).Imported}, []any{client.CodeRoleRequired, sqlstore.ImportBatchSize})
}

func TestAnUploadStopsOnceItsSenderIsOnlyAViewer(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	sales := s.team("sales")
	editor := sales.add(amy, "editor")
	editor.board(client.NewBoard{Name: "cup"})
	for path, file := range map[string]string{"/imports?workspace=sales": "example.com", "/boards/cup/imports": "bo,1"} {
		sales.give(amy, "editor")
		s.awaitPool("uploads", 0)
		headers := fmt.Sprintf("Authorization: Bearer %s\r\nContent-Length: %d\r\n", editor.key, len(file))
		conn := s.begin("POST /api/v1"+path, headers, file[:1])
		s.awaitPool("uploads", 1)
		sales.give(amy, "viewer")
		_, err := io.WriteString(conn, file[1:])
		testkit.OK(t, err)
		testkit.Same(t, "the answer to "+path, s.statusOn(conn), http.StatusForbidden)
	}
	testkit.Same(t, "what has been imported",
		[]int{s.place.Count(t, "links"), s.place.Count(t, "board_imports")}, []int{0, 0})
}

func TestAnExportStopsOnceItsReaderIsRemoved(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	sales := s.team("sales")
	viewer := sales.add(amy, "viewer")
	// The export has to be larger than what the connection's buffers take.
	long := client.NewLink{URL: example + "?" + strings.Repeat("a", 30_000)}
	for range 8 {
		batch := make([]client.NewLink, 100)
		for i := range batch {
			batch[i] = long
		}
		_, err := s.in("sales").CreateLinks(t.Context(), batch)
		testkit.OK(t, err)
	}
	file, err := viewer.Export(t.Context(), "jsonl", "")
	testkit.OK(t, err)
	defer file.Close()
	s.must("DELETE "+sales.path("members", amy), "")
	_, err = io.Copy(io.Discard, file)
	testkit.Same(t, "how the file ends", err, io.ErrUnexpectedEOF)
}
