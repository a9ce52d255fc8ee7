package conformance

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"shortlist/internal/account"
	"shortlist/internal/lib/shortcode"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

// importRun says how to import some rows.
type importRun struct {
	link.ImportOptions

	caller    account.Caller
	batchSize int
	skip      int // how many rows an earlier attempt has added
}

// importRows returns the result of each row that is not skipped. As in a real import, each batch is prepared before the
// one ahead of it has been added.
func (n *node) importRows(t testkit.Failer, run importRun, rows []link.ImportRow) (results []link.RowResult) {
	t.Helper()
	ctx := n.t.Context()
	im, err := n.NewImport(run.caller, run.ImportOptions)
	testkit.OK(t, err)
	defer im.Close()
	testkit.OK(t, im.Begin(ctx))
	testkit.OK(t, im.Skip(ctx, rows[:run.skip]))
	var ahead *link.ImportBatch
	for _, some := range append(slices.Collect(slices.Chunk(rows[run.skip:], run.batchSize)), nil) {
		next, err := im.Prepare(ctx, some)
		testkit.OK(t, err)
		if ahead != nil {
			more, err := im.Add(ctx, ahead, func([]link.RowResult) unit.Write { return nil })
			testkit.OK(t, err)
			results = append(results, more...)
		}
		ahead = next
	}
	return results
}

func importRow(code, url, title string) link.ImportRow {
	row := link.ImportRow{Code: code, Fields: link.Fields{URL: &url}}
	row.Set(link.Title, title)
	return row
}

// outcomes returns what a report would say of each result.
func outcomes(results []link.RowResult) (said []string) {
	for _, r := range results {
		switch {
		case r.Fault != nil:
			said = append(said, r.Fault.Error())
		case r.New:
			said = append(said, "new")
		default:
			said = append(said, "unchanged")
		}
	}
	return said
}

func codesOf(results []link.RowResult) (codes []string) {
	for _, r := range results {
		codes = append(codes, r.Link.Code)
	}
	return codes
}

// callerWithQuota returns a key of a user that may make so many more links.
func (n *node) callerWithQuota(t testkit.Failer, email string, left int64) account.Caller {
	_, secret, err := n.Accounts.CreateKey(n.t.Context(), account.Server, email,
		account.KeyFields{Name: new("limited"), Creates: new(new(left))})
	testkit.OK(t, err)
	caller, err := n.Accounts.Authenticate(n.t.Context(), netip.IPv6Loopback(), secret)
	testkit.OK(t, err)
	return caller
}

// someRows draws rows from so few codes and URLs that many clash. They clash with no rows of another prefix.
func someRows(prefix string, codes ...string) *rapid.Generator[[]link.ImportRow] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) link.ImportRow {
		code := rapid.SampledFrom(codes).Draw(t, "code")
		if code != "" {
			code = prefix + code
		}
		url := fmt.Sprint("https://example.com/", prefix, rapid.IntRange(1, 2).Draw(t, "url"))
		row := importRow(code, url, rapid.SampledFrom([]string{"", "Amy", "Bob"}).Draw(t, "title"))
		row.CaseSensitive = rapid.IntRange(0, 5).Draw(t, "case") == 0
		return row
	}), 0, 16)
}

// makeByHand creates a link like each row, unless its code is taken, and deletes some of those again.
func (n *node) makeByHand(t *rapid.T, caller account.Caller, rows []link.ImportRow) {
	for _, row := range rows[:min(len(rows), 3)] {
		l, err := n.try(caller, link.Draft{Fields: row.Fields, Alias: row.Code, Reuse: rapid.Bool().Draw(t, "reuse")}, "")
		if err == nil && rapid.IntRange(0, 2).Draw(t, "delete") == 0 {
			testkit.OK(t, n.Delete(n.t.Context(), caller, "", l.Code))
		}
	}
}

