package payload

import (
	"context"

	"shortlist/client"
	"shortlist/internal/click"
	"shortlist/internal/conversion"
	"shortlist/internal/lib/event"
	"shortlist/internal/link"
	"shortlist/internal/transfer"
)

// maxBatch is how many clicks one message has at most.
const maxBatch = 1000

// clickSource is the webhook.Source of a workspace's clicks.
type clickSource struct{ clicks *click.RawClicks }

func (s clickSource) Start(ctx context.Context, _ int64) (string, error) {
	now, err := s.clicks.Now(ctx)
	return now.String(), err
}

// Read keeps the cursor while there are no clicks, so that a webhook is not written to for other workspaces' clicks.
func (s clickSource) Read(ctx context.Context, workspace int64, cursor string) (any, string, bool, error) {
	after, err := click.ParseCursor(cursor)
	if err != nil {
		return nil, "", false, err
	}
	page, err := s.clicks.OfOwner(ctx, workspace, after, maxBatch)
	if err != nil || len(page.Clicks) == 0 {
		return nil, cursor, false, err
	}
	batch := client.ClickBatch{Items: make([]client.Click, len(page.Clicks))}
	for i, c := range page.Clicks {
		batch.Items[i] = transfer.PresentClick(c)
	}
	return batch, page.Next.String(), page.More, nil
}

// conversions is the Data of conversion.created.
func (s *Sources) conversions(ctx context.Context, events []event.Event) ([]any, error) {
	ids, links := make([]int64, len(events)), map[int64]*link.Link{}
	for i := range events {
		ids[i] = events[i].Subject
	}
	if err := s.Clicks.Links.EachCode(ctx, ids, func(id int64, domain, code string) {
		links[id] = &link.Link{Domain: domain, Code: code}
	}); err != nil {
		return nil, err
	}
	return each(conversion.Created, func(_ context.Context, e *event.Event, c conversion.Conversion) (any, error) {
		from := c.Click.Listed()
		shown := client.CountedConversion{
			ID: c.ID, Event: c.Event, Amount: c.Amount, Currency: c.Currency, Click: client.ClickSource{
				At: c.Click.At.UTC(), Country: from.Country, Referrer: from.Referrer,
				Browser: from.Browser, System: from.System, Device: from.Device,
			},
		}
		if l := links[e.Subject]; l != nil {
			shown.Code, shown.Domain, shown.ShortURL = l.Code, s.Links.Domains.Name(l.Domain), s.Links.Domains.ShortURL(l)
		}
		return shown, nil
	})(ctx, events)
}
