package click

import (
	"cmp"
	"time"

	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/useragent"
)

// reportBuilder adds up stored roll-ups for a report, straight from their bytes. It implements
// rollupVisitor.
type reportBuilder struct {
	filter

	period      timeRange
	first, last QuarterHour
	starts      []QuarterHour // where each point of the series starts
	pacer       pace.Pacer
	onlyClicks  bool // the visitors and referrers are not wanted

	clicks     int64
	series     []int64
	days       []reportDay // from the UTC day of first on
	bots       int64
	partial    bool
	visitorLog visitorLog
	countries  [1 << countryBits]int64
	agents     [1 << useragent.Bits]int64
	referrers  referrerTotals
	subtracted referrerTotals // the referrers of negative pages

	// These belong to the roll-up that is being read, and use its numbers for referrers.
	history        history
	hosts          [][]byte
	byNumber       []int64
	filterReferrer dimensions // the number of the filter's referrer; 0 if the roll-up lacks it
}

// reportDay is one UTC day of a report.
type reportDay struct {
	clicks int64
	point  int // the point of the series in which the day begins
}

func newReportBuilder(period timeRange, f filter) *reportBuilder {
	b := &reportBuilder{
		pacer:  pace.Pacer{TimeSlice: 8 * time.Millisecond}, // long, because a caller is waiting
		filter: f, first: quarterOf(period.from), last: quarterOf(period.to) - 1,
		series: make([]int64, len(period.starts)), period: period,
		referrers: referrerTotals{index: map[string]int{}}, subtracted: referrerTotals{index: map[string]int{}},
	}
	for _, start := range period.starts {
		b.starts = append(b.starts, quarterOf(start))
	}
	b.days = make([]reportDay, b.last.Day()-b.first.Day()+1)
	for i := 1; i < len(b.days); i++ {
		b.days[i].point = b.pointOf(QuarterHour(b.first.Day()+uint32(i))*quartersPerDay, b.days[i-1].point)
	}
	return b
}

// pointOf returns the point of the series that a quarter is in, given one that is no later.
func (b *reportBuilder) pointOf(q QuarterHour, point int) int {
	for point+1 < len(b.starts) && b.starts[point+1] <= q {
		point++
	}
	return point
}

// add counts one open roll-up or page.
func (b *reportBuilder) add(data []byte) error {
	b.pacer.Yield()
	b.hosts, b.byNumber, b.filterReferrer = b.hosts[:0], append(b.byNumber[:0], 0), 0
	if err := readRollup(data, b); err != nil || b.onlyClicks {
		return err
	}
	for i, host := range b.hosts {
		if count := b.byNumber[i+1]; count > 0 {
			b.referrers.add(host, uint64(count))
		} else if count < 0 {
			b.subtracted.add(host, uint64(-count))
		}
	}
	return nil
}

func (b *reportBuilder) begin(h history) { b.history = h }

func (b *reportBuilder) referrer(host []byte) {
	b.hosts, b.byNumber = append(b.hosts, host), append(b.byNumber, 0)
	if b.mask&referrerPart != 0 && cmp.Or(string(host), Direct) == b.filter.referrer {
		b.filterReferrer = dimensions(len(b.hosts))
	}
}

func (b *reportBuilder) visitors(day uint32, sketch []byte) bool {
	wanted := b.mask == 0 && !b.onlyClicks && b.first.Day() <= day && day <= b.last.Day()
	return !wanted || b.visitorLog.addStored(b.history, day, sketch)
}

// quarter adds up the counters of one quarter of an hour. Where coarsen has split a click into pieces, at most one of
// them passes a filter. Without a filter all pass, so only the piece that has the country counts as the click.
func (b *reportBuilder) quarter(q QuarterHour, counters []byte) bool {
	if q < b.first || q > b.last {
		return true
	}
	// Only coarsen makes counters without a country, and they sort first.
	if lowest, _, _ := nextCounter(counters); b.mask != 0 && lowest.country() == 0 {
		b.partial = true
	}
	if b.mask&referrerPart != 0 && b.filterReferrer == 0 {
		return true
	}
	mask, want, byNumber := b.mask, b.want|b.filterReferrer, b.byNumber
	needsAgent, countryless := mask&agentPart != 0, b.countries[0]
	clicks, sign := int64(0), int64(1)
	if b.history.negative {
		sign = -1
	}
	for len(counters) > 0 {
		dims, count, rest := nextCounter(counters)
		counters = rest
		switch n := sign * int64(count); {
		case dims&mask != want || needsAgent && dims&agentPart == 0:
		case dims.isBot():
			if !dims.isCredit() {
				b.bots += n
			}
		case dims.referrer() >= len(byNumber):
			return false
		default:
			clicks += n
			b.countries[dims.country()] += n
			b.agents[dims.agent()] += n
			byNumber[dims.referrer()] += n
		}
	}
	if mask == 0 {
		clicks -= b.countries[0] - countryless
	}
	day := &b.days[q.Day()-b.first.Day()]
	b.series[b.pointOf(q, day.point)] += clicks
	day.clicks += clicks
	b.clicks += clicks
	return true
}

func (*reportBuilder) pageTotals(periodClicks) {}
