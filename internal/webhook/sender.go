package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	// Timeout bounds one attempt, from resolving the name to reading the answer.
	Timeout = 15 * time.Second
	// maxResponseBytes is how much of an answer's body is read, and kept in the log.
	maxResponseBytes = 1 << 10
	maxHeaderBytes   = 64 << 10
	maxErrorLength   = 300
	// defaultRetryAfter is the pause after a 429 that does not name one.
	defaultRetryAfter = 2 * time.Second

	secretPrefix = "whsec_"
)

// sender makes the requests of the Standard Webhooks specification.
type sender struct {
	guard  guard
	client *http.Client
}

func newSender(networks []netip.Prefix, timeout time.Duration) *sender {
	g := guard{networks}
	return &sender{g, &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// It has no Proxy, since the guard would then see only the proxy's address.
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Control: g.control, Timeout: timeout}).DialContext,
			TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: maxHeaderBytes, DisableCompression: true,
			MaxIdleConns: 100, IdleConnTimeout: 30 * time.Second,
		},
	}}
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

func sign(secret, messageID, timestamp string, body []byte) string {
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix)) // newSecret has made it
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", messageID, timestamp, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// post makes one attempt. It leaves At to its caller.
func (s *sender) post(ctx context.Context, to, secret, messageID string, body []byte) (a Attempt) {
	began := time.Now()
	defer func() { a.Duration = time.Since(began).Round(time.Millisecond) }()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return Attempt{Error: s.describe(err)}
	}
	timestamp := strconv.FormatInt(began.Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Shortlist-Webhooks"},
		"Webhook-Id": {messageID}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {sign(secret, messageID, timestamp, body)},
		// This is not sent. It lets net/http repeat the request if the receiver has just closed an idle connection.
		"Idempotency-Key": nil,
	}
	response, err := s.client.Do(request)
	if err != nil {
		return Attempt{Error: s.describe(err)}
	}
	defer response.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes)) // the status alone decides
	a = Attempt{Status: response.StatusCode, Response: storable(string(start))}
	if a.Status/100 == 2 {
		return a
	}
	a.Error, a.retryAfter = fmt.Sprintf("the receiver answered %d", a.Status), retryAfter(response)
	if a.Status/100 == 3 {
		a.Error += ", and redirects are not followed"
	}
	return a
}

// retryAfter returns how long a receiver that is overloaded has asked to be left alone, up to MaxBackoff.
func retryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, MaxBackoff)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), MaxBackoff)
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return defaultRetryAfter
	}
	return 0
}

// describe says why a request has had no answer. It leaves out the URL, and the addresses of this server and its
// resolver.
func (s *sender) describe(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host's name could not be resolved"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Sprintf("the receiver did not answer within %v", s.client.Timeout)
	}
	if errors.Is(err, errNotPublic) {
		return errNotPublic.Error()
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	for { // the error of a socket may be wrapped in that of TLS
		failure, ok := errors.AsType[*net.OpError](err)
		if !ok {
			return storable(fmt.Sprintf("the request failed: %.*s", maxErrorLength, err))
		}
		err = failure.Err
	}
}

// storable makes what a receiver has sent fit for a column of text.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}
