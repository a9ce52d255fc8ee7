package conformance

import (
	"fmt"
	"testing"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/report"
	"shortlist/internal/store/enginetest"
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

func (n *node) reports() *report.Service {
	tokens, err := conversion.NewTokens(make([]byte, 32))
	testkit.OK(n.t, err)
	return &report.Service{
		Clicks: click.Reports{Store: n.links, Now: n.clock.Now}, Links: n.Service, Limits: report.DefaultLimits,
		Conversions: conversion.NewService(n.store, tokens, n.clock.Now),
	}
}

// groupsIn returns the clicks of a report on the member's links, and then those of each group.
func (n *node) groupsIn(request report.Request) string {
	n.t.Helper()
	r, err := n.reports().OfWorkspace(n.t.Context(), member.User, request)
	testkit.OK(n.t, err)
	text := fmt.Sprint(r.Clicks)
	for _, g := range r.Groups {
		text += fmt.Sprint(" ", g.Value, ":", g.Clicks)
	}
	return text
}

// campaignDraft returns a link that has its alias as its utm_source.
func campaignDraft(alias string, tags ...string) link.Draft {
	d := draft(alias, "")
	d.URL, d.Tags = new("https://example.com/?utm_source="+alias), &tags
	return d
}

func TestATagsReportLeavesOutPagesFromBeforeAReset(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		reset, kept := n.make(member, campaignDraft("reset", "spring")), n.make(member, campaignDraft("kept", "spring"))
		n.giveManyPages(reset)
		n.giveManyPages(kept)
		n.reset(reset)
		testkit.OK(t, n.clicks(n.recorder(), reset, 3))
		pages := n.pagesOfLinks()
		n.aggregate()
		if n.pagesOfLinks() < pages {
			t.Fatal("the old pages are gone already")
		}
		testkit.Same(t, "the tag", n.groupsIn(report.Request{
			Query: click.Query{From: "2030-01-01"}, Selection: report.Selection{Tag: "spring"}, GroupBy: report.ByLink,
		}), "723 kept:720 reset:3")
	})
}

func TestAPublicReportKeepsSecretsAndTakesNoneForATag(t *testing.T) {
	t.Parallel()
	eachNode(t, 0, func(t *testing.T, n *node) {
		limited, private := campaignDraft("limited", report.None), campaignDraft("private", report.None)
		limited.MaxClicks, private.Private = new(int64(100)), new(true)
		recorder, ids := n.recorder(), []int64{}
		for i, d := range []link.Draft{limited, private, campaignDraft("open", report.None), campaignDraft("untagged")} {
			l := n.make(member, d)
			ids = append(ids, l.ID)
			testkit.OK(t, n.clicks(recorder, l, 1<<i))
		}
		n.aggregate()
		r := report.Request{Selection: report.Selection{Tag: report.None}, Public: true, GroupBy: report.BySource}
		testkit.Same(t, "by source", n.groupsIn(r), "7 open:4 (none):3")
		r.GroupBy = report.ByLink
		testkit.Same(t, "by link", n.groupsIn(r), fmt.Sprintf("7 open:4 private:2 (hidden link %d):1", ids[0]))
		r.Source = "private"
		testkit.Same(t, "with a right guess at a source", n.groupsIn(r), "0")
	})
}

func TestAReportPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	n := newNode(t, enginetest.SQLite(t), 0)
	s, recorder := n.reports(), n.recorder()
	for _, alias := range []string{"one", "two"} {
		d := campaignDraft(alias)
		d.Set(link.TrackConversions, true)
		l := n.make(member, d)
		testkit.OK(t, n.clicks(recorder, l, 1))
		token := s.Conversions.Tokens.Issue(conversion.Click{Link: l.ID, At: n.clock.Now()})
		_, err := s.Conversions.Post(t.Context(), member, token, conversion.Conversion{ID: alias, Event: "sale"})
		testkit.OK(t, err)
	}
	n.aggregate()
	ask := func(limits report.Limits) error {
		s.Limits = limits
		_, err := s.Report(t.Context(), member, report.Request{GroupBy: report.BySource})
		return err
	}
	enough := report.Limits{Links: 2, Values: 2, ConversionSums: 2, Time: duration.Day}
	testkit.OK(t, ask(enough))
	for cause, lower := range map[string]func(*report.Limits){
		"at most 1 links":               func(l *report.Limits) { l.Links-- },
		"more than 1 groups":            func(l *report.Limits) { l.Values-- },
		"conversions on too many links": func(l *report.Limits) { l.ConversionSums-- },
		"takes too long":                func(l *report.Limits) { l.Time = 0 },
	} {
		limits := enough
		lower(&limits)
		testkit.Contains(t, fmt.Sprint(ask(limits)), cause)
	}
}
