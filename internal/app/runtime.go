package app

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
)

// tuneCollector lets garbage reach 24 MiB or half of the live heap, whichever is
// more, until ctx ends. Go's default would collect a small heap twenty times a
// second, and double a large one. GOGC overrides this.
func tuneCollector(ctx context.Context) {
	const garbage, smallest = 24 << 20, 4 << 20
	if ctx.Err() != nil || os.Getenv("GOGC") != "" {
		return
	}
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(max(int(100*garbage/max(live[0].Value.Uint64(), smallest)), 50))
	runtime.AddCleanup(new(*byte), tuneCollector, ctx) // which runs after the next collection
}

// tuneScheduler gives two cores four Ps. An index and a snapshot would take both of
// two, and Go would then look at the network only every 10 ms. GOMAXPROCS overrides this.
func tuneScheduler() {
	if runtime.NumCPU() == 2 && runtime.GOMAXPROCS(0) == 2 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(4)
	}
}
