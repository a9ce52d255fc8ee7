package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/http/httpguts"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/geo"
	"shortlist/internal/link"
	"shortlist/internal/link/visit"
	"shortlist/internal/server/api"
	"shortlist/internal/server/requester"
	"shortlist/internal/store/redisstore"
)

// Config is the server's configuration. Each field declares its flag, its environment variable, its default and its
// line in docs/reference/configuration.md.
type Config struct {
	Listen   string   `group:"Address" default:"127.0.0.1:8080" help:"Address to listen on. Use :8080 for every interface. With HTTPS it is the plain port, and :80 by default."`
	BaseURL  string   `group:"Address" placeholder:"URL" help:"Start of short URLs, such as https://sho.rt; from --listen by default. Links survive a change of it."`
	Domains  []string `group:"Address" placeholder:"HOST" help:"Further short domains, beside those that administrators add."`
	Data     string   `group:"Storage" default:"./shortlist-data" help:"Folder of the embedded store."`
	Database string   `group:"Storage" placeholder:"URL" help:"Use PostgreSQL, at postgres://user:password@host/name, in place of the embedded store."`

	HTTPS       bool   `group:"HTTPS" name:"https" help:"Serve HTTPS on port 443 and HTTP on 80, and get a certificate for each domain. It needs --base-url."`
	HTTPSListen string `group:"HTTPS" name:"https-listen" placeholder:"HOST:PORT" help:"Address to listen on for HTTPS; :443 by default."`
	TLSCert     string `group:"HTTPS" name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with the certificate and chain in this PEM file, and get none. A renewed file needs no restart."`
	TLSKey      string `group:"HTTPS" name:"tls-key" placeholder:"FILE" help:"The PEM file with its key."`

	ACMEEmail     string `group:"HTTPS" name:"acme-email" placeholder:"ADDRESS" help:"Where the certificate authority may write to you."`
	ACMEDirectory string `group:"HTTPS" name:"acme-directory" default:"https://acme-v02.api.letsencrypt.org/directory" help:"The authority that --https gets certificates from, and whose terms you thereby accept."`
	ACMECA        string `group:"HTTPS" name:"acme-ca" placeholder:"FILE" help:"Trust the authorities in this PEM file, in place of the system's, when calling --acme-directory."`

	CacheSize     CacheSize `group:"Storage" default:"128MiB" help:"Memory for cached links, each its URL and 40 bytes; at least 32MiB."`
	AdminKey      string    `group:"Access" placeholder:"KEY" help:"The administrator's API key, replacing the stored one. By default the first start makes one and shows it once."`
	MetricsKey    string    `group:"Access" placeholder:"KEY" help:"A key that opens /-/metrics and nothing else. An administrator's always does."`
	PublicMetrics bool      `group:"Access" help:"Open /-/metrics to anyone."`
	SignUp        bool      `group:"Access" help:"Let anyone make an ordinary user's account."`
	Anonymous     bool      `group:"Access" help:"Let anyone make plain links without a key."`

	CORSOrigins []api.Origin `group:"Access" name:"cors-origins" placeholder:"ORIGIN" help:"Sites whose pages may call the API with a key, such as https://app.example.com or https://*.example.com."`

	RequireTwoFactor bool `group:"Access" help:"Make everyone who signs in with a password set up a second factor."`

	OIDCIssuer       string   `group:"Single sign-on" name:"oidc-issuer" placeholder:"URL" help:"Let people sign in through this OpenID Connect provider, such as https://accounts.google.com."`
	OIDCClientID     string   `group:"Single sign-on" name:"oidc-client-id" placeholder:"ID" help:"This server's client ID there. Register the base URL and /-/sso/callback as its redirect URI."`
	OIDCClientSecret string   `group:"Single sign-on" name:"oidc-client-secret" placeholder:"TEXT" help:"Its secret, unless it is a public client."`
	OIDCGroupsClaim  string   `group:"Single sign-on" name:"oidc-groups-claim" default:"groups" help:"The claim with a person's groups, or a path such as realm_access.roles; empty takes none."`
	OIDCDomains      []string `group:"Single sign-on" name:"oidc-domains" placeholder:"DOMAIN" help:"Domains whose verified emails get an ordinary account at their first sign-in. Anyone else needs an invitation."`
	NoPasswords      bool     `group:"Single sign-on" help:"Make the provider the only way to sign in. API keys and links' passwords go on working."`

	SMTP     string `group:"Mail" name:"smtp" placeholder:"URL" help:"Send mail through smtp://user:password@host:port, or smtps:// for a port that speaks TLS from the start."`
	MailFrom string `group:"Mail" placeholder:"ADDRESS" help:"The sender of that mail, such as \"Shortlist <links@example.com>\"."`

	WebhookNetworks []string `group:"Webhooks" placeholder:"CIDR" help:"Networks that webhooks may call although they are not public, as CIDRs or addresses. Every user's webhooks can reach them."`

	AnonymousLimit uint16         `group:"Abuse" default:"20" help:"Links an hour that one address may make without a key."`
	CreateQuota    uint32         `group:"Abuse" default:"1000000" help:"Links a day for a key or an ordinary user that has no other quota, and for all keys of a workspace together; 0 is no limit."`
	MissLimit      uint32         `group:"Abuse" default:"1000" help:"Unknown codes that one address may try in quick succession, before it gets 429 for what is not cached; 0 is no limit."`
	KeepAudit      duration.Value `group:"Abuse" default:"2y" help:"How long audit entries and closed abuse reports are kept; 0 is for ever."`

	DefaultTTL     duration.Value `group:"Links" default:"2y" help:"Life of a link that names none, which clicks renew; 0 is for ever."`
	KeepExpired    duration.Value `group:"Links" default:"1y" help:"How long an expired link can be revived before it is removed."`
	KeepDeleted    duration.Value `group:"Links" default:"30d" help:"How long a deleted link stays in the bin, where it can be restored; 0 is no bin."`
	RecycleAfter   duration.Value `group:"Links" default:"0" help:"Return removed codes and aliases to use after this quarantine; 0 is never."`
	CleanupWindow  link.Window    `group:"Links" placeholder:"FROM-TO" help:"Clean up only within these hours: 02:00-05:00 in UTC, or \"02:00-05:00 Europe/Berlin\"."`
	MaxAliasLength int            `group:"Links" default:"64" help:"Longest alias, in characters, up to 200."`
	Schemes        []string       `group:"Links" placeholder:"SCHEME" help:"Schemes to allow in destinations beside http and https, such as mailto or an app's."`

	TrustedProxies []string `group:"Visitors" default:"127.0.0.0/8,::1" help:"Networks whose X-Forwarded-For is believed, as CIDRs or addresses, or none."`
	CountryHeader  string   `group:"Visitors" placeholder:"NAME" help:"A CDN's header with the visitor's country, such as CF-IPCountry. Believed from a trusted proxy."`
	GeoIP          string   `group:"Visitors" name:"geoip" placeholder:"FILE" help:"A .mmdb file, MaxMind's or DB-IP's, to use in place of the built-in table of countries."`
	Translations   string   `group:"Visitors" placeholder:"FOLDER" help:"A folder of files such as de.txt, which correct the texts of visitors' pages or add languages."`

	KeepClicks     duration.Value `group:"Visitors" default:"7d" help:"How long single clicks can be listed and exported; 0 is only until they are counted. Statistics stay."`
	KeepClicksSize Size           `group:"Visitors" default:"1GiB" help:"The most that those may take in the store, for all workspaces together. The oldest go first."`

	BoardQuota  uint32         `group:"Boards" default:"10000" help:"Boards that one owner may have, unless they are an administrator or have a quota of their own; 0 is no limit."`
	MemberQuota uint32         `group:"Boards" default:"5000000" help:"The same for the members of all of their boards, over all kept periods."`
	KeepPeriods duration.Value `group:"Boards" default:"0" help:"How long after its end a board's closed period is dropped, for good; 0 is never."`
	PastMembers uint32         `group:"Boards" default:"50000000" help:"Members that large past periods may have in memory together. One period is always allowed."`
	VerifyEvery duration.Value `group:"Boards" default:"24h" help:"How often the boards in memory are compared with the ledger, and repaired; 0 is never."`

	Roles      []string `group:"Scale" default:"redirect,api,worker" enum:"redirect,api,worker" help:"What this node does: visits; the API and the dashboard; background work. Fewer need --database."`
	Redis      string   `group:"Scale" placeholder:"URL" help:"Share cached links and limits on Redis or Valkey, at redis://host:port; one server, a cluster, or Sentinels with ?master_set=NAME."`
	RankRedis  string   `group:"Scale" placeholder:"URL" help:"Keep rank indexes on a Redis or Valkey that evicts nothing, in place of each node's memory."`
	RankShards uint8    `group:"Scale" default:"0" help:"Shards of an index on --rank-redis when it is next built, up to 64; 0 is one for every 2 million members, up to 16."`
	Cassandra  string   `group:"Scale" placeholder:"URL" help:"Keep links and their statistics on Cassandra, at cassandra://host,host/keyspace. It needs --database."`

	Kafka         []string `group:"Kafka" placeholder:"HOST:PORT" help:"Take scores and clicks in through these brokers."`
	KafkaTLS      bool     `group:"Kafka" help:"Speak TLS to them."`
	KafkaCA       string   `group:"Kafka" placeholder:"FILE" help:"Speak TLS, and trust the authorities in this PEM file in place of the system's."`
	KafkaCert     string   `group:"Kafka" placeholder:"FILE" help:"Speak TLS, and show the certificate in this PEM file, which has its key too."`
	KafkaSASL     string   `group:"Kafka" placeholder:"MECHANISM" help:"Sign in by plain, scram-sha-256 or scram-sha-512."`
	KafkaUser     string   `group:"Kafka" placeholder:"NAME" help:"The user for --kafka-sasl."`
	KafkaPassword string   `group:"Kafka" placeholder:"TEXT" help:"Its password."`

	DrainDelay duration.Value `group:"Operation" default:"0" help:"On stopping, fail /-/readyz and go on serving for this long, so that a balancer can notice."`

	// Sample makes the server a demo: it fills an empty store with generated data, and lets anyone sign in.
	Sample bool `kong:"-"`
	// Clock is nil for the system's own.
	Clock clock.Source `kong:"-"`
}

