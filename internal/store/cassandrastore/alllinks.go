package cassandrastore

import (
	"context"
	"encoding/base64"
	"iter"
	"slices"

	"shortlist/internal/lib/fault"
)

// Every link is also in the list of all workspaces. Release 1 had no such list, so a worker adds its links.

const (
	// listOfAll is that list's name, which is that of no owner's.
	listOfAll = "all"
	// shardsOfAll is how many partitions each of its blocks is spread over, since every create writes to it.
	shardsOfAll = 16
	// metaAllLinks is allLinksListed once that is done, and until then says how far the worker has got.
	metaAllLinks   = "all_links"
	allLinksListed = "listed"
	slotsPerFetch  = 500
)

// readTagOfAll is like readNewestFirst, for the links of all workspaces that have a tag. It merges the owners' lists.
func (s *Store) readTagOfAll(ctx context.Context, tag string, before listCursor, n int) iter.Seq2[[]listEntry, error] {
	return func(yield func([]listEntry, error) bool) {
		owners, err := s.sql.OwnersOfTag(ctx, tag)
		for more := true; more; {
			var merged []listEntry
			for some := range slices.Chunk(owners, maxParallel) {
				parts := make([][]listEntry, len(some))
				if err == nil {
					err = inParallel(len(some), func(i int) (err error) {
						parts[i], err = s.readFirst(ctx, tagsList(some[i], tag), before, n)
						return err
					})
				}
				merged = newestOf(n, append(parts, merged))
			}
			if more = yield(merged, err) && err == nil && len(merged) == n; more {
				before = merged[n-1].listCursor
			}
		}
	}
}

// readFirst returns a list's latest entries before a cursor: at least n, if it has that many.
func (s *Store) readFirst(ctx context.Context, list string, before listCursor, n int) (first []listEntry, _ error) {
	for entries, err := range s.readNewestFirst(ctx, list, before, n) {
		if first = append(first, entries...); err != nil || len(first) >= n {
			return first, err
		}
	}
	return first, nil
}

// checkListOfAll returns an error while the list of all lacks links.
func (s *Store) checkListOfAll(ctx context.Context) error {
	state, err := s.readMetadata(ctx, metaAllLinks)
	if err == nil && state != allLinksListed {
		return fault.StoreUnavailable.New(
			"the list of all workspaces' links is being built after an upgrade; try again later, or name one workspace")
	}
	return err
}

// ListOlderLinks adds the next slots' links to the list of all, and reports whether there may be more. A link that
// changes meanwhile needs no care, since each entry is written with the version that was read.
func (s *Store) ListOlderLinks(ctx context.Context) (more bool, _ error) {
	state, err := s.readMetadata(ctx, metaAllLinks)
	if err != nil || state == allLinksListed {
		return false, err
	}
	from, _ := base64.StdEncoding.DecodeString(state) // anything else starts over
	slots := s.session.Query(`SELECT links FROM slots`).PageSize(slotsPerFetch).PageState(from).IterContext(ctx)
	var rows []row
	for links := (map[string]string{}); slots.Scan(&links); {
		for key := range links {
			if l, err := slotLinks(links).link(key, 0); err == nil && !l.Removed() {
				rows = append(rows, listRows(&l, listOfAll, l.CreatedAt)...)
			}
		}
	}
	if state = base64.StdEncoding.EncodeToString(slots.PageState()); state == "" {
		state = allLinksListed
	}
	if err := slots.Close(); err != nil {
		return false, unavailable(err)
	}
	if err := s.write(ctx, rows); err != nil {
		return false, err
	}
	return state != allLinksListed, s.setMetadata(ctx, metaAllLinks, state)
}
