package click

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

const (
	// MaxRawPage is how many clicks List returns at most.
	MaxRawPage = 1000
	// streamChunk is how many clicks a stream holds at a time.
	streamChunk = 2048
	// maxCachedCodes is how many links' codes a stream remembers.
	maxCachedCodes = 1 << 17
	// maxIndexWait is how long a reader waits for the latest batches to be indexed, before it goes without them.
	maxIndexWait = 2 * time.Second
)

// RawClick is one click as it is listed. Its values are those that a report shows. Of a bot, only the country is kept.
type RawClick struct {
	ID           Cursor
	At           time.Time
	Link         int64
	Domain, Code string // empty once the link has been erased

	Country, Referrer, Browser, System, Device string
	Bot                                        bool
}

// RawPage is some clicks, oldest first.
type RawPage struct {
	Clicks []RawClick
	Next   Cursor // to go on from; never the zero Cursor
	More   bool   // whether there are clicks after Next already
}

// CodeStore looks up links' codes.
type CodeStore interface {
	// EachCode calls each for those of some links that are in use or in the bin, in any order and one call at a time.
	EachCode(ctx context.Context, ids []int64, each func(id int64, domain, code string)) error
}

// RawClicks lists single clicks from the ledger. A click belongs to the owner whom its link had at the time.
type RawClicks struct {
	Index      *Index
	Links      CodeStore
	DomainName func(stored string) string
	Log        *slog.Logger
}

// Now returns the cursor for the clicks that have yet to reach the ledger.
func (r *RawClicks) Now(ctx context.Context) (Cursor, error) {
	_, head, err := r.Index.store.ClickPositions(ctx)
	if err != nil {
		return Cursor{}, err
	}
	return r.afterBatch(ctx, head)
}

// List returns a page of the clicks of the caller's workspace. The cursor is the text of one, or "now".
func (r *RawClicks) List(ctx context.Context, caller account.Caller, cursor string, limit int) (RawPage, error) {
	after, err := r.begin(ctx, caller, cursor)
	if err != nil {
		return RawPage{}, err
	}
	if limit < 1 || limit > MaxRawPage {
		return RawPage{}, fault.OutOfRange.Field("limit", "must be from 1 to %d; jsonl and csv can have more", MaxRawPage)
	}
	return r.OfOwner(ctx, caller.Workspace(), after, limit)
}

func (r *RawClicks) begin(ctx context.Context, caller account.Caller, cursor string) (Cursor, error) {
	if err := caller.RequireHere(account.ReadStats); err != nil {
		return Cursor{}, err
	}
	if cursor == "now" {
		return r.Now(ctx)
	}
	return ParseCursor(cursor)
}

// OfOwner returns at most limit of an owner's clicks after a cursor. It does not check permissions. The error is
// ErrTrimmed if some of those clicks are no longer kept, and a fault.InvalidCursor if it is not from this ledger.
func (r *RawClicks) OfOwner(ctx context.Context, owner int64, after Cursor, limit int) (page RawPage, err error) {
	if page.Next, err = r.end(ctx, after); err != nil {
		return page, err
	}
	for c, err := range r.read(ctx, owner, after.offset, page.Next.offset) {
		if err != nil {
			return RawPage{}, err
		}
		if page.More = len(page.Clicks) == limit; page.More {
			page.Next = page.Clicks[limit-1].ID
			break
		}
		page.Clicks = append(page.Clicks, c)
	}
	return page, r.addCodes(ctx, page.Clicks, linkCodes{})
}

// Stream is List for any number of clicks, and with a limit of 0 for all. It returns the cursor to go on from, and
// yields the clicks up to there in chunks: at least one, and each valid until the next. It ends with an error if the
// caller loses access.
func (r *RawClicks) Stream(
	ctx context.Context, caller account.Caller, cursor string, limit int,
) (next Cursor, chunks iter.Seq2[[]RawClick, error], _ error) {
	after, err := r.begin(ctx, caller, cursor)
	if err == nil {
		next, err = r.end(ctx, after)
	}
	clicks := r.read(ctx, caller.Workspace(), after.offset, next.offset)
	if err == nil && limit > 0 {
		next, err = nthOr(clicks, limit, next)
	}
	return next, func(yield func([]RawClick, error) bool) {
		var chunk []RawClick
		codes := linkCodes{}
		send := func(err error) bool {
			if err == nil {
				caller, err = caller.Current(ctx)
			}
			if err = cmp.Or(err, caller.RequireHere(account.ReadStats)); err == nil {
				err = r.addCodes(ctx, chunk, codes)
			}
			return yield(chunk, err) && err == nil
		}
		for c, err := range clicks {
			if c.ID.offset > next.offset {
				break
			}
			if err != nil || len(chunk) == streamChunk {
				if !send(err) {
					return
				}
				chunk = chunk[:0]
			}
			chunk = append(chunk, c)
		}
		send(nil)
	}, err
}

