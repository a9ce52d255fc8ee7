package click

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"shortlist/internal/ledger"
	"shortlist/internal/pace"
)

// follower is the fold's name in the ledger.
const follower = "rollups"

// A round costs about the same for one click on a link as for many. So after a
// round the folder rests for a multiple of the time that it took, and under load
// the next is larger and cheaper for each click.
const (
	restFactor = 12
	minRest    = 400 * time.Millisecond
	maxRest    = 20 * time.Second
	// maxRestEach is for each subject of the round. A small round that was slow
	// has met a slow disk, not load.
	maxRestEach = 2 * time.Millisecond
	// maxLag cuts a rest short, where it and two long rounds would exceed this.
	maxLag = 45 * time.Second
)

// Folder folds the ledger's clicks into roll-ups.
type Folder struct {
	stream ledger.Stream
	store  FoldStore
	log    *slog.Logger

	folded, damaged atomic.Uint64
	complete        atomic.Int64 // Unix nanoseconds: all that was in the ledger then is folded; 0 out of Run
}

// NewFolder returns a folder from one store into another.
func NewFolder(from ledger.Store, into FoldStore, log *slog.Logger) *Folder {
	return &Folder{stream: ledger.Stream{Store: from, Name: Stream}, store: into, log: log}
}

// Run folds until ctx ends. What is left is in the ledger, for the next start.
func (f *Folder) Run(ctx context.Context) {
	f.complete.Store(time.Now().UnixNano())
	defer f.complete.Store(0)
	outages := rate.Sometimes{Interval: time.Minute}
	for rest := time.Duration(0); pace.Wait(ctx, rest); {
		start := time.Now()
		subjects, err := f.fold(ctx)
		took := time.Since(start)
		if rest = max(minRest, min(restFactor*took, time.Duration(subjects)*maxRestEach, maxRest, maxLag-2*took)); err != nil && ctx.Err() == nil {
			outages.Do(func() { f.log.Warn("statistics are falling behind", "error", err) })
			rest = time.Second
		}
	}
}

// Fold folds all that the ledger holds now, and then drops what is no longer
// needed: those batches, and the statistics of removed links.
func (f *Folder) Fold(ctx context.Context) error {
	_, err := f.fold(ctx)
	return err
}

func (f *Folder) fold(ctx context.Context) (subjects int, _ error) {
	for behind := true; behind; {
		start := time.Now()
		r := &round{folder: f, latest: map[Subject]int32{}, numbers: map[string]uint32{}, leaders: map[int64]*leaders{}}
		span, more, err := f.stream.Follow(ctx, follower, r)
		if err != nil {
			return subjects, err
		}
		if behind = more; !behind {
			f.complete.Store(start.UnixNano())
		}
		if !span.Empty() {
			subjects += len(r.latest)
			f.folded.Add(uint64(r.folded))
			if err := f.stream.Trim(ctx); err != nil {
				return subjects, err
			}
		}
	}
	for start := time.Now(); time.Since(start) < minRest/restFactor; {
		if more, err := f.store.DropOrphanPages(ctx); !more {
			return subjects, err
		}
	}
	return subjects, nil
}

func (f *Folder) damage(err error) {
	f.damaged.Add(1)
	f.log.Error("some clicks are lost to damage in the store", "error", err)
}

// FolderStats describes a folder.
type FolderStats struct {
	Folded  uint64        // clicks since the start
	Damaged uint64        // batches and heads that had to be given up
	Lag     time.Duration // the most that a click in the ledger has waited; 0 on a node that does not fold
}

// Stats returns the folder's figures.
func (f *Folder) Stats() FolderStats {
	stats := FolderStats{Folded: f.folded.Load(), Damaged: f.damaged.Load()}
	if complete := f.complete.Load(); complete != 0 {
		stats.Lag = time.Since(time.Unix(0, complete))
	}
	return stats
}
