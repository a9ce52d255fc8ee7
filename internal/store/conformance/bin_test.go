package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

func (n *node) delete(caller account.Caller, codes ...string) {
	n.t.Helper()
	for _, code := range codes {
		testkit.OK(n.t, n.Delete(n.t.Context(), caller, "", code))
		n.clock.Advance(time.Second)
	}
}

func (n *node) restore(caller account.Caller, code string) link.Link {
	n.t.Helper()
	l, err := n.Restore(n.t.Context(), caller, "", code)
	testkit.OK(n.t, err)
	return l
}

// listAll returns the links of all pages of a list, which it reads two at a time.
func (n *node) listAll(caller account.Caller, q link.Query) (links []link.Link) {
	n.t.Helper()
	for q.Limit = 2; ; {
		page, err := n.List(n.t.Context(), caller, q)
		testkit.OK(n.t, err)
		if links, q.Cursor = append(links, page.Links...), page.Next; q.Cursor == "" {
			return links
		}
	}
}

func (n *node) listedCodes(caller account.Caller, q link.Query) (codes []string) {
	n.t.Helper()
	for _, l := range n.listAll(caller, q) {
		codes = append(codes, l.Code)
	}
	return codes
}

var theBin = link.Query{State: link.InBin}

func TestADeletedLinkComesBackWithItsStatistics(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		d := draft("Poster", "")
		d.Tags, d.MaxClicks = &[]string{"Print"}, new(int64(5))
		l, r := n.make(member, d), n.recorder()
		testkit.OK(t, n.links.Commit(t.Context(), link.UseVisit{Link: l}))
		testkit.OK(t, n.clicks(r, l, 150)) // its first clicks are still in the ledger when it goes
		before, err := n.Get(t.Context(), member, "", "poster")
		testkit.OK(t, err)

		n.delete(member, "poster")
		n.aggregate()
		n.sweep("")
		_, err = n.Get(t.Context(), member, "", "poster")
		wantFault(t, "a deleted link", err, fault.NotFound)
		wantFault(t, "deleting it again", n.Delete(t.Context(), member, "", "poster"), fault.NotFound)
		count, err := n.links.Count(t.Context(), member.User)
		testkit.Same(t, "the visit, the lists and the count", []any{
			n.visit("poster"), len(n.listAll(member, link.Query{})), len(n.listAll(member, link.Query{Tags: *d.Tags})),
			count, err,
		}, []any{link.State("absent"), 0, 0, link.Count{}, nil})
		d = draft("", "")
		d.Reuse = true
		testkit.Same(t, "reused", n.make(member, d).ID == l.ID, false)

		_, err = n.Restore(t.Context(), stranger, "", "poster")
		wantFault(t, "restored by a stranger", err, fault.NotFound)
		after := n.restore(member, "POSTER")
		before.Version, before.Totals = after.Version, link.Totals{Clicks: 150}
		testkit.Same(t, "the link", after, before)
		stored, err := n.Get(t.Context(), member, "", "poster")
		testkit.Same(t, "the visits used", []any{stored.Used, err}, []any{int64(1), nil})
		testkit.Same(t, "its statistics", n.counted(click.OfLink(l.ID))[0], 150)
		testkit.Same(t, "by tag", n.listedCodes(member, link.Query{Tags: []string{"print"}}), []string{"Poster"})
		testkit.Same(t, "the visit, and the bin", []any{n.visit("poster"), len(n.listAll(member, theBin))},
			[]any{link.Active, 0})
		_, err = n.Restore(t.Context(), member, "", "poster")
		wantFault(t, "restored twice", err, fault.Conflict)
	})
}

func TestTheBinIsListedSearchedAndEmptied(t *testing.T) {
	t.Parallel()
	eachNode(t, duration.Week, func(t *testing.T, n *node) {
		for i, tag := range []string{"Ünï", "ünïcode", "other", "ÜNÏ", "other"} {
			d := draft(fmt.Sprint("l", i), "")
			d.Tags = &[]string{tag}
			testkit.OK(t, n.clicks(n.recorder(), n.make(member, d), 1))
		}
		n.make(stranger, draft("theirs", ""))
		n.aggregate()
		n.delete(member, "l3", "l0", "l4", "l1", "l2")
		testkit.Same(t, "the bin", n.listedCodes(member, theBin), []string{"l2", "l1", "l4", "l0", "l3"})
		testkit.Same(t, "by word", n.listedCodes(member, link.Query{State: link.InBin, Search: "ünï EXAMPLE"}),
			[]string{"l1", "l0", "l3"})
		testkit.Same(t, "by tag", n.listedCodes(member, link.Query{State: link.InBin, Tags: []string{"ünï"}}),
			[]string{"l0", "l3"})
		testkit.Same(t, "another's", n.listedCodes(stranger, theBin), nil)

		testkit.OK(t, n.Erase(t.Context(), member, "", "l2"))
		testkit.OK(t, n.Erase(t.Context(), stranger, "", "theirs"))
		wantFault(t, "erasing twice", n.Erase(t.Context(), member, "", "l2"), fault.NotFound)
		n.clock.Set(n.listAll(member, theBin)[2].Deletion.ErasesAt) // that of l0
		_, err := n.Restore(t.Context(), member, "", "l0")
		wantFault(t, "restoring too late", err, fault.NotFound)
		testkit.Same(t, "before the clean-up", n.listedCodes(member, theBin), []string{"l1", "l4"})
		n.sweep("") // which also frees the codes of the erased ones, whose quarantine began when they were deleted
		testkit.Same(t, "after it", n.listedCodes(member, theBin), []string{"l1", "l4"})
		n.catchUp()
		testkit.Same(t, "statistics, histories and tombstones", []int{
			n.place.CountEither(t, "click_heads WHERE subject > 0", "heads WHERE subject > 0 AND position > 0"),
			n.place.Count(t, "link_history"),
			n.place.CountEither(t, "links WHERE url = ''", "listings WHERE list = 'removals'"),
		}, []int{2, 2, 0})

		n.make(stranger, draft("l1", "")) // its quarantine is over
		n.delete(stranger, "l1")
		displaced := n.listAll(member, theBin)[0].Code
		testkit.Same(t, "the code, when another owner has had its own", n.restore(member, displaced).Code, displaced)
	})
}

