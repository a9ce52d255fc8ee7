package demo

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/link"
	"shortlist/internal/link/utm"
	"shortlist/internal/share"
)

// Campaign is the tag of the sample campaign's links, which are in Workspace.
const Campaign = "starter-pack"

// campaignAge is how many days ago the campaign began.
const campaignAge = 44

// sampleChannels are the campaign's channels. The one with the most clicks is not the one that sells most.
var sampleChannels = []struct {
	name, source, medium string
	clicks               int     // a day
	rate                 float64 // the part of them that leads to a purchase
	split                bool    // whether half of them go to another page, which sells more
}{
	{"Newsletter", "newsletter", "email", 45, 0.03, true},
	{"Social posts", "social", "post", 110, 0.006, false},
	{"Search ads", "search", "cpc", 50, 0.016, false},
	{"Poster", "poster", "print", 14, 0.02, false},
}

// startCampaign saves a UTM preset for each channel, makes a link with each, and shares the campaign's report.
func (d *Data) startCampaign(ctx context.Context) error {
	caller, err := d.caller(ctx, lead, Workspace)
	if err != nil {
		return err
	}
	for _, c := range sampleChannels {
		query := url.Values{"utm_source": {c.source}, "utm_medium": {c.medium}, "utm_campaign": {Campaign}}.Encode()
		l := sampleLink{
			clicks: c.clicks, maker: lead, workspace: Workspace, alias: "pack-" + c.source, title: "Starter pack: " + c.name,
			url: "https://shop.example.com/starter-pack?" + query, tags: []string{Campaign},
		}
		l.fields.Set(link.TrackConversions, true)
		if c.split {
			l.fields.Rules = &[]link.Rule{{URL: "https://shop.example.com/starter-pack-video?" + query, Percent: 50}}
		}
		_, presetErr := d.Presets.Save(ctx, caller, utm.Preset{Name: c.name, Source: c.source, Medium: c.medium})
		if err := cmp.Or(presetErr, d.createLink(ctx, l, c.rate)); err != nil {
			return err
		}
	}
	shared, err := d.Shares.Create(ctx, caller, share.Draft{Subject: share.Subject{Tag: Campaign}, Title: "Starter pack"})
	d.SharedReport = d.Shares.URL(&shared)
	return err
}

// maybeBuy lets some of a link's visitors buy. It keeps their tokens for postPurchases.
func (d *Data) maybeBuy(l createdLink, c *click.Click) {
	rate := l.rate
	if len(l.Rules) > 0 && c.Destination == l.DestinationNumber(l.Rules[0].URL) {
		rate *= 2
	}
	if rate > 0 && d.random.Float64() < rate {
		d.buyers = append(d.buyers, d.Conversions.Tokens.Issue(conversion.Click{
			Link: c.Link, Destination: c.Destination, At: c.At, Source: d.Recorder.SourceOf(c),
		}))
	}
}

// postPurchases posts a conversion for each token that maybeBuy has kept, as a shop would.
func (d *Data) postPurchases(ctx context.Context) error {
	buyers := d.buyers
	d.buyers = nil
	for _, token := range buyers {
		d.orders++
		purchase := conversion.Conversion{
			ID: "order-" + strconv.Itoa(d.orders), Event: "purchase",
			Amount: pick(d.random, []int64{1990, 4990, 8900}), Currency: "EUR",
		}
		caller, err := d.caller(ctx, lead, Workspace)
		if err == nil {
			_, err = d.Conversions.Post(ctx, caller, token, purchase)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
