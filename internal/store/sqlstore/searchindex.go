package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"shortlist/internal/lib/pace"
	"shortlist/internal/link"
)

// The search index is the table link_search, which has one document for each link and is indexed by trigrams. No
// request writes to it. The indexer follows the event feed with the cursor named 'search', after it has backfilled the
// links that are older than the index.

const (
	// indexInterval is long enough for a busy server's new links to be indexed together.
	indexInterval = 2 * time.Second
	// These bound one transaction of the indexer, for which a create may have to wait on SQLite.
	indexBatchLinks = 128
	indexBatchBytes = 32 << 10
	// indexBatchEvents bounds the events that one transaction looks through for those of links.
	indexBatchEvents = 5000
)

// How the indexer gives way to requests.
const (
	// rateWindow is the time over which it measures how fast events arrive. That is longer than a batch of an import.
	rateWindow = 2 * time.Second
	// While events arrive, it rests busyRests times as long as a batch took, and so has a tenth of the time.
	busyRests = 9
	// Above burstRate events a second, as in an import, it could not keep up on that tenth. It then rests for burstRest,
	// and catches up afterwards.
	burstRate = 1000
	burstRest = time.Second
)

// A document has a link's owner and the states that it can be in as markers, so that the index finds those too. No
// link's text has a marker in it, because that is in lower case.
const (
	disabledMarker  = "QXD"
	limitedMarker   = "QXL"
	scheduledMarker = "QXS"
)

func ownerMarker(owner int64) string { return fmt.Sprint("Q", owner, "Q") }

// stateMarkers has the marker that every link in a state has.
var stateMarkers = map[link.State]string{
	link.Disabled: disabledMarker, link.Exhausted: limitedMarker, link.Scheduled: scheduledMarker,
}

// documentColumns selects a link's owner, and the rest of its document as markers and as text. The owner is NULL for
// a tombstone, and for a link that an outer join has not found.
const documentColumns = `CASE WHEN removed_at IS NULL THEN links.owner END,
	CASE WHEN disabled THEN '` + disabledMarker + ` ' ELSE '' END
		|| CASE WHEN max_clicks > 0 THEN '` + limitedMarker + ` ' ELSE '' END
		|| CASE WHEN starts_at IS NULL THEN '' ELSE '` + scheduledMarker + ` ' END,
	coalesce(search || ' ' || url, '')`

const searchCursor = `event_cursors WHERE name = 'search'`

// isLinkEvent selects the events after which a link's document may be out of date.
var isLinkEvent = fmt.Sprintf(`type IN ('%s', '%s', '%s', '%s')`,
	link.Created.Name, link.Updated.Name, link.Deleted.Name, link.Restored.Name)

// RunIndexer keeps the search index up to date until ctx ends.
func (s *Store) RunIndexer(ctx context.Context, log *slog.Logger) {
	pace.Repeat(ctx, indexInterval, s.IndexAll, log, "the search index is falling behind")
}

// IndexAll brings the search index up to date. To leave the writer and the core to requests, it rests after each batch:
// for as long as the batch took, or for longer while events are arriving.
func (s *Store) IndexAll(ctx context.Context) error {
	_, position, err := s.EventRange(ctx)
	measured, rate := time.Now(), 1.0 // events a second; it assumes that there are some until it has measured
	for err == nil {
		start := time.Now()
		if more, err := s.IndexBatch(ctx); err != nil || !more {
			return err
		}
		rest := time.Since(start)
		if window := time.Since(measured); window >= rateWindow {
			before := position
			_, position, err = s.EventRange(ctx)
			measured, rate = time.Now(), float64(position-before)/window.Seconds()
		}
		if rate > burstRate {
			rest = max(burstRest, busyRests*rest)
		} else if rate > 0 {
			rest *= busyRests
		}
		if !pace.Wait(ctx, rest) {
			break
		}
	}
	return err
}

