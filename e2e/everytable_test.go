package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/app"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

// useTeamFeatures stores something of each feature for teams, and returns an invitation that has yet to be used.
func (s *server) useTeamFeatures() *client.PasswordLink {
	const email = "owner@example.com"
	movers := s.team("movers")
	owner := movers.add(email, "owner")
	owner.must("PUT "+movers.path("groups", "staff"), `{"role": "viewer"}`)
	owner.withKey(client.NewKey{Name: "the team's"})
	for _, alias := range []string{"edited", "binned"} {
		owner.shorten(client.NewLink{URL: example, Alias: alias, Tags: []string{"größe"}})
	}
	owner.must("PATCH /links/edited", `{"title": "Edited"}`)
	owner.must("DELETE /links/binned", "")
	owner.must("PUT /excluded-networks", `{"networks": ["203.0.113.0/24"]}`)
	s.plantSecondFactor(email)
	s.place.Exec(s.t, `UPDATE users SET sso_issuer = 'https://id.example', sso_subject = 'owner', sso_email = email,
		sso_groups = '["staff"]', group_names = '["staff"]' WHERE email = '`+email+`'`)
	return owner.invite(movers, "invited@example.com")
}

// storedTables returns the tables of a store on SQLite, without the search index, which a migration builds afresh.
func storedTables(t *testing.T, place enginetest.Place) []string {
	return slices.Concat(place.Rows(t, `SELECT name FROM sqlite_schema WHERE type = 'table'
		AND name <> 'schema_versions' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'link_search%' ORDER BY rowid`)...)
}

// storeWithEveryTableFilled returns a store on which no server runs. Tables that use has left empty, such as those for
// work under way, get a row of ones, which also suits a reference to a user, a board or a job.
func storeWithEveryTableFilled(t *testing.T) enginetest.Place {
	place := enginetest.SQLite(t)
	config := configure(t, place)
	config.Sample = true
	s := startWith(t, testkit.NewClock(), place, config)
	s.useTeamFeatures()
	s.must("POST /domains", `{"host": "b.example", "also": ["www.b.example"], "assetlinks": []}`)
	s.awaitJob(s.startImport("", "example.com").ID, "done")
	s.stop()
	for _, table := range storedTables(t, place) {
		if place.Count(t, table) == 0 {
			values := place.Rows(t, `SELECT iif(type IN ('BLOB', 'BYTEA'), 'zeroblob(1)', '1')
				FROM pragma_table_info('`+table+`')`)
			place.Exec(t, "INSERT INTO "+table+" VALUES ("+strings.Join(slices.Concat(values...), ", ")+")")
		}
	}
	return place
}

// sameRows compares the tables of a store with those of its copy.
func sameRows(t *testing.T, source, copied enginetest.Place, tables []string) {
	for _, table := range tables {
		columns := slices.Concat(source.Rows(t, `SELECT name FROM pragma_table_info('`+table+`')`)...)
		query := fmt.Sprintf("SELECT %s FROM %s", strings.Join(columns, ", "), table)
		got, want := copied.Rows(t, query), source.Rows(t, query)
		slices.SortFunc(got, slices.Compare)
		slices.SortFunc(want, slices.Compare)
		testkit.Same(t, table, got, want)
	}
}

func TestEveryTableArrivesWhole(t *testing.T) {
	t.Parallel()
	source := storeWithEveryTableFilled(t)
	tables := storedTables(t, source)
	t.Run("from a backup", func(t *testing.T) {
		file, restored := filepath.Join(t.TempDir(), "backup"), enginetest.SQLite(t)
		testkit.OK(t, app.Backup(t.Context(), source.Data, file))
		testkit.OK(t, app.Restore(t.Context(), file, restored.Data))
		// A restored store skips the codes that may have been given out since, and recycles none.
		const counters = `SELECT * FROM counters WHERE name NOT LIKE '%codes%' ORDER BY name`
		testkit.Same(t, "the counters", restored.Rows(t, counters), source.Rows(t, counters))
		testkit.Same(t, "the formats that skip a billion codes, and those that skip a million", []int{
			restored.Count(t, "counters WHERE name LIKE 'codes%' AND value >= 1e9"),
			restored.Count(t, "counters WHERE name LIKE 'short_codes%' AND value BETWEEN 1e6 AND 2e6"),
		}, []int{12, 4})
		sameRows(t, source, restored, slices.DeleteFunc(slices.Clone(tables), func(table string) bool {
			return table == "counters" || table == "recycled_codes"
		}))
	})
	t.Run("on PostgreSQL", func(t *testing.T) {
		target := enginetest.Postgres(t)
		_, err := app.Migrate(t.Context(), source.Data, target.Database, func(string, int64, int64) {})
		testkit.OK(t, err)
		sameRows(t, source, target, tables)
	})
}
