package conformance

import (
	"net/netip"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/store/enginetest"
)

func TestAKeysLastUseIsStoredAfterItsRequest(t *testing.T) {
	t.Parallel()
	enginetest.Each(t, func(t *testing.T, place enginetest.Place) {
		ctx, store, clock := t.Context(), place.Open(t), testkit.NewClock()
		accounts := account.NewService(account.Policy{Now: clock.Now}, store, event.NewFeed(store))
		usedAt := func(k account.Key, err error) time.Time {
			testkit.OK(t, err)
			return k.UsedAt
		}
		secret, err := accounts.Bootstrap(ctx, "")
		testkit.OK(t, err)
		caller, err := accounts.Authenticate(ctx, netip.IPv6Loopback(), secret)
		testkit.OK(t, err)

		ref := account.KeyRef{ID: caller.Key}
		testkit.Same(t, "the request has written nothing", usedAt(store.Key(ctx, ref)).IsZero(), true)
		testkit.Same(t, "this node shows the use", usedAt(accounts.Key(ctx, caller, caller.Key)).Equal(clock.Now()), true)
		testkit.OK(t, accounts.SaveUsage(ctx))
		testkit.Same(t, "the use is stored", usedAt(store.Key(ctx, ref)).Equal(clock.Now()), true)
	})
}
