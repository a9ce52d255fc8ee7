package e2e

import (
	"fmt"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) tags() (listed []string) {
	s.t.Helper()
	for tag, err := range s.AllTags(s.t.Context(), client.TagQuery{}) {
		testkit.OK(s.t, err)
		listed = append(listed, fmt.Sprint(tag.Name, " ", tag.Links))
	}
	return listed
}

func (s *server) renameTag(tag, name string) client.TagChange {
	s.t.Helper()
	change, err := s.RenameTag(s.t.Context(), client.TagRef{Name: tag}, name)
	testkit.OK(s.t, err)
	return change
}

func TestRenamingMergingAndRemovingTags(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, admin *server) {
		admin.shorten(client.NewLink{URL: example, Tags: []string{"a"}})
		s := admin.team("ads").add(amy, "editor")
		s.shorten(client.NewLink{URL: example, Alias: "both", Tags: []string{"a", "other", "b"}})
		s.shorten(client.NewLink{URL: example, Tags: []string{"a"}})
		last := "A"
		for _, name := range []string{"print/2030 Q1", "/", ".", "..", "구글 ?#%2F+", "a", "A"} {
			testkit.Same(t, "renamed to "+name, s.renameTag(last, name).Result.Changed, 2)
			last = name
		}
		testkit.Same(t, "after the renaming", s.tags(), []string{"A 2", "b 1", "other 1"})

		merged := s.renameTag("a", "b").Result
		testkit.Same(t, "after a merge", s.tags(), []string{"b 2", "other 1"})
		testkit.Contains(t, s.must("GET /links/both/history", "").body, `"to":["b","other"]`)
		undo, err := s.UndoChange(t.Context(), merged.UndoID)
		testkit.OK(t, err)
		s.awaitJob(undo.ID, "done")
		testkit.Same(t, "after undoing it", s.tags(), []string{"A 2", "b 1", "other 1"})

		s.manyLinks("many", 101)
		s.awaitJob(s.renameTag("many", "b").Job.ID, "done")
		_, err = s.RemoveTag(t.Context(), client.TagRef{Name: "A"})
		testkit.OK(t, err)
		testkit.Same(t, "after a job and a removal", s.tags(), []string{"b 102", "other 1"})
		testkit.Same(t, "another workspace's", admin.tags(), []string{"a 1"})
		refused(t, admin.api("DELETE", "/tags/b", ""), 404, "no link here has that tag")
		refused(t, admin.api("PATCH", "/tags/a", `{"name": " "}`), 422, "name: is required")
		refused(t, admin.api("DELETE", "/tags/a?workspace=all", ""), 422, "name one workspace")
	})
}

func TestTheTagsPage(t *testing.T) {
	t.Parallel()
	v := start(t, enginetest.SQLite(t)).viewer(amy, "admin")
	v.manyLinks("a", 2)
	v.manyLinks("b", 1)
	v.manyLinks("many", 101)
	testkit.Contains(t, v.see("/-/tags").body, `href="/-/?tag=a"`, "2 links", "101 links")
	testkit.Same(t, "without a name", v.change("/-/tags?rename=a", "rename", "name", " ").invalidFields(), "name")
	testkit.Contains(t, v.follow(v.change("/-/tags?rename=a", "rename", "name", "c")).body,
		"Renamed a to c on 2 links.", "Undo")
	testkit.Contains(t, v.change("/-/tags?rename=c", "rename", "name", "B").body, "Merge c into B?")
	v.follow(v.change("/-/tags?rename=c", "rename", "name", "b", "confirmed", "yes"))
	testkit.Same(t, "the job", v.post("/-/tags", "do", "remove", "tag", "many", "confirmed", "yes").header.Get("Location"),
		"/-/jobs/1")
	v.awaitJob(1, "done")
	testkit.Same(t, "the tags", v.tags(), []string{"b 3"})
}
