package click

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/useragent"
)

// Limits on one read from the store: its entries or batches, and the size at which it takes no further batch.
const (
	rowsPerRead  = 256
	bytesPerRead = 256 << 10
)

// ErrTrimmed refuses a cursor that has missed clicks.
var ErrTrimmed = fault.CursorExpired.Field("cursor",
	"has expired: some of the clicks after it are no longer kept; leave it out to start from the oldest that are")

// read yields an owner's clicks that are after one offset and up to another, without their codes. It never leaves one
// out: if Trim overtakes it, it ends with ErrTrimmed. After offset 0 it begins at the index's start.
func (r *RawClicks) read(ctx context.Context, owner int64, after, last Offset) iter.Seq2[RawClick, error] {
	return func(yield func(RawClick, error) bool) {
		from, after := after, after
		if after == 0 {
			var err error
			if from, err = r.Index.start(ctx); err != nil {
				yield(RawClick{}, err)
				return
			}
		}
		for {
			entries, err := r.Index.store.IndexEntries(ctx, owner, from, last, false, rowsPerRead)
			batches, damage := batchesOf(entries)
			if err = cmp.Or(err, damage); err == nil {
				err = r.checkKept(ctx, owner, after)
			}
			if err != nil {
				yield(RawClick{}, err)
				return
			}
			batches = slices.DeleteFunc(batches, func(b indexedBatch) bool { return b.position < after.position() })
			for c, err := range r.readBatches(ctx, owner, batches, after) {
				if after = c.ID.offset; !yield(c, err) || err != nil {
					return
				}
			}
			if len(entries) < rowsPerRead {
				return
			}
			from = entries[len(entries)-1].LastClick
		}
	}
}

// checkKept returns ErrTrimmed unless all of an owner's clicks after an offset are kept. If they are, then a read that
// came before this call has missed none.
func (r *RawClicks) checkKept(ctx context.Context, owner int64, after Offset) error {
	if after == 0 {
		return nil
	}
	trimmed, err := r.Index.store.LastTrimmedClick(ctx, owner)
	if err == nil && trimmed > after {
		return ErrTrimmed
	}
	return err
}

// readBatches is read for some batches.
func (r *RawClicks) readBatches(
	ctx context.Context, owner int64, batches []indexedBatch, after Offset,
) iter.Seq2[RawClick, error] {
	return func(yield func(RawClick, error) bool) {
		for wanted := true; wanted && len(batches) > 0; {
			var positions []int64
			for size := 0; len(batches) > 0 && len(positions) < rowsPerRead && size < bytesPerRead; batches = batches[1:] {
				positions, size = append(positions, batches[0].position), size+batches[0].size
			}
			fetched, err := r.Index.store.BatchesAt(ctx, Stream, positions)
			if err == nil && len(fetched) < len(positions) {
				err = r.checkKept(ctx, owner, after)
			}
			if err != nil {
				yield(RawClick{}, err)
				return
			}
			for i := 0; i < len(fetched) && wanted; i++ {
				r.eachInBatch(fetched[i], owner, after, func(c RawClick) bool {
					after, wanted = c.ID.offset, yield(c, nil)
					return wanted
				})
			}
		}
	}
}

// eachInBatch calls each for an owner's clicks that are after an offset, until it returns false. A damaged batch is
// logged and skipped, because it must not hold up all later ones.
func (r *RawClicks) eachInBatch(batch ledger.Batch, owner int64, after Offset, each func(RawClick) bool) {
	referrers, wanted := []string{Other}, true
	intern := func(host []byte) uint32 {
		referrers = append(referrers, cmp.Or(string(host), Direct))
		return uint32(len(referrers) - 1)
	}
	if err := readListed(batch.Data, intern, func(number int, e ledgerClick) {
		offset := offsetOf(batch.Position, number)
		if wanted && offset > after && (e.owner == owner || owner == AllOwners) {
			wanted = each(e.listed(Cursor{offset, ledger.ChecksumOf(batch.Data)}, referrers[e.referrer]))
		}
	}); err != nil {
		r.Log.Error("some clicks cannot be listed", "error", ledger.BatchError(Stream, batch.Position, err))
	}
}

// Listed returns a source's values as a click from it is listed with them.
func (s Source) Listed() RawClick {
	return (&ledgerClick{dims: dimensionsOf(s.Country, s.Agent)}).listed(Cursor{}, s.Referrer)
}

func (e *ledgerClick) listed(id Cursor, referrer string) RawClick {
	c := RawClick{ID: id, At: time.UnixMilli(e.at).UTC(), Link: e.link, Country: Unknown, Bot: e.dims.isBot()}
	if country := e.dims.country(); country != 0 && country < geo.Unknown {
		c.Country = country.String()
	}
	if agent := e.dims.agent(); !c.Bot {
		c.Referrer, c.Browser = referrer, useragent.Browser.Of(agent)
		c.System, c.Device = useragent.System.Of(agent), useragent.Device.Of(agent)
	}
	return c
}
