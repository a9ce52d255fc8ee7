package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

// holdDeletions keeps every deletion of a user waiting until release is called. Deletions run one at a time, so one
// that never starts holds the others back.
func (s *server) holdDeletions() (release func()) {
	s.place.Exec(s.t, `INSERT INTO jobs (id, kind, subject, owner, api_key, email, scope, input_bytes, state, node,
		created_at, args) VALUES (-1, 'user.delete', '', 1, 0, '', 0, 0, 'uploading', '', 1, '{}')`)
	return func() { s.place.Exec(s.t, `DELETE FROM jobs WHERE id = -1`) }
}

// beginDeletingAmy asks for a user's deletion, and returns once they are locked out.
func (s *server) beginDeletingAmy(heir string) <-chan reply {
	answered := make(chan reply, 1)
	go func() { answered <- s.api(http.MethodDelete, "/users/"+amy+"?transfer_to="+heir, "") }()
	testkit.Eventually(s.t, "the user is locked out", func() bool {
		return s.place.Count(s.t, "users WHERE leaving") == 1
	})
	return answered
}

func TestUnlockingAUserCallsOffTheirDeletion(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		leaver, heir := s.member(client.NewUser{Email: amy}), s.member(client.NewUser{Email: zed})
		leaver.shorten(client.NewLink{URL: example})
		release := s.holdDeletions()
		answered := s.beginDeletingAmy(zed)

		s.must("PATCH /users/"+amy, `{"locked": false}`)
		release()
		refused(t, <-answered, 409, "called that deletion off")
		testkit.Same(t, "the links of each", []int{len(leaver.allLinks()), len(heir.allLinks())}, []int{1, 0})
	})
}

func TestOtherEditsLetAUsersDeletionGoOn(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		s.member(client.NewUser{Email: amy}).shorten(client.NewLink{URL: example})
		heir := s.member(client.NewUser{Email: zed})
		release := s.holdDeletions()
		answered := s.beginDeletingAmy(zed)

		for _, edit := range []string{`{"name": "Amy"}`, `{"locked": true}`, `{"disabled": true}`, `{"groups": ["gone"]}`} {
			s.must("PATCH /users/"+amy, edit)
		}
		release()
		testkit.Same(t, "the deletion, and then the user",
			[]int{(<-answered).status, s.api(http.MethodGet, "/users/"+amy, "").status}, []int{204, 404})
		testkit.Same(t, "the heir's links", len(heir.allLinks()), 1)
	})
}

func TestALaterDeletionReplacesAnEarlierOne(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := start(t, place)
		s.member(client.NewUser{Email: amy}).shorten(client.NewLink{URL: example})
		wrongHeir, heir := s.member(client.NewUser{Email: zed}), s.member(client.NewUser{Email: "bob@example.com"})
		release := s.holdDeletions()
		first := s.beginDeletingAmy(zed)
		second := s.beginDeletingAmy("bob@example.com")
		testkit.Eventually(t, "the second deletion has begun", func() bool {
			return place.Count(t, "users WHERE deletion_id = 2") == 1
		})
		release()
		refused(t, <-first, 409, "called that deletion off")
		testkit.Same(t, "the second deletion", (<-second).status, 204)
		testkit.Same(t, "the links of each", []int{len(wrongHeir.allLinks()), len(heir.allLinks())}, []int{0, 1})
	})
}

func TestCallingADeletionOffStopsItsHandOver(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change       string
		links, moved int
	}{
		"unlocked between batches":    {"leaving = false", 250, 100},
		"replaced before their board": {"deletion_id = 2", 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, enginetest.SQLite(t))
			leaver, heir := s.member(client.NewUser{Email: amy}), s.member(client.NewUser{Email: zed})
			file := "code,url\n"
			for i := range c.links {
				file += fmt.Sprintf("l%d,%s\n", i, example)
			}
			leaver.importing("", file)
			leaver.must("POST /boards", `{"name": "kept"}`)
			// The trigger calls the deletion off at the moment when the first batch moves.
			s.place.Exec(t, `CREATE TRIGGER call_off AFTER UPDATE ON links WHEN old.owner <> new.owner
				BEGIN UPDATE users SET `+c.change+` WHERE id = old.owner; END`)

			refused(t, s.api(http.MethodDelete, "/users/"+amy+"?transfer_to="+zed, ""), 409, "called that deletion off")
			testkit.Same(t, "the heir's links", len(heir.allLinks()), c.moved)
			testkit.Same(t, "the heir has the board", strings.Contains(heir.must("GET /boards", "").body, "kept"), false)
		})
	}
}

