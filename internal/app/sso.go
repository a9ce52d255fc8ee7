package app

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"strings"

	"shortlist/internal/account/sso"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/public"
)

// checkSSO checks that the flags about single sign-on fit together.
func (c *Config) checkSSO() error {
	switch {
	case c.NoPasswords && c.OIDCIssuer == "":
		return errors.New("--no-passwords needs --oidc-issuer, or nobody could sign in")
	case c.NoPasswords && c.SignUp:
		return errors.New("--sign-up makes accounts with passwords; with --no-passwords, use --oidc-domains")
	case c.OIDCIssuer == "" && (c.OIDCClientID+c.OIDCClientSecret != "" || len(c.OIDCDomains) > 0):
		return errors.New("the flags for single sign-on need --oidc-issuer")
	case c.OIDCIssuer == "":
		return nil
	case c.OIDCClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id, which the provider gives when you register this server")
	}
	if err := sso.CheckIssuer(c.OIDCIssuer); err != nil {
		return fmt.Errorf("--oidc-issuer %w", err)
	}
	for _, domain := range c.ssoDomains() {
		if _, err := mail.ParseAddress("name@" + domain); err != nil || strings.ContainsAny(domain, "*/ ") {
			return fmt.Errorf("--oidc-domains: %q is not a domain such as example.com; name each one in full", domain)
		}
	}
	return nil
}

// ssoDomains returns --oidc-domains as they appear in stored emails.
func (c *Config) ssoDomains() (domains []string) {
	for _, domain := range c.OIDCDomains {
		domains = append(domains, strings.ToLower(strings.TrimPrefix(strings.TrimSpace(domain), "@")))
	}
	return domains
}

func (a *App) wireSSO() {
	if c := &a.config; c.OIDCIssuer != "" {
		a.provider = sso.New(sso.Config{
			Issuer: c.OIDCIssuer, ClientID: c.OIDCClientID, ClientSecret: strings.TrimSpace(c.OIDCClientSecret),
			CallbackURL: a.BaseURL + public.CallbackPath, GroupsClaim: c.OIDCGroupsClaim, Now: a.accounts.Now,
		})
	}
}

// checkProvider tells the operator of a provider that cannot be used, before anyone tries to sign in.
func (a *App) checkProvider(ctx context.Context) {
	if err := a.provider.Check(ctx); err != nil && ctx.Err() == nil {
		a.log.Warn("single sign-on does not work yet; each sign-in tries again", "error", fault.From(err).Cause)
	}
}
