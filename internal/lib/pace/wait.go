package pace

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// Wait waits for d, and reports whether ctx is still alive.
func Wait(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Repeat waits for the interval and then calls task, until ctx ends. It logs failures with an OutageLog.
func Repeat(
	ctx context.Context, interval time.Duration, task func(context.Context) error, log *slog.Logger, warning string,
) {
	for warn := OutageLog(ctx, log, warning); Wait(ctx, interval); {
		warn(task(ctx))
	}
}

// OutageLog returns a function that logs an error with the warning, at most once a minute. It ignores nil, and any
// error once ctx has ended.
func OutageLog(ctx context.Context, log *slog.Logger, warning string) (warn func(error)) {
	sometimes := rate.Sometimes{Interval: time.Minute}
	return func(err error) {
		if err != nil && ctx.Err() == nil {
			sometimes.Do(func() { log.Warn(warning, "error", err) })
		}
	}
}
