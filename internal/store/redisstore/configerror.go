package redisstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/redis/rueidis"
)

// configError is a mistake in the URL or in the server's settings, which retrying will not fix.
type configError struct{ error }

// refuseHiddenCluster fails for a cluster's server that the driver has taken for a single server, since the user
// may not ask for the slots. On Redis 6, -@dangerous forbids that.
func refuseHiddenCluster(ctx context.Context, client rueidis.Client) error {
	if client.Mode() == rueidis.ClientModeCluster {
		return nil
	}
	hello, _ := client.Do(ctx, client.B().Arbitrary("HELLO").Build()).AsMap() // which older servers lack
	if mode := hello["mode"]; stringOf(&mode) == "cluster" {
		return configError{errors.New("it is in a cluster, whose slots the user may not ask for; " +
			"add +cluster|slots, and from version 7 +cluster|shards")}
	}
	return nil
}

const urlUser = "the URL's user and password"

// classify turns an error that comes from the URL or from the server's settings into a configError that says what to
// do. credentials names those that were used.
func classify(err error, credentials string) error {
	if err == nil {
		return nil
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch message := err.Error(); {
	case untrusted:
		return configError{fmt.Errorf("%w; name your own authority with ?ca=FILE", err)}
	case network != nil && network.Op == "remote error" && strings.Contains(message, "certificate"):
		return configError{fmt.Errorf("the server wants a client certificate that it trusts; "+
			"name one with ?cert=FILE: %w", err)}
	case network != nil:
		return err
	case strings.Contains(message, "WRONGPASS"), strings.Contains(message, "NOAUTH"):
		return configError{fmt.Errorf("the server does not take %s: %w", credentials, err)}
	case strings.HasPrefix(message, "NOPERM"):
		return configError{fmt.Errorf("the user's ACL is too narrow: %w", err)}
	case isUnknownCommand(err):
		return configError{fmt.Errorf("if it is a Sentinel, name the primary with ?master_set=NAME: %w", err)}
	}
	return err
}

func isUnknownCommand(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unknown command")
}
