package smtp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// security is how a connection is encrypted.
type security int

const (
	startTLS          security = iota // a server that does not offer it gets no mail
	startTLSIfOffered                 // only on this machine
	implicitTLS
	noTLS
)

// Server is a mail server, with the way to reach it.
type Server struct {
	host           string
	port           int
	user, password string
	local          bool // the host is this machine
	security       security
	tls            *tls.Config
}

// None of these errors quotes the URL, since any part of one that is misspelled may be its password.
var (
	errURL = errors.New("takes smtp://user:password@host:port or smtps://user:password@host:port; " +
		"in the user and the password, write / as %2F, ? as %3F, # as %23 and % as %25")
	errOption      = errors.New("has an unknown option; it takes ?tls=required, ?tls=off and ?ca=FILE")
	errCredentials = errors.New("needs both a user and a password, or neither")
	errOffConflict = errors.New("cannot have tls=off together with smtps:// or ca")
	errInClear     = errors.New("cannot have tls=off with a password, unless the mail server is on this machine")
)

// ParseURL reads a server's address. The error's text continues the name of the setting.
func ParseURL(address string) (*Server, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.Fragment != "" {
		return nil, errURL
	}
	defaultPort := map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme]
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if err != nil || port == 0 || defaultPort == "" {
		return nil, errURL
	}
	s := &Server{host: u.Hostname(), port: int(port), user: u.User.Username()}
	if s.password, _ = u.User.Password(); (s.user == "") != (s.password == "") {
		return nil, errCredentials
	}
	ip, _ := netip.ParseAddr(s.host)
	s.local = ip.IsLoopback() || strings.EqualFold(s.host, "localhost")
	return s, s.chooseSecurity(u)
}

func (s *Server) chooseSecurity(u *url.URL) error {
	options, err := url.ParseQuery(u.RawQuery)
	mode, authorities := options.Get("tls"), options.Get("ca")
	options.Del("tls")
	options.Del("ca")
	s.tls = &tls.Config{ServerName: s.host, MinVersion: tls.VersionTLS12}
	switch {
	case err != nil, len(options) > 0, mode != "" && mode != "required" && mode != "off":
		return errOption
	case mode == "off" && (u.Scheme == "smtps" || authorities != ""):
		return errOffConflict
	case mode == "off" && s.password != "" && !s.local:
		return errInClear
	case mode == "off":
		s.security = noTLS
	case u.Scheme == "smtps":
		s.security = implicitTLS
	case s.local && mode == "" && authorities == "":
		// Nothing leaves the machine, and a local server's certificate is usually signed by itself.
		s.security, s.tls.InsecureSkipVerify = startTLSIfOffered, true
	}
	if authorities == "" {
		return nil
	}
	certificates, err := os.ReadFile(authorities) //nolint:gosec // The operator names the file.
	if err != nil {
		return fmt.Errorf("has a ca that cannot be read: %w", errors.Unwrap(err))
	}
	if s.tls.RootCAs = x509.NewCertPool(); !s.tls.RootCAs.AppendCertsFromPEM(certificates) {
		return errors.New("has a ca that holds no certificate in the PEM format")
	}
	return nil
}