func TestANewLinkDisplacesOneInTheBin(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		first := n.make(member, draft("Sale", ""))
		testkit.OK(t, n.clicks(n.recorder(), first, 3))
		n.aggregate()
		n.delete(member, "sale")
		_, err := n.try(stranger, draft("sale", ""), "")
		wantFault(t, "another's alias in the bin", err, fault.Conflict)
		second := n.make(member, draft("SALE", ""))
		n.delete(member, "sale")
		rows := []link.ImportRow{importRow("sale", "https://example.com/", "")}
		testkit.Same(t, "an import", outcomes(n.importRows(t, importRun{caller: member, batchSize: 1}, rows)),
			[]string{"new"})

		bin := n.listAll(member, link.Query{State: link.InBin, Search: "sale"})
		testkit.Same(t, "the bin", []any{len(bin), bin[0].Deletion.FormerCode, bin[1].Deletion.FormerCode, bin[1].Clicks},
			[]any{2, "SALE", "Sale", int64(3)})
		testkit.Same(t, "visits to them", []link.State{n.visit(bin[0].Code), n.visit(bin[1].Code)},
			[]link.State{"absent", "absent"})
		_, err = n.ChangeEach(t.Context(), member, []link.Ref{{Key: bin[0].Code}}, link.BulkChange{Action: link.Restore})
		wantFault(t, "restored in bulk", err, fault.Conflict)
		beside := n.restore(member, bin[0].Code)
		testkit.Same(t, "restored while its code is in use", []any{beside.ID, beside.Code, n.visit(beside.Code)},
			[]any{second.ID, bin[0].Code, link.Active})

		n.delete(member, "sale")
		back := n.restore(member, bin[1].Code)
		testkit.Same(t, "restored when it is not",
			[]any{back.ID, back.Code, back.Clicks, n.visit("sALE"), n.visit(bin[1].Code)},
			[]any{first.ID, "Sale", int64(3), link.Active, link.State("absent")})
		testkit.Same(t, "the links", n.listedCodes(member, link.Query{}), []string{beside.Code, "Sale"})
		testkit.Same(t, "the imported one", n.listAll(member, theBin)[0].Deletion.FormerCode, "sale")
		entries, _, err := n.History(t.Context(), member, "", "sale", "", 10)
		testkit.OK(t, err)
		testkit.Same(t, "its history", []link.EntryKind{entries[0].Kind, entries[1].Kind, entries[2].Kind},
			[]link.EntryKind{link.EntryRestored, link.EntryDeleted, link.EntryCreated})

		testkit.OK(t, n.Erase(t.Context(), member, "", "sale"))
		testkit.Same(t, "restored over a tombstone", n.restore(member, n.listAll(member, theBin)[0].Code).Code, "sale")
	})
}

func TestAnImportMakesDeletedLinksAgain(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		var rows []link.ImportRow
		for i, code := range []string{"", "abc", "aBc", "ABC", "other"} {
			rows = append(rows, importRow(code, fmt.Sprint("https://example.com/", i), ""))
		}
		run := importRun{caller: member, batchSize: 2}
		n.delete(member, codesOf(n.importRows(t, run, rows))...)
		for _, run.DryRun = range []bool{true, false} {
			testkit.Same(t, "the rows", outcomes(n.importRows(t, run, rows)), slices.Repeat([]string{"new"}, len(rows)))
		}
		testkit.Same(t, "the links and the bin", []int{len(n.listAll(member, link.Query{})), len(n.listAll(member, theBin))},
			[]int{len(rows), len(rows)})
	})
}

