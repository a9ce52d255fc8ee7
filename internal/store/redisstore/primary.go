package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/rueidis"

	"shortlist/internal/lib/pace"
)

// supervisor keeps a connection's client connected to a primary. Only one goroutine at a time uses it.
type supervisor struct {
	*connection

	option rueidis.ClientOption
	// check returns an error if a server that has just been reached is not suitable.
	check     func(context.Context, rueidis.Client) error
	sentinels *sentinels // or nil
	address   string     // of the client's server, if a Sentinel has named it
}

// watch calls ensurePrimary regularly until the connection is closed. It is given the error of the first call. It ends
// early for a cluster, whose client follows the primaries by itself.
func (s *supervisor) watch(err error) {
	defer s.close()
	warn := pace.OutageLog(s.ctx, s.Log, s.Flag+" cannot be used, and is being tried again")
	for ; s.ctx.Err() == nil; err = s.ensurePrimary() {
		warn(err)
		if client, err := s.client(); err == nil && client.Mode() == rueidis.ClientModeCluster {
			return
		}
		if !pace.Wait(s.ctx, topologyInterval) {
			return
		}
	}
}

func (s *supervisor) close() {
	if s.sentinels != nil {
		s.sentinels.close()
	}
}

// ensurePrimary switches from a server that is no longer the primary to one that is, as soon as it finds one. A demoted
// server keeps its connections open, so nothing else would make DNS be asked again, or a proxy choose again.
func (s *supervisor) ensurePrimary() error {
	if s.sentinels == nil {
		if s.Ping(s.ctx) == nil {
			return nil
		}
		return s.switchTo(s.option.InitAddress)
	}
	address, err := s.sentinels.primary(s.ctx)
	if (err != nil || address == s.address) && s.Ping(s.ctx) == nil { // a working primary needs no Sentinel
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.switchTo([]string{address}); err != nil {
		s.sentinels.next() // This one may be cut off from the others.
		return err
	}
	s.address = address
	return nil
}

// switchTo connects to the cluster at some addresses, or else to the first of them that is a primary.
func (s *supervisor) switchTo(addresses []string) error {
	if len(addresses) > 1 && s.tryConnect(addresses...) == nil { // the driver takes several only for a cluster
		return nil
	}
	errs := make([]error, len(addresses))
	for i, address := range addresses {
		if errs[i] = s.tryConnect(address); errs[i] == nil {
			return nil
		}
	}
	return errors.Join(errs...)
}

// tryConnect connects a new client, and makes it the connection's if its server is suitable.
func (s *supervisor) tryConnect(addresses ...string) error {
	option, server := s.option, strings.Join(addresses, ", ")
	option.InitAddress, option.Sentinel = addresses, rueidis.SentinelOption{}
	client, err := rueidis.NewClient(option)
	if err != nil {
		return fmt.Errorf("%s: %w", server, classify(err, urlUser))
	}
	if err := s.inspect(client); err != nil {
		client.Close()
		return fmt.Errorf("%s: %w", server, err)
	}
	if old := s.active.Swap(&client); old != nil {
		s.Log.Info(s.Flag+" has connected again", "server", server)
		(*old).Close()
	}
	return nil
}

func (s *supervisor) inspect(client rueidis.Client) error {
	ctx, cancel := context.WithTimeout(s.ctx, replyTimeout)
	defer cancel()
	if err := refuseHiddenCluster(ctx, client); err != nil {
		return err
	}
	if err := s.probe(ctx, client); err != nil {
		return classify(err, urlUser)
	}
	return s.check(ctx, client)
}
