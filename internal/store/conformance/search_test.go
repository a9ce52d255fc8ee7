package conformance

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/sqlstore"
)

// unindexedEvents selects the events that the search index has yet to follow.
const unindexedEvents = "events WHERE position > (SELECT position FROM event_cursors WHERE name = 'search')"

// addLinks stores links whose codes are n1x, n2x and so on. The function gives each one's age.
func (m listModel) addLinks(ctx context.Context, t testkit.Failer, store link.Store, count int, second func(int) int) {
	links := make([]link.Link, count)
	for i := range links {
		id := int64(len(m) + i + 1)
		links[i] = plainLink(id, fmt.Sprintf("n%dx", id))
		links[i].CreatedAt = noon.Add(time.Duration(second(i)) * time.Second)
	}
	m.put(ctx, t, store, links...)
}

// findOne searches for a single link, and so reads only the newest 100 before it turns to the index.
func findOne(t *testing.T, store link.Searcher, word string) []int64 {
	t.Helper()
	return allPages(t.Context(), t, store.Search, link.Filter{Owner: 1, Words: []string{word}, Limit: 1})
}

func TestSearchIsRightHoweverFarTheIndexHasCome(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		ctx, store, model := t.Context(), place.Open(t), listModel{}
		model.addLinks(ctx, t, store, 900, func(i int) int { return i / 3 })
		testkit.OK(t, store.IndexAll(ctx))
		model.addLinks(ctx, t, store, 700, func(int) int { return 150 }) // higher IDs in the midst of the list
		place.Exec(t, `INSERT INTO click_heads SELECT id, owner, id % 50, 0, 0, '' FROM links`)
		for id, l := range model {
			l.Clicks = id % 50
			model[id] = l
		}
		edits := []func(*link.Link){
			func(l *link.Link) { l.Title = "Über " + l.Title },
			func(l *link.Link) { l.Title = `say "no" to 100% (or NOT) 北京` },
			func(l *link.Link) { l.URL = "https://example.com/RARE/q" },
			func(l *link.Link) { l.Tags = []string{"Two Words", "t"} },
			func(l *link.Link) { l.Disabled = true },
			func(l *link.Link) { l.ExpiresAt = noon },
			func(l *link.Link) { l.StartsAt = noon.Add(time.Hour) },
			func(l *link.Link) { l.Owner = 3 - l.Owner },
			func(l *link.Link) { l.RemovedAt = noon },
		}
		filters := []link.Filter{
			{State: link.Disabled},
			{State: link.Expired},
			{State: link.Scheduled},
			{ExpiresBy: noon},
			{Tags: []string{"two words"}},
			{Tags: []string{"t", "two words"}},
			{State: link.Expired, Words: []string{"example"}},
			{State: link.Active, Words: []string{"n13", "7x"}},
		}
		for _, search := range []string{"ü", "q", "/q", "北京", "京", "/rare n", `"no" 0% (or`, "n17", "99", "qxd", "ø"} {
			filters = append(filters, link.Filter{Words: strings.Fields(search)})
		}
		testkit.Check(t, func(t *rapid.T) {
			l := model[rapid.Int64Range(1, int64(len(model))).Draw(t, "link")]
			if !l.Removed() {
				rapid.SampledFrom(edits).Draw(t, "edit")(&l)
				model.put(ctx, t, store, l)
			}
			if rapid.IntRange(0, 3).Draw(t, "index") == 3 {
				_, err := store.IndexBatch(ctx)
				testkit.OK(t, err)
			}
			for _, f := range []link.Filter{rapid.SampledFrom(filters).Draw(t, "filter"), {Words: []string{l.Code}}} {
				f.Owner, f.Now, f.Limit, f.ByClicks = l.Owner, noon, 3, rapid.Bool().Draw(t, "by clicks")
				testkit.Same(t, "the links", allPages(ctx, t, store.Search, f), model.list(f))
				f.Limit = 40
				checkCount(ctx, t, store, f, len(model.list(f)))
			}
		})
		testkit.OK(t, store.IndexAll(ctx))
		testkit.Same(t, "events left", place.Count(t, unindexedEvents), 0)
		testkit.Same(t, "documents", place.Count(t, "link_search"), place.Count(t, "links WHERE removed_at IS NULL"))
		for _, f := range filters {
			f.Owner, f.Now, f.Limit = 1, noon, 2
			testkit.Same(t, fmt.Sprintf("%+v", f), allPages(ctx, t, store.Search, f), model.list(f))
		}
	})
}

