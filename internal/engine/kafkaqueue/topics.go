package kafkaqueue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"shortlist/internal/board"
)

var (
	errUnseen        = errors.New("its topics have not been seen")
	errFewPartitions = fmt.Errorf("the topic of scores needs at least %d partitions", board.MinLanes)
)

type topic struct {
	name       string
	id         kadm.TopicID
	partitions int
}

// source names a partition in the ledger. A topic that is made again starts afresh.
func (t topic) source(partition int32) string {
	return fmt.Sprintf("%s/%x/%d", t.name, t.id[:], partition)
}

type topics struct{ scores, clicks topic }

// look finds the topics, or makes them.
func (q *Queue) look(life context.Context) error {
	ctx, cancel := context.WithTimeout(life, patience)
	defer cancel()
	var seen topics
	metadata, err := q.admin.Metadata(ctx, q.scores, q.clicks)
	if err == nil {
		var clicksErr error
		seen.scores, err = q.topic(ctx, &metadata, q.scores)
		seen.clicks, clicksErr = q.topic(ctx, &metadata, q.clicks)
		err = cmp.Or(err, clicksErr)
	}
	if err == nil && seen.scores.partitions < board.MinLanes {
		err = errFewPartitions
	}
	if err == nil {
		if old := q.topics.Swap(&seen); old != nil && *old != seen {
			q.producer.ForceMetadataRefresh()
		}
	}
	if wasAway := q.away.Swap(err != nil); err != nil && !wasAway && !isRefusal(err) && life.Err() == nil {
		q.Log.Warn("--kafka cannot be used, and is being tried again; check its address, and whether it needs --kafka-tls", "error", err)
	}
	return err
}

func (q *Queue) topic(ctx context.Context, metadata *kadm.Metadata, name string) (topic, error) {
	if found := metadata.Topics[name]; !errors.Is(found.Err, kerr.UnknownTopicOrPartition) {
		return topic{name, found.ID, len(found.Partitions)}, found.Err
	}
	// Kafka acknowledges before it syncs, so only replicas make a record durable.
	replicas := min(len(metadata.Brokers), 3)
	made, err := q.admin.CreateTopic(ctx, board.MinLanes, int16(replicas), map[string]*string{
		"max.message.bytes": new(strconv.Itoa(maxRecordBytes)), "min.insync.replicas": new(strconv.Itoa(min(replicas, 2))),
		"unclean.leader.election.enable": new("false"), "cleanup.policy": new("delete"),
	}, name)
	if errors.Is(err, kerr.TopicAlreadyExists) { // another node was quicker
		if *metadata, err = q.admin.Metadata(ctx, q.scores, q.clicks); err != nil {
			return topic{}, err
		}
		return q.topic(ctx, metadata, name)
	}
	if err == nil {
		q.Log.Info("made a topic", "topic", name, "partitions", board.MinLanes, "replicas", replicas)
	}
	return topic{name, made.ID, board.MinLanes}, err
}

// endOf returns the offset after one partition's last record.
func (q *Queue) endOf(ctx context.Context, name string, partition int32) (int64, error) {
	const latest = -1
	asked := kmsg.NewListOffsetsRequestTopicPartition()
	asked.Partition, asked.Timestamp = partition, latest
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: name, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}}}
	response, err := request.RequestWith(ctx, q.producer)
	if err != nil {
		return 0, err
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			return p.Offset, kerr.ErrorForCode(p.ErrorCode)
		}
	}
	return 0, errUnseen
}
