// Package moderation is how administrators deal with abusive links: the blocklist of domains that no link may lead to,
// and the abuse reports that visitors send.
package moderation

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

const (
	// MaxBlocks bounds the blocklist.
	MaxBlocks = 1_000_000
	// MaxNewBlocks bounds what one request adds.
	MaxNewBlocks = 10_000

	maxDomainBytes = 253
)

// BlocklistChanged is the event of blocking or unblocking domains.
var BlocklistChanged = event.Define[event.NoData]("blocklist.changed")

// ErrNotBlocked means that a domain is not on the blocklist.
var ErrNotBlocked = fault.DomainNotBlocked.New("the blocklist has no such domain")

// Block is a domain that no link may lead to. It covers its subdomains.
type Block struct {
	Domain    string
	CreatedAt time.Time
}

// BlocklistStore keeps the blocklist.
type BlocklistStore interface {
	unit.Committer
	// Blocks lists the blocked domains in order of name, after the given one.
	Blocks(ctx context.Context, after string, limit int) ([]Block, error)
}

// BlockDomains is the write that adds to the blocklist.
type BlockDomains struct {
	Domains []string
	At      time.Time
	Added   int // the result: how many were new
}

// UnblockDomain is the write that takes a domain off the blocklist. It may be refused with ErrNotBlocked.
type UnblockDomain struct{ Domain string }

// Blocklist manages the blocked domains, and keeps a copy of them in memory for visits. It implements link.Blocklist.
type Blocklist struct {
	store    BlocklistStore
	now      func() time.Time
	follower *event.Follower
	domains  atomic.Pointer[map[string]struct{}] // replaced, never changed
}

// NewBlocklist returns a blocklist that is empty until the feed's first Sync.
func NewBlocklist(store BlocklistStore, feed *event.Feed, now func() time.Time) *Blocklist {
	b := &Blocklist{store: store, now: now}
	b.domains.Store(&map[string]struct{}{})
	b.follower = feed.Follow(event.Subscription{
		Name: "blocklist", Types: []string{BlocklistChanged.Name},
		Apply: func(ctx context.Context, _ []event.Event) error { return b.reload(ctx) },
		Reset: func(ctx context.Context, _ int64) error { return b.reload(ctx) },
	})
	return b
}

func (b *Blocklist) reload(ctx context.Context) error {
	domains := make(map[string]struct{}, b.Len())
	for after, more := "", true; more; {
		blocks, err := b.store.Blocks(ctx, after, MaxNewBlocks)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			domains[block.Domain], after = struct{}{}, block.Domain
		}
		more = len(blocks) == MaxNewBlocks
	}
	b.domains.Store(&domains)
	return nil
}

// Len implements link.Blocklist.
func (b *Blocklist) Len() int { return len(*b.domains.Load()) }

// Match implements link.Blocklist.
func (b *Blocklist) Match(location string) string {
	if b.Len() == 0 {
		return ""
	}
	return b.matchHost(strings.TrimRight(link.HostOf(location), "."))
}

// matchHost returns the host itself, or else the nearest domain above it, that is on the blocklist. It may return "".
func (b *Blocklist) matchHost(host string) string {
	domains := *b.domains.Load()
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		if _, blocked := domains[host]; blocked {
			return host
		}
	}
	return ""
}

// BlockedBy returns the entry of the blocklist that covers a domain, or "" if none does.
func (b *Blocklist) BlockedBy(ctx context.Context, caller account.Caller, text string) (string, error) {
	domain, err := parseDomain("domain", text)
	if err = cmp.Or(caller.Require(account.Admin), err); err != nil {
		return "", err
	}
	err = b.follower.Sync(ctx) // another node may just have changed the list
	return b.matchHost(domain), err
}

// Add blocks domains, all or none, and returns how many were new.
func (b *Blocklist) Add(ctx context.Context, caller account.Caller, given []string) (added int, err error) {
	if err := caller.Require(account.Admin); err != nil {
		return 0, err
	}
	if len(given) > MaxNewBlocks || len(given)+b.Len() > MaxBlocks {
		return 0, fault.LimitReached.Field("domains", "can have %d at a time, and the blocklist %d in all",
			MaxNewBlocks, MaxBlocks)
	}
	block := &BlockDomains{Domains: make([]string, len(given)), At: b.now()}
	for i, text := range given {
		if block.Domains[i], err = parseDomain("domains", text); err != nil {
			return 0, err
		}
	}
	var d account.AuditDetails
	d.Add(true, "domains", block.Domains)
	err = b.commit(ctx, block, caller.Audit(b.now(), "blocklist.add", "blocklist", d.String()))
	return block.Added, err
}

// Remove takes a domain off the blocklist. A domain above it may still block it.
func (b *Blocklist) Remove(ctx context.Context, caller account.Caller, text string) error {
	if err := caller.Require(account.Admin); err != nil {
		return err
	}
	domain, err := parseDomain("domain", text)
	if err != nil {
		return err
	}
	err = b.commit(ctx, UnblockDomain{domain}, caller.Audit(b.now(), "blocklist.remove", "blocklist", "domain: "+domain))
	if above := b.matchHost(domain); errors.Is(err, ErrNotBlocked) && above != "" {
		return fault.DomainNotBlocked.New("the blocklist has no such domain; %s is blocked as a part of %s", domain, above)
	}
	return err
}

// commit stores a change to the blocklist, and makes it take effect on this node at once.
func (b *Blocklist) commit(ctx context.Context, change unit.Write, entry *account.AuditEntry) error {
	err := b.store.Commit(ctx, change, entry, BlocklistChanged.New(b.now(), 0, 0, event.NoData{}))
	_ = b.follower.Sync(ctx) // if this fails, the next poll catches up
	return err
}

// List returns a page of the blocklist, by name.
func (b *Blocklist) List(
	ctx context.Context, caller account.Caller, cursor string, limit int,
) (blocks []Block, next string, err error) {
	after, err := paging.ParseText(cursor)
	if err = cmp.Or(caller.Require(account.Admin), err); err != nil {
		return nil, "", err
	}
	blocks, err = b.store.Blocks(ctx, after, limit+1)
	blocks, next = paging.Cut(blocks, limit, func(last *Block) string { return paging.Text(last.Domain) })
	return blocks, next, err
}

// parseDomain takes a domain as people paste it: alone, after a wildcard, or as a URL without a path.
func parseDomain(field, text string) (string, error) {
	address := strings.TrimSpace(text)
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		address = rest
	}
	host, rest, err := link.SplitHost(strings.TrimLeft(address, "*."))
	domain := strings.TrimRight(host, ".")
	if err != nil || domain == "" || len(domain) > maxDomainBytes ||
		strings.Contains(domain, "*") || strings.Contains(address, "@") {
		return "", fault.InvalidValue.Field(field, "%.80q is not a domain such as example.com", text)
	}
	if strings.Trim(rest, "/") != "" {
		return "", fault.InvalidValue.Field(field, "%.80q has a path; only a whole domain can be blocked, such as %s",
			text, domain)
	}
	return domain, nil
}
