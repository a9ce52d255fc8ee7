package conformance

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
	"shortlist/internal/store/kafkaqueue"
	"shortlist/internal/store/memindex"
	"shortlist/internal/store/redisstore"
	"shortlist/internal/store/sqlstore"
)

// scorer is one node's board service, whose indexes a test can pause and damage.
type scorer struct {
	*board.Service

	t     *testing.T
	place enginetest.Place
	store *sqlstore.Store
	clock *testkit.Clock
	trust *clock.Clock // which reads clock

	stopFeed func() // after which the node hears of no other node's change

	quotas     *quotas
	deployment string
	ranks      *redisstore.Ranks
	queue      *kafkaqueue.Queue

	// While a test holds one of these, no index is built, or none takes events.
	building, applying sync.RWMutex
	built              sync.Map // of board.Index, as keys
}

// eachScorer runs a test with the index in memory on each store, and with it on Redis.
func eachScorer(t *testing.T, test func(*testing.T, *scorer)) {
	eachMemoryScorer(t, test)
	t.Run("redis", func(t *testing.T) { test(t, newScorer(t, enginetest.SQLite(t)).onRedis(3).another()) })
}

func eachMemoryScorer(t *testing.T, test func(*testing.T, *scorer)) {
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) { test(t, newScorer(t, place).another()) })
}

// eachIntake is eachScorer, and then the same through Kafka.
func eachIntake(t *testing.T, test func(*testing.T, *scorer)) {
	eachScorer(t, test)
	t.Run("kafka", func(t *testing.T) { test(t, queuedScorer(t)) })
}

// newScorer returns the engines, from which another makes a node.
func newScorer(t *testing.T, place enginetest.Place) *scorer {
	s := &scorer{
		t: t, place: place, store: place.Open(t), clock: testkit.NewClock(), quotas: &quotas{}, deployment: rand.Text(),
	}
	s.trust = clock.New(s.clock, clock.State{})
	return s
}

func (s *scorer) log() *slog.Logger { return slog.New(slog.NewTextHandler(s.t.Output(), nil)) }

func (s *scorer) onRedis(shards int) *scorer {
	ranks, err := redisstore.OpenRanks(s.t.Context(),
		redisstore.Config{URL: enginetest.RankRedis(s.t), Deployment: s.deployment, Log: s.log()}, shards)
	testkit.OK(s.t, err)
	s.t.Cleanup(func() { testkit.OK(s.t, ranks.Close()) })
	s.ranks = ranks
	return s
}

func (s *scorer) onKafka() *scorer {
	queue, err := kafkaqueue.Open(s.t.Context(), kafkaqueue.Config{
		Access: kafkaqueue.Access{Brokers: []string{enginetest.Kafka(s.t)}}, Deployment: s.deployment, Store: s.store,
		Log: s.log(),
	})
	testkit.OK(s.t, err)
	s.t.Cleanup(func() { testkit.OK(s.t, queue.Close()) })
	s.queue = queue
	return s
}

// queuedScorer returns a node whose posts a worker takes from Kafka.
func queuedScorer(t *testing.T) *scorer {
	s := newScorer(t, enginetest.Postgres(t)).onKafka().another()
	s.consume(s.another().Receive)
	return s
}

// consume runs a consumer until the test ends.
func (s *scorer) consume(receive func(context.Context, [][]byte, ledger.OffsetCommit) error) {
	var consumer sync.WaitGroup
	consumer.Go(func() { s.queue.Consume(s.t.Context(), kafkaqueue.Receivers{Scores: receive}) })
	s.t.Cleanup(consumer.Wait)
}

