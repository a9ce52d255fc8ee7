// Package kafkaqueue puts Kafka in front of the ledger. It keeps no offset in Kafka: each is
// stored with the batches that it covers, which is what makes a record count once.
package kafkaqueue

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"shortlist/internal/board"
	"shortlist/internal/fault"
	"shortlist/internal/ledger"
	"shortlist/internal/pace"
)

const (
	// patience is how long a call to Kafka may take.
	patience = 3 * time.Second
	// maxRecordBytes is above the largest posting. Clicks that do not fit go straight to the ledger.
	maxRecordBytes = 4 << 20
	// maxBufferedBytes bounds the records that wait for Kafka.
	maxBufferedBytes = 64 << 20
	// lookEvery is how often the topics are looked at, for new partitions.
	lookEvery = 2 * time.Second
	// metadataAge is how soon a client may ask again where the partitions are.
	metadataAge = 250 * time.Millisecond
	drainPoll   = 10 * time.Millisecond
)

var errLagging = fault.New(fault.Unavailable, "earlier scores are still on their way through the queue; try again shortly")

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return &fault.Error{Kind: fault.Unavailable, Message: "the queue is not available; try again shortly", Cause: err}
}

// Offsets is where the ledger keeps its marks.
type Offsets interface {
	// LastMark returns the To and Epoch of a source's last mark, or zeros.
	LastMark(ctx context.Context, source string) (ledger.Mark, error)
}

// Config is what a Queue works with.
type Config struct {
	Access

	// Deployment keeps the topics of several stores apart.
	Deployment string
	Offsets    Offsets
	Log        *slog.Logger
}

// Queue implements board.Queue and click.Queue.
type Queue struct {
	Config

	options        []kgo.Opt
	producer       *kgo.Client
	admin          *kadm.Client
	scores, clicks string
	// topics is nil until they have been seen, and away says that the last look has failed.
	topics atomic.Pointer[topics]
	away   atomic.Bool

	stop    context.CancelFunc
	running sync.WaitGroup

	lag            atomic.Int64
	received, lost atomic.Uint64
}

// Open makes the topics if need be. It refuses brokers that refuse it. Those that are away
// must not keep a node from starting, and are tried again until they come.
func Open(ctx context.Context, config Config) (*Queue, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	q := &Queue{Config: config, options: options, scores: "shortlist-" + config.Deployment + "-scores", clicks: "shortlist-" + config.Deployment + "-clicks"}
	q.producer, err = kgo.NewClient(append(options,
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerBatchMaxBytes(maxRecordBytes), kgo.MaxBufferedBytes(maxBufferedBytes), kgo.MetadataMinAge(metadataAge),
		// A record that arrives twice is known by its id.
		kgo.AllowIdempotentProduceCancellation(), kgo.RecordDeliveryTimeout(patience), kgo.RetryTimeout(patience),
	)...)
	if err != nil {
		return nil, fmt.Errorf("--kafka: %w", err)
	}
	q.admin = kadm.NewClient(q.producer)
	if err := q.look(ctx); isRefusal(err) {
		q.producer.Close()
		return nil, fmt.Errorf("--kafka: %w", err)
	}
	ctx, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	q.running.Go(func() {
		for pace.Wait(ctx, lookEvery) {
			_ = q.look(ctx) // which logs it
		}
	})
	return q, nil
}

func isRefusal(err error) bool {
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, rights := errors.AsType[*kadm.AuthError](err)
	return certificate || rights || errors.Is(err, errFewPartitions) ||
		errors.Is(err, kerr.SaslAuthenticationFailed) || errors.Is(err, kerr.UnsupportedSaslMechanism) || errors.Is(err, kerr.IllegalSaslState)
}

// Close ends the connections. Nothing that was acknowledged is still waiting.
func (q *Queue) Close() error {
	q.stop()
	q.running.Wait()
	q.producer.Close()
	return nil
}

// Ping reports whether the brokers answered when they were last asked.
func (q *Queue) Ping(context.Context) error {
	if q.away.Load() {
		return errors.New("it does not answer")
	}
	return nil
}

// Lanes implements board.Queue.
func (q *Queue) Lanes() int {
	if t := q.topics.Load(); t != nil {
		return t.scores.partitions
	}
	return board.MinLanes
}

// Send implements board.Queue.
func (q *Queue) Send(ctx context.Context, lane int, record []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := q.send(ctx, &kgo.Record{Topic: q.scores, Partition: int32(lane), Value: record})
		// The client has no error value for a partition that it has yet to hear of.
		if err == nil || !strings.Contains(err.Error(), "invalid record partitioning choice") {
			return err
		}
		if q.producer.ForceMetadataRefresh(); !pace.Wait(ctx, metadataAge) {
			return err
		}
	}
}

// SendClicks implements click.Queue. Their order does not matter.
func (q *Queue) SendClicks(ctx context.Context, r ledger.Record) error {
	t := q.topics.Load()
	if err := q.Ping(ctx); err != nil || t == nil {
		return unavailable(errors.Join(err, errUnseen))
	}
	return q.send(ctx, &kgo.Record{Topic: q.clicks, Partition: rand.Int32N(int32(t.clicks.partitions)), Key: []byte(r.ID), Value: r.Data}) //nolint:gosec // It is no secret.
}

// send keeps its own time, since the client looks at a record's only between requests.
func (q *Queue) send(ctx context.Context, record *kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sent := make(chan error, 1)
	q.producer.Produce(ctx, record, func(_ *kgo.Record, err error) { sent <- err })
	select {
	case err := <-sent:
		return unavailable(err)
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

// Drain implements board.Queue.
func (q *Queue) Drain(ctx context.Context, lane int) error {
	t := q.topics.Load()
	if t == nil {
		return unavailable(errUnseen)
	}
	end, err := q.endOf(ctx, q.scores, int32(lane))
	if err != nil {
		return unavailable(err)
	}
	for {
		if mark, err := q.Offsets.LastMark(context.WithoutCancel(ctx), t.scores.source(int32(lane))); err != nil || mark.To >= end {
			return err
		}
		if !pace.Wait(ctx, drainPoll) {
			return errLagging
		}
	}
}

// Stats describes a queue's consumer.
type Stats struct {
	Received, Lost uint64 // records that have reached the ledger, and that Kafka dropped first
	Lag            uint64 // records that are waiting; 0 on a node that is not consuming
}

// Stats returns the consumer's figures.
func (q *Queue) Stats() Stats { return Stats{q.received.Load(), q.lost.Load(), uint64(q.lag.Load())} }