// ConfigError is a value in a Config with which no server can start.
type ConfigError struct{ error }

const (
	roleRedirect = "redirect"
	roleAPI      = "api"
	roleWorker   = "worker"
)

func (c *Config) hasRole(role string) bool { return slices.Contains(c.Roles, role) }

// checkScale checks that the flags about roles, stores and Kafka fit together.
func (c *Config) checkScale() error {
	allRoles := c.hasRole(roleRedirect) && c.hasRole(roleAPI) && c.hasRole(roleWorker)
	switch {
	case len(c.Roles) == 0, c.Database == "" && !allRoles:
		return errors.New("--roles needs at least one role, and without --database all three, " +
			"since no other node could have the rest")
	case c.Cassandra != "" && c.Database == "":
		return errors.New("--cassandra needs --database, where the accounts and the ledger stay")
	case c.RankShards > redisstore.MaxShards, c.RankShards > 0 && c.RankRedis == "":
		return fmt.Errorf("--rank-shards goes with --rank-redis, and is at most %d", redisstore.MaxShards)
	case len(c.Kafka) == 0 && (c.KafkaTLS || c.KafkaCA+c.KafkaCert+c.KafkaSASL+c.KafkaUser+c.KafkaPassword != ""):
		return errors.New("the flags for Kafka need --kafka")
	default:
		return nil
	}
}