func TestADryRunGivesTheResultsOfTheRealRun(t *testing.T) {
	t.Parallel()
	n, round := newNode(t, enginetest.SQLite(t), 0), 0
	user, _, err := n.Accounts.CreateUser(t.Context(), account.Server, account.UserFields{Email: new("amy@example.com")})
	testkit.OK(t, err)
	owner, another := account.Caller{User: user.ID}, account.Caller{User: user.ID + 1}
	testkit.Check(t, func(t *rapid.T) {
		round++
		rows := someRows(fmt.Sprint(round, "/"), "", "", "ab", "Ab", "AB", "ab+", "c", "d", "e", "//")
		n.makeByHand(t, another, rows.Draw(t, "another's"))
		n.makeByHand(t, owner, rows.Draw(t, "by hand"))
		run := importRun{caller: owner, batchSize: rapid.IntRange(1, 5).Draw(t, "batch size")}
		earlier := rows.Draw(t, "imported earlier")
		n.importRows(t, run, earlier[:min(len(earlier), 3)])

		run.caller = n.callerWithQuota(t, user.Email, rapid.Int64Range(0, 16).Draw(t, "quota"))
		file, dry := rows.Draw(t, "file"), run
		dry.DryRun = true
		foreseen := outcomes(n.importRows(t, dry, file))
		testkit.Same(t, "the dry run", foreseen, outcomes(n.importRows(t, run, file)))
	})
}

func TestEachRowWithoutACodeKeepsALinkOfItsOwn(t *testing.T) {
	t.Parallel()
	n, round := newNode(t, enginetest.SQLite(t), 0), 0
	testkit.Check(t, func(t *rapid.T) {
		round++
		rows := someRows(fmt.Sprint(round, "/"), "")
		n.makeByHand(t, member, rows.Draw(t, "by hand"))
		run := importRun{caller: member, batchSize: rapid.IntRange(2, 8).Draw(t, "batch size")}
		file := rows.Draw(t, "file")

		// The first attempt is cut off, and the second either resumes or starts over.
		cut, second := rapid.IntRange(0, len(file)).Draw(t, "cut"), run
		codes := codesOf(n.importRows(t, run, file[:cut]))
		if rapid.Bool().Draw(t, "resume") {
			second.skip = cut
		}
		all := append(slices.Clone(codes[:second.skip]), codesOf(n.importRows(t, second, file))...)
		testkit.Same(t, "the first attempt's codes", fmt.Sprint(all[:cut]), fmt.Sprint(codes))
		slices.Sort(all)
		testkit.Same(t, "the different codes", len(slices.Compact(slices.Clone(all))), len(file))

		added := rows.Draw(t, "added")
		longer := rapid.Permutation(slices.Concat(file, added)).Draw(t, "reordered")
		results := n.importRows(t, run, longer)
		codes = slices.Compact(slices.Sorted(slices.Values(codesOf(results))))
		testkit.Same(t, "the different codes of the longer file", len(codes), len(longer))
		for _, code := range all {
			testkit.Same(t, "whether a row still has "+code, slices.Contains(codes, code), true)
		}
		again := outcomes(n.importRows(t, run, rapid.Permutation(longer).Draw(t, "reordered again")))
		testkit.Same(t, "whether a further run adds a link", slices.Contains(again, "new"), false)
	})
}

// countingReads counts the links that imports of rows without a code read from a store.
type countingReads struct {
	link.Store

	links atomic.Int64
}

func (c *countingReads) Links(ctx context.Context, f link.Filter) ([]link.Link, error) {
	links, err := c.Store.Links(ctx, f)
	c.links.Add(int64(len(links)))
	return links, err
}

func (c *countingReads) EachImportedLink(
	ctx context.Context, owner int64, hashes []int64, each func(*link.Link),
) error {
	return c.Store.EachImportedLink(ctx, owner, hashes, func(l *link.Link) { c.links.Add(1); each(l) })
}

