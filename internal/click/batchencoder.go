package click

import (
	"hash/maphash"
	"net/netip"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/useragent"
)

// maxCachedAgents is how many parsed User-Agent headers are cached.
const maxCachedAgents = 1 << 14

// batchEncoder turns buffered clicks into a batch for the ledger. It parses each user agent, finds the country and the
// referrer's host, and replaces the address with a hash.
type batchEncoder struct {
	salts  *salts
	locate geo.Locator
	pacer  pace.Pacer
	buffer []byte

	seed   maphash.Seed
	agents map[uint64]parsedAgent // by a hash with a secret seed, so that nobody can cause collisions
}

type parsedAgent struct {
	agent  useragent.Agent
	digest uint64 // a hash of the header that is the same on every node
}

func newBatchEncoder(store SaltStore, locate geo.Locator, clock *clock.Clock) *batchEncoder {
	return &batchEncoder{
		salts: newSalts(store, clock), locate: locate, seed: maphash.MakeSeed(), agents: map[uint64]parsedAgent{},
	}
}

// encode returns the clicks as a batch with its version and checksum.
func (e *batchEncoder) encode(buffer *clickBuffer) []byte {
	w := batchWriter{data: e.buffer[:0], referrers: map[string]uint32{}}
	text := unsafe.String(unsafe.SliceData(buffer.text), len(buffer.text)) // safe, because no substring outlives this call
	for i := range buffer.clicks {
		c := &buffer.clicks[i]
		parsed := e.agent(text[:c.agentSize])
		host, usable := referrerHost(text[c.agentSize:][:c.referrerSize])
		text = text[c.agentSize+c.referrerSize:]

		country := c.country
		if country == 0 {
			country = e.locate(netip.AddrFrom16(c.addr).Unmap())
		}
		stored := ledgerClick{
			link: c.link, owner: c.owner, at: c.at, destination: c.destination, renew: c.renew, excluded: c.excluded,
			dims: dimensionsOf(country, parsed.agent),
		}
		stored.visitor = e.salts.hashVisitor(stored.quarter().Day(), &c.addr, parsed.digest)
		w.add(&stored, host, usable)
		e.pacer.Step()
	}
	e.buffer = ledger.Seal(w.data, batchVersion)
	return slices.Clone(e.buffer)
}

func (e *batchEncoder) agent(header string) parsedAgent {
	hash := maphash.String(e.seed, header)
	parsed, ok := e.agents[hash]
	if !ok {
		if len(e.agents) == maxCachedAgents {
			clear(e.agents) // the common ones are soon cached again
		}
		parsed = parsedAgent{useragent.Parse(header), xxhash.Sum64String(header)}
		e.agents[hash] = parsed
		e.pacer.Yield()
	}
	return parsed
}
