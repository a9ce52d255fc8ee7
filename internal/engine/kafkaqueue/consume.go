package kafkaqueue

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"

	"shortlist/internal/ledger"
	"shortlist/internal/pace"
)

const (
	// Bounds on one fetch, on one partition's part of it, and on the records of one transaction.
	maxFetchBytes     = 8 << 20
	maxPartitionBytes = 1 << 20
	maxDelivery       = 256
	// gather is the least time from one round to the next, for records to share a commit.
	gather = 10 * time.Millisecond
	// retryRest is the rest after a round that has failed.
	retryRest = 500 * time.Millisecond
	// lookBack is how far a partition that has lost its end is read again. The ledger knows a
	// record's id for longer.
	lookBack = ledger.IDLife / 2

	lostEnd = "Kafka has lost the end of a partition, which is being read again"
)

// Receivers take records into the ledger, each in one step with their mark.
type Receivers struct {
	Scores func(ctx context.Context, records [][]byte, mark ledger.Mark) error
	Clicks func(ctx context.Context, records []ledger.Record, mark ledger.Mark) error
}

// Consume takes every partition into the ledger until ctx ends. One node at a time should;
// a second only wastes its work.
func (q *Queue) Consume(ctx context.Context, to Receivers) {
	defer q.lag.Store(0)
	outages := rate.Sometimes{Interval: time.Minute}
	for rest := time.Duration(0); pace.Wait(ctx, rest); rest = retryRest {
		err := errUnseen
		if t := q.topics.Load(); t != nil {
			err = (&consumer{Queue: q, to: to, topics: *t, offsets: map[string]int64{}, ends: map[string]int64{}}).run(ctx)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, ledger.ErrOvertaken) {
			outages.Do(func() { q.Log.Warn("scores and clicks are waiting in Kafka", "error", err) })
		}
	}
}

// consumer goes on from the ledger's offsets, until something fails or the topics change.
type consumer struct {
	*Queue

	to     Receivers
	topics topics
	// By source: the offset that the ledger has, and the last end that was seen.
	offsets, ends map[string]int64
}

func (c *consumer) run(ctx context.Context) error {
	starts, err := c.starts(ctx)
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(append(slices.Clip(c.options), kgo.ConsumePartitions(starts), kgo.MetadataMinAge(metadataAge),
		kgo.FetchMaxBytes(maxFetchBytes), kgo.FetchMaxPartitionBytes(maxPartitionBytes), kgo.FetchMaxWait(time.Second))...)
	if err != nil {
		return err
	}
	defer client.Close()
	for began := time.Now(); *c.Queue.topics.Load() == c.topics && pace.Wait(ctx, gather-time.Since(began)); {
		polling, cancel := context.WithTimeout(ctx, lookEvery)
		fetches := client.PollFetches(polling)
		cancel()
		began = time.Now()
		fetches.EachPartition(func(p kgo.FetchTopicPartition) {
			if err == nil {
				err = c.take(ctx, &p)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *consumer) starts(ctx context.Context) (map[string]map[int32]kgo.Offset, error) {
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ends, err := c.admin.ListEndOffsets(asking, c.scores, c.clicks)
	if err != nil {
		return nil, err
	}
	starts := map[string]map[int32]kgo.Offset{}
	for _, t := range []topic{c.topics.scores, c.topics.clicks} {
		starts[t.name] = map[int32]kgo.Offset{}
		for p := range int32(t.partitions) {
			source := t.source(p)
			last, err := c.Offsets.LastMark(ctx, source)
			if err != nil {
				return nil, err
			}
			if c.offsets[source], starts[t.name][p] = last.To, kgo.NewOffset().At(last.To); last.To > 0 {
				// A partition may have lost its end, and have grown past it again.
				starts[t.name][p] = starts[t.name][p].WithEpoch(last.Epoch)
			}
			if end, found := ends.Lookup(t.name, p); found && end.Err == nil {
				if c.ends[source] = end.Offset; end.Offset < c.offsets[source] {
					c.Log.Error(lostEnd, "source", source)
					starts[t.name][p] = kgo.NewOffset().AfterMilli(time.Now().Add(-lookBack).UnixMilli())
				}
			}
		}
	}
	c.measure()
	return starts, nil
}

func (c *consumer) measure() {
	var lag int64
	for source, end := range c.ends {
		lag += max(end-c.offsets[source], 0)
	}
	c.lag.Store(lag)
}

func (c *consumer) take(ctx context.Context, p *kgo.FetchTopicPartition) error {
	t := c.topics.scores
	if p.Topic == c.clicks {
		t = c.topics.clicks
	}
	source := t.source(p.Partition)
	if _, cut := errors.AsType[*kgo.ErrDataLoss](p.Err); cut { // and the client has gone back to there
		c.Log.Error(lostEnd, "source", source)
	} else if len(p.Records) == 0 && !errors.Is(p.Err, context.DeadlineExceeded) { // which is the poll's own
		return p.Err
	}
	for records := range slices.Chunk(p.Records, maxDelivery) {
		last := records[len(records)-1]
		mark := ledger.Mark{Source: source, From: c.offsets[source], To: last.Offset + 1, Epoch: last.LeaderEpoch}
		if err := c.deliver(ctx, records, mark); err != nil {
			return err
		}
		if gap := records[0].Offset - mark.From; gap > 0 {
			c.lost.Add(uint64(gap))
			c.Log.Error("Kafka dropped records before they reached the ledger; raise the topic's retention", "source", source, "records", gap)
		}
		c.received.Add(uint64(len(records)))
		c.offsets[source], c.ends[source] = mark.To, p.HighWatermark
		c.measure()
	}
	return nil
}

func (c *consumer) deliver(ctx context.Context, fetched []*kgo.Record, mark ledger.Mark) error {
	if fetched[0].Topic == c.clicks {
		records := make([]ledger.Record, len(fetched))
		for i, r := range fetched {
			records[i] = ledger.Record{ID: string(r.Key), Data: r.Value}
		}
		return c.to.Clicks(ctx, records, mark)
	}
	records := make([][]byte, len(fetched))
	for i, r := range fetched {
		records[i] = r.Value
	}
	return c.to.Scores(ctx, records, mark)
}
