package demo

import (
	"context"
	"math"
	"net/netip"
	"slices"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/geo"
	"shortlist/internal/link"
)

// sampleLink describes a link that was created age days ago, and gets about the given number of clicks a day.
type sampleLink struct {
	age, clicks       int
	maker, workspace  string // an email, and a slug or ""
	alias, title, url string
	tags              []string
	fields            link.Fields
}

var sampleLinks = []sampleLink{
	{
		70, 210, developer, product, "docs", "Documentation", "https://docs.example.com/getting-started",
		[]string{"product"},
		link.Fields{ExpiresAt: &time.Time{}},
	},
	{
		68, 120, lead, Workspace, "app", "Get the app", "https://example.com/download",
		[]string{"product"},
		link.Fields{Rules: &[]link.Rule{
			{URL: "https://apps.example.com/ios", Systems: []string{"iOS"}},
			{URL: "https://apps.example.com/android", Systems: []string{"Android"}},
		}},
	},
	{64, 45, Email, Workspace, "jobs", "Open positions", "https://example.com/careers", nil, link.Fields{}},
	{
		55, 60, lead, Workspace, "early-bird", "Early-bird tickets",
		"https://events.example.com/conference/tickets?tier=early",
		[]string{"events"},
		link.Fields{ExpiresIn: new("45d")},
	},
	{
		47, 12, Email, "", "handbook", "Team handbook", "https://wiki.example.com/handbook",
		[]string{"internal"},
		link.Fields{Groups: &[]string{"staff"}},
	},
	{
		40, 35, developer, product, "", "", "https://blog.example.com/how-we-made-search-ten-times-faster",
		[]string{"blog"},
		link.Fields{},
	},
	{
		33, 8, lead, Workspace, "press", "Press kit", "https://files.example.com/press-kit.zip",
		nil,
		link.Fields{Password: new(link.Password(Password))},
	},
	{
		26, 70, Email, Workspace, "survey", "Customer survey", "https://forms.example.com/f/customer-survey",
		[]string{"research"},
		link.Fields{ExpiresIn: new("29d")},
	},
	{
		19, 260, copywriter, Workspace, "launch", "Launch announcement", "https://blog.example.com/launch",
		[]string{"blog"},
		link.Fields{},
	},
	{
		12, 55, copywriter, Workspace, "", "Webinar recording", "https://video.example.com/watch/7f3a9c",
		[]string{"events"},
		link.Fields{},
	},
	{
		8, 30, Email, "", "menu", "Lunch menu, for the poster", "https://example.com/canteen/menu.pdf",
		[]string{"print"},
		link.Fields{ExpiresAt: &time.Time{}},
	},
	{
		4, 140, copywriter, Workspace, "sale", "End-of-season sale",
		"https://shop.example.com/sale?utm_source=newsletter&utm_medium=email",
		[]string{"newsletter"},
		link.Fields{},
	},
	{6, 20, copywriter, Workspace, binned, "Giveaway", "https://shop.example.com/giveaway", nil, link.Fields{}},
}

// binned is the alias of the link that ends up in the bin.
const binned = "giveaway"

// deleteLink puts a link in the bin.
func (d *Data) deleteLink(ctx context.Context) error {
	d.created = slices.DeleteFunc(d.created, func(l createdLink) bool { return l.Code == binned })
	caller, err := d.caller(ctx, lead, "")
	if err != nil {
		return err
	}
	return d.Links.Delete(ctx, caller, "", binned)
}

// sampleEdits give a link a history: what was changed age days ago, and by whom.
var sampleEdits = []struct {
	age           int
	editor, alias string
	fields        link.Fields
}{
	{18, lead, "launch", link.Fields{Tags: &[]string{"blog", "launch"}}},
	{9, copywriter, "launch", link.Fields{
		URL: new("https://blog.example.com/launch?utm_source=social&utm_campaign=launch"),
	}},
	{2, Email, "launch", link.Fields{ExpiresAt: &time.Time{}}},
}

