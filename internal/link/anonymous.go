package link

import (
	"context"
	"reflect"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/throttle"
)

// AnonymousTag is on every link that was made without an account.
const AnonymousTag = "anonymous"

const minAnonymousKeyLength = 16

// Shorten is Create for one link. If the operator allows it, a caller without an account may use it, with only a few of
// the fields. The root user owns such a link.
func (s *Service) Shorten(ctx context.Context, caller account.Caller, d Draft, key string) (Outcome, error) {
	if caller.Known() || s.anonymous == nil {
		return s.Create(ctx, caller, []Draft{d}, key)
	}
	plain := Draft{LongCode: d.LongCode, Fields: Fields{URL: d.URL, ExpiresAt: d.ExpiresAt, ExpiresIn: d.ExpiresIn}}
	plain.Set(Title, d.Get(Title))
	if !reflect.DeepEqual(d, plain) {
		return Outcome{}, fault.CredentialsRequired.New(
			"without an API key a link can have only url, title, expires_at, expires_in and long_code")
	}
	if key != "" && len(key) < minAnonymousKeyLength {
		return Outcome{}, fault.TooShort.Field(idempotency.Header,
			"must be random and have at least %d characters, since all who have no API key share these", minAnonymousKeyLength)
	}
	d.Tags = &[]string{AnonymousTag}
	record, err := s.newIdempotencyRecord(account.Identity{}, key, []Draft{d})
	if err != nil {
		return Outcome{}, err
	}
	checkLimit := func() error {
		wait := s.anonymous.Take(throttle.AddressKey(caller.Address), s.Now())
		return fault.Throttle(wait, "this address has made its share of links without an API key")
	}
	root := account.Caller{User: account.Root.User}
	return s.create(ctx, &createRequest{
		caller: root, drafts: []Draft{d}, record: record, checkLimit: checkLimit, anonymous: true,
	})
}
