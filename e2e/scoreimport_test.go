package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// importScores imports a file after a dry run, which must report the same. It returns the counts and the report.
func (s *server) importScores(name, file string, o client.ScoreImportOptions) (string, client.ImportReport) {
	s.t.Helper()
	dry := o
	dry.DryRun = true
	planned, err := s.ImportScores(s.t.Context(), name, strings.NewReader(file), dry)
	testkit.OK(s.t, err)
	report, err := s.ImportScores(s.t.Context(), name, strings.NewReader(file), o)
	testkit.OK(s.t, err)
	report.Preview = planned.Preview
	testkit.Same(s.t, "the dry run", planned, report)
	testkit.Same(s.t, "the rows that are done", report.RowsDone, report.Rows)
	return fmt.Sprintf("%d new, %d unchanged, %d failed", report.Imported, report.Unchanged, report.Failed), report
}

func (s *server) scoresOf(name string) string {
	s.t.Helper()
	var scores []string
	for _, e := range decode[client.Top](s.t, s.api("GET", "/boards/"+name+"/top", ""), 200).Items {
		scores = append(scores, fmt.Sprint(e.Member, "=", e.Score))
	}
	return strings.Join(scores, " ")
}

func TestImportingScores(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.must("POST /boards", `{"name": "cup", "period": "week"}`)
	step := func(file string, o client.ScoreImportOptions, counts, scores string) client.ImportReport {
		t.Helper()
		got, report := s.importScores("cup", file, o)
		testkit.Same(t, file, []string{got, s.scoresOf("cup")}, []string{counts, scores})
		return report
	}
	const table = "Rank,Team Name,Score\n1,zed,10\n2,amy,10\n"
	report := step(table, client.ScoreImportOptions{}, "2 new, 0 unchanged, 0 failed", "zed=10 amy=10")
	testkit.Same(t, "the preview", report.Preview[1],
		client.PreviewRow{Line: 3, Values: map[string]string{"member": "amy", "value": "10"}})
	testkit.Same(t, "the columns", report.Columns[1], client.ImportColumn{Name: "Team Name", Field: "member"})

	s.clock.Advance(25 * time.Hour) // longer than an idempotency key lives
	report = step("zed;10\r\namy;10", client.ScoreImportOptions{}, "0 new, 2 unchanged, 0 failed", "zed=10 amy=10")
	testkit.Contains(t, fmt.Sprint(report.Notes), "2 of its scores are in already")
	report = step(table, client.ScoreImportOptions{ID: "b"}, "2 new, 0 unchanged, 0 failed", "zed=20 amy=20")
	testkit.Contains(t, fmt.Sprint(report.Notes), "count a second time")
	step(table, client.ScoreImportOptions{ID: "b"}, "0 new, 2 unchanged, 0 failed", "zed=20 amy=20")
	refused(t, s.api("POST", "/boards/cup/imports?id=b", "bo,1"), 422, "used before for other scores")

	s.clock.Advance(7 * 24 * time.Hour)
	step(table, client.ScoreImportOptions{}, "2 new, 0 unchanged, 0 failed", "zed=10 amy=10")

	const mixed = "cy,9\nname,score,date\nbo,1,\nbo,x,\n,1,\nbo,1,2020-01-31\nbo,1,2190-01-31\nzed,5,\n"
	report = step(mixed, client.ScoreImportOptions{}, "0 new, 0 unchanged, 5 failed", "zed=10 amy=10")
	testkit.Contains(t, fmt.Sprint(report.Problems), "{1 invalid_row the row is a score, but comes above the header}",
		"{4 invalid_value value", "{5 invalid_value member is empty}", "{6 period_closed at", "{7 out_of_range at")
	_, err := s.Kick(t.Context(), client.BoardRef{Name: "cup"}, "zed", true)
	testkit.OK(t, err)
	report = step(mixed, client.ScoreImportOptions{SkipInvalid: true}, "1 new, 1 unchanged, 5 failed", "amy=10 bo=1")
	testkit.Contains(t, fmt.Sprint(report.Notes), "Banned members have 1 of the scores")

	report = step("Name,Score\nbo,2\nbo,3\nTotal,5", client.ScoreImportOptions{}, "2 new, 0 unchanged, 0 failed",
		"amy=10 bo=6")
	testkit.Contains(t, fmt.Sprint(report.Notes), "is left out", "This board adds up a member's scores")

	question := decode[client.Problem](t, s.api("POST", "/boards/cup/imports", "amy,192.27"), 422)
	testkit.Same(t, "the question", []any{question.Code, question.Errors[0].Field, question.Errors[0].Choices}, []any{
		client.CodeChoiceRequired, "decimals", []client.Choice{
			{Value: "2", Label: "every value is multiplied by 100, so it becomes 19227"},
			{Value: "0", Label: "every value is rounded, so it becomes 192"},
		},
	})
}

