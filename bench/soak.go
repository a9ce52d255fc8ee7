//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"shortlist/client"
)

const (
	soakLinks   = 500_000 // twice what the cache holds
	soakMembers = 100_000
)

// soakTask is something that a soak does again and again.
type soakTask struct {
	name  string
	every time.Duration
	do    func() error
}

// soak uses every part of a server at once, and watches for anything that keeps growing. The cache has its smallest
// size and is full from the start, so that it cannot be the cause of growth.
func soak(l *lab) error {
	s, err := l.shortlistOn(bothCores, filepath.Join(l.dir, "data"), "--cache-size=32MiB", "--keep-expired=30s",
		"--miss-limit=0", "--verify-every=2m", "--keep-clicks=30s")
	if err != nil {
		return err
	}
	codes, err := l.makeLinks(s, soakLinks)
	if err != nil {
		return err
	}
	browser, err := l.signIn(s)
	if err = cmp.Or(err, l.fillBoard(s, soakMembers), l.fillCache(s, codes)); err != nil {
		return err
	}

	length, missed := 4*l.long, s.metric("cache_misses_total")
	ctx, stop := context.WithTimeout(l.ctx, length)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	visits, _ := designLoad(s.address, codes, length)
	visits.rate = 2000
	group.Go(func() error { return errorOf(visits.run(l.ctx)) })
	for _, c := range slices.Concat(l.linkTasks(s, browser, codes), l.boardTasks(s)) {
		group.Go(func() error { return c.repeat(ctx) })
	}
	var resident, heap, goroutines, files series
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		resident.add(s.residentMB())
		heap.add(s.anyMetric("go_memstats_heap_alloc_bytes") / 1e6)
		goroutines.add(s.anyMetric("go_goroutines"))
		files.add(s.anyMetric("process_open_fds"))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	reportDrift("MB resident", resident)
	reportDrift("MB on Go's heap", heap)
	reportDrift("goroutines", goroutines)
	reportDrift("open files", files)
	report("visits that missed the cache", series{s.metric("cache_misses_total") - missed})
	report("links cleaned up", series{s.metric("links_cleaned_total")})
	report("snapshots made", series{s.metric("board_snapshots_total")})
	return nil
}

// fillCache visits links until the cache has had to drop some.
func (l *lab) fillCache(s *server, codes codeList) error {
	script, err := l.visitScript(codes)
	for err == nil && s.metric("cache_misses_total") < soakLinks {
		err = l.wrk(new(throughput), s.process, script, l.round)
	}
	return err
}

func errorOf[T any](_ T, err error) error { return err }

func (c soakTask) repeat(ctx context.Context) error {
	for ticks := time.Tick(c.every); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
			if err := c.do(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
}

// reportDrift reports how a figure changed during the run. It ignores the first quarter, in which the server warms up.
func reportDrift(what string, samples series) {
	var medians series
	for quarter := range 4 {
		part := samples[quarter*len(samples)/4 : (quarter+1)*len(samples)/4]
		report(fmt.Sprintf("%s, quarter %d", what, quarter+1), part)
		medians.add(part.median())
	}
	report("  the last over the second", series{medians[3] / medians[1]}, under(1.1))
}

func (l *lab) linkTasks(s *server, b *browser, codes codeList) []soakTask {
	ctx, stranger := l.ctx,
		&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: s.HTTP.CheckRedirect}
	visit := func(address string, status int) error {
		resp, err := stranger.Get(address)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode != status {
			return fmt.Errorf("%s: %s", address, resp.Status)
		}
		return nil
	}
	anyLink := func() client.LinkRef { return client.LinkRef{Code: string(codes.any())} }
	return []soakTask{
		{"create", 50 * time.Millisecond, func() error {
			link := client.NewLink{URL: destination(rand.IntN(1e9)), Tags: []string{"soak"}, ExpiresIn: "30s"}
			return errorOf(s.CreateLink(ctx, link, client.IdempotencyKey(fmt.Sprint(rand.Uint64()))))
		}},
		{"edit", 200 * time.Millisecond, func() error {
			return errorOf(s.EditLink(ctx, anyLink(), client.LinkPatch{Title: client.Set(wordOf(rand.Uint64N(1000)))}))
		}},
		{"a one-time link", 200 * time.Millisecond, func() error {
			link, err := s.CreateLink(ctx, client.NewLink{URL: destination(0), MaxClicks: client.Set[int64](1)})
			if err != nil {
				return err
			}
			return cmp.Or(visit(link.ShortURL, http.StatusOK), s.DeleteLink(ctx, client.LinkRef{Code: link.Code}),
				visit(link.ShortURL, http.StatusNotFound))
		}},
		{"search", time.Second, func() error {
			return errorOf(s.ListLinks(ctx, client.LinkQuery{Search: wordOf(rand.Uint64N(1000))}))
		}},
		{"statistics", time.Second, func() error { return errorOf(s.Stats(ctx, new(anyLink()), client.StatsQuery{})) }},
		{"pages", 2 * time.Second, func() error {
			return cmp.Or(b.list("", pageRows), errorOf(b.get("/-/stats")), errorOf(b.get("/-/boards/"+boardName)))
		}},
		{"sign in", 10 * time.Second, b.signIn},
		{"import", 30 * time.Second, func() error {
			var file strings.Builder
			file.WriteString("url,expires_at\n")
			for range 1000 {
				fmt.Fprintf(&file, "%s,%s\n", destination(rand.IntN(1e9)), time.Now().Add(time.Minute).Format(time.RFC3339))
			}
			return errorOf(s.Import(ctx, strings.NewReader(file.String()), client.ImportOptions{}))
		}},
		{"an export that is dropped", 30 * time.Second, func() error {
			export, err := s.Export(ctx, "csv", "")
			if err != nil {
				return err
			}
			return cmp.Or(errorOf(io.CopyN(io.Discard, export, 1<<20)), export.Close())
		}},
	}
}

func (l *lab) boardTasks(s *server) []soakTask {
	ctx, board := l.ctx, client.BoardRef{Name: boardName}
	anyMember := func() string { return string(appendMember(nil, rand.IntN(soakMembers))) }
	post := func(name string, count int) error {
		events := make([]client.Event, count)
		for i := range events {
			events[i] = client.Event{Member: anyMember(), Value: rand.Int64N(1000)}
		}
		return errorOf(s.PostEvents(ctx, name, events))
	}
	return []soakTask{
		{"scores", 50 * time.Millisecond, func() error { return post(boardName, 100) }},
		{"ranks", 20 * time.Millisecond, func() error { return errorOf(s.Standing(ctx, board, anyMember(), 2)) }},
		{"a stream that is dropped", time.Second, func() error {
			for _, err := range s.WatchTop(ctx, board, 100) {
				return err
			}
			return io.ErrUnexpectedEOF
		}},
		{"a short-lived board", 2 * time.Second, func() error {
			const name = "passing"
			return cmp.Or(errorOf(s.CreateBoard(ctx, client.NewBoard{Name: name})), post(name, 1000),
				errorOf(s.Top(ctx, client.BoardRef{Name: name}, client.Paging{})), s.DeleteBoard(ctx, name))
		}},
	}
}
