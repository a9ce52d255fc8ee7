package click

import (
	"net/netip"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
)

const (
	// minManyClicks is the fewest clicks for which an owner gets a batch of their own.
	minManyClicks = 1024
	// usualClickBytes is enough for most clicks in a batch.
	usualClickBytes = 18
)

// batchEncoder turns buffered clicks into batches for the ledger. It parses each user agent, finds the country and the
// referrer's host, and replaces the address with a hash.
type batchEncoder struct {
	salts  *salts
	locate geo.Locator
	pacer  pace.Pacer
}

// planBatches returns the number of each owner's batch, from 0, and how many clicks each batch has. An owner with many
// clicks gets a batch of their own, so that whoever lists another's need not read those. There are at most nine.
func planBatches(clicks []bufferedClick) (batchOf map[int64]int, sizes []int) {
	many := max(minManyClicks, len(clicks)/8)
	if len(clicks) <= many {
		return nil, []int{len(clicks)}
	}
	counts, batchOf, shared := map[int64]int{}, map[int64]int{}, -1
	for i := range clicks {
		counts[clicks[i].owner]++
	}
	for owner, count := range counts {
		if count >= many {
			batchOf[owner], sizes = len(sizes), append(sizes, count)
			continue
		}
		if shared < 0 || sizes[shared] >= many {
			shared, sizes = len(sizes), append(sizes, 0)
		}
		batchOf[owner] = shared
		sizes[shared] += count
	}
	return batchOf, sizes
}

// encode returns the clicks as batches, each with its version and checksum. All clicks of an owner are in one.
func (e *batchEncoder) encode(buffer *clickBuffer) (batches [][]byte) {
	batchOf, sizes := planBatches(buffer.clicks)
	writers := make([]batchWriter, len(sizes))
	for i, size := range sizes {
		writers[i] = batchWriter{data: make([]byte, 0, size*usualClickBytes), referrers: map[string]uint32{}}
	}
	text := unsafe.String(unsafe.SliceData(buffer.text), len(buffer.text)) // safe, because no substring outlives this call
	for i := range buffer.clicks {
		c := &buffer.clicks[i]
		agent := text[:c.agentSize]
		host, usable := referrerHost(text[c.agentSize:][:c.referrerSize])
		text = text[c.agentSize+c.referrerSize:]

		country := c.country
		if country == 0 {
			country = e.locate(netip.AddrFrom16(c.addr).Unmap())
		}
		stored := ledgerClick{
			link: c.link, owner: c.owner, at: c.at, destination: c.destination, renew: c.renew, excluded: c.excluded,
			dims: dimensionsOf(country, parseAgent(agent)),
		}
		stored.visitor = e.salts.hashVisitor(stored.quarter().Day(), &c.addr, xxhash.Sum64String(agent))
		writers[batchOf[c.owner]].add(&stored, host, usable)
		if i%64 == 0 { // more often than Step, since each user agent may have to be parsed
			e.pacer.Yield()
		}
	}
	for i := range writers {
		batches = append(batches, ledger.Seal(writers[i].data, batchVersion))
	}
	return batches
}
