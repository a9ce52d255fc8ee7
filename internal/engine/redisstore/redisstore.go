// Package redisstore keeps on Redis or Valkey, one server or a cluster, what can always be
// made again: cached links, counts for limits, and rank indexes.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"shortlist/internal/pace"
)

const (
	dialTimeout = time.Second
	// silence is how long a connection may leave a command unanswered before it is dropped.
	silence = 3 * time.Second
	// topologyEvery is how often a cluster is asked who has which slots.
	topologyEvery = time.Second
)

var errUnreached = errors.New("it has not been reached yet")

// Config says which server to use.
type Config struct {
	Flag, URL string
	// Deployment keeps the keys of several stores apart.
	Deployment string
	Log        *slog.Logger
}

// connection is a client that may have yet to reach its server.
type connection struct {
	Config

	reached atomic.Pointer[rueidis.Client]
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// refusal is a reason not to use a server, which waiting will not mend.
type refusal struct{ error }

// connect refuses a server that answers, but is of no use. One that is away must not keep a
// node from starting, and is tried again until it comes.
func connect(ctx context.Context, config Config, check func(context.Context, rueidis.Client) error) (*connection, error) {
	option, err := rueidis.ParseURL(config.URL)
	if _, unreadable := errors.AsType[*url.Error](err); unreadable || !strings.Contains(config.URL, "://") { // whose message would have the password
		err = errors.New("it must be a URL such as redis://host:6379, or rediss:// for TLS")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Flag, err)
	}
	option.DisableCache, option.DisableRetry, option.AlwaysPipelining, option.PipelineMultiplex = true, true, true, -1
	option.Dialer.Timeout, option.ConnWriteTimeout, option.ClusterOption.ShardsRefreshInterval = dialTimeout, silence, topologyEvery
	option.ReadBufferEachConn, option.WriteBufferEachConn = 64<<10, 64<<10

	c := &connection{Config: config}
	c.life, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	err = c.dial(option, check)
	if _, refused := errors.AsType[refusal](err); refused {
		return nil, fmt.Errorf("%s: %w", config.Flag, err)
	}
	if err != nil {
		c.running.Go(func() {
			for logged := ""; err != nil; err = c.dial(option, check) {
				if err.Error() != logged {
					logged = err.Error()
					c.Log.Warn(config.Flag+" cannot be used yet, and is being tried again", "error", err)
				}
				if !pace.Wait(c.life, dialTimeout) {
					return
				}
			}
		})
	}
	return c, nil
}

func (c *connection) dial(option rueidis.ClientOption, check func(context.Context, rueidis.Client) error) error {
	client, err := rueidis.NewClient(option)
	if err == nil {
		ctx, cancel := context.WithTimeout(c.life, silence)
		defer cancel()
		if err = check(ctx, client); err != nil {
			client.Close()
		}
	}
	_, network := errors.AsType[net.Error](err)
	switch {
	case err == nil:
		c.reached.Store(&client)
	case !network && (strings.Contains(err.Error(), "WRONGPASS") || strings.Contains(err.Error(), "NOAUTH")):
		return refusal{fmt.Errorf("the server does not take the URL's user and password: %w", err)}
	}
	return err
}

func (c *connection) client() (rueidis.Client, error) {
	if client := c.reached.Load(); client != nil {
		return *client, nil
	}
	return nil, errUnreached
}

func (c *connection) key(parts ...any) string {
	return "shortlist:" + c.Deployment + ":" + fmt.Sprint(parts...)
}

// Ping reports whether the server answers.
func (c *connection) Ping(ctx context.Context) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	return client.Do(ctx, client.B().Ping().Build()).Error()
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

// evictionPolicies returns the maxmemory-policy of each node that answers. It asks INFO,
// since hosted servers have no CONFIG.
func evictionPolicies(ctx context.Context, client rueidis.Client) (policies map[string]string, err error) {
	policies = map[string]string{}
	for address, node := range client.Nodes() {
		var info string
		if info, err = node.Do(ctx, node.B().Info().Section("memory").Build()).ToString(); err == nil {
			_, rest, _ := strings.Cut(info, "maxmemory_policy:")
			policies[address], _, _ = strings.Cut(rest, "\r")
		}
	}
	if len(policies) > 0 {
		err = nil
	}
	return policies, err
}
