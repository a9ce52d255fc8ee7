package account

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
)

// MaxExcludedNetworks bounds the networks of one workspace, with each of which a click on its links is compared.
const MaxExcludedNetworks = 256

// NetworksChanged is the event of setting a workspace's excluded networks. Its subject is the workspace.
var NetworksChanged = event.Define[event.NoData]("workspace.networks_changed")

// ExcludedNetworks are a workspace's own networks, whose clicks its statistics leave out. As a write it replaces those
// that are stored, and is refused with ErrWorkspaceNotFound if the workspace or its user has been deleted.
type ExcludedNetworks struct {
	Workspace int64
	Networks  []netip.Prefix
}

// NetworkStore keeps the excluded networks of personal and shared workspaces.
type NetworkStore interface {
	// ExcludedNetworks returns those of one workspace, or of AllWorkspaces. It leaves out a workspace that has none.
	ExcludedNetworks(ctx context.Context, workspace int64) ([]ExcludedNetworks, error)
}

// Excludes reports whether an address is in one of a workspace's excluded networks. It reads only memory, and
// allocates nothing.
func (s *Service) Excludes(workspace int64, addr netip.Addr) bool {
	for _, network := range (*s.networks.Load())[workspace] {
		if network.Contains(addr.Unmap().WithZone("")) {
			return true
		}
	}
	return false
}

// loadNetworks reads the networks of every workspace into memory.
func (s *Service) loadNetworks(ctx context.Context) error {
	return s.replaceNetworks(ctx, map[int64][]netip.Prefix{}, []int64{AllWorkspaces})
}

// followNetworks reads the networks again that some events have changed or deleted.
func (s *Service) followNetworks(ctx context.Context, events []event.Event) error {
	known, changed := *s.networks.Load(), map[int64]bool{}
	for _, e := range events {
		isDeletion := e.Type == UserDeleted.Name || e.Type == WorkspaceDeleted.Name
		if e.Type == NetworksChanged.Name || isDeletion && known[e.Subject] != nil {
			changed[e.Subject] = true
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return s.replaceNetworks(ctx, maps.Clone(known), slices.Collect(maps.Keys(changed)))
}

// replaceNetworks reads the networks of some workspaces into next, and then has Excludes use that.
func (s *Service) replaceNetworks(ctx context.Context, next map[int64][]netip.Prefix, workspaces []int64) error {
	for _, workspace := range workspaces {
		stored, err := s.store.ExcludedNetworks(ctx, workspace)
		if err != nil {
			return err
		}
		delete(next, workspace)
		for _, e := range stored {
			next[e.Workspace] = e.Networks
		}
	}
	s.networks.Store(&next)
	return nil
}

// ExcludedNetworks returns the networks whose clicks the caller's workspace leaves out.
func (s *Service) ExcludedNetworks(ctx context.Context, caller Caller) ([]netip.Prefix, error) {
	if err := cmp.Or(caller.RequireHere(ReadLinks), caller.RequireOneWorkspace()); err != nil {
		return nil, err
	}
	stored, err := s.store.ExcludedNetworks(ctx, caller.Workspace())
	if len(stored) == 0 {
		return nil, err
	}
	return stored[0].Networks, err
}

// SetExcludedNetworks replaces those networks, and returns them as they are stored. Like its other settings, that is
// for the workspace's owners.
func (s *Service) SetExcludedNetworks(ctx context.Context, caller Caller, given []string) ([]netip.Prefix, error) {
	id := caller.Workspace()
	networks, err := parseNetworks(given)
	if err = cmp.Or(caller.Require(0), caller.RequireOneWorkspace(), caller.RequireRole(id, Owner, ErrWorkspaceNotFound),
		caller.requireAllScopes(), err); err != nil {
		return nil, err
	}
	var d AuditDetails
	d.Add(true, "networks", len(networks)) // the audit log holds no address
	return networks, s.commit(ctx, ExcludedNetworks{id, networks}, s.newFeedEvent(NetworksChanged, id, id),
		caller.Audit(s.now(), "workspace.networks", cmp.Or(caller.named.Slug, PersonalSlug), d.String()))
}

// parseNetworks reads networks, and drops those that are repeated.
func parseNetworks(given []string) (networks []netip.Prefix, _ error) {
	if len(given) > MaxExcludedNetworks {
		return nil, fault.InvalidValue.Field("networks", "can have at most %d networks", MaxExcludedNetworks)
	}
	for _, text := range given {
		network, ok := ParseNetwork(text)
		switch {
		case !ok:
			return nil, fault.InvalidValue.Field("networks",
				"%.60q is not an address such as 203.0.113.7, or a network such as 203.0.113.0/24", text)
		case network.Bits() == 0:
			return nil, fault.InvalidValue.Field("networks", "%.60q would leave out everybody's clicks", text)
		case !slices.Contains(networks, network):
			networks = append(networks, network)
		}
	}
	return networks, nil
}

// ParseNetwork reads a CIDR or a single address. One of IPv4 in the notation of IPv6 becomes IPv4, as visitors' do.
func ParseNetwork(text string) (_ netip.Prefix, ok bool) {
	text = strings.TrimSpace(text)
	network, err := netip.ParsePrefix(text)
	if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
		network, err = addr.Prefix(addr.BitLen())
	}
	if network = network.Masked(); network.Addr().Is4In6() {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network, err == nil
}
