package conformance

import (
	"context"
	"slices"
	"testing"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

func (n *node) sweep(window string) uint64 {
	n.t.Helper()
	var w link.Window
	testkit.OK(n.t, w.UnmarshalText([]byte(window)))
	cleaner := link.NewCleaner(n.Service, n.links, w)
	testkit.OK(n.t, cleaner.Sweep(n.t.Context()))
	return cleaner.Removed()
}

func TestExpiredLinksAreRemovedOnceTheyCannotBeRevived(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.make(member, draft("lasting", ""))
		doomed := draft("", "1h")
		doomed.Tags = &[]string{"secret"}
		doomed.Set(link.Title, "secret")
		outcome, err := n.Create(t.Context(), member, slices.Repeat([]link.Draft{doomed}, 250), "")
		testkit.OK(t, err)
		code := outcome.Results[0].Link.Code

		n.clock.Advance(time.Hour + duration.Day - time.Microsecond)
		testkit.Same(t, "removed too early", n.sweep(""), 0)
		n.clock.Advance(time.Microsecond) // to 13:00
		testkit.Same(t, "removed outside the window", n.sweep("02:00-05:00"), 0)
		testkit.Same(t, "before", n.visit(code), link.Expired)

		testkit.Same(t, "removed", n.sweep("12:00-14:00"), 250)
		testkit.Same(t, "after", []link.State{n.visit(code), n.visit("lasting")}, []link.State{"absent", link.Active})
		left, err := n.links.Link(t.Context(), link.Ref{Key: code})
		testkit.Same(t, "traces", []any{left.URL + left.Title, len(left.Tags), err}, []any{"", 0, nil})
		testkit.Same(t, "in the list by tag", n.place.CountEither(t, "link_tags", "listings WHERE list = '2/secret'"), 0)
	})
}

// racingRevival is a store on which an expired link is revived after the clean-up has read it, and before it removes
// it.
type racingRevival struct {
	link.CleanupStore

	revive func()
}

func (r racingRevival) ExpiredLinks(ctx context.Context, by time.Time, limit int) ([]link.Link, error) {
	defer r.revive()
	return r.CleanupStore.ExpiredLinks(ctx, by, limit)
}

func TestARevivalBeatsTheCleanup(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		n.make(member, draft("saved", "1h"))
		n.make(member, draft("lost", "1h"))
		n.clock.Advance(2 * duration.Day)
		cleaner := link.NewCleaner(n.Service, racingRevival{n.links, func() {
			_, err := n.Edit(t.Context(), member, "", "saved", link.Fields{ExpiresAt: &time.Time{}})
			testkit.OK(t, err)
		}}, link.Window{})
		testkit.OK(t, cleaner.Sweep(t.Context()))
		testkit.Same(t, "the links", []link.State{n.visit("saved"), n.visit("lost")}, []link.State{link.Active, "absent"})
	})
}

func TestARemovedCodeStaysOutOfUse(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		generated, alias := n.make(member, draft("", "")), n.make(member, draft("Poster", ""))
		testkit.OK(t, n.Delete(t.Context(), member, "", generated.Code))
		testkit.OK(t, n.Delete(t.Context(), member, "", "poster"))
		n.clock.Advance(100 * duration.Year)
		n.sweep("")

		_, err := n.try(stranger, draft("POSTER", ""), "")
		wantFault(t, "another's removed alias", err, fault.Conflict)
		_, err = n.try(member, draft(generated.Code, ""), "")
		wantFault(t, "a removed code", err, fault.Conflict)
		if again := n.make(member, draft("poster", "")); again.ID == alias.ID {
			t.Error("the alias that was taken back is the old link, not a new one")
		}
		testkit.Same(t, "the alias that was taken back", n.visit("Poster"), link.Active)

		// Even if the counter of codes is set back, the code is not given out again.
		n.place.Exec(t, "UPDATE counters SET value = 0 WHERE name = 'codes'")
		n.start(n.Policy, n.links)
		if code := n.make(member, draft("", "")).Code; code == generated.Code {
			t.Errorf("%s was issued again", code)
		}
	})
}

func TestCodesReturnToUseAfterTheirQuarantine(t *testing.T) {
	t.Parallel()
	eachNode(t, duration.Week, func(t *testing.T, n *node) {
		old := n.make(member, draft("", "1h"))
		n.make(member, draft("swept", "1h"))
		n.make(member, draft("unswept", "1h"))
		n.clock.Advance(2 * duration.Day)
		testkit.Same(t, "removed", n.sweep(""), 3)

		n.clock.Advance(duration.Week - time.Microsecond)
		n.sweep("")
		_, err := n.try(stranger, draft("swept", ""), "")
		wantFault(t, "in quarantine", err, fault.Conflict)

		n.clock.Advance(time.Microsecond)
		n.make(stranger, draft("unswept", ""))
		n.sweep("")
		testkit.Same(t, "tombstones",
			n.place.CountEither(t, "links WHERE removed_at IS NOT NULL", "listings WHERE list = 'removals'"), 0)
		n.make(stranger, draft("swept", ""))

		// The recycled code comes with the next block of codes, on a node whose cache once held its old link.
		outcome, err := n.Create(t.Context(), stranger, slices.Repeat([]link.Draft{draft("", "")}, link.MaxBatch), "")
		testkit.OK(t, err)
		i := slices.IndexFunc(outcome.Results, func(r link.Result) bool { return r.Link.Code == old.Code })
		if i < 0 || outcome.Results[i].Link.ID == old.ID {
			t.Fatalf("%s was not issued again, as a new link", old.Code)
		}
		for _, code := range []string{old.Code, "swept", "unswept"} {
			testkit.Same(t, code, n.visit(code), link.Active)
		}
	})
}
