package link

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// urlReaders is how many lists of the links to a URL one plan reads at once.
const urlReaders = 4

// storedLinks is what a plan has read from the store.
type storedLinks struct {
	holders  holders
	claims   map[int64]int64          // see Store.ReuseClaims
	reusable map[*pendingLink][]*Link // the one link, if any, that could be reused for each
}

// holders has what is stored at each key that a chosen code could take: a tombstone, or the summary of a link.
type holders map[Ref]*Link

// readStored reads the links to reuse last. So a link that a concurrent request makes is either found there, or else
// makes the plan's commit conflict, on its alias or on its ReuseClaim.
func (s *Service) readStored(
	ctx context.Context, pending []pendingLink, readAhead holders, now time.Time,
) (stored storedLinks, err error) {
	if stored.holders = readAhead; readAhead == nil {
		if stored.holders, err = s.readHolders(ctx, pending, now); err != nil {
			return stored, err
		}
	}
	var (
		reusing []*pendingLink
		hashes  []int64
	)
	for i := range pending {
		if p := &pending[i]; p.reuse && p.err == nil {
			reusing, hashes = append(reusing, p), append(hashes, p.link.reuseHash())
		}
	}
	if len(reusing) == 0 {
		return stored, nil
	}
	if stored.claims, err = s.store.ReuseClaims(ctx, hashes); err != nil {
		return stored, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(urlReaders)
	found := make([][]*Link, len(reusing))
	for i, p := range reusing {
		group.Go(func() (err error) {
			found[i], err = s.findReusable(ctx, &p.link, now)
			return err
		})
	}
	err = group.Wait()
	stored.reusable = make(map[*pendingLink][]*Link, len(reusing))
	for i, p := range reusing {
		stored.reusable[p] = found[i]
	}
	return stored, err
}

func (s *Service) readHolders(ctx context.Context, pending []pendingLink, now time.Time) (holders, error) {
	var refs []Ref
	urls := map[string]string{}
	for i := range pending {
		if l := &pending[i].link; pending[i].err == nil && l.hasChosenCode() {
			refs, urls[l.URL] = append(refs, l.possibleRefs()...), l.URL
			refs = append(refs, l.forgivenRefs()...)
		}
	}
	found := holders{}
	err := s.store.EachLinkAt(ctx, refs, func(l *Link) {
		if l.Removed() {
			found[l.Ref()] = new(*l)
			return
		}
		// A holder's URL may be long, and is only ever compared with those of the pending links.
		l.URL = urls[l.URL]
		found[l.Ref()] = summarize(l, now).link()
	})
	return found, err
}

// possibleRefs returns the keys at which a link with this chosen code could be stored: folded, and as it is spelled.
func (l *Link) possibleRefs() []Ref {
	return slices.Compact([]Ref{{l.Domain, FoldCase(l.Code)}, {l.Domain, l.Code}})
}

// forgivenRefs returns the keys of the links that a visit to this code would open if no link had the code itself.
func (l *Link) forgivenRefs() (refs []Ref) {
	if last := l.Code[len(l.Code)-1]; isAlphanumeric(last) {
		return nil
	}
	for _, reading := range Readings(l.Code)[1:] {
		refs = append(refs, (&Link{Domain: l.Domain, Code: reading.Code}).possibleRefs()...)
	}
	return refs
}

// summary is as much of a live link as a plan's decisions depend on. A whole link may take megabytes.
type summary struct {
	domain, code, url string
	kind              Kind
	owner, imported   int64
	reusable          bool
}

func summarize(l *Link, now time.Time) *summary {
	return &summary{
		domain: l.Domain, code: strings.Clone(l.Code), url: l.URL, kind: l.Kind, owner: l.Owner, imported: l.Imported,
		reusable: l.isReusable(now),
	}
}

// link returns a link about which a plan decides as it would about the original.
func (s *summary) link() *Link {
	return &Link{
		Domain: s.domain, Code: s.code, URL: s.url, Kind: s.kind, Owner: s.owner, Imported: s.imported,
		Disabled: !s.reusable,
	}
}

// isSummary reports whether l was made by summary.link, which gives it no Version.
func (l *Link) isSummary() bool { return l.Version == 0 }
