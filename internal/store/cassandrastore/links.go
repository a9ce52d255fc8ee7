package cassandrastore

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// Link implements link.Reader, with one read of one partition.
func (s *Store) Link(ctx context.Context, refs ...link.Ref) (link.Link, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout) // other visits may share this read
	defer cancel()
	links, err := s.readSlot(ctx, slotOf(refs[0]))
	if err != nil {
		return link.Link{}, err
	}
	for _, ref := range refs {
		l, err := links.link(ref.Key, s.sql.FormerTTL())
		if errors.Is(err, link.ErrNotFound) {
			continue
		}
		if l.MaxClicks > 0 && err == nil {
			l.Used, err = s.sql.CountedVisits(ctx, l.ID)
		}
		return l, err
	}
	return link.Link{}, link.ErrNotFound
}

// EachLinkAt implements link.Store.
func (s *Store) EachLinkAt(ctx context.Context, refs []link.Ref, each func(*link.Link)) error {
	var oneAtATime sync.Mutex
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(link.ReadChunkSize)
	for i := 0; i < len(refs) && failed.Err() == nil; i++ {
		group.Go(func() error {
			l, err := s.Link(ctx, refs[i])
			if errors.Is(err, link.ErrNotFound) {
				return nil
			}
			if err == nil {
				oneAtATime.Lock()
				defer oneAtATime.Unlock()
				each(&l)
			}
			return err
		})
	}
	return group.Wait()
}

// EachImportedLink implements link.Store.
func (s *Store) EachImportedLink(ctx context.Context, owner int64, hashes []int64, each func(*link.Link)) error {
	wanted := func(l *link.Link) bool { return l.Owner == owner && slices.Contains(hashes, l.Imported) }
	// A change that has committed is in no list until it is finished.
	err := s.recoverIntents(ctx, time.Now().Add(claimTimeout), func(c link.Change) bool { return wanted(&c.New) })
	if err != nil {
		return err
	}
	refs := make([][]link.Ref, len(hashes))
	if err := inParallel(len(hashes), func(i int) (err error) {
		query := s.session.Query(`SELECT domain, key FROM urls WHERE hash = ?`, urlHash(owner, rowHashKey(hashes[i])))
		refs[i], err = queryAll(ctx, query, func(r *link.Ref) []any { return []any{&r.Domain, &r.Key} })
		return err
	}); err != nil {
		return err
	}
	return s.EachLinkAt(ctx, slices.Concat(refs...), func(l *link.Link) {
		if wanted(l) {
			each(l)
		}
	})
}

// DomainsWithLinks implements link.Store. A domain stays in the list once it has had a link.
func (s *Store) DomainsWithLinks(ctx context.Context) (domains []string, _ error) {
	keys, err := queryAll(ctx, s.session.Query(`SELECT domain FROM domains`), oneField[string])
	for _, key := range keys {
		if key != domainPartition("") {
			domains = append(domains, strings.TrimSuffix(key, domainPartition("")))
		}
	}
	return domains, err
}

// ImportBatchSize is how many links an import should commit at once. Each link has a lightweight transaction of its
// own, so a larger batch would gain nothing.
const ImportBatchSize = link.MaxBatch / 2

// startOfPage returns the cursor before which a filter's links are read, newest first.
func startOfPage(f link.Filter) listCursor {
	if f.After == nil {
		return listCursor{math.MaxInt64, math.MaxInt64}
	}
	return listCursor{f.After.CreatedAt.UnixMicro(), f.After.ID}
}

