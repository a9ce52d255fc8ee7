package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/unit"
)

const (
	// SendJob is the kind of job that sends one webhook's deliveries. It belongs to the server, so its end is no event of
	// any workspace.
	SendJob = "webhook.send"
	// sendQueue is apart from the queues of package mail.
	sendQueue job.ServerQueue = 16

	// jobLife is how long a job goes on before it makes room for those of other webhooks.
	jobLife = 30 * time.Second
	// maxPause bounds how long a job sends nothing because its receiver has asked for that.
	maxPause = time.Minute
	// failingLimit is how long all attempts must have failed before a webhook is turned off.
	failingLimit = duration.Day
)

type sendArgs struct {
	Webhook int64 `json:"webhook"`
}

type sendResult struct {
	Attempts int `json:"attempts"`
}

// startJobs gives a job to each webhook that has a delivery due, and no job.
func (s *Service) startJobs(ctx context.Context) error {
	due, err := s.Store.WebhooksDue(ctx, s.now())
	if err != nil {
		return err
	}
	var full atomic.Bool // The rest then cost no writes, and come first when some jobs have ended.
	return takeTurns(due, func(w *Webhook) error {
		if full.Load() {
			return nil
		}
		j := s.sends.NewOfServer(sendQueue, w.label(), sendArgs{w.ID})
		err := s.Jobs.Enqueue(ctx, j, unit.Deferred(func() unit.Write { return SetJob{w.ID, w.Job, j.ID} }))
		if err != nil && fault.From(err).Code() == fault.Overloaded {
			full.Store(true)
			return nil
		}
		return err
	})
}

// sendDue sends a webhook's due deliveries, one at a time. It reads the webhook before each, so a change holds at once.
func (s *Service) sendDue(ctx context.Context, _ *job.Attempt, args sendArgs) (result sendResult, err error) {
	for began := time.Now(); err == nil && time.Since(began) < jobLife; {
		var sent bool
		if sent, err = s.sendNext(ctx, args.Webhook); !sent {
			break
		}
		result.Attempts++
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrDeliveryNotFound) {
		return result, nil
	}
	return result, err
}

func (s *Service) sendNext(ctx context.Context, id int64) (sent bool, _ error) {
	w, err := s.Store.Webhook(ctx, id)
	if err != nil || !w.Enabled || w.Suspended {
		return false, err
	}
	d, err := s.Store.NextDelivery(ctx, id, s.now())
	if err != nil {
		return false, err
	}
	a := s.attempt(ctx, &w, &d)
	if a.Error != "" && ctx.Err() != nil { // the job was stopped, which is not the receiver's failure
		return false, ctx.Err()
	}
	d.record(a, MaxAttempts)
	storing := context.WithoutCancel(ctx)
	if err := unit.Retry("webhook", func() error { return s.storeOutcome(storing, w.URL, &d) }); err != nil {
		return true, err
	}
	pace.Wait(ctx, min(a.retryAfter, maxPause))
	return true, ctx.Err()
}

// Body returns what is sent for a delivery, in its webhook's present format.
func (s *Service) Body(w *Webhook, d *Delivery) ([]byte, error) {
	if format := s.Formats[w.Format]; format != nil {
		return format(d.Message)
	}
	return json.Marshal(d.Message)
}

func (s *Service) attempt(ctx context.Context, w *Webhook, d *Delivery) (a Attempt) {
	body, err := s.Body(w, d)
	if err != nil {
		s.Log.Error("a webhook's message could not be written", "type", d.Type, "format", w.Format, "error", err)
		a.Error = "the message could not be written in the format " + w.Format
	} else {
		a = s.sender.post(ctx, w.URL, w.Secret, d.MessageID, body)
	}
	if a.At = s.now(); a.Error == "" {
		s.Delivered.Add(1)
	} else {
		s.Failures.Add(1)
	}
	return a
}

// storeOutcome stores a delivery after an attempt at a URL, and what follows from that for its webhook.
func (s *Service) storeOutcome(ctx context.Context, url string, d *Delivery) error {
	w, err := s.Store.Webhook(ctx, d.Webhook)
	if err != nil {
		return err
	}
	switch failed, failing := d.Last.Error != "", !w.FailingSince.IsZero(); {
	case w.URL != url || !w.Enabled: // an owner has changed it meanwhile
	case d.Last.Status == http.StatusGone:
		return s.turnOff(ctx, &w, "its receiver answered 410 Gone", SaveDelivery{d})
	case d.State == Failed && failing && d.Last.At.Sub(w.FailingSince) >= failingLimit && !w.refusesOnly(d):
		return s.turnOff(ctx, &w, "every attempt failed for a day, and at the last "+d.Last.Error, SaveDelivery{d})
	case failed != failing:
		if w.FailingSince = (time.Time{}); failed {
			w.FailingSince = d.Last.At
		}
		return s.Store.Commit(ctx, Save{&w}, SaveDelivery{d})
	}
	return s.Store.Commit(ctx, SaveDelivery{d})
}

// refusesOnly reports whether the receiver objects to the content of a delivery, and has failed no other. On a quiet
// webhook, that says nothing about the next one.
func (w *Webhook) refusesOnly(d *Delivery) bool {
	switch d.Last.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return w.Pending == 1 && !w.FailingSince.Before(d.Timestamp)
	default:
		return false
	}
}

// turnOff disables a webhook together with some other writes, and tells its owners why.
func (s *Service) turnOff(ctx context.Context, w *Webhook, reason string, writes ...unit.Write) error {
	w.Enabled, w.DisabledReason = false, reason
	server := account.Server
	writes = append([]unit.Write{Save{w}, s.audit(&server, "webhook.disable", w, reason)}, writes...)
	mail := account.Mail{Kind: account.WebhookOffMail, Webhook: w.ID, Host: w.Host(), Reason: reason}
	if err := s.Accounts.CommitAndMailOwners(ctx, w.Workspace, mail, writes...); err != nil {
		return err
	}
	s.TurnedOff.Add(1)
	s.Log.Warn("a webhook has been turned off", "webhook", w.ID, "host", w.Host(), "reason", reason)
	return nil
}

// label names a webhook in jobs and in the audit log.
func (w *Webhook) label() string { return fmt.Sprintf("webhook %d to %s", w.ID, w.Host()) }