func TestAnEditIsFoundWhileTheIndexWorks(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store, model := place.Open(t), listModel{}
		model.addLinks(t.Context(), t, store, 200, func(i int) int { return i })
		ctx, stop := context.WithCancel(t.Context())
		var indexers sync.WaitGroup
		defer indexers.Wait()
		defer stop()
		for range 2 {
			indexers.Go(func() {
				for ctx.Err() == nil {
					_, _ = store.IndexBatch(t.Context()) // an error would leave events, which are counted below
				}
			})
		}
		for i := range 100 {
			l := model[int64(i%3+1)]
			l.Title = fmt.Sprintf("edit%dx", i)
			model.put(ctx, t, store, l)
			testkit.Same(t, "at once", findOne(t, store, l.Title), []int64{l.ID})
		}
		testkit.Eventually(t, "all is indexed", func() bool { return place.Count(t, unindexedEvents) == 0 })
	})
}

func TestLinksFromBeforeTheIndexAreFoundThroughoutTheBackfill(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		ctx, store, model := t.Context(), place.Open(t), listModel{}
		model.addLinks(ctx, t, store, 300, func(i int) int { return i })
		long := model[200] // which ends a batch early
		long.URL += strings.Repeat("y", link.MaxURLBytes-len(long.URL)-3) + "END"
		model.put(ctx, t, store, long)
		place.Exec(t, "DELETE FROM events; INSERT INTO link_search_backfill VALUES (300)")
		for more := true; more; {
			testkit.Same(t, "the oldest", findOne(t, store, "n1x"), []int64{1})
			testkit.Same(t, "the long one", findOne(t, store, "yyend"), []int64{200})
			var err error
			more, err = store.IndexBatch(ctx)
			testkit.OK(t, err)
		}
		testkit.Same(t, "documents", place.Count(t, "link_search"), 300)

		place.Exec(t, "DELETE FROM link_search WHERE rowid = 1")
		testkit.Same(t, "a link that is taken out of the index", findOne(t, store, "n1x"), nil)
	})
}

func TestTheSearchIndexSurvivesBackupRestoreAndCompaction(t *testing.T) {
	t.Parallel()
	ctx, source, restored, model := t.Context(), enginetest.SQLite(t), enginetest.SQLite(t), listModel{}
	store, file := source.Open(t), filepath.Join(t.TempDir(), "backup")
	model.addLinks(ctx, t, store, 300, func(i int) int { return -i })
	testkit.OK(t, store.IndexAll(ctx))
	model.addLinks(ctx, t, store, 1, func(int) int { return -300 })
	testkit.OK(t, sqlstore.Backup(ctx, source.Data, file))
	testkit.OK(t, sqlstore.Restore(ctx, file, restored.Data))
	_, _, err := sqlstore.Compact(ctx, restored.Data)
	testkit.OK(t, err)

	store = restored.Open(t)
	testkit.Same(t, "a link that was indexed", findOne(t, store, "n300x"), []int64{300})
	testkit.Same(t, "one that was not", findOne(t, store, "n301x"), []int64{301})
	testkit.OK(t, store.IndexAll(ctx))
	testkit.Same(t, "documents", restored.Count(t, "link_search"), 301)
}

