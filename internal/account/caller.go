// Package account knows who is calling, and what they may do: users and their sessions, workspaces and their members,
// API keys, quotas, and the audit log. A user is either an administrator or an ordinary user.
//
// A key here is always an API key: the stored Key, or in a field its ID. What a client sends is the key's secret.
package account

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// Scopes is a set of things that a key may do. Its values are stored.
type Scopes int64

// The scopes. Admin includes all others, and ReadLinks includes ReadStats.
const (
	ReadLinks Scopes = 1 << iota
	WriteLinks
	ReadBoards
	WriteBoards
	WriteScores
	Admin
	ReadStats
	WriteConversions

	allScopes Scopes = 1<<iota - 1
)

var scopeNames = []string{
	"links:read", "links:write", "boards:read", "boards:write", "scores:write", "admin", "stats:read", "conversions:write",
}

// Names returns the scopes as the API calls them.
func (s Scopes) Names() []string {
	names := []string{}
	for i, name := range scopeNames {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func parseScopes(names []string) (s Scopes, _ error) {
	for _, name := range names {
		i := slices.Index(scopeNames, name)
		if i < 0 {
			return 0, fault.InvalidValue.Field("scopes", "%.40q is not one of %s", name, strings.Join(scopeNames, ", "))
		}
		s |= 1 << i
	}
	return s, nil
}

// granted returns what a key with these scopes may do, if its user may.
func (s Scopes) granted() Scopes {
	if s == 0 || s&Admin != 0 {
		return allScopes
	}
	if s&ReadLinks != 0 {
		s |= ReadStats
	}
	return s
}

// Caller is who is behind a request.
type Caller struct {
	// User is a user's ID. A WorkspaceKey has no user behind it, and so has its workspace's ID here, and a label as Email.
	User   int64
	Email  string
	Groups []string
	// Unverified keeps what is shared by email or group from reaching the caller; see User.
	Unverified    bool
	Key           int64  // the ID of the API key that was used, or 0
	WorkspaceKey  bool   // that key belongs to a shared workspace
	Admin         bool   // an administrator, whose key allows it
	MissingScopes Scopes // the scopes that the key lacks
	// Local says that the request has the key of the server's own command line; see Service.LocalKey.
	Local bool
	// InvitedTo is the ID of the workspace whose invitation has made the account, or 0.
	InvitedTo int64
	// Address is the IP address of a caller without an account, for rate limits.
	Address netip.Addr

	roles map[int64]Role // in shared workspaces, by their IDs
	named Workspace      // see InWorkspace
	// loadedBy is the service that has read the caller from the store, and loadedAt its count of changes before that.
	loadedBy *Service
	loadedAt uint64

	session []byte    // the hash of the session's token, if the caller came by one
	expires time.Time // of the key or the session; zero is never
	meters  []Meter   // the quotas that the links it creates are charged to
	// hasDefaultQuota says that the first of the meters is the server's default quota.
	hasDefaultQuota  bool
	hasRedirectQuota bool
	// parentsOfNewKeys become the QuotaParents of any key that the caller makes.
	parentsOfNewKeys []int64
	yourlsOnly       bool // the key is for the YOURLS API alone
}

var (
	// Root is the root user with the first key. Every store starts with that administrator, who has no email until the
	// first account is made, and then becomes that account.
	Root = Caller{User: 1, Key: 1, Admin: true}
	// Server is the caller of the server's own background work.
	Server = Caller{Admin: true}
	// Anonymous is a caller without a key, who owns nothing.
	Anonymous Caller
)

// ErrNoKey refuses a request that has no credentials.
var ErrNoKey = fault.CredentialsRequired.New("send an API key in the header Authorization: Bearer KEY")

// Known reports whether the caller has been authenticated.
func (c *Caller) Known() bool { return c.User != 0 || c.Admin }

// Require returns an error unless the caller has a scope.
func (c *Caller) Require(scope Scopes) error {
	switch {
	case !c.Known():
		return ErrNoKey
	case scope == Admin && !c.Admin:
		return fault.AdminRequired.New("only an administrator may do this, with a key that has the scope admin")
	case c.MissingScopes&scope != 0:
		return fault.ScopeRequired.New("this key lacks the scope %s", strings.Join(scope.Names(), ", "))
	default:
		return nil
	}
}

// Context returns a context whose work counts against the caller's share of every throttle.Pool.
// All keys and sessions of a user have one share. A caller without an account has that of their address.
func (c *Caller) Context(ctx context.Context) context.Context {
	if c.Known() {
		return throttle.WithCaller(ctx, throttledUser(c.User))
	}
	return throttle.WithCaller(ctx, throttle.AddressKey(c.Address))
}