func TestAGeneratedCodeComesBackAfterAnImportHasTakenIt(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		original := n.make(member, draft("", ""))
		n.delete(member, original.Code)
		rows := []link.ImportRow{importRow(original.Code, original.URL, "")}
		n.importRows(t, importRun{caller: member, batchSize: 1}, rows)
		n.delete(member, original.Code)
		back := n.restore(member, n.listAll(member, theBin)[1].Code)
		testkit.Same(t, "restored", []any{back.ID, back.Code, n.visit(original.Code)},
			[]any{original.ID, original.Code, link.Active})
	})
}

func TestTheBinIsNotAmongTheMostClicked(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		if n.place.Cassandra != "" {
			t.Skip("Cassandra has no list by clicks")
		}
		n.Searcher = n.store
		testkit.OK(t, n.clicks(n.recorder(), n.make(member, draft("counted", "")), 2))
		n.aggregate()
		testkit.OK(t, n.clicks(n.recorder(), n.make(member, draft("in-flight", "")), 3))
		n.delete(member, "counted", "in-flight")
		n.aggregate()
		testkit.Same(t, "rows that the list would read", n.place.Count(t, "click_heads WHERE link_owner > 0"), 0)
		n.restore(member, "counted")
		n.restore(member, "in-flight")
		testkit.Same(t, "restored", n.listedCodes(member, link.Query{ByClicks: true}), []string{"in-flight", "counted"})
	})
}

func TestRestoringRacesWithCreating(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.make(member, draft("sale", ""))
		n.delete(member, "sale")
		won := testkit.Race(6, func(i int) bool {
			if i%2 == 0 {
				_, err := n.try(member, draft("sale", ""), "")
				return err == nil
			}
			_, err := n.Restore(t.Context(), member, "", "sale")
			return err == nil
		})
		testkit.Same(t, "winners", won, map[bool]int{true: 1, false: 5})
		testkit.Same(t, "the links", n.listedCodes(member, link.Query{}), []string{"sale"})
	})
}

func TestALinkThatExpiresInTheBin(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.DefaultTTL = duration.Week
		n.make(member, draft("renewing", ""))
		n.make(member, draft("chosen", "1h"))
		n.delete(member, "renewing", "chosen")
		n.clock.Advance(2 * duration.Week)
		testkit.Same(t, "removed from the bin as expired", n.sweep(""), 0)
		n.restore(member, "renewing")
		n.restore(member, "chosen")
		n.sweep("")
		testkit.Same(t, "the links", []link.State{n.visit("renewing"), n.visit("chosen")},
			[]link.State{link.Active, link.Expired})
	})
}

func TestRestoringGetsRoundNobody(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		for _, alias := range []string{"deleted", "disabled", "sale+"} {
			n.make(member, draft(alias, ""))
		}
		n.delete(account.Root, "deleted")
		_, err := n.Restore(t.Context(), member, "", "deleted")
		wantFault(t, "what an administrator has deleted", err, fault.Forbidden)
		testkit.Same(t, "its owner, after an administrator's restore", n.restore(account.Root, "deleted").Owner, member.User)
		live, err := n.Get(t.Context(), member, "", "deleted")
		testkit.OK(t, err)
		wantFault(t, "closing a report as deleted just after that", n.KeepDeletedAsAbuse(t.Context(), account.Root, live.ID),
			fault.Conflict)

		_, err = n.Edit(t.Context(), account.Root, "", "disabled", link.Fields{Disabled: new(true)})
		testkit.OK(t, err)
		n.delete(member, "disabled", "sale+")
		_, err = n.try(member, draft("disabled", ""), "")
		wantFault(t, "the alias of what an administrator has disabled", err, fault.Conflict)
		testkit.Same(t, "disabled by", new(n.restore(member, "disabled")).DisabledBy(), "administrator")

		n.make(stranger, draft("sale", ""))
		_, err = n.Restore(t.Context(), member, "", "sale+")
		wantFault(t, "the preview of another's newer link", err, fault.Conflict)
	})
}

func TestAnHeirGetsTheBin(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.make(member, draft("old", ""))
		n.delete(member, "old")
		owns, err := n.OwnedBy(t.Context(), member.User)
		testkit.Same(t, "needs an heir", []any{owns, err}, []any{false, nil})
		transfer := account.Transfer{From: member.User, To: stranger.User, Disable: true}
		testkit.OK(t, n.Transfer(t.Context(), transfer, func() error { return nil }))
		testkit.Same(t, "the former bin", n.listedCodes(member, theBin), nil)
		testkit.Same(t, "the heir's", n.listedCodes(stranger, theBin), []string{"old"})
		n.restore(stranger, "old")
		testkit.Same(t, "the visit", n.visit("old"), link.Disabled)
	})
}

func TestWithoutABinDeletingErases(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.KeepDeleted = 0
		n.make(member, draft("gone", ""))
		n.delete(member, "gone")
		left, err := n.links.Link(t.Context(), link.Ref{Key: "gone"})
		testkit.Same(t, "erased, and its history", []any{left.Erased(), err, n.place.Count(t, "link_history")},
			[]any{true, nil, 0})
	})
}
