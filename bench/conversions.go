//go:build linux

package main

import (
	"path/filepath"

	"shortlist/client"
)

// conversions visits two sets of links on one server, of which the second tracks conversions.
func conversions(l *lab) error {
	s, err := l.shortlist(filepath.Join(l.dir, "data"))
	if err != nil {
		return err
	}
	var scripts [2]string
	for i := range scripts {
		codes, err := l.makeLinksLike(s, 10_000, func(n int) client.NewLink {
			return client.NewLink{URL: destination(n), TrackConversions: i == 1}
		})
		if err != nil {
			return err
		}
		if scripts[i], err = l.audienceScript(codes); err != nil {
			return err
		}
	}
	if err := l.awaitIndex(s); err != nil { // or the first turns would pay for it
		return err
	}
	loads, err := l.inTurns(s, scripts)
	if err != nil {
		return err
	}
	report("plain links, redirects a second", loads[0].perSecond)
	report("  µs of CPU each", loads[0].cpuMicros)
	report("with track_conversions, redirects a second", loads[1].perSecond)
	report("  µs of CPU each", loads[1].cpuMicros)
	report("the ratio of their CPU, turn by turn", loads[1].cpuMicros.over(loads[0].cpuMicros), under(1.15))
	return l.awaitAggregation(s, &throughput{requests: loads[0].requests + loads[1].requests})
}
