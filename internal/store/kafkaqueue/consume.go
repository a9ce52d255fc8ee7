package kafkaqueue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

const (
	// Limits on one fetch, on one partition's part of it, and on the records of one unit of work.
	maxFetchBytes       = 8 << 20
	maxPartitionBytes   = 1 << 20
	maxRecordsPerCommit = 256
	// minPollInterval is the shortest time between two polls, so that records can share a commit.
	minPollInterval = 10 * time.Millisecond
	// retryDelay is the pause before the consumer starts again after an error.
	retryDelay = 500 * time.Millisecond
	// lookBack is how far back a partition is read again after Kafka has lost its last records. The idempotency records
	// last longer than that, so nothing is counted twice.
	lookBack = idempotency.Life / 2
	// noEpoch is Kafka's value for a leader's epoch that is not known.
	noEpoch = -1

	truncatedMessage = "Kafka has lost the end of a partition, which is being read again"
)

// errRecreated stops the consumer until the next refresh, so that it does not read a new topic at the old one's
// offsets.
var errRecreated = errors.New("a topic has just been deleted and created again")

// Receivers append records to the ledger, in one unit of work with their offset commit.
type Receivers struct {
	Scores func(ctx context.Context, records [][]byte, offset ledger.OffsetCommit) error
	Clicks func(ctx context.Context, records []ledger.Record, offset ledger.OffsetCommit) error
}

// Consume passes the records of every partition to the receivers until ctx ends. Only one node at a time should run it;
// a second does no harm, but wastes its work.
func (q *Queue) Consume(ctx context.Context, to Receivers) {
	defer q.lag.Store(0)
	warn := pace.OutageLog(ctx, q.Log, "scores and clicks are waiting in Kafka")
	for delay := time.Duration(0); pace.Wait(ctx, delay); delay = retryDelay {
		c := consumer{
			Queue: q, to: to, topics: q.state.Load().topics(), offsets: map[string]int64{}, ends: map[string]int64{},
		}
		if err := c.run(ctx); !errors.Is(err, ledger.ErrOffsetMoved) {
			warn(err)
		}
	}
}

// consumer reads from the stored offsets on, until something fails or the topics change.
type consumer struct {
	*Queue

	to     Receivers
	topics []topic
	// By source: the stored offset, and the end offset that Kafka last reported.
	offsets, ends map[string]int64
}

