package conformance

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func (s *scorer) send(name, key string, events ...board.Op) error {
	_, err := s.Post(s.t.Context(), member, name, board.PostRequest{Events: events, IdempotencyKey: key})
	return err
}

func TestEachRecordCountsOnceWhateverBecomesOfItsConsumers(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.Postgres(t)).onKafka().another()
	s.create(board.Draft{Name: "b"})
	// Two at once, as while the lease changes hands. They die before a commit, or just after one.
	var calls atomic.Int64
	for range 2 {
		worker := s.another()
		s.consume(func(ctx context.Context, records [][]byte, offset ledger.OffsetCommit) error {
			switch calls.Add(1) % 7 {
			case 2:
				return errCut
			case 4:
				return errors.Join(worker.Receive(ctx, records, offset), errCut)
			default:
				return worker.Receive(ctx, records, offset)
			}
		})
	}
	sent := int64(0)
	for ; calls.Load() < 20; sent++ {
		for range 2 { // as after a timeout
			testkit.OK(t, s.send("b", fmt.Sprint(sent), scoreEvent("amy", 1)))
		}
	}
	s.shows("b", "", fmt.Sprint("1: amy=", sent))

	s.place.Exec(t, "DELETE FROM ledger_sources") // as if Kafka gave them all again
	testkit.OK(t, s.send("b", "", scoreEvent("zed", 1)))
	s.shows("b", "", fmt.Sprint("2: amy=", sent, " zed=1"))
	wantFault(t, "a key with another body", s.send("b", "0", scoreEvent("amy", 2)), fault.Invalid)
}

func TestNothingOvertakesEventsThatWaitInTheQueue(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.Postgres(t)).onKafka().another()
	s.create(board.Draft{Name: "b", Period: "day"})
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 1), scoreEvent("cheat", 9)))
	wantFault(t, "a removal", errorOf(s.Remove(t.Context(), member, "b", "", "cheat")), fault.Unavailable)
	s.clock.Advance(20 * time.Hour)
	testkit.Same(t, "with no worker", s.top("b", "previous"), "0:")

	s.consume(s.another().Receive)
	s.shows("b", "previous", "2: cheat=9 amy=1 final")
}

func TestNoQueuedEventSlipsIntoAFinalPeriod(t *testing.T) {
	t.Parallel()
	s := queuedScorer(t)
	s.create(board.Draft{Name: "b", Period: "day"})
	noon := s.clock.Now()
	s.clock.Advance(12*time.Hour + 30*time.Minute) // within the grace
	var acknowledged atomic.Int64
	var writers sync.WaitGroup
	for range 8 {
		slow := s.another(func(c *board.Config) { c.Now = func() time.Time { return noon.Add(12 * time.Hour) } })
		writers.Go(func() {
			for err := error(nil); !fault.Is(err, fault.Invalid) && t.Context().Err() == nil; {
				if err = slow.send("b", "", eventAt("amy", 1, noon)); err == nil {
					acknowledged.Add(1)
				}
			}
		})
	}
	testkit.Eventually(t, "events arrive", func() bool { return acknowledged.Load() > 50 })
	s.clock.Advance(time.Hour)
	var final board.Ranking
	testkit.Eventually(t, "the period is final", func() bool {
		final, _ = s.Top(t.Context(), member, "b", "previous", "", 1)
		return final.Final
	})
	writers.Wait()
	testkit.Same(t, "the final score", final.Entries[0].Score, acknowledged.Load())
}

func TestAddingPartitionsMovesNoBoard(t *testing.T) {
	t.Parallel()
	s := queuedScorer(t)
	client, err := kgo.NewClient(kgo.SeedBrokers(enginetest.Kafka(t)))
	testkit.OK(t, err)
	defer client.Close()
	s.create(board.Draft{Name: "old", Scoring: board.Scoring{Operator: board.Set}})
	for n := int64(1); s.queue.Partitions() != 24; n++ {
		if testkit.OK(t, s.send("old", "", scoreEvent("amy", n))); n == 10 {
			_, err := kadm.NewClient(client).UpdatePartitions(t.Context(), 24, "shortlist-"+s.deployment+"-scores")
			testkit.OK(t, err)
		}
	}
	s.post("old", scoreEvent("amy", -1))
	s.shows("old", "", "1: amy=-1")
	for i := range 10 {
		s.create(board.Draft{Name: fmt.Sprint("new", i)})
		testkit.OK(t, s.send(fmt.Sprint("new", i), "", scoreEvent("amy", 1)))
		s.shows(fmt.Sprint("new", i), "", "1: amy=1")
	}
	if s.place.Count(t, "boards WHERE lane >= 8") == 0 {
		t.Error("no new board has a new partition")
	}
}
