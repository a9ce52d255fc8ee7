package click

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/hll"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/useragent"
)

var noon = testkit.NewClock().Now()

func reportOn(t *testing.T, data []byte, q Query) Report {
	t.Helper()
	p, err := q.timeRange(noon)
	testkit.OK(t, err)
	f, err := q.filter()
	testkit.OK(t, err)
	c := newReportBuilder(p, f)
	testkit.OK(t, c.add(data))
	return c.report(p)
}

func byValue(breakdown []ValueCount) map[string]int64 {
	counts := map[string]int64{}
	for _, item := range breakdown {
		counts[item.Value] = item.Clicks
	}
	return counts
}

func TestCoarseningBoundsARollupAndKeepsEachBreakdownExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := map[string]map[string]int64{"country": {}, "referrer": {}, "browser": {}}
	var r rollup
	for range 50 {
		var chunk rollup
		for i := range 300 {
			chunk.referrers = append(chunk.referrers, fmt.Sprint("host", i))
		}
		for range 2000 {
			country, a := geo.Country(1+random.IntN(200)), useragent.Agent((1+random.IntN(30))<<6)
			referrer := random.IntN(300)
			chunk.counters = append(chunk.counters,
				newCounter(quarterOf(noon), dimensionsOf(country, a).withReferrer(referrer+1), 1))
			want["country"][country.String()]++
			want["referrer"][chunk.referrers[referrer]]++
			want["browser"][useragent.Browser.Of(a)]++
		}
		r.merge(&chunk)
	}
	if len(r.counters) > 2*maxCounters+200+30+2*300 { // a referrer has a second counter for its credit
		t.Errorf("the roll-up has %d counters", len(r.counters))
	}

	data := r.encode()
	all := reportOn(t, data, Query{})
	testkit.Same(t, "clicks and partial", []any{all.Clicks, all.Partial}, []any{int64(100_000), false})
	testkit.Same(t, "the breakdowns", map[string]map[string]int64{
		"country": byValue(all.Countries), "referrer": byValue(all.Referrers), "browser": byValue(all.Browsers),
	}, want)
	for q, clicks := range map[Query]int64{
		{Country: "DE"}: want["country"]["DE"], {Referrer: "host7"}: want["referrer"]["host7"],
		{Browser: "Edge"}: want["browser"]["Edge"],
	} {
		one := reportOn(t, data, q)
		testkit.Same(t, fmt.Sprintf("%+v", q), []any{one.Clicks, one.Partial}, []any{clicks, true})
	}
}

func TestAMillionReferrersDoNotDrownTheRealOne(t *testing.T) {
	var r rollup
	person := dimensionsOf(geo.Unknown, useragent.Parse("curl/8"))
	for i := range 250 {
		chunk := rollup{
			referrers: []string{"real.example"}, counters: []counter{newCounter(quarterOf(noon), person.withReferrer(1), 3)},
		}
		for j := range 4000 {
			chunk.referrers = append(chunk.referrers, fmt.Sprint("spam", i, "-", j))
			chunk.counters = append(chunk.counters, newCounter(quarterOf(noon), person.withReferrer(j+2), 1))
		}
		r.merge(&chunk)
	}
	for range 15 { // one at a time, after the flood
		r.merge(&rollup{
			referrers: []string{"late.example"}, counters: []counter{newCounter(quarterOf(noon), person.withReferrer(1), 1)},
		})
	}
	data := r.encode()
	if len(r.referrers) > 2*maxCounters+maxCounters/2 || len(data) > 120<<10 {
		t.Errorf("the roll-up has %d referrers in %d bytes", len(r.referrers), len(data))
	}
	report := reportOn(t, data, Query{})
	testkit.Same(t, "clicks, the first referrers and the last",
		[]any{report.Clicks, report.Referrers[:2], report.Referrers[MaxBreakdownValues:]},
		[]any{
			int64(1_000_765),
			[]ValueCount{{"real.example", 750}, {"late.example", 15}},
			[]ValueCount{{Other, 1_000_000 - MaxBreakdownValues + 2}},
		})
}

