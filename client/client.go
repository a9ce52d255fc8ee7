// Package client calls a Shortlist server's API. Its types are the API's own:
// the server reads and writes them, and its OpenAPI description comes from them.
//
// An error from the server is a *Problem, whose Code says what went wrong: see CodeOf. Any other error means that no
// response came, and that a change may or may not have been made.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// maxResponseBytes bounds a response. A full page of links with the longest URLs fits.
const maxResponseBytes = 512 << 20

// maxPage is the longest page of any list.
const maxPage = 1000

var errUnsendable = errors.New("the request cannot be sent")

// Client calls one server with one key. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. Replace it, if at all, before the first call.
	HTTP *http.Client

	server, key string
	workspace   string // see InWorkspace
}

// New returns a client of the server at a URL such as https://sho.rt. Without a key it can read public boards.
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

// IdempotencyKey makes creating links or posting events safe to repeat: for a day,
// the same request under the same key takes effect once and gets the same response.
func IdempotencyKey(key string) Option {
	return func(r *http.Request) { r.Header.Set("Idempotency-Key", key) }
}

type request struct {
	method, path string
	query        url.Values // empty values are left out
	body         any
	file         io.Reader // is sent unchanged, in place of body
	options      []Option
	noTimeout    bool         // HTTP.Timeout does not apply
	status       *int         // if not nil, it is set to the response's status
	header       *http.Header // likewise for its header
}

// call sends a request and decodes its JSON response.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var response T
	raw, err := c.send(ctx, r)
	if err != nil {
		return response, err
	}
	if err := json.Unmarshal(raw, &response); err != nil {
		return response, fmt.Errorf("%s does not answer like a Shortlist server: %w", c.server, err)
	}
	return response, nil
}

// do sends a request that has no response but its status.
func (c *Client) do(ctx context.Context, r request) error {
	_, err := c.send(ctx, r)
	return err
}

// send returns the body of a successful response.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, maxResponseBytes))
}

// open returns the body of a successful response, unread.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnsendable, err)
	}
	sender := *c.HTTP
	if r.noTimeout {
		sender.Timeout = 0
	}
	resp, err := sender.Do(req)
	if err != nil {
		return nil, err
	}
	if r.status != nil {
		*r.status = resp.StatusCode
	}
	if r.header != nil {
		*r.header = resp.Header
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	problem := &Problem{}
	err = json.NewDecoder(io.LimitReader(resp.Body, maxResponseBytes)).Decode(problem)
	if err != nil || problem.Detail == "" { // perhaps from a proxy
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
	req, err := http.NewRequestWithContext(ctx, r.method, c.server+"/api/v1"+r.path, cmp.Or[io.Reader](r.file, &body))
	if err != nil {
		return nil, err
	}
	for name, values := range r.query {
		if len(values) == 1 && values[0] == "" {
			delete(r.query, name)
		}
	}
	req.URL.RawQuery = r.query.Encode()
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	for _, option := range r.options {
		option(req)
	}
	return req, nil
}

// allPages yields the items of every page from a cursor on, and ends with any error.
func allPages[T any](first string, page func(cursor string) (items []T, next *string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := &first; cursor != nil; {
			items, next, err := page(*cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			cursor = next
		}
	}
}

// optionalHeader returns the value of a response's header, or nil if it is missing or cannot be parsed.
func optionalHeader[T any](header http.Header, name string, parse func(string) (T, error)) *T {
	if value, err := parse(header.Get(name)); err == nil {
		return &value
	}
	return nil
}
