package click

import (
	"encoding/binary"
	"fmt"
	"testing"

	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
)

func clicksIn(t *testing.T, sealed []byte) (clicks []string) {
	t.Helper()
	testkit.OK(t, readListed(sealed, func([]byte) uint32 { return 1 }, func(number int, e ledgerClick) {
		clicks = append(clicks, fmt.Sprint(number, ": link ", e.link, " at ", e.at))
	}))
	return clicks
}

func TestABatchKeepsMillisecondsAndListsNoExcludedClick(t *testing.T) {
	t.Parallel()
	w := batchWriter{referrers: map[string]uint32{}}
	for i, at := range []int64{1_900_000_000_123, 1_900_000_000_124, 1_899_999_999_999} {
		w.add(&ledgerClick{link: int64(i + 1), owner: 1, at: at, excluded: i == 1, renew: true}, "a.example", true)
	}
	testkit.Same(t, "the clicks", clicksIn(t, ledger.Seal(w.data, batchVersion)),
		[]string{"0: link 1 at 1900000000123", "2: link 3 at 1899999999999"})
}

func TestTheClicksOfAnOlderBatchAreAtTheStartOfTheirQuarters(t *testing.T) {
	t.Parallel()
	var data []byte
	const bot = uint64(botPart >> referrerBits)
	for _, field := range []uint64{5, 1, 2_000_000, bot, 6, 1, 2_000_000 ^ 2_000_001, bot} {
		data = binary.AppendUvarint(data, field)
	}
	testkit.Same(t, "the clicks", clicksIn(t, ledger.Seal(data, 1)),
		[]string{"0: link 5 at 1800000000000", "1: link 6 at 1800000900000"})
}

func TestManyOwnersShareFewBatches(t *testing.T) {
	t.Parallel()
	for _, owners := range []int{1, 7, 9, 15, 17, 1000, 80_000} {
		clicks := make([]bufferedClick, 80_000)
		for i := range clicks {
			clicks[i].owner = int64(i % owners)
		}
		batchOf, sizes := planBatches(clicks)
		got := make([]int, len(sizes))
		for i := range clicks {
			got[batchOf[clicks[i].owner]]++
		}
		testkit.Same(t, fmt.Sprint("the batches of ", owners), []any{got, len(got) <= 9}, []any{sizes, true})
	}
}
