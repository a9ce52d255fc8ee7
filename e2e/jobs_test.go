package e2e

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/job"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *server) startImport(query, file string) client.Job {
	s.t.Helper()
	return decode[client.Job](s.t, s.api(http.MethodPost, "/imports?async=true"+query, file), http.StatusAccepted)
}

// awaitJob waits until a job has finished, which must be in this state.
func (s *server) awaitJob(id int64, state string) client.Job {
	s.t.Helper()
	j, err := s.WaitForJob(s.t.Context(), id)
	testkit.OK(s.t, err)
	testkit.Same(s.t, fmt.Sprint("the state of the job, whose error is ", j.Error), j.State, state)
	return j
}

func (s *server) reportOf(j client.Job) client.ImportReport {
	s.t.Helper()
	report, err := j.ImportReport()
	testkit.OK(s.t, err)
	return report
}

func (s *server) jobKinds() (kinds []string) {
	s.t.Helper()
	for j, err := range s.AllJobs(s.t.Context()) {
		testkit.OK(s.t, err)
		kinds = append(kinds, j.Kind)
	}
	return kinds
}

func numberedLinks(rows int) string {
	file := []byte("code,url\n")
	for i := range rows {
		file = fmt.Appendf(file, "link%d,https://example.com/%d\n", i, i)
	}
	return string(file)
}

func TestAnImportAsAJobReportsWhatAPlainOneDoes(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const file = "short url,url,password\nold.example/a,https://a.example/,\na,https://a.example/,\n" +
			"a,https://other.example/,\nb,nowhere,\n,https://new.example/,yes\n"
		plainDryRun := s.importing("?dry_run=true", file)
		dryRun := s.awaitJob(s.startImport("&dry_run=true", file).ID, "done")
		testkit.Same(t, "a dry run", []any{s.reportOf(dryRun), len(s.allLinks())}, []any{plainDryRun, 0})

		accepted := s.api(http.MethodPost, "/imports?async=true", file)
		started := decode[client.Job](t, accepted, http.StatusAccepted)
		testkit.Contains(t, accepted.body, `"kind":"import"`, `"state":"queued"`, `"result":null`, `"error":null`)
		testkit.Same(t, "its location", accepted.header.Get("Location"), fmt.Sprint("/api/v1/jobs/", started.ID))
		done := s.awaitJob(started.ID, "done")
		report := s.reportOf(done)
		testkit.Same(t, "the import",
			[]any{done.Done, done.Total, counts(report), report.Problems, report.Notes, report.Links},
			[]any{int64(5), int64(5), [3]int{2, 1, 2}, plainDryRun.Problems, plainDryRun.Notes, s.importing("", file).Links})
		leadsTo(t, s.visit("/a"), "https://a.example/")
		refused(t, s.api(http.MethodDelete, fmt.Sprint("/jobs/", done.ID), ""), 409, "finished already")
		testkit.Contains(t, s.metrics(), `shortlist_jobs_finished_total{state="done"} 2`)

		testkit.Eventually(t, "the files are dropped", func() bool { return s.place.Count(t, "job_inputs") == 0 })
		s.clock.Advance(job.KeepFinished + time.Second)
		testkit.Eventually(t, "the jobs are dropped", func() bool { return len(s.jobKinds()) == 0 })
	})
}

func TestAnImportAsAJobIsRefusedOrFailsWithTheCause(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	refused(t, s.api(http.MethodPost, "/imports?async=true&tz=Mars", "example.com"), 422, "tz")
	refused(t, s.api(http.MethodPost, "/imports?async=true&parts=true", "example.com"), 422, "parts")
	testkit.Same(t, "jobs", len(s.jobKinds()), 0)
	failed := s.awaitJob(s.startImport("", `[{"url": "example.com"},`).ID, "failed")
	testkit.Contains(t, fmt.Sprint(failed.Error.Status, failed.Error.Detail), "422", "cannot be read as JSON")

	limited := s.withKey(client.NewKey{Quota: client.Set(client.Quota{Creates: client.Set[int64](3)})})
	report := s.reportOf(limited.awaitJob(limited.startImport("", numberedLinks(10_000)).ID, "done"))
	testkit.Same(t, "under the key's quota", counts(report), [3]int{3, 0, 9997})
	testkit.Contains(t, fmt.Sprint(report.Notes), fmt.Sprint("leaves out ", 9997-len(report.Problems), " problems"))
}

