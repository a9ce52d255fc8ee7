package sso

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// ErrStale refuses a callback that belongs to no sign-in that is under way in this browser.
var ErrStale = fault.SSORefused.New(
	"this sign-in has expired, is finished already, or was begun in another browser; begin again")

// Attempt is the secret of one sign-in, which only the browser that began it has. It is the PKCE verifier, and the
// state and the nonce are hashes of it.
type Attempt string

// NewAttempt returns a random attempt.
func NewAttempt() Attempt { return Attempt(oauth2.GenerateVerifier()) }

// ID names the attempt in the parameter state, and does not reveal it.
func (a Attempt) ID() string { return a.hash("state") }

func (a Attempt) nonce() string { return a.hash("nonce") }

func (a Attempt) hash(purpose string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(purpose+" "+string(a))))
}

// Begin returns the provider's URL at which a person signs in. The provider hands state back to the callback. With
// switchAccount it asks who they are even if they are signed in there.
func (p *Provider) Begin(
	ctx context.Context, from netip.Addr, a Attempt, state string, switchAccount bool,
) (location string, _ error) {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(string(a)), oidc.Nonce(a.nonce())}
	if switchAccount && p.Issuer == googleIssuer { // which does not document the standard value
		options = append(options, oauth2.SetAuthURLParam("prompt", "select_account"))
	} else if switchAccount {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	err := p.call(ctx, from, func(e *endpoints) error {
		location = e.oauth.AuthCodeURL(state, options...)
		return nil
	})
	return location, err
}

// Finish takes the query with which the provider has sent the browser back, and returns who has signed in. The caller
// must have checked that the query's state is the attempt's.
func (p *Provider) Finish(
	ctx context.Context, from netip.Addr, a Attempt, query url.Values,
) (profile account.Profile, _ error) {
	ctx = oidc.ClientContext(ctx, p.client)
	err := p.call(ctx, from, func(e *endpoints) error {
		if query.Has("error") {
			return providerRefusal(query)
		}
		token, err := e.oauth.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(string(a)))
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == "invalid_grant" {
			return ErrStale.WithCause(fmt.Errorf("%.500s", err.Error()))
		} else if err != nil {
			return unavailable("exchanging the code, with --oidc-client-id and --oidc-client-secret", err)
		}
		profile, err = p.readProfile(ctx, e, a, token)
		return err
	})
	return profile, err
}

// call runs a step of a sign-in within an address's limits. Anyone can send a callback, and so make the server call
// the provider.
func (p *Provider) call(ctx context.Context, from netip.Addr, step func(*endpoints) error) error {
	address := throttle.AddressKey(from)
	if wait := p.failures.Wait(address, p.Now()); wait > 0 {
		return fault.Throttle(wait, "too many sign-ins from this address have failed")
	}
	release, err := p.Calls.Take(throttle.WithCaller(ctx, address))
	if err != nil {
		return err
	}
	defer release()
	e, err := p.endpoints(ctx)
	if err == nil {
		err = step(e)
	}
	if err != nil {
		p.failures.Take(address, p.Now())
	}
	return err
}

// providerRefusal returns the error that a callback's query reports.
func providerRefusal(query url.Values) error {
	cause := fmt.Errorf("the provider answered %.40q: %.400q", query.Get("error"), query.Get("error_description"))
	if query.Get("error") == "access_denied" {
		return fault.SSORefused.New("the sign-in was cancelled, or your provider does not let you use this server").
			WithCause(cause)
	}
	return unavailable("asking for a sign-in", cause)
}

// readProfile verifies the ID token, and adds what only the userinfo endpoint tells.
func (p *Provider) readProfile(
	ctx context.Context, e *endpoints, a Attempt, token *oauth2.Token,
) (account.Profile, error) {
	raw, _ := token.Extra("id_token").(string) // a missing one fails to verify
	id, err := e.oidc.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err == nil && id.Nonce != a.nonce() {
		err = errors.New("its nonce is not that of this sign-in")
	}
	var inToken, inUserInfo claims
	if err == nil {
		err = id.Claims(&inToken)
	}
	if err != nil {
		return account.Profile{}, unavailable("verifying the ID token", err)
	}
	if !inToken.complete(p.GroupsClaim) && e.oidc.UserInfoEndpoint() != "" {
		// To go on after a failure here would take the person's groups away.
		if inUserInfo, err = readUserInfo(ctx, e, token, id.Subject); err != nil {
			return account.Profile{}, unavailable("reading the userinfo endpoint", err)
		}
	}
	return p.profile(id.Subject, inToken, inUserInfo), nil
}

func readUserInfo(ctx context.Context, e *endpoints, token *oauth2.Token, subject string) (c claims, _ error) {
	info, err := e.oidc.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	}
	if info.Subject != subject {
		return nil, errors.New("its subject is not that of the ID token")
	}
	err = info.Claims(&c)
	return c, err
}
