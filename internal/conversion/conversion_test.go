package conversion

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/lib/throttle"
)

func tokensOf(t *testing.T, secret byte) Tokens {
	tokens, err := NewTokens(bytes.Repeat([]byte{secret}, 32))
	testkit.OK(t, err)
	return tokens
}

func TestATokenHoldsItsClickAndCannotBeChanged(t *testing.T) {
	tokens := tokensOf(t, 1)
	for _, c := range []Click{
		{Link: 1, At: time.Unix(0, 0).UTC(), Source: click.Source{Referrer: click.Direct}},
		{
			Link: 1<<48 - 1, Destination: 1<<14 - 1, At: time.Unix(1<<32-1, 0).UTC(), Excluded: true,
			Source: click.Source{Country: geo.Unknown, Agent: 1<<12 - 1, Referrer: strings.Repeat("a", maxReferrerBytes)},
		},
	} {
		token := tokens.Issue(c)
		read, ok := tokens.read(token)
		testkit.Same(t, "the click, and whether it was read", []any{read, ok}, []any{c, true})
		if len(token) > 200 || token == tokens.Issue(c) {
			t.Errorf("%s is too long, or has been issued twice", token)
		}
		forged := []string{tokensOf(t, 2).Issue(c), token + "A"}
		for i := range token {
			forged = append(forged, token[:i], token[:i]+string("AB"[strings.Count(token[i:i+1], "A")])+token[i+1:])
		}
		for _, text := range forged {
			if _, ok := tokens.read(text); ok {
				t.Errorf("%q passes for %s", text, token)
			}
		}
	}
	long, _ := tokens.read(tokens.Issue(Click{Source: click.Source{Referrer: strings.Repeat("a", maxReferrerBytes+1)}}))
	testkit.Same(t, "a referrer that is too long", long.Referrer, click.Other)
}

func TestAWorkspaceThatPostsTooManyMustWait(t *testing.T) {
	now := time.Now()
	s := NewService(nil, tokensOf(t, 1), func() time.Time { return now })
	s.posts = throttle.New(1, time.Hour)
	caller := account.Caller{User: 1}
	testkit.OK(t, s.countPost(caller.Workspace(), now))
	_, err := s.Post(t.Context(), caller, s.Tokens.Issue(Click{Link: 1, At: now}), Conversion{ID: "1", Event: "sale"})
	testkit.Contains(t, fmt.Sprint(err), "too many conversions; try again in 1h")
	testkit.OK(t, s.countPost(caller.Workspace()+1, now))
}

func TestAnAmountHasItsCurrencysDecimals(t *testing.T) {
	for currency, want := range map[string][]string{
		"EUR": {"12,340.05 EUR", "12340.05"}, "JPY": {"1,234,005 JPY", "1234005"}, "KWD": {"1,234.005 KWD", "1234.005"},
		"": {"", ""},
	} {
		testkit.Same(t, currency, []string{FormatAmount(1234005, currency), DecimalAmount(1234005, currency)}, want)
	}
}