func (c *consumer) run(ctx context.Context) (err error) {
	if len(c.topics) == 0 {
		return c.Ping(ctx)
	}
	startOffsets := map[string]map[int32]kgo.Offset{}
	for _, t := range c.topics {
		if startOffsets[t.name], err = c.startOffsets(ctx, t); err != nil {
			return err
		}
	}
	c.updateLag()
	client, err := kgo.NewClient(append(c.options, kgo.ConsumePartitions(startOffsets),
		kgo.FetchMaxBytes(maxFetchBytes), kgo.FetchMaxPartitionBytes(maxPartitionBytes), kgo.FetchMaxWait(time.Second))...)
	if err != nil {
		return err
	}
	defer client.Close()
	topicsUnchanged := func() bool { return slices.Equal(c.state.Load().topics(), c.topics) }
	for began := time.Now(); topicsUnchanged() && pace.Wait(ctx, minPollInterval-time.Since(began)); {
		polling, cancel := context.WithTimeout(ctx, refreshInterval)
		fetches := client.PollFetches(polling)
		cancel()
		began = time.Now()
		fetches.EachTopic(func(fetched kgo.FetchTopic) {
			if err == nil {
				err = c.handleTopic(ctx, fetched)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// startOffsets returns the offset at which to go on reading in each partition of a topic.
func (c *consumer) startOffsets(ctx context.Context, t topic) (_ map[int32]kgo.Offset, err error) {
	committed := make([]ledger.OffsetCommit, t.partitions)
	for p := range committed { // before the end offsets, which another consumer might pass meanwhile
		if committed[p], err = c.Store.CommittedOffset(ctx, t.source(int32(p))); err != nil {
			return nil, err
		}
	}
	callCtx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	admin := kadm.NewClient(c.admin)
	firsts, firstsErr := admin.ListStartOffsets(callCtx, t.name)
	ends, endsErr := admin.ListEndOffsets(callCtx, t.name)
	now, _, err := c.describe(callCtx, t.name)
	if err = cmp.Or(err, firstsErr, endsErr); err != nil {
		return nil, err
	}
	if now.replaces(t) {
		return nil, errRecreated
	}

	startOffsets := map[int32]kgo.Offset{}
	for p := range int32(t.partitions) {
		last, source := committed[p], t.source(p)
		c.offsets[source], startOffsets[p] = last.To, kgo.NewOffset().At(last.To)
		if last.To > 0 { // The epoch detects a partition that was truncated and has grown again.
			startOffsets[p] = startOffsets[p].WithEpoch(last.Epoch)
		}
		if end, found := ends.Lookup(t.name, p); found && end.Err == nil {
			if c.ends[source] = end.Offset; end.Offset < last.To {
				c.Log.Error(truncatedMessage, "source", source)
				startOffsets[p] = kgo.NewOffset().AfterMilli(time.Now().Add(-lookBack).UnixMilli())
			}
		}
		// If all waiting records have expired, none would move the offset, and Drain would wait for ever.
		if first, found := firsts.Lookup(t.name, p); found && first.Err == nil && first.Offset > last.To {
			skip := ledger.OffsetCommit{Source: source, From: last.To, To: first.Offset, Epoch: noEpoch}
			if err := c.deliver(ctx, t, nil, skip); err != nil {
				return nil, err
			}
			startOffsets[p] = kgo.NewOffset().At(first.Offset)
		}
	}
	return startOffsets, nil
}

func (c *consumer) updateLag() {
	var lag int64
	for source, end := range c.ends {
		lag += max(end-c.offsets[source], 0)
	}
	c.lag.Store(lag)
}

func (c *consumer) handleTopic(ctx context.Context, fetched kgo.FetchTopic) error {
	i := slices.IndexFunc(c.topics, func(t topic) bool { return t.name == fetched.Topic })
	for _, p := range fetched.Partitions {
		switch {
		case errors.Is(p.Err, context.DeadlineExceeded) && len(p.Records) == 0: // the poll has timed out
		case i < 0:
			return p.Err
		case fetched.TopicID != [16]byte{} && fetched.TopicID != c.topics[i].id: // sent from Kafka 3.1 on
			return errRecreated
		default:
			if err := c.handlePartition(ctx, c.topics[i], &p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *consumer) handlePartition(ctx context.Context, t topic, p *kgo.FetchPartition) error {
	source := t.source(p.Partition)
	if _, cut := errors.AsType[*kgo.ErrDataLoss](p.Err); cut { // the client has already rewound
		c.Log.Error(truncatedMessage, "source", source)
	} else if len(p.Records) == 0 {
		return p.Err
	}
	for records := range slices.Chunk(p.Records, maxRecordsPerCommit) {
		last := records[len(records)-1]
		offset := ledger.OffsetCommit{Source: source, From: c.offsets[source], To: last.Offset + 1, Epoch: last.LeaderEpoch}
		if err := c.deliver(ctx, t, records, offset); err != nil {
			return err
		}
		c.ends[source] = p.HighWatermark
		c.updateLag()
	}
	return nil
}

// deliver stores some records with their offset commit. Records between offset.From and the first of them are lost, and
// are counted as such.
func (c *consumer) deliver(ctx context.Context, t topic, fetched []*kgo.Record, offset ledger.OffsetCommit) error {
	if err := c.receive(ctx, t, fetched, offset); err != nil {
		return err
	}
	first := offset.To
	if len(fetched) > 0 {
		first = fetched[0].Offset
	}
	if gap := first - offset.From; gap > 0 {
		c.lost.Add(uint64(gap))
		c.Log.Error("Kafka dropped records before they reached the ledger; raise the topic's retention",
			"source", offset.Source, "records", gap)
	}
	c.received.Add(uint64(len(fetched)))
	c.offsets[offset.Source] = offset.To
	return nil
}

func (c *consumer) receive(ctx context.Context, t topic, fetched []*kgo.Record, offset ledger.OffsetCommit) error {
	if t.name == c.state.Load().clicks.name {
		records := make([]ledger.Record, len(fetched))
		for i, r := range fetched {
			records[i] = ledger.Record{ID: string(r.Key), Data: r.Value}
		}
		return c.to.Clicks(ctx, records, offset)
	}
	records := make([][]byte, len(fetched))
	for i, r := range fetched {
		records[i] = r.Value
	}
	return c.to.Scores(ctx, records, offset)
}
