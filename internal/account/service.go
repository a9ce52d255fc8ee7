package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
)

const (
	// The caller of a key or a session is cached for a moment, which spares a busy client a look-up for each request.
	// That is also the longest that a session which was ended on another node goes on working here.
	maxCachedCallers = 10_000
	callerCacheLife  = 500 * time.Millisecond
	// saveUsageEvery is how often the redirects that this node has counted are stored, and the last uses of keys.
	saveUsageEvery = 500 * time.Millisecond
	// KeyGracePeriod is how long a key may go on posting scores while the store is unavailable.
	KeyGracePeriod = 15 * time.Minute
)

// Policy is the operator's settings for accounts.
type Policy struct {
	SignUp bool
	// SSO says that there is a provider of single sign-on, and NoPasswords that it is the only way to sign in.
	SSO, NoPasswords bool
	// SSODomains are those whose verified emails get an account at their first single sign-on, in lower case.
	SSODomains []string
	// RequireTwoFactor makes whoever signs in with a password set up a second factor.
	RequireTwoFactor bool
	// CreatesADay is the default quota on creates (see inheritance.go); 0 is none.
	CreatesADay int64
	Limits      throttle.Shared // may be nil
	Now         func() time.Time
}

// OwnedResources is a kind of thing that workspaces own, such as links or boards.
type OwnedResources interface {
	// OwnedBy reports whether a workspace has any.
	OwnedBy(ctx context.Context, workspace int64) (bool, error)
	// Transfer gives all of a user's to another. After an error, call it again. It calls check before each batch, and
	// stops with any error from that.
	Transfer(ctx context.Context, t Transfer, check func() error) error
}

// Transfer moves what one user owns to another.
type Transfer struct {
	From, To int64
	Disable  bool // turns the links off
	// By is the administrator who is deleting the user, for the links' histories. It has no rights.
	By Caller `json:"-"`
	// EraseBin erases the deleted links instead of handing them over, since the user has no heir who could want them.
	EraseBin bool
}

// Service keeps accounts.
type Service struct {
	Policy

	Passwords *Passwords
	// These two are set before the service is used.
	OwnedResources []OwnedResources
	CountLinks     LinkCounter
	// Outbox is set before the service is used, if the server sends mail.
	Outbox Outbox

	store                       Store
	localSecret                 string
	callers                     *cache.Cache[string, Caller]        // by the hash of a key's secret or a session's token
	lastSeenKeys                *cache.Cache[string, seenKey]       // by the hash of a key's secret
	validKeys                   *cache.Cache[keyUse, struct{}]      // see LimitGuesses
	yourlsKeys                  *cache.Cache[struct{}, []YOURLSKey] // all of them, as one entry
	signUps, newKeys, wrongKeys *throttle.Limiter
	lastUses                    lastUses[int64] // of keys
	sessionUses                 lastUses[string]
	mailLimits                  mailLimits

	workspacesBySlug *cache.Cache[string, Workspace]
	workspacesByID   *cache.Cache[int64, Workspace]
	invitations      *throttle.Limiter
	changes          atomic.Uint64 // counts the calls of forget

	follower     *event.Follower
	syncing      sync.Mutex // held by reload and saveRedirects
	restrictions atomic.Pointer[restrictions]
	networks     atomic.Pointer[map[int64][]netip.Prefix] // the excluded ones, by workspace; replaced, never changed
}

// NewService returns a service on store.
func NewService(policy Policy, store Store, feed *event.Feed) *Service {
	s := &Service{
		Policy: policy, Passwords: newPasswords(policy.Now, policy.Limits), store: store, localSecret: newKeySecret(),
		signUps:      throttle.New(signUpsAnHour, time.Hour).Sharing(policy.Limits, "sign-ups"),
		newKeys:      throttle.New(keysADay, duration.Day).Sharing(policy.Limits, "keys"),
		wrongKeys:    throttle.New(maxWrongKeys, wrongKeysPeriod).Sharing(policy.Limits, "wrong keys"),
		mailLimits:   newMailLimits(policy.Limits),
		validKeys:    cache.New[keyUse, struct{}](cache.Options{MaxSize: maxCachedCallers}),
		lastSeenKeys: cache.New[string, seenKey](cache.Options{MaxSize: maxCachedCallers}),
		yourlsKeys:   cache.New[struct{}, []YOURLSKey](cache.Options{MaxSize: 1, Lifetime: callerCacheLife}),
		callers:      cache.New[string, Caller](cache.Options{MaxSize: maxCachedCallers, Lifetime: callerCacheLife}),

		workspacesBySlug: cache.New[string, Workspace](cache.Options{MaxSize: MaxWorkspaces, Lifetime: callerCacheLife}),
		workspacesByID:   cache.New[int64, Workspace](cache.Options{MaxSize: 2 * MaxWorkspaces}),
		invitations:      throttle.New(invitationsADay, duration.Day).Sharing(policy.Limits, "invitations"),
	}
	s.restrictions.Store(&restrictions{})
	s.networks.Store(&map[int64][]netip.Prefix{})
	s.follower = feed.Follow(event.Subscription{
		Name: "accounts",
		Types: []string{
			UserCreated.Name, UserUpdated.Name, UserDisabled.Name, UserDeleted.Name,
			KeyCreated.Name, KeyUpdated.Name, KeyRevoked.Name, WorkspaceUpdated.Name, WorkspaceDeleted.Name,
			NetworksChanged.Name,
		},
		Apply: func(ctx context.Context, events []event.Event) error {
			return errors.Join(s.reload(ctx), s.followNetworks(ctx, events))
		},
		Reset: func(ctx context.Context, _ int64) error { return errors.Join(s.reload(ctx), s.loadNetworks(ctx)) },
	})
	return s
}

// Run calls SaveUsage regularly until ctx ends. A last SaveUsage must follow.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	pace.Repeat(ctx, saveUsageEvery, s.SaveUsage, log, "the use of keys and their quotas could not be stored")
}

// SaveUsage stores what this node has noted of the use of keys: when they were used, and their links' redirects.
func (s *Service) SaveUsage(ctx context.Context) error {
	return errors.Join(s.saveRedirects(ctx), s.saveLastUses(ctx))
}

// forget drops all that is cached of callers and workspaces.
func (s *Service) forget() {
	s.workspacesBySlug.InvalidateAll()
	s.workspacesByID.InvalidateAll()
	s.changes.Add(1)
	s.callers.InvalidateAll()
	s.lastSeenKeys.InvalidateAll()
}

// commit stores a change to a user, a key or a workspace, and makes it take effect on this node at once. It does that
// even after an error, since a commit that has timed out may have happened.
func (s *Service) commit(ctx context.Context, writes ...unit.Write) error {
	err := s.store.Commit(ctx, writes...)
	s.forget()
	s.yourlsKeys.InvalidateAll()
	_ = s.follower.Sync(ctx) // if this fails, the next poll catches up
	return err
}

// LocalKey returns an administrator's key for commands on the server's own machine. It is not in the store, so it dies
// with this process.
func (s *Service) LocalKey() string { return s.localSecret }

// now is rounded down to what a store keeps.
func (s *Service) now() time.Time { return clock.Storable(s.Now()) }

func newKeySecret() string { return "sl_" + rand.Text() }

// hint is the start of a key's secret, which is stored so that people can tell their keys apart.
func hint(secret string) string { return secret[:len("sl_")+4] }

// hash can be fast and unsalted because the secret is random, not a password.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
