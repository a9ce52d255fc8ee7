package link

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"time"
)

const (
	// ReuseClaimLife is how long a ReuseClaim is kept, which is far longer than any request takes.
	ReuseClaimLife = time.Hour
	// reusePage is how many links to one URL are read at a time.
	reusePage = 100
)

// ReuseClaim keeps two concurrent requests, even on different nodes, from each making a link that the other should
// have reused. A request reads the claim on its URL before it looks for a link, and moves the claim when it commits a
// new one. The later of two therefore meets a conflict, looks again, and finds the link of the earlier.
// Imports claim their row hashes in the same way.
type ReuseClaim struct {
	Hash int64 // of the owner, the domain and the URL, or else of the owner and a row hash
	// Old is the ID of the link that had the claim when it was read, or 0. That link must still have it, unless the
	// claim has been dropped. New is the ID of the link that gets it.
	Old, New int64
	At       time.Time
}

// ReuseClaims is the write that moves some claims.
type ReuseClaims []ReuseClaim

// claimHash is cryptographic, so that nobody can choose a URL that collides with another user's claim.
func (p *pendingLink) claimHash() int64 {
	var claimed []byte
	if l := &p.link; l.HasRowHash() && !p.firstBare {
		claimed = fmt.Appendf(nil, "%d %d", l.Owner, l.Imported)
	} else {
		claimed = fmt.Appendf(nil, "%d %q %q", l.Owner, l.Domain, l.URL)
	}
	sum := sha256.Sum256(claimed)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// reuseClaims returns the claims for the plan's links that a concurrent request could reuse, or an import could find.
func (p *plan) reuseClaims() (claims ReuseClaims) {
	claimed := map[int64]bool{}
	for _, c := range p.changes {
		l := &c.New
		if c.origin == nil || !l.HasRowHash() && (!c.origin.reuse || !l.isReusable(p.now)) {
			continue
		}
		if hash := c.origin.claimHash(); !claimed[hash] {
			claimed[hash] = true
			claims = append(claims, ReuseClaim{Hash: hash, Old: p.stored.claims[hash], New: l.ID, At: p.now})
		}
	}
	return claims
}

// findReusable returns the owner's newest stored link that pickReusable takes for wanted, as a list of one or none.
func (s *Service) findReusable(ctx context.Context, wanted *Link, now time.Time) ([]*Link, error) {
	for l, err := range s.linksTo(ctx, Filter{Owner: wanted.Owner, URL: wanted.URL, State: Active, Now: now}) {
		if err != nil {
			return nil, err
		}
		if pickReusable([]*Link{l}, wanted, now) != nil {
			return []*Link{l.withoutLocations()}, nil // a copy, which does not keep the whole page in memory
		}
	}
	return nil, nil
}

// linksTo yields the links that match a filter with a URL, newest first. An error is the last thing that it yields.
func (s *Service) linksTo(ctx context.Context, filter Filter) iter.Seq2[*Link, error] {
	return func(yield func(*Link, error) bool) {
		filter.Limit, filter.MaxBytes = reusePage, MaxPageBytes/urlReaders
		for {
			links, err := s.store.Links(ctx, filter)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range links {
				if !yield(&links[i], nil) {
					return
				}
			}
			if !filter.Full(links) {
				return
			}
			filter.After = links[len(links)-1].Position()
		}
	}
}

// pickReusable returns the first active link that can take the place of wanted, or nil.
func pickReusable(links []*Link, wanted *Link, now time.Time) *Link {
	for _, l := range links {
		if l.isReusable(now) && l.satisfies(wanted) {
			return l
		}
	}
	return nil
}

// isReusable reports whether l may be returned in place of a new link. An anonymous link may not, since somebody else
// chose its title and its expiry.
func (l *Link) isReusable(now time.Time) bool {
	anonymous := l.APIKey == 0 && slices.Contains(l.Tags, AnonymousTag)
	return l.isPlain() && !anonymous && l.State(now) == Active
}

// isPlain reports whether every visitor is sent to the link's URL.
func (l *Link) isPlain() bool { return !l.Protected() && l.Rules == nil }

// satisfies reports whether l has the URLs, the domain, the Forwarding, the tracking, and the alias or length of code
// that a plain link asks for.
func (l *Link) satisfies(wanted *Link) bool {
	switch {
	case l.URL != wanted.URL || l.Domain != wanted.Domain || l.ExpiredURL != wanted.ExpiredURL || !wanted.isPlain():
		return false
	case l.Forwarding != wanted.Forwarding, wanted.Preview != Preview{} && l.Preview != wanted.Preview:
		return false
	case l.TrackConversions != wanted.TrackConversions:
		return false
	case wanted.Kind == Alias:
		return l.Ref() == wanted.Ref() && (l.Kind == Alias || l.Code == wanted.Code)
	default:
		return wanted.Kind != Long || l.Kind == Long
	}
}
