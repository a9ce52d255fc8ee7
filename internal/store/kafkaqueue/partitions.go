package kafkaqueue

import (
	"context"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/retry"
)

var errLagging = fault.BoardNotReady.New("earlier scores are still on their way through the queue; try again shortly")

// Partitions implements board.Queue.
func (q *Queue) Partitions() int {
	if partitions := q.state.Load().scores.partitions; partitions > 0 {
		return partitions
	}
	return board.MinPartitions
}

// Send implements board.Queue.
func (q *Queue) Send(ctx context.Context, wanted int, record []byte) (err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	s := q.state.Load()
	if !exists(s.scores, s.scoresErr) {
		return unavailable(s.scoresErr)
	}
	partition := int32(wanted)
	if wanted >= s.scores.partitions { // the partition may have been added a moment ago
		if _, partition, err = q.resolvePartition(ctx, wanted); err != nil {
			return err
		}
	}
	// The client has no error value for a partition that it has not heard of yet.
	refreshIfUnknown := func(err error) bool {
		if !strings.Contains(err.Error(), "invalid record partitioning choice") {
			return false
		}
		q.state.Load().producer.ForceMetadataRefresh()
		return pace.Wait(ctx, metadataAge)
	}
	return retry.Do(int(callTimeout/metadataAge), refreshIfUnknown, func() error {
		return q.send(ctx, &kgo.Record{Topic: s.scores.name, Partition: partition, Value: record})
	})
}

// resolvePartition returns the topic of scores as it is now, and the partition to use in place of the wanted one. They
// differ if the topic was created with too few partitions. The boards of the missing partitions are then reassigned for
// good, so that adding partitions later reorders no score event.
func (q *Queue) resolvePartition(ctx context.Context, wanted int) (_ topic, partition int32, _ error) {
	t, _, err := q.describe(ctx, q.state.Load().scores.name)
	if err != nil {
		return t, 0, unavailable(err)
	}
	if wanted >= t.partitions {
		_, err, _ = q.reassigning.Do(strconv.Itoa(t.partitions), func() (any, error) {
			return nil, q.Store.ReassignBoardPartitions(context.WithoutCancel(ctx), t.partitions)
		})
	}
	return t, int32(wanted % t.partitions), err
}

// Drain implements board.Queue.
func (q *Queue) Drain(ctx context.Context, wanted int) error {
	t, partition, err := q.resolvePartition(ctx, wanted)
	if err != nil {
		return err
	}
	end, err := q.endOffset(ctx, t.name, partition)
	if err != nil {
		return unavailable(err)
	}
	for {
		offset, err := q.Store.CommittedOffset(context.WithoutCancel(ctx), t.source(partition))
		if err != nil || offset.To >= end {
			return err
		}
		if !pace.Wait(ctx, drainPollInterval) {
			return errLagging
		}
	}
}

// endOffset returns the offset after one partition's last record.
func (q *Queue) endOffset(ctx context.Context, name string, partition int32) (int64, error) {
	const latest = -1
	asked := kmsg.NewListOffsetsRequestTopicPartition()
	asked.Partition, asked.Timestamp = partition, latest
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{
		{Topic: name, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}},
	}
	response, err := request.RequestWith(ctx, q.admin)
	if err != nil {
		return 0, err
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			return p.Offset, kerr.ErrorForCode(p.ErrorCode)
		}
	}
	return 0, errTopicsUnknown
}
