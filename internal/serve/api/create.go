package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/negotiation"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/fault"
	"shortlist/internal/link"
	"shortlist/internal/serve/protocol"
)

// Idempotency lets a request be repeated safely.
type Idempotency struct {
	Key string `header:"Idempotency-Key" doc:"Up to 255 characters. For a day, a repeat of the request takes effect once and gets the same answer."`
}

// created is an answer that says what is left of the caller's quota, if there is one.
type created[T any] struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Policy      string `header:"RateLimit-Policy"`
	Left        string `header:"RateLimit"`
	Limit       string `header:"RateLimit-Limit"`
	Remaining   string `header:"RateLimit-Remaining"`
	Reset       string `header:"RateLimit-Reset"`
	Body        T
}

func withQuota[T any](outcome *link.Outcome, body T) *created[T] {
	if outcome.Quota == nil {
		return &created[T]{Body: body}
	}
	h := protocol.QuotaHeaders(outcome.Quota, outcome.At)
	return &created[T]{"", h.Get("RateLimit-Policy"), h.Get("RateLimit"), h.Get("RateLimit-Limit"), h.Get("RateLimit-Remaining"), h.Get("RateLimit-Reset"), body}
}

type createLinkRequest struct {
	Idempotency

	Accept string `header:"Accept" hidden:"true"`
	Body   client.NewLink
}

func (s *server) createLink(ctx context.Context, caller account.Caller, in *createLinkRequest) (*created[[]byte], error) {
	outcome, err := s.Links.Shorten(ctx, caller, draft(&in.Body), in.Key)
	if err != nil {
		return nil, err
	}
	result := outcome.Results[0]
	if result.Fault != nil {
		return nil, result.Fault
	}
	var text bytes.Buffer
	contentType := "application/json"
	if in.Accept != "" && negotiation.SelectQValueFast(in.Accept, []string{contentType, "text/plain"}) == "text/plain" {
		contentType = "text/plain; charset=utf-8"
		text.WriteString(s.Links.Domains.ShortURL(result.Link))
	} else {
		err = writeJSON(&text, s.present(result.Link, outcome.At))
	}
	answer := withQuota(&outcome, text.Bytes())
	answer.ContentType = contentType
	return answer, err
}

func draft(n *client.NewLink) link.Draft {
	return link.Draft{
		Alias: n.Alias, Domain: n.Domain, Reuse: n.Reuse, LongCode: n.LongCode,
		Fields: link.Fields{
			URL: &n.URL, Title: unlessZero(n.Title), Tags: unlessNil(n.Tags),
			StartsAt: unlessZero(n.StartsAt), ExpiresAt: givenTime(n.ExpiresAt), ExpiresIn: unlessZero(n.ExpiresIn),
			Status: unlessZero(n.RedirectStatus), ForwardQuery: unlessZero(n.ForwardQuery), Disabled: unlessZero(n.Disabled),
			Private: equals(unlessZero(n.Visibility), "private"), Users: unlessNil(n.Allow.Users), Groups: unlessNil(n.Allow.Groups),
			Password: unlessZero(link.Secret(n.Password)), MaxClicks: n.MaxClicks.Pointer(), Rules: rules(unlessNil(n.Rules)),
		},
	}
}

type createLinksRequest struct {
	Idempotency

	Body linkBatch
}

type linkBatch struct {
	Links []batchItem `json:"links" maxItems:"1000" nullable:"false"`

	fault error // in the batch as a whole
}

// batchItem is a client.NewLink that has yet to be read.
type batchItem struct{ json.RawMessage }

// UnmarshalJSON checks what surrounds the links, and leaves them unread.
func (b *linkBatch) UnmarshalJSON(data []byte) error {
	b.fault = b.read(json.NewDecoder(bytes.NewReader(data)))
	return nil
}

// read stops at the first link too many, however small and many they are.
func (b *linkBatch) read(in *json.Decoder) error {
	next := func() json.Token {
		token, _ := in.Token() // the syntax has been checked
		return token
	}
	misshapen := fault.Field("links", `is required, as in {"links": [{"url": "example.com"}]}`)
	if next() != json.Delim('{') || !in.More() {
		return misshapen
	}
	for in.More() {
		if name, _ := next().(string); name != "links" {
			return fault.Field(shorten(name), unknownField)
		}
		if next() != json.Delim('[') {
			return misshapen
		}
		for in.More() {
			b.Links = append(b.Links, batchItem{})
			if err := cmp.Or(link.CheckBatch(len(b.Links)), in.Decode(&b.Links[len(b.Links)-1])); err != nil {
				return err
			}
		}
		next()
	}
	return nil
}

func (s *server) createLinks(ctx context.Context, caller account.Caller, in *createLinksRequest) (*created[client.LinkResults], error) {
	if in.Body.fault != nil {
		return nil, in.Body.fault
	}
	drafts := make([]link.Draft, len(in.Body.Links))
	for i, item := range in.Body.Links {
		drafts[i] = s.readDraft(item)
	}
	outcome, err := s.Links.Create(ctx, caller, drafts, in.Key)
	if err != nil {
		return nil, err
	}
	results := make([]client.LinkResult, len(outcome.Results))
	for i, result := range outcome.Results {
		if result.Fault != nil {
			results[i].Error = &faultProblem(result.Fault).Problem
		} else {
			results[i].Link = new(s.present(result.Link, outcome.At))
		}
	}
	return withQuota(&outcome, client.LinkResults{Results: results}), nil
}

// readDraft checks one link of a batch as huma checks a link sent alone.
func (s *server) readDraft(item batchItem) link.Draft {
	var (
		loose  any
		strict client.NewLink
		found  huma.ValidateResult
	)
	err := json.Unmarshal(item.RawMessage, &loose)
	schemas := s.huma.OpenAPI().Components.Schemas
	path := huma.NewPathBuffer([]byte("link"), len("link"))
	huma.Validate(schemas, schemas.Schema(reflect.TypeOf(strict), false, ""), path, huma.ModeWriteToServer, loose, &found)
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(found.Errors...)); ok {
		f := fieldError(detail)
		return link.Draft{Fault: fault.Field(f.Field, "%s", f.Message)}
	}
	if err = errors.Join(err, json.Unmarshal(item.RawMessage, &strict)); err != nil {
		return link.Draft{Fault: fault.Field("link", "%.300s", err)}
	}
	return draft(&strict)
}
