// Package client calls a Shortlist server's API. Its types are the API's own:
// the server reads and writes them, and its OpenAPI description comes from them.
//
// An error from the server is a *Problem. Any other error means that no answer
// came, and that a change may or may not have been made.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// maxAnswerBytes is above a full page of links with the longest URLs.
const maxAnswerBytes = 512 << 20

// Client calls one server with one key. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. Replace it, if at all, before the first call.
	HTTP *http.Client

	server, key string
}

// New returns a client of the server at a URL such as https://sho.rt.
func New(server, key string) *Client {
	return &Client{
		HTTP: &http.Client{
			Timeout: time.Minute,
			// Following a redirect would quietly turn a POST into a GET.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		server: strings.TrimRight(server, "/"),
		key:    key,
	}
}

// Option changes a request.
type Option func(*http.Request)

// IdempotencyKey makes a create safe to repeat: for a day, the same request
// under the same key takes effect once and gets the same answer.
func IdempotencyKey(key string) Option {
	return func(r *http.Request) { r.Header.Set("Idempotency-Key", key) }
}

type request struct {
	method, path string
	query        url.Values // empty values are left out
	body         any
	options      []Option
}

// call sends a request and decodes its JSON answer.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var answer T
	raw, err := c.send(ctx, r)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(raw, &answer); err != nil {
		return answer, fmt.Errorf("%s does not answer like a Shortlist server: %w", c.server, err)
	}
	return answer, nil
}

// send returns the body of a successful answer.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return body, err
	}
	problem := &Problem{}
	if json.Unmarshal(body, problem) != nil || problem.Detail == "" { // a proxy's, perhaps
		problem.Title, problem.Detail = http.StatusText(resp.StatusCode), c.server+" answered "+resp.Status
	}
	problem.Status = resp.StatusCode
	return nil, problem
}

func (c *Client) build(ctx context.Context, r request) (*http.Request, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.server+"/api/v1"+r.path, &body)
	if err != nil {
		return nil, err
	}
	for name, values := range r.query {
		if len(values) == 1 && values[0] == "" {
			delete(r.query, name)
		}
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Authorization", "Bearer "+c.key)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	for _, option := range r.options {
		option(req)
	}
	return req, nil
}
