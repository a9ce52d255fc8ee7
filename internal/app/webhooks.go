package app

import (
	"context"
	"fmt"
	"net/netip"

	"shortlist/internal/board"
	"shortlist/internal/link"
	"shortlist/internal/server/api"
	"shortlist/internal/server/requester"
	"shortlist/internal/webhook"
	"shortlist/internal/webhook/payload"
)

func (c *Config) webhookNetworks() ([]netip.Prefix, error) {
	networks, err := requester.ParseProxies(c.WebhookNetworks)
	if err != nil {
		return nil, fmt.Errorf("--webhook-networks: %w", err)
	}
	return networks, nil
}

func (a *App) wireWebhooks() {
	c := webhook.Config{Store: a.store, Accounts: a.accounts, Jobs: a.jobs, Now: a.clock.Now, Log: a.log}
	c.Networks, _ = a.config.webhookNetworks() // Open has checked them
	sources := &payload.Sources{Links: a.links, Clicks: a.rawClicks, Jobs: a.store, PresentJob: api.PresentJob}
	c.Types, c.Formats = sources.Types(), payload.Formats()
	a.webhooks = webhook.NewService(c)
}

// forSubscribers returns periodic work that is given the workspaces whose webhooks ask for a type of event.
func (a *App) forSubscribers(
	typeName string, announce func(context.Context, board.Subscribers) error,
) func(context.Context) {
	return a.periodic.Every("publish "+typeName, board.AnnounceInterval, func(ctx context.Context) error {
		subscribers, err := a.webhooks.Subscribers(ctx, typeName)
		if err != nil {
			return err
		}
		return announce(ctx, subscribers)
	})
}

// findExpiringLinks does a step of the search for expiring links, if digests or webhooks need that.
func (a *App) findExpiringLinks(ctx context.Context) (more bool, _ error) {
	subscribers, err := a.webhooks.Subscribers(ctx, payload.LinkExpiring)
	if err != nil || len(subscribers) == 0 && a.mail == nil {
		return false, err
	}
	finder := link.ExpiryFinder{Links: a.links, Lister: a.linkStore, Warnings: a.store, Subscribers: subscribers}
	return finder.Step(ctx)
}