// nthOr returns the ID of the nth click, or end if there are fewer.
func nthOr(clicks iter.Seq2[RawClick, error], n int, end Cursor) (Cursor, error) {
	for c, err := range clicks {
		if n--; n == 0 || err != nil {
			return c.ID, err
		}
	}
	return end, nil
}

// Latest returns the last few clicks of the caller's workspace, newest first.
func (r *RawClicks) Latest(ctx context.Context, caller account.Caller, count int) (clicks []RawClick, _ error) {
	if err := caller.RequireHere(account.ReadStats); err != nil {
		return nil, err
	}
	end, err := r.end(ctx, Cursor{})
	if err != nil {
		return nil, err
	}
	entries, err := r.Index.store.IndexEntries(ctx, caller.Workspace(), 0, end.offset, true, count)
	if err != nil {
		return nil, err
	}
	slices.Reverse(entries)
	batches, err := batchesOf(entries)
	if err != nil {
		return nil, err
	}
	first := len(batches)
	for wanted := count; wanted > 0 && first > 0; wanted -= batches[first].clicks {
		first--
	}
	for c, err := range r.readBatches(ctx, caller.Workspace(), batches[first:], 0) {
		if err != nil {
			return nil, err
		}
		if len(clicks) == 2*count {
			clicks = slices.Delete(clicks, 0, count)
		}
		clicks = append(clicks, c)
	}
	slices.Reverse(clicks)
	clicks = clicks[:min(count, len(clicks))]
	return clicks, r.addCodes(ctx, clicks, linkCodes{})
}

// end returns the cursor up to which clicks can be read, which is no earlier than after. It first indexes the latest
// batches, so that a reader need not wait for a worker to do that.
func (r *RawClicks) end(ctx context.Context, after Cursor) (Cursor, error) {
	indexed, head, err := r.Index.store.ClickPositions(ctx)
	if err == nil && indexed < head {
		updating, cancel := context.WithTimeout(ctx, maxIndexWait)
		_, _ = r.Index.Update(updating) // Reading works without it, as on a full disk. A worker logs what goes on failing.
		cancel()
		indexed, head, err = r.Index.store.ClickPositions(ctx)
	}
	if err != nil {
		return Cursor{}, err
	}
	stored, err := r.afterBatch(ctx, after.offset.position())
	switch {
	case err != nil:
		return Cursor{}, err
	case after.offset > EndOf(head), min(after.checksum, stored.checksum) != 0 && after.checksum != stored.checksum:
		return Cursor{}, errUnknownCursor
	case after.offset >= EndOf(indexed):
		return after, nil
	}
	return r.afterBatch(ctx, indexed)
}

var errUnknownCursor = fault.InvalidCursor.Field("cursor",
	"is from another server, or is later than the backup that this one was restored from")

func (r *RawClicks) afterBatch(ctx context.Context, position int64) (Cursor, error) {
	checksum, err := r.Index.store.BatchChecksum(ctx, Stream, position)
	return Cursor{EndOf(position), checksum}, err
}

// linkCodes remembers the links that have been looked up, by ID. An erased one is there too, with empty values.
type linkCodes map[int64]linkCode

type linkCode struct{ domain, code string }

// addCodes sets the Domain and the Code of some clicks.
func (r *RawClicks) addCodes(ctx context.Context, clicks []RawClick, known linkCodes) error {
	if len(known) > maxCachedCodes {
		clear(known)
	}
	var ids []int64
	for i := range clicks {
		if _, found := known[clicks[i].Link]; !found {
			ids, known[clicks[i].Link] = append(ids, clicks[i].Link), linkCode{}
		}
	}
	err := r.Links.EachCode(ctx, ids, func(id int64, domain, code string) {
		known[id] = linkCode{r.DomainName(domain), code}
	})
	for i := range clicks {
		l := known[clicks[i].Link]
		clicks[i].Domain, clicks[i].Code = l.domain, l.code
	}
	return err
}