func TestRowsWithOneURLAreFoundWithoutReadingEachOther(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		store := &countingReads{Store: n.links}
		n.Service = link.NewService(n.Policy, store, shortcode.NewAllocator(n.space, n.store, false), n.resolver)
		var rows []link.ImportRow
		for i := range 60 {
			rows = append(rows, importRow("", "https://example.com/", fmt.Sprint("Guest ", i/2)))
		}
		run := importRun{caller: member, batchSize: 20}
		n.make(member, draft("by-hand", ""))
		first := codesOf(n.importRows(t, run, rows))
		testkit.Same(t, "a second run", codesOf(n.importRows(t, run, rows)), first)
		// Each run reads one link to learn that the owner has any, and the first also reads the one that was made by hand.
		testkit.Same(t, "the links read", int(store.links.Load()), len(rows)+3)

		_, err := n.Edit(t.Context(), member, "", first[0], link.Fields{URL: new("https://example.org/")})
		testkit.OK(t, err)
		testkit.OK(t, n.Delete(t.Context(), member, "", first[1]))
		testkit.Same(t, "after an edit and a deletion", outcomes(n.importRows(t, run, rows[:3])),
			[]string{"unchanged", "new", "unchanged"})

		run.caller = stranger
		testkit.Same(t, "another owner", outcomes(n.importRows(t, run, rows[2:3])), []string{"new"})
		toRoot := account.Transfer{From: stranger.User, To: account.Root.User}
		testkit.OK(t, n.Transfer(t.Context(), toRoot, func() error { return nil }))
		run.caller = account.Root
		testkit.Same(t, "their heir", outcomes(n.importRows(t, run, rows[2:3])), []string{"unchanged"})
	})
}

func TestImportsOfOneFileAtOnceMakeEachLinkOnce(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		rows := slices.Repeat([]link.ImportRow{importRow("", "https://example.com/", "")}, 6)
		answers := testkit.Race(3, func(int) string {
			return fmt.Sprint(codesOf(n.importRows(t, importRun{caller: member, batchSize: 2}, rows)))
		})
		links, err := n.links.Links(t.Context(), link.Filter{Owner: member.User, Limit: 100})
		testkit.OK(t, err)
		testkit.Same(t, "the different answers, and the links", []int{len(answers), len(links)}, []int{1, len(rows)})
	})
}

func TestARowGetsTheLinkThatReuseMakesDuringItsImport(t *testing.T) {
	t.Parallel()
	n := newNode(t, enginetest.SQLite(t), 0)
	im, err := n.NewImport(member, link.ImportOptions{})
	testkit.OK(t, err)
	defer im.Close()
	testkit.OK(t, im.Begin(t.Context()))
	batch, err := im.Prepare(t.Context(), slices.Repeat([]link.ImportRow{importRow("", "https://example.com/", "")}, 2))
	testkit.OK(t, err)
	reuse := draft("", "")
	reuse.Reuse = true
	made := n.make(member, reuse)
	results, err := im.Add(t.Context(), batch, func([]link.RowResult) unit.Write { return nil })
	testkit.OK(t, err)
	testkit.Same(t, "the results", []any{outcomes(results), results[0].Link.Code},
		[]any{[]string{"unchanged", "new"}, made.Code})
}

func TestTheLinksOfRelease1sImportsAreRecognised(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		// Release 1 has made one link of each URL's rows, and the second has been given another title since.
		var rows []link.ImportRow
		for i, title := range []string{"Amy", "Edited"} {
			url := fmt.Sprint("https://example.com/", i)
			testkit.OK(t, n.links.Commit(t.Context(), link.Changes{{New: link.Link{
				ID: int64(1<<20 + i), Version: int64(1 + i), Code: fmt.Sprint("oldcod", i), Kind: link.Generated,
				Owner: member.User, URL: url, Location: url, Title: title, Status: 302, MaxClicks: 1,
				CreatedAt: n.clock.Now().UTC(), Imported: 174562476911335,
			}}}))
			for _, name := range []string{"Bob", "Amy"} {
				row := importRow("", url, name)
				row.MaxClicks = new(int64(1))
				rows = append(rows, row)
			}
		}
		run := importRun{caller: member, batchSize: 3}
		first := n.importRows(t, run, rows)
		testkit.Same(t, "the run", []any{outcomes(first), codesOf(first)[1:3]},
			[]any{[]string{"new", "unchanged", "unchanged", "new"}, []string{"oldcod0", "oldcod1"}})
		slices.Reverse(rows)
		slices.Reverse(first)
		testkit.Same(t, "the same rows in reverse", codesOf(n.importRows(t, run, rows)), codesOf(first))
	})
}