// another returns a further node on the same engines and clock.
func (s *scorer) another(tweaks ...func(*board.Config)) *scorer {
	n := &scorer{
		t: s.t, place: s.place, store: s.store, clock: s.clock, trust: s.trust, quotas: s.quotas, deployment: s.deployment,
		ranks: s.ranks, queue: s.queue,
	}
	config := board.Config{
		Store: n.store, Histories: n.store, Indexes: board.LocalIndexes(n.open), Intake: board.Direct{},
		Peers: board.SingleNode{}, Feed: event.NewFeed(n.store),
		Quotas: s.quotas.get, Now: n.clock.Now, Clock: n.trust, VerifyEvery: 24 * time.Hour, Log: s.log(),
		MaxBans: board.MaxBans,
	}
	if n.ranks != nil {
		config.Indexes = board.SharedIndexes(n.open)
	}
	if n.queue != nil {
		config.Intake = board.Queued(n.queue)
	}
	for _, tweak := range tweaks {
		tweak(&config)
	}
	n.Service = board.NewService(config)
	s.t.Cleanup(n.Close)
	testkit.OK(s.t, config.Feed.Sync(s.t.Context()))
	ctx, cancel := context.WithCancel(s.t.Context())
	var polling sync.WaitGroup
	polling.Go(func() { config.Feed.Run(ctx, s.log()) })
	n.stopFeed = func() {
		cancel()
		polling.Wait()
	}
	s.t.Cleanup(n.stopFeed)
	return n
}

func (s *scorer) restart(tweaks ...func(*board.Config)) *scorer {
	s.Close()
	return s.another(tweaks...)
}

func (s *scorer) open(ctx context.Context, spec board.IndexSpec) (board.Index, error) {
	s.building.RLock()
	defer s.building.RUnlock()
	open := memindex.Open
	if s.ranks != nil {
		open = s.ranks.Open
	}
	index, err := open(ctx, spec)
	if err != nil {
		return nil, err
	}
	s.built.Store(index, nil)
	return heldIndex{index, &s.applying}, nil
}

type heldIndex struct {
	board.Index

	applying *sync.RWMutex
}

func (h heldIndex) Apply(ctx context.Context, ops []board.Op, span ledger.Span) error {
	h.applying.RLock()
	defer h.applying.RUnlock()
	return h.Index.Apply(ctx, ops, span)
}

func (s *scorer) create(d board.Draft) {
	s.t.Helper()
	_, err := s.Create(s.t.Context(), member, d)
	testkit.OK(s.t, err)
}

func scoreEvent(who string, value int64) board.Op {
	return board.Op{Member: []byte(who), Value: value, At: board.NoTimestamp}
}

func eventAt(who string, value int64, at time.Time) board.Op {
	return board.Op{Member: []byte(who), Value: value, At: board.EventTime(at)}
}

// crowd returns an event of one point for each of n members.
func crowd(first, n int) (events []board.Op) {
	for i := range n {
		events = append(events, scoreEvent(fmt.Sprint("member-", first+i), 1))
	}
	return events
}

func errorOf(_ any, err error) error { return err }

func (s *scorer) post(name string, events ...board.Op) {
	s.t.Helper()
	_, err := s.Post(s.t.Context(), member, name, board.PostRequest{Events: events, Wait: true})
	testkit.OK(s.t, err)
}

// top returns the first few of a period as text, or the error.
func (s *scorer) top(name, period string) string {
	r, err := s.Top(s.t.Context(), member, name, period, "", 3)
	if err != nil {
		return err.Error()
	}
	text := []string{fmt.Sprint(r.Total, ":")}
	for _, e := range r.Entries {
		text = append(text, fmt.Sprint(e.Member, "=", e.Score))
	}
	if r.Final {
		text = append(text, "final")
	}
	return strings.Join(text, " ")
}

// shows waits for a top, since a load or another node's change takes a moment.
func (s *scorer) shows(name, period, want string) {
	s.t.Helper()
	var got string
	defer func() {
		if got != want {
			s.t.Logf("the top is %q", got)
		}
	}()
	testkit.Eventually(s.t, "the top is "+want, func() bool { got = s.top(name, period); return got == want })
}

// trimIdempotencyRecords does what the server's regular trimming does to them.
func (s *scorer) trimIdempotencyRecords() {
	s.t.Helper()
	_, err := idempotency.Trim(s.t.Context(), s.store, s.trust, 1000)
	testkit.OK(s.t, err)
}

// compact makes a snapshot of every period, due or not.
func (s *scorer) compact() {
	s.t.Helper()
	s.place.Exec(s.t, "UPDATE board_periods SET due_weight = 1")
	testkit.OK(s.t, s.MaintainOnce(s.t.Context()))
}
