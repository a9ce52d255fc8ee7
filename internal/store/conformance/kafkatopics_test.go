package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/kafkaqueue"
)

// engineLog keeps what an engine has logged.
type engineLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *engineLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *engineLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *engineLog) await(t *testing.T, text string) {
	t.Helper()
	testkit.Eventually(t, "the log says: "+text, func() bool { return strings.Contains(l.String(), text) })
}

func (l *engineLog) logger(t *testing.T) *slog.Logger {
	return slog.New(slog.NewTextHandler(io.MultiWriter(l, t.Output()), nil))
}

// kafkaOperator does to one deployment's topics what an operator would.
type kafkaOperator struct {
	*kadm.Client

	t                      *testing.T
	client                 *kgo.Client
	prefix, scores, clicks string
}

func newKafkaOperator(s *scorer) kafkaOperator {
	client, err := kgo.NewClient(kgo.SeedBrokers(enginetest.Kafka(s.t)), kgo.MetadataMinAge(10*time.Millisecond),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	testkit.OK(s.t, err)
	s.t.Cleanup(client.Close)
	prefix := "shortlist-" + s.deployment
	return kafkaOperator{kadm.NewClient(client), s.t, client, prefix, prefix + "-scores", prefix + "-clicks"}
}

func (o kafkaOperator) create(topic string, partitions int32) {
	o.t.Helper()
	created, err := o.CreateTopic(o.t.Context(), partitions, 1, nil, topic)
	testkit.OK(o.t, err)
	testkit.Eventually(o.t, "the broker has "+topic, func() bool {
		topics, _ := o.ListTopics(o.t.Context(), topic)
		return topics[topic].ID == created.ID
	})
}

func (o kafkaOperator) delete(topic string) {
	o.t.Helper()
	_, err := o.DeleteTopic(o.t.Context(), topic)
	testkit.OK(o.t, err)
}

func (o kafkaOperator) grow(topic string, partitions int) {
	o.t.Helper()
	_, err := o.UpdatePartitions(o.t.Context(), partitions, topic)
	testkit.OK(o.t, err)
	testkit.Eventually(o.t, fmt.Sprint(topic, " has ", partitions, " partitions"), func() bool {
		topics, _ := o.ListTopics(o.t.Context(), topic)
		return len(topics[topic].Partitions) == partitions
	})
}

// allow gives the user "limited" rights on the topics.
func (o kafkaOperator) allow(operations ...kadm.ACLOperation) {
	o.t.Helper()
	acls := kadm.NewACLs().Allow("User:limited").AllowHosts().Topics(o.prefix).
		ResourcePatternType(kadm.ACLPatternPrefixed).Operations(operations...)
	_, err := o.CreateACLs(o.t.Context(), acls)
	testkit.OK(o.t, err)
	testkit.Eventually(o.t, "the broker has the ACLs", func() bool {
		found, err := o.DescribeACLs(o.t.Context(), acls)
		return err == nil && len(found) > 0 && len(found[len(found)-1].Described) > 0
	})
}

// tryLimitedKafka opens the queue as the user "limited".
func (s *scorer) tryLimitedKafka(log *engineLog) (err error) {
	secure := strings.Split(enginetest.Running(s.t, "kafka", "SHORTLIST_TEST_SECURE_KAFKA"), ",")
	access := kafkaqueue.Access{
		Brokers: secure[:1], CAFile: secure[1], SASL: "plain", User: "limited", Password: secure[2],
	}
	s.queue, err = kafkaqueue.Open(s.t.Context(), kafkaqueue.Config{
		Access: access, Deployment: s.deployment, Store: s.store, Log: log.logger(s.t),
	})
	if err == nil {
		s.t.Cleanup(func() { testkit.OK(s.t, s.queue.Close()) })
	}
	return err
}

// limitedScorer returns a node that may use the operator's topics, but not create them.
func limitedScorer(t *testing.T, partitions int32) (*scorer, kafkaOperator) {
	s := newScorer(t, enginetest.Postgres(t))
	operator := newKafkaOperator(s)
	operator.allow(kadm.OpDescribe, kadm.OpRead, kadm.OpWrite)
	operator.create(operator.scores, partitions)
	operator.create(operator.clicks, 1)
	testkit.OK(t, s.tryLimitedKafka(&engineLog{}))
	return s.another(), operator
}

// createOnPartition makes a board, and returns a node that knows it on that partition.
func (s *scorer) createOnPartition(d board.Draft, partition int) *scorer {
	s.create(d)
	s.place.Exec(s.t, fmt.Sprintf("UPDATE boards SET lane = %d WHERE name = '%s'", partition, d.Name))
	return s.another()
}

// sendUntilAccepted repeats a post to the board "b" under its key, as a client does after 503.
func (s *scorer) sendUntilAccepted(key string, events ...board.Op) {
	s.t.Helper()
	testkit.Eventually(s.t, "the post is accepted", func() bool { return s.send("b", key, events...) == nil })
}

// startWorker consumes until stop is called, or the test ends.
func (s *scorer) startWorker() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	to := kafkaqueue.Receivers{
		Scores: s.another().Receive, Clicks: ledger.Stream{Store: s.store, Name: "clicks", Now: s.clock.Now}.Receive,
	}
	var worker sync.WaitGroup
	worker.Go(func() { s.queue.Consume(ctx, to) })
	s.t.Cleanup(worker.Wait)
	return func() {
		cancel()
		worker.Wait()
	}
}