func TestACopyInPostgresBuildsItsOwnSearchIndex(t *testing.T) {
	t.Parallel()
	ctx, target, source, model := t.Context(), enginetest.Postgres(t), enginetest.SQLite(t), listModel{}
	store := source.Open(t)
	_, err := store.Secret(ctx, "codes")
	testkit.OK(t, err)
	model.addLinks(ctx, t, store, 200, func(i int) int { return i })
	testkit.OK(t, store.IndexAll(ctx))
	testkit.OK(t, store.Close())
	_, err = sqlstore.Copy(ctx, source.Data, target.Database, func(string, int64, int64) {})
	testkit.OK(t, err)

	store = target.Open(t)
	testkit.Same(t, "before the backfill", findOne(t, store, "n1x"), []int64{1})
	testkit.OK(t, store.IndexAll(ctx))
	testkit.Same(t, "after it", findOne(t, store, "n1x"), []int64{1})
	testkit.Same(t, "documents", target.Count(t, "link_search"), 200)
}

func TestOnCassandraNoSearchCursorHoldsEventsBack(t *testing.T) {
	t.Parallel()
	place := enginetest.Cassandra(t)
	store := place.Open(t)
	listModel{}.put(t.Context(), t, place.OpenLinks(t, store), plainLink(1, "one"))
	testkit.OK(t, store.IndexAll(t.Context()))
	testkit.Same(t, "cursors", place.Count(t, "event_cursors WHERE name = 'search'"), 0)
}

func TestStoresInSchemasShareTheExtension(t *testing.T) {
	t.Parallel()
	database := enginetest.PostgresDatabase(t)
	var places []enginetest.Place
	for i := range 3 {
		places = append(places, database.InSchema(t, fmt.Sprint("store", i)))
	}
	testkit.Same(t, "stores that are made together", testkit.Race(len(places), func(i int) string {
		store, err := places[i].TryOpen(t)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(store.Close())
	}), map[string]int{"<nil>": 3})
	database.Exec(t, "DROP SCHEMA store0, store1 CASCADE")
	testkit.Same(t, "trigram indexes", database.Count(t, "pg_indexes WHERE indexname = 'link_search_by_trigram'"), 1)
}

// Cherokee is the one script whose folded form is in upper case.
func TestTheIndexFindsCherokee(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store, old := place.Open(t), plainLink(1000, "old")
		old.Title, old.CreatedAt = "ᏣᎳᎩ", noon.AddDate(-1, 0, 0)
		changes := link.Changes{{New: old}}
		testkit.OK(t, store.Commit(t.Context(), changes, changes.Events(noon)))
		listModel{}.addLinks(t.Context(), t, store, 400, func(i int) int { return i })
		testkit.OK(t, store.IndexAll(t.Context()))
		testkit.Same(t, "the link", findOne(t, store, link.FoldCase("ᏣᎳᎩ")), []int64{1000})
	})
}

func TestSearchWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	store := enginetest.PostgresDatabase(t).InSchema(t, "links").Pooled(t).Open(t)
	listModel{}.addLinks(t.Context(), t, store, 200, func(i int) int { return i })
	testkit.OK(t, store.IndexAll(t.Context()))
	testkit.Same(t, "the oldest link", findOne(t, store, "n1x"), []int64{1})
}

func TestARoleThatCannotMakeTheExtensionIsToldWhatToDo(t *testing.T) {
	t.Parallel()
	server, role := enginetest.Postgres(t), fmt.Sprint("test_", time.Now().UnixNano())
	server.Exec(t, "CREATE ROLE "+role+" LOGIN PASSWORD '"+role+"'")
	t.Cleanup(func() { server.Exec(t, "DROP ROLE "+role) }) // after its database
	database := enginetest.PostgresDatabase(t)
	u, err := url.Parse(database.InSchema(t, role).Database)
	testkit.OK(t, err)
	database.Exec(t, "ALTER SCHEMA "+role+" OWNER TO "+role)
	u.User = url.UserPassword(role, role)
	place := enginetest.Place{Database: u.String()}
	refusedWith(t, place, "run CREATE EXTENSION pg_trgm")

	// The extension is a trusted one, so this is enough.
	database.Exec(t, "GRANT CREATE ON DATABASE "+u.Path[1:]+" TO "+role)
	place.Open(t)
}