func TestUserAgentsAreReadRightWhileTheyPushEachOtherOutOfTheCache(t *testing.T) {
	headers := [...]string{"curl/", "ExampleBot/", "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/"}
	for i := range 2 * maxCachedAgents {
		header := fmt.Sprint(headers[i%len(headers)], i)
		first, cached, want := parseAgent(header), parseAgent(header), useragent.Parse(header)
		if first != want || cached != want {
			t.Fatalf("%q is read as %v and then as %v; want %v", header, first, cached, want)
		}
	}
}

func TestReferrerHosts(t *testing.T) {
	for header, want := range map[string]string{
		"": "", "https://News.Example.com/a?b#c": "news.example.com", "http://u:p@example.com.:81": "example.com",
		"android-app://com.example.mail/": "com.example.mail", "https://example.com?next=http://other/": "example.com",
		"http://192.0.2.1/": "-", "http://[2001:db8::1]/": "-", "nonsense": "-", "https://=cmd()/": "-", "https://-1/": "-",
		"https://a b/": "-", "https://" + strings.Repeat("a", 254) + "/": "-",
		"https://www.a-1.example/b@c": "www.a-1.example", "https://a.example./": "a.example", "https://u@a/": "a",
	} {
		host, ok := referrerHost(header)
		if !ok {
			host = "-"
		}
		testkit.Same(t, header, host, want)
	}
}

func sampleRollup() *rollup {
	r := &rollup{referrers: []string{"", "a.example"}, counters: []counter{
		newCounter(7, dimensionsOf(1, 64).withReferrer(1), maxInlineCount),
		newCounter(7, dimensionsOf(1, 64).withReferrer(2), maxInlineCount+1),
		newCounter(900, dimensionsOf(5, useragent.Bot), 1<<40),
	}}
	r.visitorsOn(3).Add([]hll.EncodedHash{1, 2})
	return r
}

func TestARollupComesBackWholeOrIsCalledDamaged(t *testing.T) {
	want := sampleRollup()
	data, got := want.encode(), &rollup{}
	testkit.OK(t, readRollup(data, got))
	testkit.Same(t, "the roll-up", got, want)
	for i := range data {
		data[i] ^= 4
		testkit.Contains(t, fmt.Sprint(readRollup(data, &rollup{})), "damaged")
		data[i] ^= 4
	}
	testkit.Contains(t, fmt.Sprint(readRollup(ledger.Seal(nil, 99), got)), "format 99", "upgrade")
}

// FuzzDecoders gives the decoders what has a right checksum and any content.
func FuzzDecoders(f *testing.F) {
	w := batchWriter{referrers: map[string]uint32{}}
	w.add(&ledgerClick{link: 1, owner: 1, at: 7, dims: dimensionsOf(1, 64)}, "a.example", true)
	f.Add(w.data)
	data := sampleRollup().encode()
	f.Add(data[:len(data)-5])
	f.Fuzz(func(t *testing.T, content []byte) {
		sealed := ledger.Seal(slices.Clip(content), 1)
		for _, batch := range [][]byte{sealed, ledger.Seal(slices.Clip(content), batchVersion)} {
			_ = readBatch(batch, func([]byte) uint32 { return 1 }, func(e ledgerClick) {
				if e.link <= 0 || e.referrer > 1 || e.quarter() > lastQuarter {
					t.Errorf("got %+v", e)
				}
			})
		}
		c := newReportBuilder(timeRange{time.Unix(0, 0), noon, []time.Time{time.Unix(0, 0)}}, filter{})
		_ = c.add(sealed)
		var r rollup
		if readRollup(sealed, &r) == nil && len(r.referrers) <= maxReferrers {
			r.dropUnusedReferrers()
			testkit.OK(t, readRollup(r.encode(), &rollup{}))
		}
	})
}