// Size is a number of bytes, written like 64MiB or 1GB.
type Size uint64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > humanize.PiByte {
		return fmt.Errorf("%q is not a size up to 1PiB, such as 500MB", text)
	}
	*s = Size(n)
	return nil
}

// CacheSize is a Size that suits the cache of links.
type CacheSize Size

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *CacheSize) UnmarshalText(text []byte) error {
	if err := (*Size)(s).UnmarshalText(text); err != nil || *s < visit.MinCacheBytes || *s > humanize.TiByte {
		return fmt.Errorf("%q is not a size from 32MiB to 1TiB, such as 500MB", text)
	}
	return nil
}

// linkPolicy checks the flags about links, and returns them as a policy. The address is the default base URL.
func (c *Config) linkPolicy(address string) (link.Policy, error) {
	p := link.Policy{
		MaxAliasLength: c.MaxAliasLength, Now: c.Clock.Now,
		DefaultTTL: time.Duration(c.DefaultTTL), KeepExpired: time.Duration(c.KeepExpired),
		KeepDeleted: time.Duration(c.KeepDeleted), RecycleAfter: time.Duration(c.RecycleAfter),
	}
	if c.Anonymous {
		p.AnonymousLimit = int(c.AnonymousLimit)
	}
	if p.MaxAliasLength < 1 || p.MaxAliasLength > link.AliasLengthLimit {
		return p, fmt.Errorf("--max-alias-length must be between 1 and %d", link.AliasLengthLimit)
	}
	var err error
	if p.Schemes, err = link.ParseSchemes(c.Schemes); err != nil {
		return p, fmt.Errorf("--schemes: %w", err)
	}
	if c.BaseURL != "" {
		address = c.BaseURL
	}
	p.Domains, err = link.NewDomains(address, c.Domains)
	return p, err
}

// visitorSettings checks the flags about visitors, and returns how to find their addresses and countries.
func (c *Config) visitorSettings() (proxies requester.Proxies, locate geo.Locator, err error) {
	if proxies, err = requester.ParseProxies(c.TrustedProxies); err != nil {
		return nil, nil, fmt.Errorf("--trusted-proxies: %w", err)
	}
	if c.CountryHeader != "" && !httpguts.ValidHeaderFieldName(c.CountryHeader) {
		return nil, nil, fmt.Errorf("--country-header %q is not the name of a header", c.CountryHeader)
	}
	if c.GeoIP == "" {
		return proxies, geo.BuiltIn, nil
	}
	if locate, err = geo.Open(c.GeoIP); err != nil {
		return nil, nil, fmt.Errorf("--geoip: %w", err)
	}
	return proxies, locate, nil
}
