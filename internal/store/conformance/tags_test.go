package conformance

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"shortlist/internal/account"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

// tags returns a caller's tags as "name count", which it reads two at a time.
func (n *node) tags(t testkit.Failer, caller account.Caller, search string) (listed []string) {
	t.Helper()
	for q := (link.TagQuery{Search: search, Limit: 2}); ; {
		tags, next, err := n.Tags(n.t.Context(), caller, q)
		testkit.OK(t, err)
		for _, tag := range tags {
			listed = append(listed, fmt.Sprint(tag.Name, " ", tag.Links))
		}
		if q.Cursor = next; next == "" {
			return listed
		}
	}
}

func taggedDraft(alias string, tags ...string) link.Draft {
	d := draft(alias, "")
	d.Tags = &tags
	return d
}

func TestTagsAreCountedThroughEveryChange(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		someTags := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b/c", "100%", "구글"}), 0, 3)
		step := rapid.Custom(func(t *rapid.T) func() error {
			ctx, code, tags := n.t.Context(), fmt.Sprint("l", rapid.IntRange(0, 3).Draw(t, "link")), someTags.Draw(t, "tags")
			return rapid.SampledFrom([]func() error{
				func() error { _, err := n.try(member, taggedDraft(code, tags...), ""); return err },
				func() error { _, err := n.Edit(ctx, member, "", code, link.Fields{Tags: &tags}); return err },
				func() error { return n.Delete(ctx, member, "", code) },
				func() error { _, err := n.Restore(ctx, member, "", code); return err },
				func() error { return n.Erase(ctx, member, "", code) },
			}).Draw(t, "change")
		})
		check := func(caller account.Caller) {
			counts, want := map[string]int{}, []string(nil)
			for _, l := range n.listAll(caller, link.Query{}) {
				for _, tag := range l.Tags {
					counts[tag]++
				}
			}
			for _, tag := range slices.Sorted(maps.Keys(counts)) {
				want = append(want, fmt.Sprint(tag, " ", counts[tag]))
			}
			testkit.Same(t, "the tags", n.tags(t, caller, ""), want)
		}
		made := 0
		for seed := range 120 {
			if step.Example(seed)() == nil { // many are refused, such as restoring a link that is not deleted
				made++
				check(member)
			}
		}
		testkit.Same(t, "enough changes were made", made > 30, true)
		n.make(member, taggedDraft("last", "a"))
		transfer := account.Transfer{From: member.User, To: stranger.User}
		testkit.OK(t, n.Transfer(t.Context(), transfer, func() error { return nil }))
		check(member)
		check(stranger)
	})
}

func TestTagsAreListedByName(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.make(member, taggedDraft("a", "straße", "Zebra", "100%", "apple"))
		n.make(member, taggedDraft("b", "Straße"))
		n.make(stranger, taggedDraft("c", "Zebra"))
		_, err := n.Edit(t.Context(), member, "", "a", link.Fields{Disabled: new(true)})
		testkit.OK(t, err)
		testkit.Same(t, "all", n.tags(t, member, ""), []string{"100% 1", "apple 1", "Straße 2", "Zebra 1"})
		testkit.Same(t, "searches", slices.Concat(n.tags(t, member, "ASS"), n.tags(t, member, "%")),
			[]string{"Straße 2", "100% 1"})
		everywhere, err := n.Accounts.InWorkspace(t.Context(), account.Root, account.AllSlug)
		testkit.OK(t, err)
		testkit.Same(t, "of all workspaces", n.tags(t, everywhere, "z"), []string{"Zebra 2"})
		n.delete(member, "b")
		n.delete(stranger, "c")
		testkit.Same(t, "and their bins", n.listedCodes(everywhere, theBin), []string{"c", "b"})
	})
}

func TestTheTagsOnCassandraAreCountedAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	place := enginetest.ReusedCassandra(t)
	n := newNode(t, place, 0)
	n.make(member, taggedDraft("a", "Print/Ad", "gone"))
	n.make(member, taggedDraft("b", "Print/Ad"))
	n.make(member, taggedDraft("c", "Print/Ad"))
	n.delete(member, "a")
	place.Exec(t, "DELETE FROM tag_counts")
	place.Exec(t, "UPDATE counters SET value = 1 WHERE name = 'uncounted_tags'")
	testkit.Same(t, "the tags", newNode(t, place, 0).tags(t, member, ""), []string{"Print/Ad 2"})
}