// Links implements link.Store.
func (s *Store) Links(ctx context.Context, f link.Filter) ([]link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	entries, err := s.entriesFor(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.loadPage(ctx, entries, f, func(l *link.Link) bool { return matchesFilter(l, &f) })
}

// entriesFor returns the entries of the shortest list that has all links that match a filter.
func (s *Store) entriesFor(ctx context.Context, f link.Filter) (entries iter.Seq2[[]listEntry, error], _ error) {
	switch before := startOfPage(f); {
	case f.URL != "":
		// A change that has committed is in no list until it is finished, and a list by URL must miss none.
		toURL := func(c link.Change) bool { return c.New.Owner == f.Owner && c.New.URL == f.URL }
		if err := s.recoverIntents(ctx, time.Now().Add(claimTimeout), toURL); err != nil {
			return nil, err
		}
		entries = s.readByURL(ctx, f.Owner, f.URL, before)
	case f.AllOwners && len(f.Tags) > 0:
		entries = s.readTagOfAll(ctx, f.Tags[0], before, f.Limit)
	case f.AllOwners:
		if err := s.checkListOfAll(ctx); err != nil {
			return nil, err
		}
		entries = s.readNewestFirst(ctx, listOfAll, before, f.Limit)
	case len(f.Tags) > 0:
		entries = s.readNewestFirst(ctx, tagsList(f.Owner, f.Tags[0]), before, f.Limit)
	default:
		entries = s.readNewestFirst(ctx, ownersList(f.Owner), before, f.Limit)
	}
	return entries, nil
}

// loadPage returns the first wanted links that a list points to, as many as a filter takes, with their totals.
func (s *Store) loadPage(
	ctx context.Context, entries iter.Seq2[[]listEntry, error], f link.Filter, wanted func(*link.Link) bool,
) (links []link.Link, _ error) {
	for some, err := range entries {
		for len(some) > 0 && err == nil {
			var more []link.Link
			n := min(len(some), f.Limit, link.ReadChunkSize)
			more, err = s.loadEntries(ctx, some[:n], wanted)
			more, full := f.Cut(more)
			if links, some = append(links, more...), some[n:]; full {
				return links, s.addTotals(ctx, links)
			}
			f.Deduct(more)
		}
		if err != nil {
			return nil, err
		}
	}
	return links, s.addTotals(ctx, links)
}

func matchesFilter(l *link.Link, f *link.Filter) bool {
	return !l.Removed() && (l.Owner == f.Owner || f.AllOwners) &&
		(f.URL == "" || l.URL == f.URL) && (f.State == "" || l.State(f.Now) == f.State) &&
		(len(f.Tags) == 0 || slices.ContainsFunc(l.Tags, func(tag string) bool { return link.FoldCase(tag) == f.Tags[0] }))
}

// loadEntries returns the links that some entries point to, in order, without those that are gone or not wanted.
func (s *Store) loadEntries(
	ctx context.Context, entries []listEntry, wanted func(*link.Link) bool,
) ([]link.Link, error) {
	links := make([]link.Link, len(entries))
	if err := inParallel(len(entries), func(i int) error {
		l, err := s.Link(ctx, entries[i].Ref)
		if errors.Is(err, link.ErrNotFound) {
			return nil
		}
		if err == nil && l.ID == entries[i].id && wanted(&l) {
			links[i] = l
		}
		return err
	}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(links, func(l link.Link) bool { return l.ID == 0 }), nil
}

// maxCounted bounds the links that Count reads, one by one.
const maxCounted = 5000

// Count implements link.Store.
func (s *Store) Count(ctx context.Context, owner int64) (count link.Count, _ error) {
	for f := (link.Filter{MaxBytes: link.MaxPageBytes}).In(owner); count.Links <= maxCounted; {
		f.Limit = maxCounted + 1 - int(count.Links)
		links, err := s.Links(ctx, f)
		for i := range links {
			count.Links++
			count.Clicks += links[i].Clicks + links[i].ImportedClicks
		}
		if err != nil || !f.Full(links) {
			return count, err
		}
		f.After = links[len(links)-1].Position()
	}
	return link.Count{}, fault.NotSupported.New("this server cannot count more than %d links of one user", maxCounted)
}

// LinksByID implements link.Store.
func (s *Store) LinksByID(ctx context.Context, ids []int64) ([]link.Link, error) {
	return s.linksByID(ctx, ids, func(l *link.Link) bool { return !l.Removed() })
}

// EachCode implements click.CodeStore.
func (s *Store) EachCode(ctx context.Context, ids []int64, each func(id int64, domain, code string)) error {
	const linksAtOnce = 128 // since each is read whole
	for some := range slices.Chunk(ids, linksAtOnce) {
		links, err := s.linksWithoutTotals(ctx, some, func(l *link.Link) bool { return !l.Erased() })
		if err != nil {
			return err
		}
		for i := range links {
			each(links[i].ID, links[i].Domain, links[i].Code)
		}
	}
	return nil
}

func (s *Store) linksByID(ctx context.Context, ids []int64, wanted func(*link.Link) bool) ([]link.Link, error) {
	links, err := s.linksWithoutTotals(ctx, ids, wanted)
	if err != nil {
		return nil, err
	}
	return links, s.addTotals(ctx, links)
}

func (s *Store) linksWithoutTotals(
	ctx context.Context, ids []int64, wanted func(*link.Link) bool,
) ([]link.Link, error) {
	entries := make([]listEntry, len(ids))
	if err := inParallel(len(ids), func(i int) (err error) {
		query := s.session.Query(`SELECT subject, domain, key FROM heads WHERE family = ? AND subject = ?`, ids[i], ids[i])
		entries[i], err = queryFirst(ctx, query, func(e *listEntry) []any { return []any{&e.id, &e.Domain, &e.Key} })
		return err
	}); err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e listEntry) bool { return e.Key == "" })
	return s.loadEntries(ctx, entries, wanted)
}

func (s *Store) addTotals(ctx context.Context, links []link.Link) error {
	return inParallel(len(links), func(i int) (err error) {
		links[i].Totals, err = s.Totals(ctx, links[i].ID)
		return err
	})
}

// Totals implements link.Store.
func (s *Store) Totals(ctx context.Context, id int64) (link.Totals, error) {
	return queryFirst(ctx, s.session.Query(`SELECT clicks, bots FROM heads WHERE family = ? AND subject = ?`, id, id),
		func(t *link.Totals) []any { return []any{&t.Clicks, &t.Bots} })
}
