package click

import "slices"

// Anyone can invent referrers, so every list of them is bounded. Keeping only the largest is not enough: once junk has
// filled the list, a host that sends a few clicks at a time is dropped before it can grow, again and again.
//
// So each host also has credit, which is its tally in the frequent-items algorithm of Misra and Gries. Each click
// adds one. When more than k hosts have credit, the same amount is subtracted from all of them: the least that leaves
// at most k with any. A host that has credit is never dropped. Each subtraction applies to over k hosts, so of n clicks
// no host loses more than n/k credit in all. It therefore cannot be dropped with more clicks than that, nor lose more
// than that by being dropped. Clicks are counted separately from credit, so a host that was never dropped has its exact
// count.

// creditDecrement returns how much to subtract from every credit so that at most keep stay above 0. It reorders
// credits.
func creditDecrement(credits []uint64, keep int) uint64 {
	if len(credits) <= keep {
		return 0
	}
	slices.Sort(credits)
	return credits[len(credits)-keep-1]
}

// excessFilter returns a function that reports whether a count is not among the keep largest. Call it once for each of
// counts. Among equal counts it keeps those that it is given last. It reorders counts.
func excessFilter(counts []uint64, keep int) func(count uint64) bool {
	excess := len(counts) - keep
	if excess <= 0 {
		return func(uint64) bool { return false }
	}
	slices.Sort(counts)
	threshold := counts[excess-1]
	atThreshold := excess - slices.Index(counts, threshold)
	return func(count uint64) bool {
		if count == threshold && atThreshold > 0 {
			atThreshold--
			return true
		}
		return count < threshold
	}
}

const (
	// maxCountedReferrers is how many referrers one report holds in memory at a time.
	maxCountedReferrers = 100_000
	// keptReferrers is how many referrers makeRoom keeps for their credit. It keeps as many again for their clicks.
	keptReferrers = maxCountedReferrers / 4
)

// referrerTotals adds up the clicks of each referrer of a report.
type referrerTotals struct {
	list  []referrerTotal
	index map[string]int // positions in list, by host
}

type referrerTotal struct {
	host           string
	clicks, credit uint64
}

func (t *referrerTotals) add(host []byte, clicks uint64) {
	i, found := t.index[string(host)]
	if !found {
		if len(t.list) == maxCountedReferrers {
			t.makeRoom()
		}
		i, t.list = len(t.list), append(t.list, referrerTotal{host: string(host)})
		t.index[t.list[i].host] = i
	}
	t.list[i].clicks += clicks
	t.list[i].credit += clicks
}

func (t *referrerTotals) makeRoom() {
	numbers := make([]uint64, len(t.list))
	for i, r := range t.list {
		numbers[i] = r.credit
	}
	decrement := creditDecrement(numbers, keptReferrers)
	numbers = numbers[:0]
	for i := range t.list {
		r := &t.list[i]
		if r.credit -= min(r.credit, decrement); r.credit == 0 {
			numbers = append(numbers, r.clicks)
		}
	}
	isExcess := excessFilter(numbers, keptReferrers)
	t.list = slices.DeleteFunc(t.list, func(r referrerTotal) bool { return r.credit == 0 && isExcess(r.clicks) })
	clear(t.index)
	for i, r := range t.list {
		t.index[r.host] = i
	}
}
