package client

import (
	"context"
	"net/http"
	"net/url"
)

// ExcludedNetworks are a workspace's own networks, whose clicks its statistics leave out.
type ExcludedNetworks struct {
	Networks []string `json:"networks" nullable:"false" doc:"Up to 256 networks such as 203.0.113.0/24, or single addresses, of IPv4 or IPv6."`
}

// ExcludedNetworks returns the networks whose clicks the workspace leaves out.
func (c *Client) ExcludedNetworks(ctx context.Context) (ExcludedNetworks, error) {
	return c.excludedNetworks(ctx, request{method: http.MethodGet})
}

// SetExcludedNetworks replaces those networks, and returns them as they are stored. With none, every click counts.
func (c *Client) SetExcludedNetworks(ctx context.Context, networks ...string) (ExcludedNetworks, error) {
	body := ExcludedNetworks{append([]string{}, networks...)} // and not nil, which JSON would write as null
	return c.excludedNetworks(ctx, request{method: http.MethodPut, body: body})
}

func (c *Client) excludedNetworks(ctx context.Context, r request) (ExcludedNetworks, error) {
	r.path, r.query = "/excluded-networks", c.withWorkspace(url.Values{})
	return call[ExcludedNetworks](ctx, c, r)
}

// ResetStats starts a link's statistics afresh, and takes its clicks and conversions out of its workspace's. It cannot
// be undone.
func (c *Client) ResetStats(ctx context.Context, ref LinkRef) error {
	return c.do(ctx, ref.request(http.MethodDelete, "/stats"))
}
