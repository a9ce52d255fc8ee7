package report

import (
	"cmp"
	"maps"
	"slices"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// figuresPair is the figures of a report's period, and then of the previous one.
type figuresPair [2]Figures

func (p *figuresPair) add(more figuresPair) {
	for i := range p {
		p[i].Clicks += more[i].Clicks
		p[i].Conversions.add(more[i].Conversions...)
	}
}

func (p *figuresPair) empty() bool {
	return p[0].Clicks+p[1].Clicks == 0 && len(p[0].Conversions)+len(p[1].Conversions) == 0
}

// groupSum is a Group that is being added up.
type groupSum struct {
	value   string
	link    *LinkName
	figures figuresPair
}

func (g *groupSum) group() Group {
	return Group{Value: g.value, Link: g.link, Figures: g.figures[0], Previous: g.figures[1]}
}

// groups adds links' figures up by the values of a Grouping.
type groups struct {
	by    Grouping
	limit int // of byKey
	byKey map[string]*groupSum
	other figuresPair
}

// add counts a link's figures under a value. A group is spelled as the first link that is added to it has it.
func (g *groups) add(value string, l *link.Outline, figures figuresPair) error {
	key := value
	if g.by != ByLink {
		key = link.FoldCase(value)
	}
	if g.byKey[key] == nil {
		if len(g.byKey) == g.limit && g.by == ByLink {
			g.trim() // which is exact, since a link's group gets nothing more
		} else if len(g.byKey) == g.limit {
			return fault.TooManyItems.Field("group_by",
				"gives more than %d groups; choose fewer links, or a shorter range", g.limit)
		}
		if g.byKey[key] = (&groupSum{value: value}); g.by == ByLink {
			g.byKey[key].link = &LinkName{l.ID, l.Domain, l.Code}
		}
	}
	g.byKey[key].figures.add(figures)
	return nil
}

// trim keeps the MaxGroups groups that have the most conversions and then the most clicks, and adds up the rest.
func (g *groups) trim() {
	if len(g.byKey) <= MaxGroups {
		return
	}
	keys := slices.SortedFunc(maps.Keys(g.byKey), func(x, y string) int {
		a, b := g.byKey[x].group(), g.byKey[y].group()
		return cmp.Or(cmp.Compare(b.Conversions.Count(), a.Conversions.Count()), mostClicksFirst(a, b))
	})
	for _, key := range keys[MaxGroups:] {
		g.other.add(g.byKey[key].figures)
		delete(g.byKey, key)
	}
}

func mostClicksFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(b.Previous.Clicks, a.Previous.Clicks),
		cmp.Compare(a.Value, b.Value))
}

func (g *groups) list() (list []Group) {
	g.trim()
	for _, sum := range g.byKey {
		list = append(list, sum.group())
	}
	slices.SortFunc(list, mostClicksFirst)
	return appendRest(list, Other, g.other)
}

// appendRest appends a group for what is in no other, if there is any.
func appendRest(list []Group, value string, figures figuresPair) []Group {
	if figures.empty() {
		return list
	}
	return append(list, (&groupSum{value: value, figures: figures}).group())
}
