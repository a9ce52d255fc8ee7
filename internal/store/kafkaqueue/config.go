package kafkaqueue

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"shortlist/internal/store/tlsfiles"
)

// Access says how to reach the brokers.
type Access struct {
	Brokers []string
	TLS     bool
	// PEM files: the authorities to trust in place of the system's, and this node's certificate
	// with its private key. Either implies TLS.
	CAFile, CertFile string
	// SASL is plain, scram-sha-256 or scram-sha-512, or empty for none.
	SASL, User, Password string
}

func (a *Access) options() ([]kgo.Opt, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(a.Brokers...), kgo.ClientID("shortlist"), kgo.DisableClientMetrics(), kgo.DialTimeout(callTimeout),
	}
	if a.TLS || a.CAFile != "" || a.CertFile != "" {
		config, err := tlsfiles.Load(a.CAFile, a.CertFile)
		if err != nil {
			return nil, fmt.Errorf("--kafka-%w", err) // which makes it --kafka-ca or --kafka-cert
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if a.SASL == "" && a.User+a.Password == "" {
		return options, nil
	}
	mechanism, known := map[string]sasl.Mechanism{
		"plain":         plain.Auth{User: a.User, Pass: a.Password}.AsMechanism(),
		"scram-sha-256": scram.Auth{User: a.User, Pass: a.Password}.AsSha256Mechanism(),
		"scram-sha-512": scram.Auth{User: a.User, Pass: a.Password}.AsSha512Mechanism(),
	}[a.SASL]
	if !known || a.User == "" || a.Password == "" {
		return nil, errors.New("--kafka-sasl is plain, scram-sha-256 or scram-sha-512, " +
			"and goes with --kafka-user and --kafka-password")
	}
	return append(options, kgo.SASL(mechanism)), nil
}
