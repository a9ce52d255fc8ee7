package redirect

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/visit"
	"shortlist/internal/server/page"
	"shortlist/internal/server/requester"
)

// anyLink is a store that has a link at every key, which on a further domain tracks conversions. Package e2e tests
// visits on real stores.
type anyLink struct{}

func (anyLink) Link(_ context.Context, refs ...link.Ref) (link.Link, error) {
	return link.Link{
		Domain: refs[0].Domain, Code: refs[0].Key, Location: "https://example.com/", Status: http.StatusFound,
		Extras: link.Extras{TrackConversions: refs[0].Domain != ""},
	}, nil
}

type bodiless struct{ http.Header }

func (bodiless) Body(int) ([]byte, error) { return nil, nil }

func TestACachedVisitAllocatesNothing(t *testing.T) {
	domains, err := link.NewDomains("https://sho.rt", []string{"b.example:81"})
	testkit.OK(t, err)
	gate := visit.NewService(visit.Config{
		Resolver: visit.NewResolver(anyLink{}, event.NewFeed(nil), 1<<20, nil), Now: time.Now,
		Accounts:  account.NewService(account.Policy{}, nil, event.NewFeed(nil)),
		Blocklist: moderation.NewBlocklist(nil, event.NewFeed(nil), nil),
	})
	tokens, err := conversion.NewTokens(make([]byte, 32))
	testkit.OK(t, err)
	h := New(Config{
		Domains: domains, Visits: gate, Tokens: tokens,
		Clicks:        click.NewRecorder(nil, nil, geo.BuiltIn, clock.New(clock.System{}, clock.State{}), 0),
		Proxies:       requester.Proxies{netip.MustParsePrefix("::1/128")},
		CountryHeader: "Country", Now: time.Now, Log: slog.Default(),
	})
	headers := http.Header{"User-Agent": {"curl/8"}, "Referer": {"https://a.example/"}, "X-Forwarded-For": {"192.0.2.1"}}
	for _, host := range []string{"sho.rt", "b.example:81"} {
		ctx, v := t.Context(), Visit{
			Method: http.MethodGet, Host: host, Path: "/aBcDeF1", Query: "a=1",
			Peer: netip.IPv6Loopback(), Request: bodiless{headers}, Scratch: &visit.Scratch{},
		}
		allocations := testing.AllocsPerRun(1000, func() {
			if h.Respond(ctx, &v).Status != http.StatusFound {
				t.Error("no redirect")
			}
		})
		testkit.Same(t, "allocations at "+host, allocations, 0)
	}
}

func TestAVisitorOverTheirShareIsAskedToWaitAndNotForAPassword(t *testing.T) {
	err := fmt.Errorf("%w: %w", visit.ErrTooManyAtOnce, fault.ConcurrencyLimited.New("no room"))
	p, _ := promptPage(err, page.Site{}, "/counted")
	testkit.Same(t, "the status, and the forms", []int{p.Status, len(p.Forms)}, []int{http.StatusTooManyRequests, 0})
}
