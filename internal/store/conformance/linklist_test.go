package conformance

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

var (
	listWords = []string{"Alpha", "ÄRGER", "100%", "a_b", `back\slash`, "axb"}
	someWords = rapid.SliceOfNDistinct(rapid.SampledFrom(listWords), 0, 2, rapid.ID)
	someURL   = rapid.Map(rapid.SampledFrom(listWords), func(word string) string { return "https://example.com/" + word })
	someState = rapid.SampledFrom([]link.State{"", link.Active, link.Scheduled, link.Expired, link.Disabled})
	someLink  = rapid.Custom(func(t *rapid.T) link.Link {
		url := someURL.Draw(t, "url")
		someTime := rapid.SampledFrom([]time.Time{{}, noon.Add(-time.Hour), noon, noon.Add(time.Microsecond)})
		return link.Link{
			Version: 1, Kind: link.Generated, Owner: rapid.Int64Range(1, 2).Draw(t, "owner"), URL: url, Location: url,
			Title: strings.Join(someWords.Draw(t, "title"), " "), Tags: someWords.Draw(t, "tags"),
			CreatedAt: noon.Add(time.Duration(rapid.IntRange(0, 9).Draw(t, "age")) * 20 * time.Minute),
			StartsAt:  someTime.Draw(t, "starts"), ExpiresAt: someTime.Draw(t, "expires"),
			Disabled: rapid.IntRange(0, 5).Draw(t, "off") == 5,
		}
	})
)

func foldCaseAll(words []string) (folded []string) {
	for _, word := range words {
		folded = append(folded, link.FoldCase(word))
	}
	return folded
}

// listModel has the links that have been written to a store, by ID.
type listModel map[int64]link.Link

func (m listModel) list(f link.Filter) (ids []int64) {
	links := slices.SortedFunc(maps.Values(m), func(a, b link.Link) int {
		if f.ByClicks && a.Clicks+b.Clicks > 0 {
			return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.ID, a.ID))
		}
		return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID))
	})
	for _, l := range links {
		text := link.FoldCase(strings.Join(append([]string{l.Code, l.URL, l.Title}, l.Tags...), " "))
		if !l.Removed() && l.Owner == f.Owner && (f.URL == "" || f.URL == l.URL) &&
			(f.State == "" || f.State == l.State(f.Now)) &&
			(f.ExpiresBy.IsZero() || !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(f.ExpiresBy)) &&
			!slices.ContainsFunc(f.Words, func(word string) bool { return !strings.Contains(text, word) }) &&
			!slices.ContainsFunc(f.Tags, func(tag string) bool { return !slices.Contains(foldCaseAll(l.Tags), tag) }) {
			ids = append(ids, l.ID)
		}
	}
	return ids
}

// put writes links to the store and the model, over any with their IDs.
func (m listModel) put(ctx context.Context, t testkit.Failer, store link.Store, links ...link.Link) {
	var changes []link.Change
	for _, l := range links {
		change := link.Change{New: l}
		if old, ok := m[l.ID]; ok {
			change.Old, change.New.Version = &old, old.Version+1
		}
		changes, m[l.ID] = append(changes, change), change.New
	}
	testkit.OK(t, store.Commit(ctx, link.Changes(changes), link.Changes(changes).Events(noon)))
}

// lister is link.Store's Links, or link.Searcher's Search.
type lister func(context.Context, link.Filter) ([]link.Link, error)

func allPages(ctx context.Context, t testkit.Failer, list lister, f link.Filter) (ids []int64) {
	for more := true; more; {
		page, err := list(ctx, f)
		testkit.OK(t, err)
		for _, l := range page {
			ids, f.After = append(ids, l.ID), l.Position()
		}
		more = len(page) == f.Limit
	}
	return ids
}

// checkCount compares the counts of a filter's links with how many there are.
func checkCount(ctx context.Context, t testkit.Failer, searcher link.Searcher, f link.Filter, want int) {
	full, err := searcher.CountMatches(ctx, f, false)
	testkit.OK(t, err)
	testkit.Same(t, "the count", full, link.Matches{Count: int64(min(want, f.Limit)), Exact: want < f.Limit})
	quick, err := searcher.CountMatches(ctx, f, true)
	testkit.OK(t, err)
	testkit.Same(t, "the quick count is right, or a lower bound", quick == full || !quick.Exact &&
		quick.Count <= full.Count,
		true)
}

func TestListsAgreeWithAPlainModel(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		ctx, sqlStore, model := t.Context(), place.Open(t), listModel{}
		store := place.OpenLinks(t, sqlStore)
		for i := range 150 {
			// Each link is stored as something else first, which an edit must wipe out.
			before, l := someLink.Example(i+1000), someLink.Example(i)
			l.ID, l.Code = int64(i*1001+1), fmt.Sprint("Code", i) // as far apart as several nodes' are
			before.ID, before.Code = l.ID, l.Code
			if i%10 == 0 {
				l = link.Link{ID: l.ID, Code: l.Code, Owner: l.Owner, CreatedAt: l.CreatedAt, RemovedAt: noon}
			}
			if model.put(ctx, t, store, before); i == 100 {
				testkit.OK(t, sqlStore.IndexAll(ctx))
			}
			model.put(ctx, t, store, l)
		}
		testkit.Check(t, func(t *rapid.T) {
			f := link.Filter{
				Owner: 1, Now: noon, Limit: rapid.IntRange(5, 30).Draw(t, "limit"),
				Words: foldCaseAll(someWords.Draw(t, "words")), Tags: foldCaseAll(someWords.Draw(t, "tags")),
				URL:   rapid.OneOf(rapid.Just(""), rapid.Just(""), someURL).Draw(t, "url"),
				State: someState.Draw(t, "state"),
			}
			if searcher, ok := store.(link.Searcher); ok {
				testkit.Same(t, "the links found", allPages(ctx, t, searcher.Search, f), model.list(f))
				checkCount(ctx, t, searcher, f, len(model.list(f)))
			}
			if f.Words, f.Tags = nil, f.Tags[:min(len(f.Tags), 1)]; f.URL == "" {
				f.State = ""
			}
			testkit.Same(t, "the links listed", allPages(ctx, t, store.Links, f), model.list(f))
		})
	})
}
