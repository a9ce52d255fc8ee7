// Package sso signs people in through an OpenID Connect provider, by the authorization code flow. It finds out who
// someone is there, and leaves it to the package account which user that makes them.
//
// The server stores nothing about a sign-in that is under way. The browser keeps an Attempt, so any node can finish
// what another began.
package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// Bounds on calls to the provider.
const (
	callTimeout    = 10 * time.Second
	maxAnswerBytes = 1 << 20
	// A node has maxCalls sign-ins waiting for the provider at once, and maxCallsEach of them from one address.
	maxCalls, maxCallsEach = 64, 16
	// discoveryLife is how long the provider's description of itself is kept.
	discoveryLife = time.Hour
)

// An address may fail maxFailures sign-ins at once, and as many again in each failuresPeriod.
const (
	maxFailures    = 100
	failuresPeriod = 10 * time.Minute
)

// Config says which provider to use, and how this server is registered there.
type Config struct {
	Issuer                 string
	ClientID, ClientSecret string // a public client has no secret
	CallbackURL            string
	// GroupsClaim names the claim with a person's groups. If it is empty, none are taken.
	GroupsClaim string
	Now         func() time.Time // for rate limits; tokens are checked against the system's clock
}

// Provider is an OpenID Connect provider.
type Provider struct {
	Config

	// Calls bounds the sign-ins that are waiting for the provider.
	Calls *throttle.Pool

	client     *http.Client
	failures   *throttle.Limiter
	discovered *cache.Cache[struct{}, *endpoints]
}

// endpoints is what the provider's discovery document gives.
type endpoints struct {
	oidc  *oidc.Provider
	oauth oauth2.Config
}

// New returns a provider without calling it, so that one that is down cannot keep a server from starting.
func New(c Config) *Provider {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: maxAnswerBytes,
	}
	return &Provider{
		Config: c,
		Calls: throttle.NewPool(throttle.PoolLimits{
			Name: "sso", What: "sign-ins", Size: maxCalls, Share: maxCallsEach, Wait: callTimeout,
		}),
		client:     &http.Client{Transport: boundedTransport{transport}, Timeout: callTimeout},
		failures:   throttle.New(maxFailures, failuresPeriod),
		discovered: cache.New[struct{}, *endpoints](cache.Options{MaxSize: 1, Lifetime: discoveryLife}),
	}
}

// CheckIssuer refuses what cannot be an issuer. Without TLS, anyone on the way could sign in as anybody.
func CheckIssuer(issuer string) error {
	u, err := url.Parse(issuer)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(issuer, "?#") {
		return errors.New("is not a URL such as https://accounts.google.com")
	}
	addr, _ := netip.ParseAddr(u.Hostname()) // a name gives no address, which is not loopback
	switch isLocal := addr.IsLoopback() || u.Hostname() == "localhost"; {
	case u.Scheme != "https" && (u.Scheme != "http" || !isLocal):
		return errors.New("must begin with https://, unless the provider is on localhost")
	case strings.Contains(u.Path, "/.well-known/"):
		return errors.New("must end before /.well-known/")
	}
	return nil
}

// Check returns an error if the provider's discovery document cannot be read.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

func (p *Provider) endpoints(ctx context.Context) (*endpoints, error) {
	return p.discovered.Get(ctx, struct{}{}, func(ctx context.Context) (*endpoints, error) {
		return p.discover(context.WithoutCancel(ctx)) // others may be waiting for it
	})
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	var document struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err == nil {
		err = provider.Claims(&document)
	}
	if err != nil {
		return nil, unavailable("reading the discovery document of --oidc-issuer", err)
	}
	e := &endpoints{provider, oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: p.CallbackURL,
		Scopes: []string{oidc.ScopeOpenID, oidc.ScopeEmail, oidc.ScopeProfile},
	}}
	// Some providers send groups only for a scope of that name, and others refuse any scope that they do not know.
	if slices.Contains(document.Scopes, p.GroupsClaim) {
		e.oauth.Scopes = append(e.oauth.Scopes, p.GroupsClaim)
	}
	if p.ClientSecret == "" {
		e.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return e, nil
}

// unavailable returns the error for a step that went wrong at the provider. Its cause is for the operator, and is cut
// short because it may quote a whole page.
func unavailable(step string, cause error) error {
	return fault.ProviderUnavailable.New("the provider of single sign-on cannot be reached, or is not set up correctly; " +
		"try again, and if that fails, ask an administrator to look in the server's log").
		WithCause(fmt.Errorf("%s: %.500s", step, cause.Error()))
}

// boundedTransport fails an answer that is longer than maxAnswerBytes.
type boundedTransport struct{ http.RoundTripper }

func (t boundedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}