func (d *Data) editLinks(ctx context.Context, age int) error {
	for _, e := range sampleEdits {
		if e.age != age {
			continue
		}
		caller, err := d.caller(ctx, e.editor, "")
		if err == nil {
			_, err = d.Links.Edit(ctx, caller, "", e.alias, e.fields)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type createdLink struct {
	*link.Link

	clicks int
	rate   float64 // the part of its clicks that leads to a purchase
}

func (d *Data) createLinks(ctx context.Context, age int) error {
	for _, l := range sampleLinks {
		if l.age != age {
			continue
		}
		if err := d.createLink(ctx, l, 0); err != nil {
			return err
		}
	}
	if age == campaignAge {
		return d.startCampaign(ctx)
	}
	return nil
}

func (d *Data) createLink(ctx context.Context, l sampleLink, rate float64) error {
	l.fields.URL, l.fields.Tags = &l.url, &l.tags
	l.fields.Set(link.Title, l.title)
	caller, err := d.caller(ctx, l.maker, l.workspace)
	if err != nil {
		return err
	}
	outcome, err := d.Links.Create(ctx, caller, []link.Draft{{Alias: l.alias, Fields: l.fields}}, "")
	if err != nil {
		return err
	}
	if problem := outcome.Results[0].Fault; problem != nil {
		return problem
	}
	d.created = append(d.created, createdLink{outcome.Results[0].Link, l.clicks, rate})
	return nil
}

// recordDayOfClicks records the clicks of the last 24 hours: more while a link is new, and fewer at night and at
// weekends.
func (d *Data) recordDayOfClicks() {
	now := d.Clock.Now()
	for _, l := range d.created {
		novelty := 1.5 * math.Exp(-float64(now.Sub(l.CreatedAt))/float64(3*duration.Day))
		for range int(float64(l.clicks) * (1.2 + novelty + d.random.Float64()/2)) {
			at := now.Add(-time.Duration(d.random.Int64N(int64(duration.Day))))
			chance := 0.65 - 0.35*math.Cos(float64(at.UTC().Hour()-3)*math.Pi/12)
			if day := at.UTC().Weekday(); day == time.Saturday || day == time.Sunday {
				chance *= 0.7
			}
			if d.random.Float64() < chance {
				d.click(l, at)
			}
		}
	}
}

var (
	countries = []string{
		"US", "DE", "GB", "IN", "FR", "BR", "JP", "CA", "NL", "ES", "AU", "SE", "PL", "MX", "KR", "NG", "IT", "ID",
	}
	referrers = []string{
		"", "https://search.example/", "https://social.example/", "https://news.example/",
		"https://mail.example/", "https://forum.example/", "https://blog.example.com/", "https://video.example/",
		"https://chat.example/", "https://partner.example/",
	}
	agents = []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/150.0 Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 19_0 like Mac OS X) AppleWebKit/605.1.15 Version/19.0 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (Linux; Android 16) AppleWebKit/537.36 Chrome/150.0 Mobile Safari/537.36",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/19.0 Safari/605.1.15",
		"Mozilla/5.0 (compatible; SampleBot/1.0)",
		"Mozilla/5.0 (X11; Linux x86_64; rv:150.0) Gecko/20100101 Firefox/150.0",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/150.0 Safari/537.36 Edg/150.0",
		"Mozilla/5.0 (iPad; CPU OS 19_0 like Mac OS X) AppleWebKit/605.1.15 Version/19.0 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (Linux; Android 16) AppleWebKit/537.36 SamsungBrowser/29.0 Chrome/150.0 Mobile Safari/537.36",
	}
)

func (d *Data) click(l createdLink, at time.Time) {
	if l.State(at) != link.Active {
		return
	}
	country, _ := geo.ParseCountry(pick(d.random, countries))
	c := click.Click{
		Link: l.ID, Owner: l.Owner, At: at, Country: country,
		Addr:      netip.AddrFrom4([4]byte{192, 0, 2, byte(d.random.IntN(256))}),
		UserAgent: pick(d.random, agents), Referrer: pick(d.random, referrers),
	}
	if len(l.Destinations) > 0 {
		c.Destination = l.Destinations[d.random.IntN(len(l.Destinations))].Number
	}
	d.maybeBuy(l, &c)
	d.Recorder.Record(&c)
}
