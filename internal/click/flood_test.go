package click

import (
	"fmt"
	"testing"

	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/useragent"
)

const realHost = "real.example"

// flood makes roll-ups of clicks from hosts that never come again.
type flood struct {
	hosts  int
	clicks int64
}

// chunk returns the clicks of some new hosts, each with the same number, and then those of realHost.
func (f *flood) chunk(q QuarterHour, hosts int, each, fromReal uint64) *rollup {
	r, person := &rollup{}, dimensionsOf(geo.Unknown, useragent.Parse("curl/8"))
	add := func(host string, clicks uint64) {
		r.referrers = append(r.referrers, host)
		r.counters = append(r.counters, newCounter(q, person.withReferrer(len(r.referrers)), clicks))
		f.clicks += int64(clicks)
	}
	for range hosts {
		f.hosts++
		add(fmt.Sprint("junk", f.hosts), each)
	}
	if fromReal > 0 {
		add(realHost, fromReal)
	}
	return r
}

// check requires exact totals, and realHost as the first referrer with all but mayMiss of its clicks.
func (f *flood) check(t *testing.T, r Report, fromReal, mayMiss int64) {
	t.Helper()
	var sum int64
	for _, item := range r.Referrers {
		sum += item.Clicks
	}
	testkit.Same(t, "clicks, those by referrer, and bots",
		[]int64{r.Clicks, sum, r.Bots}, []int64{f.clicks, f.clicks, 0})
	if first := r.Referrers[0]; first.Value != realHost || first.Clicks > fromReal || first.Clicks < fromReal-mayMiss {
		t.Errorf("the first referrer is %v; want %s with %d to %d clicks", first, realHost, fromReal-mayMiss, fromReal)
	}
}

func TestAReportOnAFloodOfReferrersShowsTheLargest(t *testing.T) {
	for name, c := range map[string]struct {
		junk     func(page int) uint64 // clicks from each host
		fromReal func(page int) uint64
		mayMiss  int64
	}{
		"after the flood": {func(int) uint64 { return 1 }, func(page int) uint64 { return uint64(page/79) * 500 }, 0},
		"before the flood": {
			func(int) uint64 { return 1 }, func(page int) uint64 { return uint64(2 - 2*min(page, 1)) }, 0,
		},
		"a little on every page, behind larger junk": {
			func(page int) uint64 { return uint64(1 + 20*(1-min(page/26, 1))) },
			func(page int) uint64 { return uint64(min(page/26, 1)) }, 20,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := (&Query{}).timeRange(noon)
			testkit.OK(t, err)
			builder, fromReal := newReportBuilder(p, filter{}), uint64(0)
			var f flood
			for page := range 80 {
				fromReal += c.fromReal(page)
				chunk := f.chunk(quarterOf(noon)-QuarterHour(page), 4000, c.junk(page), c.fromReal(page))
				testkit.OK(t, builder.add(chunk.encode()))
			}
			f.check(t, builder.report(p), int64(fromReal), c.mayMiss)
		})
	}
}

// Each round is stored and read back, as the aggregator does with an open roll-up.
func TestAReferrerGrowsPastJunkThatWasThereFirst(t *testing.T) {
	var f flood
	data := f.chunk(quarterOf(noon), 2*maxCounters, 10, 0).encode()
	const rounds = 60
	for range rounds {
		var open rollup
		testkit.OK(t, readRollup(data, &open))
		more := f.chunk(quarterOf(noon), 0, 0, 9)
		more.merge(f.chunk(quarterOf(noon), 1500, 1, 0))
		open.merge(more)
		data = open.encode()
	}
	f.check(t, reportOn(t, data, Query{}), 9*rounds, f.clicks/1024)

	var open rollup
	testkit.OK(t, readRollup(data, &open))
	open.merge(f.chunk(quarterOf(noon)-1, maxCounters, 1, 0))
	want := reportOn(t, open.encode(), Query{})
	open.merge(f.chunk(quarterOf(noon)+1, 1, 1, 0))
	page := open.splitOffPage(open.counters[len(open.counters)-1].quarter())
	testkit.Same(t, "the report on those quarters as a page", reportOn(t, page.Data, Query{}), want)
}

func TestABacklogOfFloodedQuartersLeavesRoomForTheLargestReferrer(t *testing.T) {
	var (
		f             flood
		backlog, open rollup
	)
	for back := range QuarterHour(24) {
		backlog.merge(f.chunk(quarterOf(noon)-back, 4000, 2, 0))
	}
	for range 10 {
		backlog.merge(f.chunk(quarterOf(noon)-24, 4000, 1, 50))
	}
	open.merge(f.chunk(quarterOf(noon)-25, 4000, 1, 0))
	open.merge(&backlog)
	f.check(t, reportOn(t, open.encode(), Query{}), 500, 0)
}
