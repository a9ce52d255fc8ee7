package app

import (
	"fmt"
	"net/netip"

	"shortlist/internal/server/requester"
	"shortlist/internal/webhook"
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
	a.webhooks = webhook.NewService(c)
}
