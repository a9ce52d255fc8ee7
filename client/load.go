package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"
)

const (
	// loadBatch is part of what a Load's ID means, and must not change.
	loadBatch = 5000
	// loadPatience is how long one batch is tried.
	loadPatience = 2 * time.Minute
)

// Load says how LoadEvents goes about it. The zero Load will do.
type Load struct {
	// ID names the load, and is made up if empty. For a day, loading the same events
	// under the same ID adds only those that an earlier try did not.
	ID string
	// Progress, if set, is told how many events are in after each batch.
	Progress func(loaded int)
}

// LoadEvents posts any number of events in order, in batches, and returns how many
// are known to be in. It tries a batch again, for up to two minutes, while the
// server is busy or away, and none counts twice. An error from events ends it.
func (c *Client) LoadEvents(ctx context.Context, name string, events iter.Seq2[Event, error], load Load) (loaded int, err error) {
	if load.ID == "" {
		load.ID = rand.Text()
	}
	batch := make([]Event, 0, loadBatch)
	flush := func(options ...Option) error {
		options = append(options, IdempotencyKey(fmt.Sprint(load.ID, "/", loaded)))
		if err := persist(ctx, func() error {
			_, err := c.PostEvents(ctx, name, batch, options...)
			return err
		}); err != nil {
			return err
		}
		if loaded, batch = loaded+len(batch), batch[:0]; load.Progress != nil {
			load.Progress(loaded)
		}
		return nil
	}
	for event, err := range events {
		if err == nil && len(batch) == loadBatch {
			err = flush()
		}
		if err != nil {
			return loaded, err
		}
		batch = append(batch, event)
	}
	err = flush(Wait())
	return loaded, err
}

func persist(ctx context.Context, try func() error) error {
	for start, rest := time.Now(), 100*time.Millisecond; ; rest = min(2*rest, 5*time.Second) {
		err := try()
		if err == nil || !Temporary(err) || time.Since(start) > loadPatience {
			return err
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return err
		}
	}
}

// Temporary reports whether a call that failed with err is worth making again: the
// server was busy or unavailable, or no answer came.
func Temporary(err error) bool {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Status == http.StatusTooManyRequests || problem.Status > http.StatusNotImplemented
	}
	return !errors.Is(err, errUnsendable) && !errors.Is(err, context.Canceled)
}
