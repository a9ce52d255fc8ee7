// Package demo fills a temporary server with a generated team and its links, campaign and boards, and keeps adding
// clicks and scores.
package demo

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/pace"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/share"
)

// The administrator's account. Its password is public.
const (
	Email    = "demo@example.com"
	Password = "sample-data"
)

const (
	historyDays = 70
	// tick is how often Run adds a click and some scores.
	tick = 700 * time.Millisecond
)

// Clock is the demo server's clock. Fill sets it back in order to create a history.
type Clock struct {
	present func() time.Time
	behind  atomic.Int64
}

// NewClock returns a clock that shows the present until Fill sets it back.
func NewClock(present func() time.Time) *Clock { return &Clock{present: present} }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return c.present().Add(-time.Duration(c.behind.Load())) }

// Data creates the sample data through the server's own services, which must all use Clock.
type Data struct {
	Clock        *Clock
	Accounts     *account.Service
	Links        *link.Service
	Domains      *domain.Service
	Blocklist    *moderation.Blocklist
	AbuseReports *moderation.Reports
	Boards       *board.Service
	Recorder     *click.Recorder
	Aggregator   *click.Aggregator
	Conversions  *conversion.Service
	Presets      *utm.Service
	Shares       *share.Service

	// SharedReport is the address of the campaign's shared report. Fill sets it.
	SharedReport string

	random  *rand.Rand
	owner   account.Caller
	users   map[string]int64 // their IDs, by email
	created []createdLink
	buyers  []string // the tokens of the clicks whose purchases have yet to be posted
	orders  int
}

// Fill creates the history, by moving the clock through the last 70 days one day at a time.
func (d *Data) Fill(ctx context.Context) error {
	defer d.Clock.behind.Store(0)
	d.random = rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The same sample every time.
	for age := historyDays; age >= 0; age-- {
		d.Clock.behind.Store(int64(age) * int64(duration.Day))
		if age == historyDays {
			if err := cmp.Or(d.createUsers(ctx), d.createWorkspaces(ctx), d.createBoards(ctx)); err != nil {
				return err
			}
		}
		d.recordDayOfClicks()
		if err := cmp.Or(d.createLinks(ctx, age), d.editLinks(ctx, age), d.postDayOfScores(ctx, age),
			d.postPurchases(ctx), d.Recorder.Flush(ctx)); err != nil {
			return err
		}
	}
	return cmp.Or(d.Aggregator.Aggregate(ctx), d.createAbuseReport(ctx), d.invite(ctx), d.deleteLink(ctx), d.brand(ctx))
}

// brand gives the main domain a name and a colour.
func (d *Data) brand(ctx context.Context) error {
	_, err := d.Domains.Edit(ctx, d.owner, d.Links.Domains.Name(""), domain.Fields{
		BrandName: new("Example Games"), BrandColor: new("#0b7a5c"),
	})
	return err
}

// Run adds clicks and scores until ctx ends.
func (d *Data) Run(ctx context.Context, log *slog.Logger) {
	for pace.Wait(ctx, tick) {
		d.click(d.created[d.random.IntN(len(d.created))], d.Clock.Now())
		if err := cmp.Or(d.postLiveScores(ctx), d.postPurchases(ctx)); err != nil && ctx.Err() == nil {
			log.Debug("some sample data is standing still", "error", err) // its board or link may have been deleted
		}
	}
}

// createAbuseReport reports a link and fills the blocklist. It also leaves an API key with part of its quota used.
func (d *Data) createAbuseReport(ctx context.Context) error {
	_, key, keyErr := d.Accounts.CreateKey(ctx, d.owner, support, account.KeyFields{
		Name: new("Help desk"), Creates: new(new(int64(5))),
	})
	caller, callerErr := d.Accounts.Authenticate(ctx, netip.IPv6Loopback(), key)
	_, createErr := d.Links.Create(ctx, caller, []link.Draft{
		{Alias: "prize", Fields: link.Fields{URL: new("https://prizes.example.net/claim")}},
		{Fields: link.Fields{URL: new("https://help.example.com/")}},
	}, "")
	_, blockErr := d.Blocklist.Add(ctx, d.owner, []string{"malware.example", "phishing.example"})
	reportErr := d.AbuseReports.Add(ctx, netip.IPv6Loopback(), "", "prize",
		"A sample report: this page asks for a card number.")
	return cmp.Or(keyErr, callerErr, createErr, blockErr, reportErr)
}

// pick returns a random item of a list, the first ones most often.
func pick[T any](random *rand.Rand, list []T) T {
	for {
		if i := int(random.ExpFloat64() * float64(len(list)) / 4); i < len(list) {
			return list[i]
		}
	}
}
