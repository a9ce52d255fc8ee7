package click

import (
	"hash/maphash"
	"sync/atomic"

	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

// Source is where a click came from: all that a query can filter it by.
type Source struct {
	Country  geo.Country
	Agent    useragent.Agent
	Referrer string // as a report shows it: a host, Direct or Other
}

// SourceFilter is a query's filters, for a store to compare with a Source. A field that is zero passes everything.
type SourceFilter struct {
	Source

	AgentMask useragent.Agent // the bits that must equal those of Agent; if there are any, no bot passes
}

// SourceFilter checks the query's filters, and returns them.
func (q *Query) SourceFilter() (SourceFilter, error) {
	f, err := q.filter()
	return SourceFilter{Source{f.want.country(), f.want.agent(), f.referrer}, f.mask.agent()}, err
}

// SourceOf returns the source that a click will be counted under. Its Referrer may point into the click's. It sets the
// click's Country, so that recording the click does not look that up again.
func (r *Recorder) SourceOf(c *Click) Source {
	if c.Country == 0 {
		c.Country = r.encoder.locate(c.Addr.Unmap())
	}
	host, usable := referrerHost(c.Referrer[:min(len(c.Referrer), maxHeaderBytes)])
	if !usable {
		host = Other
	} else if host == "" {
		host = Direct
	}
	return Source{c.Country, parseAgent(c.UserAgent[:min(len(c.UserAgent), maxHeaderBytes)]), host}
}

// maxCachedAgents is how many parsed User-Agent headers are cached.
const maxCachedAgents = 1 << 14

// recentAgents caches parsed User-Agent headers without a lock, because parsing one takes as long as a whole
// redirect. A slot has the agent in its lowest bits, and above them the rest of the header's hash. Each header may be
// in any of four slots, so that common ones do not push each other out.
var (
	recentAgents [maxCachedAgents / 4][4]atomic.Uint64
	agentSeed    = maphash.MakeSeed()
)

func parseAgent(header string) useragent.Agent {
	const agentMask = 1<<useragent.Bits - 1
	hash := maphash.String(agentSeed, header)
	slots := &recentAgents[hash%uint64(len(recentAgents))]
	for i := range slots {
		if cached := slots[i].Load(); cached&^agentMask == hash&^agentMask {
			return useragent.Agent(cached & agentMask)
		}
	}
	agent := useragent.Parse(header)
	for i, entry := 0, hash&^agentMask|uint64(agent); i < len(slots); i++ {
		entry = slots[i].Swap(entry) // the oldest drops out
	}
	return agent
}
