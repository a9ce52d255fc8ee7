package webhook

import (
	"cmp"
	"context"
	"strconv"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/throttle"
)

// maxTestsAMinute bounds each user's tests on a node, and so the requests that wait for a slow receiver.
const maxTestsAMinute = 30

// Deliveries returns a page of a webhook's log, newest first and without their Data. An empty state selects all.
func (s *Service) Deliveries(
	ctx context.Context, caller account.Caller, id int64, state State, cursor string, limit int,
) (_ []Delivery, next string, err error) {
	_, err = s.Get(ctx, caller, id)
	before, cursorErr := paging.ParseNumber(cursor)
	if err = cmp.Or(err, cursorErr); err != nil {
		return nil, "", err
	}
	if state != "" && state != Pending && state != Delivered && state != Failed {
		return nil, "", fault.InvalidValue.Field("state", "must be pending, delivered or failed")
	}
	deliveries, err := s.Store.Deliveries(ctx, id, Filter{state, before, limit + 1})
	deliveries, next = paging.Cut(deliveries, limit, func(d *Delivery) string { return paging.Number(d.ID) })
	return deliveries, next, err
}

// Delivery returns one delivery, with its Data.
func (s *Service) Delivery(ctx context.Context, caller account.Caller, id, delivery int64) (Delivery, error) {
	if _, err := s.Get(ctx, caller, id); err != nil {
		return Delivery{}, err
	}
	return s.readableDelivery(ctx, &caller, id, delivery)
}

// readableDelivery checks the scopes for the delivery's own type, which its webhook may no longer ask for.
func (s *Service) readableDelivery(ctx context.Context, caller *account.Caller, id, delivery int64) (Delivery, error) {
	d, err := s.Store.Delivery(ctx, id, delivery)
	if err = cmp.Or(err, s.requireReadScopes(caller, []string{d.Type})); err != nil {
		return Delivery{}, err
	}
	return d, nil
}

// Resend queues a delivery again, with the same MessageID and a new day of attempts.
func (s *Service) Resend(ctx context.Context, caller account.Caller, id, delivery int64) (Delivery, error) {
	w, err := s.Get(ctx, caller, id)
	if err != nil {
		return Delivery{}, err
	}
	d, err := s.readableDelivery(ctx, &caller, id, delivery)
	switch {
	case err != nil:
		return Delivery{}, err
	case !w.Enabled:
		return Delivery{}, fault.WebhookDisabled.New("the webhook is turned off; turn it on first")
	case d.State != Pending && w.PendingSize >= 2*MaxQueueSize: // tests could otherwise fill the queue without end
		return Delivery{}, fault.ConcurrencyLimited.New("too many of the webhook's deliveries are pending; try again later").
			WithRetryAfter(maxPause)
	}
	d.State, d.Attempts, d.DueAt = Pending, 0, s.now()
	return d, s.Store.Commit(ctx, SaveDelivery{&d}, s.audit(&caller, "webhook.resend", &w, d.MessageID))
}

// Test sends a message of TestType at once and only once, even if the webhook is turned off, and adds it to the log.
// That the receiver has refused it is no error; see the delivery's State.
func (s *Service) Test(ctx context.Context, caller account.Caller, id int64) (Delivery, error) {
	w, err := s.Get(ctx, caller, id)
	if err != nil {
		return Delivery{}, err
	}
	now := s.now()
	if wait := s.tests.Take(throttle.Key{}.At(strconv.FormatInt(caller.User, 10)), now); wait > 0 {
		return Delivery{}, fault.Throttle(wait, "you have sent too many tests")
	}
	d, err := newDelivery(id, TestType, now, map[string]int64{"webhook": id}, now)
	if err != nil {
		return Delivery{}, err
	}
	d.record(s.attempt(ctx, &w, &d), 1)
	added := AddDeliveries{d}
	err = s.Store.Commit(ctx, added, SaveDelivery{&added[0]}) // saving it trims the log
	return added[0], err
}
