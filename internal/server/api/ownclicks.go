package api

import (
	"context"
	"net/netip"

	"shortlist/client"
	"shortlist/internal/account"
)

// maxNetworksBytes is far above what the longest list of networks takes.
const maxNetworksBytes = 64 << 10

// ownClickRoutes are the two ways to keep a workspace's own clicks out of its statistics.
func (s *server) ownClickRoutes() {
	op := operations("Statistics", "links:read", "links:write")
	reset := op("reset-link-statistics", "DELETE /links/{code}/stats", "Start a link's statistics afresh", notFound)
	reset.Description = "Its clicks and conversions also leave its workspace's statistics. This cannot be undone."
	route(s, s.resetStats, reset)

	route(s, s.excludedNetworks,
		op("get-excluded-networks", "GET /excluded-networks", "Get the networks whose clicks are left out").inWorkspace())
	set := op("set-excluded-networks", "PUT /excluded-networks", "Replace the networks whose clicks are left out")
	set.Description = "This is for the workspace's owners. Clicks that have been counted stay."
	route(s, s.setExcludedNetworks, set.needs(allScopes).withBody(maxNetworksBytes).inWorkspace())
}

func (s *server) resetStats(ctx context.Context, caller account.Caller, in *LinkRef) (*struct{}, error) {
	return nil, s.Statistics.Reset(ctx, caller, in.Domain, in.Code)
}

type networksBody = body[client.ExcludedNetworks]

func (s *server) excludedNetworks(ctx context.Context, caller account.Caller, _ *struct{}) (*networksBody, error) {
	return presentNetworks(s.Accounts.ExcludedNetworks(ctx, caller))
}

func (s *server) setExcludedNetworks(
	ctx context.Context, caller account.Caller, in *networksBody,
) (*networksBody, error) {
	return presentNetworks(s.Accounts.SetExcludedNetworks(ctx, caller, in.Body.Networks))
}

func presentNetworks(networks []netip.Prefix, err error) (*networksBody, error) {
	return &networksBody{client.ExcludedNetworks{Networks: mapSlice(networks, netip.Prefix.String)}}, err
}