func TestDeletedTopicsAreCreatedAgainAndUsed(t *testing.T) {
	t.Parallel()
	s := newScorer(t, enginetest.Postgres(t))
	operator := newKafkaOperator(s)
	operator.create(operator.scores, 10)
	s = s.onKafka().another().createOnPartition(board.Draft{Name: "b"}, 9)
	s.startWorker()
	sendAndCount := func(from, to int) {
		for n := from; n < to; n++ {
			s.sendUntilAccepted(fmt.Sprint(n), scoreEvent("amy", 1))
			testkit.Eventually(t, "the clicks are accepted", func() bool {
				return s.queue.SendClicks(t.Context(), ledger.Record{ID: fmt.Sprint(n), Data: []byte{1}}) == nil
			})
		}
		s.shows("b", "", fmt.Sprint("1: amy=", to))
		testkit.Eventually(t, "the clicks arrive", func() bool {
			return s.place.Count(t, "ledger_batches WHERE stream = 'clicks'") == to
		})
	}
	sendAndCount(0, 5)

	old, err := operator.ListTopics(t.Context(), operator.scores, operator.clicks)
	testkit.OK(t, err)
	operator.delete(operator.scores)
	operator.delete(operator.clicks)
	testkit.Eventually(t, "the node creates them again", func() bool {
		found, _ := operator.ListTopics(t.Context(), operator.scores, operator.clicks)
		return found.Has(operator.scores) && found[operator.scores].ID != old[operator.scores].ID &&
			found.Has(operator.clicks) && found[operator.clicks].ID != old[operator.clicks].ID
	})
	sendAndCount(3, 20) // two of them again, and past the old topic's offset
	testkit.Same(t, "the partitions, and the records lost",
		[]any{s.queue.Partitions(), s.queue.Stats().Lost}, []any{10, uint64(0)})
}

func TestABoardWhosePartitionIsGoneTakesScoresInOrder(t *testing.T) {
	t.Parallel()
	s, operator := limitedScorer(t, 10)
	s = s.createOnPartition(board.Draft{Name: "b", Scoring: board.Scoring{Operator: board.Set}}, 9)
	stop := s.startWorker()
	s.sendUntilAccepted("1", scoreEvent("amy", 1))
	s.shows("b", "", "1: amy=1")
	operator.delete(operator.scores)
	operator.create(operator.scores, 2)
	s.sendUntilAccepted("2", scoreEvent("amy", 2))
	s.shows("b", "", "1: amy=2")

	testkit.Same(t, "boards that have moved", s.place.Count(t, "boards WHERE lane = 1"), 1)

	// Its old partition comes back while events wait in the new one.
	stop()
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 3), scoreEvent("zed", 1)))
	operator.grow(operator.scores, 10)
	testkit.Eventually(t, "the node notices", func() bool { return s.queue.Partitions() == 10 })
	wantFault(t, "a removal", errorOf(s.Remove(t.Context(), member, "b", "", "zed")), fault.Unavailable)
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 4)))
	s.startWorker()
	s.post("b", scoreEvent("zed", 2))
	s.shows("b", "", "2: amy=4 zed=2")
}

