package cassandrastore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"shortlist/internal/link"
)

// A list is a set of links in order of a time, and then of ID: an owner's or a tag's by their creation, say. Cassandra
// sorts only within a partition, and refuses a read that meets 100,000 deleted rows. So a list is cut into bounded
// partitions, one for each hour and each block of 65,536 link IDs, and takes three tables:
//
//	hours     a directory: the hours in which a list has entries
//	blocks    a directory: the blocks that a list has in one hour
//	listings  the entries of one list, hour and block
//
// A reader goes through the hours in order. The blocks of one hour overlap in time, so it merges their entries.
// Deleting an entry leaves the directories alone; a reader who finds a whole block or hour empty prunes it from them.

const (
	// A link's block is its ID without this many low bits.
	idBlockBits = 16
	// urlBuckets bounds the links to one URL that an owner's reuse can choose from. Each bucket keeps its latest link.
	urlBuckets = 4096
	// pruneMargin is longer than directoryCacheTTL, the duration of a change and the skew of clocks together.
	pruneMargin = 10 * time.Minute
	// lastExpiryYear bounds the directory of expiries, whose hours users choose.
	lastExpiryYear = 2200
	// directoryRowsPerFetch is how many of a list's hours or blocks are fetched at a time.
	directoryRowsPerFetch = 100

	// The names of two lists: all links by the time of their expiry, and all tombstones by the time of their removal.
	expiries = "expiries"
	removals = "removals"
)

func ownersList(owner int64) string           { return fmt.Sprint(owner) }
func tagsList(owner int64, tag string) string { return fmt.Sprint(owner, "/", tag) }

func hourOf(micros int64) int64 { return time.UnixMicro(micros).Truncate(time.Hour).Unix() / 3600 }

func urlHash(owner int64, url string) int64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(owner)), url...))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// rowHashKey takes the place of a URL, so that the table urls also finds a link by its row hash. No URL is like it.
func rowHashKey(hash int64) string { return "row " + strconv.FormatInt(hash, 10) }

// domainPartition returns a domain as a partition key, which must not be empty.
func domainPartition(domain string) string { return domain + "/" }

// rowsOf returns the rows that a link has apart from its slot. A nil or empty link has none.
func rowsOf(l *link.Link) (rows []row) {
	if l == nil || l.ID == 0 {
		return nil
	}
	key := l.Ref().Key
	add := func(t *table, timestamp int64, values ...any) {
		rows = append(rows, row{table: t, timestamp: timestamp, values: values})
	}
	addToList := func(list string, at time.Time) { rows = append(rows, listRows(l, list, at)...) }
	if add(domainTable, 0, domainPartition(l.Domain)); l.Erased() {
		addToList(removals, l.RemovedAt)
		return rows
	}
	add(linkByIDTable, l.Version, l.ID, l.ID, l.Owner, l.Domain, key)
	if l.InBin() {
		addToList(binList(l.Owner), l.RemovedAt)
		addToList(deletions, l.RemovedAt)
		return rows
	}
	bucket := l.ID % urlBuckets
	if l.HasRowHash() {
		bucket += urlBuckets // so that an import never pushes out an older link that its second run will look for
		add(urlTable, l.Version, urlHash(l.Owner, rowHashKey(l.Imported)), l.ID, l.CreatedAt.UnixMicro(), l.ID, l.Domain, key)
	}
	add(urlTable, l.ID<<16|min(l.Version, math.MaxUint16), urlHash(l.Owner, l.URL), bucket,
		l.CreatedAt.UnixMicro(), l.ID, l.Domain, key)
	addToList(ownersList(l.Owner), l.CreatedAt)
	addToList(listOfAll, l.CreatedAt)
	for _, tag := range l.Tags {
		addToList(tagsList(l.Owner, link.FoldCase(tag)), l.CreatedAt)
	}
	if !l.ExpiresAt.IsZero() && l.ExpiresAt.Year() <= lastExpiryYear {
		addToList(expiries, l.ExpiresAt)
	}
	return rows
}

// listRows returns a link's entry in a list, and the rows of the directories that lead to it.
func listRows(l *link.Link, list string, at time.Time) []row {
	hour, block := hourOf(at.UnixMicro()), l.ID>>idBlockBits
	if list == listOfAll {
		block = block*shardsOfAll + l.ID%shardsOfAll
	}
	return []row{
		{
			table: entryTable, timestamp: l.Version,
			values: []any{list, hour, block, at.UnixMicro(), l.ID, l.Domain, l.Ref().Key},
		},
		{table: blockTable, values: []any{list, hour, block}},
		{table: hourTable, values: []any{list, hour}},
	}
}