func TestRepeatedImportsOfScores(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	step := func(name, file string, o client.ScoreImportOptions, counts, scores string) (notes string) {
		t.Helper()
		got, report := s.importScores(name, file, o)
		testkit.Same(t, name, []string{got, s.scoresOf(name)}, []string{counts, scores})
		return fmt.Sprint(report.Notes)
	}
	const nextDay = 25 * time.Hour // longer than an idempotency key lives

	s.must("POST /boards", `{"name": "ids"}`)
	a := client.ScoreImportOptions{ID: "a"}
	step("ids", "amy,1", a, "1 new, 0 unchanged, 0 failed", "amy=1")
	step("ids", "amy,1", client.ScoreImportOptions{ID: "b"}, "1 new, 0 unchanged, 0 failed", "amy=2")
	step("ids", "amy,1", a, "0 new, 1 unchanged, 0 failed", "amy=2")
	s.clock.Advance(nextDay)
	step("ids", "amy,1", a, "0 new, 1 unchanged, 0 failed", "amy=2")

	s.must("POST /boards", `{"name": "daily", "period": "day", "grace": "7d"}`)
	const partlyTimed = "name,score,date\namy,1,2030-06-02\nbo,2,\n"
	step("daily", partlyTimed, client.ScoreImportOptions{}, "2 new, 0 unchanged, 0 failed", "bo=2 amy=1")
	s.clock.Advance(nextDay)
	testkit.Contains(t, step("daily", partlyTimed, client.ScoreImportOptions{}, "0 new, 2 unchanged, 0 failed", ""),
		"2 of its scores are in already")

	s.must("POST /boards", `{"name": "gaps"}`)
	s.must("DELETE /boards/gaps/members/zed?ban=true", "")
	const withGaps = "name,score,date\namy,1,2030-06-01\nbo,2,2030-06-04\nzed,3,2030-06-01\n"
	step("gaps", withGaps, client.ScoreImportOptions{SkipInvalid: true}, "1 new, 1 unchanged, 1 failed", "amy=1")
	s.must("DELETE /boards/gaps/bans/zed", "")
	s.clock.Advance(nextDay)
	testkit.Contains(t, step("gaps", withGaps, client.ScoreImportOptions{}, "0 new, 3 unchanged, 0 failed", "amy=1"),
		"1 of its scores are in already", "left out 2 of its scores", "a file of their own")
}

func TestALargeFileOfScoresCountsOnce(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	s.must("POST /boards", `{"name": "cup"}`)
	for batches, rest := range map[int]int{1: 7, 2: 0} {
		rows := batches*board.ImportBatch + rest
		file := strings.Repeat(fmt.Sprint("m", batches, ",1\n"), rows)
		j, err := s.StartScoreImport(t.Context(), "cup", strings.NewReader(file), client.ScoreImportOptions{})
		testkit.OK(t, err)
		j, err = s.WaitForJob(t.Context(), j.ID)
		testkit.OK(t, err)
		report, err := j.ImportReport()
		testkit.Same(t, "the job", []any{j.Kind, j.State, report.Imported, err}, []any{"board.import", "done", rows, nil})
		counts, _ := s.importScores("cup", file, client.ScoreImportOptions{})
		testkit.Same(t, "a second import", counts, fmt.Sprintf("0 new, %d unchanged, 0 failed", rows))
	}
	testkit.Same(t, "the scores", s.scoresOf("cup"), "m2=10000 m1=5007")
}

func TestTwoUsersImportOneFileAtOnce(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	owner := s.member(client.NewUser{Email: amy})
	owner.must("POST /boards", `{"name": "cup"}`)
	file := strings.Repeat("bo,1\n", 3*board.ImportBatch)
	var imports errgroup.Group
	for _, user := range []*server{s, owner} {
		imports.Go(func() error {
			_, err := user.ImportScores(t.Context(), "cup", strings.NewReader(file), client.ScoreImportOptions{})
			return err
		})
	}
	testkit.OK(t, imports.Wait())
	testkit.Same(t, "the scores", s.scoresOf("cup"), "bo=15000")
}

func TestADryRunPreviewsLinks(t *testing.T) {
	t.Parallel()
	s := start(t, enginetest.SQLite(t))
	const file = "code,url,expires\nfar,https://example.com/,9999-12-31 23:59:59\n"
	o := client.ImportOptions{DryRun: true, Zone: "America/Los_Angeles"}
	report, err := s.Import(t.Context(), strings.NewReader(file), o)
	testkit.OK(t, err)
	testkit.Same(t, "the preview", report.Preview[0].Values["code"], "far")
	testkit.Contains(t, report.Preview[0].Values["expires_at"], "9999-12-31T")
	o.DryRun = false
	report, err = s.Import(t.Context(), strings.NewReader(file), o)
	testkit.Same(t, "an expiry that stands for never", []any{report.Problems, err}, []any{[]client.ImportProblem{}, nil})
	testkit.Contains(t, s.must("GET /links/far", "").body, `"expires_at":"9999-12-31T`)
}
