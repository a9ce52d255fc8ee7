//go:build linux

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"shortlist/client"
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
	nginx, err := l.nginx(codes)
	if err != nil {
		return err
	}
	return l.compareWithNginx(s, nginx, codes, atLeast(0.85))
}

// compareWithNginx visits the same codes on both servers in turns, and judges the ratio of their rates.
func (l *lab) compareWithNginx(s *server, nginx *process, codes codeList, goal target) error {
	script, err := l.visitScript(codes)
	if err != nil {
		return err
	}
	var ours, theirs throughput
	for range l.rounds {
		s.freeze() // or it would aggregate clicks while nginx is measured
		if err := cmp.Or(l.wrk(&theirs, nginx, script, l.round), l.wrk(&ours, s.process, script, l.round)); err != nil {
			return err
		}
	}
	report("nginx, redirects a second", theirs.perSecond)
	report("nginx, µs of CPU each", theirs.cpuMicros)
	report("Shortlist, redirects a second", ours.perSecond)
	report("Shortlist, µs of CPU each", ours.cpuMicros)
	report("Shortlist's rate over nginx's", ours.perSecond.over(theirs.perSecond), goal)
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
		latencies, err := fixedLoad{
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
	report("% of them that missed the cache",
		series{100 * s.metric("cache_misses_total") / s.metric(`visits_total{status="302"}`)})
	report("p99 in ms, at 10,000 a second", p99, under(10))
	report("MB resident at the peak", series{s.peakMB()}, under(512))
	return nil
}

// quota visits two sets of links on one server, made by a key with a quota and by
// one without.
func quota(l *lab) error {
	s, err := l.shortlist(filepath.Join(l.dir, "data"))
	if err != nil {
		return err
	}
	var scripts [2]string
	var key client.CreatedKey
	for i, q := range []client.Quota{{}, {Redirects: client.Set[int64](1e12)}} {
		if key, err = s.CreateKey(l.ctx, client.NewKey{Quota: client.Set(q)}); err != nil {
			return err
		}
		codes, err := l.makeLinks(&server{Client: client.New("http://"+s.address, key.Secret)}, 10_000)
		if err != nil {
			return err
		}
		if scripts[i], err = l.visitScript(codes); err != nil {
			return err
		}
	}
	loads, err := l.inTurns(s, scripts)
	if err != nil {
		return err
	}
	counted, err := s.Key(l.ctx, key.ID)
	if err == nil && float64(counted.Usage[1].Used) < loads[1].requests {
		err = fmt.Errorf("of %.0f redirects, the quota has counted %+v", loads[1].requests, counted.Usage)
	}
	report("without a quota, µs of CPU each", loads[0].cpuMicros)
	report("with one", loads[1].cpuMicros)
	report("their ratio, turn by turn", loads[1].cpuMicros.over(loads[0].cpuMicros), under(1.05))
	return err
}

// inTurns runs two scripts against one server. They take turns in going first. Turns are short, because the machine's
// speed drifts and each aggregation of clicks falls into only one of them.
func (l *lab) inTurns(s *server, scripts [2]string) (loads [2]throughput, err error) {
	for turn := 0; turn < 2*l.rounds*int(l.round.Seconds()) && err == nil; turn++ {
		i := (turn + 1) / 2 % 2
		err = l.wrk(&loads[i], s.process, scripts[i], time.Second)
	}
	return loads, err
}