func TestAKeyThatCannotReadLinksSeesOnlyItsOwnImportReports(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	writer := s.withKey(client.NewKey{Scopes: []string{"links:write"}})
	others := s.awaitJob(s.startImport("", "https://example.com/secret").ID, "done")
	writer.awaitJob(writer.startImport("", "https://example.com/own").ID, "done")
	shows := func(viewer *server, path string) [2]bool {
		body := viewer.must("GET "+path, "").body
		return [2]bool{strings.Contains(body, "/secret"), strings.Contains(body, "/own")}
	}
	testkit.Same(t, "what the reports show",
		[][2]bool{shows(s, "/jobs"), shows(writer, "/jobs"), shows(writer, fmt.Sprint("/jobs/", others.ID))},
		[][2]bool{{true, true}, {false, true}, {false, false}})
}

func TestAnImportStopsOnceItsUserIsLockedOut(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	j := s.member(client.NewUser{Email: amy}).startImport("", numberedLinks(60_000))
	testkit.Eventually(t, "it is under way", func() bool { return s.place.Count(t, "links") > 0 })
	s.must("PATCH /users/"+amy, `{"locked": true}`)
	failed := s.awaitJob(j.ID, "failed")
	testkit.Contains(t, failed.Error.Detail, "locked")
	testkit.Same(t, "the links that it has made", s.place.Count(t, "links"), s.reportOf(failed).Imported)
}

func TestAnImportStopsOnceItsCallerLosesARight(t *testing.T) {
	t.Parallel()
	const demote = "UPDATE users SET admin = false WHERE email = '" + amy + "'"
	narrowKey := fmt.Sprintf("UPDATE api_keys SET scopes = %d WHERE id <> %d", account.ReadLinks, account.Root.Key)
	links, scores := numberedLinks(sqlstore.ImportBatchSize+1), strings.Repeat("bo,1\n", board.ImportBatch+1)
	for name, c := range map[string]struct {
		path, file, table, change, refusal string
		imported                           int
	}{
		"for another":     {"/imports?user=" + zed + "&", links, "links", demote, "administrator", sqlstore.ImportBatchSize},
		"links by a key":  {"/imports?", links, "links", narrowKey, "links:write", sqlstore.ImportBatchSize},
		"another's board": {"/boards/cup/imports?", scores, "board_imports", demote, "board", board.ImportBatch},
		"scores by a key": {"/boards/cup/imports?", scores, "board_imports", narrowKey, "scores:write", board.ImportBatch},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, enginetest.SQLite(t))
			s.member(client.NewUser{Email: zed}).must("POST /boards", `{"name": "cup"}`)
			s.member(client.NewUser{Email: amy, Role: "admin"})
			admin := s.withKey(client.NewKey{User: amy, Scopes: []string{"admin"}})
			// The trigger takes the right away at the moment when the first batch is stored.
			s.place.Exec(t, "CREATE TRIGGER lose_right AFTER INSERT ON "+c.table+" BEGIN "+c.change+"; END")
			j := decode[client.Job](t, admin.api(http.MethodPost, c.path+"async=true", c.file), http.StatusAccepted)
			failed := s.awaitJob(j.ID, "failed")
			testkit.Contains(t, failed.Error.Detail, c.refusal)
			testkit.Same(t, "what it has imported", s.reportOf(failed).Imported, c.imported)
		})
	}
}