func TestJobsWaitForAWorkerAndAreCancelledOnAnyNode(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	t.Run("postgres", func(t *testing.T) { cancelOnAnotherNode(t, enginetest.Postgres(t)) })
	t.Run("cassandra", func(t *testing.T) { cancelOnAnotherNode(t, enginetest.ReusedCassandra(t)) })
}

func cancelOnAnotherNode(t *testing.T, place enginetest.Place) {
	api := start(t, place, "--roles=api")
	revoked := api.withKey(client.NewKey{})
	cancelled := api.startImport("", "code,url\na,example.com")
	orphaned := revoked.startImport("", "code,url\nb,example.com")
	testkit.OK(t, api.CancelJob(t.Context(), cancelled.ID))
	api.must(fmt.Sprint("DELETE /keys/", revoked.keyID()), "")
	api.member(client.NewUser{Email: amy})
	api.must("DELETE /users/"+amy, "") // which needs no worker
	const rows = 200_000
	long := api.startImport("", numberedLinks(rows))

	api.join("--roles=worker")
	testkit.Contains(t, api.awaitJob(orphaned.ID, "failed").Error.Detail, "revoked")
	testkit.Eventually(t, "the long import is under way", func() bool {
		j, err := api.Job(t.Context(), long.ID)
		return err == nil && j.Done > 0 && j.Total == rows
	})
	testkit.OK(t, api.CancelJob(t.Context(), long.ID))
	report := api.reportOf(api.awaitJob(long.ID, "cancelled"))
	testkit.Eventually(t, "the files are dropped", func() bool { return api.place.Count(t, "job_inputs") == 0 })
	// On Cassandra a batch is listed only after it has committed, when its intent is finished.
	testkit.Eventually(t, "no change is under way", func() bool { return api.place.Count(t, "link_intents") == 0 })
	testkit.Same(t, "the links are those of its report", len(api.allLinks()), report.Imported)
}

// A commit ends in the middle of a row only if the stored links that it edits are very large, so this test writes
// the checkpoint itself.
func TestAnImportGoesOnInTheMiddleOfARow(t *testing.T) {
	t.Parallel()
	api := start(t, enginetest.Postgres(t), "--roles=api")
	j := api.startImport("", "code,url,custom_link\na,example.com,\nb,example.com,sho.rt/c sho.rt/d\ne,example.com,\n")
	api.place.Exec(t, `UPDATE jobs
		SET result = '{"imported": 3, "rows": 3, "rows_done": 1}', resume = '{"LinksOfNextRow": 2}'`)
	api.join("--roles=worker")
	report := api.reportOf(api.awaitJob(j.ID, "done"))
	var codes []string
	for _, l := range api.allLinks() {
		codes = append(codes, l.Code)
	}
	testkit.Same(t, "the report, and the links that were still to make",
		[]any{counts(report), report.Rows, report.RowsDone, codes}, []any{[3]int{5, 0, 0}, 3, 3, []string{"e", "d"}})
}

func TestAnImportGoesOnBehindPgBouncerAfterAMigration(t *testing.T) {
	t.Parallel()
	const rows = 20_000
	source, target := enginetest.SQLite(t), enginetest.PostgresDatabase(t).Pooled(t)
	s := start(t, source)
	j := s.startImport("", numberedLinks(rows))
	s.stop()
	_, err := app.Migrate(t.Context(), source.Data, target.Database, func(string, int64, int64) {})
	testkit.OK(t, err)
	s = startAt(t, s.clock, target)
	testkit.Same(t, "the report", counts(s.reportOf(s.awaitJob(j.ID, "done"))), [3]int{rows, 0, 0})
}

