// Package smtp hands plain-text mails to a mail server.
package smtp

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"strconv"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

const (
	// Timeout bounds the whole exchange for one mail.
	Timeout = 30 * time.Second
	// maxErrorLength bounds what is kept of a server's reply, in characters.
	maxErrorLength = 500
	// authenticationRequired is a reply about the connection, though it comes in answer to a mail.
	authenticationRequired = 530
)

// Message is a mail to one address.
type Message struct {
	From    *mail.Address
	To      string
	Subject string
	Body    string
	// Unsubscribe is the URL of a page on which to stop such mails, or empty.
	Unsubscribe string
	// Secret is a part of the body that no error may quote, or empty.
	Secret string
}

// Error says why a mail was not sent. It never has the password.
type Error struct {
	Reason string
	// Permanent means that the server has refused this very mail for good. A wrong password or certificate is not
	// permanent, since the mail can go once the operator has mended that.
	Permanent bool
}

func (e *Error) Error() string { return e.Reason }

// String returns HOST:PORT.
func (s *Server) String() string { return net.JoinHostPort(s.host, strconv.Itoa(s.port)) }

// Send returns nil once the server has accepted the mail, and otherwise an *Error.
func (s *Server) Send(ctx context.Context, m Message) error {
	msg, err := m.build()
	if err != nil {
		return &Error{Reason: err.Error(), Permanent: true}
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	client, err := gomail.NewClient(s.host, s.options(ctx, m.domain())...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, msg)
	}
	switch {
	case err == nil, msg.IsDelivered(): // an error in saying goodbye must not send the mail again
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &Error{Reason: "it did not answer in time; if its port speaks TLS from the start, use smtps://"}
	}
	refusal, _ := errors.AsType[*gomail.SendError](err)
	return &Error{
		Reason:    fmt.Sprintf("%.*s", maxErrorLength, OneLine(s.withoutSecrets(err.Error(), m.Secret))),
		Permanent: refusal.ErrorCode() >= 500 && refusal.ErrorCode() != authenticationRequired,
	}
}

// withoutSecrets is for a server's reply, which may repeat what it was sent.
func (s *Server) withoutSecrets(text, secret string) string {
	encode := base64.StdEncoding.EncodeToString
	plain := encode([]byte("\x00" + s.user + "\x00" + s.password))
	for _, hidden := range []string{secret, plain, encode([]byte(s.password)), s.password} {
		if hidden != "" {
			text = strings.ReplaceAll(text, hidden, "…")
		}
	}
	return text
}

func (s *Server) options(ctx context.Context, ownName string) []gomail.Option {
	policy := map[security]gomail.TLSPolicy{
		startTLS: gomail.TLSMandatory, startTLSIfOffered: gomail.TLSOpportunistic,
		implicitTLS: gomail.NoTLS, noTLS: gomail.NoTLS, // these say only that there is no STARTTLS
	}
	options := []gomail.Option{
		gomail.WithPort(s.port), gomail.WithHELO(ownName), gomail.WithTimeout(2 * Timeout), // ctx ends first
		gomail.WithTLSConfig(s.tls), gomail.WithTLSPolicy(policy[s.security]), gomail.WithoutNoop(), gomail.WithoutRset(),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return s.dial(ctx) }),
	}
	if s.password == "" {
		return options
	}
	mechanisms := []gomail.SMTPAuthType{gomail.SMTPAuthPlain, gomail.SMTPAuthLogin}
	if s.local {
		mechanisms = []gomail.SMTPAuthType{gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc}
	}
	return append(options,
		gomail.WithUsername(s.user), gomail.WithPassword(s.password), gomail.WithOpportunisticSMTPAuth(mechanisms...))
}

// dial returns a connection that closes when ctx ends. The library heeds a context only while it connects, and leaves
// the connection open if it then fails to sign in.
func (s *Server) dial(ctx context.Context) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.String())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if peer, _ := conn.RemoteAddr().(*net.TCPAddr); s.local && !peer.IP.IsLoopback() {
		return nil, fmt.Errorf("%s leads to another machine", s.host)
	}
	if s.security == implicitTLS {
		return tls.Client(conn, s.tls), nil
	}
	return conn, nil
}

func (m *Message) domain() string { return m.From.Address[strings.LastIndex(m.From.Address, "@")+1:] }

func (m *Message) build() (*gomail.Msg, error) {
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	msg.FromMailAddress(m.From)
	msg.SetMessageIDWithValue(rand.Text() + "@" + m.domain())
	// A reader would decode what looks like an encoded word. An invisible character breaks that up.
	msg.Subject(strings.ReplaceAll(OneLine(m.Subject), "=?", "=\u2060?"))
	msg.SetGenHeader("Auto-Submitted", "auto-generated") // asks for no out-of-office reply
	if m.Unsubscribe != "" {
		msg.SetGenHeader(gomail.HeaderListUnsubscribe, "<"+m.Unsubscribe+">")
	}
	msg.SetBodyString(gomail.TypeTextPlain, m.Body)
	return msg, msg.To(m.To)
}

// OneLine returns text without anything that starts a line, or turns the direction of what follows.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
}
