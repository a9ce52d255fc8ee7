package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/store/enginetest"
)

func (n *node) finder() *link.ExpiryFinder {
	return &link.ExpiryFinder{Links: n.Service, Lister: n.links, Warnings: n.store}
}

// findExpiring does today's round on several goroutines, as nodes that all think they have the lease would. It returns
// the codes of the member's links that the round has warned of, soonest first.
func (n *node) findExpiring() (codes []string) {
	n.t.Helper()
	ctx, f := n.t.Context(), n.finder()
	before, err := f.FinishedRounds(ctx)
	testkit.OK(n.t, err)
	testkit.Same(n.t, "errors", testkit.Race(3, func(int) (err error) {
		for more := true; more && err == nil; {
			more, err = f.Step(ctx)
		}
		return err
	}), map[error]int{nil: 3})
	after, err := f.FinishedRounds(ctx)
	testkit.OK(n.t, err)
	expiries, err := n.store.WarnedExpiries(ctx, member.User, before, after, 1000)
	testkit.OK(n.t, err)
	links, err := f.Load(ctx, expiries)
	testkit.OK(n.t, err)
	testkit.Same(n.t, "warnings that are not worth one", len(expiries)-len(links), 0)
	for i := range links {
		codes = append(codes, links[i].Code)
	}
	return codes
}

func TestALinkIsWarnedOfOnceForEachExpiry(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		edit := func(code string, f link.Fields) {
			_, err := n.Edit(t.Context(), member, "", code, f)
			testkit.OK(t, err)
		}
		for alias, life := range map[string]string{
			"never": "", "brief": "1h", "oneday": "1d", "soon": "3d", "edge": "7d", "later": "169h", "off": "5d", "gone": "5d",
		} {
			n.make(member, draft(alias, life))
		}
		n.make(stranger, draft("others", "3d"))
		edit("off", link.Fields{Disabled: new(true)})
		testkit.OK(t, n.Delete(t.Context(), member, "", "gone"))
		testkit.Same(t, "the first day", n.findExpiring(), []string{"soon", "edge"})

		n.make(member, draft("new", "2d"))
		n.clock.Advance(11 * time.Hour)
		testkit.Same(t, "later that day", n.findExpiring(), nil)
		n.clock.Advance(time.Hour)
		testkit.Same(t, "the second day", n.findExpiring(), []string{"new", "later"})

		edit("off", link.Fields{Disabled: new(false)})
		edit("soon", link.Fields{ExpiresIn: new("6d")})
		edit("edge", link.Fields{Tags: &[]string{"edited"}})
		n.clock.Advance(duration.Day)
		testkit.Same(t, "the third day", n.findExpiring(), []string{"off", "soon"})
		n.clock.Advance(duration.Day)
		testkit.Same(t, "the fourth day", n.findExpiring(), nil)

		dropped, err := n.store.DropExpiryWarnings(t.Context(), n.clock.Now(), 100)
		testkit.Same(t, "warnings that are past", []any{dropped, err}, []any{1, nil})
	})
}

func TestALinkThatRenewsIsWarnedOfOnlyOnceNobodyClicksIt(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.DefaultTTL = 6 * duration.Day
		n.make(member, draft("idle", ""))
		busy := n.make(member, draft("busy", ""))
		var warned []string
		for day := range 6 {
			for _, code := range n.findExpiring() {
				warned = append(warned, fmt.Sprint(code, " on day ", day))
			}
			n.clock.Advance(duration.Day)
			testkit.OK(t, n.Renew(t.Context(), []int64{busy.ID}))
		}
		testkit.Same(t, "warned", warned, []string{"idle on day 3"})
	})
}

func TestARoundGoesOnPastManyLinksWithOneExpiry(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		_, err := n.Create(t.Context(), member, slices.Repeat([]link.Draft{draft("", "2d")}, 205), "")
		testkit.OK(t, err)
		more, err := n.finder().Step(t.Context()) // and then its node dies
		testkit.Same(t, "the first step", []any{more, err}, []any{true, nil})
		testkit.Same(t, "warned", len(n.findExpiring()), 205)
	})
}

func TestExpiriesAreListedOnceAcrossPages(t *testing.T) {
	t.Parallel()
	enginetest.EachForLinks(t, func(t *testing.T, place enginetest.Place) {
		links := place.OpenLinks(t, place.Open(t))
		var changes link.Changes
		for i, minutes := range []time.Duration{50, 10, 10, 30, 70, 10, 200, 201} {
			l := plainLink(int64(i%3)<<16+int64(i)+1, fmt.Sprint("code", i)) // Cassandra keeps IDs that are far apart apart
			l.ExpiresAt = noon.Add(minutes * time.Minute)
			changes = append(changes, link.Change{New: l})
		}
		testkit.OK(t, links.Commit(t.Context(), changes))
		var listed []int64
		for after, more := (link.Expiry{At: noon}), true; more; {
			page, err := links.Expiries(t.Context(), after, noon.Add(200*time.Minute), 2)
			testkit.OK(t, err)
			for _, after = range page {
				listed = append(listed, after.Link&0xff)
			}
			more = len(page) == 2
		}
		testkit.Same(t, "listed", slices.Sorted(slices.Values(listed)), []int64{1, 2, 3, 4, 5, 6, 7})
	})
}