// IndexBatch indexes some links in one short transaction, and reports whether there may be more.
func (s *Store) IndexBatch(ctx context.Context) (more bool, err error) {
	// Looking first spares an idle store a transaction. A store whose links are on Cassandra has no cursor.
	more, err = s.lookup(ctx, `SELECT 1 FROM `+searchCursor+` AND (EXISTS (SELECT 1 FROM link_search_backfill)
		OR position < (SELECT max(position) FROM events))`, nil, new(int))
	if !more {
		return false, err
	}
	return true, s.transact(ctx, func(tx executor) error {
		// The cursor's lock makes two indexers take turns, so neither can store an older document over a newer one.
		var position, lastID int64
		if found, err := tx.row(`SELECT position FROM `+searchCursor+` FOR UPDATE`, nil, &position); !found {
			return err
		}
		switch backfilling, err := tx.row(`SELECT last_id FROM link_search_backfill`, nil, &lastID); {
		case err != nil:
			return err
		case backfilling:
			return tx.backfill(lastID)
		default:
			return tx.indexEvents(position)
		}
	})
}

// backfill indexes a batch of the links up to an ID, the highest first.
func (s executor) backfill(lastID int64) error {
	reached, full, err := s.indexLinks(`SELECT id, id, `+documentColumns+` FROM links
		WHERE id <= ? ORDER BY id DESC LIMIT ?`, lastID, indexBatchLinks)
	switch {
	case err != nil:
	case full:
		_, err = s.exec(`UPDATE link_search_backfill SET last_id = ?`, reached-1)
	default:
		_, err = s.exec(`DELETE FROM link_search_backfill`)
	}
	return err
}

// indexEvents indexes the links of a batch of the events after a position, as they are now, and moves the cursor.
func (s executor) indexEvents(after int64) error {
	var through int64
	if _, err := s.row(`SELECT coalesce(max(position), 0) FROM events`, nil, &through); err != nil || through <= after {
		return err
	}
	through = min(through, after+indexBatchEvents)
	reached, full, err := s.indexLinks(`SELECT position, subject, `+documentColumns+`
		FROM events LEFT JOIN links ON id = subject
		WHERE position > ? AND position <= ? AND `+isLinkEvent+` ORDER BY position LIMIT ?`,
		after, through, indexBatchLinks)
	if err != nil {
		return err
	}
	if full {
		through = reached
	}
	_, err = s.exec(`UPDATE event_cursors SET position = ? WHERE name = 'search'`, through)
	return err
}

var errBatchFull = errors.New("the batch is full")

// indexLinks stores the documents that a query selects, as rows of a place in its order, a link's ID and
// documentColumns. It returns the place of the last row that it took, and whether that filled the batch.
func (s executor) indexLinks(query string, args ...any) (reached int64, full bool, err error) {
	documents, rowCount, size := map[int64]string{}, 0, 0
	err = s.rows(query, args, func(rows *sql.Rows) error {
		var (
			id            int64
			owner         sql.NullInt64
			markers, text string
		)
		if err := rows.Scan(&reached, &id, &owner, &markers, &text); err != nil {
			return err
		}
		if documents[id] = ""; owner.Valid {
			documents[id] = ownerMarker(owner.Int64) + " " + markers + strings.ToLower(text)
		}
		if rowCount, size = rowCount+1, size+len(text); rowCount == indexBatchLinks || size >= indexBatchBytes {
			return errBatchFull
		}
		return nil
	})
	if full = errors.Is(err, errBatchFull); err != nil && !full {
		return 0, false, err
	}
	return reached, full, s.replaceDocuments(documents)
}

// replaceDocuments stores documents by their links' IDs. An empty one only deletes what is stored.
func (s executor) replaceDocuments(documents map[int64]string) error {
	if len(documents) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(documents)) // FTS5 starts a new segment at every ID that is out of order
	in, args := inList(ids)
	if _, err := s.exec(`DELETE FROM link_search WHERE rowid IN `+in, args...); err != nil {
		return err
	}
	var values []any
	for _, id := range ids {
		if documents[id] != "" {
			values = append(values, id, s.store.dialect.encodeDocument(documents[id]))
		}
	}
	if _, err := s.insert(`link_search`, `rowid, document`, ``, values); err != nil {
		return err
	}
	return s.store.dialect.mergeIndex(s)
}
