package conformance

import (
	"fmt"
	"testing"

	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

func TestManyRollupsAddUpToTheirOwners(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		var links []*link.Link
		var subjects []click.Subject
		for i := range 70 { // more than one query reads
			links = append(links, n.make(member, draft("", "")))
			subjects = append(subjects, click.OfLink(links[i].ID))
		}
		recorder := n.recorder()
		for day := range 3 {
			n.clock.Advance(duration.Day)
			for _, i := range []int{0, 1, 69} {
				testkit.OK(t, n.clicks(recorder, links[i], 100+i+day))
			}
			n.aggregate()
		}
		if n.pagesOfLinks() == 0 {
			t.Fatal("no link has pages")
		}
		q := click.Query{From: n.clock.Now().Format("2006-01-02")}
		q.To = q.From
		read := func(subjects ...click.Subject) ([]click.Report, map[click.Subject]click.Counts) {
			tally, err := click.Reports{Store: n.links, Now: n.clock.Now}.NewTally(q, true)
			testkit.OK(t, err)
			counts, err := tally.Add(t.Context(), subjects...)
			testkit.OK(t, err)
			return tally.Reports(), counts
		}
		got, counts := read(subjects...)
		want, _ := read(click.OfOwner(member.User))
		testkit.Same(t, "both periods", got, want)
		testkit.Same(t, "some links' clicks", fmt.Sprint(counts[subjects[1]], counts[subjects[2]], counts[subjects[69]]),
			"[103 102] [0 0] [171 170]")

		f, listed := link.Filter{Limit: 32}.In(member.User), 0
		for more := true; more; {
			some, err := n.links.Outlines(t.Context(), f)
			testkit.OK(t, err)
			for _, l := range some {
				listed++
				testkit.Same(t, "the next outline", l, links[len(links)-listed].Outline())
				f.After = &link.Position{CreatedAt: l.CreatedAt, ID: l.ID}
			}
			more = len(some) == f.Limit
		}
		testkit.Same(t, "outlines", listed, len(links))
	})
}