func TestPeopleSeeTheirOwnJobsAndKeysThoseOfTheirScopes(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	hers, his := s.member(client.NewUser{Email: amy}), s.member(client.NewUser{Email: zed})
	hers.startImport("", "example.com")
	hers.score(hers.board(client.NewBoard{Name: "b"}), points("amy", 1))
	testkit.Contains(t, hers.must("POST /boards/b/rebuild", "").body, `{"members":1}`)
	testkit.Same(t, "another member's", len(his.jobKinds()), 0)
	s.must("DELETE /users/"+zed, "")
	scoped := func(scope string) *server { return s.withKey(client.NewKey{User: amy, Scopes: []string{scope}}) }
	testkit.Same(t, "the lists",
		[][]string{s.jobKinds(), hers.jobKinds(), scoped("links:write").jobKinds(), scoped("scores:write").jobKinds()},
		[][]string{{"user.delete", "board.rebuild", "import"}, {"board.rebuild", "import"}, {"import"}, nil})
}

// upload posts an import page's form, whose other fields come as name, value, name, value.
func (v *viewer) upload(page, file string, fields ...string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "<b>links.csv")
	testkit.OK(v.t, err)
	_, _ = part.Write([]byte(file))
	for pair := range slices.Chunk(append(fields, "do", "import"), 2) {
		_ = form.WriteField(pair[0], pair[1])
	}
	_ = form.Close()
	return v.send(http.MethodPost, page, body.String(), "Cookie", v.cookie, "Content-Type", form.FormDataContentType())
}

// pressingImport returns the fields that a button of an import's preview sends.
func (r reply) pressingImport() []string {
	fields := []string{"step", "import"}
	for _, match := range regexp.MustCompile(`name="(previewed|after)" value="(\w+)"`).FindAllStringSubmatch(r.body, -1) {
		fields = append(fields, match[1:]...)
	}
	return fields
}

func TestTheDashboardImportsAsAJob(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	s := start(t, enginetest.SQLite(t))
	hers, his := s.viewer(amy, "member"), s.viewer(zed, "member")
	const form, short = "/-/import", "code,url\na,example.com\nb,nowhere"
	page := hers.upload(form, short, hers.upload(form, short).pressingImport()...).header.Get("Location")
	testkit.Same(t, "the job's page", page, "/-/jobs/1")
	s.awaitJob(1, "done")
	testkit.Contains(t, hers.see(page).body, "&lt;b&gt;links.csv", "1 link imported", "is not a web address")

	long := numberedLinks(200_000)
	preview := hers.upload(form, long)
	testkit.Contains(t, preview.body, "the first 20,000 of 200,000 rows")
	page = hers.upload(form, long, preview.pressingImport()...).header.Get("Location")
	testkit.Same(t, "for another member", []any{
		his.see(page).status, his.post(page, "do", "cancel").status, strings.Contains(his.see("/-/jobs").body, "links.csv"),
	}, []any{404, 404, false})
	testkit.Eventually(t, "its progress shows", func() bool { return strings.Contains(hers.see(page).body, "of 200,000") })
	testkit.Same(t, "cancelling", hers.post(page, "do", "cancel").status, http.StatusSeeOther)
	testkit.Contains(t, hers.see("/-/jobs").body, ">cancelled<", ">done<")
}

func TestLeasesSpreadOverWorkersAndFailOver(t *testing.T) {
	t.Parallel()
	held := func(s *server) (count int) {
		for line := range strings.Lines(s.metrics()) {
			if strings.HasPrefix(line, "shortlist_lease_held{") && strings.HasSuffix(line, " 1\n") {
				count++
			}
		}
		return count
	}
	eachPair(t, func(t *testing.T, a, b *server) {
		all := strings.Count(a.metrics(), "\nshortlist_lease_held{")
		testkit.Eventually(t, "each node has about half", func() bool {
			x, y := held(a), held(b)
			return x+y == all && min(x, y) == all/2 && a.leads() != b.leads()
		})
		a.stop()
		testkit.Eventually(t, "the other has all", func() bool { return held(b) == all && b.leads() })
	})
}