// listCursor is a place in a list: a time in Unix microseconds, and a link's ID.
type listCursor struct{ at, id int64 }

func (p listCursor) compare(q listCursor) int {
	return cmp.Or(cmp.Compare(p.at, q.at), cmp.Compare(p.id, q.id))
}

// listEntry is a row of a list. It points to a link, which may have changed since the row was written.
type listEntry struct {
	listCursor
	link.Ref
}

func entryFields(e *listEntry) []any { return []any{&e.at, &e.id, &e.Domain, &e.Key} }

func newestFirst(a, b listEntry) int { return b.compare(a.listCursor) }

// newestOf returns the latest n entries of some parts, in order. A link that is being moved may be in two.
func newestOf(n int, parts [][]listEntry) []listEntry {
	merged := slices.Concat(parts...)
	slices.SortFunc(merged, newestFirst)
	merged = slices.Compact(merged)
	return merged[:min(len(merged), n)]
}

const selectEntries = `SELECT at, id, domain, key FROM listings WHERE list = ? AND hour = ? AND block = ? AND `

// readNewestFirst yields a list's entries before a cursor, the latest first, and at most n at a time.
func (s *Store) readNewestFirst(
	ctx context.Context, list string, before listCursor, n int,
) iter.Seq2[[]listEntry, error] {
	return func(yield func([]listEntry, error) bool) {
		cursorHour := hourOf(before.at)
		hours := s.session.Query(`SELECT hour FROM hours WHERE list = ? AND hour <= ? ORDER BY hour DESC`, list, cursorHour).
			PageSize(directoryRowsPerFetch)
		for hour, err := range queryRows(ctx, hours, oneField[int64]) {
			var blocks []int64
			if err == nil {
				query := s.session.Query(`SELECT block FROM blocks WHERE list = ? AND hour = ?`, list, hour)
				blocks, err = queryAll(ctx, query, oneField[int64])
			}
			// Finding nothing shows that the hour is empty only if the cursor has hidden no part of it.
			for wholeHour, more := hour < cursorHour, true; more && err == nil; wholeHour = false {
				var page []listEntry
				if page, err = s.readHour(ctx, list, hour, blocks, before, n); len(page) > 0 {
					if before = page[len(page)-1].listCursor; !yield(page, nil) {
						return
					}
				} else if wholeHour && err == nil {
					err = s.prune(ctx, hourTable, list, hour)
				}
				more = len(page) == n
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// readHour returns an hour's latest n entries before a cursor. It reads n from each block, and merges them.
func (s *Store) readHour(
	ctx context.Context, list string, hour int64, blocks []int64, before listCursor, n int,
) (merged []listEntry, _ error) {
	for some := range slices.Chunk(blocks, maxParallel) {
		parts := make([][]listEntry, len(some))
		if err := inParallel(len(some), func(i int) (err error) {
			query := s.session.Query(selectEntries+`(at, id) < (?, ?) LIMIT ?`, list, hour, some[i], before.at, before.id, n)
			parts[i], err = queryAll(ctx, query, entryFields)
			if err == nil && len(parts[i]) == 0 && hour < hourOf(before.at) { // all of the block has been deleted
				err = s.prune(ctx, blockTable, list, hour, some[i])
			}
			return err
		}); err != nil {
			return nil, err
		}
		merged = newestOf(n, append(parts, merged))
	}
	return merged, nil
}

// prune takes a partition that was found empty out of a directory, so that nobody reads through its deleted rows again.
// The deletion's timestamp is in the past, so it spares a row that a new link has just written.
func (s *Store) prune(ctx context.Context, directory *table, primaryKey ...any) error {
	past := s.Clock.Trusted().Add(-pruneMargin).UnixMicro()
	return unavailable(s.send(ctx, []*row{{table: directory, timestamp: past, values: primaryKey, deleted: true}}))
}

// readByURL is like readNewestFirst, for an owner's links to a URL. It yields all of them together.
func (s *Store) readByURL(
	ctx context.Context, owner int64, url string, before listCursor,
) iter.Seq2[[]listEntry, error] {
	return func(yield func([]listEntry, error) bool) {
		query := s.session.Query(`SELECT at, id, domain, key FROM urls WHERE hash = ?`, urlHash(owner, url))
		entries, err := queryAll(ctx, query, entryFields)
		slices.SortFunc(entries, newestFirst)
		yield(slices.DeleteFunc(entries, func(e listEntry) bool { return e.compare(before) >= 0 }), err)
	}
}
