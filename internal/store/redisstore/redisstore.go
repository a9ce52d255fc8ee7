// Package redisstore keeps data on Redis or Valkey, with one primary or a cluster. It keeps only what can be rebuilt:
// cached links, the state of rate limits, and rank indexes.
//
// A key in this package is one of Redis's. A member's place in the order is always called a rank key.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

const (
	dialTimeout = time.Second
	// replyTimeout is how long a connection may leave a command unanswered before it is dropped.
	replyTimeout = 3 * time.Second
	// topologyInterval is how often a cluster is asked which server has which slots, and a single server whether it is
	// still the primary.
	topologyInterval = time.Second
)

var errNotConnected = errors.New("it has not been reached yet")

// Config says which server to use.
type Config struct {
	Flag, URL string
	// Deployment is part of every key, so that several deployments can share a server.
	Deployment string
	Log        *slog.Logger
}

// connection holds a client, which may not have reached its server yet, and is replaced when the primary changes.
type connection struct {
	Config

	active  atomic.Pointer[rueidis.Client]
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// connect fails for a server that answers but is unsuitable. A server that is down must not keep a node from starting,
// and is tried again in the background.
func connect(
	ctx context.Context, config Config, check func(context.Context, rueidis.Client) error,
) (*connection, error) {
	option, err := parseURL(config.URL)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Flag, err)
	}
	c := &connection{Config: config}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	s := &supervisor{connection: c, option: option, check: check}
	if option.Sentinel.MasterSet != "" {
		s.sentinels = newSentinels(option)
	}
	err = s.ensurePrimary()
	if _, refused := errors.AsType[configError](err); refused {
		c.stop()
		s.close()
		return nil, fmt.Errorf("%s: %w", config.Flag, err)
	}
	c.running.Go(func() { s.watch(err) })
	return c, nil
}

func (c *connection) client() (rueidis.Client, error) {
	if client := c.active.Load(); client != nil {
		return *client, nil
	}
	return nil, errNotConnected
}

// current returns the client of a connection that is known to have reached its server. The result is for one call, and
// must not be kept.
func (c *connection) current() rueidis.Client { return *c.active.Load() }

func (c *connection) key(parts ...any) string {
	return "shortlist:" + c.Deployment + ":" + fmt.Sprint(parts...)
}

// Ping reports whether the server answers, and is a primary.
func (c *connection) Ping(ctx context.Context) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	return c.probe(ctx, client)
}

// probe detects a replica by a write that changes nothing, since an ACL with -@dangerous refuses ROLE and INFO.
func (c *connection) probe(ctx context.Context, client rueidis.Client) error {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	if client.Mode() == rueidis.ClientModeCluster {
		return client.Do(ctx, client.B().Ping().Build()).Error()
	}
	err := client.Do(ctx, client.B().Set().Key(c.key("absent")).Value("").Xx().Build()).Error()
	if err == nil || rueidis.IsRedisNil(err) {
		return nil
	}
	switch code, _, _ := strings.Cut(err.Error(), " "); code {
	case "READONLY":
		return fmt.Errorf("it is a replica: %w", err)
	case "OOM", "MISCONF", "NOREPLICAS": // A primary that takes no writes for now can still be read.
		return nil
	}
	return err
}

// Close ends the connection.
func (c *connection) Close() error {
	c.stop()
	c.running.Wait()
	if client, err := c.client(); err == nil {
		client.Close()
	}
	return nil
}

// evictionPolicies returns the maxmemory-policy of each server that reveals it. It uses INFO, since hosted servers have
// no CONFIG. An ACL may refuse that too, so the result may be empty.
func evictionPolicies(ctx context.Context, client rueidis.Client) map[string]string {
	policies := map[string]string{}
	for address, node := range client.Nodes() {
		info, _ := node.Do(ctx, node.B().Info().Section("memory").Build()).ToString()
		if _, rest, told := strings.Cut(info, "maxmemory_policy:"); told {
			policies[address], _, _ = strings.Cut(rest, "\r")
		}
	}
	return policies
}
