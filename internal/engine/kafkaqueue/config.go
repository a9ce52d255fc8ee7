package kafkaqueue

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Access says how to reach the brokers.
type Access struct {
	Brokers []string
	TLS     bool
	// PEM files: the authorities to trust in place of the system's, and this node's certificate
	// with its key. Either implies TLS.
	CAFile, CertFile string
	// SASL is plain, scram-sha-256 or scram-sha-512, or empty for none.
	SASL, User, Password string
}

func (a *Access) options() ([]kgo.Opt, error) {
	options := []kgo.Opt{kgo.SeedBrokers(a.Brokers...), kgo.ClientID("shortlist"), kgo.DisableClientMetrics(), kgo.DialTimeout(patience)}
	if a.TLS || a.CAFile != "" || a.CertFile != "" {
		config, err := a.tls()
		if err != nil {
			return nil, err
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
		return nil, errors.New("--kafka-sasl is plain, scram-sha-256 or scram-sha-512, and goes with --kafka-user and --kafka-password")
	}
	return append(options, kgo.SASL(mechanism)), nil
}

func (a *Access) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if a.CAFile != "" {
		pem, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--kafka-ca: %s has no certificate in PEM", a.CAFile)
		}
	}
	if a.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(a.CertFile, a.CertFile)
		if err != nil {
			return nil, fmt.Errorf("--kafka-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
