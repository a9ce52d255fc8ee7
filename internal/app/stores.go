package app

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"

	"shortlist/internal/click"
	"shortlist/internal/link"
	"shortlist/internal/server/health"
	"shortlist/internal/store/cassandrastore"
	"shortlist/internal/store/kafkaqueue"
	"shortlist/internal/store/redisstore"
	"shortlist/internal/store/sqlstore"
)

// stores are the stores and the queue that the flags name. All but store and linkStore may be nil.
type stores struct {
	store     *sqlstore.Store
	linkStore linkStore // cassandra if there is one, and otherwise store
	cassandra *cassandrastore.Store
	cache     *redisstore.Cache
	ranks     *redisstore.Ranks
	queue     *kafkaqueue.Queue

	importBatchSize int           // as many rows as suit one commit of the link store
	searcher        link.Searcher // nil on Cassandra

	closers []io.Closer // in the order of opening
	probes  []health.Probe
}

// linkStore keeps links and their roll-ups.
type linkStore interface {
	link.Store
	link.CleanupStore
	link.ExpiryLister
	click.AggregateStore
	click.CodeStore
}

// connection is an open store or queue.
type connection interface {
	io.Closer
	Ping(context.Context) error
}

// add registers a connection, to be closed with the server and checked by /-/readyz. That page shows its name and,
// while it is down, the consequence.
func (s *stores) add(name string, opened connection, consequence string) {
	s.closers = append(s.closers, opened)
	s.probes = append(s.probes, health.Probe{Name: name, Ping: opened.Ping, DownDetail: consequence})
}

func (a *App) openStores(ctx context.Context) error {
	if err := a.openStore(ctx); err != nil {
		return err
	}
	a.add("store", a.store, "the store is not available; only cached links work")
	a.probes[0].ReadOnly = a.store.ReadOnly // no other connection can be read-only
	for _, open := range []func(context.Context) error{a.openLinks, a.openRedis, a.openKafka} {
		if err := open(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) openLinks(ctx context.Context) (err error) {
	if a.linkStore, a.importBatchSize = a.store, sqlstore.ImportBatchSize; a.config.Cassandra == "" {
		a.searcher = a.store
		token, err := a.store.LinksMovedTo(ctx)
		if token != 0 {
			return errors.New("the database's links are on Cassandra; name their keyspace with --cassandra")
		}
		return err
	}
	if a.cassandra, err = cassandrastore.Open(ctx, a.config.Cassandra, a.store, a.log); err != nil {
		return err
	}
	a.linkStore, a.importBatchSize = a.cassandra, cassandrastore.ImportBatchSize
	a.add("cassandra", a.cassandra, "--cassandra is not available; only cached links work")
	return nil
}

// openRedis uses a prefix in Redis that a migrated copy of the store does not inherit, since its data will differ.
func (a *App) openRedis(ctx context.Context) (err error) {
	c := &a.config
	if c.Redis == "" && c.RankRedis == "" {
		return nil
	}
	id, idErr := a.store.OwnSecret(ctx, "redis")
	limitsSecret, limitsErr := a.store.Secret(ctx, "limits")
	if err := cmp.Or(idErr, limitsErr); err != nil {
		return err
	}
	config := redisstore.Config{Deployment: hex.EncodeToString(id[:4]), Log: a.log}
	if config.Flag, config.URL = "--redis", c.Redis; config.URL != "" {
		if a.cache, err = redisstore.OpenCache(ctx, config, limitsSecret); err != nil {
			return err
		}
		a.add("redis", a.cache, "--redis is not available; links are read from the store")
	}
	if config.Flag, config.URL = "--rank-redis", c.RankRedis; config.URL != "" {
		if a.ranks, err = redisstore.OpenRanks(ctx, config, int(c.RankShards)); err != nil {
			return err
		}
		a.add("rank_redis", a.ranks, "--rank-redis is not available; boards cannot be read")
	}
	return nil
}

// openKafka uses topics that a migrated copy of the store does inherit, so that the records in them are not lost.
func (a *App) openKafka(ctx context.Context) error {
	c := &a.config
	if len(c.Kafka) == 0 {
		return nil
	}
	id, err := a.store.Secret(ctx, "topics")
	if err != nil {
		return err
	}
	access := kafkaqueue.Access{
		Brokers: c.Kafka, TLS: c.KafkaTLS, CAFile: c.KafkaCA, CertFile: c.KafkaCert,
		SASL: c.KafkaSASL, User: c.KafkaUser, Password: c.KafkaPassword,
	}
	config := kafkaqueue.Config{Access: access, Deployment: hex.EncodeToString(id[:4]), Store: a.store, Log: a.log}
	if a.queue, err = kafkaqueue.Open(ctx, config); err != nil {
		return err
	}
	a.add("kafka", a.queue, "--kafka is not available; scores are refused")
	return nil
}

func (a *App) openStore(ctx context.Context) (err error) {
	if a.config.Database == "" {
		if a.DataDir, err = filepath.Abs(a.config.Data); err == nil {
			a.store, err = sqlstore.OpenSQLite(ctx, a.DataDir)
		}
		return err
	}
	if a.store, err = sqlstore.OpenPostgres(ctx, a.config.Database); err != nil {
		return err
	}
	if risky, _ := a.store.MayLoseWrites(ctx); risky { // after an error there is just no warning
		a.log.Warn("--database has several hosts, but no commit waits for a standby; " +
			"a failover would lose changes and issue codes twice. Set synchronous_standby_names")
	}
	return nil
}
