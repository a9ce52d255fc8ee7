package report

import (
	"strconv"
	"testing"

	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

func TestGroupsPastTheBoundAreAddedUp(t *testing.T) {
	t.Parallel()
	const links = MaxGroups + 3
	g := groups{by: ByLink, limit: MaxGroups + 1, byKey: map[string]*groupSum{}}
	for i := range int64(links) {
		figures := figuresPair{{Clicks: i + 1}}
		if i == 0 {
			figures[0].Conversions = Conversions{{Event: "sale", Count: 1}}
		}
		testkit.OK(t, g.add(strconv.FormatInt(i, 10), &link.Outline{ID: i}, figures))
	}
	list := g.list()
	testkit.Same(t, "the groups", len(list), MaxGroups+1)
	testkit.Same(t, "the first", list[0].Clicks, links)
	testkit.Same(t, "the least clicked, which has a conversion", list[MaxGroups-1].Value, "0")
	testkit.Same(t, "the rest", list[MaxGroups], Group{Value: Other, Figures: Figures{Clicks: 2 + 3 + 4}})
}
