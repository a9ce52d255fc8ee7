package e2e

import (
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

func TestRowsThatShareAURLAreEachTheirOwnLink(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const file = "url,title,max_clicks\nhttps://example.com/v,Amy,1\nhttps://example.com/v,Bob,1\n"
		first := s.importing("", file)
		again := s.importing("", file)
		testkit.Same(t, "the two runs", []any{counts(first), counts(again), again.Links},
			[]any{[3]int{2, 0, 0}, [3]int{0, 2, 0}, first.Links})
		for _, l := range first.Links {
			path := strings.TrimPrefix(l.ShortURL, "https://sho.rt")
			testkit.Same(t, "two visits", []int{
				s.visit(path, "User-Agent", "curl/8").status, s.visit(path, "User-Agent", "curl/8").status,
			}, []int{302, 410})
		}
	})
}

func TestAResumedJobCountsTheEqualRowsThatItSkips(t *testing.T) {
	// Not parallel: beside other tests, its heavy requests could time out.
	const rows = 3 * sqlstore.ImportBatchSize
	s := start(t, enginetest.SQLite(t))
	j := s.startImport("", strings.Repeat(example+"\n", rows))
	testkit.Eventually(t, "a batch is stored", func() bool { return s.must("GET /links?limit=1", "").hasItems() })
	s = s.restart()
	report := s.reportOf(s.awaitJob(j.ID, "done"))
	testkit.Same(t, "the counts, and the links", []any{counts(report), s.place.Count(t, "links")},
		[]any{[3]int{rows, 0, 0}, rows})
}

func (r reply) hasItems() bool { return strings.Contains(r.body, `"items":[{`) }

func TestAnAdministratorImportsForAnotherUser(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, s *server) {
		const file = "code,url\nhis,https://example.com/a\n,https://example.com/b\n"
		owner, other := s.member(client.NewUser{Email: zed}), s.member(client.NewUser{Email: amy})
		for _, mode := range []string{"", "&async=true", "&dry_run=true"} {
			refused(t, other.api("POST", "/imports?user="+zed+mode, file), 403, "administrator")
			refused(t, s.api("POST", "/imports?user=nobody@example.com"+mode, file), 422, "has no account")
		}
		dry := s.importing("?dry_run=true&user="+zed, file)
		first, err := s.Import(t.Context(), strings.NewReader(file), client.ImportOptions{User: zed})
		testkit.OK(t, err)
		job := s.reportOf(s.awaitJob(s.startImport("&user="+zed, file+"more,https://example.com/c\n").ID, "done"))
		testkit.Same(t, "the counts",
			[][3]int{counts(dry), counts(first), counts(job), counts(owner.importing("?user="+zed, file))},
			[][3]int{{2, 0, 0}, {2, 0, 0}, {1, 2, 0}, {0, 2, 0}})
		testkit.Same(t, "the links of each", []int{len(owner.allLinks()), len(s.allLinks())}, []int{3, 0})

		var audited []string
		for entry, err := range s.SearchAudit(t.Context(), client.AuditQuery{Action: "link.import"}) {
			testkit.OK(t, err)
			audited = append(audited, entry.Subject)
		}
		testkit.Same(t, "the audit log", audited, []string{zed, zed})
	})
}
