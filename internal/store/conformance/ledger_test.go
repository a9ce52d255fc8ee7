package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

var everything = ledger.Span{Last: math.MaxInt64}

func appendAll(t *testing.T, s ledger.Stream, texts ...string) {
	t.Helper()
	for _, text := range texts {
		testkit.OK(t, s.Append(t.Context(), ledger.Record{ID: text, Data: []byte(text)}))
	}
}

// Read fails at a gap, so a reader that keeps up with the writers would see a
// position that became visible out of order.
func TestSeveralWritersLeaveNoGaps(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		nodes := []ledger.Stream{{Store: place.Open(t), Name: "s", Now: time.Now}}
		for place.Database != "" && len(nodes) < 3 {
			nodes = append(nodes, ledger.Stream{Store: place.Open(t), Name: "s", Now: time.Now})
		}
		const batches = 300
		var writers sync.WaitGroup
		for writer := range 12 {
			writers.Go(func() {
				// Every batch is sent twice, by different writers.
				for i := writer / 2; i < batches; i += 6 {
					id := fmt.Sprint("batch", i)
					record := ledger.Record{ID: id, Data: []byte(id)}
					if err := nodes[writer%len(nodes)].Append(t.Context(), record); err != nil {
						t.Errorf("%s: %v", id, err)
					}
				}
			})
		}
		read, span := map[string]bool{}, everything
		testkit.Eventually(t, "all is read", func() bool {
			var err error
			span.After, err = ledger.Read(t.Context(), nodes[0].Store, nodes[0].Name, span, func(b ledger.Batch) (bool, error) {
				read[string(b.Data)] = true
				return true, nil
			})
			testkit.OK(t, err)
			return span.After == batches
		})
		writers.Wait()
		testkit.Same(t, "different batches", len(read), batches)
		appendAll(t, nodes[0], "next")
		last, err := ledger.Read(t.Context(), nodes[0].Store, nodes[0].Name, span, func(ledger.Batch) (bool, error) {
			return true, nil
		})
		testkit.OK(t, err)
		testkit.Same(t, "the next position", last, batches+1)
	})
}

// collect is a ledger.Processor that takes up to room batches.
type collect struct {
	room  int
	taken string
	err   error
}

func (c *collect) Add(b ledger.Batch) (bool, error) {
	c.taken += string(b.Data)
	return len(c.taken) < c.room, nil
}

func (c *collect) Save(context.Context, int64) error { return c.err }

func TestARoundThatFailedIsDoneAgainExactly(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		s := ledger.Stream{Store: place.Open(t), Name: "s", Now: time.Now}
		appendAll(t, s, "a", "b", "c", "d")
		var got []string
		for _, processor := range []*collect{{room: 2, err: errors.New("crash")}, {room: 1}, {room: 9}, {room: 9}} {
			round, behind, err := s.Follow(t.Context(), "f", processor)
			got = append(got, fmt.Sprint(processor.taken, " ", round, behind, err))
		}
		testkit.Same(t, "the rounds",
			got, []string{"ab {0 0} false crash", "ab {0 2} true <nil>", "cd {2 4} false <nil>", " {0 0} false <nil>"})
	})
}

func TestARetryIsKnownAfterItsBatchIsDropped(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		store := place.Open(t)
		s := ledger.Stream{Store: store, Name: "s", Now: time.Now}
		appendAll(t, s, "a", "b", "c")
		place.Exec(t, "DELETE FROM ledger_batches WHERE position = 1")
		appendAll(t, s, "a")
		testkit.Same(t, "batches", place.Count(t, "ledger_batches"), 2)

		_, _, err := s.Follow(t.Context(), "newcomer", &collect{room: 9})
		testkit.Same(t, "reading what was dropped", fmt.Sprint(err), `batch 1 of the stream "s": it is missing`)

		expired := func(after time.Duration) int {
			dropped, err := store.DropIdempotencyRecords(t.Context(), time.Now().Add(after), 10)
			testkit.OK(t, err)
			return dropped
		}
		testkit.Same(t, "IDs that expire in 23 and in 25 hours",
			[]int{expired(23 * time.Hour), expired(25 * time.Hour)}, []int{0, 3})
	})
}
