//go:build linux

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"time"
)

func idle(l *lab) error {
	var ready, resident series
	for round := range l.rounds {
		start := time.Now()
		s, err := l.shortlist(filepath.Join(l.dir, fmt.Sprint("data", round)))
		if err != nil {
			return err
		}
		ready.add(time.Since(start).Seconds() * 1000)
		time.Sleep(3 * time.Second)
		resident.add(s.residentMB())
		s.stop()
	}
	report("ms from a first start until ready", ready, under(1000))
	report("MB resident", resident, under(40))
	return nil
}

func cached(l *lab) error {
	s, err := l.shortlist(filepath.Join(l.dir, "data"))
	if err != nil {
		return err
	}
	codes, err := l.makeLinks(s, 10_000)
	if err != nil {
		return err
	}
	nginx, nginxErr := l.nginx(codes)
	script, err := l.visitScript(codes)
	if err := cmp.Or(nginxErr, err); err != nil {
		return err
	}
	var ours, theirs throughput
	for range l.rounds {
		s.freeze() // or its fold would run in nginx's time
		if err := cmp.Or(l.wrk(&theirs, nginx, script, l.round), l.wrk(&ours, s.process, script, l.round)); err != nil {
			return err
		}
	}
	report("nginx, redirects a second", theirs.perSecond)
	report("nginx, µs of CPU each", theirs.cpuMicros)
	report("Shortlist, redirects a second", ours.perSecond)
	report("Shortlist, µs of CPU each", ours.cpuMicros)
	report("Shortlist's rate over nginx's", ours.perSecond.over(theirs.perSecond), atLeast(0.85))
	return nil
}

func uncached(l *lab) error {
	s, codes, err := l.storedLinks(serverCore, 10_000_000)
	if err != nil {
		return err
	}
	script, err := l.visitScript(codes)
	if err != nil {
		return err
	}
	var flat throughput
	var p99 series
	for range l.rounds {
		if err := cmp.Or(s.warm(), l.wrk(&flat, s.process, script, l.round), s.warm()); err != nil {
			return err
		}
		latencies, err := pace{
			address: s.address, rate: 10_000, connections: connections, length: l.round, status: http.StatusFound,
			request: func(buffer []byte) []byte {
				return fmt.Appendf(buffer, "GET /%s HTTP/1.1\r\nHost: sho.rt\r\n\r\n", codes.any())
			},
		}.run(l.ctx)
		if err != nil {
			return err
		}
		p99.add(latencies.quantile(0.99))
	}
	report("redirects a second", flat.perSecond, atLeast(20_000))
	report("% of them that missed the cache", series{100 * s.metric("cache_misses_total") / s.metric(`visits_total{status="302"}`)})
	report("p99 in ms, at 10,000 a second", p99, under(10))
	report("MB resident at the peak", series{s.peakMB()}, under(512))
	return nil
}