func TestDrainingWaitsForATopicThatWasJustCreatedAgain(t *testing.T) {
	t.Parallel()
	s, operator := limitedScorer(t, 8)
	s = s.createOnPartition(board.Draft{Name: "b"}, 0)
	stop := s.startWorker()
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 1)))
	s.shows("b", "", "1: amy=1")
	stop()
	operator.delete(operator.scores)
	operator.create(operator.scores, 8)
	// Another node has noticed already.
	testkit.OK(t, operator.client.ProduceSync(t.Context(), &kgo.Record{Topic: operator.scores}).FirstErr())
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	wantFault(t, "draining with no worker", s.queue.Drain(ctx, 0), fault.Unavailable)
}

func TestKafkasRefusalIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	s, log := newScorer(t, enginetest.Postgres(t)), &engineLog{}
	operator := newKafkaOperator(s)
	testkit.Contains(t, fmt.Sprint(s.tryLimitedKafka(log)), "--kafka", operator.scores, "Describe, Read and Write")

	operator.allow(kadm.OpDescribe, kadm.OpRead, kadm.OpWrite)
	testkit.OK(t, s.tryLimitedKafka(log))
	cause := []string{"refuses to create the topic " + operator.scores, "TOPIC_AUTHORIZATION_FAILED"}
	log.await(t, cause[0])
	testkit.Contains(t, fmt.Sprint(s.queue.Ping(t.Context())), cause...)
	if strings.Contains(log.String(), "check its address") {
		t.Error("the log blames the address")
	}
	if err := s.queue.Send(t.Context(), 0, nil); !errors.Is(err, kerr.TopicAuthorizationFailed) {
		t.Errorf("a score is refused for another cause: %v", err)
	}

	// Scores need only their own topic.
	operator.create(operator.scores, 8)
	s = s.another()
	s.create(board.Draft{Name: "b"})
	s.startWorker()
	s.sendUntilAccepted("1", scoreEvent("amy", 1))
	s.shows("b", "", "1: amy=1")
	log.await(t, "refuses to create the topic "+operator.clicks)
	operator.create(operator.clicks, 8)
	testkit.Eventually(t, "Kafka is usable", func() bool { return s.queue.Ping(t.Context()) == nil })
}

func TestRecordsThatHaveExpiredHoldUpNoRemoval(t *testing.T) {
	t.Parallel()
	s, operator := limitedScorer(t, 8)
	s = s.createOnPartition(board.Draft{Name: "b"}, 2)
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 1)))
	var expired kadm.Offsets
	expired.AddOffset(operator.scores, 2, 1, -1)
	_, err := operator.DeleteRecords(t.Context(), expired) // as retention does
	testkit.OK(t, err)

	s.startWorker()
	testkit.Eventually(t, "the loss is counted", func() bool { return s.queue.Stats().Lost > 0 })
	testkit.OK(t, errorOf(s.Remove(t.Context(), member, "b", "", "amy")))
	testkit.OK(t, s.send("b", "", scoreEvent("amy", 2)))
	s.shows("b", "", "1: amy=2")
	testkit.Same(t, "records lost", s.queue.Stats().Lost, 1)
}

// By its own timestamp a record would be refused if that is ahead, and expire early if it is behind.
func TestKafkaDatesRecordsByItsOwnClock(t *testing.T) {
	t.Parallel()
	operator := newKafkaOperator(newScorer(t, enginetest.Postgres(t)).onKafka())
	ahead := &kgo.Record{Topic: operator.scores, Timestamp: time.Now().Add(48 * time.Hour)}
	testkit.OK(t, operator.client.ProduceSync(t.Context(), ahead).FirstErr())
}
